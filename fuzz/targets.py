"""What must hold for any bytes at all: a result that keeps the record's invariants, or one of our own two errors.

The seeds are invented. An input that once failed joins them, and the tests replay them all.
"""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import orjson

from stfilters.api import annotate
from stfilters.clusters.paths import read_paths
from stfilters.errors import BadRecord, StfiltersError
from stfilters.formats import conll, markup
from stfilters.pipeline import ANNOTATE, Pipeline, default_stage
from stfilters.projection import pharaoh
from stfilters.records import Record, span_order
from stfilters.stream.options import Options
from stfilters.stream.processor import Processor
from stfilters.stream.readers import split_documents
from stfilters.timestamps import is_canonical, read_timestamp, zone_name

SEEDS = Path(__file__).parent / "seeds"


def load_stages() -> None:
    for name in ANNOTATE:
        default_stage(name)


def check_record(record: Record) -> None:
    text, spans = record["text"], record.get("spans", [])
    assert all(map(text.startswith, record.get("tokens", ()), record.get("offsets", ())))
    assert all(0 <= span["start"] < span["end"] <= len(text) for span in spans)
    assert all(text[span["start"] : span["end"]] == span["text"] for span in spans)


def read_dump(blocks: list[bytes], **options: str) -> bytes:
    settings = Options(**options)
    outcomes = map(Processor(settings, Pipeline(), encode=True), split_documents(iter(blocks), "dump", settings))
    return b"".join(outcome.lines for outcome in outcomes)


def dump(data: bytes) -> None:
    with suppress(StfiltersError):
        for record in map(orjson.loads, read_dump([data]).splitlines()):
            if record["steps"] != ["rejected"]:
                assert type(record["id"]) is str and type(record["text"]) is str
                assert record["created_at"] is None or is_canonical(record["created_at"])
    lines = data.count(b"\n") + (not data.endswith(b"\n") and bool(data))
    assert read_dump([data], format="jsonl").count(b"\n") == lines


def timestamp(data: bytes) -> None:
    text = data.decode(errors="replace")
    with suppress(BadRecord):
        assert is_canonical(read_timestamp(text, zone_name(text))[0])


def text(data: bytes) -> None:
    """The tokeniser, the time grammar and the gazetteer's matcher."""
    post = {"text": data.decode(errors="replace"), "created_at": "2015-05-13T14:30:00Z"}
    for record in annotate([post | {"lang": lang} for lang in ("en", "de", "bg")], on_error="fail"):
        check_record(record)
        assert record["spans"] == sorted(record["spans"], key=span_order)


def annotations(read: Callable[[bytes, str], object], data: bytes) -> None:
    with suppress(StfiltersError):
        for record in read(data, "file"):
            check_record(record)


def paths(data: bytes) -> None:
    with tempfile.NamedTemporaryFile(buffering=0) as file, suppress(StfiltersError):
        file.write(data)
        read_paths(Path(file.name))


def alignment(data: bytes) -> None:
    with suppress(BadRecord):
        pharaoh.parse(data.decode(errors="replace"))


TARGETS: dict[str, Callable[[bytes], None]] = {
    "dump": dump,
    "timestamp": timestamp,
    "text": text,
    "conll": partial(annotations, conll.read),
    "timeml": partial(annotations, markup.read_timeml),
    "spatialml": partial(annotations, markup.read_spatialml),
    "paths": paths,
    "alignment": alignment,
}
