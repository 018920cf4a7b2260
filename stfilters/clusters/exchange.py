"""Flat classes by the exchange algorithm (Kneser and Ney 1993): move each word to the class that suits it best.

A word's *contexts* are the classes of its neighbours: context d is "class d follows" and context K + d is "class d
precedes", for K classes. Working out the exact gain of each of K moves would take most of the time. So a linear
estimate, which the processor vectorises, draws up a short list, and only those moves are worked out.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array
from stfilters.clusters.bigrams import Bigrams
from stfilters.clusters.objective import compiled, pooling_gain

_SHORT_LIST = 12
# Adding 1 to a count x raises x log x by about 1 + log(x + this).
_SMOOTHING = 0.4
# Sweeps end when one gains fewer bits than this.
_ENOUGH = 0.0005
# A move that gains less is rounding error, and could be undone in the next sweep.
_LEAST_GAIN = 1e-6
_WORDS_AT_ONCE = 500


class _Words(NamedTuple):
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


def _words(bigrams: Bigrams) -> _Words:
    first, second, counts = bigrams.first, bigrams.second, bigrams.counts
    size = len(bigrams.words)
    totals = np.stack([np.bincount(side, counts, size) for side in (first, second)], 1).astype(np.int64)
    apart = first != second
    repeats = np.bincount(first[~apart], counts[~apart], size).astype(np.int64)
    owners = np.concatenate([first[apart], second[apart]])
    order = owners.argsort(kind="stable")
    neighbours = np.concatenate([second[apart], first[apart] + size])[order]
    starts = owners[order].searchsorted(np.arange(size + 1))
    return _Words(starts, neighbours, np.tile(counts[apart], 2)[order], repeats, totals)


def _classes(bigrams: Bigrams, class_of: Array) -> _Classes:
    table = bigrams.by_class(class_of)
    counts = np.hstack([table, table.T])
    totals = np.stack([table.sum(1), table.sum(0)], 1)
    log_counts, log_totals = (np.log(x.T.astype(np.float32, order="C") + _SMOOTHING) for x in (counts, totals))
    context_of = np.concatenate([class_of, class_of + len(table)])
    return _Classes(context_of, np.bincount(class_of), counts, totals, log_counts, log_totals)


@compiled
def _sweep(first: int, end: int, words: _Words, classes: _Classes) -> float:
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


@compiled
def _fill_profile(word: int, profile: Array, contexts: Array, words: _Words, classes: _Classes) -> int:
    """List the word's distinct contexts, and return how many they are."""
    found = 0
    for entry in range(words.starts[word], words.starts[word + 1]):
        context = classes.context_of[words.neighbours[entry]]
        if profile[context] == 0:
            contexts[found] = context
            found += 1
        profile[context] += words.counts[entry]
    return found


@compiled
def _mirror(target: int, context: int, size: int) -> tuple[int, int]:
    """The same bigram, as a context of its other class."""
    return (context, target + size) if context < size else (context - size, target)


@compiled
def _add(word: int, target: int, sign: int, profile: Array, contexts: Array, words: _Words, classes: _Classes) -> None:
    """Put the word's counts into the class or, with a `sign` of -1, take them out."""
    size = len(classes.sizes)
    classes.sizes[target] += sign
    for side in range(2):
        classes.totals[target, side] += sign * words.totals[word, side]
        classes.counts[target, target + side * size] += sign * words.repeats[word]
    for context in contexts:
        classes.counts[target, context] += sign * profile[context]
        classes.counts[_mirror(target, context, size)] += sign * profile[context]


@compiled
def _refresh_logs(target: int, contexts: Array, classes: _Classes) -> None:
    for side in range(2):
        classes.log_totals[side, target] = math.log(classes.totals[target, side] + _SMOOTHING)
    for context in contexts:
        other, mirrored = _mirror(target, context, len(classes.sizes))
        log = math.log(classes.counts[target, context] + _SMOOTHING)
        classes.log_counts[context, target] = classes.log_counts[mirrored, other] = log


@compiled
def _gain(word: int, target: int, profile: Array, contexts: Array, words: _Words, classes: _Classes) -> float:
    """The objective with the word in the class, less that with the word in a class of its own."""
    size = len(classes.sizes)
    counts = classes.counts[target]
    before, after, repeats = profile[target + size], profile[target], words.repeats[word]
    # Four kinds of bigram become one: word and class, in either order, and each with itself.
    gain = pooling_gain(before, after) + pooling_gain(repeats, counts[target])
    gain += pooling_gain(before + after, repeats + counts[target])
    for context in contexts:
        if context != target and context != target + size:
            gain += pooling_gain(counts[context], profile[context])
    for side in range(2):
        gain -= pooling_gain(classes.totals[target, side], words.totals[word, side])
    return gain


@compiled
def _short_list(word: int, profile: Array, contexts: Array, words: _Words, classes: _Classes) -> Array:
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


@compiled
def _accumulate(scores: Array, row: Array, times: int) -> None:
    for index in range(len(scores)):
        scores[index] += np.float32(times) * row[index]
