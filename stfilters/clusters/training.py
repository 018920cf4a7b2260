"""Brown clustering: flat classes by exchange, then Brown's merges over them for the paths."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import numpy as np

from stfilters.arrays import Array
from stfilters.clusters.bigrams import Bigrams
from stfilters.clusters.exchange import sweeps
from stfilters.clusters.hierarchy import merges
from stfilters.clusters.paths import Entry
from stfilters.errors import StfiltersError

# Wraps the steps of one phase, given their name and their number if it is known, as a progress bar does.
Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

_SPARE_CLASSES = 300
_FIRST_SWEEPS = 2


def train(bigrams: Bigrams, classes: int, progress: Progress = lambda steps, *_: steps) -> list[Entry]:
    """Each word's path, in the order of a paths file. With no more words than classes, each word is a class."""
    size = min(classes, len(bigrams.words))
    if size < 2 or not len(bigrams.counts):
        raise StfiltersError("too little text to cluster; give more, or lower --min-count")
    *_, class_of = progress(sweeps(bigrams, _first_classes(bigrams, size, progress)), "sweeps", None)
    paths = [""] * size
    for kept, gone in reversed([*progress(merges(bigrams.by_class(class_of)), "merges", size - 1)]):
        paths[kept], paths[gone] = paths[kept] + "0", paths[kept] + "1"
    entries = map(Entry, map(paths.__getitem__, class_of.tolist()), bigrams.words, bigrams.frequencies.tolist())
    return sorted(entries, key=lambda entry: entry.path)


def _first_classes(bigrams: Bigrams, size: int, progress: Progress) -> Array:
    """Too many classes, merged down to `size`. Moving one word at a time never frees a class that doubles another."""
    spare = min(_SPARE_CLASSES, len(bigrams.words) - size)
    # The most frequent words each found a class, and all others start in the last.
    start = np.arange(len(bigrams.words)).clip(max=size + spare - 1)
    *_, class_of = progress(islice(sweeps(bigrams, start), _FIRST_SWEEPS), "first sweeps", _FIRST_SWEEPS)
    for kept, gone in progress(islice(merges(bigrams.by_class(class_of)), spare), "first merges", spare):
        class_of[class_of == gone] = kept
    return np.unique(class_of, return_inverse=True)[1]
