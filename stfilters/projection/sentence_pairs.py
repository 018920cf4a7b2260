"""Pairing the sentences of a long text with those of its translation, by their lengths (Gale and Church 1993)."""

import math
from itertools import accumulate, pairwise

from stfilters.projection.sentences import Words, sentences

# Tokens of a text, and the tokens of its translation that translate them.
Stretch = tuple[range, range]
# How many sentences of each side have been paired.
_Cut = tuple[int, int]

# How many sentences of each side make a pair, and minus the log of how often they do (table 5).
_SHAPES = {(1, 1): 0.1, (2, 1): 3.1, (1, 2): 3.1, (2, 2): 4.5, (1, 0): 5.3, (0, 1): 5.3}
_VARIANCE_PER_CHARACTER = 6.8
# How many sentences the pairing may stray from where the texts' lengths put it.
_BAND = 15


def paired_sentences(source: Words, target: Words) -> list[Stretch]:
    """The stretches that translate each other, in order. Neither text may be empty; one side of a stretch may."""
    (source_cuts, source_lengths), (target_cuts, target_lengths) = _measured(source), _measured(target)
    on_one_scale = [length * source_lengths[-1] / target_lengths[-1] for length in target_lengths]
    return [
        (range(source_cuts[i], source_cuts[next_i]), range(target_cuts[j], target_cuts[next_j]))
        for (i, j), (next_i, next_j) in pairwise(_cheapest_cuts(source_lengths, on_one_scale))
    ]


def _measured(words: Words) -> tuple[list[int], list[int]]:
    """The tokens, and the characters, that lie before each sentence and before the end."""
    parts = sentences(words)
    lengths = (end - start for start, end in map(words.extent, parts))
    return [0, *(part.stop for part in parts)], [0, *accumulate(lengths)]


def _cheapest_cuts(a: list[int], b: list[float]) -> list[_Cut]:
    """Dynamic programming in a band around the diagonal. `a` and `b` are the two sides' running lengths."""
    best: dict[_Cut, tuple[float, _Cut]] = {(0, 0): (0.0, (0, 0))}  # the cost so far, and the cut before
    low = high = 0
    for i in range(len(a)):
        while low + _BAND < len(b) and b[low + _BAND] < a[max(i - 1, 0)]:
            low += 1
        while high < len(b) and b[max(high - _BAND, 0)] <= a[min(i + 1, len(a) - 1)]:
            high += 1
        for j in range(low, high):
            steps = [
                (best[before][0] + cost + _mismatch(a[i] - a[i - of_a], b[j] - b[j - of_b]), before)
                for (of_a, of_b), cost in _SHAPES.items()
                if (before := (i - of_a, j - of_b)) in best
            ]
            if steps:
                best[i, j] = min(steps)
    cuts = [(len(a) - 1, len(b) - 1)]
    while cuts[-1] != (0, 0):
        cuts.append(best[cuts[-1]][1])
    return cuts[::-1]


def _mismatch(a: float, b: float) -> float:
    """Minus the log of the chance that a translation's length differs by this much."""
    deviation = abs(a - b) / math.sqrt(_VARIANCE_PER_CHARACTER * (a + b) / 2)
    return -math.log(max(math.erfc(deviation / math.sqrt(2)), 1e-12))
