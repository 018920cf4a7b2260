"""The input, in a temporary SQLite database: memory stays flat, and a template can come before or after its posts.

    templates   event, how many posts it counts, body
    errors      a row for each error record
    arrivals    every post as it came. `key` is its `post_key`, and it is `loose` if nothing says what its event is
    bodies      the record of each arrival, in the same order
    posts       each post once. `arrival` is its row in `arrivals`, and `time` is in Unix seconds
    links       a post's digest with each of its events

A post's `digest` tells repeats, and draws the same sample from any order of input.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import orjson

from stfilters.errors import no_room
from stfilters.events.tracking import GROUPED
from stfilters.formats.rows import PLACE_FIELDS, items, point
from stfilters.records import MADE_ID, Record, event_id_of, is_error_record, is_template, is_withdrawn, post_key

_SETUP = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA cache_size = -16000;
    CREATE TABLE templates (event TEXT PRIMARY KEY, posts, body BLOB);
    CREATE TABLE arrivals (digest, key, loose, id, created_at, lang, source, place, lat, lon);
    CREATE TABLE bodies (body BLOB);
    CREATE TABLE links (digest, event TEXT, PRIMARY KEY (digest, event)) WITHOUT ROWID;
    CREATE INDEX links_by_event ON links (event, digest);
    CREATE TABLE errors (line);
"""
_POSTS = """
    CREATE TABLE posts AS
    SELECT digest, MIN(rowid) AS arrival, key, MIN(loose) AS loose, id,
           CAST(strftime('%s', created_at) AS INTEGER) AS time, lang, source, place, lat, lon
    FROM arrivals GROUP BY digest;
    CREATE UNIQUE INDEX posts_by_digest ON posts (digest);
    CREATE INDEX posts_by_id ON posts (id);
"""
_UNREAD = ("raw", "clusters")  # large, and of no use in finding or showing incidents


class ReportStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def number(self, query: str, *values: Any) -> Any:
        return self.db.execute(query, values).fetchone()[0]

    def add(self, record: Record, number: int) -> None:
        if is_template(record):
            self.add_template(record, event_id_of(record) or f"#{number}")
        elif is_error_record(record):
            self.db.execute("INSERT INTO errors VALUES (?)", (number,))
        else:
            self._add_post(record, number)

    def add_template(self, template: Record, event: str) -> None:
        if is_withdrawn(template):
            self.db.execute("DELETE FROM templates WHERE event = ?", (event,))
        else:
            count = template["post_count"] if type(template.get("post_count")) is int else 0
            self.db.execute("REPLACE INTO templates VALUES (?, ?, ?)", (event, float(count), orjson.dumps(template)))

    def _add_post(self, post: Record, number: int) -> None:
        key, event = post_key(post), event_id_of(post)
        # Many people can write the same words in one second, so each post that came without an id counts.
        digest = post_key({"id": number, "text": post["text"]}) if post["id"].startswith(MADE_ID) else key
        is_loose = not event and GROUPED not in post.get("steps", ())
        row = digest, key, is_loose, post["id"], post["created_at"], post["lang"], *_location_columns(post)
        self.db.execute("INSERT INTO arrivals VALUES (?,?,?,?,?,?,?,?,?,?)", row)
        body = orjson.dumps({name: value for name, value in post.items() if name not in _UNREAD})
        self.db.execute("INSERT INTO bodies VALUES (?)", (body,))
        if event:
            further = items(post, "event_ids") if event in items(post, "event_ids") else []
            self.link((digest, str(one)) for one in (event, *further) if one)

    def link(self, digests_and_events: Iterable[tuple[int, str]]) -> None:
        self.db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", digests_and_events)

    def arrivals(self) -> Iterator[Record]:
        return (orjson.loads(body) for (body,) in self.db.execute("SELECT body FROM bodies"))

    def post(self, digest: int) -> Record:
        query = "SELECT body FROM posts JOIN bodies ON bodies.rowid = arrival WHERE digest = ?"
        post: Record = orjson.loads(self.number(query, digest))
        return post

    def posts_about(self, event: str, most: int) -> Iterator[Record]:
        """If there are more, a fair draw."""
        digests = self.db.execute("SELECT digest FROM links WHERE event = ? ORDER BY 1 LIMIT ?", (event, most))
        return (self.post(digest) for (digest,) in digests)

    def template(self, event: str) -> Record | None:
        found = self.db.execute("SELECT body FROM templates WHERE event = ?", (event,)).fetchone()
        return orjson.loads(found[0]) if found else None

    def templates(self) -> Iterator[tuple[str, Record]]:
        rows = self.db.execute("SELECT event, body FROM templates ORDER BY event")
        return ((event, orjson.loads(body)) for event, body in rows)


@contextmanager
def stored(records: Iterable[Record]) -> Iterator[ReportStore]:
    try:
        with closing(sqlite3.connect("")) as db:
            db.executescript(_SETUP)
            store = ReportStore(db)
            for number, record in enumerate(records, 1):
                store.add(record, number)
            db.executescript(_POSTS)
            yield store
    except sqlite3.OperationalError as error:
        raise no_room("the posts", error) from error


def _location_columns(post: Record) -> tuple[Any, ...]:
    """Source, place, latitude and longitude."""
    if not (where := point(post)):
        return None, None, None, None
    return str(post["location"].get("source")), _place_key(post["location"], *where), *where


def _place_key(location: Record, lat: float, lon: float) -> bytes:
    """Equal for posts that count to one place. A point that is near no town counts to its square degree."""
    square = None if location.get("name") else (lat // 1, lon // 1)
    return orjson.dumps([*map(location.get, PLACE_FIELDS), square])
