"""The features of PHEME section 2.2, plus gazetteer matches: one definition for training and decoding.

A template gives each word type one value, and says which weighted features that value stands for at each offset of its
window. Training spells those features out; a compiled model holds their summed weights per value.

Stored models depend on what each name here means: add templates freely, but change one only with the format version.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from stfilters.records import Record
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.phrases import PARTS, PhraseTable
from stfilters.text.cluster_set import ClusterSet
from stfilters.text.forms import placeholder
from stfilters.text.word_table import WordTable
from stfilters.text.word_types import PADDING, Key, WordTypes

REACH = PADDING
WINDOW = (-2, -1, 0, 1, 2)
NEIGHBOURS = (-1, 0, 1)
# A bigram is placed at its first word. These are the offsets from which a token sees it.
BIGRAM_WINDOWS = {"word": (-2, -1, 0, 1), "shape": (-1, 0)}
CASES = ("lower", "title", "upper", "hashtag", "other")

Features = dict[str, float]

_RUN = re.compile(r"([^d])\1+|(dddd)d+")


def letter_case(word: str) -> str:
    if word[0] == "#":
        return "hashtag"
    if word.islower():
        return "lower" if word[0].isalpha() else "other"
    return "upper" if word.isupper() and len(word) > 1 else "title" if word[0].isupper() else "other"


def _shape(word: str) -> str:
    """The classes of its characters, with runs shortened: "Sheffield" gives "Xx", and "10:30pm" gives "dd:ddx"."""
    if word.isalpha():
        if word.islower():
            return "x"
        if word.isupper():
            return "X" * min(len(word), 4)
        if word.istitle():
            return "Xx"
    elif word[0] == "<" and word[-1] == ">":
        return word
    elif word[0] == "#" and word[1:].isalpha() and (word.islower() or word.istitle()):
        return "#x" if word.islower() else "#Xx"
    classes = ["X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else min(c, "\u2100") for c in word]
    return _RUN.sub(lambda run: run[1] or run[2], "".join(classes))[:8]


@dataclass(frozen=True)
class Template:
    window: tuple[int, ...]
    values: Callable[[WordTypes], Sequence[str | None]]
    expand: Callable[[str, int], Features] = lambda value, offset: {value: 1.0}
    # Values that may never occur in training, yet share features with some that do.
    domain: Callable[[], Iterable[str]] = tuple


def _paths_or_given(clusters: ClusterSet, types: WordTypes) -> list[str | None]:
    paths = types.paths(clusters)
    return [path if isinstance(key, str) else key[1] for key, path in zip(types.keys, paths, strict=True)]


def _prefixes(path: str, offset: int) -> Features:
    lengths = (2, 4, 6, 8, 10, 13) if offset == 0 else (4, 7, 10) if abs(offset) == 1 else (4, 8)
    return dict.fromkeys([*(path[:length] for length in lengths), *([path] if abs(offset) < REACH else [])], 1.0)


def _classes(value: str, offset: int) -> Features:
    """A table's classes; for the token itself, each also together with its letter case."""
    case, *classes = value.split(" ")
    return dict.fromkeys([*classes, *(f"{case} {name}" for name in classes if offset == 0)], 1.0)


def _table_template(table: WordTable) -> Template:
    def values(types: WordTypes) -> list[str]:
        found = map(table.get, types.normals)
        return [f"{case} {classes or '-'}" for case, classes in zip(types.each(letter_case), found, strict=True)]

    return Template(WINDOW, values, _classes, lambda: (f"{c} {v}" for c in CASES for v in (*table.values, "-")))


def _affixes(cut: slice, types: WordTypes) -> list[str]:
    return [word[cut] for word in types.normals]


def word_templates(lexicon: Lexicon) -> dict[str, Template]:
    """The templates whose value depends on one word type alone."""
    signals, clusters, published = lexicon.signals, lexicon.clusters, lexicon.published
    templates = {
        "word": Template(WINDOW, lambda types: types.normals),
        "shape": Template(WINDOW, lambda types: types.each(_shape)),
        "prefix3": Template((0,), partial(_affixes, slice(3))),
        "suffix2": Template(NEIGHBOURS, partial(_affixes, slice(-2, None))),
        "suffix3": Template((0,), partial(_affixes, slice(-3, None))),
        "suffix5": Template((0,), partial(_affixes, slice(-5, None))),
        "signal": Template(
            WINDOW,
            lambda types: [word if word in signals else None for word in types.normals],
            lambda word, offset: {sense: prior for sense, prior in signals[word].items() if prior},
            signals.keys,
        ),
    }
    if lexicon.stem_length:
        templates["stem"] = Template(WINDOW, partial(_affixes, slice(lexicon.stem_length)))
    if clusters:
        paths = partial(_paths_or_given, clusters)
        templates["cluster"] = Template(WINDOW, paths, _prefixes, lambda: clusters.table.values)
    if published:
        templates["published"] = Template(
            NEIGHBOURS, lambda types: types.paths(published), _prefixes, lambda: published.table.values
        )
    return templates | {f"table:{name}": _table_template(table) for name, table in lexicon.tables.items()}


def phrase_features(table: PhraseTable, code: int, offset: int) -> Features:
    """The features of `match * len(CASES) + case`, where `match` is from `PhraseTable.match`."""
    match, case = divmod(code, len(CASES))
    value, part = divmod(match, len(PARTS))
    classes = [f"{PARTS[part]}-{name}" for name in ["", *table.values[value].split()] if value]
    return _classes(" ".join([CASES[case], *classes]), offset)


def keys_of(record: Record, lexicon: Lexicon) -> Sequence[Key]:
    """The word types of a tokenised record. A post in capitals is read with its words' usual case."""
    tokens: list[str] = record["tokens"]
    for token in tokens:
        if token.isalpha() and not token.isupper():
            break
    else:
        tokens = [_usual_case(token, lexicon.tables.get("case")) for token in tokens]
    if lexicon.partial and lexicon.clusters and record.get("cluster_set") == lexicon.clusters.name:
        return list(zip(map(placeholder, tokens), record["clusters"], strict=True))
    return tokens


def _usual_case(token: str, table: WordTable | None) -> str:
    if not token.isupper():
        return token
    classes = (table.get(token.lower().lstrip("#")) or "title").split() if table else ["lower"]
    return token if "upper" in classes else token.lower() if "lower" in classes else token.title()
