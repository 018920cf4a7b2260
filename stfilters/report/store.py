"""The input, in a temporary SQLite database: memory stays flat, and a template can come before or after its posts.

    templates   event, body
    errors      a row for each error record
    arrivals    every post as it came. `body` is its text and spans
    posts       each post once, without its body. `arrival` is its row in `arrivals`, and `time` is in Unix seconds
    facts       `posts`, with positions in the `Legend`'s lists (or -1) for place, event and source

A post's `lot` is its `post_key`. It tells repeats, and draws the same sample from any order of input.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import orjson

from stfilters.events.spool import no_room
from stfilters.formats.rows import point
from stfilters.records import MADE_ID, Record, event_id_of, is_error_record, is_template, post_key
from stfilters.report.legend import Legend, make_legend, place_key

_SETUP = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA cache_size = -16000;
    CREATE TABLE templates (event TEXT PRIMARY KEY, body BLOB);
    CREATE TABLE arrivals (lot, id, created_at, lang, event, source, place, lat, lon, body);
    CREATE TABLE errors (line);
"""
_POSTS = """
    CREATE TABLE posts AS
    SELECT lot, MIN(rowid) AS arrival, id, CAST(strftime('%s', created_at) AS INTEGER) AS time,
           lang, event, source, place, lat, lon
    FROM arrivals GROUP BY lot
"""
_FACTS = """
    CREATE TABLE facts AS
    SELECT lot, arrival, time,
           IFNULL(place.number, -1) AS place, IFNULL(event.number, -1) AS event, IFNULL(source.number, -1) AS source
    FROM posts
    LEFT JOIN numbers AS place ON place.list = 'places' AND place.key = posts.place
    LEFT JOIN numbers AS event ON event.list = 'events' AND event.key = posts.event
    LEFT JOIN numbers AS source ON source.list = 'sources' AND source.key = posts.source
"""


class Store(NamedTuple):
    db: sqlite3.Connection
    legend: Legend

    def number(self, query: str) -> Any:
        return self.db.execute(query).fetchone()[0]

    def templates(self) -> Iterator[tuple[str, Record | None]]:
        """Each event of the legend, with its template if it has one."""
        for event in self.legend.events:
            found = self.db.execute("SELECT body FROM templates WHERE event = ?", (event,)).fetchone()
            yield event, found and orjson.loads(found[0])


@contextmanager
def stored(records: Iterable[Record]) -> Iterator[Store]:
    try:
        with closing(sqlite3.connect("")) as db:
            db.executescript(_SETUP)
            for number, record in enumerate(records, 1):
                _insert(db, record, number)
            db.execute(_POSTS)
            legend = make_legend(db)
            db.execute(_FACTS)
            yield Store(db, legend)
    except sqlite3.OperationalError as error:
        raise no_room(error) from error


def _insert(db: sqlite3.Connection, record: Record, number: int) -> None:
    event = event_id_of(record)
    if is_template(record):
        db.execute("REPLACE INTO templates VALUES (?, ?)", (event or f"#{number}", orjson.dumps(record)))
    elif is_error_record(record):
        db.execute("INSERT INTO errors VALUES (?)", (number,))
    else:
        identity, text = record["id"], record["text"]
        # Many people can write the same words in one second, so each post that came without an id counts.
        lot = post_key({"id": number, "text": text} if identity.startswith(MADE_ID) else record)
        body = orjson.dumps((text, record.get("spans", ())))
        row = lot, identity, record["created_at"], record["lang"], event, *_whereabouts(record), body
        db.execute("INSERT INTO arrivals VALUES (?,?,?,?,?,?,?,?,?,?)", row)


def _whereabouts(post: Record) -> tuple[Any, ...]:
    """Source, place, latitude and longitude."""
    if not (where := point(post)):
        return None, None, None, None
    return str(post["location"].get("source")), place_key(post["location"], *where), *where
