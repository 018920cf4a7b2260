"""A command's records as the table that `-o` names. Every command that writes records comes through here."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import cast

import orjson

from stfilters import formats
from stfilters.errors import StfiltersError
from stfilters.formats.tables import Layout, Table
from stfilters.outputs import STDOUT
from stfilters.pipeline import ANNOTATE
from stfilters.records import Record, is_error_record, is_template
from stfilters.stream.console import Warn
from stfilters.stream.options import Options
from stfilters.stream.output import line_writer

_BATCH = 1024
_ALL_STEPS = frozenset(ANNOTATE)


class Export:
    """It takes records, or is called with them as JSON lines. Posts first get the steps that the columns need."""

    def __init__(self, table: Table, layout: Layout, options: Options) -> None:
        self.layout = layout
        self._table = table
        self._options = options

    def __call__(self, lines: bytes | bytearray) -> None:
        self.add(map(orjson.loads, io.BytesIO(lines)))

    def add(self, records: Iterable[Record | str]) -> int:
        """Returns how many there were."""
        count, rest = 0, cast(Iterator[Record], iter(records))
        while batch := list(islice(rest, _BATCH)):
            lacking = [at for at, record in enumerate(batch) if _lacks_steps(record)]
            posts = [batch[at] for at in lacking]
            annotated = formats.prepared(posts, ANNOTATE, self._options.timezone, self._options.careful)
            for at, post in zip(lacking, annotated, strict=False):
                batch[at] = post
            self._table.add(batch)
            count += len(batch)
        return count


@contextmanager
def open_export(target: str, options: Options, warn: Warn) -> Iterator[Export]:
    """A missing library shows at once. The file takes its place when the block ends, unless that fails."""
    table_class = formats.table_class(target)
    if formats.TABLES[target].is_binary and options.output in (None, STDOUT) and sys.stdout and sys.stdout.isatty():
        raise StfiltersError(f"{target} is not for a terminal; name a file, as in -o results.{target}")
    with line_writer(options.output) as write, ExitStack() as resources:
        layout = Layout(warn)
        table = table_class(write, layout, resources)
        yield Export(table, layout, options)
        table.finish()


def _lacks_steps(record: Record) -> bool:
    return not (is_template(record) or is_error_record(record) or _ALL_STEPS.issubset(record.get("steps", ())))
