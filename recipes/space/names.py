"""The gazetteer's names as a phrase table for one language."""

from bisect import bisect
from collections.abc import Iterable, Iterator

from stfilters import packs
from stfilters.places.entries import Entry, Name, Role
from stfilters.tagging.phrases import PhraseTable
from stfilters.text.forms import fold, normal
from stfilters.text.tokens import tokenize

# Where each language is at home, and even villages are talked about.
HOME = {"en": {"US", "GB", "CA", "AU", "NZ", "IE"}, "de": {"DE", "AT", "CH"}, "bg": {"BG"}}
SIZES = [3_000, 20_000, 100_000, 1_000_000]
LONGEST_NAME = 5


def phrase_table(places: Iterable[Entry], lang: str) -> PhraseTable:
    """Each name gets the class of its most prominent bearer."""
    best: dict[tuple[str, ...], tuple[int, str]] = {}
    for place in places:
        for name, rank, classes in _names(place, lang):
            words = tuple(fold(normal(token)) for token in tokenize(name, lang)[0])
            # The joined form is how a hashtag spells it.
            for phrase in {words, ("".join(filter(str.isalpha, words)),) if rank >= 2 else words}:
                if 0 < len(phrase) <= LONGEST_NAME and all(phrase) and (rank, classes) > best.get(phrase, (-9, "")):
                    best[phrase] = rank, classes
    return PhraseTable.build({phrase: classes for phrase, (_, classes) in best.items()})


def _names(place: Entry, lang: str) -> Iterator[tuple[str, int, str]]:
    """(name, rank, classes)"""
    home = place.country in HOME.get(lang, ())
    kind = place.kind if place.kind in {"city", "admin1", "admin2", "country"} else "nature"
    size = 5 if place.kind in {"country", "continent"} else bisect(SIZES, place.population)
    cyrillic = packs.setting(lang, "script") == "Cyrillic"
    for name in [Name(place.name, Role.MAIN), *place.names]:
        if any("а" <= letter <= "я" for letter in name.text) and not cyrillic:
            continue
        if name.role == Role.DEMONYM:
            if name.lang in {lang, None}:
                yield name.text, 4, "demonym"
        elif name.role == Role.SHORT_FORM:
            yield name.text, 3, f"short {kind}"
        elif name.role == Role.MAIN or (name.role in {Role.USUAL, Role.BARE} and name.lang in {lang, None}):
            if home or size > 0 or kind != "city":
                yield name.text, size + home, f"{kind} size{size}" + " home" * home
        elif name.role == Role.ALIAS and size >= 3 and len(name.text) > 3 and fold(name.text).isascii():
            yield name.text, 0, "alias"
