"""Spreadsheets in their own formats: .xlsx, .xls, .xlsb and .ods. A sheet gives the rows that its CSV would."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import islice
from typing import IO

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from stfilters.errors import StfiltersError
from stfilters.stream import tables
from stfilters.stream.console import Warn
from stfilters.stream.sources import Chunk
from stfilters.stream.tables import Grid, Header

_HALF_SECOND = timedelta(milliseconds=500)


def read_workbook(file: IO[bytes], name: str, header: Header, warn: Warn) -> Iterator[Chunk]:
    """The rows of every visible sheet that has the header, numbered as in their sheet. Other sheets are named."""
    with _explained(name):
        workbook = CalamineWorkbook.from_filelike(file)
    left_out: dict[str, str] = {}
    first: CalamineSheet | None = None  # Of those with no known header.
    has_table = False
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        with _explained(name):
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        if not sheet.height:
            continue
        if about.visible != SheetVisibleEnum.Visible:
            left_out[sheet.name] = "is hidden"
        elif layout := _layout(sheet, header):
            has_table = True
            yield from tables.rows_as_documents(_rows(sheet), layout, header.rename)
        else:
            left_out[sheet.name] = f"has no column such as {next(iter(header.expect))!r}"
            first = first or sheet
    if first and not has_table:
        del left_out[first.name]
        layout = tables.layout_of(_head(first), f"{name}: sheet {first.name!r}", "\t", header)
        yield from tables.rows_as_documents(_rows(first), layout, header.rename)
    for sheet_name, reason in left_out.items():
        warn(f"{name}: sheet {sheet_name!r} {reason}, so it is not read")


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise StfiltersError(f"{name} is locked with a password; save it without one") from None
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":  # As Rust fails.
            raise
        cure = "if it is a zip file, unpack it, and otherwise save it again"
        raise StfiltersError(f"{name} is no workbook, or a damaged one ({error}); {cure}") from None


def _layout(sheet: CalamineSheet, header: Header) -> Grid | None:
    if not header.expect:
        return Grid("\t", [""] * len(next(_rows(sheet))), 0)
    return tables.find_header(_head(sheet), "\t", header.expect)


def _head(sheet: CalamineSheet) -> list[str]:
    """The first rows as lines of TSV, so that the header is found as it is in any table."""
    rows = ([" ".join(cell.split()).replace('"', '""') for cell in row] for row in _rows(sheet))
    return ["\t".join(f'"{cell}"' for cell in row) if any(row) else "" for row in islice(rows, tables.HEAD_ROWS)]


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    margin = [""] * (sheet.start or (0, 0))[1]  # calamine leaves out empty columns on the left.
    for row in sheet.iter_rows():
        yield margin + [cell if type(cell) is str else _as_text(cell) for cell in row]


def _as_text(cell: object) -> str:
    if type(cell) is datetime and cell.year < datetime.max.year:  # A sheet holds it as a float, a hair off its second.
        return (cell + _HALF_SECOND).isoformat(" ", "seconds")
    return tables.cell_text(cell)
