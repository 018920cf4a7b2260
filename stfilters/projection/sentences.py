"""A text as tokens and sentences, and the pairing of its sentences with those of its translation."""

import math
import re
import unicodedata
from itertools import accumulate, pairwise
from typing import NamedTuple

from stfilters.text.tokens import tokenize

# An abbreviation's full stop is part of its token, and so does not match.
_STOP = re.compile("[.!?…]+")
# Unicode's closing brackets, and quotation marks of both kinds: one language's opening mark closes in another.
_CLOSING = ("Pe", "Pi", "Pf")
# A line of this length may have been wrapped in mid-sentence. Set by judgement.
_WRAPPED_LINE = 55


class TokenizedText(NamedTuple):
    """A text and its tokens."""

    text: str
    lang: str
    tokens: list[str]
    offsets: list[int]

    @classmethod
    def of(cls, text: str, lang: str) -> "TokenizedText":
        return cls(text, lang, *tokenize(text, lang))

    def extent(self, tokens: range) -> tuple[int, int]:
        return self.offsets[tokens[0]], self.offsets[tokens[-1]] + len(self.tokens[tokens[-1]])


def sentences(words: TokenizedText) -> list[range]:
    """Each sentence's tokens. One ends at a blank line or, unless a small letter follows, at a stop or a short line."""
    cuts, stopped, line_start = [0], False, 0
    for at, (before, token) in enumerate(pairwise(words.tokens), 1):
        gap = words.text[words.offsets[at - 1] + len(before) : words.offsets[at]]
        stopped = bool(_STOP.fullmatch(before) or (stopped and all(map(_is_closing, before))))
        short_line = "\n" in gap and words.offsets[at] - line_start < _WRAPPED_LINE
        if gap.count("\n") > 1 or (gap and (stopped or short_line) and not token[0].islower()):
            cuts.append(at)
        if "\n" in gap:
            line_start = words.offsets[at]
    return [range(*bounds) for bounds in pairwise([*cuts, len(words.tokens)])] if words.tokens else []


def _is_closing(sign: str) -> bool:
    return sign in "\"'" or unicodedata.category(sign) in _CLOSING


def cut_evenly(tokens: range, parts: int) -> list[range]:
    return [tokens[len(tokens) * part // parts : len(tokens) * (part + 1) // parts] for part in range(parts)]


# Sentence alignment, by length (Gale and Church 1993)


# Tokens of a text, and the tokens of its translation that translate them.
RangePair = tuple[range, range]
# How many sentences of each side have been paired.
_Cut = tuple[int, int]

# How many sentences of each side make a pair, and minus the log of how often they do (table 5).
_SHAPES = {(1, 1): 0.1, (2, 1): 3.1, (1, 2): 3.1, (2, 2): 4.5, (1, 0): 5.3, (0, 1): 5.3}
_VARIANCE_PER_CHARACTER = 6.8
# How many sentences the pairing may stray from where the texts' lengths put it.
_BAND = 15


def paired_sentences(source: TokenizedText, target: TokenizedText) -> list[RangePair]:
    """The ranges that translate each other, in order. Neither text may be empty; one range of a pair may."""
    (source_cuts, source_lengths), (target_cuts, target_lengths) = _measured(source), _measured(target)
    on_one_scale = [length * source_lengths[-1] / target_lengths[-1] for length in target_lengths]
    return [
        (range(source_cuts[i], source_cuts[next_i]), range(target_cuts[j], target_cuts[next_j]))
        for (i, j), (next_i, next_j) in pairwise(_cheapest_cuts(source_lengths, on_one_scale))
    ]


def _measured(words: TokenizedText) -> tuple[list[int], list[int]]:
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
