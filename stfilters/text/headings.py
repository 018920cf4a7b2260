"""The words of people's tables, in all pack languages: headings, units, and the labels of totals.

`cells` matches a heading to a field. The words are in lang/xx/headings.tsv.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from stfilters import packs
from stfilters.cells import bare, split_heading
from stfilters.errors import BadRecord

FACTOR = "1"  # the unit of a word that only multiplies
SECONDS = "s"

_AROUND_UNIT = re.compile(r"^in |[\s.'’]|[°º](?=.)")
_WITH_UNIT = re.compile(r"([-+−]?[\d.,\s'’]*\d)\s*([^\d\s].*)")
_POWER_OF_TEN = re.compile(r"000|10\^|1e\d")


def _rows(table: str) -> Iterator[list[str]]:
    return (row for lang in packs.languages() for row in packs.rows(lang, table))


@cache
def other_headings(field: str) -> tuple[str, ...]:
    """What else the column of a field or slot may be called, best first."""
    return tuple(word for key, *words in _rows("headings.tsv") if key.lower() == field.lower() for word in words)


@cache
def _bare_words(key: str) -> frozenset[str]:
    return frozenset(map(bare, other_headings(key)))


def is_total(label: str) -> bool:
    """Whether a row with this label sums up other rows, as "Total:" and "Summe (3 Beben)" do."""
    return bare(split_heading(label)[0]) in _bare_words("<total>")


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


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
