"""The words of people's tables, in all pack languages: headings, units, and the labels of totals.

Every reader of a table finds its columns with `Names`, and reads a heading's note here.
The words are in lang/xx/headings.tsv.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from stfilters import packs
from stfilters.cells import bare
from stfilters.errors import BadRecord

FACTOR = "1"  # the unit of a word that only multiplies
SECONDS = "s"
SIGNS = str.maketrans({",": ".", "．": ".", "−": "-", "－": "-", "°": None})  # in decimal degrees, as float takes them

_NOTE = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]*)[)\]]\s*", re.DOTALL)
_AROUND_UNIT = re.compile(r"^in |[\s.'’]|[°º](?=.)")
_WITH_UNIT = re.compile(r"([-+−]?[\d.,\s'’]*\d)\s*([^\d\s].*)")
_POWER_OF_TEN = re.compile(r"000|10\^|1e\d")
_WORD_START = re.compile(r"[\s_,/.]+|(?<=[a-z])(?=[A-Z])")
# How a heading says that its dates or times are spelled: "DD/MM/YYYY", "hh:mm", "24h". The packs give the letters.
_LAYOUT = r"\b(?:[{0}]+(?:[./:-][{0}]+)+|yyyymmdd|hhmm|dmy|mdy|ymd|24 ?h|iso(?: ?8601)?)\b"
_ORDERS = ("dmy", "mdy", "ymd")
_BEFORE_NUMBER = re.compile(r"[\s:]\s*\d")


@cache
def _rows(table: str) -> list[list[str]]:
    return [row for lang in packs.languages() for row in packs.rows(lang, table)]


@cache
def other_headings(field: str) -> tuple[str, ...]:
    """What else the column of a field or slot may be called, best first."""
    return tuple(word for key, *words in _rows("headings.tsv") if key.lower() == field.lower() for word in words)


@cache
def _bare_words(key: str) -> frozenset[str]:
    return frozenset(map(bare, other_headings(key)))


class HeadingMatch(NamedTuple):
    """A heading that may be a field's."""

    field: str
    rank: int  # of its name among the field's, where 0 is the best
    heading: str
    note: str | None
    is_remark: bool  # whether the note is no unit or zone, so that it may change what the name means


class Names:
    """Matches headings to fields. `called` gives each field's names, best first.

    Case, spaces and punctuation do not count. A note in brackets may be anything. A word beside the name may change its
    meaning, as in depth_error, so it must be one that `is_unit_or_zone` of that field.

    >>> Names({"event_id": ["event_id"], "depth": ["depth"]}).best(["Event ID", "Depth (km)", "Depth error"])
    {'event_id': 'Event ID', 'depth': 'Depth (km)'}
    """

    def __init__(
        self,
        called: Mapping[str, Iterable[str]],
        is_unit_or_zone: Callable[[str, str], bool] = lambda field, note: False,
    ) -> None:
        self._is_unit_or_zone = is_unit_or_zone
        self._ranks: dict[str, dict[str, int]] = {}
        for field, names in called.items():
            for rank, name in enumerate(names):
                self._ranks.setdefault(bare(name), {}).setdefault(field, rank)
        self.matches = lru_cache(maxsize=4096)(self._matches)

    def _matches(self, heading: str) -> list[HeadingMatch]:
        for name, note, is_bracketed in readings(heading):
            matches = [
                HeadingMatch(field, rank, heading, note, note is not None and not self._is_unit_or_zone(field, note))
                for field, rank in self._ranks.get(bare(name), {}).items()
            ]
            if matches := [match for match in matches if is_bracketed or not match.is_remark]:
                return matches
        return []

    def by_field(self, headings: Iterable[str]) -> dict[str, list[HeadingMatch]]:
        """Each field's matches, best first. Any name with no remark comes before one with a remark."""
        found: dict[str, list[HeadingMatch]] = {}
        matches = [match for heading in headings for match in self.matches(heading)]
        for match in sorted(matches, key=lambda m: (m.is_remark, m.rank, m.note is not None, m.heading != m.field)):
            found.setdefault(match.field, []).append(match)
        return found

    def best(self, headings: Iterable[str]) -> dict[str, str]:
        """The heading of each field that has one."""
        return {field: matches[0].heading for field, matches in self.by_field(headings).items()}


def split_heading(heading: str) -> tuple[str, str | None]:
    """The name, and the note in brackets after it: "Depth (km)" is "Depth" and "km"."""
    found = _NOTE.fullmatch(heading)
    return (found[1], found[2].strip()) if found else (heading, None)


def readings(heading: str) -> Iterator[tuple[str, str | None, bool]]:
    """Each way to part a heading into a name and a note, and whether that note is in brackets."""
    if len(heading) > 200:  # That is prose.
        return
    name, note = split_heading(heading)
    if note:
        yield name, note, True
    yield heading, None, False
    if heading.isupper():  # The last word of TIME_SPENT is no abbreviation.
        heading = heading.lower()
    for gap in _WORD_START.finditer(heading):
        before, after = heading[: gap.start()], heading[gap.end() :]
        yield before, after.replace("in_", "in "), False
        if bare(before) == "utc" or is_local(before):
            yield after, before, False


@cache
def _layouts() -> re.Pattern[str]:
    return re.compile(_LAYOUT.format(re.escape("".join(other_headings("<layout>")))), re.IGNORECASE)


def is_layout(note: str) -> bool:
    """Whether it says how times are spelled, and no more."""
    return bool(_layouts().search(note)) and not zone_note(note)


def zone_note(note: str | None) -> str:
    """What is left of a time's note that may name its zone, or say that it is local."""
    rest = _layouts().sub("", note or "").replace("−", "-").strip(" ,;").removeprefix("in ")
    return "" if bare(rest) in _bare_words("<no_zone>") else rest


def date_order(note: str | None) -> str | None:
    """The order of day, month and year that a note such as "DD/MM/YYYY" gives. Its first letter tells."""
    first = next((layout[0].lower() for layout in _layouts().findall(note or "") if ":" not in layout), None)
    rows = (letters for key, *letters in _rows("headings.tsv") if key == "<layout>")
    return next(
        (order for row in rows for letter, order in zip(row, _ORDERS, strict=False) if letter.lower() == first), None
    )


def is_total(label: str) -> bool:
    """Whether a row with this label sums up other rows, as "Total:", "Total 2021" and "Summe (3 Beben)" do."""
    return bare(_BEFORE_NUMBER.split(split_heading(label)[0])[0]) in _bare_words("<total>")


def is_local(note: str) -> bool:
    """Whether it says that a time is that of the event's place."""
    return bare(note) in _bare_words("<local>")


def is_unknown(cell: object) -> bool:
    """Whether it says so in words."""
    return isinstance(cell, str) and bare(cell) in _bare_words("<unknown>")


def truth_of(cell: str) -> bool | None:
    word = cell.strip().lower().removesuffix(".0")
    return True if word in other_headings("<true>") else False if word in other_headings("<false>") else None


@cache
def unit_sizes(unit: str) -> dict[str, float]:
    """How many of `unit` each word stands for."""
    in_posts = [[name, size, *words.split()] for name, size, words, *_ in _rows("events/units.tsv")]
    in_tables = [row[1:] for row in _rows("headings.tsv") if row[0] == "<unit>"]
    sizes = {
        _spelling(word): float(size) for name, size, *words in in_posts + in_tables if name == unit for word in words
    }
    return sizes if unit == FACTOR else {_spelling(unit): 1.0, **sizes}


def unit_size(unit: str, word: str) -> float | None:
    return unit_sizes(unit).get(_spelling(word))


def _spelling(word: str) -> str:
    return _AROUND_UNIT.sub("", word.strip().lower())


def column_scale(heading: str, note: str | None, unit: str | None) -> float:
    """What a column's numbers are multiplied by to be in `unit`. Of a field with no unit, a note may be any remark."""
    if not note:
        return 1.0
    if size := unit_size(unit or FACTOR, note):
        return size
    if unit or _POWER_OF_TEN.search(note):
        known = {"north": "degrees", "east": "degrees"}.get(unit, unit) if unit else "thousands or millions"
        raise BadRecord(f'the column "{heading}" is in "{note}", which is no known unit for it; give it in {known}')
    return 1.0


def split_unit(text: str, unit: str | None, of_column: float) -> tuple[str, float]:
    """A cell's figure, and the size of its unit: the one that follows it, as in "12 mi", or else the column's."""
    found = _WITH_UNIT.fullmatch(text.strip())
    if not found or not (size := unit_size(unit or FACTOR, found[2])):
        return text, of_column
    return found[1], of_column if found[2] == "°" else size


def scaled(number: float, size: float) -> float:
    """The number in the field's own unit."""
    if size < 0 and number < 0:
        raise BadRecord(f"{number:g} degrees south or west can be read two ways; give the sign or the direction alone")
    # Miles give a tenth of a kilometre, as they do in posts. The other rounding only removes the error of floats.
    number = number if size == 1 else round(number * size, 1 if size > 1 else 9)
    return int(number) if float(number).is_integer() else number


def degrees(text: str, unit: str, of_column: float) -> float | None:
    """The degrees `unit`, north or east, in a cell such as "33,4" or "33.4° S", if it holds a number."""
    figure, size = split_unit(text, unit, of_column)
    try:
        number = float(figure.translate(SIGNS))
    except ValueError:
        return None
    return float(scaled(number, size))


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
