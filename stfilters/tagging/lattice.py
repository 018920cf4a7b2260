"""Viterbi and forward-backward, one position at a time across a whole batch."""

from itertools import pairwise

import numpy as np

from stfilters.archive import Array


class Lattice:
    """The scores of many sequences, regrouped by position, longest sequence first.

    The sequences that reach a position are then always a prefix of those that reach the one before.
    """

    def __init__(self, scores: Array, starts: Array, lengths: Array, transitions: Array) -> None:
        """`scores` is [tokens, labels], and may hold rows outside any sequence; `transitions` is [from, to]."""
        order = (-lengths).argsort(kind="stable")
        widths = len(lengths) - np.bincount(lengths).cumsum()[:-1]  # how many sequences reach each position
        ends = widths.cumsum()
        positions = np.arange(len(widths)).repeat(widths)
        self._rows = starts[order][np.arange(len(positions)) - (ends - widths)[positions]] + positions
        self._steps = list(pairwise([0, *ends.tolist()]))  # where each position's tokens lie in `_rows`
        self._scores = scores
        self._transitions = transitions

    def best_labels(self) -> Array:
        """[tokens]: the labels on the best paths, and 0 outside the sequences."""
        best = np.ascontiguousarray(self._scores.take(self._rows, axis=0).T)  # [labels, tokens]
        transitions = self._transitions[:, :, None]
        for before, here in pairwise([best[:, start:end] for start, end in self._steps]):
            here += np.maximum.reduce(before[:, None, : here.shape[1]] + transitions)
        # Back-pointers are worked out only for the label that was taken, which saves an argmax per label.
        best = np.ascontiguousarray(best.T)
        into = self._transitions.T.copy()
        labels = np.empty(len(best), np.intp)
        following = labels[:0]
        for start, end in reversed(self._steps):
            going_on = best[start : start + len(following)]
            going_on += into.take(following, axis=0)
            following = best[start:end].argmax(axis=1, out=labels[start:end])
        result = np.zeros(len(self._scores), np.intp)
        result[self._rows] = labels
        return result

    def marginals(self) -> Array:
        """[tokens, labels]: the probability of each label at each token."""
        scores = self._scores.take(self._rows, axis=0).astype(np.float64)
        emissions = np.exp(scores - scores.max(axis=1, keepdims=True))
        transitions = np.exp(self._transitions.astype(np.float64))
        forward, backward = emissions.copy(), np.ones_like(emissions)
        steps = list(pairwise(self._steps))
        for (before, _), (start, end) in steps:
            forward[start:end] = _normalised(
                forward[before : before + end - start] @ transitions * emissions[start:end]
            )
        for (before, _), (start, end) in reversed(steps):
            ahead = emissions[start:end] * backward[start:end]
            backward[before : before + end - start] = _normalised(ahead @ transitions.T)
        result = np.zeros(self._scores.shape)
        result[self._rows] = _normalised(forward * backward)
        return result


def _normalised(rows: Array) -> Array:
    rows /= rows.sum(axis=1, keepdims=True)
    return rows
