"""The few posts whose text is in the page."""

from collections.abc import Collection, Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from stfilters.formats.rows import part, pieces
from stfilters.records import MADE_ID, Record
from stfilters.report.figures import figures
from stfilters.report.meanings import in_words
from stfilters.report.store import ReportStore

SAMPLE_SIZE = 5_000
LONGEST_TEXT = 1_000

# A draw from all posts alike would leave nothing to read for a small place or a quiet hour.
_STRATA = ("place", "events", "time / 3600")
# Two dumps may use one id for different posts. Only the event's own post is quoted, and never one of several.
_QUOTED = f"""
    SELECT quotes.event, id, MIN(posts.digest)
    FROM quotes CROSS JOIN posts USING (id) CROSS JOIN links USING (digest, event)
    GROUP BY 1, 2 HAVING COUNT(DISTINCT posts.digest) = 1 OR id GLOB '{MADE_ID}*'
    ORDER BY MIN(rank), MIN(quotes.rowid)
"""
_CHOSEN = "SELECT digest, time, place, events, source FROM facts JOIN chosen USING (digest) ORDER BY time IS NULL, 2, 1"


class Quote(NamedTuple):
    position: int  # in the sample's `posts`
    digest: int


class Sample(NamedTuple):
    posts: list[Record]  # oldest first
    quotes: dict[tuple[str, str], Quote]  # for an event and an id in its evidence


def draw_sample(store: ReportStore, events: list[str], tolls: Collection[str], size: int) -> Sample:
    """Evidence gets up to two thirds of the room. Then places, events, hours and the whole input take turns."""
    quoted = _quoted(store, events, tolls)
    evidence = islice(dict.fromkeys(quoted.values()), size * 2 // 3)
    queries = [f"SELECT MAX(digest) FROM facts GROUP BY {stratum} ORDER BY COUNT(*) DESC, 1" for stratum in _STRATA]
    queries.append("SELECT digest FROM facts ORDER BY digest")
    draws = [store.db.execute(f"{query} LIMIT {size}").fetchall() for query in queries]
    in_turns = (row[0] for turn in zip_longest(*draws) for row in turn if row)
    posts = dict(_posts(store, islice(dict.fromkeys(chain(evidence, in_turns)), size)))
    positions = {digest: position for position, digest in enumerate(posts)}
    quotes = {cited: Quote(positions[digest], digest) for cited, digest in quoted.items() if digest in positions}
    return Sample(list(posts.values()), quotes)


def _quoted(store: ReportStore, events: list[str], tolls: Collection[str]) -> dict[tuple[str, str], int]:
    """The digest for each event and id in its evidence, with the most telling first."""
    quotes = (
        (post_id, event, rank)
        for event in events
        if (template := store.template(event))
        for rank, post_id in _cited(template, tolls)
    )
    store.db.execute("CREATE TABLE quotes (id, event, rank)")
    store.db.executemany("INSERT INTO quotes VALUES (?, ?, ?)", quotes)
    return {(event, post_id): digest for event, post_id, digest in store.db.execute(_QUOTED)}


def _cited(template: Record, tolls: Collection[str]) -> Iterator[tuple[int, str]]:
    """Each id with its rank. Every figure gets one post before any gets two, and a toll goes before the rest."""
    if summary := part(template, "summary"):
        yield -1, str(summary.get("id"))
    for figure in figures(template):
        for turn, post_id in enumerate(figure.quoted):
            yield 4 * turn + 2 * (figure.slot not in tolls) + figure.is_rival, post_id


def _posts(store: ReportStore, digests: Iterator[int]) -> Iterator[tuple[int, Record]]:
    store.db.execute("CREATE TABLE chosen (digest INTEGER PRIMARY KEY)")
    store.db.executemany("INSERT INTO chosen VALUES (?)", zip(digests))
    for digest, *values in store.db.execute(_CHOSEN):
        record = store.post(digest)
        post = {"id": record["id"], "lang": record["lang"]}
        post |= zip(("time", "place", "events", "source"), values, strict=True)
        shown = pieces(record["text"][:LONGEST_TEXT], record.get("spans", ()))
        post["pieces"] = [(piece, span["label"], in_words(span)) if span else piece for piece, span in shown]
        if len(record["text"]) > LONGEST_TEXT:
            post["pieces"].append(f" [… and {len(record['text']) - LONGEST_TEXT:,} more characters]")
        yield digest, post
