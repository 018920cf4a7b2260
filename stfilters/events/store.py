"""The incidents and the posts that they have counted, in SQLite: in the file of `--state`, or else in a temporary one.

Only the incidents that new posts meet are read, and only those that change are written.
"""

import shutil
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import orjson

from stfilters.errors import StfiltersError, no_room
from stfilters.events.grouping import index_keys
from stfilters.events.incident import Incident
from stfilters.events.schema import Kinds, shipped_schemas
from stfilters.outputs import locked, open_output
from stfilters.records import Record

_APPLICATION, _VERSION = b"STFI", 2
_APPLICATION_AT = 68  # in the header of an SQLite file
_VERSION_1 = b'{"stfilters":"open events","version":1,'  # how such a file starts
_TABLES = """
    -- `kept`: it is written whatever its confidence. Large tables name an incident by its `number`, which is shorter.
    create table incidents (number integer primary key, id text unique not null, kept, merged_into text, body blob);
    -- The latest incidents under each of `grouping.index_keys`.
    create table filed (key text primary key, ids blob not null) without rowid;
    -- The incident of each of a post's reports, by the post's key.
    create table posts (key integer, report integer, number integer, primary key (key, report)) without rowid;
    -- The posts that several incidents have counted, so that each counts once if those are merged.
    create table shared (id text, key integer, primary key (id, key)) without rowid;
    -- The posts that joined none.
    create table passed (time real, key integer, primary key (time, key)) without rowid;
    create table wordings (witness integer primary key, number integer not null, time real not null);
    create index wordings_by_time on wordings (time);
    -- When an incident is to be compared with others. One that is open has at least the time at which it closes.
    create table due (time real, id text, primary key (time, id)) without rowid;
    create index due_by_incident on due (id);
    -- The checksums of the templates as they were last written, and when one was taken back.
    create table shown (id text primary key, slots integer not null, whole integer not null) without rowid;
    create table withdrawn (time real, id text, primary key (time, id)) without rowid;
    -- Whole posts, only for a trained model.
    create table records (id text not null, record blob not null);
    create index records_by_incident on records (id);
    create table notes (name text primary key, body blob not null);
"""
_NUMBER = "(select number from incidents where id = ?)"
_PRUNED = ("passed", "wordings", "withdrawn")
_OWN_KINDS = "own kinds"  # the note that lists the users' kinds which the file has been used with
# What is held in memory, in KiB by estimate: in all, for a key, for an incident, and for each of its first witnesses.
# The sizes were measured on benchmarks/incident_scale.py.
_ROOM, _KEY_SIZE, _INCIDENT_SIZE, _WITNESS_SIZE, _GROWING_WITNESSES = 285_000, 0.4, 8.5, 0.7, 300
_MOST_FILED = 16  # How many of the latest incidents are tried under one key. This bounds the cost of a report.
# An incident's keys are worked out again when it has grown by this factor. Else every few witnesses move it up.
_REFILED_GROWTH, _REFILED_EVERY = 1.05, 8
_UNFILED: tuple[int, list[str]] = 0, []
_NEVER = float("inf")

Replay = Callable[["Store", list[Record]], None]


class Shown(NamedTuple):
    """Checksums of a template."""

    slots: int
    whole: int


class Store:
    def __init__(self, database: sqlite3.Connection, kinds: Kinds, is_lasting: bool = True) -> None:
        self._is_lasting = is_lasting
        self._database = database
        self._execute = database.execute
        self._kinds = kinds
        self._held: dict[str, Incident] = {}
        self._changed: dict[str, Incident] = {}
        self._filed: dict[str, dict[str, None]] = {}  # by key: ids, the latest last
        self._refiled: set[str] = set()
        self._keys: dict[str, tuple[int, list[str]]] = {}  # by id: how many witnesses it had, and its keys then
        self._size = 0.0
        self._next_due = -_NEVER
        self.met: set[str] = set()  # the ids of the incidents that this run has read or founded
        # What has been written stays written, so these two wait here until a trial is undone.
        self._shown: dict[str, Shown | None] = {}
        self._withdrawn: list[tuple[float, str]] = []
        self._is_on_trial = False

    def get(self, event_id: str) -> Incident | None:
        """The incident, or the one that it was merged into."""
        while (incident := self._held.get(event_id)) is None:
            row = self._execute("select merged_into, body from incidents where id = ?", (event_id,)).fetchone()
            if row is None:
                return None
            if row[0] is None:
                stored, self._keys[event_id] = orjson.loads(zlib.decompress(row[1]))
                self._held[event_id] = loaded = Incident.load(stored)
                self.met.add(event_id)
                self._size += _INCIDENT_SIZE + _WITNESS_SIZE * min(loaded.witnesses, _GROWING_WITNESSES)
            else:
                event_id = row[0]
        return incident

    def filed_under(self, keys: Iterable[str]) -> list[Incident]:
        ids: dict[str, None] = {}
        for key in keys:
            ids.update(self._latest(key))
        held = self._held
        return list({id(one): one for name in ids if (one := held.get(name) or self.get(name))}.values())

    def _latest(self, key: str) -> dict[str, None]:
        if (ids := self._filed.get(key)) is None:
            row = self._execute("select ids from filed where key = ?", (key,)).fetchone()
            ids = self._filed[key] = dict.fromkeys(orjson.loads(row[0])) if row else {}
            self._size += _KEY_SIZE
        return ids

    def put(self, incident: Incident, is_news: bool = True) -> None:
        """Note that it has changed. With news, it moves to the front under its keys."""
        if incident.id not in self._held:
            self._execute("insert or ignore into incidents (id) values (?)", (incident.id,))
            self.met.add(incident.id)
            self._size += _INCIDENT_SIZE
        if is_news and incident.witnesses <= _GROWING_WITNESSES:
            self._size += _WITNESS_SIZE
        self._held[incident.id] = self._changed[incident.id] = incident
        if incident.given or not is_news:
            return
        witnesses, keys = self._keys.get(incident.id, _UNFILED)
        if incident.witnesses > _REFILED_GROWTH * witnesses:
            self._keys[incident.id] = incident.witnesses, (keys := list(index_keys(incident, self._kinds)))
        elif incident.witnesses % _REFILED_EVERY:
            return
        self._refiled.update(keys)
        for key in keys:
            ids = self._latest(key)
            ids.pop(incident.id, None)
            ids[incident.id] = None
            if len(ids) > _MOST_FILED:
                del ids[next(iter(ids))]

    def merge(self, small: Incident, large: Incident) -> None:
        large.absorb(small, self._kinds)
        # Those that cannot be moved are the larger one's already.
        self._execute("update or ignore shared set id = ? where id = ?", (large.id, small.id))
        large.posts -= self._execute("delete from shared where id = ?", (small.id,)).rowcount
        for held in (self._held, self._changed):
            held.pop(small.id, None)
        for key in self._keys.pop(small.id, _UNFILED)[1]:
            self._latest(key).pop(small.id, None)
            self._refiled.add(key)
        self._execute("update incidents set merged_into = ?, body = null where id = ?", (large.id, small.id))
        self._execute("delete from due where id = ?", (small.id,))
        self._execute("update records set id = ? where id = ?", (large.id, small.id))
        self.put(large)
        if self.is_kept(small):
            self.keep(large)

    def keep(self, incident: Incident) -> None:
        self._execute("update incidents set kept = 1 where id = ? and kept is null", (incident.id,))

    def is_kept(self, incident: Incident) -> bool:
        return bool(self._execute("select 1 from incidents where id = ? and kept", (incident.id,)).fetchone())

    def events_of(self, key: int) -> dict[int, str]:
        """By the position of a post's report, the id that its incident had when it counted it."""
        return dict(self._execute("select report, id from posts join incidents using (number) where key = ?", (key,)))

    def note_post(self, key: int, incident: Incident, report: int = 0) -> None:
        self._execute(f"replace into posts values (?, ?, {_NUMBER})", (key, report, incident.id))

    def count_once(self, key: int) -> None:
        """For a post whose several reports have just been counted: it is one post of each of their incidents."""
        counted = Counter(self.events_of(key).values())
        for event_id, times in counted.items():
            self._held[event_id].posts -= times - 1
            if len(counted) > 1:
                self._execute("insert into shared values (?, ?)", (event_id, key))

    def has_passed(self, key: int, time: float) -> bool:
        return bool(self._execute("select 1 from passed where time = ? and key = ?", (time, key)).fetchone())

    def note_passed(self, key: int, time: float) -> None:
        self._execute("replace into passed values (?, ?)", (time, key))

    def original(self, witness: int) -> tuple[str, float] | None:
        """The incident that has counted this wording, and when that was written."""
        query = "select id, time from wordings join incidents using (number) where witness = ?"
        row: tuple[str, float] | None = self._execute(query, (witness,)).fetchone()
        return row

    def note_wording(self, witness: int, incident: Incident, time: float) -> None:
        self._execute(f"replace into wordings values (?, {_NUMBER}, ?)", (witness, incident.id, time))

    def schedule(self, incident: Incident, time: float) -> None:
        self._execute("replace into due values (?, ?)", (time, incident.id))
        self._next_due = min(self._next_due, time)

    def is_due(self, event_id: str) -> bool:
        return bool(self._execute("select 1 from due where id = ?", (event_id,)).fetchone())

    def take_due(self, time: float) -> list[str]:
        """The incidents that were scheduled for this time or before it, earliest first."""
        if time < self._next_due:
            return []
        rows = self._execute("select id from due where time <= ? order by time, id", (time,)).fetchall()
        self._execute("delete from due where time <= ?", (time,))
        self._next_due = (self._execute("select time from due order by time limit 1").fetchone() or [_NEVER])[0]
        return [row[0] for row in rows]

    def shown(self, event_id: str) -> Shown | None:
        """None if its template has not been written, or has been taken back."""
        if event_id in self._shown:
            return self._shown[event_id]
        row = self._execute("select slots, whole from shown where id = ?", (event_id,)).fetchone()
        return Shown(*row) if row else None

    def note_shown(self, event_id: str, shown: Shown) -> None:
        self._shown[event_id] = shown

    def note_withdrawn(self, event_id: str, time: float) -> None:
        self._shown[event_id] = None
        self._withdrawn.append((time, event_id))

    def withdrawn(self, first: float, last: float) -> list[str]:
        return [row[0] for row in self._execute("select id from withdrawn where time between ? and ?", (first, last))]

    def keep_record(self, incident: Incident, record: bytes) -> None:
        self._execute("insert into records values (?, ?)", (incident.id, record))

    def records(self, incident: Incident) -> list[Record]:
        return [
            orjson.loads(row[0]) for row in self._execute("select record from records where id = ?", (incident.id,))
        ]

    def note(self, name: str) -> list[Any]:
        row = self._execute("select body from notes where name = ?", (name,)).fetchone()
        return list(orjson.loads(row[0])) if row else []

    def set_note(self, name: str, items: Sequence[Any]) -> None:
        """A named tuple among them becomes a list."""
        self._execute("replace into notes values (?, ?)", (name, orjson.dumps(items, default=list)))

    def prune(self, before: float) -> None:
        """Forget what only serves to tell copies and repeats from news, if it has a time and that is so early."""
        for table in _PRUNED:
            self._execute(f"delete from {table} where time > 0 and time < ?", (before,))

    def make_room(self) -> None:
        """Between reports, while nobody else holds an incident."""
        if self._size > _ROOM:
            self._write()
            self._forget()

    def _forget(self) -> None:
        self._size, self._next_due = 0, -_NEVER
        for held in (self._held, self._changed, self._filed, self._refiled, self._keys):
            held.clear()

    def begin_trial(self) -> None:
        """What happens to the incidents from now on is undone by `end_trial`, if a later run could meet them."""
        if self._is_lasting and not self._is_on_trial:
            self._write()
            self._execute("savepoint trial")
            self._is_on_trial = True

    def end_trial(self) -> None:
        if self._is_on_trial:
            self._execute("rollback to trial")
            self._forget()
            self._is_on_trial = False

    def commit(self) -> None:
        if self._is_lasting:
            self._write()
        many, shown = self._database.executemany, self._shown.items()
        many("replace into shown values (?, ?, ?)", ((event_id, *sums) for event_id, sums in shown if sums))
        many("delete from shown where id = ?", ((event_id,) for event_id, sums in shown if not sums))
        many("replace into withdrawn values (?, ?)", self._withdrawn)
        self._shown.clear()
        self._withdrawn.clear()
        self._database.commit()

    def _write(self) -> None:
        for event_id, incident in self._changed.items():
            body = zlib.compress(orjson.dumps([incident.dump(), self._keys.get(event_id, _UNFILED)]), 1)
            self._execute("update incidents set body = ? where id = ?", (body, event_id))
        rows = ((key, orjson.dumps(list(self._filed[key]))) for key in sorted(self._refiled))
        self._database.executemany("replace into filed values (?, ?)", rows)
        self._refiled.clear()
        self._changed.clear()


@contextmanager
def open_store(path: Path | None, kinds: Kinds, warn: Callable[[str], None], replay: Replay) -> Iterator[Store]:
    """What is not committed when the block ends is dropped. `replay` counts the posts of a version 1 file again."""
    try:
        with ExitStack() as stack:
            if path:
                _start_of(path)  # A file that is no state gets no lock beside it either.
                stack.enter_context(locked(path, warn))
                if _start_of(path).startswith(_VERSION_1):
                    _migrate(path, kinds, replay)
            store = Store(stack.enter_context(closing(_connect(path))), kinds, is_lasting=bool(path))
            if path:
                _check_kinds(store.note(_OWN_KINDS), kinds, path)
                if kinds.own and kinds.own.name not in shipped_schemas():
                    store.set_note(_OWN_KINDS, [kinds.own.name])
            yield store
    except (sqlite3.Error, zlib.error) as error:
        raise _explained(error, path) from error


def _start_of(path: Path) -> bytes:
    """The first bytes of a state file, which are none if it is new. SQLite is never shown any other file."""
    try:
        with path.open("rb") as file:
            start = file.read(_APPLICATION_AT + len(_APPLICATION))
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise StfiltersError(f"cannot read {path}: {error.strerror}") from error
    if start and not start.startswith(_VERSION_1) and start[_APPLICATION_AT:] != _APPLICATION:
        raise StfiltersError(f"{path} is no state file of stfilters; name another")
    return start


def _check_kinds(names: Iterable[str], kinds: Kinds, path: Path) -> None:
    for name in names:
        if name not in kinds.schemas:
            cure = "give its --schema again, or name another state file"
            raise StfiltersError(f"{path} holds incidents of your own kind {name}; {cure}")


def _connect(path: Path | None) -> sqlite3.Connection:
    with ExitStack() as on_failure:
        database = on_failure.enter_context(closing(sqlite3.connect(path.resolve() if path else "")))
        if not database.execute("select 1 from sqlite_master").fetchone():
            marks = f"pragma application_id = {int.from_bytes(_APPLICATION, 'big')}; pragma user_version = {_VERSION};"
            database.executescript(f"begin; {marks} {_TABLES} commit;")
        if (version := database.execute("pragma user_version").fetchone()[0]) != _VERSION:
            raise StfiltersError(
                f"{path} has state format {version}, and this release reads {_VERSION}; upgrade stfilters"
            )
        database.execute("pragma cache_size = -32000")  # KiB
        on_failure.pop_all()
    return database


def _migrate(path: Path, kinds: Kinds, replay: Replay) -> None:
    """Version 1 is a header line, and then the posts of the open events. It stays until the new file is complete."""
    with TemporaryDirectory() as folder:
        with closing(_connect(new := Path(folder, "state"))) as database, path.open("rb") as lines:
            try:
                header, *records = map(orjson.loads, lines)
                _check_kinds([header["schema"]], kinds, path)
                replay(store := Store(database, kinds), records)
                for event_id in store.met if header["command"] == "extract-event" else ():
                    store.note_shown(event_id, Shown(0, 0))  # So that a merger takes it back.
            except (ValueError, LookupError, TypeError) as error:
                raise StfiltersError(f"{path} is damaged; restore it, or name another state file") from error
            if header["schema"] not in shipped_schemas():
                store.set_note(_OWN_KINDS, [header["schema"]])
            store.commit()
        with new.open("rb") as source, open_output(path, packed=False) as target:
            shutil.copyfileobj(source, target)


def _explained(error: Exception, path: Path | None) -> StfiltersError:
    if path is None:
        return no_room("the incidents", error)
    if type(error) in (sqlite3.DatabaseError, zlib.error):
        return StfiltersError(f"{path} is damaged; restore it, or name another state file")
    return StfiltersError(f"cannot write {path}: {error}; it holds what it did before")
