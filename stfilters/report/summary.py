"""All that the page knows of the input: counts, a sample of posts, and a card for each incident.

assets/data.js describes the fields.
"""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from stfilters.events.schema import given_or_shipped, kinds_with
from stfilters.events.tracking import Wanted
from stfilters.places.nuts import VERSIONS
from stfilters.records import Record
from stfilters.report.cards import CardMaker
from stfilters.report.incidents import settle_incidents
from stfilters.report.legend import make_legend, region_names
from stfilters.report.sample import SAMPLE_SIZE, draw_sample
from stfilters.report.store import ReportStore, stored


def summarise(
    records: Iterable[Record],
    wanted: Wanted = Wanted(),  # noqa: B008
    sample_size: int = SAMPLE_SIZE,
    nuts_version: int = VERSIONS[0],
) -> Record:
    """From annotated posts, templates and error records, in any order. With no template, it finds the `wanted` ones."""
    schemas, kinds = [wanted.schema] if wanted.schema else given_or_shipped(None), kinds_with(wanted.schema)
    with stored(records) as store:
        settle_incidents(store, wanted, schemas)
        legend, period = make_legend(store.db), _finest_period(store)
        tolls = {name for name, slot in kinds.slots.items() if slot.trend}
        sample = draw_sample(store, legend.events, tolls, sample_size)
        cards = CardMaker(store, sample, schemas, kinds).cards(legend.events, sample_size - len(sample.posts))
        return {
            "totals": _totals(store),
            "places": legend.places,
            "regions": region_names(legend.places, nuts_version),
            "events": list(cards),
            "event_sets": legend.event_sets,
            "sources": legend.sources,
            "period": period,
            "counts": _cells(store, period),
            "posts": sample.posts,
        }


# The counts: how many posts there are for each period, place, set of events and source of location.

_MOST_CELLS = 250_000  # by judgement, to keep the page small

# The start of the period that holds `time`. assets/periods.js has the same names.
_PERIODS = {
    "minute": "time - time % 60",
    "10 minutes": "time - time % 600",
    "hour": "time - time % 3600",
    "6 hours": "time - time % 21600",
    "day": "time - time % 86400",
    "month": "CAST(strftime('%s', time, 'unixepoch', 'start of month') AS INTEGER)",
    "year": "CAST(strftime('%s', time, 'unixepoch', 'start of year') AS INTEGER)",
}
_CELLS = "SELECT {start}, place, events, source, COUNT(*) FROM facts GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4"
_EVENTS = "SELECT event FROM links UNION SELECT event FROM templates"
_LANGUAGES = "SELECT IFNULL(lang, 'und'), COUNT(*) FROM posts GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 4"


def _finest_period(store: ReportStore) -> str:
    """The shortest period that keeps the page small."""
    for period, start in _PERIODS.items():
        distinct = f"SELECT DISTINCT {start}, place, events, source FROM facts LIMIT {_MOST_CELLS + 1}"
        if store.number(f"SELECT COUNT(*) FROM ({distinct})") <= _MOST_CELLS:
            return period
    return "year"


def _cells(store: ReportStore, period: str) -> list[tuple[int | None, list[int]]]:
    """For each period that has posts: its start, and a flat list of place, events, source and number of posts."""
    rows = store.db.execute(_CELLS.format(start=_PERIODS[period]))
    return [(start, [number for row in group for number in row[1:]]) for start, group in groupby(rows, itemgetter(0))]


def _totals(store: ReportStore) -> Record:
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
