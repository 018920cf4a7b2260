"""Numbers as people write them, with their units: "M6.1", "6,9", "1,200", "twenty-five", "2.3 mi"."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import inf

from stfilters import packs
from stfilters.events.reading.cues import NUMBER
from stfilters.temporal.vocabulary import read_number

_FIGURE = re.compile(r"#?(?P<prefix>[^\W\d_]{1,3})?(?P<sign>[-−+])?(?P<digits>[0-9][0-9.,]{0,18})(?:-\w+)?")
_LETTERS = re.compile(r"[^\W\d_]+")
_SPACED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?: [0-9]{3})+")
_FACTOR = "1"  # the unit of a word that only multiplies
_MOST_WORDS = 7
_BEFORE_UNIT = ("-", "°", "º")

# The token after the number, its value and unit, and the letters joined to its front, as in "M6.1".
Quantity = tuple[int, float, str | None, str | None]


class Quantities:
    """Reads one language's numbers from tokens."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._units = {
            word: (unit, float(size), float(least[0]) if least else -inf)
            for unit, size, words, *least in packs.rows(lang, "events/units.tsv")
            for word in words.split()
        }
        # Few words even begin as a number word does, and this spares the others a full reading.
        words = _LETTERS.findall(" ".join(row[1] for row in packs.rows(lang, "numbers.tsv") if len(row) > 1))
        self._heads = tuple({word[:3] for word in words if len(word) > 1})
        self._number = lru_cache(20_000)(self.number)

    def number(self, token: str) -> tuple[float, str | None] | None:
        """The value of a single token, and its prefix."""
        if token.isalpha():
            word = token.lower()
            value = read_number(word, self._lang) if word.startswith(self._heads) else None
            return None if value is None else (value, None)
        if not (figure := _FIGURE.fullmatch(token)):
            return None
        digits = figure["digits"].rstrip(".")
        if (value := read_number(digits, self._lang)) is None:
            # The grammar of times knows no "6,95", where a comma is more likely to part two numbers.
            value = read_number(digits.replace(",", "."), self._lang)
        return None if value is None else (-value if figure["sign"] in ("-", "−") else value, figure["prefix"])

    def read(self, tokens: Sequence[str], bits: Sequence[int], start: int) -> Quantity:
        """The quantity that begins at `start`, which is a number."""
        (value, prefix), end = self._number(tokens[start]) or (0, None), start + 1
        for last in range(end, min(start + _MOST_WORDS, len(tokens))):
            if bits[last] & NUMBER:
                if prefix or (longer := self._phrase(tokens[start : last + 1])) is None:
                    break
                value, end = longer, last + 1
            elif last > end or not tokens[start].isalpha():
                break
        following = tokens[end : end + 2] or [""]
        unit, size, least = self._units.get(
            following[-1 if following[0] in _BEFORE_UNIT else 0].lower(), (None, 1, inf)
        )
        if value < least:
            return end, value, None, prefix
        if unit == _FACTOR:
            return end + 1, round(value * size), None, prefix
        return end, value if size == 1 else round(value * size, 1 if size > 1 else 6), unit, prefix

    def _phrase(self, tokens: Sequence[str]) -> float | None:
        phrase = " ".join(tokens).replace(" - ", "-")
        return int("".join(tokens)) if _SPACED_THOUSANDS.fullmatch(phrase) else read_number(phrase, self._lang)
