"""From a batch of messages to their results, each of which knows the message that it came from."""

from collections.abc import Iterator
from typing import NamedTuple

import orjson

from stfilters.errors import BadRecord
from stfilters.pipeline import Pipeline
from stfilters.records import REJECTED
from stfilters.stream.documents import decode, serialise
from stfilters.stream.lines import EXCERPT, Chunk, Item, Unreadable
from stfilters.stream.processor import Outcome, Processor
from stfilters.stream.rejection import error_record
from stfilters.stream.run import Run

Headers = list[tuple[str, str | bytes | None]]

_FAULTS_SHOWN = 5
_END_OF_AN_ERROR = orjson.dumps({"steps": REJECTED})[1:]


class Message(NamedTuple):
    partition: int
    offset: int
    key: bytes | None
    value: bytes | Unreadable | None
    headers: Headers | None


class Result(NamedTuple):
    source: Message
    value: bytes


class Annotator:
    """Annotates the messages of `topic`, and keeps the run's account of them."""

    def __init__(self, run: Run, pipeline: Pipeline, topic: str) -> None:
        self._run = run
        self._topic = topic
        self._one_for_one = Processor(run.options._replace(format="jsonl", on_error="emit"), pipeline, encode=True)
        self._any_number = Processor(run.options._replace(format="auto"), pipeline, encode=True)
        self._warned: set[str] = set()

    def __call__(self, messages: list[Message]) -> list[Result]:
        """As JSON lines, each message gets one answer. The few that are not one good post are then read alone."""
        items = [self._item(message.value) for message in messages]
        outcome = self._one_for_one(Chunk([message.offset for message in messages], items))
        results: list[Result] = []
        outcome.read, outcome.ignored, outcome.faults = 0, 0, []
        for message, item, line in zip(messages, items, _lines(outcome), strict=True):
            if line.endswith(_END_OF_AN_ERROR):
                results += self._alone(message, item)
            else:
                results.append(Result(message, line))
                outcome.read += 1
        self._account(outcome)
        return results

    def too_large(self, result: Result) -> Result | None:
        """What stands in for a result that the topic does not take. It is small, and says where the message is."""
        source = result.source
        size = len(result.value) + len(source.key or b"") + sum(len(value or b"") for _, value in source.headers or ())
        reason = f"the result has {size:,} bytes, too many for the topic; try --slim, or raise message.max.bytes"
        if not result.value.endswith(_END_OF_AN_ERROR):
            self._report(source, reason, self._run.stats.bad)
            self._run.stats.bad += 1
        if self._run.options.on_error == "skip":
            return None
        content = source.value.content if isinstance(source.value, Unreadable) else source.value or b""
        record = error_record(reason, source.offset, content[:EXCERPT], orjson.loads(result.value).get("id"))
        return Result(source, self._located(source, orjson.dumps(record)))

    def _item(self, value: bytes | Unreadable | None) -> Item:
        if isinstance(value, Unreadable):
            return value
        if not value or value.isspace():
            return Unreadable(f"the message is {'null' if value is None else 'empty'}", value or b"")
        options = self._run.options
        try:
            document = value.decode(options.encoding).encode() if options.encoding else value
            return serialise({"text": decode(document)}) if options.format == "text" else document
        except UnicodeError:
            return Unreadable(f"not in {options.encoding}; correct --encoding", value)
        except BadRecord as error:
            return Unreadable(str(error), value)

    def _alone(self, message: Message, item: Item) -> Iterator[Result]:
        outcome = self._any_number(Chunk([message.offset], [item]))
        for earlier, fault in enumerate(outcome.faults, self._run.stats.bad):
            self._report(message, fault.reason, earlier)
        self._account(outcome)
        for line in _lines(outcome):
            is_rejected_here = outcome.faults and line.endswith(_END_OF_AN_ERROR)
            yield Result(message, self._located(message, line) if is_rejected_here else line)

    def _located(self, message: Message, error: bytes) -> bytes:
        place = {"topic": self._topic, "partition": message.partition, "offset": message.offset}
        return orjson.dumps({"kafka": place} | orjson.loads(error))

    def _report(self, message: Message, reason: str, earlier: int) -> None:
        if earlier < _FAULTS_SHOWN:
            self._run.warn(f"{self._topic}: partition {message.partition}, offset {message.offset}: {reason}")

    def _account(self, outcome: Outcome) -> None:
        self._run.stats.add(outcome)
        for kind in sorted(outcome.warnings.keys() - self._warned):
            self._warned.add(kind)
            self._run.warn(f"{self._topic}: {outcome.warnings[kind]}")


def _lines(outcome: Outcome) -> list[bytes]:
    return bytes(outcome.lines).split(b"\n")[:-1]
