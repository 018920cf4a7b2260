"""Counting adjacent words, which is all that Brown clustering needs to know of a text."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

from stfilters.archive import Array
from stfilters.errors import StfiltersError

_TOKENS_AT_ONCE = 2_000_000
_END = 0


class Bigrams(NamedTuple):
    """Words are numbered from the most frequent. The last three arrays have an entry for each distinct pair."""

    words: list[str]
    frequencies: Array
    first: Array
    second: Array
    counts: Array

    def by_class(self, classes: Array) -> Array:
        """[classes, classes]: how often a word of one class is followed by a word of another."""
        table = np.zeros((classes.max() + 1,) * 2, np.int64)
        np.add.at(table, (classes[self.first], classes[self.second]), self.counts)
        return table

    def mutual_information(self, classes: Array) -> float:
        """Of the classes of adjacent words, in bits: what Brown clustering maximises."""
        table = self.by_class(classes)
        first, second = table.nonzero()
        joint, total = table[first, second], table.sum()
        return float((joint * np.log2(joint / table.sum(1)[first] * total / table.sum(0)[second])).sum() / total)


def count_bigrams(genres: Iterable[Iterable[list[str]]], min_count: int = 1) -> Bigrams:
    """Count the pairs in each genre, and weight each genre up to the size of the largest.

    Pairs run on from one sentence to the next. Otherwise nothing would tell words that open one from those that end it.
    Words seen fewer than `min_count` times are left out, with their pairs. Frequencies are not weighted.
    """
    numbers: dict[str, int] = defaultdict(count(_END + 1).__next__)
    tallies = [_tally(sentences, numbers) for sentences in genres]
    if empty := [number for number, (pairs, _) in enumerate(tallies, 1) if not len(pairs)]:
        raise StfiltersError(f"there is no text in input {empty[0]} of {len(tallies)}; check the file, or leave it out")
    pairs = np.concatenate([pairs for pairs, _ in tallies])
    first, second = pairs >> 32, pairs & 0xFFFFFFFF
    # Each token is the first of one pair, since an end mark follows each genre.
    frequencies = np.bincount(first, np.concatenate([counts for _, counts in tallies]), len(numbers) + 1).astype(
        np.int64
    )

    seen = frequencies.tolist()
    words = sorted((word for word in numbers if seen[numbers[word]] >= min_count), key=lambda w: (-seen[numbers[w]], w))
    old = np.array([numbers[word] for word in words], np.int64)
    new = np.full(len(frequencies), -1)
    new[old] = np.arange(len(words))
    first, second = new[first], new[second]
    kept = (first >= 0) & (second >= 0)
    pairs, counts = _summed((first << 32 | second)[kept], _in_equal_shares([counts for _, counts in tallies])[kept])
    return Bigrams(words, frequencies[old], pairs >> 32, pairs & 0xFFFFFFFF, counts)


def _tally(sentences: Iterable[list[str]], numbers: dict[str, int]) -> tuple[Array, Array]:
    """The distinct pairs, each packed into one integer, and their counts. Memory does not grow with repeated text."""
    pairs = counts = np.zeros(0, np.int64)
    tokens = chain(map(numbers.__getitem__, chain.from_iterable(sentences)), [_END])
    chunk = np.fromiter(islice(tokens, 1), np.int64)
    while chunk[-1] != _END:
        chunk = np.append(chunk[-1], np.fromiter(islice(tokens, max(_TOKENS_AT_ONCE, len(pairs))), np.int64))
        more = chunk[:-1] << 32 | chunk[1:]
        pairs, counts = _summed(np.append(pairs, more), np.append(counts, np.ones_like(more)))
    return pairs, counts


def _summed(pairs: Array, counts: Array) -> tuple[Array, Array]:
    distinct, which = np.unique(pairs, return_inverse=True)
    return distinct, np.bincount(which, counts).astype(np.int64)


def _in_equal_shares(genres: list[Array]) -> Array:
    """All the counts, scaled so that each genre has the same sum. Rounding running sums keeps them whole and fair."""
    largest = max(counts.sum() for counts in genres)
    running = [np.round(counts.cumsum() * (largest / counts.sum())) for counts in genres]
    return np.concatenate([np.diff(sums, prepend=0) for sums in running]).astype(np.int64)
