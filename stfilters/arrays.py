"""Runs of rows in flat arrays, which is how a batch holds one list for each post, name or point."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def spread(starts: Array, ends: Array) -> tuple[Array, Array]:
    """List every position of every run, and the run it is in: [3, 7], [5, 8] gives runs [0, 0, 1] at [3, 4, 7]."""
    lengths = ends - starts
    runs = np.arange(len(lengths)).repeat(lengths)
    return runs, np.arange(len(runs)) + (ends - lengths.cumsum())[runs]


def firsts(runs: Array) -> Array:
    """Where each run of equal values starts."""
    changes = np.ones(len(runs), bool)
    changes[1:] = runs[1:] != runs[:-1]
    return changes.nonzero()[0]


def best_of_each(runs: Array, values: Array) -> Array:
    """The position of the highest value in each run; the first of them in a tie. `runs` is sorted."""
    if not len(runs):
        return runs
    starts = firsts(runs)
    highest = np.empty(runs[-1] + 1, values.dtype)
    highest[runs[starts]] = np.maximum.reduceat(values, starts)
    winners = (values == highest[runs]).nonzero()[0]
    best: Array = winners[firsts(runs[winners])]
    return best


def find_sorted(keys: Array, queries: Array) -> Array:
    """Each query's index in the sorted `keys`, or len(keys) where it is absent."""
    found = keys.searchsorted(queries)
    if len(keys):
        found[keys.take(found, mode="clip") != queries] = len(keys)
    return found
