"""The features of PHEME section 2.2, plus gazetteer matches: one definition for training and decoding.

A template gives each word type one value, and says which weighted features that value stands for at each offset of its
window. Training spells those features out; a compiled model holds their summed weights per value.

Stored models depend on what each name here means: add templates freely, but change one only with the format version.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain

import numpy as np

from stfilters.arrays import Array
from stfilters.records import Record
from stfilters.tagging.lexicon import CASE_TABLE, LOWER_CASE, POSITIONS, TITLE_CASE, UPPER_CASE, Lexicon, PhraseTable
from stfilters.text.forms import fold, placeholder
from stfilters.text.word_table import ClusterSet, WordTable
from stfilters.text.word_types import PADDING, WITH_PATH, PaddedTokens, WordTypes

REACH = PADDING
WINDOW = (-2, -1, 0, 1, 2)
NEIGHBOURS = (-1, 0, 1)
# A bigram is placed at its first word. These are the offsets from which a token sees it.
BIGRAM_WINDOWS = {"word": (-2, -1, 0, 1), "shape": (-1, 0)}
CASES = ("lower", "title", "upper", "hashtag", "other")
_LOWER, _TITLE, _UPPER, _HASHTAG, _OTHER = range(len(CASES))

Features = dict[str, float]

_RUN = re.compile(r"([^d])\1+|(dddd)d+")
_LONGEST_SHAPE = 8
_CACHED = 4096
_ANY_SYMBOL = "\u2100"  # stands for itself and all signs after it, such as emoji


def _case(word: str) -> int:
    if word[0] == "#":
        return _HASHTAG
    if word.islower():
        return _LOWER if word[0].isalpha() else _OTHER
    return _UPPER if word.isupper() and len(word) > 1 else _TITLE if word[0].isupper() else _OTHER


def _cases(types: WordTypes) -> Array:
    """Each word's position in `CASES`."""
    return np.fromiter(map(_case, types.words), np.int8)


class _CharacterClasses(dict[int, str]):
    """A table for `str.translate`."""

    def __missing__(self, code: int) -> str:
        c = chr(code)
        sign = "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else min(c, _ANY_SYMBOL)
        if len(self) < _CACHED:
            self[code] = sign
        return sign


_CLASSES = _CharacterClasses()


def _shape(word: str) -> str:
    """The classes of its characters, with runs shortened: "Sheffield" gives "Xx", and "10:30pm" gives "dd:ddx"."""
    if word.isalpha():
        if word.islower():
            return "x"
        if word.isupper():
            return "XXXX"[: len(word)]
        if word.istitle():
            return "Xx"
    elif word[0] == "<" and word[-1] == ">":
        return word
    elif word[0] == "#" and word[1:].isalpha() and (word.islower() or word.istitle()):
        return "#x" if word.islower() else "#Xx"
    return _shortened(word.translate(_CLASSES))


@lru_cache(maxsize=_CACHED)
def _shortened(classes: str) -> str:
    return _RUN.sub(lambda run: run[1] or run[2], classes)[:_LONGEST_SHAPE]


def _shapes(types: WordTypes) -> Array:
    return np.fromiter(map(_shape, types.words), object)


@dataclass(frozen=True)
class FeatureTemplate:
    window: tuple[int, ...]
    values: Callable[[WordTypes], list[str]]  # A type with no value has "".
    expand: Callable[[str, int], Features] = lambda value, offset: {value: 1.0}
    # Values that may never occur in training, yet share features with some that do.
    domain: Callable[[], Iterable[str]] = tuple


def _paths(clusters: ClusterSet, types: WordTypes) -> list[str]:
    return [path or "" for path in types.shared(clusters.paths, clusters).tolist()]


def _paths_or_given(clusters: ClusterSet, types: WordTypes) -> list[str]:
    """For a partial set, which has the name of the whole one, and so must not share its look-ups."""
    return [path or "" for path in types.given_paths(otherwise=clusters.paths(types))]


def _prefixes(path: str, offset: int) -> Features:
    lengths = (2, 4, 6, 8, 10, 13) if offset == 0 else (4, 7, 10) if abs(offset) == 1 else (4, 8)
    return dict.fromkeys([*(path[:length] for length in lengths), *([path] if abs(offset) < REACH else [])], 1.0)


def _classes(value: str, offset: int) -> Features:
    """A table's classes; for the token itself, each also together with its letter case."""
    case, *classes = value.split(" ")
    return dict.fromkeys([*classes, *(f"{case} {name}" for name in classes if offset == 0)], 1.0)


def _table_template(table: WordTable) -> FeatureTemplate:
    names = np.array([[f"{case} {classes or '-'}" for classes in (*table.values, None)] for case in CASES], object)
    return FeatureTemplate(
        WINDOW,
        lambda types: names[types.shared(_cases), table.codes(types.normals)].tolist(),
        _classes,
        lambda: names.ravel().tolist(),
    )


def _affixes(cut: slice, types: WordTypes) -> list[str]:
    return [word[cut] for word in types.normals]


def word_templates(lexicon: Lexicon) -> dict[str, FeatureTemplate]:
    """The templates whose value depends on one word type alone."""
    signals, clusters, published = lexicon.signals, lexicon.clusters, lexicon.published
    templates = {
        "word": FeatureTemplate(WINDOW, lambda types: types.normals),
        "shape": FeatureTemplate(WINDOW, lambda types: types.shared(_shapes).tolist()),
        "prefix3": FeatureTemplate((0,), partial(_affixes, slice(3))),
        "suffix2": FeatureTemplate(NEIGHBOURS, partial(_affixes, slice(-2, None))),
        "suffix3": FeatureTemplate((0,), partial(_affixes, slice(-3, None))),
        "suffix5": FeatureTemplate((0,), partial(_affixes, slice(-5, None))),
        "signal": FeatureTemplate(
            WINDOW,
            lambda types: [word if word in signals else "" for word in types.normals],
            lambda word, offset: {sense: prior for sense, prior in signals[word].items() if prior},
            signals.keys,
        ),
    }
    if lexicon.stem_length:
        templates["stem"] = FeatureTemplate(WINDOW, partial(_affixes, slice(lexicon.stem_length)))
    if clusters:
        paths = partial(_paths_or_given if lexicon.partial else _paths, clusters)
        templates["cluster"] = FeatureTemplate(WINDOW, paths, _prefixes, lambda: clusters.table.values)
    if published:
        paths = partial(_paths, published)
        templates["published"] = FeatureTemplate(NEIGHBOURS, paths, _prefixes, lambda: published.table.values)
    return templates | {f"table:{name}": _table_template(table) for name, table in lexicon.tables.items()}


def phrase_features(table: PhraseTable, code: int, offset: int) -> Features:
    """The features of `match * len(CASES) + case`, where `match` is from `PhraseTable.match`."""
    match, case = divmod(code, len(CASES))
    value, part = divmod(match, len(POSITIONS))
    classes = [f"{POSITIONS[part]}-{name}" for name in ["", *table.values[value].split()] if value]
    return _classes(" ".join([CASES[case], *classes]), offset)


def phrase_facts(types: WordTypes, lexicon: Lexicon) -> Array:
    """[types, 1 + phrase tables]: each type's letter case, then its word number in each table."""
    folded = list(map(fold, types.normals)) if lexicon.phrases else []
    numbers = [table.words.numbers(folded) for table in lexicon.phrases.values()]
    return np.array([types.shared(_cases), *numbers], np.intp).T


def phrase_codes(facts: Array, lexicon: Lexicon) -> dict[str, Array]:
    """From the `phrase_facts` of a batch's tokens, their codes for `phrase_features` in each table."""
    cases, *numbers = facts.T
    return {
        name: table.match(words) * len(CASES) + cases
        for (name, table), words in zip(lexicon.phrases.items(), numbers, strict=True)
    }


# What the features are read from: stretches of posts, as padded word types.


# A record's number, a first token, and the one behind the last. A stretch is tagged as if it were a whole post.
Stretch = tuple[int, int, int]
# A caller's own features: for each stretch, pairs of a token's index in it and a feature's name.
# The whole window sees a mark, unless its name starts with "=": then only its own token does.
Marks = Sequence[Sequence[tuple[int, str]]]


class TaggerInput:
    """Some stretches of the records, or all of each, with the types that the lexicon reads."""

    def __init__(
        self,
        records: Sequence[Record],
        padded: PaddedTokens,
        lexicon: Lexicon,
        stretches: Sequence[Stretch] | None = None,
    ) -> None:
        if stretches is None:
            self.posts, self.firsts = np.arange(len(records)), np.zeros(len(records), np.intp)
        else:
            self.posts, self.firsts, stops = np.fromiter(chain.from_iterable(stretches), np.intp).reshape(-1, 3).T
            padded = padded.cut(self.posts, self.firsts, stops)
        self.table, self.types, self.starts, self.lengths = padded
        self._retype(records, lexicon, _in_capitals(padded))

    def _retype(self, records: Sequence[Record], lexicon: Lexicon, in_capitals: Array) -> None:
        tokens: list[str] = []
        positions: list[int] = []
        for at in range(len(self.posts)) if lexicon.partial else in_capitals.nonzero()[0].tolist():
            first, start, length = self.firsts.item(at), self.starts.item(at), self.lengths.item(at)
            tokens += _tokens_as_read(
                records[self.posts.item(at)], slice(first, first + length), in_capitals[at], lexicon
            )
            positions += range(start, start + length)
        if tokens:
            self.types = self.types.copy()
            self.types[positions] = self.table.numbers([tokens])

    def place(self, marks: Marks) -> tuple[Array, list[str]]:
        """The position and the name of every mark."""
        starts = self.starts.tolist()
        positions = [start + index for start, post in zip(starts, marks, strict=True) for index, _ in post]
        return np.array(positions, np.int64), [name for post in marks for _, name in post]


def _in_capitals(padded: PaddedTokens) -> Array:
    """For each post, whether none of its words has a small letter."""
    so_far = padded.values(_has_small_letters, _has_small_letters).cumsum()
    none: Array = so_far[padded.starts - 1] == so_far[padded.starts + padded.lengths]
    return none


def _has_small_letters(types: WordTypes) -> Array:
    return np.array([word.isalpha() and not word.isupper() for word in types.words], bool)


def _tokens_as_read(record: Record, stretch: slice, in_capitals: bool, lexicon: Lexicon) -> list[str]:
    """Text in capitals is read with its words' usual case. A lexicon with partial clusters takes the record's own."""
    tokens: list[str] = record["tokens"][stretch]
    if in_capitals:
        cases = lexicon.tables.get(CASE_TABLE)
        tokens = [_usual_case(token, cases) if token.isupper() else token for token in tokens]
    if lexicon.partial and lexicon.clusters and record.get("cluster_set") == lexicon.clusters.name:
        return [
            f"{placeholder(token)}{WITH_PATH}{path or ''}"
            for token, path in zip(tokens, record["clusters"][stretch], strict=True)
        ]
    return tokens


def _usual_case(token: str, cases: WordTable | None) -> str:
    lower = token.lower()
    if cases is None:
        return lower
    classes = (cases.get(lower.lstrip("#")) or TITLE_CASE).split()
    return token if UPPER_CASE in classes else lower if LOWER_CASE in classes else token.title()
