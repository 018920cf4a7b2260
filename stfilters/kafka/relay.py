"""The loop: take what has arrived, annotate it, wait until the brokers have every result, and only then commit.

One batch is under way at a time, and each is delivered whole, even if a rebalance has taken some of its partitions. So
whatever ends the process, no committed offset lies beyond a message whose result is missing.
"""

import signal
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from types import FrameType
from typing import Any, NamedTuple

import orjson
from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition

from stfilters.errors import BadRecord, StfiltersError
from stfilters.kafka.settings import ClientSettings
from stfilters.pipeline import Pipeline
from stfilters.records import REJECTED
from stfilters.stream.documents import decode, serialise
from stfilters.stream.processor import Outcome, Processor, error_record
from stfilters.stream.run import Run
from stfilters.stream.signals import STOPPING, Stopped
from stfilters.stream.sources import EXCERPT, MAX_CHUNK, Chunk, Item, Unreadable

_TICK = 0.2  # Seconds between two looks at whether to stop.
_SECONDS_TO_CREATE_A_TOPIC = 3
_SECONDS_TO_FINISH = 10  # A batch's grace after a signal, well within the 30 that service managers give.
_TOO_LARGE = {KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE}
# A rebalance or an outage, which librdkafka gets over. At worst, some results come twice.
_PASSING = {
    KafkaError.REBALANCE_IN_PROGRESS,
    KafkaError.ILLEGAL_GENERATION,
    KafkaError.UNKNOWN_MEMBER_ID,
    KafkaError.NOT_COORDINATOR,
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
    KafkaError.REQUEST_TIMED_OUT,
    KafkaError._ASSIGNMENT_LOST,
    KafkaError._MAX_POLL_EXCEEDED,
    KafkaError._TIMED_OUT,
    KafkaError._TIMED_OUT_QUEUE,
    KafkaError._TRANSPORT,
    KafkaError._WAIT_COORD,
}

_Headers = list[tuple[str, str | bytes | None]]

_FAULTS_SHOWN = 5
_END_OF_AN_ERROR = orjson.dumps({"steps": REJECTED})[1:]


class _Message(NamedTuple):
    partition: int
    offset: int
    key: bytes | None
    value: bytes | Unreadable | None
    headers: _Headers | None


class _OutputMessage(NamedTuple):
    source: _Message
    value: bytes


class Route(NamedTuple):
    source: str
    target: str
    until_end: bool
    timeout: float


def relay(run: Run, pipeline: Pipeline, settings: ClientSettings, route: Route) -> None:
    """Annotate until a signal comes or, with `until_end`, until what the topic holds now is done."""
    try:
        with closing(_Relay(run, _Annotator(run, pipeline, route.source), settings, route)) as running:
            running.work()
    except KafkaException as error:
        reason = settings.without_secrets(error.args[0].str())
        raise StfiltersError(f"{reason}; what was not delivered is left for the next run") from None


class _Relay:
    def __init__(self, run: Run, annotator: "_Annotator", settings: ClientSettings, route: Route) -> None:
        self._run, self._annotator, self._settings, self._route = run, annotator, settings, route
        # By partition, the offset of the first message that is not yet delivered, or not yet committed.
        self._delivered: dict[int, int] = {}
        self._committed: dict[int, int] = {}
        self._refused: list[tuple[_OutputMessage, KafkaError]] = []
        self._trouble: str | None = None  # What librdkafka last said of a connection.
        self._warns_of_outage = False
        self._signal: int | None = None
        self._deadline = float("inf")
        try:
            self._producer = Producer({**settings.producer, "error_cb": self._note})
            self._consumer = Consumer({**settings.consumer, "error_cb": self._note})
        except KafkaException as error:
            raise settings.refusal(error.args[0].str()) from None

    def close(self) -> None:
        self._delivered.clear()
        self._consumer.close()  # Leaves the group, so that the others take over at once.

    def work(self) -> None:
        partitions = self._partitions(self._consumer, self._route.source, "--from")
        self._partitions(self._producer, self._route.target, "--to")
        ends = self._unfinished(self._ends(partitions)) if self._route.until_end else {}
        if self._route.until_end and not ends:
            return
        self._warns_of_outage = True
        self._consumer.subscribe([self._route.source], on_revoke=self._hand_over)
        with self._stopping_between_batches():
            busy_at = time.monotonic()
            while self._signal is None and (ends or not self._route.until_end):
                if self._step():
                    busy_at = time.monotonic()
                elif ends and time.monotonic() > busy_at + 1:
                    # Other members may have done the rest, or the brokers may be gone.
                    self._partitions(self._consumer, self._route.source, "--from")
                    ends, busy_at = self._unfinished(ends), time.monotonic()
                ends = {partition: end for partition, end in ends.items() if self._committed.get(partition, 0) < end}
        if self._signal is not None and ends:
            raise Stopped(self._signal)

    def _step(self) -> bool:
        """One batch, if any message has come."""
        messages, reached = self._receive()
        if messages:
            self._deliver(self._annotator(messages))
            self._warns_of_outage = True
        self._delivered |= reached
        self._commit()
        return bool(messages)

    def _receive(self) -> tuple[list[_Message], dict[int, int]]:
        """The next message with all that are already behind it, and the offset at which each partition goes on."""
        self._producer.poll(0)
        first = self._consumer.poll(_TICK)
        arrived: list[Any] = [] if first is None else [first, *self._consumer.consume(MAX_CHUNK - 1, 0)]
        messages, reached = [], {}
        for received in arrived:
            if (error := received.error()) is None:
                messages.append(message := _message(received))
                reached[message.partition] = message.offset + 1
            elif error.code() == KafkaError._PARTITION_EOF:
                reached[received.partition()] = received.offset()  # Past the markers of transactions, too.
            elif error.code() not in _PASSING:
                raise KafkaException(error)
        return messages, reached

    def _deliver(self, results: list[_OutputMessage]) -> None:
        refused = self._send(results)
        self._run.stats.written += len(results) - len(refused)
        # A broker refuses a whole request for its size, so each of its results is tried alone.
        for result in refused:
            if self._send([result]):
                if (error := self._annotator.too_large(result)) is None:
                    continue
                bare = error._replace(source=error.source._replace(key=None, headers=None))
                if self._send([error]) and self._send([bare]):
                    raise StfiltersError(f"{self._route.target} takes not even an error record; raise its size limit")
            self._run.stats.written += 1

    def _send(self, results: list[_OutputMessage]) -> list[_OutputMessage]:
        """Return once the brokers have all results, but for those returned, which were too large."""
        self._refused = []
        for result in results:
            try:
                self._produce(result)
            except BufferError:
                self._flush()
                self._produce(result)
        self._flush()
        for _, error in self._refused:
            if error.code() not in _TOO_LARGE:
                raise KafkaException(KafkaError(error.code(), f"cannot write to {self._route.target} ({error.str()})"))
        return [result for result, _ in self._refused]

    def _produce(self, result: _OutputMessage) -> None:
        source, report = result.source, partial(self._on_delivery, result)
        try:
            self._producer.produce(
                self._route.target, result.value, source.key, headers=source.headers, on_delivery=report
            )
        except KafkaException as error:
            report(error.args[0], None)

    def _on_delivery(self, result: _OutputMessage, error: KafkaError | None, _: object) -> None:
        if error is not None:
            self._refused.append((result, error))

    def _flush(self) -> None:
        while self._producer.flush(_TICK):
            if self._signal is not None and time.monotonic() > self._deadline:
                raise Stopped(self._signal)

    def _commit(self) -> None:
        """What a rebalance or an outage keeps from being committed is tried again with the next step."""
        news = self._delivered.items() - self._committed.items()
        if not news:
            return
        try:
            offsets = [TopicPartition(self._route.source, partition, offset) for partition, offset in news]
            for answer in self._consumer.commit(offsets=offsets, asynchronous=False):
                if answer.error:
                    raise KafkaException(answer.error)
                self._committed[answer.partition] = answer.offset
        except KafkaException as error:
            if error.args[0].code() not in _PASSING:
                raise

    def _hand_over(self, _: object, partitions: list[TopicPartition]) -> None:
        self._commit()
        for revoked in partitions:
            self._delivered.pop(revoked.partition, None)

    def _partitions(self, client: Consumer | Producer, topic: str, option: str) -> list[int]:
        """A broker may create the topic that a producer asks for, and then takes a moment to know of it."""
        started = time.monotonic()
        while True:
            try:
                found = client.list_topics(topic, min(self._route.timeout, 3)).topics[topic]
            except KafkaException as error:
                self._producer.poll(0)
                if time.monotonic() < started + self._route.timeout:
                    time.sleep(_TICK)
                    continue
                cause = self._trouble or error.args[0].str()
                raise StfiltersError(
                    f"no answer from {self._settings.brokers} ({cause}); check --brokers and --config"
                ) from None
            if found.error is None:
                return list(found.partitions)
            if time.monotonic() > started + min(self._route.timeout, _SECONDS_TO_CREATE_A_TOPIC):
                raise StfiltersError(f"cannot use the topic {topic} ({found.error.str()}); create it, or fix {option}")
            time.sleep(_TICK)

    def _ends(self, partitions: list[int]) -> dict[int, int]:
        """Where each partition that holds any message ends now."""
        bounds = {
            partition: self._consumer.get_watermark_offsets(
                TopicPartition(self._route.source, partition), self._route.timeout
            )
            for partition in partitions
        }
        return {partition: end for partition, (start, end) in bounds.items() if start < end}

    def _unfinished(self, ends: dict[int, int]) -> dict[int, int]:
        """Those of the `ends` that the group has not reached."""
        asked = [TopicPartition(self._route.source, partition) for partition in ends]
        try:
            answers = self._consumer.committed(asked, min(self._route.timeout, 3)) if asked else []
        except KafkaException as error:
            if error.args[0].code() in _PASSING:  # No answer comes while the group waits for a member.
                return ends
            raise
        return {
            answer.partition: ends[answer.partition] for answer in answers if answer.offset < ends[answer.partition]
        }

    def _note(self, error: KafkaError) -> None:
        if error.fatal():
            raise KafkaException(error)
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._trouble = self._settings.without_secrets(error.str())
        elif self._warns_of_outage:
            self._warns_of_outage = False
            self._run.warn(f"lost {self._settings.brokers} ({self._trouble or error.str()}); trying again")

    @contextmanager
    def _stopping_between_batches(self) -> Iterator[None]:
        def ask_to_stop(number: int, frame: FrameType | None) -> None:
            if self._signal is None:
                self._signal, self._deadline = number, time.monotonic() + _SECONDS_TO_FINISH

        heeded = [number for number in STOPPING if signal.getsignal(number) != signal.SIG_IGN]
        earlier = {number: signal.signal(number, ask_to_stop) for number in heeded}
        try:
            yield
        finally:
            if self._signal is None:  # Else a second signal must not cut short the leaving of the group.
                for number, handler in earlier.items():
                    signal.signal(number, handler)


def _message(received: Any) -> _Message:
    value = received.value()
    try:
        headers = received.headers()
    except (UnicodeDecodeError, SystemError):  # confluent-kafka wraps the former in the latter.
        value, headers = Unreadable("the name of a header is not UTF-8", value or b""), None
    return _Message(received.partition(), received.offset(), received.key(), value, headers)


class _Annotator:
    """Annotates the messages of `topic`, and keeps the run's account of them."""

    def __init__(self, run: Run, pipeline: Pipeline, topic: str) -> None:
        self._run = run
        self._topic = topic
        self._one_for_one = Processor(run.options._replace(format="jsonl", on_error="emit"), pipeline, encode=True)
        self._any_number = Processor(run.options._replace(format="auto"), pipeline, encode=True)
        self._warned: set[str] = set()

    def __call__(self, messages: list[_Message]) -> list[_OutputMessage]:
        """As JSON lines, each message gets one answer. The few that are not one good post are then read alone."""
        items = [self._item(message.value) for message in messages]
        outcome = self._one_for_one(Chunk([message.offset for message in messages], items))
        results: list[_OutputMessage] = []
        outcome.read, outcome.ignored, outcome.faults = 0, 0, []
        for message, item, line in zip(messages, items, _lines(outcome), strict=True):
            if line.endswith(_END_OF_AN_ERROR):
                results += self._alone(message, item)
            else:
                results.append(_OutputMessage(message, line))
                outcome.read += 1
        self._account(outcome)
        return results

    def too_large(self, result: _OutputMessage) -> _OutputMessage | None:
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
        return _OutputMessage(source, self._located(source, orjson.dumps(record)))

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

    def _alone(self, message: _Message, item: Item) -> Iterator[_OutputMessage]:
        outcome = self._any_number(Chunk([message.offset], [item]))
        for earlier, fault in enumerate(outcome.faults, self._run.stats.bad):
            self._report(message, fault.reason, earlier)
        self._account(outcome)
        for line in _lines(outcome):
            is_rejected_here = outcome.faults and line.endswith(_END_OF_AN_ERROR)
            yield _OutputMessage(message, self._located(message, line) if is_rejected_here else line)

    def _located(self, message: _Message, error: bytes) -> bytes:
        place = {"topic": self._topic, "partition": message.partition, "offset": message.offset}
        return orjson.dumps({"kafka": place} | orjson.loads(error))

    def _report(self, message: _Message, reason: str, earlier: int) -> None:
        if earlier < _FAULTS_SHOWN:
            self._run.warn(f"{self._topic}: partition {message.partition}, offset {message.offset}: {reason}")

    def _account(self, outcome: Outcome) -> None:
        self._run.stats.add(outcome)
        for kind in sorted(outcome.warnings.keys() - self._warned):
            self._warned.add(kind)
            self._run.warn(f"{self._topic}: {outcome.warnings[kind]}")


def _lines(outcome: Outcome) -> list[bytes]:
    return bytes(outcome.lines).split(b"\n")[:-1]
