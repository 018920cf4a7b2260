"""All that happens to one chunk, from documents to finished records and error records. It is a worker's part."""

import gc
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import orjson

from stfilters.errors import BadRecord, StfiltersError
from stfilters.pipeline import ANNOTATE, Pipeline
from stfilters.records import REJECTED, TAGGER_LABELS, UNDETERMINED, Record, is_error_record, is_template
from stfilters.stream import documents, fields, platforms
from stfilters.stream.options import Options
from stfilters.stream.platforms.post import Complaint, Notice
from stfilters.stream.posts import Normaliser, check_depth, is_ours
from stfilters.stream.sources import EXCERPT, Chunk, Item, Unreadable

Result = Record | BadRecord

_MAX_INPUT = 1_000_000
_RAW, _STEPS = b',"raw":{"', b',"steps":["'  # as a filter writes them
# Only ahead of any nested object: in there, an id is a user's or a place's.
_LEADING_ID = re.compile(rb'\s*\{[^{\[]{0,1000}?"id"\s*:\s*(?:"([\w.:/-]{1,200})"|(\d{1,40})\s*[,}])')


class Fault(NamedTuple):
    line: int
    reason: str


@dataclass
class Outcome:
    """What became of a chunk. Under `--on-error fail` it ends at the first fault."""

    records: list[Record] = field(default_factory=list)
    lines: bytearray = field(default_factory=bytearray)  # The records as JSON, in place of `records`, if asked for.
    faults: list[Fault] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)
    languages: Counter[str] = field(default_factory=Counter)
    read: int = 0  # Posts, good or bad.
    ignored: int = 0  # Blank lines and notices.
    kept: int = 0  # The records in `records` or `lines`.


@contextmanager
def collector_paused() -> Iterator[None]:
    """Records hold no cycles, yet Python's collector would walk each chunk many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Processor:
    """Without a `pipeline`, documents are only parsed, and need not be posts. With `templates`, those pass too.

    With `passes_raw`, nothing looks into a record's `raw` before it is encoded.
    """

    def __init__(
        self,
        options: Options,
        pipeline: Pipeline | None,
        *,
        encode: bool = False,
        templates: bool = False,
        passes_raw: bool = False,
    ) -> None:
        self._passes_raw = passes_raw
        self.options = options
        self._pipeline = pipeline
        self._encode = encode
        self.takes_templates = templates
        self._normaliser = Normaliser(options)

    @collector_paused()
    def __call__(self, chunk: Chunk) -> Outcome:
        origins, results, posts = self._read(chunk)
        outcome = Outcome(warnings=self._normaliser.warnings())
        if self._pipeline:
            outcome.languages = self._run(self._pipeline, results, posts)
            outcome.warnings |= self._pipeline.warnings
            if warning := self._pipeline.language_warning(self.options.lang):
                outcome.warnings["lang"] = warning
        results.reverse()
        for at in origins:
            result = results.pop()  # So that it is freed while it is still in the CPU cache.
            outcome.read += 1
            if fault := result if isinstance(result, BadRecord) else self._keep(outcome, result):
                self._reject(outcome, fault, chunk.numbers[at], chunk.items[at])
                if outcome.faults and self.options.on_error == "fail":
                    break
        return outcome

    @property
    def gains_from_workers(self) -> bool:
        """Judged by the chunks so far. A stage other than ours may run a program of its own, or fill the memory.

        Records cost about as much to send back as to tokenise, so those gain only where they are tagged.
        """
        steps = self._pipeline.steps_used if self._pipeline else set()
        return steps.issubset(ANNOTATE) and (self._encode or not steps.isdisjoint(TAGGER_LABELS))

    def outcomes(self, chunks: Iterable[Chunk], place: str) -> Iterator[Outcome]:
        """For callers other than a `Run`. Under `--on-error fail`, the first fault raises, as being in this `place`."""
        for outcome in map(self, chunks):
            yield outcome
            if outcome.faults and self.options.on_error == "fail":
                raise StfiltersError("{} {}: {}".format(place, *outcome.faults[0]))

    def _run(self, pipeline: Pipeline, results: list[Result], posts: list[int]) -> Counter[str]:
        """Put the pipeline's results in the places of the posts, and count their languages if that is wanted."""
        finished = pipeline.run(cast(list[Record], [results[at] for at in posts]))
        for at, result in zip(posts, finished, strict=True):
            results[at] = result
        counted = finished if self.options.stats else []
        return Counter(post.get("lang") or UNDETERMINED for post in counted if type(post) is dict)

    def _read(self, chunk: Chunk) -> tuple[list[int], list[Result], list[int]]:
        """For each result, the position of the item that it came from; the results; and the positions of the posts."""
        origins: list[int] = []
        results: list[Result] = []
        posts: list[int] = []
        for at, item in enumerate(chunk.items):
            try:
                found = self._records(item)
            except BadRecord as error:
                found = [error.with_traceback(None)]
            for result in found:
                if type(result) is dict and "text" in result and not is_error_record(result):
                    posts.append(len(results))
                origins.append(at)
                results.append(result)
        return origins, results, posts

    def _records(self, item: Item) -> list[Result]:
        if (document := self._parse(item)) is None:
            return [Notice("not a post: a blank line")]
        if not self._pipeline or (self.takes_templates and is_template(document)):
            return [document]
        if "steps" in document and is_ours(document):
            return [document if is_error_record(document) else self._normaliser.resume(document)]
        if platforms.KEYS.isdisjoint(document):
            return [self._normaliser.adopt(document)]
        is_post = type(document.get(self.options.text_field or "text")) is str
        members = [document] if is_post else platforms.members(document)
        if len(members) == 1:
            return [self._normaliser.adopt_member(members[0])]
        if members and self.options.format == "jsonl":
            raise BadRecord(f"{len(members)} posts on one line; to read pages, leave out --format jsonl")
        return [self._adopt(member) for member in members] or [Notice("not a post: a platform's notice")]

    def _parse(self, item: Item) -> Record | None:
        if self._passes_raw and type(item) is bytes and _RAW in item and _STEPS in item:
            from stfilters.stream.unread import parse_but_raw

            return parse_but_raw(item) or documents.parse(item)
        return documents.parse(item)

    def _adopt(self, member: Record) -> Result:
        try:
            return self._normaliser.adopt_member(member)
        except BadRecord as error:
            return error.with_traceback(None)

    def _keep(self, outcome: Outcome, record: Record) -> BadRecord | None:
        try:
            if self._encode:
                # Copied at once: each line comes in a buffer of several KiB, which the next one can then reuse.
                outcome.lines += orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
            else:
                check_depth(record)
                outcome.records.append(record)
        except BadRecord as error:
            return error.with_traceback(None)
        except orjson.JSONEncodeError as error:
            return BadRecord(f"cannot be written as JSON ({error})")
        outcome.kept += 1
        return None

    def _reject(self, outcome: Outcome, fault: BadRecord, line: int, item: Item) -> None:
        if isinstance(fault, Complaint):
            outcome.warnings.setdefault("platform", f"line {line}: {fault}")
        if isinstance(fault, Notice):
            outcome.read -= 1
            outcome.ignored += 1
            is_answered = self.options.format == "jsonl" and self.options.on_error != "skip"
        else:
            outcome.faults.append(Fault(line, str(fault)))
            is_answered = self.options.on_error == "emit"
        if is_answered:
            self._keep(outcome, error_record(str(fault), line, item, _id_of(item)))


def _id_of(item: Item) -> str | None:
    try:
        document = documents.parse(item) or {}
    except BadRecord:
        return None
    return fields.post_id(document.get("id_str") or document.get("id"))


def error_record(reason: str, line: int, item: Item, post_id: str | None = None) -> Record:
    """What stands in the output for a line that gave no post."""
    content = item.content if isinstance(item, Unreadable) else item
    if post_id is None and (found := _LEADING_ID.match(content)):
        post_id = (found[1] or found[2]).decode()
    # What is too large to process must not be too large for the next filter to pass on.
    shown = content if len(content) <= _MAX_INPUT else content[:EXCERPT]
    record = {"error": reason, "line": line, "input": shown.removesuffix(b"\r").decode(errors="backslashreplace")}
    return ({"id": post_id} if post_id else {}) | record | {"text": "", "spans": [], "steps": list(REJECTED)}
