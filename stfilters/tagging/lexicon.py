"""What a model knows of words and phrases apart from its weights. It is stored in the model, which needs no more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stfilters import packs
from stfilters.archive import Meta, nest, section
from stfilters.arrays import Array, find_sorted
from stfilters.text.word_table import ClusterSet, WordTable, WordTrie, shipped_clusters

# The name of a table that is no feature: it gives the events that a model finds their classes.
EVENT_CLASSES = "event classes"
# The table that also restores text in capitals, and its classes for how a word is written inside a sentence.
CASE_TABLE = "case"
# Classes of words in a place tagger's table of that name. A new spelling needs new models.
COUNT_CLASSES = ("count0", "count1", "count2")  # from rare to common
SIGNALLED_CLASSES = ("signalled0", "signalled1", "signalled2", "signalled3")  # how often it follows "in" or the like
FIRST_NAME, LAST_NAME = "first-name", "last-name"
LOWER_CASE, MIXED_CASE, TITLE_CASE, UPPER_CASE = "lower", "mixed", "title", "upper"

# Where a token stands in its phrase: the only word, the first, an inner one, the last.
POSITIONS = "SBIE"
_BEGIN, _INSIDE, _END = map(POSITIONS.index, "BIE")
_GOES_ON = 1  # the lowest bit of a state's code: a longer phrase starts like this. The other bits give its value.


class PhraseTable:
    """Finds the longest matches of many phrases, such as a gazetteer's names, in a whole array of tokens at once.

    It is a trie over word numbers. State n < len(words) has read just word n; each edge leads to a state of its own.
    """

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = dict(arrays)
        self.words = WordTrie(arrays["words"])
        self.values: list[str] = arrays["values"].tobytes().decode().split("\n")
        self._edges = arrays["edges"]  # sorted: state * len(words) + next word
        self._codes = arrays["codes"]  # [states + 1]

    @classmethod
    def build(cls, phrases: Mapping[tuple[str, ...], str]) -> "PhraseTable":
        """Map sequences of words, each as `fold(normal(token))`, to a class: words separated by spaces."""
        words = WordTrie.build(word for phrase in phrases for word in phrase)
        size = len(words)
        values = ["", *sorted(set(phrases.values()))]
        code = {value: 2 * number for number, value in enumerate(values)}
        states: dict[tuple[str, ...], int] = {(word,): number for word, number in words.items()}
        edges: list[int] = []
        # Level by level, so that each level's keys sort after those of the level before.
        for length in range(2, max(map(len, phrases), default=0) + 1):
            prefixes = {phrase[:length] for phrase in phrases if len(phrase) >= length}
            for key, prefix in sorted((states[p[:-1]] * size + states[p[-1:]], p) for p in prefixes):
                states[prefix] = size + len(edges)
                edges.append(key)
        codes = np.zeros(len(states) + 1, np.min_scalar_type(2 * len(values)))
        codes[[states[phrase] for phrase in phrases]] = [code[value] for value in phrases.values()]
        codes[[key // size for key in edges]] |= _GOES_ON
        names = np.frombuffer("\n".join(values).encode(), np.uint8)
        return cls({"words": words.data, "values": names, "edges": np.array(edges, np.int64), "codes": codes})

    def match(self, numbers: Array) -> Array:
        """For each token's word number (or -1), `value * len(POSITIONS) + part` of the longest phrase over it, or 0."""
        size = len(self.words)
        codes = self._codes[numbers]
        matches = (codes >> 1).astype(np.int64) * len(POSITIONS)
        starts = np.flatnonzero(codes & _GOES_ON)
        states = numbers[starts].astype(np.int64)
        length = 1
        while len(starts):
            following = numbers[starts + length]  # The padding after each post ends every phrase.
            known = following >= 0
            starts = starts[known]
            states = size + find_sorted(self._edges, states[known] * size + following[known])
            codes = self._codes[states]
            length += 1
            ended = codes > _GOES_ON
            at, value = starts[ended], (codes[ended] >> 1).astype(np.int64) * len(POSITIONS)
            for step in range(length):
                matches[at + step] = value + (_BEGIN if step == 0 else _END if step == length - 1 else _INSIDE)
            goes_on = (codes & _GOES_ON) > 0
            starts, states = starts[goes_on], states[goes_on]
        return matches

    def get(self, phrase: Sequence[str]) -> str | None:
        """The class of exactly this phrase."""
        size, state = len(self.words), None
        for word in phrase:
            if (number := self.words.get(word)) is None:
                return None
            if state is None:
                state = number
            elif self._codes.item(state) & _GOES_ON:
                state = size + find_sorted(self._edges, np.array([state * size + number])).item()
            else:
                return None
        return None if state is None else self.values[self._codes.item(state) >> 1] or None


@dataclass(frozen=True)
class Lexicon:
    clusters: ClusterSet | None = None
    # True when `clusters` holds only the words of the training records, so that a record's own paths say more.
    partial: bool = False
    # A second, published cluster set.
    published: ClusterSet | None = None
    # Word -> sense ("temporal", "spatial") -> the prior of that sense. PHEME section 2.2.2.
    signals: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    # Each maps a word's `normal` form to its classes, separated by spaces.
    tables: Mapping[str, WordTable] = field(default_factory=dict)
    phrases: Mapping[str, PhraseTable] = field(default_factory=dict)
    # If not 0, this many leading letters of a word stand in for its lemma.
    stem_length: int = 0

    @classmethod
    def for_language(
        cls, lang: str, tables: Mapping[str, WordTable] | None = None, phrases: Mapping[str, PhraseTable] | None = None
    ) -> "Lexicon":
        """The language's shipped clusters and its pack's signal words, with any further tables."""
        signals = {
            word: {"temporal": float(temporal), "spatial": float(spatial)}
            for word, temporal, spatial in packs.rows(lang, "signals.tsv")
        }
        return cls(shipped_clusters(lang), signals=signals, tables=tables or {}, phrases=phrases or {})

    def pack(self) -> tuple[Meta, dict[str, Array]]:
        sets = {role: found for role, found in (("clusters", self.clusters), ("published", self.published)) if found}
        meta = {
            "sets": {role: found.name for role, found in sets.items()},
            "partial": self.partial,
            "signals": self.signals,
            "stem_length": self.stem_length,
            "tables": list(self.tables),
            "phrases": list(self.phrases),
        }
        arrays: dict[str, Array] = {}
        for role, found in sets.items():
            arrays |= nest(role, found.table.arrays)
        for name, table in self.tables.items():
            arrays |= nest(f"tables/{name}", table.arrays)
        for name, phrases in self.phrases.items():
            arrays |= nest(f"phrases/{name}", phrases.arrays)
        return meta, arrays

    @classmethod
    def unpack(cls, meta: Meta, arrays: Mapping[str, Array]) -> "Lexicon":
        sets = {role: ClusterSet(name, WordTable(section(role, arrays))) for role, name in meta["sets"].items()}
        return cls(
            clusters=sets.get("clusters"),
            partial=meta["partial"],
            published=sets.get("published"),
            signals=meta["signals"],
            stem_length=meta["stem_length"],
            tables={name: WordTable(section(f"tables/{name}", arrays)) for name in meta["tables"]},
            phrases={name: PhraseTable(section(f"phrases/{name}", arrays)) for name in meta["phrases"]},
        )
