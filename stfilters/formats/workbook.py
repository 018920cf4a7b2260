"""Excel workbooks. Each cell is written as what it is, so a text is never a formula, a link or a rounded number."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from stfilters.errors import no_room
from stfilters.formats.tables import DATE, INSTANT, Layout, Sheet, as_time, cell_text
from stfilters.records import Record

MOST_ROWS = 1_048_575  # below the header
LONGEST_CELL = 32_767  # in UTF-16 units, of which an emoji has two
_EXACT = 10**15  # Excel keeps 15 digits.
_FIRST_YEAR = 1901  # Its calendar starts with 1900, which it takes for a leap year.
_FORMATS = {DATE: "yyyy-mm-dd", INSTANT: 'yyyy-mm-dd hh:mm:ss "UTC"'}
_WIDTHS = {"text": 80, "summary": 80, "place": 36, "places": 36, "event_id": 36, "id": 21, "summary_id": 21, "name": 20}
_WIDTH_OF_TYPE = {DATE: 11, INSTANT: 24}
_BLOCK = 1 << 20


class Xlsx(Sheet):
    """What is too long for a cell goes on in the columns after it, and what is too long for a sheet in the next."""

    def __init__(self, write: Callable[[bytes], object], layout: Layout, resources: ExitStack) -> None:
        super().__init__(write, layout, resources)
        self._parts: dict[str, int] = {}  # for a column with a text that is too long: how many cells it takes

    def _keep(self, rows: list[Record]) -> None:
        """Leaves out the empty cells, and makes the others plain values. A tuple is a text in several parts."""
        kept = []
        for row in rows:
            cells = {}
            for name, value in row.items():
                if value is None:
                    continue
                kind = type(value)
                if kind is list or kind is dict or (kind is int and abs(value) >= _EXACT):
                    value, kind = cell_text(value), str
                if kind is str and len(value) > LONGEST_CELL // 2:
                    value = tuple(_cut(value))
                    self._parts[name] = max(self._parts.get(name, 1), len(value))
                if value != "":
                    cells[name] = value
            kept.append(cells)
        super()._keep(kept)

    def _end(self) -> None:
        folder = self._resources.enter_context(TemporaryDirectory())
        path = Path(folder, "table.xlsx")
        try:
            book = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
            self._fill(book)
            book.close()
        except (OSError, FileCreateError) as error:
            raise no_room("the workbook", error) from error
        with path.open("rb") as file:
            while block := file.read(_BLOCK):
                self._put(block)

    def _fill(self, book: Any) -> None:
        headings: list[str] = []
        positions = {}
        for name in self._header():
            positions[name] = len(headings)
            headings += [name, *(f"{name} ({number})" for number in range(2, self._parts.get(name, 1) + 1))]
            if self._parts.get(name, 1) > 1:
                self._layout.warn(
                    f"a cell holds {LONGEST_CELL:,} characters, so a longer {name} goes on in '{name} (2)'"
                )
        if self._row_count > MOST_ROWS:
            self._layout.warn(f"a sheet holds {MOST_ROWS:,} rows, so the {self._row_count:,} go on in further sheets")
        text = book.add_format({"num_format": "@"})  # It then stays text when someone edits the cell.
        times = {
            name: (kind, book.add_format({"num_format": _FORMATS[kind]}))
            for name, kind in self.columns.items()
            if kind in (DATE, INSTANT)
        }
        rows = chain.from_iterable(self._rows())
        for done in range(0, max(self._row_count, 1), MOST_ROWS):
            sheet = self._sheet(book, headings, min(self._row_count - done, MOST_ROWS))
            for number, row in enumerate(islice(rows, MOST_ROWS), 1):
                for name, value in row.items():
                    column, kind = positions[name], type(value)
                    if name in times and (time := as_time(value, times[name][0])) and time.year >= _FIRST_YEAR:
                        sheet.write_datetime(number, column, time, times[name][1])
                    elif kind is str:
                        sheet.write_string(number, column, value, text)
                    elif kind is tuple:
                        for at, piece in enumerate(value, column):
                            sheet.write_string(number, at, piece, text)
                    elif kind is bool:
                        sheet.write_boolean(number, column, value)
                    else:
                        sheet.write_number(number, column, value)

    def _sheet(self, book: Any, headings: list[str], row_count: int) -> Any:
        title, earlier = "incidents" if self.of_incidents else "posts", len(book.worksheets())
        sheet = book.add_worksheet(f"{title} {earlier + 1}" if earlier else title)
        bold = book.add_format({"bold": True, "num_format": "@"})
        for column, heading in enumerate(headings):
            width = _WIDTHS.get(heading) or _WIDTH_OF_TYPE.get(str(self.columns.get(heading)))
            sheet.set_column(column, column, width or min(max(len(heading) + 4, 12), 40))
            sheet.write_string(0, column, heading, bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, row_count, len(headings) - 1)
        # Or Excel would offer to turn each id into a number, and round it.
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        return sheet


def _cut(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        units = text[start : start + LONGEST_CELL].encode("utf-16-le")[: 2 * LONGEST_CELL]
        yield (piece := units.decode("utf-16-le", "ignore"))  # Half an emoji is left for the next.
        start += len(piece)
