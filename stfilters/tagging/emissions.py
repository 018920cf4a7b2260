"""The score of every tag at every token of a batch.

Nearly every feature depends on one word type at one offset, so a type's weights are summed once, when it is first seen,
and a batch then costs one gather, and one addition for each offset.
"""

from collections.abc import Sequence

import numpy as np

from stfilters.arrays import Array
from stfilters.tagging.batch import Marks, TokenBatch
from stfilters.tagging.features import (
    BIGRAM_WINDOWS,
    NEIGHBOURS,
    REACH,
    WINDOW,
    phrase_codes,
    phrase_facts,
    word_templates,
)
from stfilters.tagging.model import Model
from stfilters.text.key_index import KeyIndex
from stfilters.text.word_keys import JoinedWords
from stfilters.text.word_types import WordTypes


class Emissions:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._templates = {name: t for name, t in word_templates(model.lexicon).items() if name in model.weights}
        # These give rows of weights. ABSENT is the last row, which is zero.
        self._rows = KeyIndex()
        self._salts = np.arange(len(self._templates), dtype=np.int64) << 32  # They keep the templates' keys apart.
        known = [
            JoinedWords([model.values[name]]).keys() ^ salt
            for name, salt in zip(self._templates, self._salts, strict=True)
        ]
        self._rows.add(np.concatenate(known), np.concatenate([np.arange(len(keys)) for keys in known]))
        self._mark_rows = KeyIndex(JoinedWords([model.values["mark"]]).keys())
        self._bigram_rows = {name: KeyIndex(keys) for name, keys in model.bigrams.items()}
        self._mark_has_weight: Array = np.count_nonzero(model.weights["mark"], axis=2) > 0  # [window, marks]
        self._of_a_type = np.dtype(
            [
                ("sums", np.float32, (len(WINDOW), len(model.tags))),
                ("bigram rows", np.int32, (len(model.bigrams),)),
                ("phrase facts", np.int32, (1 + len(model.lexicon.phrases),)),
            ]
        )

    def __call__(self, batch: TokenBatch, marks: Marks | None) -> Array:
        """[padded tokens, tags]"""
        model = self._model
        tokens = batch.table.values(self, self._sum_weights, batch.types)
        scores = np.zeros((len(tokens), len(model.tags)), np.float32)
        _add(scores, WINDOW, tokens["sums"].swapaxes(0, 1))
        for (name, index), rows in zip(self._bigram_rows.items(), tokens["bigram rows"].T, strict=True):
            pairs = rows[:-1].astype(np.int64) * (len(model.values[name]) + 1) + rows[1:]
            _add(scores, BIGRAM_WINDOWS[name], model.weights[f"bigram:{name}"].take(index.find(pairs), axis=1))
        for name, codes in phrase_codes(tokens["phrase facts"], model.lexicon).items():
            _add(scores, NEIGHBOURS, model.weights[f"phrase:{name}"].take(codes, axis=1))
        if marks is not None:
            self._add_marks(scores, *batch.place(marks))
        return scores

    def _add_marks(self, scores: Array, positions: Array, names: list[str]) -> None:
        rows, width = self._mark_rows.find(JoinedWords([names]).keys()), scores.shape[1]
        for offset, weights, has_weight in zip(WINDOW, self._model.weights["mark"], self._mark_has_weight, strict=True):
            live = has_weight[rows]
            cells = (positions[live, None] - offset) * width + np.arange(width)
            np.add.at(scores.ravel(), cells.ravel(), weights[rows[live]].ravel())  # add.at is fast only in 1-D.

    def _sum_weights(self, types: WordTypes) -> Array:
        model = self._model
        facts = np.empty(len(types.words), self._of_a_type)
        sums = np.zeros((len(WINDOW), len(facts), len(model.tags)), np.float32)
        sums[REACH] = model.bias
        values = JoinedWords([template.values(types) for template in self._templates.values()])
        keys = values.keys().reshape(len(self._salts), -1) ^ self._salts[:, None]
        rows = dict(zip(self._templates, self._rows.find(keys.ravel()).reshape(keys.shape), strict=True))
        for name, template in self._templates.items():
            within_window = sums[template.window[0] + REACH : template.window[-1] + REACH + 1]
            within_window += model.weights[name].take(rows[name], axis=1)
        facts["sums"] = sums.swapaxes(0, 1)
        for at, name in enumerate(model.bigrams):
            facts["bigram rows"][:, at] = rows[name] % (len(model.values[name]) + 1)
        facts["phrase facts"] = phrase_facts(types, model.lexicon)
        return facts


def _add(scores: Array, window: Sequence[int], weights: Array) -> None:
    """`weights` is [window, tokens, tags]. To each token, add for each offset those of the token that far away."""
    end = len(scores) - REACH
    inner = scores[REACH:end]
    for offset, at_offset in zip(window, weights, strict=True):
        inner += at_offset[REACH + offset : end + offset]
