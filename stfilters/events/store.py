"""The incidents and the posts that they have counted, in SQLite: in the file of `--state`, or else in a temporary one.

Only the incidents that new posts meet are read, and only those that change are written.
"""

import fcntl
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from stfilters.errors import StfiltersError, no_room
from stfilters.events.grouping import index_keys
from stfilters.events.incident import Incident
from stfilters.events.schema import Kinds
from stfilters.outputs import open_output
from stfilters.records import Record

_APPLICATION, _VERSION = 0x53544649, 2  # "STFI"
_VERSION_1 = b'{"stfilters":"open events","version":1,'  # how such a file starts
_TABLES = """
    create table incidents (id text primary key, merged_into text, body blob) without rowid;
    create table filed (key text, last real, incident text, primary key (key, last, incident)) without rowid;
    create index filed_by_incident on filed (incident);
    create table posts (key integer primary key, incident text not null);
    create table wordings (witness integer primary key, incident text not null, time real not null);
    create table records (incident text not null, record blob not null);
    create index records_by_incident on records (incident);
"""
_MOST_HELD, _MOST_KEYS = 10_000, 100_000  # in memory
_MOST_FILED = 16  # How many of the latest incidents are tried under one key. This bounds the cost of a report.


class Store:
    def __init__(self, database: sqlite3.Connection, kinds: Kinds) -> None:
        self._database = database
        self._kinds = kinds
        self._held: dict[str, Incident] = {}
        self._changed: dict[str, Incident] = {}
        self._filed: dict[str, dict[str, None]] = {}  # by key: ids, the latest last
        self._keys: dict[str, tuple[int, set[str]]] = {}  # by id: how many witnesses it had, and its keys then

    def get(self, event_id: str) -> Incident | None:
        """The incident, or the one that it was merged into."""
        while (incident := self._held.get(event_id)) is None:
            row = self._database.execute("select merged_into, body from incidents where id = ?", (event_id,)).fetchone()
            if row is None:
                return None
            if row[0] is None:
                self._held[event_id] = Incident.load(orjson.loads(row[1]))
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
            query = "select incident from filed where key = ? order by last desc, incident desc limit ?"
            rows = self._database.execute(query, (key, _MOST_FILED)).fetchall()
            ids = self._filed[key] = dict.fromkeys(row[0] for row in reversed(rows))
        return ids

    def put(self, incident: Incident, is_news: bool = True) -> None:
        """Note that it has changed. With news, it moves to the front under its keys."""
        self._held[incident.id] = self._changed[incident.id] = incident
        if incident.given or not is_news:
            return
        witnesses, keys = self._keys.get(incident.id, (0, set()))
        if incident.witnesses > 1.05 * witnesses:
            self._keys[incident.id] = incident.witnesses, (keys := index_keys(incident, self._kinds))
        elif incident.witnesses % 8:
            return
        for key in keys:
            ids = self._latest(key)
            ids.pop(incident.id, None)
            ids[incident.id] = None
            if len(ids) > _MOST_FILED:
                del ids[next(iter(ids))]

    def merge(self, small: Incident, large: Incident) -> None:
        large.absorb(small, self._kinds)
        for held in (self._held, self._changed):
            held.pop(small.id, None)
        for key in self._keys.pop(small.id, (0, ()))[1]:
            self._filed.get(key, {}).pop(small.id, None)
        execute = self._database.execute
        execute("replace into incidents values (?, ?, null)", (small.id, large.id))
        execute("delete from filed where incident = ?", (small.id,))
        execute("update records set incident = ? where incident = ?", (large.id, small.id))
        self.put(large)

    def event_of(self, key: int) -> str | None:
        """The id that the incident had when it counted this post."""
        row = self._database.execute("select incident from posts where key = ?", (key,)).fetchone()
        return str(row[0]) if row else None

    def note_post(self, key: int, incident: Incident) -> None:
        self._database.execute("replace into posts values (?, ?)", (key, incident.id))

    def original(self, witness: int) -> tuple[str, float] | None:
        """The incident that has counted this wording, and when that was written."""
        row = self._database.execute("select incident, time from wordings where witness = ?", (witness,)).fetchone()
        return (row[0], row[1]) if row else None

    def note_wording(self, witness: int, incident: Incident, time: float) -> None:
        self._database.execute("replace into wordings values (?, ?, ?)", (witness, incident.id, time))

    def keep_record(self, incident: Incident, record: bytes) -> None:
        self._database.execute("insert into records values (?, ?)", (incident.id, record))

    def records(self, incident: Incident) -> Iterator[Record]:
        rows = self._database.execute("select record from records where incident = ?", (incident.id,))
        return (orjson.loads(row[0]) for row in rows.fetchall())

    def make_room(self) -> None:
        """Between reports, while nobody else holds an incident."""
        if len(self._held) > _MOST_HELD or len(self._filed) > _MOST_KEYS:
            self._write()
            for held in (self._held, self._filed, self._keys):
                held.clear()

    def commit(self) -> None:
        self._write()
        self._database.commit()

    def _write(self) -> None:
        execute = self._database.execute
        for incident in self._changed.values():
            execute("replace into incidents values (?, null, ?)", (incident.id, orjson.dumps(incident.dump())))
            if not incident.given:
                execute("delete from filed where incident = ?", (incident.id,))
                rows = [(key, incident.last, incident.id) for key in index_keys(incident, self._kinds)]
                self._database.executemany("insert into filed values (?, ?, ?)", rows)
        self._changed.clear()


@contextmanager
def open_store(
    path: Path | None, kinds: Kinds, warn: Callable[[str], None], replay: Callable[[Store, list[Record]], None]
) -> Iterator[Store]:
    """What is not committed when the block ends is dropped. `replay` counts the posts of a version 1 file again."""
    try:
        with ExitStack() as stack:
            if path:
                stack.enter_context(_locked(path, warn))
                if (records := _read_version_1(path)) is not None:
                    _migrate(path, records, kinds, replay)
            yield Store(stack.enter_context(closing(_connect(path))), kinds)
    except sqlite3.Error as error:
        raise _explained(error, path) from error


def _connect(path: Path | None) -> sqlite3.Connection:
    database = sqlite3.connect(path.resolve() if path else "")
    if not database.execute("select 1 from sqlite_master").fetchone():
        settings = f"pragma application_id = {_APPLICATION}; pragma user_version = {_VERSION};"
        database.executescript(f"begin; {settings} {_TABLES} commit;")
    application, version = (
        database.execute(f"pragma {name}").fetchone()[0] for name in ("application_id", "user_version")
    )
    if application != _APPLICATION:
        raise StfiltersError(f"{path} is no state file of stfilters; name another")
    if version != _VERSION:
        raise StfiltersError(f"{path} has state format {version}, and this release reads {_VERSION}; upgrade stfilters")
    database.execute("pragma cache_size = -32000")  # KiB
    return database


def _read_version_1(path: Path) -> list[Record] | None:
    """A header line, and then the records of the open events, each with its `event_id` and whether it was `grouped`."""
    try:
        with path.open("rb") as file:
            if file.read(len(_VERSION_1)) != _VERSION_1:
                return None
            file.seek(0)
            _, *records = map(orjson.loads, file)
            return [record | {"event_id": record["event_id"], "grouped": record["grouped"]} for record in records]
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError):
        raise StfiltersError(f"{path} is damaged; restore it, or name another state file") from None


def _migrate(path: Path, records: list[Record], kinds: Kinds, replay: Callable[[Store, list[Record]], None]) -> None:
    """The old file stays as it is until the new one is complete."""
    with TemporaryDirectory() as folder:
        with closing(_connect(new := Path(folder, "state"))) as database:
            replay(store := Store(database, kinds), records)
            store.commit()
        with new.open("rb") as source, open_output(path, packed=False) as target:
            shutil.copyfileobj(source, target)


def _explained(error: sqlite3.Error, path: Path | None) -> StfiltersError:
    if path is None:
        return no_room("the incidents", error)
    if type(error) is sqlite3.DatabaseError:
        return StfiltersError(f"{path} is damaged, or is no state file of stfilters; name another")
    return StfiltersError(f"cannot write {path}: {error}; it holds what it did before")


@contextmanager
def _locked(path: Path, warn: Callable[[str], None]) -> Iterator[None]:
    """Runs take turns, since each holds incidents in memory. The lock is on a file beside the state, and ends with the process."""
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
