"""`--resume`: a file that holds, in one transaction, how far the inputs are read and how long the output is.

Output is appended and synced, and then its length is committed with the bookmarks. What lies beyond that length after
a kill is cut off by the next run, and made again. A file of `--state` commits apart from this one. So what depends on
it is first stored as pending, and takes effect only if the state turns out to have that commit's number.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Protocol
from zlib import crc32

from stfilters import outputs
from stfilters.errors import StfiltersError
from stfilters.stream.bookmarks import Bookmark, Bookmarks
from stfilters.stream.console import Warn

_APPLICATION, _VERSION = b"STFR", 1
_APPLICATION_AT = 68  # in the header of an SQLite file
# By name: `job`, `commits`, `output`, a `bookmark N` for each input, and each `memory NAME N` that a commit added.
_TABLES = (
    "create table notes (name text primary key, body blob); create table pending (name text primary key, body blob);"
)
_CHECKED = 4096  # the bytes before its committed end by which an output is recognised


class State(Protocol):
    """Another file that commits with the resume file, and keeps the number of each job's last commit."""

    def commits_of(self, job: str) -> int: ...

    def commit(self, job: str | None = None, number: int = 0) -> None: ...


class Resume:
    def __init__(self, notes: "_Notes", path: Path, command: str, state: State | None, warn: Warn) -> None:
        self._notes, self._path, self._state, self._warn = notes, path, state, warn
        self._unsaved: dict[str, bytes] = {}
        self.appender: Appender | None = None  # unless the output is a stream
        self._job = notes.get("job") or {"command": command, "id": os.urandom(8).hex()}
        if self._job["command"] != command:
            raise StfiltersError(f"{path} is the resume file of {self._job['command']}; give each job its own")
        if state:
            self._catch_up(state.commits_of(self._job["id"]))
        self._cut_back()

    @contextmanager
    def appending_to(self, output: Path | None) -> Iterator[None]:
        is_file = output is not None and not outputs.is_stream(output)
        if not self._notes.get("job"):
            if output and is_file and output.exists() and output.stat().st_size:
                cure = "to start anew, delete it or name another file"
                raise StfiltersError(f"{output} is not empty, and {self._path} does not know what it holds; {cure}")
            self._notes.save({"job": _dumped(self._job)})
        with ExitStack() as stack:
            if output and is_file:
                stack.callback(self._cut_back)
                self.appender = stack.enter_context(closing(Appender(output)))
                self._notes.save({"output": self.appender.synced()})
                if self.appender.start_archive():
                    self._notes.save({"output": self.appender.synced()})
            yield

    def bookmarks(self, ours: Iterable[Path | None]) -> Bookmarks:
        marks = [Bookmark(**json.loads(body)) for body in self._notes.like("bookmark *")]
        return Bookmarks(marks, [self._path, *filter(None, ours)], self._warn)

    def advance(self, mark: Bookmark) -> None:
        """The next commit will have this."""
        self._unsaved[f"bookmark {mark.number}"] = _dumped(mark._asdict())

    def memory(self, name: str) -> bytearray:
        """All that the commits of earlier runs were given under this name, in their order."""
        memory = bytearray()
        for body in self._notes.like(f"memory {name} *"):
            memory += body
        return memory

    def commit(self, memory: dict[str, bytes] | None = None) -> None:
        """Once all that the bookmarks so far stand for has been written."""
        number = (self._notes.get("commits") or 0) + 1
        notes = self._unsaved | {"commits": _dumped(number)}
        notes |= {f"memory {name} {number:012}": part for name, part in (memory or {}).items() if part}
        if self.appender:
            notes["output"] = self.appender.synced()
        self._notes.save(notes, "pending" if self._state else "notes")
        self._unsaved = {}
        if self._state:
            self._state.commit(self._job["id"], number)
            self._catch_up(number)

    def _catch_up(self, commits: int) -> None:
        """Make what is pending count if the state has committed it too, and else drop it."""
        counts = self._notes.get("commits", "pending") == commits
        if not counts and commits != (self._notes.get("commits") or 0):
            cure = "restore both from one time, or delete both and the output to start anew"
            raise StfiltersError(f"the file of --state is not the one that {self._path} was last used with; {cure}")
        self._notes.change(*["replace into notes select * from pending"] * counts, "delete from pending")

    def _cut_back(self) -> None:
        """Take from the output what no commit has, and forget it: from now on, others may move or empty it."""
        if not (output := self._notes.get("output")) or self._notes.get("commits", "pending"):
            return
        path, length = Path(output["path"]), output["length"]
        with _explained(path):
            if not (found := next((one for one in _once_at(path, output["inode"]) if _is_output(one, output)), None)):
                self._warn(f"{path} was moved or changed while a run was unfinished; its last lines may come again")
            elif found.stat().st_size > length:
                with found.open("r+b") as file:
                    file.truncate(length)
                    os.fsync(file.fileno())
        self._notes.change("delete from notes where name = 'output'")


def _dumped(value: object) -> bytes:
    """A file's name may hold bytes that are not UTF-8, which orjson would refuse."""
    return json.dumps(value).encode()


class Appender:
    """The file of `-o`. Compressed, it gets a member for each commit, which all decompressors read as one stream."""

    def __init__(self, path: Path) -> None:
        self._path, self._packing = path, outputs.compression(path)
        self._member: BinaryIO | None = None
        with _explained(path):
            self._file = path.open("a+b")

    def __call__(self, lines: bytes | bytearray) -> None:
        with _explained(self._path):
            if lines:
                (self._open_member() if self._packing else self._file).write(lines)

    def start_archive(self) -> bool:
        """A file of no bytes is no archive, so a new one gets an empty member. Returns whether it did."""
        with _explained(self._path):
            return bool(self._packing and not self._file.tell() and self._open_member())

    def _open_member(self) -> BinaryIO:
        from xopen import xopen

        self._member = self._member or xopen(self._file, "wb", threads=0, format=self._packing)
        return self._member

    def synced(self) -> bytes:
        """Put all on the disk, and return the note by which the file can be cut back to here."""
        with _explained(self._path):
            if member := self._member:
                self._member = None
                member.close()
            self._file.flush()
            os.fsync(descriptor := self._file.fileno())
            status = os.fstat(descriptor)
            where = {"path": str(self._path.resolve()), "inode": status.st_ino}
            return _dumped(where | {"length": status.st_size, "checksum": _checksum(descriptor, status.st_size)})

    def close(self) -> None:
        """What was not synced is about to be cut off, so it need not reach the disk."""
        for file in filter(None, (self._member, self._file)):
            with suppress(OSError):
                file.close()


@contextmanager
def _explained(output: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StfiltersError(f"cannot write {output}: {error.strerror}") from error


def _checksum(descriptor: int, end: int) -> int:
    return crc32(os.pread(descriptor, min(end, _CHECKED), max(end - _CHECKED, 0)))


def _once_at(path: Path, inode: int) -> Iterator[Path]:
    """Where an output may be: where it was, or beside that under another name."""
    yield path
    with suppress(FileNotFoundError), os.scandir(path.parent) as entries:
        yield from (Path(entry) for entry in entries if entry.inode() == inode)


def _is_output(path: Path, noted: dict[str, Any]) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        status, length = os.fstat(file.fileno()), noted["length"]
        is_told = status.st_ino == noted["inode"] or length >= _CHECKED
        return bool(is_told and status.st_size >= length and _checksum(file.fileno(), length) == noted["checksum"])


class _Notes:
    """The resume file. Each change is one transaction."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._explained():
            self._database = database = sqlite3.connect(path.resolve())
            if not database.execute("select 1 from sqlite_master").fetchone():
                marks = f"application_id = {int.from_bytes(_APPLICATION, 'big')}; pragma user_version = {_VERSION};"
                database.executescript(f"begin; pragma {marks} {_TABLES} commit;")
            version = database.execute("pragma user_version").fetchone()[0]
        if version != _VERSION:
            self.close()
            raise StfiltersError(f"{path} has format {version}, and this release reads {_VERSION}; upgrade stfilters")

    def get(self, name: str, table: str = "notes") -> Any:
        return next(map(json.loads, list(self.like(name, table))), None)

    def like(self, pattern: str, table: str = "notes") -> Iterator[bytes]:
        with self._explained():
            query = f"select body from {table} where name glob ? order by name"
            yield from (row[0] for row in self._database.execute(query, [pattern]))

    def save(self, notes: dict[str, bytes], table: str = "notes") -> None:
        with self._explained(), self._database as database:
            database.executemany(f"replace into {table} values (?, ?)", notes.items())

    def change(self, *statements: str) -> None:
        with self._explained(), self._database as database:
            for statement in statements:
                database.execute(statement)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise StfiltersError(f"cannot write {self._path}: {error}; it holds what it did before") from error
        except sqlite3.DatabaseError as error:
            cure = "restore it, or delete it and the output to start anew"
            raise StfiltersError(f"{self._path} is damaged; {cure}") from error


@contextmanager
def open_resume(path: Path, command: str, output: Path | None, state: State | None, warn: Warn) -> Iterator[Resume]:
    """Runs take turns. What is not committed when the block ends is done again by the next."""
    with suppress(FileNotFoundError), path.open("rb") as file:  # SQLite is never shown any other file.
        if (start := file.read(_APPLICATION_AT + len(_APPLICATION))) and start[_APPLICATION_AT:] != _APPLICATION:
            raise StfiltersError(f"{path} is no resume file of stfilters; name another")
    with outputs.locked(path, warn), closing(_Notes(path)) as notes:
        resume = Resume(notes, path, command, state, warn)
        with resume.appending_to(output):
            yield resume
