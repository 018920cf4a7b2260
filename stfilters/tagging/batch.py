"""What a tagger reads at once: stretches of posts, as padded word types."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from stfilters.arrays import Array
from stfilters.records import Record
from stfilters.tagging.lexicon import CASE_TABLE, LOWER_CASE, TITLE_CASE, UPPER_CASE, Lexicon
from stfilters.text.forms import placeholder
from stfilters.text.padded import PaddedTokens
from stfilters.text.word_table import WordTable
from stfilters.text.word_types import WITH_PATH, WordTypes

# A record's number, a first token, and the one behind the last. A stretch is tagged as if it were a whole post.
Stretch = tuple[int, int, int]
# A caller's own features: for each stretch, pairs of a token's index in it and a feature's name.
# The whole window sees a mark, unless its name starts with "=": then only its own token does.
Marks = Sequence[Sequence[tuple[int, str]]]


class TokenBatch:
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
