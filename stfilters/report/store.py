"""The input, in a temporary SQLite database: memory stays flat, and a template can come before or after its posts.

    templates   event, how many posts it counts, body
    errors      a row for each error record
    arrivals    every post as it came. `body` is its text and spans
    posts       each post once, without its body. `arrival` is its row in `arrivals`, and `time` is in Unix seconds
    facts       `posts`, with positions in the `Legend`'s lists (or -1) for place, event and source

A post's `digest` is its `post_key`. It tells repeats, and draws the same sample from any order of input.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import orjson

from stfilters.errors import no_room
from stfilters.formats.rows import PLACE_FIELDS, point
from stfilters.records import MADE_ID, Record, event_id_of, is_error_record, is_template, is_withdrawn, post_key

_SETUP = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA cache_size = -16000;
    CREATE TABLE templates (event TEXT PRIMARY KEY, posts, body BLOB);
    CREATE TABLE arrivals (digest, id, created_at, lang, event, source, place, lat, lon, body);
    CREATE TABLE errors (line);
"""
_POSTS = """
    CREATE TABLE posts AS
    SELECT digest, MIN(rowid) AS arrival, id, CAST(strftime('%s', created_at) AS INTEGER) AS time,
           lang, event, source, place, lat, lon
    FROM arrivals GROUP BY digest
"""
_FACTS = """
    CREATE TABLE facts AS
    SELECT digest, arrival, time,
           IFNULL(place.number, -1) AS place, IFNULL(event.number, -1) AS event, IFNULL(source.number, -1) AS source
    FROM posts
    LEFT JOIN numbers AS place ON place.list = 'places' AND place.key = posts.place
    LEFT JOIN numbers AS event ON event.list = 'events' AND event.key = posts.event
    LEFT JOIN numbers AS source ON source.list = 'sources' AND source.key = posts.source
"""


class Legend(NamedTuple):
    """The places, events and sources of location that the page tells apart. All else names them by position."""

    places: list[Record]
    events: list[str]
    sources: list[str]


class ReportStore(NamedTuple):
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
def stored(records: Iterable[Record]) -> Iterator[ReportStore]:
    try:
        with closing(sqlite3.connect("")) as db:
            db.executescript(_SETUP)
            for number, record in enumerate(records, 1):
                _insert(db, record, number)
            db.execute(_POSTS)
            legend = _make_legend(db)
            db.execute(_FACTS)
            yield ReportStore(db, legend)
    except sqlite3.OperationalError as error:
        raise no_room("the posts", error) from error


def _insert(db: sqlite3.Connection, record: Record, number: int) -> None:
    event = event_id_of(record)
    if is_template(record) and is_withdrawn(record):
        db.execute("DELETE FROM templates WHERE event = ?", (event,))
    elif is_template(record):
        count = record["post_count"] if type(record.get("post_count")) is int else 0
        db.execute(
            "REPLACE INTO templates VALUES (?, ?, ?)", (event or f"#{number}", float(count), orjson.dumps(record))
        )
    elif is_error_record(record):
        db.execute("INSERT INTO errors VALUES (?)", (number,))
    else:
        identity, text = record["id"], record["text"]
        # Many people can write the same words in one second, so each post that came without an id counts.
        digest = post_key({"id": number, "text": text} if identity.startswith(MADE_ID) else record)
        body = orjson.dumps((text, record.get("spans", ())))
        row = digest, identity, record["created_at"], record["lang"], event, *_location_columns(record), body
        db.execute("INSERT INTO arrivals VALUES (?,?,?,?,?,?,?,?,?,?)", row)


def _location_columns(post: Record) -> tuple[Any, ...]:
    """Source, place, latitude and longitude."""
    if not (where := point(post)):
        return None, None, None, None
    return str(post["location"].get("source")), _place_key(post["location"], *where), *where


# The legend. Its limits are set by judgement, to keep the page small.

_MOST_PLACES = 5_000
_MOST_EVENTS = 1_000

_POOL_DEGREES = 5
_PLACES = "SELECT place, AVG(lat), AVG(lon) FROM posts WHERE place NOTNULL GROUP BY 1 ORDER BY COUNT(*) DESC, 1"
_SOURCES = "SELECT DISTINCT source FROM posts WHERE source NOTNULL ORDER BY 1"
_EVENTS = """
    SELECT event FROM (
        SELECT event, COUNT(*) AS posts, 0 AS filled FROM posts WHERE event NOTNULL GROUP BY event
        UNION ALL SELECT event, posts, 1 FROM templates
    ) GROUP BY event ORDER BY MAX(filled) DESC, MAX(posts) DESC, event LIMIT ?
"""
_NUMBER = "INSERT INTO numbers VALUES (?, ?, ?)"


def _place_key(location: Record, lat: float, lon: float) -> bytes:
    """Equal for posts that count to one place. A point that is near no town counts to its square degree."""
    square = None if location.get("name") else (lat // 1, lon // 1)
    return orjson.dumps([*map(location.get, PLACE_FIELDS), square])


def _make_legend(db: sqlite3.Connection) -> Legend:
    """From the store's `posts` and `templates`. The table `numbers` then gives the position of each key in its list."""
    db.execute("CREATE TABLE numbers (list, number, key, PRIMARY KEY (list, key))")
    events = [event for (event,) in db.execute(_EVENTS, (_MOST_EVENTS,))]
    sources = [source for (source,) in db.execute(_SOURCES)]
    db.executemany(_NUMBER, (("events", *numbered) for numbered in enumerate(events)))
    db.executemany(_NUMBER, (("sources", *numbered) for numbered in enumerate(sources)))
    return Legend(_number_places(db), events, sources)


def _number_places(db: sqlite3.Connection) -> list[Record]:
    """Busiest first. The rarest are pooled by region: a pool lies at its busiest place, and has its NUTS code."""
    places: list[Record] = []
    pools: dict[bytes, int] = {}
    for key, lat, lon in db.execute(_PLACES):
        *fields, _square = orjson.loads(key)
        place = dict(zip(PLACE_FIELDS, fields, strict=True))
        del place["geonames_id"]  # It has told namesakes apart, and the page has no use for it.
        number = len(places)
        if number >= _MOST_PLACES:
            place |= {"name": None, "kind": "pool"}
            number = pools.setdefault(orjson.dumps((place, lat // _POOL_DEGREES, lon // _POOL_DEGREES)), number)
        if number == len(places):
            known = {name: str(value) for name, value in place.items() if value}
            places.append(known | {"lat": round(lat, 2), "lon": round(lon, 2)})
        db.execute(_NUMBER, ("places", number, key))
    return places
