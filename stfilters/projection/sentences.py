"""Cutting a long text into sentences, and pairing them with those of its translation."""

import math
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from stfilters.text.tokens import tokenize

# An abbreviation's full stop is part of its token, and so does not match.
_STOP = re.compile("[.!?…]+")
_CLOSING = re.compile(r"""["'“”»«)]+""")
# A line of this length may have been wrapped in mid-sentence.
_WRAPPED_LINE = 55
# How many sentences of each side make a pair, and minus the log of how often they do (Gale and Church 1993, table 5).
_SHAPES = {(1, 1): 0.1, (2, 1): 3.1, (1, 2): 3.1, (2, 2): 4.5, (1, 0): 5.3, (0, 1): 5.3}
_VARIANCE_PER_CHARACTER = 6.8
# How many sentences the pairing may stray from where the texts' lengths put it.
_BAND = 15


class Words(NamedTuple):
    """A text and its tokens."""

    text: str
    lang: str
    tokens: list[str]
    offsets: list[int]

    @classmethod
    def of(cls, text: str, lang: str) -> "Words":
        return cls(text, lang, *tokenize(text, lang))

    def extent(self, tokens: range) -> tuple[int, int]:
        return self.offsets[tokens[0]], self.offsets[tokens[-1]] + len(self.tokens[tokens[-1]])


def sentences(words: Words) -> list[range]:
    """Each sentence's tokens. One ends at a blank line or, unless a small letter follows, at a stop or a short line."""
    cuts, stopped, line_start = [0], False, 0
    for at, (before, token) in enumerate(pairwise(words.tokens), 1):
        gap = words.text[words.offsets[at - 1] + len(before) : words.offsets[at]]
        stopped = bool(_STOP.fullmatch(before) or (stopped and _CLOSING.fullmatch(before)))
        short_line = "\n" in gap and words.offsets[at] - line_start < _WRAPPED_LINE
        if gap.count("\n") > 1 or (gap and (stopped or short_line) and not token[0].islower()):
            cuts.append(at)
        if "\n" in gap:
            line_start = words.offsets[at]
    return [range(*bounds) for bounds in pairwise([*cuts, len(words.tokens)])] if words.tokens else []


def cut_evenly(tokens: range, parts: int) -> list[range]:
    return [tokens[len(tokens) * part // parts : len(tokens) * (part + 1) // parts] for part in range(parts)]


def paired_sentences(source: Words, target: Words) -> Iterator[tuple[range, range]]:
    """The tokens that translate each other, by the sentences' lengths alone, last first."""
    sides = [sentences(source), sentences(target)]
    # Characters before each sentence, on one scale for both languages.
    a, b = (
        [0, *accumulate(end - start for start, end in map(words.extent, side))]
        for words, side in zip((source, target), sides, strict=True)
    )
    scaled = [length * a[-1] / b[-1] for length in b]
    best: dict[tuple[int, int], tuple[float, tuple[int, int]]] = {(0, 0): (0.0, (0, 0))}
    low = high = 0
    for i in range(len(a)):
        while low + _BAND < len(b) and scaled[low + _BAND] < a[max(i - 1, 0)]:
            low += 1
        while high < len(b) and scaled[max(high - _BAND, 0)] <= a[min(i + 1, len(a) - 1)]:
            high += 1
        for j in range(low, high):
            steps = [
                (best[before][0] + cost + _mismatch(a[i] - a[before[0]], scaled[j] - scaled[before[1]]), before)
                for shape, cost in _SHAPES.items()
                if (before := (i - shape[0], j - shape[1])) in best
            ]
            if steps:
                best[i, j] = min(steps)
    firsts = [[*(sentence.start for sentence in side), side[-1].stop] for side in sides]
    here = (len(a) - 1, len(b) - 1)
    while here != (0, 0):
        before = best[here][1]
        yield range(firsts[0][before[0]], firsts[0][here[0]]), range(firsts[1][before[1]], firsts[1][here[1]])
        here = before


def _mismatch(a: float, b: float) -> float:
    deviation = abs(a - b) / math.sqrt(_VARIANCE_PER_CHARACTER * (a + b) / 2)
    return -math.log(max(math.erfc(deviation / math.sqrt(2)), 1e-12))
