"""All that the page knows of the input: counts, a sample of posts, and a card for each event.

assets/data.js describes the fields.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, zip_longest
from operator import itemgetter
from typing import NamedTuple

import orjson

from stfilters.events.schema import Schema, Slot
from stfilters.formats.rows import incident_columns, meaning, part, pieces, point, slot_rows
from stfilters.records import MADE_ID, Record
from stfilters.report.store import ReportStore, stored

SAMPLE_SIZE = 5_000


def summarise(records: Iterable[Record], schemas: Sequence[Schema] = (), sample_size: int = SAMPLE_SIZE) -> Record:
    """From annotated posts, templates and error records, in any order."""
    with stored(records) as store:
        period, sample = _finest_period(store), _draw_sample(store, sample_size)
        return {
            "totals": _totals(store),
            "places": store.legend.places,
            "events": list(_cards(store, schemas, sample, sample_size - len(sample.posts))),
            "sources": store.legend.sources,
            "period": period,
            "counts": _cells(store, period),
            "posts": sample.posts,
        }


# The counts: how many posts there are for each period, place, event and source of location. Every post is counted.

_MOST_CELLS = 250_000  # by judgement, to keep the page small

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


def _finest_period(store: ReportStore) -> str:
    """The shortest period that keeps the page small."""
    for period, start in _PERIODS.items():
        distinct = f"SELECT DISTINCT {start}, place, event, source FROM facts LIMIT {_MOST_CELLS + 1}"
        if store.number(f"SELECT COUNT(*) FROM ({distinct})") <= _MOST_CELLS:
            return period
    return "year"


def _cells(store: ReportStore, period: str) -> list[tuple[int | None, list[int]]]:
    """For each period that has posts: its start, and a flat list of place, event, source and number of posts."""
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


# The sample: the few posts whose text is in the page.

_QUOTES_PER_SLOT = 3
_LONGEST_TEXT = 1_000

# A draw from all posts alike would leave nothing to read for a small place or a quiet hour.
_STRATA = ("place", "event", "time / 3600")
# Two dumps may use one id for different posts. The event's own post is quoted, or else one that names no event;
# never another event's, nor one of several.
_QUOTED = f"""
    SELECT quotes.event, id, IFNULL(MIN(own), MIN(digest))
    FROM (SELECT id, event, digest, CASE WHEN event NOTNULL THEN digest END AS own FROM posts) AS posts
    CROSS JOIN quotes USING (id)
    WHERE IFNULL(posts.event, quotes.event) = quotes.event
    GROUP BY 1, 2 HAVING 1 IN (COUNT(DISTINCT own), COUNT(DISTINCT digest)) OR id GLOB '{MADE_ID}*'
    ORDER BY MIN(rank), MIN(quotes.rowid)
"""
_CHOSEN = """
    SELECT facts.digest, id, time, lang, facts.place, facts.event, facts.source, body
    FROM facts CROSS JOIN chosen USING (digest) CROSS JOIN arrivals ON arrivals.rowid = arrival
    ORDER BY time IS NULL, time, facts.digest
"""


class _Sample(NamedTuple):
    posts: list[Record]  # oldest first
    quotes: dict[tuple[str, str], int]  # for an event and an id in its evidence, the position in `posts`


def _draw_sample(store: ReportStore, size: int) -> _Sample:
    """Evidence gets up to half of the room. Then places, events, hours and the whole input take turns to add a post."""
    quoted = _quoted(store)
    evidence = islice(dict.fromkeys(quoted.values()), size // 2)
    queries = [f"SELECT MAX(digest) FROM facts GROUP BY {stratum} ORDER BY COUNT(*) DESC, 1" for stratum in _STRATA]
    queries.append("SELECT digest FROM facts ORDER BY digest")
    draws = [store.db.execute(f"{query} LIMIT {size}").fetchall() for query in queries]
    in_turns = (row[0] for turn in zip_longest(*draws) for row in turn if row)
    posts = dict(_posts(store, islice(dict.fromkeys(chain(evidence, in_turns)), size)))
    positions = {digest: position for position, digest in enumerate(posts)}
    quotes = {quote: positions[digest] for quote, digest in quoted.items() if digest in positions}
    return _Sample(list(posts.values()), quotes)


def _quoted(store: ReportStore) -> dict[tuple[str, str], int]:
    """The digest for each event and id in its evidence, with the summaries first, and then every slot's best post."""
    quotes = (
        (post_id, event, rank)
        for event, template in store.templates()
        if template
        for rank, post_id in _cited(template)
    )
    store.db.execute("CREATE TABLE quotes (id, event, rank)")
    store.db.execute("CREATE INDEX quotes_by_id ON quotes (id)")
    store.db.executemany("INSERT INTO quotes VALUES (?, ?, ?)", quotes)
    return {(event, post_id): digest for event, post_id, digest in store.db.execute(_QUOTED)}


def _cited(template: Record) -> Iterator[tuple[int, str]]:
    if summary := part(template, "summary"):
        yield -1, str(summary.get("id"))
    for row in slot_rows(template):
        yield from enumerate(row["posts"][:_QUOTES_PER_SLOT])


def _posts(store: ReportStore, digests: Iterator[int]) -> Iterator[tuple[int, Record]]:
    store.db.execute("CREATE TABLE chosen (digest INTEGER PRIMARY KEY)")
    store.db.executemany("INSERT INTO chosen VALUES (?)", zip(digests))
    for digest, *values, body in store.db.execute(_CHOSEN):
        text, spans = orjson.loads(body)
        post = dict(zip(("id", "time", "lang", "place", "event", "source"), values, strict=True))
        shown = pieces(text[:_LONGEST_TEXT], spans)
        post["pieces"] = [(piece, span["label"], meaning(span)) if span else piece for piece, span in shown]
        if len(text) > _LONGEST_TEXT:
            post["pieces"].append(f" [… and {len(text) - _LONGEST_TEXT:,} more characters]")
        yield digest, post


# An event's card: its slots, their units, and the first few posts behind each value.

_UNIT_OF_TYPE = {"time": "UTC", "duration": "s"}


def _cards(store: ReportStore, schemas: Sequence[Schema], sample: _Sample, room: int) -> Iterator[Record]:
    """A summary is a post's text too. If that post is not in the sample, it takes some of the `room` that is left."""
    for event, template in store.templates():
        card = _card(event, template, schemas, sample)
        summary = part(template or {}, "summary")
        is_sampled = (event, str(summary.get("id"))) in sample.quotes
        if summary.get("text") and (is_sampled or room > 0):
            card["summary"] = str(summary["text"])[:_LONGEST_TEXT]
            room -= not is_sampled
        yield card


def _card(event: str, template: Record | None, schemas: Sequence[Schema], sample: _Sample) -> Record:
    """The units are those of its kind's schema, or else of the first that has all of the template's slots."""
    if template is None:
        return {"id": event, "point": None, "slots": None}
    about = incident_columns(template)
    likeliest = sorted(schemas, key=lambda schema: schema.name != about["kind"])
    known = next((schema.slots for schema in likeliest if template["slots"].keys() <= schema.slots.keys()), {})
    rows = (row for row in slot_rows(template) if row["value"] not in (None, []))
    slots = [_slot(event, row, known.get(row["slot"]), sample) for row in rows]
    words = {name: str(about[name]) for name in ("kind", "name") if about[name]}
    figures = {name: about[name] for name in ("event_confidence", "post_count") if type(about[name]) in (int, float)}
    return {"id": event, "point": point(template), "slots": slots, **words, **figures}


def _slot(event: str, row: Record, slot: Slot | None, sample: _Sample) -> Record:
    quotes = ((event, post_id) for post_id in row["posts"][:_QUOTES_PER_SLOT])
    return {
        "name": row["slot"],
        "unit": slot and (slot.unit or _UNIT_OF_TYPE.get(slot.type)),
        **{name: row[name] for name in ("value", "confidence", "derived", "derived_from", "alternatives")},
        "cited": row["witnesses"] or len(row["posts"]),
        "quotes": [sample.quotes[quote] for quote in quotes if quote in sample.quotes],
    }
