"""A text as tokens, and cutting it into sentences."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from stfilters.text.tokens import tokenize

# An abbreviation's full stop is part of its token, and so does not match.
_STOP = re.compile("[.!?…]+")
# Unicode's closing brackets, and quotation marks of both kinds: one language's opening mark closes in another.
_CLOSING = ("Pe", "Pi", "Pf")
# A line of this length may have been wrapped in mid-sentence.
_WRAPPED_LINE = 55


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
