"""A 64-bit key for each of many words, worked out for all at once.

Python's own `hash` will not do: it reads a string's bytes in memory, which are the same for "on" and "湯".
"""

import os
from collections.abc import Sequence

import numpy as np

from stfilters.arrays import Array
from stfilters.errors import BadRecord

# Half a surrogate pair, which reading a record replaces.
_END = "\ud800"

# A key is the sum of a word's code points, each times the weight of its position. They are new in each process, so
# that nobody can look for two words with one key. By chance, a word shares one with a million others once in 10^12.
_WEIGHTS = np.frombuffer(os.urandom(8 * 256), np.int64)


class JoinedWords:
    """Words that are held as one string."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        """The words of all groups in turn."""
        self._text = _END.join([*map(_END.join, filter(None, groups)), ""])
        self._codes = np.array([self._text]).view(np.int32)
        self._ends = (self._codes == ord(_END)).nonzero()[0]
        if len(self._ends) != sum(map(len, groups)):
            raise BadRecord("a token holds half a surrogate pair; replace it with U+FFFD, as the filters do")
        self._starts = np.concatenate([[0], self._ends + 1])[:-1]

    def keys(self) -> Array:
        if not self._text:
            return np.zeros(0, np.int64)
        positions = np.arange(len(self._codes))
        positions -= self._starts.repeat(self._ends + 1 - self._starts)
        terms = _WEIGHTS.take(positions, mode="clip")
        terms *= self._codes
        keys: Array = np.add.reduceat(terms, self._starts)
        return keys

    def at(self, numbers: Array) -> list[str]:
        text = self._text
        return [
            text[start:end]
            for start, end in zip(self._starts[numbers].tolist(), self._ends[numbers].tolist(), strict=True)
        ]
