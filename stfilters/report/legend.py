"""The places, events and sources of location that the page tells apart. All else names them by their position.

`make_legend` leaves the table `facts` in the store: the `digest` and `time` of each post, with the position (or -1) of
its `place`, its `events` and its `source`.
"""

import sqlite3
from hashlib import blake2s
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import orjson

from stfilters.formats.rows import PLACE_FIELDS
from stfilters.places.nuts import latin_name
from stfilters.records import Record

# By judgement, to keep the page small.
_MOST_PLACES = 5_000
_MOST_EVENTS = 5_000

_POOL_DEGREES = 5
_NUTS_LENGTHS = (3, 4, 5)  # of the codes at levels 1 to 3
_PLACES = "SELECT place, AVG(lat), AVG(lon) FROM posts WHERE place NOTNULL GROUP BY 1 ORDER BY COUNT(*) DESC, 1"
_SOURCES = "SELECT DISTINCT source FROM posts WHERE source NOTNULL ORDER BY 1"
_EVENTS = """
    SELECT event FROM (
        SELECT event, COUNT(*) AS posts, 0 AS filled FROM links GROUP BY event
        UNION ALL SELECT event, posts, 1 FROM templates
    ) GROUP BY event ORDER BY MAX(filled) DESC, MAX(posts) DESC, event LIMIT ?
"""
_NUMBER = "INSERT INTO numbers VALUES (?, ?, ?)"
_FACTS = """
    CREATE TABLE facts AS
    SELECT digest, time,
           IFNULL(place.number, -1) AS place, IFNULL(events.number, -1) AS events, IFNULL(source.number, -1) AS source
    FROM posts
    LEFT JOIN numbers AS place ON place.list = 'places' AND place.key = posts.place
    LEFT JOIN numbers AS events ON events.list = 'event sets' AND events.key = posts.digest
    LEFT JOIN numbers AS source ON source.list = 'sources' AND source.key = posts.source
"""


class Legend(NamedTuple):
    places: list[Record]
    events: list[str]
    event_sets: list[tuple[int, ...]]  # A post can be about several events.
    sources: list[str]


def make_legend(db: sqlite3.Connection) -> Legend:
    db.execute("CREATE TABLE numbers (list, number, key, PRIMARY KEY (list, key))")
    events = [event for (event,) in db.execute(_EVENTS, (_MOST_EVENTS,))]
    sources = [source for (source,) in db.execute(_SOURCES)]
    db.executemany(_NUMBER, (("sources", *numbered) for numbered in enumerate(sources)))
    legend = Legend(_number_places(db), events, _number_event_sets(db, events), sources)
    db.execute(_FACTS)
    return legend


def region_names(places: list[Record], version: int) -> dict[str, str]:
    """For the code of each NUTS region that holds one of the places."""
    codes = sorted({place["nuts"][:length] for place in places if "nuts" in place for length in _NUTS_LENGTHS})
    return {code: name for code in codes if (name := latin_name(code, version))}


def _number_event_sets(db: sqlite3.Connection, events: list[str]) -> list[tuple[int, ...]]:
    """First each event alone, so that such a set has its event's position."""
    positions = {event: position for position, event in enumerate(events)}
    sets: dict[tuple[int, ...], int] = {(position,): position for position in positions.values()}
    for digest, links in groupby(db.execute("SELECT digest, event FROM links ORDER BY 1"), itemgetter(0)):
        if members := tuple(sorted(positions[event] for _, event in links if event in positions)):
            db.execute(_NUMBER, ("event sets", sets.setdefault(members, len(sets)), digest))
    return list(sets)


def _number_places(db: sqlite3.Connection) -> list[Record]:
    """Busiest first. The rarest are pooled by region: a pool lies at its busiest place, and has its NUTS code."""
    places: list[Record] = []
    pools: dict[bytes, int] = {}
    for key, lat, lon in db.execute(_PLACES):
        *fields, _square = orjson.loads(key)
        place = dict(zip(PLACE_FIELDS, fields, strict=True))
        del place["geonames_id"]  # It has told namesakes apart, and the page has no use for it.
        number, identity = len(places), key
        if number >= _MOST_PLACES:
            place |= {"name": None, "kind": "pool"}
            identity = orjson.dumps((place, lat // _POOL_DEGREES, lon // _POOL_DEGREES))
            number = pools.setdefault(identity, number)
        if number == len(places):
            known = {name: str(value) for name, value in place.items() if value}
            # An address names a place by this id, so a link still works when the page is made anew.
            known["id"] = blake2s(identity, digest_size=5).hexdigest()
            places.append(known | {"lat": round(lat, 2), "lon": round(lon, 2)})
        db.execute(_NUMBER, ("places", number, key))
    return places
