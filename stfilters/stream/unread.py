"""`raw` in an earlier filter's record. It is most of the line and no stage reads it, so it can stay bytes."""

import orjson
from msgspec import DecodeError, Raw, json

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream import documents
from stfilters.stream.posts import is_resumable

_split = json.Decoder(dict[str, Raw]).decode  # It checks the syntax of each value, and builds none.


def parse_but_raw(line: bytes) -> Record | None:
    """The record, with `raw` ready to be written and nothing else. None if it needs a full reading, or an error."""
    try:
        fields = _split(line)
        raw, fields["raw"] = bytes(fields["raw"]), Raw(b"0")
        raw.decode()
        record = documents.parse(json.encode(fields))
    except (DecodeError, KeyError, RecursionError, UnicodeDecodeError, BadRecord):
        return None
    if not record or b"\n" in raw or not is_resumable(record):
        return None
    record["raw"] = orjson.Fragment(raw)
    return record
