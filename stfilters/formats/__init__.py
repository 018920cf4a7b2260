"""Other tools' formats, and converting between them. Each has a row in the tables here.

conll      a token and its tag on each line
markup     TimeML and SpatialML
exports    CSV and GeoJSON
workbook   Excel
arrow      Parquet, and Arrow tables
terminal   spans in colour
rows       results as flat rows, for the last four and for the report
tables     one row for each post or incident: the columns, and what the formats of such a table share
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from stfilters.errors import BadRecord, StfiltersError, missing_extra
from stfilters.formats.tables import CurrentTemplates, Table
from stfilters.pipeline import ANNOTATE, Pipeline
from stfilters.records import Record, is_template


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


class TableFormat(NamedTuple):
    """The module has a `tables.Table` of this name."""

    module: str
    name: str
    is_binary: bool = False
    extra: str | None = None  # the one that brings its library


READERS = {
    "conll": InputFormat("conll", (".conll", ".bio", ".iob", ".iob2", ".conllu")),
    "timeml": InputFormat("markup", (".tml",), "read_timeml"),
    "spatialml": InputFormat("markup", function="read_spatialml"),
}

WRITERS = {
    "conll": OutputFormat("conll", needs=("tokenize",)),
    "timeml": OutputFormat("markup", function="write_timeml"),
    "csv": OutputFormat("exports", ANNOTATE, templates=True, function="write_csv"),
    "csv-spans": OutputFormat("exports", ANNOTATE, function="write_span_csv"),
    "terminal": OutputFormat("terminal", ANNOTATE, templates=True),
}

TABLES = {
    "csv-wide": TableFormat("exports", "WideCsv"),
    "geojson": TableFormat("exports", "GeoJson"),
    "xlsx": TableFormat("workbook", "Xlsx", is_binary=True),
    "parquet": TableFormat("arrow", "Parquet", is_binary=True, extra="parquet"),
}


def table_class(target: str) -> type[Table]:
    form = TABLES[target]
    try:
        table: type[Table] = getattr(import_module(f"stfilters.formats.{form.module}"), form.name)
    except ImportError:
        if form.extra:
            raise missing_extra(f"writing {form.name}", form.extra) from None
        raise
    return table


def format_by_suffix(names: Iterable[str]) -> str | None:
    suffixes = {suffix.lower() for name in names for suffix in PurePath(name).suffixes}
    return next((name for name, reader in READERS.items() if suffixes.intersection(reader.suffixes)), None)


def read(source: str, files: Iterable[tuple[str, bytes]], lang: str | None = None) -> Iterator[Record]:
    """The records in files, each given as its name and its content."""
    reader = import_module(f"stfilters.formats.{READERS[source].module}")
    for name, content in files:
        for record in getattr(reader, READERS[source].function)(content, name):
            yield {"id": None, "lang": lang, "created_at": None, "geo": None} | record


def prepared(
    records: Iterable[Record], needs: tuple[str, ...], timezone: str | None = None, careful: bool = False
) -> Iterator[Record]:
    """Posts after the steps that a format needs."""
    for result in Pipeline(needs=needs, timezone=timezone, careful=careful).run(list(records)):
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
    with ExitStack() as resources:
        templates = CurrentTemplates(resources)
        for record in records:
            if is_template(record):
                templates.add(record)
            else:
                yield record
        yield from templates
