"""Results for spreadsheets and maps.

CSV is safe to open, and has a row for each post, each span, or each slot of a template. GeoJSON (RFC 7946) is one
collection, with a feature for each post and each template.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice

import orjson

from stfilters.errors import StfiltersError
from stfilters.formats.rows import incident_columns, point, post_row, slot_rows, span_rows
from stfilters.records import Record, is_template

# Without it, Excel reads the file in a local code page.
_BYTE_ORDER_MARK = "\ufeff"
# A cell can also start inside a text: where the separator is ";", as in Germany and Bulgaria, a spreadsheet misses
# the quotes of a file that has commas, and cuts at each ";" and line break. A wink is let through.
_BEFORE_FORMULA = re.compile(r'(?:^|(?!;-\))[;\t\r\n])[ "]*(?=[=+\-@＝＋－＠])')
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_HARMLESS = re.compile(r'\w[^",;\t\r\n]*')  # Neither of those can match, and this is far quicker to find out.


def write_csv(records: Iterable[Record]) -> Iterator[str]:
    return table((row for record in records for row in _rows(record)), post_row({}))


def write_span_csv(records: Iterable[Record]) -> Iterator[str]:
    [blank] = span_rows({"text": "", "spans": [{"text": ""}]})
    return table((row for record in records for row in span_rows(record)), blank)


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
    return _text(value) if isinstance(value, int | float) else _text_cell(_text(value))


@lru_cache(maxsize=1000)  # A post's cells recur in the row of each of its spans.
def _text_cell(text: str) -> str:
    """With an apostrophe wherever a formula would start."""
    if _HARMLESS.fullmatch(text):
        return text
    text = _BEFORE_FORMULA.sub(r"\g<0>'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _text(value: object) -> str:
    if isinstance(value, list):
        return " | ".join(map(_text, value))
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def write_geojson(records: Iterable[Record]) -> Iterator[str]:
    """One feature a line. A record that has no place gets a null geometry, so that none is lost."""
    yield '{"type":"FeatureCollection","features":['
    previous = None
    for record in records:
        if previous:
            yield previous + ","
        previous = orjson.dumps(_feature(record)).decode()
    if previous:
        yield previous
    yield "]}"


def _feature(record: Record) -> Record:
    where = point(record)
    if is_template(record):
        properties = {"event_id": record.get("event_id"), **incident_columns(record), **record["slots"]}
    else:
        properties = post_row(record)
    return {
        "type": "Feature",
        "geometry": where and {"type": "Point", "coordinates": where[::-1]},
        "properties": properties,
    }
