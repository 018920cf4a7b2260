"""The posts of the events that are still open, kept in a file from one run to the next."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import monotonic

import orjson

from stfilters.errors import StfiltersError
from stfilters.events.schema import Schema
from stfilters.outputs import open_output
from stfilters.records import Record

_SAVE_EVERY = 60  # seconds
_HEADER = {"stfilters": "open events", "version": 1}
# Records are kept rather than what was made of them, so that the file outlives a change of model or release.
_FIELDS = ("id", "lang", "text", "created_at", "written_at", "tokens", "offsets", "spans", "location")


class State:
    """A header line, then one line for each post."""

    def __init__(self, path: Path, schema: Schema, command: str) -> None:
        self._path = path
        self._saved = monotonic()
        self._header = {**_HEADER, "command": command, "schema": schema.name}
        self._lines: dict[str, dict[str, bytes]] = {}  # by event, then by post
        self._grouped: dict[str, str] = {}  # the event that was found for each post
        self.resumed = self._load()  # the records in the file, each with its `event_id` and `grouped`

    def _load(self) -> list[Record]:
        try:
            header, *lines = self._path.read_bytes().splitlines() or [orjson.dumps(self._header)]
            if orjson.loads(header) != self._header:
                raise ValueError(header)
            records = [orjson.loads(line) for line in lines]
            for record in records:
                self.keep(record, record["event_id"], record["grouped"])
            return records
        except FileNotFoundError:
            # Better to find out now than after all the input is used up that the file cannot be written.
            self.save()
            return []
        except OSError as error:
            raise StfiltersError(f"cannot read {self._path}: {error.strerror}") from error
        except (ValueError, LookupError, TypeError):
            owner = f"{self._header['command']} for the schema {self._header['schema']}"
            raise StfiltersError(f"{self._path} is damaged, or is no state file of {owner}; name another") from None

    def keep(self, record: Record, event_id: str, grouped: bool) -> None:
        """`grouped` says that the event was found for the post, rather than named by it."""
        lines = self._lines.setdefault(event_id, {})
        slim = {field: record[field] for field in _FIELDS if field in record}
        # Copied, as orjson leaves kilobytes of room in what it returns.
        lines[record["id"]] = bytes(memoryview(orjson.dumps({**slim, "event_id": event_id, "grouped": grouped})))
        if grouped:
            self._grouped[record["id"]] = event_id

    def event_of(self, record: Record) -> str | None:
        """The event that this post was grouped into before."""
        return self._grouped.get(record["id"])

    def close(self, event_id: str) -> None:
        for post_id in self._lines.pop(event_id, ()):
            self._grouped.pop(post_id, None)

    def save_if_due(self) -> None:
        if monotonic() - self._saved > _SAVE_EVERY:
            self.save()

    def save(self) -> None:
        self._saved = monotonic()
        with open_output(self._path) as file:
            file.write(orjson.dumps(self._header) + b"\n")
            file.writelines(line + b"\n" for lines in self._lines.values() for line in lines.values())


@contextmanager
def open_state(
    path: Path | None, schema: Schema, command: str, endless: bool, warn: Callable[[str], None]
) -> Iterator[State | None]:
    """The state, which is saved on success. An `endless` run can only be stopped, so it is saved then too."""
    if path is None:
        yield None
        return
    with _locked(path, warn):
        state = State(path, schema, command)
        try:
            yield state
        except BaseException:
            if endless:
                state.save()
            raise
        state.save()


@contextmanager
def _locked(path: Path, warn: Callable[[str], None]) -> Iterator[None]:
    """Runs take turns, or the last to save would drop the other's posts.

    The lock is on a file beside the state, which is itself replaced at each save. It ends with the process.
    """
    with ExitStack() as stack:
        try:
            target = path.resolve()
            lock = stack.enter_context(target.with_name(f".{target.name}.lock").open("ab"))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                warn(f"another run is using {path}; waiting for it to end")
                fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError as error:
            raise StfiltersError(f"cannot lock {path}: {error.strerror}; name a file in a writable folder") from error
        yield
