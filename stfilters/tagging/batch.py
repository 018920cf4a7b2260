"""What a tagger reads at once: stretches of posts as one row of type numbers, padded so that a window is a slice."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from stfilters.archive import Array
from stfilters.records import Record
from stfilters.tagging.lexicon import Lexicon
from stfilters.text.forms import placeholder
from stfilters.text.word_table import WordTable
from stfilters.text.word_types import PADDING, Key, Row, WordTypes, padded_starts

# A record's number, a first token, and the one behind the last. A stretch is tagged as if it were a whole post.
Stretch = tuple[int, int, int]
# A caller's own features: for each stretch, pairs of a token's index in it and a feature's name.
# The whole window sees a mark, unless its name starts with "=": then only its own token does.
Marks = Sequence[Sequence[tuple[int, str]]]


def stretches_of(row: Row, stretches: Sequence[Stretch] | None = None) -> Array:
    """[stretches, 3]: the given ones, or else the whole posts."""
    if stretches is None:
        whole = np.zeros((len(row.lengths), 3), np.intp)
        whole[:, 0], whole[:, 2] = np.arange(len(whole)), row.lengths
        return whole
    return np.fromiter(chain.from_iterable(stretches), np.intp).reshape(-1, 3)


class Batch:
    """Stretches of the records' `Row`, padded as its posts are, and with the types that the lexicon reads."""

    def __init__(self, records: Sequence[Record], row: Row, stretches: Array, lexicon: Lexicon) -> None:
        self.table = row.table
        self.posts, self.firsts, stops = stretches.T
        self.lengths = stops - self.firsts
        self.starts = padded_starts(self.lengths)
        self.types = np.full(self.lengths.sum() + PADDING * (len(stretches) + 1), row.types[0])
        stretch = np.arange(len(stretches)).repeat(self.lengths)
        positions = np.arange(len(stretch)) + PADDING * (stretch + 1)
        self.types[positions] = row.types[positions + (row.starts[self.posts] + self.firsts - self.starts)[stretch]]

        quiet_words = self.table.values(_is_quiet_word, _is_quiet_word, self.types).cumsum()
        in_capitals = quiet_words[self.starts - 1] == quiet_words[self.starts + self.lengths]
        keys: list[Key] = []
        places: list[int] = []
        for at in range(len(stretches)) if lexicon.partial else in_capitals.nonzero()[0].tolist():
            post, first, stop = stretches[at].tolist()
            keys += _keys(records[post], slice(first, stop), in_capitals[at], lexicon)
            places += range(start := self.starts.item(at), start + stop - first)
        if keys:
            self.types[places] = self.table.numbers(keys)

    def place(self, marks: Marks) -> tuple[Array, list[str]]:
        """The position and the name of every mark."""
        starts = self.starts.tolist()
        positions = [start + index for start, post in zip(starts, marks, strict=True) for index, _ in post]
        return np.array(positions, np.int64), [name for post in marks for _, name in post]


def _is_quiet_word(types: WordTypes) -> Array:
    return np.array([word.isalpha() and not word.isupper() for word in types.words], bool)


def _keys(record: Record, stretch: slice, in_capitals: bool, lexicon: Lexicon) -> Sequence[Key]:
    """Text in capitals is read with its words' usual case. A lexicon with partial clusters takes the record's own."""
    tokens: list[str] = record["tokens"][stretch]
    if in_capitals:
        cases = lexicon.tables.get("case")
        tokens = [_usual_case(token, cases) if token.isupper() else token for token in tokens]
    if lexicon.partial and lexicon.clusters and record.get("cluster_set") == lexicon.clusters.name:
        return list(zip(map(placeholder, tokens), record["clusters"][stretch], strict=True))
    return tokens


def _usual_case(token: str, cases: WordTable | None) -> str:
    lower = token.lower()
    if cases is None:
        return lower
    classes = (cases.get(lower.lstrip("#")) or "title").split()
    return token if "upper" in classes else lower if "lower" in classes else token.title()
