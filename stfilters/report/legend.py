"""The places, events and sources of location that the page tells apart. Everything else names them by position."""

from sqlite3 import Connection
from typing import NamedTuple

import orjson

from stfilters.formats.rows import PLACE_FIELDS
from stfilters.records import Record

MOST_PLACES = 5_000
MOST_EVENTS = 1_000

_POOL_DEGREES = 5
_PLACES = "SELECT place, AVG(lat), AVG(lon) FROM posts WHERE place NOTNULL GROUP BY 1 ORDER BY COUNT(*) DESC, 1"
_SOURCES = "SELECT DISTINCT source FROM posts WHERE source NOTNULL ORDER BY 1"
_EVENTS = """
    SELECT event FROM (
        SELECT event, COUNT(*) AS posts, 0 AS filled FROM posts WHERE event NOTNULL GROUP BY event
        UNION ALL SELECT event, 0, 1 FROM templates
    ) GROUP BY event ORDER BY MAX(filled) DESC, SUM(posts) DESC, event LIMIT ?
"""
_NUMBER = "INSERT INTO numbers VALUES (?, ?, ?)"


class Legend(NamedTuple):
    places: list[Record]
    events: list[str]
    sources: list[str]


def place_key(location: Record, lat: float, lon: float) -> bytes:
    """Equal for posts that count to one place. A point that is near no town counts to its square degree."""
    square = None if location.get("name") else (lat // 1, lon // 1)
    return orjson.dumps([*map(location.get, PLACE_FIELDS), square])


def make_legend(db: Connection) -> Legend:
    """From the store's `posts` and `templates`. The table `numbers` then gives the position of each key in its list."""
    db.execute("CREATE TABLE numbers (list, number, key, PRIMARY KEY (list, key))")
    events = [event for (event,) in db.execute(_EVENTS, (MOST_EVENTS,))]
    sources = [source for (source,) in db.execute(_SOURCES)]
    db.executemany(_NUMBER, (("events", *numbered) for numbered in enumerate(events)))
    db.executemany(_NUMBER, (("sources", *numbered) for numbered in enumerate(sources)))
    return Legend(_number_places(db), events, sources)


def _number_places(db: Connection) -> list[Record]:
    """Busiest first. The rarest are pooled by region: a pool lies at its busiest place, and has its NUTS code."""
    places: list[Record] = []
    pools: dict[bytes, int] = {}
    for key, lat, lon in db.execute(_PLACES):
        *fields, _square = orjson.loads(key)
        place = dict(zip(PLACE_FIELDS, fields, strict=True))
        del place["geonames_id"]  # It has told namesakes apart, and the page has no use for it.
        number = len(places)
        if number >= MOST_PLACES:
            place |= {"name": None, "kind": "pool"}
            number = pools.setdefault(orjson.dumps((place, lat // _POOL_DEGREES, lon // _POOL_DEGREES)), number)
        if number == len(places):
            known = {name: str(value) for name, value in place.items() if value}
            places.append(known | {"lat": round(lat, 2), "lon": round(lon, 2)})
        db.execute(_NUMBER, ("places", number, key))
    return places
