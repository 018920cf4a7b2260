"""From any format in the tables to any other."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import PurePath

from stfilters.errors import BadRecord, StfiltersError
from stfilters.formats import READERS, WRITERS
from stfilters.pipeline import Pipeline
from stfilters.records import Record


def format_by_suffix(names: Iterable[str]) -> str | None:
    suffixes = {suffix.lower() for name in names for suffix in PurePath(name).suffixes}
    return next((name for name, reader in READERS.items() if suffixes.intersection(reader.suffixes)), None)


def read(source: str, files: Iterable[tuple[str, bytes]], lang: str | None = None) -> Iterator[Record]:
    """The records in files, each given as its name and its content."""
    reader = import_module(f"stfilters.formats.{READERS[source].module}")
    for name, content in files:
        for record in reader.read(content, name):
            yield {"id": None, "lang": lang, "created_at": None, "geo": None} | record


def prepared(records: Iterable[Record], target: str) -> Iterator[Record]:
    """The records that `read` gave, after the steps that the target format needs."""
    for result in Pipeline(needs=WRITERS[target].needs).run(list(records)):
        if isinstance(result, BadRecord):
            raise StfiltersError(str(result))
        yield result


def write(target: str, records: Iterable[Record]) -> Iterable[str]:
    module = import_module(f"stfilters.formats.{WRITERS[target].module}")
    lines: Iterable[str] = getattr(module, WRITERS[target].function)(records)
    return lines
