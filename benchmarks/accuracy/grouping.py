"""Finding the earthquakes in a raw stream: their posts, without ids, among tweets about other things."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import stfilters
from benchmarks.accuracy import Bounds, Figure
from recipes.corpora import fingerprint, read
from stfilters.events.grouping.assignment import Assigner
from stfilters.events.grouping.intake import NEEDS, Intake
from stfilters.events.grouping.reports import report_of
from stfilters.events.schema import load_schema
from stfilters.records import Record

# The pause that ends an event for the baseline: the best of 1, 3, 6, 12, 24, 48 and 96 hours on the training split.
PAUSE = 48 * 3600


def mixed_stream(corpora: Path, split: str) -> list[Record]:
    """The unrelated tweets are those collected for other crises, and those that people judged off topic."""
    reports = read(corpora, "events/earthquakes", f"posts.{split}")
    known = {fingerprint(post["text"]) for post in reports}
    unrelated = [
        tweet | {"event_id": None}
        for tweet in read(corpora, "events/crisis-stream", split)
        if (tweet["event_type"] != "earthquake" or tweet["related"] is False)
        and fingerprint(tweet["text"]) not in known
    ]
    return stfilters.annotate(reports + unrelated, steps=NEEDS)


def b_cubed(gold: Sequence[str | None], found: Sequence[str | None]) -> tuple[float, float, float]:
    """Precision, recall and F1 over the posts that either side puts in an event. A null is a cluster of one."""
    events = enumerate(zip(gold, found, strict=True))
    pairs = [(right or number, given or number) for number, (right, given) in events if right or given]
    in_both = Counter(pairs)
    in_gold, in_found = map(Counter, zip(*pairs, strict=True))
    precision = 100 * fmean(in_both[right, given] / in_found[given] for right, given in pairs)
    recall = 100 * fmean(in_both[right, given] / in_gold[right] for right, given in pairs)
    return precision, recall, 2 * precision * recall / (precision + recall)


def by_time_alone(records: list[Record]) -> list[str | None]:
    """The posts that have a word for the event, cut wherever they pause."""
    intake = Intake(load_schema("earthquake"))
    found: list[str | None] = [None] * len(records)
    event, last = "", float("-inf")
    posts = {at: post for at, record in enumerate(records) if (post := intake.naming_post(record))}
    for time, at in sorted((report_of(records[at], post, intake.schema).time, at) for at, post in posts.items()):
        if time - last > PAUSE:
            event = f"from {time}"
        found[at], last = event, time
    return found


def measure(corpora: Path) -> Iterator[Figure]:
    records = mixed_stream(corpora, "test")
    gold = [record.pop("event_id") for record in records]
    found = [record["event_id"] for record in Assigner(load_schema("earthquake")).assign(records)]
    precision, recall, f1 = b_cubed(gold, found)
    yield Figure("group-events, B-cubed F1", f1, Bounds(target=85, floor=89))
    yield Figure("group-events, B-cubed precision", precision)
    yield Figure("group-events, B-cubed recall", recall)
    strays = [given for right, given in zip(gold, found, strict=True) if given and not right]
    yield Figure("group-events, unrelated posts given an event", len(strays))
    _, _, baseline_f1 = b_cubed(gold, by_time_alone(records))
    yield Figure("by time alone, B-cubed F1", baseline_f1)
