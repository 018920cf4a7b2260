"""Cutting a phrase into the numerals, words and signs that the vocabulary looks up. They are finer than tokens."""

import re
import unicodedata

from stfilters.temporal.numerals import NUMERAL
from stfilters.text.tokens import ACCENTS

_PIECE = re.compile(rf"[^\W\d_]+(?:[{ACCENTS}][^\W\d_]*)*|(?=\d)(?:{NUMERAL})|\n|[^\s'’‘#]")
_MONTH_AND_DAY = re.compile(r"[^\W\d]{3}-\d\d?$")  # "Nov-02", before "-1990"
_SENTENCE_END = re.compile(r"(?:(?<=[^\W\d]{5})|(?<=\d))\.\s")  # A stop behind a shorter word may abbreviate it.
DASHES = "-–—"


def lowered(phrase: str) -> str:
    """The phrase in lower case, as a key for caches, unless that would move its offsets."""
    lower = phrase.lower()
    return lower if len(lower) == len(phrase) else phrase


def split(phrase: str) -> list[tuple[str, int, int]]:
    """Numerals, words and signs, with offsets. Hyphens that only join two words go, as do abbreviations' stops."""
    pieces = []
    for match in _PIECE.finditer(phrase):
        text = match[0].lower()
        start, end = match.span()
        if text in DASHES:
            left, right = phrase[start - 1 : start], phrase[end : end + 1]
            between_digits = (left + right).isdecimal() and not _MONTH_AND_DAY.search(phrase, max(0, start - 6), start)
            if left.isalnum() and right.isalnum() and not between_digits:
                continue
            text = "-"
        elif text == "." and not _SENTENCE_END.match(phrase, start):
            continue
        elif text == "\n":
            text = "."
        pieces.append((text if text.isascii() else unicodedata.normalize("NFC", text), start, end))
    return pieces
