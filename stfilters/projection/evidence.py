"""The probability of each link, from a model's tables and from the words' spelling."""

from collections.abc import Sequence

import numpy as np

from stfilters.arrays import Array
from stfilters.projection import hmm
from stfilters.projection.bitext import DIRECTIONS, SIDES, PairBatch
from stfilters.projection.model import AlignmentModel
from stfilters.projection.spelling import likeness
from stfilters.projection.word_features import WordFeatures

# Odds of a link grow exponentially with the likeness of two spellings, above what chance gives.
_CHANCE_LIKENESS, _LIKENESS_WEIGHT = 0.25, 12
_LEAST_FIT = 0.01


class Evidence:
    """What a model makes of one bitext, given the features of each side's word types."""

    def __init__(self, model: AlignmentModel, features: Sequence[WordFeatures]) -> None:
        self._model = model
        self.features = features

    def posteriors(self, batch: PairBatch, jump_counts: Array | None = None) -> list[Array]:
        """By each of the two HMMs, [pairs, source words, target words]: the probability of each link."""
        odds, found = self.odds(batch), []
        for side, other in DIRECTIONS:
            lengths = np.count_nonzero(batch.words[other], axis=1)
            counts = None if jump_counts is None else jump_counts[side]
            found.append(hmm.posteriors(odds[side], lengths, self._model.jumps[side], counts))
        return [found[0], found[1].transpose(0, 2, 1)]

    def odds(self, batch: PairBatch) -> list[Array]:
        """For each side, [pairs, its words, the other's words]: the odds of each link against none; 0 for padding."""
        alike = likeness(*(self.features[side].spellings.take(batch.words[side], axis=0) for side in SIDES))
        bonus = np.exp(_LIKENESS_WEIGHT * np.maximum(alike - _CHANCE_LIKENESS, 0)) + (_LEAST_FIT - 1)
        words = batch.words[0][:, :, None], batch.words[1][:, None, :]
        stems = [self.features[side].stems.take(words[side], axis=1) for side in SIDES]
        fits = [np.ones(alike.shape, np.float32) for _ in SIDES]
        for table, *stems_in_table in zip(self._model.tables, *stems, strict=True):
            table.refine(fits, stems_in_table)
        real = (words[0] > 0) & (words[1] > 0)
        odds = []
        for side in SIDES:
            unaligned = self._model.unaligned[side].take(stems[side][-1])
            odds.append((fits[side] + bonus) * real * ((1 - unaligned) / unaligned))
        return [odds[0], odds[1].transpose(0, 2, 1)]
