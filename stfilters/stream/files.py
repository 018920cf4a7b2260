"""Files beside the input, such as gold data. A bad line would falsify the result, so it is fatal."""

from collections.abc import Iterator
from pathlib import Path

from stfilters.errors import StfiltersError
from stfilters.pipeline import Pipeline
from stfilters.records import Record
from stfilters.stream.formats import read_batches
from stfilters.stream.options import Options
from stfilters.stream.processor import Processor
from stfilters.stream.rejection import is_error_record

_OPTIONS = Options(on_error="fail")


def read_objects(path: Path | str) -> Iterator[Record]:
    """The JSON objects in a file, as they are."""
    return _read(str(path), None)


def read_posts(path: Path | str, *needs: str) -> Iterator[Record]:
    """The posts in a dump of any supported format, with the steps in `needs` done."""
    return _read(str(path), Pipeline(needs=needs))


def _read(name: str, pipeline: Pipeline | None) -> Iterator[Record]:
    for outcome in map(Processor(_OPTIONS, pipeline), read_batches(name, _OPTIONS)):
        yield from (record for record in outcome.records if not is_error_record(record))
        for line, reason in outcome.faults:
            raise StfiltersError(f"{name}: line {line}: {reason}")
