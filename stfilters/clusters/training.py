"""Brown clustering: flat classes by exchange, then Brown's merges over them for the paths.

Only this module imports numba, which comes with the `clusters` extra.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np

from stfilters.arrays import Array
from stfilters.clusters.bigrams import Bigrams
from stfilters.clusters.paths import PathEntry
from stfilters.errors import StfiltersError

# Wraps the steps of one phase, given their name and their number if it is known, as a progress bar does.
Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

# These, and the constants of the exchange below, trade time for mutual information, and are set by judgement.
_SPARE_CLASSES = 300
_FIRST_SWEEPS = 2


def train(bigrams: Bigrams, classes: int, progress: Progress = lambda steps, *_: steps) -> list[PathEntry]:
    """Each word's path, in the order of a paths file. With no more words than classes, each word is a class."""
    size = min(classes, len(bigrams.words))
    if size < 2 or not len(bigrams.counts):
        raise StfiltersError("too little text to cluster; give more, or lower --min-count")
    *_, class_of = progress(sweeps(bigrams, _first_classes(bigrams, size, progress)), "sweeps", None)
    paths = [""] * size
    for kept, gone in reversed([*progress(merges(bigrams.by_class(class_of)), "merges", size - 1)]):
        paths[kept], paths[gone] = paths[kept] + "0", paths[kept] + "1"
    entries = map(PathEntry, map(paths.__getitem__, class_of.tolist()), bigrams.words, bigrams.frequencies.tolist())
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


# The one function that the clustering objective is made of.
#
# With f(x) = x log x, the mutual information of adjacent classes is, up to constants, the sum of f over the counts of
# class bigrams, less its sums over the counts of first classes and of second classes.


Function = TypeVar("Function", bound=Callable[..., object])

# f of the small counts, which are nearly all.
_TABLE = np.arange(1 << 14) * np.log(np.arange(1 << 14).clip(1))


def _compiled(function: Function) -> Function:
    """Compile on first use. Nothing is cached on disk, since the install need not be writable."""
    return cast(Function, numba.njit(function, error_model="numpy"))


@_compiled
def _x_log_x(x: int) -> float:
    return _TABLE[np.uint64(x)] if x < len(_TABLE) else x * math.log(x)


@_compiled
def _pooling_gain(x: int, y: int) -> float:
    """How much the sum of f grows when two counts become one. It is 0 if either is."""
    return _x_log_x(x + y) - _x_log_x(x) - _x_log_x(y)


# Flat classes by the exchange algorithm (Kneser and Ney 1993): move each word to the class that suits it best.
#
# A word's *contexts* are the classes of its neighbours: context d is "class d follows" and context K + d is "class d
# precedes", for K classes. Working out the exact gain of each of K moves would take most of the time. So a linear
# estimate, which the processor vectorises, draws up a short list, and only those moves are worked out.


_SHORT_LIST = 12
# Adding 1 to a count x raises x log x by about 1 + log(x + this).
_SMOOTHING = 0.4
# Sweeps end when one gains fewer bits than this.
_ENOUGH = 0.0005
# A move that gains less is rounding error, and could be undone in the next sweep.
_LEAST_GAIN = 1e-6
_WORDS_AT_ONCE = 500


class _WordGraph(NamedTuple):
    """Word w's neighbours are at starts[w]:starts[w + 1]. Those before it have the number of words added."""

    starts: Array
    neighbours: Array
    counts: Array
    repeats: Array  # [words]: how often it follows itself, which `neighbours` leaves out
    totals: Array  # [words, 2]: how often it is first and second in a pair


class _Classes(NamedTuple):
    context_of: Array  # [2 * words]: the context that each entry of `neighbours` stands for; the first half is classes
    sizes: Array  # [K], in words
    counts: Array  # [K, 2K]: by class and context
    totals: Array  # [K, 2]
    log_counts: Array  # [2K, K], for the estimate
    log_totals: Array  # [2, K]


def sweeps(bigrams: Bigrams, start: Array) -> Iterator[Array]:
    """Yield the class of each word after each sweep over the words, until they settle. No class falls empty."""
    words, classes = _words(bigrams), _classes(bigrams, start)
    enough = _ENOUGH * math.log(2) * bigrams.counts.sum()
    gain = math.inf
    while gain > enough:
        # Compiled code does not see Ctrl-C, so it returns often.
        blocks = range(0, len(start), _WORDS_AT_ONCE)
        gain = sum(_sweep(first, min(first + _WORDS_AT_ONCE, len(start)), words, classes) for first in blocks)
        yield classes.context_of[: len(start)].copy()


def _words(bigrams: Bigrams) -> _WordGraph:
    first, second, counts = bigrams.first, bigrams.second, bigrams.counts
    size = len(bigrams.words)
    totals = np.stack([np.bincount(side, counts, size) for side in (first, second)], 1).astype(np.int64)
    apart = first != second
    repeats = np.bincount(first[~apart], counts[~apart], size).astype(np.int64)
    owners = np.concatenate([first[apart], second[apart]])
    order = owners.argsort(kind="stable")
    neighbours = np.concatenate([second[apart], first[apart] + size])[order]
    starts = owners[order].searchsorted(np.arange(size + 1))
    return _WordGraph(starts, neighbours, np.tile(counts[apart], 2)[order], repeats, totals)


def _classes(bigrams: Bigrams, class_of: Array) -> _Classes:
    table = bigrams.by_class(class_of)
    counts = np.hstack([table, table.T])
    totals = np.stack([table.sum(1), table.sum(0)], 1)
    log_counts, log_totals = (np.log(x.T.astype(np.float32, order="C") + _SMOOTHING) for x in (counts, totals))
    context_of = np.concatenate([class_of, class_of + len(table)])
    return _Classes(context_of, np.bincount(class_of), counts, totals, log_counts, log_totals)


@_compiled
def _sweep(first: int, end: int, words: _WordGraph, classes: _Classes) -> float:
    """Find the best class for each of these words, and return the objective's gain."""
    size = len(classes.sizes)
    profile = np.zeros(2 * size, np.int64)  # the word's count in each context
    buffer = np.zeros(2 * size, np.int64)
    gain = 0.0
    for word in range(first, end):
        old = classes.context_of[word]
        if classes.sizes[old] == 1:
            continue
        contexts = buffer[: _fill_profile(word, profile, buffer, words, classes)]
        _add(word, old, -1, profile, contexts, words, classes)
        new = old
        best = staying = _gain(word, old, profile, contexts, words, classes)
        for candidate in _short_list(word, profile, contexts, words, classes):
            joining = _gain(word, candidate, profile, contexts, words, classes)
            if joining > best + _LEAST_GAIN:
                new, best = candidate, joining
        _add(word, new, 1, profile, contexts, words, classes)
        if new != old:
            gain += best - staying
            classes.context_of[word], classes.context_of[word + len(words.repeats)] = new, new + size
            _refresh_logs(old, contexts, classes)
            _refresh_logs(new, contexts, classes)
        for context in contexts:
            profile[context] = 0
    return gain


@_compiled
def _fill_profile(word: int, profile: Array, contexts: Array, words: _WordGraph, classes: _Classes) -> int:
    """List the word's distinct contexts, and return how many they are."""
    found = 0
    for entry in range(words.starts[word], words.starts[word + 1]):
        context = classes.context_of[words.neighbours[entry]]
        if profile[context] == 0:
            contexts[found] = context
            found += 1
        profile[context] += words.counts[entry]
    return found


@_compiled
def _mirror(target: int, context: int, size: int) -> tuple[int, int]:
    """The same bigram, as a context of its other class."""
    return (context, target + size) if context < size else (context - size, target)


@_compiled
def _add(
    word: int, target: int, sign: int, profile: Array, contexts: Array, words: _WordGraph, classes: _Classes
) -> None:
    """Put the word's counts into the class or, with a `sign` of -1, take them out."""
    size = len(classes.sizes)
    classes.sizes[target] += sign
    for side in range(2):
        classes.totals[target, side] += sign * words.totals[word, side]
        classes.counts[target, target + side * size] += sign * words.repeats[word]
    for context in contexts:
        classes.counts[target, context] += sign * profile[context]
        classes.counts[_mirror(target, context, size)] += sign * profile[context]


@_compiled
def _refresh_logs(target: int, contexts: Array, classes: _Classes) -> None:
    for side in range(2):
        classes.log_totals[side, target] = math.log(classes.totals[target, side] + _SMOOTHING)
    for context in contexts:
        other, mirrored = _mirror(target, context, len(classes.sizes))
        log = math.log(classes.counts[target, context] + _SMOOTHING)
        classes.log_counts[context, target] = classes.log_counts[mirrored, other] = log


@_compiled
def _gain(word: int, target: int, profile: Array, contexts: Array, words: _WordGraph, classes: _Classes) -> float:
    """The objective with the word in the class, less that with the word in a class of its own."""
    size = len(classes.sizes)
    counts = classes.counts[target]
    before, after, repeats = profile[target + size], profile[target], words.repeats[word]
    # Four kinds of bigram become one: word and class, in either order, and each with itself.
    gain = _pooling_gain(before, after) + _pooling_gain(repeats, counts[target])
    gain += _pooling_gain(before + after, repeats + counts[target])
    for context in contexts:
        if context != target and context != target + size:
            gain += _pooling_gain(counts[context], profile[context])
    for side in range(2):
        gain -= _pooling_gain(classes.totals[target, side], words.totals[word, side])
    return gain


@_compiled
def _short_list(word: int, profile: Array, contexts: Array, words: _WordGraph, classes: _Classes) -> Array:
    """The classes under which the word's contexts are most likely."""
    size = len(classes.sizes)
    scores = np.zeros(size, np.float32)
    for side in range(2):
        _accumulate(scores, classes.log_totals[side], -words.totals[word, side])
    for context in contexts:
        _accumulate(scores, classes.log_counts[context], profile[context])
    best = np.zeros(min(_SHORT_LIST, size), np.int64)
    for candidate in range(size):  # an insertion sort that keeps only the top
        place = min(candidate, len(best) - 1)
        if candidate == place or scores[candidate] > scores[best[place]]:
            while place and scores[candidate] > scores[best[place - 1]]:
                best[place] = best[place - 1]
                place -= 1
            best[place] = candidate
    return best


@_compiled
def _accumulate(scores: Array, row: Array, times: int) -> None:
    for index in range(len(scores)):
        scores[index] += np.float32(times) * row[index]


# The tree over the classes (Brown et al. 1992, section 3): merge the two that lose least, until one is left.
#
# The loss of every possible merge is kept in a table. A merge changes it for other pairs only through the contexts that
# it pools, which can only lower it, so each class's best partner is kept up to date along the way.


class _MergeTables(NamedTuple):
    """The classes that are left fill the first places of each array."""

    counts: Array  # [2, K, K]: class bigrams, and their transpose
    totals: Array  # [2, K]: the sums of those rows
    losses: Array  # [K, K]: for each pair, at [higher, lower]
    partner: Array  # [K]: the lower class with the least loss


def merges(table: Array) -> Iterator[tuple[int, int]]:
    """Yield each merge of the classes in a table of bigram counts. The merged class takes the first, lower number."""
    size = len(table)
    counts = np.stack([table, table.T])
    tables = _MergeTables(counts, counts.sum(2), np.zeros((size, size)), np.zeros(size, np.int64))
    for one in range(1, size):
        tables.losses[one, :one] = _losses(one, one, size, tables)
        _find_partner(one, tables)
    names = list(range(size))  # the number in `table` of the class at each place
    for left in range(size, 1, -1):
        gone = 1 + int(tables.losses[np.arange(1, left), tables.partner[1:left]].argmin())
        kept = int(tables.partner[gone])
        names[kept], names[gone] = sorted((names[kept], names[gone]))
        yield names[kept], names[gone]
        _merge(kept, gone, left, tables)
        names[gone] = names[left - 1]


def _merge(kept: int, gone: int, left: int, tables: _MergeTables) -> None:
    """Pool class `gone` into `kept`, of the `left` that there are, and bring the losses up to date."""
    counts, totals, losses, partner = tables
    last = left - 1
    for side in range(2):
        _pool_contexts(counts[side, kept, :left], counts[side, gone, :left], tables)
    stale = np.flatnonzero((partner[:last] == kept) | (partner[:last] == gone))

    # The last class moves into the free place, so that the loops run over ever shorter rows.
    for view in (counts[:, :left, :left], counts[:, :left, :left].swapaxes(1, 2), totals):
        view[:, kept] += view[:, gone]
        view[:, gone] = view[:, last]
    if gone != last:
        _set_losses(gone, losses[last, :last], tables)
    _set_losses(kept, _losses(kept, last, last, tables), tables)
    for one in [*stale.tolist(), gone]:
        _find_partner(one, tables)


def _set_losses(one: int, row: Array, tables: _MergeTables) -> None:
    losses, partner = tables.losses, tables.partner
    higher = np.arange(one + 1, len(row))
    losses[one, :one], losses[higher, one] = row[:one], row[higher]
    partner[higher[row[higher] < losses[higher, partner[higher]]]] = one
    _find_partner(one, tables)


def _find_partner(one: int, tables: _MergeTables) -> None:
    if one:
        tables.partner[one] = tables.losses[one, :one].argmin()


@_compiled
def _losses(one: int, others: int, left: int, tables: _MergeTables) -> Array:
    """The loss of merging the class with each of the first `others`."""
    counts, totals = tables.counts, tables.totals
    losses = np.zeros(others)
    for side in range(2):
        for context in range(left):
            own = counts[side, one, context]
            if own:
                theirs = counts[1 - side, context]
                for other in range(others):
                    if theirs[other]:
                        losses[other] -= _pooling_gain(own, theirs[other])
    for other in range(others):
        losses[other] += _pooling_gain(totals[0, one], totals[0, other]) + _pooling_gain(
            totals[1, one], totals[1, other]
        )
        # The four bigrams within the pair become one, where the loops above pooled them two at a time, both ways.
        a, b, c, d = counts[0, one, one], counts[0, one, other], counts[1, one, other], counts[0, other, other]
        losses[other] += _pooling_gain(a, c) + _pooling_gain(b, d) - _pooling_gain(a + b, c + d)
    return losses


@_compiled
def _pool_contexts(x: Array, y: Array, tables: _MergeTables) -> None:
    """Update the losses for two contexts that become one, given each class's counts in them."""
    losses, partner = tables.losses, tables.partner
    present = np.zeros(len(x), np.int64)
    gains = np.zeros(len(x))
    found = 0
    for one in range(len(x)):
        if x[one] or y[one]:
            own = _pooling_gain(x[one], y[one])
            row = losses[one]
            for index in range(found):
                other = present[index]
                row[other] -= _pooling_gain(x[one] + x[other], y[one] + y[other]) - own - gains[index]
                if row[other] < row[partner[one]]:
                    partner[one] = other
            present[found], gains[found] = one, own
            found += 1
