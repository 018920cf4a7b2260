"""The few posts whose text is in the page."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import orjson

from stfilters.formats.rows import meaning, pieces, slot_rows
from stfilters.records import MADE_ID, Record
from stfilters.report.store import Store

QUOTES_PER_SLOT = 3
LONGEST_TEXT = 1_000

# A draw from all posts alike would leave nothing to read for a small place or a quiet hour.
_STRATA = ("place", "event", "time / 3600")
# Two dumps may use one id for different posts. The event's own post is quoted, or else one that names no event;
# never another event's, nor one of several.
_QUOTED = f"""
    SELECT quotes.event, id, IFNULL(MIN(own), MIN(lot))
    FROM (SELECT id, event, lot, CASE WHEN event NOTNULL THEN lot END AS own FROM posts) AS posts
    CROSS JOIN quotes USING (id)
    WHERE IFNULL(posts.event, quotes.event) = quotes.event
    GROUP BY 1, 2 HAVING 1 IN (COUNT(DISTINCT own), COUNT(DISTINCT lot)) OR id GLOB '{MADE_ID}*'
    ORDER BY MIN(rank), MIN(quotes.rowid)
"""
_CHOSEN = """
    SELECT facts.lot, id, time, lang, facts.place, facts.event, facts.source, body
    FROM facts CROSS JOIN chosen USING (lot) CROSS JOIN arrivals ON arrivals.rowid = arrival
    ORDER BY time IS NULL, time, facts.lot
"""


class Sample(NamedTuple):
    posts: list[Record]  # oldest first
    quotes: dict[tuple[str, str], int]  # for an event and an id in its evidence, the position in `posts`


def draw_sample(store: Store, size: int) -> Sample:
    """Evidence gets up to half of the room. Then places, events, hours and the whole input take turns to add a post."""
    quoted = _quoted(store)
    evidence = islice(dict.fromkeys(quoted.values()), size // 2)
    queries = [f"SELECT MAX(lot) FROM facts GROUP BY {stratum} ORDER BY COUNT(*) DESC, 1" for stratum in _STRATA]
    queries.append("SELECT lot FROM facts ORDER BY lot")
    draws = [store.db.execute(f"{query} LIMIT {size}").fetchall() for query in queries]
    in_turns = (row[0] for turn in zip_longest(*draws) for row in turn if row)
    posts = dict(_posts(store, islice(dict.fromkeys(chain(evidence, in_turns)), size)))
    positions = {lot: position for position, lot in enumerate(posts)}
    return Sample(list(posts.values()), {quote: positions[lot] for quote, lot in quoted.items() if lot in positions})


def _quoted(store: Store) -> dict[tuple[str, str], int]:
    """The lot for each event and id in its evidence, with every slot's best post first."""
    quotes = (
        (post_id, event, rank)
        for event, template in store.templates()
        if template
        for row in slot_rows(template)
        for rank, post_id in enumerate(row["posts"][:QUOTES_PER_SLOT])
    )
    store.db.execute("CREATE TABLE quotes (id, event, rank)")
    store.db.execute("CREATE INDEX quotes_by_id ON quotes (id)")
    store.db.executemany("INSERT INTO quotes VALUES (?, ?, ?)", quotes)
    return {(event, post_id): lot for event, post_id, lot in store.db.execute(_QUOTED)}


def _posts(store: Store, lots: Iterator[int]) -> Iterator[tuple[int, Record]]:
    store.db.execute("CREATE TABLE chosen (lot INTEGER PRIMARY KEY)")
    store.db.executemany("INSERT INTO chosen VALUES (?)", zip(lots))
    for lot, *values, body in store.db.execute(_CHOSEN):
        text, spans = orjson.loads(body)
        post = dict(zip(("id", "time", "lang", "place", "event", "source"), values, strict=True))
        shown = pieces(text[:LONGEST_TEXT], spans)
        post["pieces"] = [(piece, span["label"], meaning(span)) if span else piece for piece, span in shown]
        if len(text) > LONGEST_TEXT:
            post["pieces"].append(f" [… and {len(text) - LONGEST_TEXT:,} more characters]")
        yield lot, post
