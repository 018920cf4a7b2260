"""All that happens to one batch, from documents to finished records. With several jobs, this is a worker's part."""

from typing import NamedTuple

import orjson

from stfilters.errors import BadRecord
from stfilters.pipeline import Pipeline
from stfilters.records import Record
from stfilters.stream import documents, fields, platforms, posts
from stfilters.stream.lines import Batch, Item, Unreadable
from stfilters.stream.options import Options
from stfilters.stream.rejection import error_record, is_error_record


class Fault(NamedTuple):
    line: int
    reason: str


class Outcome(NamedTuple):
    """What became of a batch. Under `--on-error fail` it ends at the first fault."""

    records: list[Record]
    lines: bytearray  # The records as JSON lines, in place of `records`, when that was asked for.
    faults: list[Fault]
    size: int


class _NotAPost(BadRecord):
    """No fault of the input, but under `--format jsonl` even this line is owed an answer."""


class Processor:
    """Without a `pipeline`, the documents are only parsed, and need not be posts."""

    def __init__(self, options: Options, pipeline: Pipeline | None, *, encode: bool = False) -> None:
        self._options = options
        self._pipeline = pipeline
        self._encode = encode

    def __call__(self, batch: Batch) -> Outcome:
        origins, results = self._read(batch)
        if self._pipeline:
            waiting = [at for at, result in enumerate(results) if type(result) is dict and not is_error_record(result)]
            for at, result in zip(waiting, self._pipeline.run([results[at] for at in waiting]), strict=True):  # type: ignore[misc]
                results[at] = result
        return self._settle(batch, origins, results)

    def _read(self, batch: Batch) -> tuple[list[int], list[Record | BadRecord]]:
        """For each post: the position of the item that it came from, and its record or what is wrong with it."""
        origins: list[int] = []
        results: list[Record | BadRecord] = []
        for at, item in enumerate(batch.items):
            try:
                found = self._records(item)
            except BadRecord as error:
                found = [error.with_traceback(None)]
            origins += [at] * len(found)
            results += found
        return origins, results

    def _records(self, item: Item) -> list[Record | BadRecord]:
        if isinstance(item, Unreadable):
            raise BadRecord(item.reason)
        document = documents.parse(item)
        if document is None:
            found = []
        elif not self._pipeline:
            return [document]
        elif "steps" in document and posts.is_ours(document):
            return [document if is_error_record(document) else posts.resume(document, self._options)]
        elif (lifted := platforms.lift_posts(document)) is None:
            return [posts.adopt(document, self._options)]
        else:
            found = lifted
        if len(found) != 1 and self._options.format == "jsonl":
            if found:
                raise BadRecord(f"{len(found)} posts on one line; to read pages, leave out --format jsonl")
            raise _NotAPost("not a post: a blank line" if document is None else "not a post: a platform's notice")
        return [self._adopt(post) for post in found]

    def _adopt(self, post: Record) -> Record | BadRecord:
        try:
            return posts.adopt(post, self._options)
        except BadRecord as error:
            return error.with_traceback(None)

    def _settle(self, batch: Batch, origins: list[int], results: list[Record | BadRecord]) -> Outcome:
        """Gather what is to be written. Faults are noted, and dealt with as `--on-error` says."""
        outcome = Outcome([], bytearray(), [], len(results))
        for at, result in zip(origins, results, strict=True):
            fault = result if isinstance(result, BadRecord) else self._add(outcome, result)
            if fault is None:
                continue
            number, item = batch.numbers[at], batch.items[at]
            if not isinstance(fault, _NotAPost):
                outcome.faults.append(Fault(number, str(fault)))
                if self._options.on_error == "fail":
                    break
            if self._options.on_error != "skip":
                self._add(outcome, error_record(str(fault), number, item, _id_of(item)))
        return outcome

    def _add(self, outcome: Outcome, record: Record) -> BadRecord | None:
        try:
            if self._encode:
                # Copied at once: each line comes in a buffer of several KiB, which the next one can then reuse.
                outcome.lines.extend(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
            else:
                outcome.records.append(record)
        except orjson.JSONEncodeError as error:
            return BadRecord(f"cannot be written as JSON ({error})")
        return None


def _id_of(item: Item) -> str | None:
    try:
        document = (documents.parse(item) if isinstance(item, bytes) else None) or {}
    except BadRecord:
        return None
    return fields.post_id(document.get("id_str") or document.get("id"))
