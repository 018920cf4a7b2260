"""What raw text and name lists say about single words: the tagger's "case" table."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise, repeat
from pathlib import Path

from recipes.corpora import raw_lines, read
from stfilters import packs
from stfilters.space.rules import FACILITY_KINDS
from stfilters.tagging.lexicon import (
    COUNT_CLASSES,
    FIRST_NAME,
    LAST_NAME,
    LOWER_CASE,
    MIXED_CASE,
    SIGNALLED_CLASSES,
    TITLE_CASE,
    UPPER_CASE,
    Lexicon,
)
from stfilters.text.forms import normal
from stfilters.text.tokens import tokenize
from stfilters.text.word_table import WordTable

# Faker's lists of people's names, by locale.
PERSON_LOCALES = {"en": ["en", "en_US", "en_GB"], "de": ["de_DE", "de_AT", "en_US"], "bg": ["bg_BG"]}
CASE_BANDS = (
    [0.03, 0.25, 0.6, 0.9],
    [LOWER_CASE, f"{LOWER_CASE} mostly", MIXED_CASE, f"{TITLE_CASE} mostly", TITLE_CASE],
)
LEAST_COUNT = 2
HEAD_WORDS = packs.Layout(
    "a kind and its words", keys="street transport building venue business grounds nature area town compass last"
)


def word_table(corpora: Path, lang: str, regions: Iterable[str] = ()) -> WordTable:
    classes: dict[str, list[str]] = defaultdict(list)
    for word, name in (*_usage(corpora, lang), *_people(corpora, lang), *zip(sorted(regions), repeat("region"))):
        classes[word].append(name)
    for word in {*classes, *(head.lstrip("-") for head in head_words(lang))}:
        if kind := head_kind(word, lang):
            classes[word].append(kind)
    return WordTable.build({word: " ".join(names) for word, names in classes.items()})


def _head_word_rows(lang: str) -> list[packs.Row]:
    return packs.read_table(Path(__file__).with_name(f"facilities.{lang}.tsv"), HEAD_WORDS)


@cache
def head_words(lang: str) -> dict[str, str]:
    """Word or "-ending" -> kind of place, such as "avenue" -> "street"."""
    return {word: kind for kind, words in _head_word_rows(lang) if kind != "last" for word in words.split()}


@cache
def _heads_only_when_last(lang: str) -> set[str]:
    return {word for kind, words in _head_word_rows(lang) if kind == "last" for word in words.split()}


def head_kind(word: str, lang: str) -> str | None:
    heads = head_words(lang)
    return heads.get(word) or next((heads[end] for at in range(len(word)) if (end := f"-{word[at:]}") in heads), None)


def names_a_facility(name: str, lang: str) -> bool:
    words = name.lstrip("#").lower().split() or [""]
    heads = {words[0]} - _heads_only_when_last(lang) | {words[-1]}
    return any(head_kind(word, lang) in FACILITY_KINDS for word in heads)


def wikipedia_names(corpora: Path, lang: str) -> Iterator[tuple[str, str]]:
    """(name, label) from WikiANN. Its sentences are too noisy for the CRF, but its names make good lists."""
    if (corpora / f"space/wikiann-{lang}").is_dir():
        for record in read(corpora, f"space/wikiann-{lang}", "train"):
            yield from ((span["text"], span["label"]) for span in record["spans"] + record["other_spans"])


def person_names(lang: str) -> tuple[list[str], list[str]]:
    """First names and last names."""
    lists = [import_module(f"faker.providers.person.{locale}").Provider for locale in PERSON_LOCALES.get(lang, [])]
    first = sorted({name for names in lists for name in names.first_names})
    return first, sorted({name for names in lists for name in names.last_names})


def _people(corpora: Path, lang: str) -> Iterator[tuple[str, str]]:
    first, last = (set(map(normal, names)) for names in person_names(lang))
    for text, label in wikipedia_names(corpora, lang):
        if label == "PER" and len(words := text.lower().split()) == 2 and "".join(words).isalpha():
            first.add(words[0])
            last.add(words[1])
    return ((word, FIRST_NAME if word in first else LAST_NAME) for word in sorted(first | last))


def _usage(corpora: Path, lang: str) -> Iterator[tuple[str, str]]:
    """How a word is cased inside a sentence, how common it is, and how often a spatial signal goes before it."""
    priors = {word: senses["spatial"] for word, senses in Lexicon.for_language(lang).signals.items()}
    strongest = max(priors.values())
    pairs: Counter[tuple[float, str]] = Counter()
    for path in sorted((corpora / "text" / "raw").glob(f"{lang}.*.txt.xz")):
        for line in raw_lines(corpora, path.name.removesuffix(".txt.xz")):
            tokens, _ = tokenize(line, lang)
            # Headlines and shouting say nothing of a word's own case.
            if 3 * sum(map(str.islower, tokens)) > len(tokens):
                pairs.update(
                    (priors.get(before, 0.0), token)
                    for before, token in pairwise(tokens)
                    if token.isalpha() and (before.isalpha() or before == ",")
                )
    counts, capitals, uppers = (Counter[str]() for _ in range(3))
    signalled: dict[str, float] = defaultdict(float)
    for (prior, token), count in pairs.items():
        word = normal(token)
        counts[word] += count
        capitals[word] += count * token[0].isupper()
        uppers[word] += count * (token.isupper() and len(token) > 1)
        signalled[word] += count * prior / strongest
    for word, count in counts.items():
        if count >= LEAST_COUNT:
            share = capitals[word] / count
            yield word, UPPER_CASE if 2 * uppers[word] > count else CASE_BANDS[1][bisect(CASE_BANDS[0], share)]
            yield word, COUNT_CLASSES[bisect([6, 100], count)]
            if share > 0.25 and count > 3:
                yield word, SIGNALLED_CLASSES[bisect([0.02, 0.08, 0.2], signalled[word] / (count + 2))]
