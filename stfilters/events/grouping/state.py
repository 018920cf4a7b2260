"""What is known of the events so far, kept in a file from one run to the next.

The file is JSON lines: a header; a line for each post of an open event; and since version 2, a line for each closed
event, with the `keys` of its posts, its last `template`, and the lines of the posts that this has `cited`.
"""

import fcntl
import io
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from threading import Event, Lock, Thread

import orjson

from stfilters.errors import StfiltersError
from stfilters.events.schema import Schema
from stfilters.outputs import open_output
from stfilters.records import Record, post_key

_SAVE_EVERY = 30  # seconds, which leaves as long again for the writing
_VERSION = 2
# Records are kept rather than what was made of them, so that the file outlives a change of model or release.
_FIELDS = ("id", "lang", "text", "created_at", "written_at", "tokens", "offsets", "spans", "location")


class State:
    """The posts of the open events, and enough of the closed ones that none can come back as it once was."""

    def __init__(self) -> None:
        self.resumed: list[Record] = []  # the posts in the file, each with its `event_id` and `grouped`
        self._lines: dict[str, dict[int, bytes]] = {}  # by open event, then by post
        self.closed: dict[str, bytes] = {}  # the line of each event that has closed
        self._grouped: dict[int, str] = {}  # the open event that was found for each post
        self._past: dict[int, str] = {}  # the event that each post was in when that closed
        self._changes = 0
        self._lock = Lock()  # for another thread, which saves

    def keep(self, record: Record, event_id: str, grouped: bool) -> None:
        """`grouped` says that the event was found for the post, rather than named by it."""
        key, slim = post_key(record), {field: record[field] for field in _FIELDS if field in record}
        line = _line({**slim, "event_id": event_id, "grouped": grouped})
        with self._lock:
            self._lines.setdefault(event_id, {})[key] = line
            self._changes += 1
        if grouped:
            self._grouped[key] = event_id

    def event_of(self, record: Record) -> str | None:
        """The open event that this post was grouped into before."""
        return self._grouped.get(post_key(record))

    def past_event_of(self, record: Record) -> str | None:
        """The event that this post had been counted in when that closed."""
        return self._past.get(post_key(record)) if self._past else None

    def close(self, event_id: str, template: Record | None = None) -> None:
        """Forget the posts. If they named the event, a later one can too, so those behind its values stay."""
        lines = self._lines.get(event_id, {})
        keys = list(dict.fromkeys([*self._remains(event_id).get("keys", ()), *lines]))
        evidence = template["evidence"].values() if template else ()
        ids = {post_id for slot in evidence for value in slot.get("values", [slot]) for post_id in value["posts"]}
        is_named = any(key not in self._grouped for key in lines)
        cited = [line.decode() for line in lines.values() if is_named and orjson.loads(line)["id"] in ids]
        line = _line({"event_id": event_id, "keys": keys, "template": template, "cited": cited})
        with self._lock:
            self.closed[event_id] = line
            self._lines.pop(event_id, None)
            self._changes += 1
        for key in lines:
            self._grouped.pop(key, None)
            self._past[key] = event_id

    def reopen(self, event_id: str) -> list[Record]:
        """If the event is closed, the posts that were kept of it."""
        if event_id in self._lines:
            return []
        cited = list(map(orjson.loads, self._remains(event_id).get("cited", ())))
        for record in cited:
            self.keep(record, event_id, grouped=False)
        return cited

    def last_template(self, event_id: str) -> Record | None:
        """Of a closed event."""
        return self._remains(event_id).get("template")

    def _remains(self, event_id: str) -> Record:
        remains: Record = orjson.loads(self.closed.get(event_id, b"{}"))
        return remains


class _StateFile(State):
    def __init__(self, path: Path, schema: Schema, command: str) -> None:
        super().__init__()
        self._path = path
        self._header = {"stfilters": "open events", "version": _VERSION, "command": command, "schema": schema.name}
        self._saved: int | None = None  # the number of changes that the file holds
        self._read()

    def _read(self) -> None:
        from xopen import xopen

        path = self._path
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            # Better to find out now than after all the input is used up that the file cannot be written.
            self.save()
            return
        except OSError as error:
            raise StfiltersError(f"cannot read {path}: {error.strerror}") from error
        try:
            # Unpacked by its content, as a file of version 1 is not compressed, whatever its name.
            with xopen(io.BytesIO(content), "rb", threads=0) as file:
                self._load(file.read().splitlines())
        except Exception:  # Each compression has errors of its own.
            owner = "{command} for the schema {schema}".format_map(self._header)
            raise StfiltersError(f"{path} is damaged, or is no state file of {owner}; name another") from None

    def _load(self, lines: list[bytes]) -> None:
        if lines and orjson.loads(lines[0]) not in (self._header, self._header | {"version": 1}):
            raise ValueError(lines[0])
        for line in lines[1:]:
            if "keys" in (record := orjson.loads(line)):
                self.closed[record["event_id"]] = line
                self._past.update(dict.fromkeys(record["keys"], record["event_id"]))
            else:
                self.keep(record, record["event_id"], record["grouped"])
                self.resumed.append(record)

    def save(self) -> None:
        with self._lock:
            if (changes := self._changes) == self._saved:
                return
            posts = (line for lines in self._lines.values() for line in lines.values())
            lines = [_line(self._header), *self.closed.values(), *posts]
        with open_output(self._path) as file:
            file.writelines(line + b"\n" for line in lines)
        self._saved = changes


def _line(record: Record) -> bytes:
    """Copied, as orjson leaves kilobytes of room in what it returns."""
    return bytes(memoryview(orjson.dumps(record)))


@contextmanager
def open_state(
    path: Path | None, schema: Schema, command: str, endless: bool, warn: Callable[[str], None]
) -> Iterator[State | None]:
    """The state, which is saved on success. An `endless` run needs one even with no file to keep it in."""
    if path is None:
        yield State() if endless else None
        return
    with _locked(path, warn):
        state = _StateFile(path, schema, command)
        with _saving_all_along(state, warn) if endless else nullcontext():
            yield state
        state.save()


@contextmanager
def _saving_all_along(state: _StateFile, warn: Callable[[str], None]) -> Iterator[None]:
    """Save by the clock, however the run ends. It takes a thread, since the run may wait hours for its next post."""
    ended = Event()

    def save_regularly() -> None:
        # A signal has to reach the main thread, or that would go on waiting.
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        while not ended.wait(_SAVE_EVERY):
            try:
                state.save()
            except StfiltersError as error:
                warn(f"{error}; trying again in {_SAVE_EVERY} seconds")

    saver = Thread(target=save_regularly, daemon=True)
    saver.start()
    try:
        yield
    finally:
        ended.set()
        saver.join()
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
