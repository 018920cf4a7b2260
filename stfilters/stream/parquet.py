"""Parquet, read a batch of rows at a time. Each row becomes the JSON object that it would be in any other dump."""

import base64
from collections.abc import Callable, Iterator
from typing import IO, Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stfilters.errors import StfiltersError
from stfilters.records import Record
from stfilters.stream import platforms, tables
from stfilters.stream.sources import Chunk, in_chunks
from stfilters.stream.tables import Header

_ROWS = 1024
_BUFFER_SIZE = 1 << 18  # With no buffer, a whole row group is read at once, and that may be the whole file.
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
_AS_TEXT = (pa.types.is_timestamp, pa.types.is_date, pa.types.is_time, pa.types.is_decimal, pa.types.is_duration)


def read_parquet(file: IO[bytes], name: str, header: Header) -> Iterator[Chunk]:
    return in_chunks(_documents(file, name, header))


def _documents(file: IO[bytes], name: str, header: Header) -> Iterator[bytes]:
    try:
        # Nanoseconds, the default for Spark's INT96, only reach from 1677 to 2262.
        table = pq.ParquetFile(file, buffer_size=_BUFFER_SIZE, pre_buffer=False, coerce_int96_timestamp_unit="us")
        schema = table.schema_arrow
        is_flat = not any(pa.types.is_struct(field.type) or pa.types.is_map(field.type) for field in schema)
        if is_flat and header.complaint and not (header.of_posts and platforms.KEYS.intersection(schema.names)):
            tables.require_column(schema.names, name, header)
        # Spark writes these in UTC, and the type has no way to say so.
        in_utc = {column.path for column in table.schema if column.physical_type == "INT96"}
        names = tables.distinct([header.rename(heading) for heading in schema.names])
        for batch in table.iter_batches(_ROWS, use_threads=False):
            columns = [
                _values(column.cast(pa.timestamp("us", "UTC")) if heading in in_utc else column)
                for heading, column in zip(schema.names, batch.columns, strict=True)
            ]
            if is_flat and not header.of_posts:
                columns = [[_as_cell(value) for value in column] for column in columns]
            for values in zip(*columns, strict=True):
                row = dict(zip(names, values, strict=True))
                yield orjson.dumps(row if is_flat else _without_nulls(row), default=_as_json)
    except (pa.ArrowException, OSError, UnicodeError, orjson.JSONEncodeError) as error:
        cause = str(error).partition("\n")[0].rstrip(". ")
        raise StfiltersError(f"{name} is Parquet that is cut off or damaged ({cause}); fetch it again") from error


def _values(column: Any) -> list[Any]:
    plain = column.cast(_plain_type(column.type))
    if pa.types.is_timestamp(column.type):  # As ISO writes it, with no fraction of zeros.
        plain = pc.replace_substring_regex(pc.replace_substring(plain, " ", "T"), r"\.0+($|[Z+-])", r"\1")
    values: list[Any] = plain.to_pylist()
    mend = _map_mender(column.type)
    return [value and mend(value) for value in values] if mend else values


def _plain_type(kind: Any) -> Any:
    """The type with text for times and decimals, at any depth. A time keeps its offset, or its lack of one."""
    if any(is_kind(kind) for is_kind in _AS_TEXT):
        return pa.string()
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_plain_type(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_plain_type(kind.key_type), _plain_type(kind.item_type))
    if isinstance(kind, _LISTS):
        return pa.large_list(_plain_type(kind.value_type))
    return _plain_type(kind.value_type) if pa.types.is_dictionary(kind) else kind


def _map_mender(kind: Any) -> Callable[[Any], Any] | None:
    """What turns the maps in a value from lists of pairs into objects, if its type has any."""
    if pa.types.is_map(kind):
        mend = _map_mender(kind.item_type)
        return lambda pairs: {str(key): item and mend(item) if mend else item for key, item in pairs}
    if isinstance(kind, _LISTS) and (mend_item := _map_mender(kind.value_type)):
        return lambda items: [item and mend_item(item) for item in items]
    if pa.types.is_struct(kind) and (found := {part.name: m for part in kind if (m := _map_mender(part.type))}):
        return lambda parts: parts | {name: parts[name] and mend(parts[name]) for name, mend in found.items()}
    return None


def _without_nulls(row: Record) -> Record:
    """In a table of platforms' objects, each has a null for the fields of all the others."""
    return {name: value for name, value in row.items() if value is not None}


def _as_cell(value: object) -> object:
    return value if type(value) is list else _as_json(value) if type(value) is bytes else tables.cell_text(value)


def _as_json(value: object) -> str:
    """Binary is text where it is UTF-8, as old writers store every string, and otherwise Base64."""
    if not isinstance(value, bytes):
        return str(value)
    try:
        return value.decode()
    except UnicodeDecodeError:
        return base64.b64encode(value).decode()
