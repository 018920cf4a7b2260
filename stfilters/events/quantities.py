"""Numbers as people write them, with their units: "M6.1", "6,9", "1,200", "twenty-five", "2.3 mi"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from stfilters import packs
from stfilters.events.cues import NUMBER
from stfilters.temporal.vocabulary import read_number

_FIGURE = re.compile(r"(?P<prefix>[^\W\d_]{1,3})?(?P<sign>[-−+])?(?P<digits>[0-9][0-9.,]{0,18})")
_SPACED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?: [0-9]{3})+")
_MOST_WORDS = 7
_BEFORE_UNIT = ("-", "°", "º")


class Quantity(NamedTuple):
    """`end` is the token after the number, and `prefix` the letters joined to its front, as in "M6.1"."""

    end: int
    value: float
    unit: str | None
    prefix: str | None


class Quantities:
    """Reads one language's numbers from lower-case tokens."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._units = {
            word: (unit, float(size))
            for unit, size, words in packs.rows(lang, "events/units.tsv")
            for word in words.split()
        }

    def number(self, word: str) -> tuple[float, str | None] | None:
        """The value of a single token, and its prefix."""
        if figure := _FIGURE.fullmatch(word):
            digits = figure["digits"].rstrip(".")
            if (value := read_number(digits, self._lang)) is None:
                # The grammar of times knows no "6,95", where a comma is more likely to part two numbers.
                value = read_number(digits.replace(",", "."), self._lang)
            return None if value is None else (-value if figure["sign"] in ("-", "−") else value, figure["prefix"])
        if word.isalpha():
            return None if (value := read_number(word, self._lang)) is None else (value, None)
        return None

    def read(self, words: Sequence[str], bits: Sequence[int], start: int, first: tuple[float, str | None]) -> Quantity:
        """The quantity that begins at `start` with the number `first`."""
        (value, prefix), end = first, start + 1
        for last in range(end, min(start + _MOST_WORDS, len(words))):
            if bits[last] & NUMBER:
                if prefix or (longer := self._phrase(words[start : last + 1])) is None:
                    break
                value, end = longer, last + 1
            elif last > end or words[start][0].isdigit():
                break
        following = words[end : end + 2] or [""]
        unit, size = self._units.get(following[-1 if following[0] in _BEFORE_UNIT else 0], (None, 1))
        return Quantity(end, value if size == 1 else round(value * size, 1 if size > 0 else 6), unit, prefix)

    def _phrase(self, words: Sequence[str]) -> float | None:
        phrase = " ".join(words).replace(" - ", "-")
        return int("".join(words)) if _SPACED_THOUSANDS.fullmatch(phrase) else read_number(phrase, self._lang)
