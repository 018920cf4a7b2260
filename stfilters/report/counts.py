"""How many posts there are for each period, place, event and source of location. Every post is counted."""

from itertools import groupby
from operator import itemgetter

from stfilters.records import Record
from stfilters.report.store import Store

MOST_CELLS = 250_000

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
_CELLS = "SELECT {start}, place, event, source, COUNT(*) FROM facts GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4"
_EVENTS = "SELECT event FROM posts WHERE event NOTNULL UNION SELECT event FROM templates"
_LANGUAGES = "SELECT IFNULL(lang, 'und'), COUNT(*) FROM posts GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 4"


def finest_period(store: Store) -> str:
    """The shortest period that keeps the page small."""
    for period, start in _PERIODS.items():
        distinct = f"SELECT DISTINCT {start}, place, event, source FROM facts LIMIT {MOST_CELLS + 1}"
        if store.number(f"SELECT COUNT(*) FROM ({distinct})") <= MOST_CELLS:
            return period
    return "year"


def cells(store: Store, period: str) -> list[tuple[int | None, list[int]]]:
    """For each period that has posts: its start, and a flat list of place, event, source and number of posts."""
    rows = store.db.execute(_CELLS.format(start=_PERIODS[period]))
    return [(start, [number for row in group for number in row[1:]]) for start, group in groupby(rows, itemgetter(0))]


def totals(store: Store) -> Record:
    posts, first, last = store.db.execute("SELECT COUNT(*), MIN(time), MAX(time) FROM facts").fetchone()
    return {
        "posts": posts,
        "repeats": store.number("SELECT COUNT(*) FROM arrivals") - posts,
        "errors": store.number("SELECT COUNT(*) FROM errors"),
        "events": store.number(f"SELECT COUNT(*) FROM ({_EVENTS})"),
        "first": first,
        "last": last,
        "languages": store.db.execute(_LANGUAGES).fetchall(),
    }
