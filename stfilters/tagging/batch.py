"""A batch of posts as one row of word-type numbers, padded so that a window is a slice."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from stfilters.archive import Array
from stfilters.records import Record
from stfilters.tagging.features import CASES, EDGE, REACH, Key, WordTypes, keys_of
from stfilters.tagging.lexicon import Lexicon
from stfilters.text.forms import placeholder

# A caller's own features: for each record, pairs of a token's index and a feature's name.
# The whole window sees a mark, unless its name starts with "=": then only its own token does.
Marks = Sequence[Sequence[tuple[int, str]]]


class TypeNumbers(dict[Key, int]):
    """Numbers word types as they are first seen. Links and handles share their placeholder's number."""

    def __init__(self) -> None:
        self._new: list[Key] = []

    def __missing__(self, key: Key) -> int:
        if isinstance(key, str) and (form := placeholder(key)) != key:
            return self[form]
        self._new.append(key)
        number = self[key] = len(self)
        return number

    def take_new(self) -> WordTypes | None:
        """The types numbered since the last call, in order."""
        new, self._new = self._new, []
        return WordTypes(new) if new else None


class Batch:
    """`types` runs: edge, edge, first post, edge, edge, second post, ... edge, edge."""

    def __init__(self, records: Sequence[Record], lexicon: Lexicon, numbers: TypeNumbers) -> None:
        padding = [EDGE] * REACH
        parts: list[Sequence[Key]] = [padding] * (2 * len(records) + 1)
        parts[1::2] = posts = [keys_of(record, lexicon) for record in records]
        self.lengths = np.fromiter(map(len, posts), np.int64, len(posts))
        self.starts = np.cumsum(self.lengths + REACH) - self.lengths
        self.types = np.fromiter(map(numbers.__getitem__, chain.from_iterable(parts)), np.int64)

    def place(self, marks: Marks) -> tuple[Array, list[str]]:
        """The position and the name of every mark."""
        starts = self.starts.tolist()
        positions = [start + index for start, post in zip(starts, marks, strict=True) for index, _ in post]
        return np.array(positions, np.int64), [name for post in marks for _, name in post]


def phrase_facts(types: WordTypes, lexicon: Lexicon) -> Array:
    """[1 + phrase tables, types]: each type's letter case, then its word number in each table."""
    cases = list(map(CASES.index, types.cases))
    return np.array([cases, *(table.words.numbers(types.folded) for table in lexicon.phrases.values())], np.int64)


def phrase_codes(facts: Array, lexicon: Lexicon) -> dict[str, Array]:
    """From the `phrase_facts` of a batch's tokens, their codes for `phrase_features` in each table."""
    return {
        name: table.match(numbers) * len(CASES) + facts[0]
        for (name, table), numbers in zip(lexicon.phrases.items(), facts[1:], strict=True)
    }
