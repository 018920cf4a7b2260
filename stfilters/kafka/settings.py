"""librdkafka's settings: those that the delivery guarantee rests on, and those that a user's file may add."""

import re
from pathlib import Path

from stfilters.errors import StfiltersError

_FIXED_FOR_CONSUMER = {
    "enable.auto.commit": "false",
    "auto.offset.reset": "earliest",
    "enable.partition.eof": "true",
    "isolation.level": "read_committed",
}
_FIXED_FOR_PRODUCER = {"acks": "all", "enable.idempotence": "true"}
_DEFAULTS = {
    "client.id": "stfilters",
    "session.timeout.ms": "10000",  # For so long, the partitions of a process that crashed stand still.
    "fetch.wait.max.ms": "100",
    "fetch.queue.backoff.ms": "100",
    "delivery.timeout.ms": "120000",  # Less than max.poll.interval.ms, after which the group drops a member.
    "compression.type": "lz4",
    "partitioner": "murmur2_random",  # As Java's clients, so that a key keeps its partition number.
}
# What is allowed is listed, rather than what is not: librdkafka has several spellings for each dangerous setting.
_ALLOWED = re.compile(
    r"""(enable\.)?(ssl|sasl)\.[a-z0-9._]+ | (https|socket|reconnect|connections|client|fetch|batch|broker)\.[a-z0-9._]+
    | security\.protocol | group\.instance\.id | partition\.assignment\.strategy | partitioner | linger\.ms
    | (session|request|delivery)\.timeout\.ms | (heartbeat|max\.poll)\.interval\.ms | compression\.(type|level)
    | (message|receive\.message)\.max\.bytes | max\.partition\.fetch\.bytes | queued\.max\.messages\.kbytes""",
    re.VERBOSE,
)
_SETTING = re.compile(r"[a-z]+(\.[a-z0-9_]+)+|acks|debug|retries")
_SECRET = re.compile(r"password|passphrase|secret|\.pem$|\.config$")


class ClientSettings:
    """`file` has a NAME=VALUE on each line. No message repeats a value from it, since any might be a secret."""

    def __init__(self, brokers: str, group: str, file: Path | None = None) -> None:
        self.brokers = brokers
        self._file = file
        self._given: dict[str, str] = {}
        self._lines: dict[str, int] = {}
        common, member = {"bootstrap.servers": brokers, "log_level": "0"}, {"group.id": group}
        if file:
            self._read(file, common | member | _FIXED_FOR_CONSUMER | _FIXED_FOR_PRODUCER)
        self.consumer = _DEFAULTS | self._given | common | member | _FIXED_FOR_CONSUMER
        self.producer = _DEFAULTS | self._given | common | _FIXED_FOR_PRODUCER

    def _read(self, file: Path, fixed: dict[str, str]) -> None:
        try:
            lines = file.read_text("utf-8-sig").split("\n")
        except UnicodeDecodeError:
            raise StfiltersError(f"{file} is not UTF-8; save it as that") from None
        for number, line in enumerate(map(str.strip, lines), 1):
            if not line or line.startswith("#"):
                continue
            name, equals, value = map(str.strip, line.partition("="))
            if _ALLOWED.fullmatch(name) and equals:
                self._given[name], self._lines[name] = value, number
            elif not (equals and (name in fixed or _SETTING.fullmatch(name))):
                raise StfiltersError(f"{file}: line {number}: not a setting such as security.protocol=sasl_ssl")
            elif fixed.get(name) != value:
                raise StfiltersError(
                    f"{file}: line {number}: {name} cannot be changed; remove it, as the file is for security and "
                    "tuning, and not for what is read, written or committed"
                )

    def refusal(self, reason: str) -> StfiltersError:
        """For what librdkafka says of settings that it does not take."""
        reason = _hidden(re.sub(r'(?<=value )".*"(?= for )', "***", reason), list(self._given.values()))
        lines = [f"line {number}: " for name, number in self._lines.items() if f'"{name}"' in reason]
        return StfiltersError(f"{self._file or 'librdkafka'}: {''.join(lines[:1])}{reason}")

    def without_secrets(self, text: str) -> str:
        return _hidden(text, [value for name, value in self._given.items() if _SECRET.search(name)])


def _hidden(text: str, values: list[str]) -> str:
    for value in sorted(filter(None, values), key=len, reverse=True):
        text = re.sub(rf"(?<![\w.]){re.escape(value)}(?!\.?\w)", "***", text)
    return text
