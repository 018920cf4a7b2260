"""One run of a command: its input, its output, and the account of what was read, written and rejected."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import orjson

from stfilters.errors import StfiltersError
from stfilters.outputs import compression, format_for, is_stream
from stfilters.pipeline import Pipeline
from stfilters.records import Record, Stage, is_error_record
from stfilters.stream import signals
from stfilters.stream.console import Console
from stfilters.stream.machine import default_jobs
from stfilters.stream.options import Options
from stfilters.stream.output import Write, encode_lines, line_writer
from stfilters.stream.processor import Outcome, Processor
from stfilters.stream.readers import OBJECTS, posts_header, read_chunks
from stfilters.stream.sources import STDIN, Chunk, describe
from stfilters.stream.tables import Header

if TYPE_CHECKING:
    from stfilters.stream.bookmarks import Bookmark
    from stfilters.stream.export import Export
    from stfilters.stream.resume import Resume, State

Task = TypeVar("Task")
Done = TypeVar("Done")

_FAULTS_SHOWN = 5


class Stats:
    """The counts for `--stats`."""

    def __init__(self) -> None:
        self.read = self.written = self.bad = self.ignored = 0
        self._languages: Counter[str] = Counter()
        self._started = time.monotonic()

    def add(self, outcome: Outcome) -> None:
        self.read += outcome.read
        self.bad += len(outcome.faults)
        self.ignored += outcome.ignored
        self._languages += outcome.languages

    def summary(self, command: str, complete: bool) -> Record:
        seconds = time.monotonic() - self._started
        return {
            "command": command,
            "complete": complete,
            "read": self.read,
            "written": self.written,
            "bad": self.bad,
            "ignored": self.ignored,
            "by_language": dict(self._languages.most_common()),
            "seconds": round(seconds, 3),
            "cpu_seconds": round(sum(os.times()[:4]), 3),  # With that of the workers, which have ended by now.
            "posts_per_second": round(self.read / seconds, 1),
        }


@contextmanager
def open_run(command: str, options: Options) -> Iterator["Run"]:
    """A run, with its output file in place and its `--stats` written once the block ends."""
    console, stats = Console(command, options.quiet), Stats()
    failure = None
    with ExitStack() as outer:
        format_for(options.stats, ["jsonl"])
        # Opened first, so that a wrong path shows before the work and not after it.
        write_stats = outer.enter_context(line_writer(options.stats)) if options.stats else None
        try:
            with ExitStack() as lasting, ExitStack() as resources, closing(console):
                yield Run(command, options, console, stats, resources, lasting)
        except BaseException as error:
            failure = error
        if write_stats:
            write_stats(orjson.dumps(stats.summary(command, complete=failure is None)) + b"\n")
    if failure:
        raise failure
    if stats.bad:
        console.warn(f"rejected {stats.bad:,} line{'s' * (stats.bad > 1)} in all")


class Run:
    """A filter calls `filter`. Other commands take `posts`, `batches` or `objects`, and then `write`."""

    def __init__(
        self, command: str, options: Options, console: Console, stats: Stats, resources: ExitStack, lasting: ExitStack
    ) -> None:
        """What is `lasting` stays open after `close_output`."""
        self._command = command
        self._lasting = lasting
        self._resume: Resume | None = None
        self.options = options
        self.stats = stats
        self.warn = console.warn
        self.progress = console.progress
        self._console = console
        self._resources = resources
        self._output: Write | None = None
        self.export: Export | None = None
        self._in_place = False
        self._warned: set[str] = set()

    def output_format(self, *formats: str, exports: Sequence[str] = ()) -> str:
        """The first format that the name of `-o` allows. A command asks before it starts its work.

        It writes the `formats` itself. For one of the `exports` it writes records, and `export` makes them a table.
        """
        chosen = format_for(self.options.output, [*formats, *exports])
        if chosen in exports and self.options.resume:
            cure = f"write JSON lines, and then run stfilters convert on those with -o {self.options.output}"
            raise StfiltersError(f"--resume adds to its output, which a table has no room for; {cure}")
        if chosen in exports:
            from stfilters.stream.export import open_export

            self.export = self._output = self._resources.enter_context(open_export(chosen, self.options, self.warn))
        return chosen

    def resume(self, state: "State | None" = None, question: str = "") -> "Resume | None":
        """The file of `--resume`, which the first call opens. It serves one command, with one `question`."""
        if self.options.resume and not self._resume:
            from stfilters.stream.resume import open_resume

            for name in self.options.files or (STDIN,):
                if is_stream(Path(name)) and not Path(name).is_dir():
                    raise StfiltersError(f"--resume cannot come back to {describe(name)}; name the files themselves")
            command = f"{self._command} {question}".rstrip()
            opened = open_resume(self.options.resume, command, self.options.output, state, self.warn)
            self._resume = self._lasting.enter_context(opened)
            self._output = self._resume.appender
        return self._resume

    def committer(self, state: "State") -> Callable[[], None]:
        """What commits this state, and with it the file of `--resume`. A command asks before it reads or writes."""
        return (self.resume(state) or state).commit

    def filter(self, pipeline: Pipeline) -> None:
        """Write each batch as soon as it has been through the pipeline."""
        self.sift(Processor(self.options, pipeline, encode=True, passes_raw=True), attrgetter("lines"))

    def sift(
        self,
        processor: Processor,
        lines_of: Callable[[Outcome], bytes | bytearray],
        memory: Callable[[], dict[str, bytes]] = dict,
    ) -> None:
        """As `filter`, where the lines to write are chosen from each outcome in its turn.

        `memory` gives what that has added to all that later choices depend on, for `--resume` to keep.
        """
        resume, write = self.resume(), self._writer()
        for outcome in self._outcomes(processor):
            write(lines_of(outcome))
            self.stats.written += outcome.kept
            if resume:
                resume.commit(memory())

    def batches(
        self,
        *needs: str,
        templates: bool = False,
        plain_text: bool = False,
        files: Sequence[str] = (),
        only: Callable[[Record], bool] | None = None,
        anew: Sequence[Stage] = (),
        lenient: bool = False,
    ) -> Iterator[list[Record]]:
        """The posts as they arrive, with the steps in `needs` done, and with error records in their places.

        `templates` lets those through as well, and `plain_text` reads a file that is no dump as text. `files` are read
        in place of the ones on the command line. `only`, `anew` and `lenient` are as for a `Pipeline`.
        """
        options = self.options._replace(files=tuple(files) or self.options.files, plain_text=plain_text)
        pipeline = Pipeline((), needs, options.timezone, only, anew, options.careful, lenient)
        processor = Processor(options, pipeline, templates=templates)
        return (outcome.records for outcome in self._outcomes(processor))

    def posts(
        self,
        *needs: str,
        forward_errors: bool = False,
        templates: bool = False,
        plain_text: bool = False,
        files: Sequence[str] = (),
    ) -> Iterator[Record]:
        """As `batches`, one by one. Error records go to the output, or are left out."""
        for records in self.batches(*needs, templates=templates, plain_text=plain_text, files=files):
            if forward_errors:
                self.write(record for record in records if is_error_record(record))
            yield from (record for record in records if not is_error_record(record))

    def objects(self) -> Iterator[Record]:
        """The JSON objects or table rows as they are, less the error records."""
        for outcome in self._outcomes(Processor(self.options, None), OBJECTS):
            yield from (record for record in outcome.records if not is_error_record(record))

    def write(self, lines: Iterable[Record | str]) -> None:
        if self.export:
            self.stats.written += self.export.add(lines)
            return
        write = self._writer()
        for chunk in encode_lines(lines):
            write(chunk)
            self.stats.written += chunk.count(b"\n")

    def follow(
        self,
        batches: Iterable[list[Record]],
        answer: Callable[[list[Record]], Iterable[Record]],
        commit: Callable[[], None],
    ) -> None:
        """Write the `answer` to each batch, and `commit` it once it is in the output for good.

        Plain lines, and all with `--resume`, go straight into the file of `-o`. Any other file is whole only when it is
        closed, so there the caller commits after `close_output`, and a signal closes it too.
        """
        path = self.options.output
        self._in_place = bool(self._resume) or not (self.export or (path and compression(path)))
        if self._in_place:
            for batch in batches:
                self.write(answer(batch))
                commit()
            return
        try:
            for batch in batches:
                with signals.postponed():
                    self.write(answer(batch))
        except signals.Stopped:
            self.close_output()
            commit()
            raise

    def close_output(self) -> None:
        """Put the file of `-o` in its place now. Nothing can be read or written after this."""
        self._resources.close()

    def _writer(self) -> Write:
        if self._output is None:
            self._output = self._resources.enter_context(line_writer(self.options.output, self._in_place))
        return self._output

    def _outcomes(self, processor: Processor, header: Header | None = None) -> Iterator[Outcome]:
        def work(task: "tuple[str, Chunk, Bookmark | None]") -> "tuple[str, Outcome, Bookmark | None]":
            return task[0], processor(task[1]), task[2]

        names = processor.options.files or (STDIN,)
        header = header or posts_header(processor.options.text_field)
        if processor.takes_templates and header.complaint:
            header = header._replace(complaint=f"{header.complaint}; templates must be JSON lines")
        tasks: Iterator[tuple[str, Chunk, Bookmark | None]]
        if resume := self._resume:
            tasks = resume.bookmarks([self.options.output]).unread(names, processor.options, header)
        else:
            read = partial(read_chunks, options=processor.options, header=header, warn=self.warn)
            tasks = ((name, chunk, None) for name in names for chunk in read(name))
        for name, outcome, mark in self._shared_out(work, tasks, processor):
            if resume and mark:
                resume.advance(mark)
            # An outcome that ends at a fault is only a part of its chunk, and a bookmark can only follow a whole one.
            if not (resume and outcome.faults and self.options.on_error == "fail"):
                yield outcome
            self._account("" if name == STDIN else f"{name}: ", outcome)
        self._console.close()

    def _shared_out(self, work: Callable[[Task], Done], tasks: Iterator[Task], processor: Processor) -> Iterator[Done]:
        """`map(work, tasks)`, in as many processes as `--jobs` says, or as the input and the machine suggest."""
        if not (jobs := self.options.jobs):
            # This shows what work there is, and opens the models, which the workers then share.
            yield from map(work, islice(tasks, 1))
            jobs = default_jobs(processor.options.files or (STDIN,)) if processor.gains_from_workers else 1
        if jobs == 1:
            yield from map(work, tasks)
        else:
            from stfilters.stream.workers import ordered_map

            yield from self._resources.enter_context(closing(ordered_map(work, tasks, jobs)))

    def _account(self, place: str, outcome: Outcome) -> None:
        still_shown = max(_FAULTS_SHOWN - self.stats.bad, 0)
        self.stats.add(outcome)
        self._console.advance(outcome.read)
        for kind in sorted(outcome.warnings.keys() - self._warned):
            self._warned.add(kind)
            self.warn(place + outcome.warnings[kind])
        for line, reason in outcome.faults[:still_shown]:
            if self.options.on_error == "fail":
                raise StfiltersError(f"{place}line {line}: {reason}")
            self.warn(f"{place}line {line}: {reason}")
