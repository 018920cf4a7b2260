"""Results for spreadsheets and maps.

CSV is safe to open, and has a row for each post, each incident, each span, or each slot of a template. GeoJSON
(RFC 7946) is one collection, with a feature for each post and each incident.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice

import orjson

from stfilters.errors import StfiltersError
from stfilters.formats.rows import incident_columns, point, post_row, slot_rows, span_rows
from stfilters.formats.tables import OWN, Sheet, Table, cell_text
from stfilters.records import Record, is_error_record, is_template

# Without it, Excel reads the file in a local code page.
_BYTE_ORDER_MARK = "\ufeff"
# A cell can also start inside a text: where the separator is ";", as in Germany and Bulgaria, a spreadsheet misses
# the quotes of a file that has commas, and cuts at each ";" and line break. A wink is let through.
_BEFORE_FORMULA = re.compile(r'(?:^|(?!;-\))[;\t\r\n])[ "]*(?=[=+\-@＝＋－＠])')
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
# Neither of those can match, and this is far quicker to find out; or it is a number, as a table's cell gave it.
_HARMLESS = re.compile(r'\w[^",;\t\r\n]*|-[0-9]+(?:\.[0-9]+)?')


def write_csv(records: Iterable[Record]) -> Iterator[str]:
    return table((row for record in records for row in _rows(record)), post_row({}))


def write_span_csv(records: Iterable[Record]) -> Iterator[str]:
    [blank] = span_rows({"text": "", "spans": [{"text": ""}]})
    return table((row for record in records for row in span_rows(record)), blank)


class WideCsv(Sheet):
    """A row for each post or each incident."""

    def _end(self) -> None:
        header = self._header()
        self._put(f"{_BYTE_ORDER_MARK}{','.join(map(_cell, header))}\n".encode())
        for rows in self._rows():
            self._put("".join([",".join(map(_cell, map(row.get, header))) + "\n" for row in rows]).encode())


def table(rows: Iterator[Record], blank: Record) -> Iterator[str]:
    """The header has the first row's names, or those of `blank` if there is no row."""
    first = list(islice(rows, 1))
    columns = (first[0] if first else blank).keys()
    yield _BYTE_ORDER_MARK + ",".join(columns)
    for row in chain(first, rows):
        if row.keys() != columns:
            raise StfiltersError("posts and templates have different columns; convert each kind to a CSV of its own")
        yield ",".join(map(_cell, row.values()))


def _rows(record: Record) -> Iterable[Record]:
    if not is_template(record):
        return [post_row(record)]
    # An incident with no slot still gets a row.
    rows = slot_rows(record if record["slots"] else record | {"slots": {"": None}})
    return (row | incident_columns(record) for row in rows)


def _cell(value: object) -> str:
    """Numbers stay as they are, so that -1.5 is still a number."""
    if value is None:
        return ""
    if isinstance(value, str):
        return _text_cell(value)
    return cell_text(value) if isinstance(value, int | float) else _text_cell(cell_text(value))


@lru_cache(maxsize=1000)  # A post's cells recur in the row of each of its spans.
def _text_cell(text: str) -> str:
    """With an apostrophe wherever a formula would start."""
    if _HARMLESS.fullmatch(text):
        return text
    text = _BEFORE_FORMULA.sub(r"\g<0>'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


class GeoJson(Table):
    """One feature a line. A record that has no place gets a null geometry, so that none is lost."""

    takes_both = True
    _START = b'{"type":"FeatureCollection","features":['
    _has_started = False

    def _write(self, records: list[Record]) -> None:
        lines = bytearray()
        for record in records:
            if not is_error_record(record):
                lines += b",\n" if self._has_started else self._START + b"\n"
                lines += orjson.dumps(self._feature(record))
                self._has_started = True
        self._put(bytes(lines))

    def _end(self) -> None:
        self._put((b"" if self._has_started else self._START) + b"\n]}\n")

    def _feature(self, record: Record) -> Record:
        where, properties = point(record), self._row(record)
        if is_template(record):  # Each slot has its own name here, and it is our column that gives way.
            for name, value in record["slots"].items():
                if properties.get(name) != value:
                    properties[f"event_{name}"] = properties.get(name)
                    properties[name] = properties.pop(OWN + name, value)
        return {
            "type": "Feature",
            "geometry": where and {"type": "Point", "coordinates": where[::-1]},
            "properties": properties,
        }
