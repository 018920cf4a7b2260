"""Sorting annotated records into their events."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from stfilters.events.knowledge_base import event_id_of
from stfilters.events.mentions import PostReader
from stfilters.events.posts import PostStore
from stfilters.events.schema import Schema
from stfilters.records import Record

NEEDS = ("tokenize", "tag-time", "ground")

Warn = Callable[[str], None]


def store_posts(records: Iterable[Record], schema: Schema, warn: Warn) -> PostStore:
    """Read each record that has an `event_id`, and warn of those that have none."""
    store = PostStore()
    reader = cache(lambda lang: PostReader(schema, lang))
    counts: Counter[bool] = Counter()
    for record in records:
        if event_id := event_id_of(record):
            store.add(event_id, reader(record["lang"]).read(record))
        counts[bool(event_id)] += 1
    if counts[False]:
        warn(
            f"left out {counts[False]:,} of {counts.total():,} posts, which have no event_id; give each its event's id"
        )
    return store
