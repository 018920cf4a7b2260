"""Files beside the input, such as gold data. A bad line would falsify the result, so it is fatal."""

from collections.abc import Collection, Iterator
from pathlib import Path

from stfilters.cells import bare
from stfilters.errors import BadRecord, StfiltersError
from stfilters.records import Record, is_error_record
from stfilters.stream import documents
from stfilters.stream.formats import read_chunks
from stfilters.stream.options import Options
from stfilters.stream.tables import Header
from stfilters.text.headings import other_headings

_FIELDS = {bare(name): name for name in ("event_id", "id", "text", "translation", "alignment")}

# For a table of anything at all, such as a knowledge base. A heading that is no field of a record stays as it is.
OBJECTS = Header(("event_id", "id", "text", "event"), lambda name: _FIELDS.get(bare(name), name), complaint=None)


def read_objects(path: Path | str, encoding: str | None = None, option: str = "--encoding") -> Iterator[Record]:
    """The objects of a JSON file as they are, or the rows of a table.

    `option` is the one that gives this file's encoding, for messages.
    """
    header = OBJECTS._replace(expect=(*OBJECTS.expect, *other_headings("event_id")))
    return (record for _, record in _read(str(path), Options(encoding=encoding), header, option))


def read_table(
    path: Path | str, expect: Collection[str], encoding: str | None = None, option: str = "--encoding"
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and cells of each row below the first that has a name in `expect`, by their headings."""
    header = Header(expect, str, f"has no column named {' or '.join(list(expect)[:3])} (found: {{}})")
    blank: dict[str, str] = {}
    for line, row in _read(str(path), Options(format="csv", encoding=encoding), header, option):
        blank |= dict.fromkeys(row, "")  # Some programs end a row at its last filled cell.
        yield line, blank | row


def _read(name: str, options: Options, header: Header, option: str) -> Iterator[tuple[int, Record]]:
    try:
        for chunk in read_chunks(name, options, header):
            for line, item in zip(*chunk, strict=True):
                try:
                    record = documents.parse(item)
                except BadRecord as error:
                    raise StfiltersError(f"{name}: line {line}: {error}") from None
                if record is not None and not is_error_record(record):
                    yield line, record
    except StfiltersError as error:
        raise StfiltersError(str(error).replace("--encoding", option)) from error
