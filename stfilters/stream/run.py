"""One run of a command: its input, its output, and the account of what was rejected."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from types import TracebackType

from stfilters.errors import StfiltersError
from stfilters.pipeline import Pipeline
from stfilters.records import Record
from stfilters.stream.console import Console
from stfilters.stream.formats import read_batches
from stfilters.stream.lines import Batch
from stfilters.stream.options import Options
from stfilters.stream.output import Write, encode_lines, open_output
from stfilters.stream.processor import Fault, Outcome, Processor
from stfilters.stream.rejection import is_error_record
from stfilters.stream.sources import STDIN

_FAULTS_SHOWN = 5


class Run:
    """A context manager. A filter calls `filter`; other commands take `posts` or `objects`, and then `write`."""

    def __init__(self, command: str, options: Options) -> None:
        self.options = options
        self.rejected = 0
        self._console = Console(command, options.quiet)
        self._resources = ExitStack()
        self._output: Write | None = None

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self._console.close()
        self._resources.__exit__(kind, error, None)
        if error is None and self.rejected:
            self.warn(f"rejected {self.rejected:,} line{'s' * (self.rejected > 1)} in all")

    def filter(self, pipeline: Pipeline) -> None:
        """Write each batch as soon as it has been through the pipeline."""
        write = self._writer()
        for outcome in self._outcomes(Processor(self.options, pipeline, encode=True)):
            write(outcome.lines)

    def posts(self, *needs: str, forward_errors: bool = False) -> Iterator[Record]:
        """The posts, with the steps in `needs` done. Error records go to the output, or are left out."""
        for outcome in self._outcomes(Processor(self.options, Pipeline(needs=needs))):
            if forward_errors:
                self.write(record for record in outcome.records if is_error_record(record))
            yield from (record for record in outcome.records if not is_error_record(record))

    def objects(self) -> Iterator[Record]:
        """The JSON objects as they are, less the error records."""
        for outcome in self._outcomes(Processor(self.options, None)):
            yield from (record for record in outcome.records if not is_error_record(record))

    def write(self, lines: Iterable[Record | str]) -> None:
        write = self._writer()
        for chunk in encode_lines(lines):
            write(chunk)

    def model_path(self) -> Path:
        """Where a training command is to put its model."""
        import click

        if self.options.output is None:
            raise click.UsageError("Name the model file with -o FILE.")
        return self.options.output

    def warn(self, message: str) -> None:
        self._console.warn(message)

    def _writer(self) -> Write:
        if self._output is None:
            self._output = self._resources.enter_context(open_output(self.options.output))
        return self._output

    def _outcomes(self, processor: Processor) -> Iterator[Outcome]:
        def work(task: tuple[str, Batch]) -> tuple[str, Outcome]:
            return task[0], processor(task[1])

        names = self.options.files or (STDIN,)
        tasks = ((name, batch) for name in names for batch in read_batches(name, self.options))
        if self.options.jobs == 1:
            results: Iterator[tuple[str, Outcome]] = map(work, tasks)
        else:
            from stfilters.stream.workers import ordered_map

            results = self._resources.enter_context(closing(ordered_map(work, tasks, self.options.jobs)))
        for name, outcome in results:
            yield outcome
            self._console.advance(outcome.size)
            for fault in outcome.faults:
                self._reject(name, fault)
        self._console.close()

    def _reject(self, name: str, fault: Fault) -> None:
        message = f"{'' if name == STDIN else f'{name}: '}line {fault.line}: {fault.reason}"
        self.rejected += 1
        if self.options.on_error == "fail":
            raise StfiltersError(message)
        if self.rejected <= _FAULTS_SHOWN:
            self.warn(message)
