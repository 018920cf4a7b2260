"""All that the aligner knows of a word: its spelling, and its stem in each of a model's tables."""

from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array
from stfilters.projection.model import AlignmentModel, form_of, stem_of
from stfilters.projection.spelling import PARTS, letter_pairs

_LONGEST_SPELLING = 40
_WORDS_KEPT = 100_000


class WordFeatures(NamedTuple):
    spellings: Array  # [word types, PARTS]
    stems: Array  # [tables, word types]


class Describer:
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
