"""The alignment model: which word stems translate each other, and how the order of words changes.

It is an HMM for each direction (Vogel et al. 1996). One sentence is generated word by word. The state is a position in
the other sentence, and moves by jumps. A word that translates nothing leaves the state where it is (Och and Ney 2003).
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stfilters import archive
from stfilters.arrays import Array
from stfilters.projection.spelling import PARTS, letter_pairs, similarity
from stfilters.text.forms import fold, normal
from stfilters.text.word_table import WordTrie

_KIND, _VERSION = "aligner", 1
_HASH_MASK = (1 << 20) - 1
_SEVERAL = -1


def form_of(word: str) -> str:
    return fold(normal(word))


def stem_of(form: str, length: int) -> str:
    """The first letters of a form or, for a negative length, its last: those of a compound's head."""
    return form[:length] if length > 0 else form[length:]


@dataclass(frozen=True)
class StemTable:
    """How often words that have the same stem were linked.

    Stems are numbered from 1, and 0 is any stem not seen in training. All lists have an item for each side.
    """

    length: int
    stems: list[WordTrie]
    keys: Array  # sorted; each is a source stem * `width` + a target stem
    counts: Array
    totals: list[Array]  # each stem's links
    reserves: list[Array]  # the share of each stem's probability that is left for links not in the table
    rarities: list[Array]  # 1 / the stem's relative frequency

    @property
    def width(self) -> int:
        return len(self.stems[1]) + 1

    def refine(self, fits: list[Array], stems: list[Array]) -> None:
        """Take each side's p(word | other word) / p(word) from this table, backing off to what `fits` holds.

        The stems of the two sides broadcast to the shape of the fits.
        """
        cells, entries = self._find((stems[0] * self.width + stems[1]).ravel())
        for side, other in DIRECTIONS:
            fits[side] *= self.reserves[other].take(stems[other])
            fits[side].ravel()[cells] += self._fits[side].take(entries)

    def _find(self, keys: Array) -> tuple[Array, Array]:
        """Which of these keys the table has, and their positions in it. It has only about one in ten."""
        is_used, slots = self._hash_table
        candidates = np.flatnonzero(is_used.take(keys & _HASH_MASK))
        keys = keys.take(candidates)
        entries = slots.take(keys & _HASH_MASK)
        shared = np.flatnonzero(entries == _SEVERAL)
        entries[shared] = self.keys.searchsorted(keys[shared])
        found = np.flatnonzero(self.keys.take(entries, mode="clip") == keys)
        return candidates.take(found), entries.take(found)

    @cached_property
    def _hash_table(self) -> tuple[Array, Array]:
        """For each hash, whether a key has it, and that key's position or `_SEVERAL`.

        The first is small enough to stay in the processor's cache, and the second spares most keys a binary search.
        """
        hashes, positions = self.keys & _HASH_MASK, np.arange(len(self.keys))
        is_used, slots = np.zeros(_HASH_MASK + 1, bool), np.zeros(_HASH_MASK + 1, np.int32)
        is_used[hashes], slots[hashes] = True, positions
        slots[hashes[slots[hashes] != positions]] = _SEVERAL
        return is_used, slots

    @cached_property
    def _fits(self) -> list[Array]:
        """For each side, what each entry's count adds to the fit."""
        stems = np.divmod(self.keys, self.width)
        return [
            self.counts * self.rarities[side][stems[side]] / self.totals[other][stems[other]]
            for side, other in DIRECTIONS
        ]


@dataclass(frozen=True)
class AlignmentModel:
    """Two HMMs, one for each direction, that share their tables."""

    languages: tuple[str, str]
    tables: list[StemTable]  # crudest first
    unaligned: list[Array]  # for each side and each stem of the last table, how often it translates nothing
    jumps: Array  # [side, JUMPS]

    def save(self, path: Path) -> None:
        arrays = {"jumps": self.jumps} | {f"unaligned/{side}": self.unaligned[side] for side in SIDES}
        for table in self.tables:
            parts = {"keys": table.keys, "counts": table.counts}
            for side in SIDES:
                parts[f"stems/{side}"] = table.stems[side].data
                parts[f"figures/{side}"] = np.stack([table.totals[side], table.reserves[side], table.rarities[side]])
            arrays |= archive.nest(str(table.length), parts)
        meta = {"languages": self.languages, "lengths": [table.length for table in self.tables]}
        archive.write(path, _KIND, _VERSION, meta, arrays)

    @classmethod
    def load(cls, path: Path) -> "AlignmentModel":
        meta, arrays = archive.read(path, _KIND, _VERSION)
        tables = []
        for length in meta["lengths"]:
            parts = archive.section(str(length), arrays)
            stems = [WordTrie(parts[f"stems/{side}"]) for side in SIDES]
            totals, reserves, rarities = ([parts[f"figures/{side}"][row] for side in SIDES] for row in range(3))
            tables.append(StemTable(length, stems, parts["keys"], parts["counts"], totals, reserves, rarities))
        return cls(tuple(meta["languages"]), tables, [arrays[f"unaligned/{side}"] for side in SIDES], arrays["jumps"])


# Its input: sentence pairs as arrays of word types, in batches of like length


# A sentence's tokens and its translation's. Everything about the two sides comes in this order.
Pair = tuple[Sequence[str], Sequence[str]]
SIDES = (0, 1)
DIRECTIONS = ((0, 1), (1, 0))  # each side, with the other

# A cell is a word with a word of the other side. This many are few enough for the processor's cache, and
# enough to hide numpy's cost per call.
_CELLS_AT_ONCE = 60_000
# A word's own features cost as much as this many cells.
_CELLS_A_WORD = 16


class PairBatch(NamedTuple):
    numbers: Array  # which pairs these are
    words: tuple[Array, ...]  # for each side, [pairs, longest sentence]: word types, with 0 as padding


class Bitext:
    """Pairs in which neither sentence is empty."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        # Each list has an item for each side.
        self.types: list[list[str]] = []  # the distinct words; the first is empty, for padding
        self.tokens: list[Array] = []  # the word types of all sentences, end to end
        self._lengths = [np.array([len(pair[side]) for pair in pairs], np.int64) for side in SIDES]
        self._starts = [lengths.cumsum() - lengths for lengths in self._lengths]
        for side in SIDES:
            types: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
            tokens = chain.from_iterable(pair[side] for pair in pairs)
            self.tokens.append(np.fromiter(map(types.__getitem__, tokens), np.int64))
            self.types.append(list(types))

    def batches(self, start: int = 0, stop: int | None = None) -> Iterator[PairBatch]:
        """All pairs from `start` to `stop`, shortest first."""
        longer = np.maximum(*self._lengths)
        order = longer[start:stop].argsort(kind="stable") + start
        filled = (longer * (longer + _CELLS_A_WORD))[order].cumsum() // _CELLS_AT_ONCE
        for numbers in np.split(order, np.flatnonzero(np.diff(filled)) + 1) if len(order) else ():
            yield PairBatch(numbers, tuple(self._padded(side, numbers) for side in SIDES))

    def _padded(self, side: int, numbers: Array) -> Array:
        lengths = self._lengths[side][numbers, None]
        positions = np.arange(lengths.max())
        types = self.tokens[side].take(self._starts[side][numbers, None] + positions, mode="clip")
        return np.where(positions < lengths, types, 0)


# All that it knows of a word: its spelling, and its stem in each table


_LONGEST_SPELLING = 40
_WORDS_KEPT = 100_000


class WordFeatures(NamedTuple):
    spellings: Array  # [word types, PARTS]
    stems: Array  # [tables, word types]


class WordFeaturizer:
    """Works out the features of one side's words, and remembers those seen lately."""

    def __init__(self, model: AlignmentModel, side: int) -> None:
        self._tables = [(table.length, table.stems[side]) for table in model.tables]
        self._row = lru_cache(_WORDS_KEPT)(self._new_row)

    def __call__(self, words: Sequence[str]) -> WordFeatures:
        rows = np.frombuffer(b"".join(map(self._row, words)), np.int64).reshape(len(words), -1)
        return WordFeatures(rows[:, :PARTS].astype(np.uint64), rows[:, PARTS:].T.copy())

    def _new_row(self, word: str) -> bytes:
        # Links and handles share one form, but each is still spelled like its own copy.
        form = form_of(word)
        stems = array("q", [vocabulary.get(stem_of(form, length), -1) + 1 for length, vocabulary in self._tables])
        return letter_pairs(word[:_LONGEST_SPELLING]) + stems.tobytes()


# The probability of each link


# Odds of a link grow exponentially with the similarity of two spellings, above what chance gives.
# Set by judgement; the model as a whole was compared with variants on XL-WA's English-Bulgarian dev split.
_CHANCE_SIMILARITY, _SIMILARITY_WEIGHT = 0.25, 12
_LEAST_FIT = 0.01

# Longer jumps all share the weight of this one.
LONGEST_JUMP = 10
JUMPS = 2 * LONGEST_JUMP + 1
# The forward weights never shrink, and one word multiplies them by far less than 1e30, so this many cannot overflow.
_WORDS_BETWEEN_SCALINGS = 10


class LinkScorer:
    """What a model makes of one bitext, given the features of each side's word types."""

    def __init__(self, model: AlignmentModel, features: Sequence[WordFeatures]) -> None:
        self._model = model
        self.features = features

    def posteriors(self, batch: PairBatch, jump_counts: Array | None = None) -> list[Array]:
        """By each of the two HMMs, [pairs, source words, target words]: the probability of each link."""
        odds, found = self.odds(batch), []
        for side, other in DIRECTIONS:
            lengths = np.count_nonzero(batch.words[other], axis=1)
            counts = None if jump_counts is None else jump_counts[side]
            found.append(forward_backward(odds[side], lengths, self._model.jumps[side], counts))
        return [found[0], found[1].transpose(0, 2, 1)]

    def odds(self, batch: PairBatch) -> list[Array]:
        """For each side, [pairs, its words, the other's words]: the odds of each link against none; 0 for padding."""
        alike = similarity(*(self.features[side].spellings.take(batch.words[side], axis=0) for side in SIDES))
        bonus = np.exp(_SIMILARITY_WEIGHT * np.maximum(alike - _CHANCE_SIMILARITY, 0)) + (_LEAST_FIT - 1)
        words = batch.words[0][:, :, None], batch.words[1][:, None, :]
        stems = [self.features[side].stems.take(words[side], axis=1) for side in SIDES]
        fits = [np.ones(alike.shape, np.float32) for _ in SIDES]
        for table, *stems_in_table in zip(self._model.tables, *stems, strict=True):
            table.refine(fits, stems_in_table)
        real = (words[0] > 0) & (words[1] > 0)
        odds = []
        for side in SIDES:
            unaligned = self._model.unaligned[side].take(stems[side][-1])
            odds.append((fits[side] + bonus) * real * ((1 - unaligned) / unaligned))
        return [odds[0], odds[1].transpose(0, 2, 1)]


def forward_backward(odds: Array, lengths: Array, jumps: Array, jump_counts: Array | None = None) -> Array:
    """[pairs, words, positions]: the probability that each word translates the word at each position.

    `odds` has that shape too: how much better the word is explained by the one at that position than by none; 0 for
    padding. `lengths` counts each pair's positions. The expected number of each jump is added to `jump_counts`.
    """
    pairs, words, positions = odds.shape
    states = np.arange(positions + 1)  # State 0 lies before the sentence.
    kinds = np.clip(states - states[:, None], -LONGEST_JUMP, LONGEST_JUMP) + LONGEST_JUMP  # [from, to]
    moves = jumps[kinds] * (states > 0)
    # [pairs, states]: the weight of all moves that stay inside the sentence. Dividing a state by it on arrival, not
    # on leaving, lets all pairs share `moves`, and takes that step out of the loops.
    exits = moves.cumsum(axis=1).T[lengths]
    arrivals = np.zeros((words, pairs, positions + 1))
    arrivals[:, :, 1:] = odds.transpose(1, 0, 2)
    arrivals *= 1 / exits

    # forward[w]: the paths that reach each state before word w. linked[w]: those in which word w moves there.
    forward, linked = np.empty((words + 1, pairs, positions + 1)), np.empty_like(arrivals)
    forward[0] = states == 0
    scales = {}
    for word in range(words):
        if word and word % _WORDS_BETWEEN_SCALINGS == 0:
            scales[word] = 1 / forward[word].sum(axis=1, keepdims=True)
            forward[word] *= scales[word]
        np.multiply(forward[word] @ moves, arrivals[word], out=linked[word])
        np.add(forward[word], linked[word], out=forward[word + 1])

    backward = exits / (forward[words] * exits).sum(axis=1, keepdims=True)
    moves_back = np.ascontiguousarray(moves.T)
    for word in reversed(range(words)):
        linked[word] *= backward
        arrivals[word] *= backward
        backward += arrivals[word] @ moves_back
        if word in scales:
            backward *= scales[word]

    if jump_counts is not None:
        taken = forward[:words].reshape(-1, positions + 1).T @ arrivals.reshape(-1, positions + 1) * moves
        jump_counts += np.bincount(kinds.ravel(), taken.ravel(), JUMPS)
    return linked[:, :, 1:].transpose(1, 0, 2)
