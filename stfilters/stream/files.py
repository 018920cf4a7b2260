"""Files beside the input, such as gold data. A bad line would falsify the result, so it is fatal."""

from collections.abc import Collection, Iterator
from pathlib import Path

from stfilters.errors import BadRecord, StfiltersError
from stfilters.records import Record, is_error_record
from stfilters.stream import columns, documents
from stfilters.stream.formats import read_batches
from stfilters.stream.options import Options
from stfilters.stream.tables import Header

# For a table of anything at all, such as a knowledge base.
OBJECTS = Header(("event_id", "id", "text"), columns.snake_case, complaint=None)


def read_objects(path: Path | str, encoding: str | None = None, option: str = "--encoding") -> Iterator[Record]:
    """The objects of a JSON file as they are, or the rows of a table as `read_table` gives them.

    `option` is the one that gives this file's encoding, for messages.
    """
    return (record for _, record in _read(str(path), Options(encoding=encoding), OBJECTS, option))


def read_table(
    path: Path | str, expect: Collection[str], encoding: str | None = None, option: str = "--encoding"
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and cells of each row below the first that has a name in `expect`. Keys are in snake_case."""
    header = Header(expect, columns.snake_case, f"has no column named {' or '.join(expect)} (found: {{}})")
    return _read(str(path), Options(format="csv", encoding=encoding), header, option)


def _read(name: str, options: Options, header: Header, option: str) -> Iterator[tuple[int, Record]]:
    try:
        for batch in read_batches(name, options, header):
            for line, item in zip(*batch, strict=True):
                try:
                    record = documents.parse(item)
                except BadRecord as error:
                    raise StfiltersError(f"{name}: line {line}: {error}") from None
                if record is not None and not is_error_record(record):
                    yield line, record
    except StfiltersError as error:
        raise StfiltersError(str(error).replace("--encoding", option)) from error
