"""A batch's tokens as one array of word-type numbers, padded so that a window around a token is a slice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array, spread
from stfilters.records import Record, per_batch
from stfilters.text.word_types import Compute, TypeTable, table_for

EDGE = "<edge>"  # the word before a post's first token and after its last
PADDING = 2  # edges between two posts


class PaddedTokens(NamedTuple):
    """`types` holds: edge, edge, first post, edge, edge, second post, ... edge, edge."""

    table: TypeTable
    types: Array
    starts: Array  # of each post
    lengths: Array

    def values(self, owner: object, compute: Compute) -> Array:
        """Each token's value in `owner`'s column."""
        return self.table.values(owner, compute, self.types)

    def cut(self, posts: Array, firsts: Array, stops: Array) -> "PaddedTokens":
        """The same for tokens `firsts` to `stops` of these `posts`, each stretch as if it were a post."""
        lengths = stops - firsts
        starts = _padded_starts(lengths)
        part, positions = spread(starts, starts + lengths)
        types = self.types[:1].repeat(len(part) + PADDING * (len(lengths) + 1))
        types[positions] = self.types[positions + (self.starts[posts] + firsts - starts)[part]]
        return PaddedTokens(self.table, types, starts, lengths)


@per_batch
def padded_tokens(records: Sequence[Record]) -> PaddedTokens:
    """The records' tokens, numbered. Stages that read one `Batch` get the same arrays: do not change them."""
    table = table_for(records[0].get("lang") if records else None)
    parts = [[EDGE] * PADDING] * (2 * len(records) + 1)
    parts[1::2] = posts = [record["tokens"] for record in records]
    lengths = np.fromiter(map(len, posts), np.intp, len(posts))
    return PaddedTokens(table, table.numbers(parts), _padded_starts(lengths), lengths)


def _padded_starts(lengths: Array) -> Array:
    starts: Array = (lengths + PADDING).cumsum() - lengths
    return starts
