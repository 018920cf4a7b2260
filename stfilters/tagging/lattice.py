"""Viterbi and forward-backward, one position at a time across a whole batch."""

from itertools import pairwise

import numpy as np

from stfilters.arrays import Array

_ROUNDING = 0.001  # more than float32 loses in a token's score
_WALL = -1e6  # an advantage that nothing makes up for


def _by_position(starts: Array, lengths: Array) -> tuple[Array, list[tuple[int, int]]]:
    """The sequences' tokens by position, longest sequence first, and where each position's lie in that order.

    The sequences that reach a position are then always a prefix of those that reach the one before.
    """
    order = (-lengths).argsort(kind="stable")
    widths = len(lengths) - np.bincount(lengths).cumsum()[:-1]  # how many sequences reach each position
    ends = widths.cumsum()
    positions = np.arange(len(widths)).repeat(widths)
    rows = starts[order][np.arange(len(positions)) - (ends - widths)[positions]] + positions
    return rows, list(pairwise([0, *ends.tolist()]))


class Lattice:
    """The scores of many sequences. Label 0 is the one that most tokens have."""

    def __init__(self, scores: Array, starts: Array, lengths: Array, transitions: Array) -> None:
        """`scores` is [tokens, labels], with rows before and behind each sequence; `transitions` is [from, to]."""
        self._scores, self._starts, self._lengths, self._transitions = scores, starts, lengths, transitions

    def best_labels(self) -> Array:
        """[tokens]: the labels on the best paths, and 0 outside the sequences."""
        size = len(self._scores)
        turns = np.zeros(size, bool)
        turns[self._starts] = True
        turns[self._starts + self._lengths] ^= True
        inside = np.logical_xor.accumulate(turns)
        in_doubt = self._in_doubt(inside)
        labels = np.zeros(size, np.intp)
        if len(bounds := (in_doubt[1:] != in_doubt[:-1]).nonzero()[0] + 1):
            # Only the runs of tokens in doubt are searched. Their neighbours have label 0.
            firsts, stops = bounds[::2], bounds[1::2]
            rows, steps = _by_position(firsts, stops - firsts)
            scores, settled = self._scores.take(rows, axis=0), inside & ~in_doubt
            scores += settled[rows - 1, None] * self._transitions[0]
            scores += settled[rows + 1, None] * self._transitions[:, 0]
            labels[rows] = self._viterbi(scores, steps)
        return labels

    def _in_doubt(self, inside: Array) -> Array:
        """Which tokens may have another label than 0 on a best path.

        A token's advantage is the most that another label, with its transitions, could gain over 0. A run of other
        labels is on the best path only if its tokens' advantages do not sum to a loss.
        """
        gains = np.maximum(self._transitions - self._transitions[0, 0], 0)
        bonus = gains.max(axis=0) + gains[:, 0] + _ROUNDING
        others = np.add(self._scores.T[1:], bonus[1:, None], order="C")
        advantages = np.where(inside, others.max(axis=0) - self._scores[:, 0], _WALL)
        sums = advantages.cumsum(dtype=np.float64)
        in_doubt: Array = inside.copy()
        in_doubt[1:] &= np.maximum.accumulate(sums[::-1])[-2::-1] >= np.minimum.accumulate(sums[:-1])
        return in_doubt

    def _viterbi(self, scores: Array, steps: list[tuple[int, int]]) -> Array:
        best = np.ascontiguousarray(scores.T)  # [labels, tokens]
        transitions = self._transitions[:, :, None]
        for before, here in pairwise([best[:, start:end] for start, end in steps]):
            here += np.maximum.reduce(before[:, None, : here.shape[1]] + transitions)
        # Back-pointers are worked out only for the label that was taken, which saves an argmax per label.
        best = np.ascontiguousarray(best.T)
        into = self._transitions.T.copy()
        labels = np.empty(len(best), np.intp)
        following = labels[:0]
        for start, end in reversed(steps):
            going_on = best[start : start + len(following)]
            going_on += into.take(following, axis=0)
            following = best[start:end].argmax(axis=1, out=labels[start:end])
        return labels

    def marginals(self) -> Array:
        """[tokens, labels]: the probability of each label at each token."""
        rows, steps = _by_position(self._starts, self._lengths)
        scores = self._scores.take(rows, axis=0).astype(np.float64)
        emissions = np.exp(scores - scores.max(axis=1, keepdims=True))
        transitions = np.exp(self._transitions.astype(np.float64))
        forward, backward = emissions.copy(), np.ones_like(emissions)
        for (before, _), (start, end) in pairwise(steps):
            forward[start:end] = _normalised(
                forward[before : before + end - start] @ transitions * emissions[start:end]
            )
        for (before, _), (start, end) in reversed(list(pairwise(steps))):
            ahead = emissions[start:end] * backward[start:end]
            backward[before : before + end - start] = _normalised(ahead @ transitions.T)
        result = np.zeros(self._scores.shape)
        result[rows] = _normalised(forward * backward)
        return result


def _normalised(rows: Array) -> Array:
    rows /= rows.sum(axis=1, keepdims=True)
    return rows
