"""Files beside the input, such as gold data. A bad line would falsify the result, so it is fatal."""

from collections.abc import Collection, Iterator
from pathlib import Path

from stfilters.errors import BadRecord, StfiltersError
from stfilters.pipeline import Pipeline
from stfilters.records import Record
from stfilters.stream import columns, documents
from stfilters.stream.formats import OBJECTS, Header, read_batches
from stfilters.stream.lines import Batch
from stfilters.stream.options import Options
from stfilters.stream.processor import Processor
from stfilters.stream.rejection import is_error_record


def read_objects(path: Path | str, encoding: str | None = None) -> Iterator[Record]:
    """The objects of a JSON file as they are, or the rows of a table as `read_table` gives them."""
    return (record for _, record in numbered_objects(path, encoding))


def numbered_objects(path: Path | str, encoding: str | None = None) -> Iterator[tuple[int, Record]]:
    """As `read_objects`, each with the number of its line."""
    return _numbered(path, read_batches(str(path), Options(encoding=encoding), OBJECTS))


def read_table(
    path: Path | str, expect: Collection[str], encoding: str | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and cells of each row below the first that has a name in `expect`. Keys are in snake_case."""
    header = Header(expect, columns.snake_case, required=True)
    return _numbered(path, read_batches(str(path), Options(format="csv", encoding=encoding), header))


def read_posts(path: Path | str, *needs: str) -> Iterator[Record]:
    """The posts in a dump of any supported format, with the steps in `needs` done."""
    options = Options(on_error="fail")
    for outcome in map(Processor(options, Pipeline(needs=needs)), read_batches(str(path), options)):
        yield from (record for record in outcome.records if not is_error_record(record))
        for line, reason in outcome.faults:
            raise StfiltersError(f"{path}: line {line}: {reason}")


def _numbered(path: Path | str, batches: Iterator[Batch]) -> Iterator[tuple[int, Record]]:
    for batch in batches:
        for line, item in zip(*batch, strict=True):
            try:
                record = documents.parse(item)
            except BadRecord as error:
                raise StfiltersError(f"{path}: line {line}: {error}") from None
            if record is not None and not is_error_record(record):
                yield line, record
