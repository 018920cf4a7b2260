"""CSV and TSV as people save them: with any separator, title and blank rows, and line breaks in cells."""

import csv
import json
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice, repeat
from typing import NamedTuple

import orjson

from stfilters.cells import bare
from stfilters.errors import StfiltersError
from stfilters.stream.columns import is_known, list_names
from stfilters.stream.sources import MAX_CHUNK, MAX_LINE, Chunk, Item, Unreadable, numbered_chunks
from stfilters.text.headings import Names

SEPARATORS = ",;\t|"

HEAD_ROWS = 30
# A quote that stays open for more lines than this has its lines read one by one, which keeps the time linear.
_RETRIED_LINES = 100
_EXCEL_HINT = re.compile(r'"?sep=.')


class Grid(NamedTuple):
    separator: str
    names: list[str]
    header_line: int  # 0 if there is no header.


class Header(NamedTuple):
    """How to treat a table's header."""

    expect: Collection[str]  # It has one of these names. With none, there is no header.
    rename: Callable[[str], str]
    complaint: str | None  # What to say if no row has, with {} for the names found. With None, any header will do.
    of_posts: bool = False  # Such a table may hold platforms' objects, and Parquet's numbers stay numbers in it.


def head_lines(head: bytes) -> list[str]:
    return [_as_text(line) for line in head.rstrip().split(b"\n")[:HEAD_ROWS]]


def layout_of(lines: Sequence[str], name: str, separators: str, header: Header) -> Grid:
    if layout := find_header(lines, separators, header.expect):
        return layout
    grid = find_grid(lines, separators)
    if not header.expect:
        return Grid(grid.separator, [""] * len(grid.names), 0) if grid else Grid("\t", [""], 0)
    if grid and not header.complaint:
        return grid
    raise _no_header(grid.names if grid else lines[:1], name, header)


def require_column(headings: Sequence[str], name: str, header: Header) -> None:
    """For a format that leaves no doubt which the headings are."""
    if not Names({"": header.expect}).best(headings):
        raise _no_header(headings, name, header)


def _no_header(found: Sequence[str], name: str, header: Header) -> StfiltersError:
    complaint = header.complaint or "has no header row (found: {})"
    return StfiltersError(f"{name} {complaint.format(list_names(found))}")


def find_header(head: Sequence[str], separators: str, expect: Collection[str]) -> Grid | None:
    """The first row with a name that is expected. A row of one cell may be a title, so it is the last resort."""
    is_expected = Names({"": expect}).matches
    above: set[tuple[str, int]] = set()  # The separator and width of each row so far that is no mere title.
    lone = None
    for number, line in enumerate(head, 1):
        rows = [Grid(separator, _cells(line, separator), number) for separator in separators]
        if candidates := [row for row in rows if any(map(is_expected, row.names))]:
            best = max(candidates, key=_filled)
            # Below a row of the same width, a cell that reads "text" is a value, unless other names bear it out.
            is_borne_out = len({bare(name) for name in best.names if is_expected(name) or is_known(name)}) > 1
            if _filled(best) > 1 and (is_borne_out or (best.separator, len(best.names)) not in above):
                return best
            if _filled(best) == 1 and not above and sum(map(bool, head[:number])) <= 2:  # Below one title at most.
                lone = lone or best
        above.update((row.separator, len(row.names)) for row in rows if 1 < _filled(row) >= len(row.names) - 1)
    return lone


def _filled(row: Grid) -> int:
    return sum(map(bool, row.names))


def find_grid(head: Sequence[str], separators: str) -> Grid | None:
    """With no name to go by: the first row of the width that most rows have, if that is two cells or more."""
    best: list[Grid] = []
    for separator in sorted(separators, key=lambda separator: separator != "\t"):  # Prose has commas, but no tabs.
        by_width: dict[int, list[Grid]] = {}
        for number, line in enumerate(head, 1):
            if sum(map(bool, cells := _cells(line, separator))) > 1 and not _EXCEL_HINT.match(line):
                by_width.setdefault(len(cells), []).append(Grid(separator, cells, number))
        best = max([best, *by_width.values()], key=len)
    return best[0] if 2 * len(best) > sum(1 for line in head if line.strip(separators + " ")) else None


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []


def _as_text(line: bytes) -> str:
    """Bytes that are not UTF-8 survive the trip, so that they cost their own row and no other."""
    return line.removesuffix(b"\r").decode(errors="surrogateescape").removeprefix("\ufeff")


def read_rows(chunks: Iterator[Chunk], layout: Grid, rename: Callable[[str], str]) -> Iterator[Chunk]:
    """Each row below the header as a JSON object of strings."""
    csv.field_size_limit(MAX_LINE)
    names = distinct([rename(name) for name in layout.names])
    lines = _Lines(chunks, layout.separator)
    numbers: list[int] = []
    items: list[Item] = []
    try:
        for number, row in _rows(lines, layout):
            if isinstance(row, Unreadable) or _holds_data(row, layout):
                numbers.append(number)
                items.append(row if isinstance(row, Unreadable) else _document(row, names, layout.separator))
            if items and (len(items) == MAX_CHUNK or not lines.at_hand):
                yield Chunk(numbers, items)
                numbers, items = [], []
    except Exception:  # The input broke off in mid-row. The rows before it are sound.
        yield Chunk(numbers, items)
        raise


def rows_as_documents(rows: Iterable[list[str]], layout: Grid, rename: Callable[[str], str]) -> Iterator[Chunk]:
    """As `read_rows`, for a table that comes as cells."""
    names = distinct([rename(name) for name in layout.names])
    below = islice(enumerate(rows, 1), layout.header_line, None)
    found = ((number, _document(row, names, layout.separator)) for number, row in below if _holds_data(row, layout))
    while some := list(islice(found, MAX_CHUNK)):
        yield from numbered_chunks(some)


def cell_text(value: object) -> str:
    """A typed cell as CSV would have it. A float of over 15 digits has lost some, so it is not written as a whole."""
    if type(value) is float:
        return "" if value != value else str(int(value)) if value.is_integer() and abs(value) < 1e15 else repr(value)
    return "" if value is None else str(value).upper() if type(value) is bool else str(value)


class _Lines:
    """Numbered lines that can be put back, and the one CSV reader that they feed: making one costs more than a row."""

    def __init__(self, chunks: Iterator[Chunk], separator: str) -> None:
        self.at_hand: deque[tuple[int, Item]] = deque()
        self.taken: list[tuple[int, Item]] = []
        self._chunks = chunks
        self._first, self._room = "", 0
        self._reader = csv.reader(self, delimiter=separator, skipinitialspace=True, strict=True)

    def take(self) -> tuple[int, Item] | None:
        while not self.at_hand:
            if (chunk := next(self._chunks, None)) is None:
                return None
            self.at_hand.extend(zip(*chunk, strict=True))
        return self.at_hand.popleft()

    def quoted_row(self, first: str, may_go_on: bool) -> list[str] | None:
        """The row that starts with this line. The further lines that an open quote takes are noted in `taken`."""
        self._first = first.rstrip(" ") if first.rstrip(" ").endswith('"') else first
        self._room = MAX_LINE if may_go_on else 0
        try:
            return next(self._reader)
        except csv.Error:
            return None

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        if first := self._first:
            self._first = ""
            return first + "\n"
        if self._room > 0 and (numbered := self.take()):
            self.taken.append(numbered)
            if not isinstance(line := numbered[1], Unreadable):
                self._room -= len(line) + 1
                return _as_text(line) + "\n"
        raise StopIteration


def _rows(lines: _Lines, layout: Grid) -> Iterator[tuple[int, list[str] | Unreadable]]:
    single_until = 0
    while numbered := lines.take():
        number, line = numbered
        if number <= layout.header_line:
            continue
        if isinstance(line, Unreadable):
            yield number, line
            continue
        text = _as_text(line)
        taken = lines.taken = []
        row = lines.quoted_row(text, number > single_until) if '"' in text else text.split(layout.separator)
        if row is None or (taken and _are_whole_rows([numbered, *taken], layout)):
            lines.at_hand.extendleft(reversed(taken))
            if len(taken) > _RETRIED_LINES:
                single_until = taken[-1][0]
            row = text.split(layout.separator)
            # Tab-separated files are often written with no quoting at all. In others, a quote must be closed.
            if len(row) != len(layout.names) or (layout.separator != "\t" and text.count('"') % 2):
                yield number, Unreadable('a quote is out of place or never closed; in a cell, write it as ""', line)
                continue
        yield number, row


def _are_whole_rows(lines: list[tuple[int, Item]], layout: Grid) -> bool:
    """Whether what looks like one cell over several lines is several unquoted rows, two of which have a quote."""
    tabs = len(layout.names) - 1
    return (
        layout.separator == "\t"
        and tabs > 0
        and all(isinstance(line, bytes) and line.count(b"\t") == tabs for _, line in lines)
    )


def _holds_data(row: list[str], layout: Grid) -> bool:
    """Neither a blank row does, nor the header, which files joined with cat repeat."""
    if layout.header_line > 0 and row[0].strip() == layout.names[0] and list(map(str.strip, row)) == layout.names:
        return False
    return any(map(str.strip, row))


def distinct(names: list[str]) -> list[str]:
    """The names, with its number added to a column's that is empty or taken."""
    taken: dict[str, None] = {}
    for at, name in enumerate(names, 1):
        while not name or name in taken:
            name = f"{name or 'column'}_{at}"
        taken[name] = None
    return list(taken)


def _document(row: list[str], names: list[str], separator: str) -> Item:
    if len(names) == 1:  # Nobody quotes the commas in a list of one column.
        row = [separator.join(row)]
    if len(row) > len(names) and any(map(str.strip, row[len(names) :])):
        reason = f"{len(row)} cells, but {len(names)} columns; put quotes around a cell that holds {separator!r}"
        return Unreadable(reason, separator.join(row).encode(errors="surrogateescape"))
    cells = dict(zip(names, map(str.strip, row, repeat(" ")), strict=False))
    try:
        return orjson.dumps(cells)
    except orjson.JSONEncodeError:
        return json.dumps(cells, ensure_ascii=False).encode(errors="surrogateescape")
