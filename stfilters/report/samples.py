"""The few posts whose text is in the page."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest

import orjson

from stfilters.formats.highlights import meaning, pieces
from stfilters.records import Record
from stfilters.report.store import Store

LONGEST_TEXT = 1_000

# A draw from all posts alike would leave nothing to read for a small place or a quiet hour.
_STRATA = ("place", "event", "time / 3600")


def sample(store: Store, cards: list[Record], size: int) -> list[Record]:
    """Up to `size` posts, oldest first. In the cards, each quoted id becomes a position in this list, or is dropped.

    Quoted posts get up to half of the room. Then places, events, hours and the whole input take turns to add one.
    """
    quoted = _quoted(store, cards)
    draws = [_one_of_each(store, stratum, size) for stratum in _STRATA]
    draws.append(_lots(store, "SELECT lot FROM facts ORDER BY lot LIMIT ?", size))
    quotes = list(dict.fromkeys(quoted.values()))
    in_turns = (lot for turn in zip_longest(*draws) for lot in turn if lot is not None)
    chosen = islice(dict.fromkeys(chain(quotes[: size // 2], in_turns)), size)
    posts = dict(_posts(store, list(chosen)))
    positions = {lot: position for position, lot in enumerate(posts)}
    for card in cards:
        for slot in card["slots"] or ():
            lots = (quoted.get((card["id"], post_id)) for post_id in slot["quotes"])
            slot["quotes"] = [positions[lot] for lot in lots if lot in positions]
    return list(posts.values())


def _quoted(store: Store, cards: list[Record]) -> dict[tuple[str, str], int]:
    """The lot for each event and quoted id, every slot's best post first.

    Two dumps may use one id for different posts, so a post of another event is never taken.
    """
    store.execute("CREATE TABLE quotes (id, event, rank)")
    store.executemany(
        "INSERT INTO quotes VALUES (?, ?, ?)",
        (
            (post_id, card["id"], rank)
            for card in cards
            for slot in card["slots"] or ()
            for rank, post_id in enumerate(slot["quotes"])
        ),
    )
    store.execute("CREATE INDEX quotes_by_id ON quotes (id)")
    found = store.execute("""
        SELECT quotes.event, id, MIN(lot) FROM posts CROSS JOIN quotes USING (id)
        WHERE IFNULL(posts.event, quotes.event) = quotes.event
        GROUP BY 1, 2 HAVING COUNT(DISTINCT lot) = 1 ORDER BY MIN(rank), MIN(quotes.rowid)
    """)
    return {(event, post_id): lot for event, post_id, lot in found}


def _one_of_each(store: Store, stratum: str, size: int) -> list[int]:
    return _lots(store, f"SELECT MAX(lot) FROM facts GROUP BY {stratum} ORDER BY COUNT(*) DESC, 1 LIMIT ?", size)


def _lots(store: Store, query: str, size: int) -> list[int]:
    return [lot for (lot,) in store.execute(query, (size,))]


def _posts(store: Store, lots: list[int]) -> Iterator[tuple[int, Record]]:
    store.execute("CREATE TABLE chosen (lot INTEGER PRIMARY KEY)")
    store.executemany("INSERT INTO chosen VALUES (?)", zip(lots))
    rows = store.execute("""
        SELECT facts.lot, id, time, lang, facts.place, facts.event, facts.source, body
        FROM facts CROSS JOIN chosen USING (lot) CROSS JOIN arrivals ON arrivals.rowid = arrival
        ORDER BY time IS NULL, time, facts.lot
    """)
    for lot, *values, body in rows:
        text, spans = orjson.loads(body)
        post = dict(zip(("id", "time", "lang", "place", "event", "source"), values, strict=True))
        post["pieces"] = [
            (piece, span["label"], meaning(span)) if span else piece
            for piece, span in pieces(text[:LONGEST_TEXT], spans)
        ]
        if len(text) > LONGEST_TEXT:
            post["pieces"].append(f" [… and {len(text) - LONGEST_TEXT:,} more characters]")
        yield lot, post
