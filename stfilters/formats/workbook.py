"""Excel workbooks. Each cell is written as what it is, so a text is never a formula, a link or a rounded number.

XlsxWriter makes the workbook, with its styles and each sheet's header. The rows are put into the sheets' XML here,
since its calls for a cell cost several times as much.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from stfilters.errors import no_room
from stfilters.formats.tables import DATE, INSTANT, TEXT, Layout, Sheet, as_time, cell_text
from stfilters.records import Record

MOST_ROWS = 1_048_575  # below the header
LONGEST_CELL = 32_767  # in UTF-16 units, of which an emoji has two
_SURELY_FITS = LONGEST_CELL // 2
_EXACT = 10**15  # Excel keeps 15 digits.
_EPOCH, _DAY = datetime(1899, 12, 30), timedelta(days=1)
_FIRST_DAY = 61  # 1 March 1900. Excel's calendar starts that year, and takes it for a leap year.
# With "@", a text stays one when someone edits the cell.
_FORMATS = {TEXT: "@", DATE: "yyyy-mm-dd", INSTANT: 'yyyy-mm-dd hh:mm:ss "UTC"'}
_WIDTHS = {"text": 80, "summary": 80, "place": 36, "places": 36, "event_id": 36, "id": 21, "summary_id": 21, "name": 20}
_WIDTH_OF_TYPE = {DATE: 12, INSTANT: 24}
_BLOCK = 1 << 20
_COMPRESSION = 3  # Half the time of the default, for a file that is a tenth larger.

# What XML cannot hold is written as _x001B_, and so is the first character of a text that looks like that.
_TO_ESCAPE = re.compile("[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_SHEET = re.compile(r"xl/worksheets/sheet(\d+)\.xml")
_END_OF_ROWS = "</sheetData>"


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
                if kind is str and len(value) > _SURELY_FITS:
                    value = tuple(_cut(value))
                    self._parts[name] = max(self._parts.get(name, 1), len(value))
                if value != "":
                    cells[name] = value
            kept.append(cells)
        super()._keep(kept)

    def _end(self) -> None:
        for name in (name for name, parts in self._parts.items() if parts > 1):
            self._layout.warn(f"a cell holds {LONGEST_CELL:,} characters, so a longer {name} goes on in '{name} (2)'")
        if self._row_count > MOST_ROWS:
            self._layout.warn(f"a sheet holds {MOST_ROWS:,} rows, so the {self._row_count:,} go on in further sheets")
        try:
            path = self._build(Path(self._resources.enter_context(TemporaryDirectory())))
        except OSError as error:
            raise no_room("the workbook", error.strerror) from error
        with path.open("rb") as file:
            while block := file.read(_BLOCK):
                self._put(block)

    def _build(self, folder: Path) -> Path:
        """In a file, since a zip file's writer goes back, and needs to know whether a sheet is larger than 2 GB."""
        headings: list[str] = []
        columns = []
        for name in self._header():
            kind = self.columns.get(name)
            letters = [xl_col_to_name(len(headings) + at) for at in range(self._parts.get(name, 1))]
            columns.append((name, letters, kind if kind in (DATE, INSTANT) else None))
            headings += [name, *(f"{name} ({number})" for number in range(2, len(letters) + 1))]
        sizes = [min(self._row_count - done, MOST_ROWS) for done in range(0, self._row_count or 1, MOST_ROWS)]
        empty, styles = self._empty_workbook(headings, sizes)
        rows, path, sheet = chain.from_iterable(self._rows()), folder / "table.xlsx", folder / "sheet.xml"
        with ZipFile(empty) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION) as target:
            for member in source.namelist():
                if not (found := _SHEET.fullmatch(member)):
                    target.writestr(member, source.read(member))
                    continue
                size, last = sizes[int(found[1]) - 1], xl_col_to_name(len(headings) - 1)
                head, tail = source.read(member).decode().split(_END_OF_ROWS)
                with sheet.open("w", encoding="utf-8", newline="") as file:
                    file.write(head.replace(f'<dimension ref="A1:{last}1"', f'<dimension ref="A1:{last}{size + 1}"'))
                    file.writelines(_rows_as_xml(islice(rows, size), columns, styles))
                    file.write(_END_OF_ROWS + tail)
                target.write(sheet, member)
        return path

    def _empty_workbook(self, headings: list[str], sizes: list[int]) -> tuple[io.BytesIO, dict[str, int]]:
        """With a sheet for each of the `sizes`, and the number of each type's style."""
        file, title = io.BytesIO(), "incidents" if self.of_incidents else "posts"
        with Workbook(file, {"in_memory": True}) as book:
            bold = book.add_format({"bold": True, "num_format": _FORMATS[TEXT]})
            formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _FORMATS.items()}
            for number, size in enumerate(sizes, 1):
                sheet = book.add_worksheet(f"{title} {number}" if number > 1 else title)
                for at, heading in enumerate(headings):
                    kind = str(self.columns.get(heading))
                    width = _WIDTHS.get(heading) or _WIDTH_OF_TYPE.get(kind) or min(max(len(heading) + 4, 12), 40)
                    sheet.set_column(at, at, width, formats.get(kind))  # A style is stored only if it is used.
                    sheet.write_string(0, at, heading, bold)
                sheet.freeze_panes(1, 0)
                sheet.autofilter(0, 0, size, len(headings) - 1)
                # Or Excel would offer to turn each id into a number, and round it.
                sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        return file, {kind: form.xf_index for kind, form in formats.items()}


def _rows_as_xml(
    rows: Iterable[Record], columns: list[tuple[str, list[str], Any]], styles: dict[str, int]
) -> Iterator[str]:
    """A column is its name, the letters of its cells, and DATE or INSTANT if it holds one of those."""
    as_text = f' s="{styles[TEXT]}" t="inlineStr"><is><t xml:space="preserve">'
    for number, row in enumerate(rows, 2):
        line = str(number)
        cells = [f'<row r="{line}">']
        for name, letters, time_type in columns:
            if (value := row.get(name)) is None:
                continue
            kind = type(value)
            if time_type and (days := _days(value, time_type)) >= _FIRST_DAY:
                cells.append(f'<c r="{letters[0]}{line}" s="{styles[time_type]}"><v>{days}</v></c>')
            elif kind is str or kind is tuple:
                for letter, text in zip(letters, (value,) if kind is str else value, strict=False):
                    cells.append(f'<c r="{letter}{line}"{as_text}{_TO_ESCAPE.sub(_escaped, text)}</t></is></c>')
            elif kind is bool:
                cells.append(f'<c r="{letters[0]}{line}" t="b"><v>{value:d}</v></c>')
            else:
                cells.append(f'<c r="{letters[0]}{line}"><v>{value}</v></c>')
        yield "".join(cells) + "</row>"


def _escaped(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_"


def _days(value: object, kind: str) -> float:
    """A time as Excel counts it, or 0 for what is none."""
    if (time := as_time(value, kind)) is None:
        return 0
    return (time - _EPOCH) / _DAY if isinstance(time, datetime) else (time - _EPOCH.date()).days


def _cut(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        units = text[start : start + LONGEST_CELL].encode("utf-16-le")[: 2 * LONGEST_CELL]
        yield (piece := units.decode("utf-16-le", "ignore"))  # Half an emoji is left for the next.
        start += len(piece)
