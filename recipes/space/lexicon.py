"""All that a place tagger knows of words before it is trained, above all the gazetteer's names in its language."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

from recipes.space.words import wikipedia_names, word_table
from stfilters import packs
from stfilters.clusters.paths import open_clusters
from stfilters.places.entries import LEVELS, Entry, Name, Role
from stfilters.space.rules import CITY, COUNTRY, GUESSED, PLACE_TABLE, SHORT_FORM, SIZE_CLASSES
from stfilters.tagging.lexicon import CASE_TABLE, Lexicon, PhraseTable
from stfilters.text.forms import fold, normal
from stfilters.text.tokens import tokenize

# Where each language is at home, and even villages are talked about.
HOME = {"en": {"US", "GB", "CA", "AU", "NZ", "IE"}, "de": {"DE", "AT", "CH"}, "bg": {"BG"}}
KINDS = {"district": CITY, "continent": COUNTRY} | {kind: kind for kind in (CITY, "facility", *LEVELS)}
OWN_CLASS = ("district", "river")  # kinds that are also told apart from the others of their class
SIZES = [3_000, 20_000, 100_000, 1_000_000]
WELL_KNOWN = 60  # in the gazetteer's measure of fame
LONGEST_NAME = 5
# A name's rank is its place's size class, from 0 to 5, with 2 more at home. From this rank on, it is also listed in
# its inflections, as a hashtag, and as a language with another script would write it.
NOTABLE = 2


def gazetteer_table(corpora: Path, lang: str, places: Sequence[Entry]) -> PhraseTable:
    titles = (re.split(r" [(,]", name)[0] for name, label in wikipedia_names(corpora, lang) if label == "LOCATION")
    listed = ((title, 1, "listed") for title in titles if title.istitle())
    return _phrase_table(chain(_place_names(places, lang), listed), lang)


def swappable_names(places: Sequence[Entry], lang: str) -> list[str]:
    """Names of places that might well be written about."""
    return sorted(
        {
            name.title()
            for name, rank, classes in _place_names(places, lang)
            if rank >= NOTABLE and not set(SIZE_CLASSES).isdisjoint(classes.split())
        }
    )


def build_lexicon(corpora: Path, lang: str, places: Sequence[Entry]) -> Lexicon:
    phrases = {PLACE_TABLE: gazetteer_table(corpora, lang, places)}
    lexicon = Lexicon.for_language(lang, {CASE_TABLE: word_table(corpora, lang, _qualifiers(places, lang))}, phrases)
    published = corpora / "text" / "brown-ready" / f"{lang}.spacy.paths.xz"
    return replace(lexicon, published=open_clusters(published)) if published.exists() else lexicon


def _qualifiers(places: Sequence[Entry], lang: str) -> set[str]:
    """Words that make the name before them a town's: "Moore, Okla.". A token sees the word table two tokens off."""
    regions = (place for place in places if place.kind == "country" or place.kind == "admin1")
    return {
        normal(name)
        for name, rank, classes in _place_names(regions, lang)
        if (COUNTRY in classes or rank > NOTABLE + 1) and " " not in name and len(name) > 2
    }


def _phrase_table(names: Iterable[tuple[str, int, str]], lang: str) -> PhraseTable:
    """From (name, rank, classes). A name that several places bear gets the classes of the highest in rank."""
    ranked: dict[str, tuple[int, str]] = {}
    for name, rank, classes in names:
        for form in _inflections(name, lang) if rank >= NOTABLE else [name]:
            ranked[form] = max(ranked.get(form, (rank, classes)), (rank - (form != name), classes))
    best: dict[tuple[str, ...], tuple[int, str]] = {}
    for name, (rank, classes) in ranked.items():
        words = tuple(fold(normal(token)) for token in ([name] if name.isalpha() else tokenize(name, lang)[0]))
        hashtag = ("".join(filter(str.isalpha, "".join(words))),)
        for phrase in {words, hashtag} if rank >= NOTABLE else {words}:
            if 0 < len(phrase) <= LONGEST_NAME and all(phrase):
                best[phrase] = max(best.get(phrase, (rank, classes)), (rank, classes))
    return PhraseTable.build({phrase: classes for phrase, (_, classes) in best.items()})


def _place_names(places: Iterable[Entry], lang: str) -> Iterator[tuple[str, int, str]]:
    """(name, rank, classes) for all that the language may call these places."""
    for place in places:
        home = place.country in HOME.get(lang, ())
        if place.feature:  # A station or an airport. A town of the same name outranks it.
            texts = [place.name, *(name.text for name in place.names if name.role != Role.CODE)]
            if home or place.feature == "airport":
                yield from ((text, 1, f"facility {place.feature}") for text in texts if _in_script(text, lang))
            continue
        kind = KINDS.get(place.kind, "nature")
        size = 5 if kind == COUNTRY else max(bisect(SIZES, place.population), 3 * (place.fame >= WELL_KNOWN))
        if kind in {CITY, "admin2"} and not home and size == 0:
            continue
        rank = (size if kind in {CITY, "admin2"} else max(size, NOTABLE)) + 2 * home
        classes = f"{kind} {SIZE_CLASSES[size]}" + " home" * home + f" {place.kind}" * (place.kind in OWN_CLASS)
        for name in [Name(place.name, Role.MAIN), *place.names]:
            own = name.lang == lang or (name.lang is None and name.role != Role.ALIAS)
            if not _in_script(name.text, lang):
                if name.role == Role.MAIN and rank >= NOTABLE and _rules(lang, "letters"):
                    yield _transcribed(name.text, lang), rank - 2, f"{kind} {SIZE_CLASSES[size]} {GUESSED}"
            elif name.role == Role.DEMONYM:
                if own:
                    yield name.text, 6, "demonym"
            elif name.role == Role.SHORT_FORM:
                yield name.text, rank + 1, f"{SHORT_FORM} {kind}"
            elif own and name.role in {Role.FOREMOST, Role.MAIN, Role.USUAL, Role.BARE}:
                yield name.text, rank, classes
            elif name.role in {Role.ALIAS, Role.USUAL} and len(name.text) > 3:
                if _rules(lang, "respell"):
                    for form in {name.text, _rewritten(name.text.lower(), lang, "respell")}:
                        yield form, rank - 1, classes if home else f"{kind} {SIZE_CLASSES[size]} {GUESSED}"
                elif size >= 3 and fold(name.text).isascii():
                    yield name.text, 0, "alias"


@cache
def _rules(lang: str, use: str) -> list[tuple[re.Pattern[str], str]]:
    columns, uses = "a use, a pattern and its replacement", "inflect respell transcribe letters"
    layout = packs.Layout(columns, 3, 3, keys=uses, cells=_check_rule, verbatim=True)
    rows = packs.read_table(Path(__file__).with_name(f"name_forms.{lang}.tsv"), layout)
    return [(re.compile(old), new) for kind, old, new in rows if kind == use]


def _check_rule(row: packs.Row) -> None:
    packs.checked_expression(row[1], row[2])
    if row[0] == "letters" and len(row[1]) != len(row[2]):
        raise ValueError("the two columns of letters differ in length; give each letter its counterpart")


def _rewritten(name: str, lang: str, use: str) -> str:
    for pattern, replacement in _rules(lang, use):
        name = pattern.sub(replacement, name)
    return name


def _transcribed(name: str, lang: str) -> str:
    [(latin, own)] = _rules(lang, "letters")
    return _rewritten(fold(name), lang, "transcribe").translate(str.maketrans(latin.pattern, own))


def _inflections(name: str, lang: str) -> set[str]:
    return {name} | {new for old, to in _rules(lang, "inflect") if (new := old.sub(to, name.lower())) != name.lower()}


def _in_script(name: str, lang: str) -> bool:
    letter = next(filter(str.isalpha, name), "0")
    return unicodedata.name(letter, "").startswith((packs.setting(lang, "script") or "").upper())
