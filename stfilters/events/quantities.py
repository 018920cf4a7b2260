"""Numbers as people write them, with their units: "M6.1", "6,9", "1,200", "twenty-five", "2.3 mi"."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from stfilters import packs
from stfilters.events.cues import NUMBER
from stfilters.temporal.reading.vocabulary import read_number

_FIGURE = re.compile(r"#?(?P<prefix>[^\W\d_]{1,3})?(?P<sign>[-−+])?(?P<digits>[0-9][0-9.,]{0,18})(?:-\w+)?")
_LETTERS = re.compile(r"[^\W\d_]+")
_SPACED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?: [0-9]{3})+")
_FACTOR = "1"  # the unit of a word that only multiplies
_MOST_WORDS = 7
_LONGEST_UNIT = 3  # tokens
_BEFORE_UNIT = ("-", "+", "°", "º")


class Quantity(NamedTuple):
    end: int  # the token after it
    value: float
    unit: str | None
    prefix: str | None  # the letters joined to its front, as in "M6.1"


class _Unit(NamedTuple):
    """A row of units.tsv."""

    name: str  # as a schema names it
    size: float  # how many of those one of this is
    least: float  # below this number, the word has another sense, as in "6.1 M"


class Quantities:
    """Reads one language's numbers from tokens."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._units = {
            word: _Unit(unit, float(size), float(least[0]) if least else -inf)
            for unit, size, words, *least in packs.rows(lang, "events/units.tsv")
            for word in words.split()
        }
        self._unit_heads = {word.partition("_")[0] for word in self._units}
        # Few words even begin as a number word does, and this spares the others a full reading.
        words = _LETTERS.findall(" ".join(row[1] for row in packs.rows(lang, "numbers.tsv")))
        self._heads = {word[:3] for word in words if len(word) > 1}
        self._number = lru_cache(20_000)(self.number)

    def number(self, token: str) -> tuple[float, str | None] | None:
        """The value of a single token, and its prefix."""
        if token.isalpha():
            word = token.lower()
            value = read_number(word, self._lang) if word[:3] in self._heads or word[:2] in self._heads else None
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
            # It grows while the longer phrase is a number too. One other token may join words, as in "twenty-five".
            if bits[last] & NUMBER:
                if prefix or (longer := self._phrase(tokens[start : last + 1])) is None:
                    break
                value, end = longer, last + 1
            elif last > end or not tokens[start].isalpha():
                break
        unit = self._unit(tokens, end)
        if unit is None or value < unit.least:
            return Quantity(end, value, None, prefix)
        if unit.name == _FACTOR:
            value, end = round(value * unit.size), end + 1
            if (unit := self._unit(tokens, end)) is None or unit.name == _FACTOR:
                return Quantity(end, value, None, prefix)
        if unit.size != 1:
            # Miles give no more than a tenth of a kilometre; the other rounding only removes the error of floats.
            value = round(value * unit.size, 1 if unit.size > 1 else 6)
        return Quantity(end, value, unit.name, prefix)

    def _unit(self, tokens: Sequence[str], at: int) -> _Unit | None:
        """The longest that the words from `at` on spell: "miles per hour" is not "miles"."""
        if at < len(tokens) and tokens[at] in _BEFORE_UNIT:
            at += 1
        if at == len(tokens) or tokens[at].lower() not in self._unit_heads:
            return None
        spellings = ("_".join(tokens[at : at + size]).lower() for size in range(_LONGEST_UNIT, 0, -1))
        return next(filter(None, map(self._units.get, spellings)), None)

    def _phrase(self, tokens: Sequence[str]) -> float | None:
        phrase = " ".join(tokens).replace(" - ", "-")
        return int("".join(tokens)) if _SPACED_THOUSANDS.fullmatch(phrase) else read_number(phrase, self._lang)
