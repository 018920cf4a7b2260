"""`group-events` on posts without their labels: which are about one incident, and which report one at all."""

from collections.abc import Iterator
from math import inf
from pathlib import Path

from benchmarks.accuracy import Bounds, Figure
from benchmarks.event_corpora import posts_of, raw, run
from recipes.corpora import fingerprint, read
from stfilters.events import moments
from stfilters.records import Record
from stfilters.scoring.posts import score_groups, score_reports

EARTHQUAKES, SHOOTINGS = Bounds(target=91.9, floor=89), Bounds(target=80, floor=86)
REPORTS = {"german-incidents": Bounds(target=85, floor=88), "disaster-or-not": Bounds(target=75, floor=31)}
# The pause that ends an event for the baseline: the best of 1, 3, 6, 12, 24, 48 and 96 hours on the training split.
PAUSE = 48 * moments.HOUR


def mixed_stream(corpora: Path, split: str) -> list[Record]:
    """The earthquakes' posts, among tweets that were collected for other crises or that people judged off topic."""
    reports = posts_of(corpora, "earthquake", split)
    known = {fingerprint(post["text"]) for post in reports}
    unrelated = [
        tweet | {"event_id": None}
        for tweet in read(corpora, "events/crisis-stream", split)
        if (tweet["event_type"] != "earthquake" or tweet["related"] is False)
        and fingerprint(tweet["text"]) not in known
    ]
    return reports + unrelated


def by_time_alone(grouped: list[Record]) -> list[Record]:
    """The posts that report an earthquake, cut wherever they pause."""
    regrouped = [{"id": post["id"], "event_id": None} for post in grouped]
    reports = [at for at, post in enumerate(grouped) if post["event_kind"] == "earthquake"]
    event, last = "", -inf
    for time, at in sorted((moments.latest(moments.seconds(grouped[at]["created_at"])), at) for at in reports):
        if time - last > PAUSE:
            event = f"from {time}"
        regrouped[at]["event_id"], last = event, time
    return regrouped


def _figures(title: str, figures: dict[str, float], f1: Bounds) -> Iterator[Figure]:
    for name, bounds in (("F1", f1), ("precision", Bounds()), ("recall", Bounds())):
        yield Figure(f"{title} {name}", figures[name.lower()], bounds).at("grouping", title, name)


def measure(corpora: Path) -> Iterator[Figure]:
    gold = mixed_stream(corpora, "test")
    grouped = run(raw(gold), "group-events", "--schema", "earthquake")
    scores = score_groups(gold, grouped)
    yield from _figures("earthquakes, B-cubed", scores["b_cubed"], EARTHQUAKES)
    yield Figure("earthquakes, unrelated posts given an event", scores["strays"])
    baseline = score_groups(gold, by_time_alone(grouped))["b_cubed"]
    yield from _figures("earthquakes by time alone, B-cubed", baseline, Bounds())
    gold = posts_of(corpora, "shooting", "test")
    yield from _figures("shootings, B-cubed", score_groups(gold, run(raw(gold), "group-events"))["b_cubed"], SHOOTINGS)
    for name, bounds in REPORTS.items():
        gold = read(corpora, f"events/{name}", "test")
        scores = score_reports(gold, run(raw(gold), "group-events"))
        yield from _figures(f"{name}, reports an incident", scores["reports"], bounds)
