"""Sentence pairs as arrays of word types, in batches of like length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array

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
