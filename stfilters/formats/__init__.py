"""Other tools' formats, and converting between them. Each has a row in the tables here.

conll      a token and its tag on each line
markup     TimeML and SpatialML
exports    CSV and GeoJSON
terminal   spans in colour
rows       results as flat rows, for the last two and for the report
"""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import PurePath
from tempfile import TemporaryFile
from typing import NamedTuple

import orjson

from stfilters.errors import BadRecord, StfiltersError, no_room
from stfilters.pipeline import ANNOTATE, Pipeline
from stfilters.records import Record, event_id_of, is_template, is_withdrawn


class InputFormat(NamedTuple):
    """The module has, by the name in `function`, `read(content: bytes, name: str) -> Iterator[Record]`."""

    module: str
    suffixes: tuple[str, ...] = ()  # files so named need no --from
    function: str = "read"


class OutputFormat(NamedTuple):
    """The module has, by the name in `function`, `write(records: Iterable[Record]) -> Iterator[str]`."""

    module: str
    needs: tuple[str, ...] = ()  # the steps that posts must have been through
    templates: bool = False  # whether it takes templates as well as posts
    function: str = "write"


READERS = {
    "conll": InputFormat("conll", (".conll", ".bio", ".iob", ".iob2", ".conllu")),
    "timeml": InputFormat("markup", (".tml",), "read_timeml"),
    "spatialml": InputFormat("markup", function="read_spatialml"),
}

WRITERS = {
    "conll": OutputFormat("conll", needs=("tokenize",)),
    "timeml": OutputFormat("markup", function="write_timeml"),
    "geojson": OutputFormat("exports", ANNOTATE, templates=True, function="write_geojson"),
    "csv": OutputFormat("exports", ANNOTATE, templates=True, function="write_csv"),
    "csv-spans": OutputFormat("exports", ANNOTATE, function="write_span_csv"),
    "terminal": OutputFormat("terminal", ANNOTATE, templates=True),
}


def format_by_suffix(names: Iterable[str]) -> str | None:
    suffixes = {suffix.lower() for name in names for suffix in PurePath(name).suffixes}
    return next((name for name, reader in READERS.items() if suffixes.intersection(reader.suffixes)), None)


def read(source: str, files: Iterable[tuple[str, bytes]], lang: str | None = None) -> Iterator[Record]:
    """The records in files, each given as its name and its content."""
    reader = import_module(f"stfilters.formats.{READERS[source].module}")
    for name, content in files:
        for record in getattr(reader, READERS[source].function)(content, name):
            yield {"id": None, "lang": lang, "created_at": None, "geo": None} | record


def prepared(records: Iterable[Record], target: str) -> Iterator[Record]:
    """The records that `read` gave, after the steps that the target format needs."""
    for result in Pipeline(needs=WRITERS[target].needs).run(list(records)):
        if isinstance(result, BadRecord):
            raise StfiltersError(str(result))
        yield result


def write(target: str, records: Iterable[Record]) -> Iterable[str]:
    module = import_module(f"stfilters.formats.{WRITERS[target].module}")
    records = _current(records) if WRITERS[target].templates else records
    lines: Iterable[str] = getattr(module, WRITERS[target].function)(records)
    return lines


def _current(records: Iterable[Record]) -> Iterator[Record]:
    """The posts as they come, and then each event's last template, unless it was taken back. Those wait on disk."""
    offsets: dict[str | int, int | None] = {}
    with TemporaryFile() as waiting:
        for number, record in enumerate(records):
            if not is_template(record):
                yield record
                continue
            offsets[event_id_of(record) or number] = None if is_withdrawn(record) else waiting.tell()
            try:
                waiting.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
            except OSError as error:
                raise no_room("the templates", error.strerror) from error
        for offset in offsets.values():
            if offset is not None:
                waiting.seek(offset)
                yield orjson.loads(waiting.readline())
