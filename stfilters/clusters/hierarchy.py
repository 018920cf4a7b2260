"""The tree over the classes (Brown et al. 1992, section 3): merge the two that lose least, until one is left.

The loss of every possible merge is kept in a table. A merge changes it for other pairs only through the contexts that
it pools, which can only lower it, so each class's best partner is kept up to date along the way.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array
from stfilters.clusters.objective import compiled, pooling_gain


class _State(NamedTuple):
    """The classes that are left fill the first places of each array."""

    counts: Array  # [2, K, K]: class bigrams, and their transpose
    totals: Array  # [2, K]: the sums of those rows
    losses: Array  # [K, K]: for each pair, at [higher, lower]
    partner: Array  # [K]: the lower class with the least loss


def merges(table: Array) -> Iterator[tuple[int, int]]:
    """Yield each merge of the classes in a table of bigram counts. The merged class takes the first, lower number."""
    size = len(table)
    counts = np.stack([table, table.T])
    state = _State(counts, counts.sum(2), np.zeros((size, size)), np.zeros(size, np.int64))
    for one in range(1, size):
        state.losses[one, :one] = _losses(one, one, size, state)
        _find_partner(one, state)
    names = list(range(size))  # the number in `table` of the class at each place
    for left in range(size, 1, -1):
        gone = 1 + int(state.losses[np.arange(1, left), state.partner[1:left]].argmin())
        kept = int(state.partner[gone])
        names[kept], names[gone] = sorted((names[kept], names[gone]))
        yield names[kept], names[gone]
        _merge(kept, gone, left, state)
        names[gone] = names[left - 1]


def _merge(kept: int, gone: int, left: int, state: _State) -> None:
    """Pool class `gone` into `kept`, of the `left` that there are, and bring the losses up to date."""
    counts, totals, losses, partner = state
    last = left - 1
    for side in range(2):
        _pool_contexts(counts[side, kept, :left], counts[side, gone, :left], state)
    stale = np.flatnonzero((partner[:last] == kept) | (partner[:last] == gone))

    # The last class moves into the free place, so that the loops run over ever shorter rows.
    for view in (counts[:, :left, :left], counts[:, :left, :left].swapaxes(1, 2), totals):
        view[:, kept] += view[:, gone]
        view[:, gone] = view[:, last]
    if gone != last:
        _set_losses(gone, losses[last, :last], state)
    _set_losses(kept, _losses(kept, last, last, state), state)
    for one in [*stale.tolist(), gone]:
        _find_partner(one, state)


def _set_losses(one: int, row: Array, state: _State) -> None:
    losses, partner = state.losses, state.partner
    higher = np.arange(one + 1, len(row))
    losses[one, :one], losses[higher, one] = row[:one], row[higher]
    partner[higher[row[higher] < losses[higher, partner[higher]]]] = one
    _find_partner(one, state)


def _find_partner(one: int, state: _State) -> None:
    if one:
        state.partner[one] = state.losses[one, :one].argmin()


@compiled
def _losses(one: int, others: int, left: int, state: _State) -> Array:
    """The loss of merging the class with each of the first `others`."""
    counts, totals = state.counts, state.totals
    losses = np.zeros(others)
    for side in range(2):
        for context in range(left):
            own = counts[side, one, context]
            if own:
                theirs = counts[1 - side, context]
                for other in range(others):
                    if theirs[other]:
                        losses[other] -= pooling_gain(own, theirs[other])
    for other in range(others):
        losses[other] += pooling_gain(totals[0, one], totals[0, other]) + pooling_gain(totals[1, one], totals[1, other])
        # The four bigrams within the pair become one, where the loops above pooled them two at a time, both ways.
        a, b, c, d = counts[0, one, one], counts[0, one, other], counts[1, one, other], counts[0, other, other]
        losses[other] += pooling_gain(a, c) + pooling_gain(b, d) - pooling_gain(a + b, c + d)
    return losses


@compiled
def _pool_contexts(x: Array, y: Array, state: _State) -> None:
    """Update the losses for two contexts that become one, given each class's counts in them."""
    losses, partner = state.losses, state.partner
    present = np.zeros(len(x), np.int64)
    gains = np.zeros(len(x))
    found = 0
    for one in range(len(x)):
        if x[one] or y[one]:
            own = pooling_gain(x[one], y[one])
            row = losses[one]
            for index in range(found):
                other = present[index]
                row[other] -= pooling_gain(x[one] + x[other], y[one] + y[other]) - own - gains[index]
                if row[other] < row[partner[one]]:
                    partner[one] = other
            present[found], gains[found] = one, own
            found += 1
