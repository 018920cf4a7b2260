"""The input, kept in a temporary SQLite database: memory stays flat, and a template can come before or after its posts.

    templates   event, body
    arrivals    every post as it came. `body` is its text and spans
    posts       each post once, without its body. `arrival` is its row in `arrivals`, and `time` is in Unix seconds

A post's `lot` is a hash of its id and text. It tells repeats, and draws the same sample from any order of input.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from hashlib import blake2b
from typing import Any

import orjson

from stfilters.errors import StfiltersError
from stfilters.formats.rows import point
from stfilters.records import Record, is_template

Store = sqlite3.Connection

PLACE_FIELDS = ("name", "kind", "admin1", "country", "nuts", "geonames_id")

_SETUP = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA cache_size = -16000;
    CREATE TABLE templates (event TEXT PRIMARY KEY, body BLOB);
    CREATE TABLE arrivals (lot, id, created_at, lang, event, source, place, lat, lon, body);
"""
_DISTINCT_POSTS = """
    CREATE TABLE posts AS
    SELECT lot, MIN(rowid) AS arrival, id, CAST(strftime('%s', created_at) AS INTEGER) AS time,
           lang, event, source, place, lat, lon
    FROM arrivals GROUP BY lot
"""


@contextmanager
def stored(records: Iterable[Record]) -> Iterator[Store]:
    try:
        with closing(sqlite3.connect("")) as store:
            store.executescript(_SETUP)
            templates = store.cursor()
            store.executemany("INSERT INTO arrivals VALUES (?,?,?,?,?,?,?,?,?,?)", _arrivals(records, templates))
            store.execute(_DISTINCT_POSTS)
            yield store
    except sqlite3.OperationalError as error:
        cure = "point TMPDIR to a folder with free space"
        raise StfiltersError(f"cannot keep the posts in a temporary file: {error}; {cure}") from error


def _arrivals(records: Iterable[Record], templates: sqlite3.Cursor) -> Iterator[tuple[Any, ...]]:
    """The rows of the posts. Templates are stored on the way, and an event's last one counts."""
    for number, record in enumerate(records, 1):
        event = None if record.get("event_id") in (None, "") else str(record["event_id"])
        if is_template(record):
            templates.execute("REPLACE INTO templates VALUES (?, ?)", (event or f"#{number}", orjson.dumps(record)))
        else:
            identity, text = record["id"], record["text"]
            lot = int.from_bytes(blake2b(f"{identity}\t{text}".encode(), digest_size=8).digest(), "big", signed=True)
            body = orjson.dumps((text, record.get("spans", ())))
            yield lot, identity, record["created_at"], record["lang"], event, *_whereabouts(record), body


def _whereabouts(post: Record) -> tuple[Any, ...]:
    """Source, place, latitude and longitude. A point that is near no town counts to its square degree."""
    if not (where := point(post)):
        return None, None, None, None
    location = post["location"]
    square = None if location.get("name") else (where[0] // 1, where[1] // 1)
    return str(location.get("source")), orjson.dumps([*map(location.get, PLACE_FIELDS), square]), *where
