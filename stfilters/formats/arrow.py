"""Arrow and Parquet: one fixed schema for posts, and one for incidents.

Rows reach Arrow as JSON lines. It parses those faster than it converts Python's objects, and without importing pandas.
"""

import io
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.json as pj
import pyarrow.parquet as pq

from stfilters.formats import tables
from stfilters.formats.tables import BOOLEAN, DATE, INSTANT, NUMBER, OTHER, TEXT, WHOLE, Columns, Layout, Table
from stfilters.records import Record

VERSION = 1
_ROW_GROUP_BYTES = 16 << 20

_PLACE: Columns = {
    **dict.fromkeys(("name", "kind", "admin1", "country", "nuts"), TEXT),
    "geonames_id": WHOLE,
    **dict.fromkeys(("lat", "lon", "radius_km", "confidence"), NUMBER),
}
_SPAN: Columns = {
    **dict.fromkeys(("start", "end"), WHOLE),
    **dict.fromkeys(("text", "label", "class", "type", "value", "mod", "zone", "freq"), TEXT),
    "interval": [TEXT],  # It may reach years that a reader's own times do not.
    "place": _PLACE,
}
_COLUMNS: dict[str, Columns] = {
    "posts": tables.POST_COLUMNS | {"spans": [_SPAN], OTHER: TEXT},
    "incidents": tables.INCIDENT_COLUMNS | {OTHER: TEXT},
}
_TYPES = {
    TEXT: pa.string(),
    WHOLE: pa.int64(),
    NUMBER: pa.float64(),
    BOOLEAN: pa.bool_(),
    DATE: pa.date32(),
    INSTANT: pa.timestamp("us", "UTC"),
}
# Without these, pandas makes floats of whole numbers, and objects of booleans, once one is null.
_IN_PANDAS = {WHOLE: ("int64", "Int64"), BOOLEAN: ("bool", "boolean")}


@cache
def schema(of: str) -> Any:
    """That of "posts" or of "incidents"."""
    typed = [
        {"name": name, "field_name": name, "pandas_type": types[0], "numpy_type": types[1], "metadata": None}
        for name, kind in _COLUMNS[of].items()
        if (types := _IN_PANDAS.get(str(kind)))
    ]
    for_pandas = orjson.dumps({"index_columns": [], "column_indexes": [], "columns": typed})
    return pa.schema(_type(_COLUMNS[of]), {"stfilters": f"{of} {VERSION}", "pandas": for_pandas})


def _type(kind: Any) -> Any:
    if type(kind) is dict:
        return pa.struct([(name, _type(inner)) for name, inner in kind.items()])
    return pa.list_(pa.field("element", _type(kind[0]))) if type(kind) is list else _TYPES[kind]


class Arrow(Table):
    """It gathers the rows in memory."""

    def __init__(self, write: Callable[[bytes], object], layout: Layout, resources: ExitStack) -> None:
        super().__init__(write, layout, resources)
        self._parts: list[Any] = []

    @property
    def _of(self) -> str:
        return "incidents" if self.of_incidents else "posts"

    def take(self) -> Any:
        """The rows that were not taken before, as a `pyarrow.Table`."""
        parts, self._parts = self._parts, []
        return pa.Table.from_batches([batch for part in parts for batch in part.to_batches()], schema(self._of))

    def _write(self, records: list[Record]) -> None:
        if not records:
            return
        columns, rows = _COLUMNS[self._of], list(map(self._row, records))
        for row, record in zip(rows, records, strict=True):
            row[OTHER] = {name: value for name, value in row.items() if name not in columns and value is not None}
            if self.of_incidents:
                _fit_row(row, columns)
            else:
                row["spans"] = record.get("spans")
        try:
            self._parts.append(_parsed(rows, self._of))
        except pa.ArrowInvalid:  # A script has put something else in one of our fields.
            self._parts.append(_parsed([_fit_row(row, columns) for row in rows], self._of))

    def _end(self) -> None:
        pass


class Parquet(Arrow):
    """It writes a row group whenever it has one, so memory stays flat."""

    _writer: Any = None

    def _write(self, records: list[Record]) -> None:
        super()._write(records)
        if sum(part.get_total_buffer_size() for part in self._parts) >= _ROW_GROUP_BYTES:
            self._write_row_group()

    def _end(self) -> None:
        self._write_row_group()
        self._writer.close()
        self._pass_on()

    def _write_row_group(self) -> None:
        if not self._writer:
            # Through a buffer, so that the output of a failed run gets no footer, which would make it look whole.
            self._buffer = io.BytesIO()
            self._writer = pq.ParquetWriter(self._buffer, schema(self._of), compression="zstd")
            self._resources.callback(self._writer.close)
        if (rows := self.take()).num_rows:
            self._writer.write_table(rows)
        self._pass_on()

    def _pass_on(self) -> None:
        self._put(self._buffer.getvalue())
        self._buffer.truncate(self._buffer.seek(0))


def _parsed(rows: list[Record], of: str) -> Any:
    lines = bytearray()
    for row in rows:
        lines += orjson.dumps(row | {OTHER: orjson.dumps(row[OTHER]).decode() if row[OTHER] else None})
        lines += b"\n"
    wanted = schema(of)
    # The parser reads times, but no dates.
    read = pa.schema([field.with_type(pa.timestamp("s")) if field.type == _TYPES[DATE] else field for field in wanted])
    table = pj.read_json(
        pa.BufferReader(lines),
        pj.ReadOptions(use_threads=False, block_size=len(lines) + 1),
        pj.ParseOptions(explicit_schema=read, unexpected_field_behavior="ignore"),
    )
    return table.cast(wanted) if DATE in _COLUMNS[of].values() else table


def _fit_row(row: Record, columns: Columns) -> Record:
    """A value that is not of its column's type moves to `other`."""
    for name, value in row.items():
        if name in columns and name != OTHER:
            try:
                row[name] = _fitted(value, columns[name])
            except ValueError:
                row[OTHER][name], row[name] = value, None
    return row


def _fitted(value: Any, kind: Any) -> Any:
    """The value in the form that the parser takes for that type. Raises ValueError if that would change its meaning."""
    if value is None or (kind, type(value)) in ((TEXT, str), (BOOLEAN, bool)):
        return value
    if type(kind) is dict and type(value) is dict:
        return {name: _fitted(value.get(name), inner) for name, inner in kind.items()}
    if type(kind) is list:
        return [_fitted(item, kind[0]) for item in (value if type(value) is list else [value])]
    if kind == TEXT and type(value) in (int, float):
        return tables.cell_text(value)
    if kind in (WHOLE, NUMBER) and type(value) in (int, float, str) and abs(number := float(value)) < 2**53:
        if kind == NUMBER or number.is_integer():
            return number if kind == NUMBER else int(number)
    elif kind in (DATE, INSTANT) and (time := tables.as_time(value, kind)):
        return time.isoformat()
    raise ValueError(value)
