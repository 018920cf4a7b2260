"""The score of every tag at every token of a batch.

Nearly every feature depends on one word type at one offset, so a type's weights are summed once, when it is first seen,
and a batch then costs one gather per offset.
"""

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np

from stfilters.archive import Array
from stfilters.records import Record
from stfilters.tagging.batch import Batch, Marks, phrase_codes, phrase_facts
from stfilters.tagging.features import BIGRAM_WINDOWS, NEIGHBOURS, REACH, WINDOW, word_templates
from stfilters.tagging.model import Model
from stfilters.tagging.phrases import find_sorted
from stfilters.text.word_types import MOST_TYPES, Numbering, WordTypes


class Emissions:
    def __init__(self, model: Model, numbering: Numbering) -> None:
        self._model = model
        self._templates = {name: t for name, t in word_templates(model.lexicon).items() if name in model.weights}
        self._rows = {name: dict(zip(values, range(len(values)), strict=True)) for name, values in model.values.items()}
        self._mark_counts: Array = np.count_nonzero(model.weights["mark"], axis=2) > 0  # [window, marks]
        self._numbering = numbering
        self._round = self._known = 0
        self._sums = np.empty((len(WINDOW), 0, len(model.tags)), np.float32)  # [window, types, tags]
        # [facts, types]: each type's row in every bigram template, then its `phrase_facts`.
        self._facts = np.empty((len(model.bigrams) + 1 + len(model.lexicon.phrases), 0), np.int32)

    def __call__(self, records: Sequence[Record], marks: Marks | None) -> tuple[Batch, Array]:
        """The batch, and its scores as [padded tokens, tags]."""
        with self._numbering.use() as (this_round, numbers):
            batch = Batch(records, self._model.lexicon, numbers)
            known = self._known if this_round == self._round else 0
            if known < len(numbers.types):
                self._learn(numbers.since(known), known, len(numbers.types))
            self._round, self._known = this_round, len(numbers.types)
            return batch, self._scores(batch, marks)

    def _scores(self, batch: Batch, marks: Marks | None) -> Array:
        model = self._model
        scores = np.zeros((len(batch.types), len(model.tags)), np.float32)
        _add(scores, WINDOW, self._sums, batch.types)
        facts = self._facts.take(batch.types, axis=1)
        for (name, keys), rows in zip(model.bigrams.items(), facts, strict=False):
            pairs = rows[:-1].astype(np.int64) * (len(self._rows[name]) + 1) + rows[1:]
            _add(scores, BIGRAM_WINDOWS[name], model.weights[f"bigram:{name}"], find_sorted(keys, pairs))
        for name, codes in phrase_codes(facts[len(model.bigrams) :], model.lexicon).items():
            _add(scores, NEIGHBOURS, model.weights[f"phrase:{name}"], codes)
        if marks is not None:
            positions, names = batch.place(marks)
            rows = self._look_up("mark", names)
            width = len(model.tags)
            for offset, weights, counts in zip(WINDOW, model.weights["mark"], self._mark_counts, strict=True):
                live = counts[rows]
                cells = (positions[live, None] - offset) * width + np.arange(width)
                np.add.at(scores.ravel(), cells.ravel(), weights[rows[live]].ravel())  # add.at is fast only in 1-D.
        return scores

    def _learn(self, types: WordTypes, start: int, end: int) -> None:
        model = self._model
        if end > self._facts.shape[1]:
            self._sums, self._facts = (_widened(array, start, end) for array in (self._sums, self._facts))
        sums = self._sums[:, start:end]
        sums[:] = 0
        sums[REACH] = model.bias
        rows = {name: self._look_up(name, template.values(types)) for name, template in self._templates.items()}
        for name, template in self._templates.items():
            sums[template.window[0] + REACH : template.window[-1] + REACH + 1] += model.weights[name].take(
                rows[name], 1
            )
        self._facts[:, start:end] = [*(rows[name] for name in model.bigrams), *phrase_facts(types, model.lexicon)]

    def _look_up(self, name: str, values: Iterable[str | None]) -> Array:
        rows = self._rows[name]
        return np.fromiter(map(rows.get, values, repeat(len(rows))), np.intp)  # type: ignore[arg-type]


def _add(scores: Array, window: Sequence[int], weights: Array, rows: Array) -> None:
    """To each token, add `weights[offset]` at the row of the token that many places away."""
    end = len(scores) - REACH
    inner = scores[REACH:end]
    for offset, at_offset in zip(window, weights, strict=True):
        inner += at_offset.take(rows[REACH + offset : end + offset], axis=0)


def _widened(array: Array, used: int, needed: int) -> Array:
    """Room for a full cache along axis 1. Pages that are never written cost no memory."""
    wider = np.empty((len(array), needed + MOST_TYPES, *array.shape[2:]), array.dtype)
    wider[:, :used] = array[:, :used]
    return wider
