"""A batch of posts as one row of word-type numbers, padded so that a window is a slice."""

from collections.abc import Sequence

import numpy as np

from stfilters.archive import Array
from stfilters.records import Record
from stfilters.tagging.features import CASES, keys_of, letter_case
from stfilters.tagging.lexicon import Lexicon
from stfilters.text.forms import fold
from stfilters.text.word_types import TypeNumbers, WordTypes

# A caller's own features: for each record, pairs of a token's index and a feature's name.
# The whole window sees a mark, unless its name starts with "=": then only its own token does.
Marks = Sequence[Sequence[tuple[int, str]]]


class Batch:
    """The posts' `Row`, with the types that the lexicon reads in place of those that it does not."""

    def __init__(self, records: Sequence[Record], lexicon: Lexicon, numbers: TypeNumbers) -> None:
        types, self.starts, self.lengths = numbers.row([record["tokens"] for record in records])
        self.types = types.copy()
        for record, start in zip(records, self.starts.tolist(), strict=True):
            if (keys := keys_of(record, lexicon)) is not record["tokens"]:
                self.types[start : start + len(keys)] = [*map(numbers.__getitem__, keys)]

    def place(self, marks: Marks) -> tuple[Array, list[str]]:
        """The position and the name of every mark."""
        starts = self.starts.tolist()
        positions = [start + index for start, post in zip(starts, marks, strict=True) for index, _ in post]
        return np.array(positions, np.int64), [name for post in marks for _, name in post]


def phrase_facts(types: WordTypes, lexicon: Lexicon) -> Array:
    """[1 + phrase tables, types]: each type's letter case, then its word number in each table."""
    cases = list(map(CASES.index, types.each(letter_case)))
    folded = list(map(fold, types.normals)) if lexicon.phrases else []
    return np.array([cases, *(table.words.numbers(folded) for table in lexicon.phrases.values())], np.int64)


def phrase_codes(facts: Array, lexicon: Lexicon) -> dict[str, Array]:
    """From the `phrase_facts` of a batch's tokens, their codes for `phrase_features` in each table."""
    return {
        name: table.match(numbers) * len(CASES) + facts[0]
        for (name, table), numbers in zip(lexicon.phrases.items(), facts[1:], strict=True)
    }
