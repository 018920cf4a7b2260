"""How many posts there are for each period, place, event and source of location. Every post is counted, exactly.

The page stays small because the periods get longer as the input grows, and the rarest places are pooled by region.
"""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import orjson

from stfilters.records import Record
from stfilters.report.store import PLACE_FIELDS, Store

MOST_PLACES = 5_000
MOST_EVENTS = 1_000
MOST_CELLS = 250_000

_POOL_DEGREES = 5
# The start of the period that holds `time`. assets/timeline.js has the same names.
_PERIODS = {
    "minute": "time - time % 60",
    "10 minutes": "time - time % 600",
    "hour": "time - time % 3600",
    "6 hours": "time - time % 21600",
    "day": "time - time % 86400",
    "month": "CAST(strftime('%s', time, 'unixepoch', 'start of month') AS INTEGER)",
    "year": "CAST(strftime('%s', time, 'unixepoch', 'start of year') AS INTEGER)",
}
_EVENTS = """
    SELECT event FROM (
        SELECT event, COUNT(*) AS posts, 0 AS filled FROM posts WHERE event IS NOT NULL GROUP BY event
        UNION ALL SELECT event, 0, 1 FROM templates
    ) GROUP BY event ORDER BY MAX(filled) DESC, SUM(posts) DESC, event
"""
_FACTS = """
    CREATE TABLE facts AS
    SELECT lot, arrival, time,
           IFNULL(place.number, -1) AS place, IFNULL(event.number, -1) AS event, IFNULL(source.number, -1) AS source
    FROM posts
    LEFT JOIN place_numbers AS place ON place.key = posts.place
    LEFT JOIN event_numbers AS event ON event.key = posts.event
    LEFT JOIN source_numbers AS source ON source.key = posts.source
"""


def count(store: Store) -> Record:
    """Leaves the table `facts` in the store: `posts` with positions in the returned lists, or -1, in place of names."""
    places: list[Record] = []
    events = [event for (event,) in store.execute(f"{_EVENTS} LIMIT {MOST_EVENTS}")]
    sources = [
        source for (source,) in store.execute("SELECT DISTINCT source FROM posts WHERE source NOTNULL ORDER BY 1")
    ]
    numberings = {"place": _number_places(store, places), "event": enumerate(events), "source": enumerate(sources)}
    for name, numbered in numberings.items():
        store.execute(f"CREATE TABLE {name}_numbers (number, key PRIMARY KEY)")
        store.executemany(f"INSERT INTO {name}_numbers VALUES (?, ?)", numbered)
    store.execute(_FACTS)
    period = _finest_period(store)
    return {
        "totals": _totals(store),
        "places": places,
        "events": events,
        "sources": sources,
        "period": period,
        "counts": _cells(store, period),
    }


def _number_places(store: Store, places: list[Record]) -> Iterator[tuple[int, bytes]]:
    """Fills `places`, busiest first. A pool lies at its busiest place, and keeps its country and NUTS code."""
    pools: dict[bytes, int] = {}
    query = "SELECT place, AVG(lat), AVG(lon) FROM posts WHERE place NOTNULL GROUP BY 1 ORDER BY COUNT(*) DESC, 1"
    for key, lat, lon in store.execute(query):
        place = dict(zip(PLACE_FIELDS, orjson.loads(key), strict=False))
        number = len(places)
        if number >= MOST_PLACES:
            place |= {"name": None, "kind": "pool", "geonames_id": None}
            number = pools.setdefault(orjson.dumps((place, lat // _POOL_DEGREES, lon // _POOL_DEGREES)), number)
        if number == len(places):
            known = {name: str(value) for name, value in place.items() if value and name != "geonames_id"}
            places.append(known | {"lat": round(lat, 2), "lon": round(lon, 2)})
        yield number, key


def _finest_period(store: Store) -> str:
    for period, start in _PERIODS.items():  # noqa: B007
        cells = f"SELECT DISTINCT {start}, place, event, source FROM facts LIMIT {MOST_CELLS + 1}"
        if _number(store, f"SELECT COUNT(*) FROM ({cells})") <= MOST_CELLS:
            break
    return period


def _cells(store: Store, period: str) -> list[tuple[int | None, list[int]]]:
    """For each period that has posts: its start, and a flat list of place, event, source and number of posts."""
    query = (
        f"SELECT {_PERIODS[period]}, place, event, source, COUNT(*) FROM facts GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4"
    )
    return [
        (start, [number for cell in cells for number in cell[1:]])
        for start, cells in groupby(store.execute(query), itemgetter(0))
    ]


def _totals(store: Store) -> Record:
    posts, first, last = store.execute("SELECT COUNT(*), MIN(time), MAX(time) FROM facts").fetchone()
    languages = "SELECT IFNULL(lang, 'und'), COUNT(*) FROM posts GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 4"
    return {
        "posts": posts,
        "repeats": _number(store, "SELECT COUNT(*) FROM arrivals") - posts,
        "events": _number(store, f"SELECT COUNT(*) FROM ({_EVENTS})"),
        "first": first,
        "last": last,
        "languages": store.execute(languages).fetchall(),
    }


def _number(store: Store, query: str) -> Any:
    return store.execute(query).fetchone()[0]
