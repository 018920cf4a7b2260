"""CSV with a row for each span, as safe to open as the one in `spreadsheet`."""

from collections.abc import Iterable, Iterator

from stfilters.formats.rows import span_rows
from stfilters.formats.spreadsheet import table
from stfilters.records import Record


def write(records: Iterable[Record]) -> Iterator[str]:
    return table(row for record in records for row in span_rows(record))
