"""The streams that confidence is fitted and measured on, and the verdicts on their templates."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import stfilters
from recipes.corpora import fingerprint, raw_lines, read
from recipes.credence.examples import key_of
from stfilters import packs
from stfilters.events.incident import Incident
from stfilters.events.store import open_store
from stfilters.events.tracking import NEEDS, Intake, Tracker, Wanted
from stfilters.records import Record, post_key

FITTED, HELD_OUT = (Path(__file__).with_name(f"templates.{split}.tsv") for split in ("train", "held-out"))

# For each raw corpus: a year that its lines are from, and how many make a stream. They are shuffled, and have no times.
RAW = {
    "en.tweets": (2016, 50_000),
    "en.news": (2018, 20_000),
    "de.tweets": (2020, 15_000),
    "de.news": (2024, 15_000),
    "bg.tweets": (2021, 12_000),
    "bg.news": (2019, 16_000),
    "bg.parseme": (2012, 4_500),
}
RAW_PERIOD = timedelta(days=300)
LICENSED_SOURCES = {"crisislex-t26", "crisislex-t6", "idrisi", "pr2020", "wikipedia-current-events"}
# A verdict holds for the incident that its post is in, unless grouping has made that so many times larger or smaller.
SAME_SIZE = 3


class Verdict(NamedTuple):
    kind: str
    witnesses: int
    is_right: bool


Stream = Callable[[Path, set[str]], list[Record]]  # from the corpus folder, and what `not_raw` gives


def not_raw(corpora: Path, kept_out: set[str]) -> set[str]:
    """The fingerprints of the raw lines to leave out. Spread over a year, the crisis tweets would be no stream."""
    return kept_out | {fingerprint(post["text"]) for post in read(corpora, "events/crisis-stream", "train")}


def _corpus(name: str, split: str, corpora: Path, _: set[str]) -> list[Record]:
    return read(corpora, f"events/{name}", split)


def _earthquakes(corpora: Path, _: set[str]) -> list[Record]:
    posts = read(corpora, "events/earthquakes", "posts.train")
    return [post for post in posts if post.get("source") in LICENSED_SOURCES]


def _raw(name: str, part: int, corpora: Path, kept_out: set[str]) -> list[Record]:
    year, size = RAW[name]
    start, gap = datetime(year, 2, 1), RAW_PERIOD / size
    return [
        {"id": str(at), "text": line, "lang": name[:2], "created_at": f"{start + at * gap:%FT%TZ}"}
        for at, line in enumerate(islice(raw_lines(corpora, name), part * size, (part + 1) * size))
        if fingerprint(line) not in kept_out
    ]


TRAINING_STREAMS: dict[str, Stream] = {
    "crisis-stream": partial(_corpus, "crisis-stream", "train"),
    "pheme": partial(_corpus, "pheme", "train"),
    "earthquakes": _earthquakes,
    **{name: partial(_raw, name, 0) for name in RAW},
}
# The shootings state no licence, so they are only measured on.
HELD_OUT_STREAMS: dict[str, Stream] = {
    "crisis-stream": partial(_corpus, "crisis-stream", "dev"),
    "pheme": partial(_corpus, "pheme", "dev"),
    "shootings": partial(_corpus, "shootings", "posts.dev"),
    **{name: partial(_raw, name, 1) for name in RAW},
}


def annotated(posts: list[Record]) -> list[Record]:
    """Without their labels, and less those that can join no incident."""
    reporter = Intake(Wanted()).reporter
    bare = ({field: post.get(field) for field in ("id", "text", "lang", "created_at")} for post in posts)
    telling, tagged = [], []
    for post in stfilters.annotate_stream(bare, steps=NEEDS[:1]):
        if reporter.needs_annotation(post):
            telling.append(post)
        elif "#" in post["text"]:
            tagged.append(post)
    return stfilters.annotate(telling, steps=NEEDS[1:]) + tagged


def incidents_of(posts: list[Record]) -> list[tuple[Incident, list[Record]]]:
    """All the incidents in a stream, however doubtful, each with its posts."""
    wanted = Wanted(min_confidence=0)
    intake = Intake(wanted)
    with open_store(None, intake.reporter.kinds, print, lambda *_: None) as store:
        found: dict[str, list[Record]] = {t["event_id"]: [] for t in Tracker(store, intake, wanted).extract([posts])}
        for post in posts:
            for event_id in store.events_of(post_key(post)).values():
                if (incident := store.get(event_id)) and incident.id in found:
                    found[incident.id].append(post)
        return [(incident, own) for event_id, own in found.items() if (incident := store.get(event_id))]


def verdicts_in(table: Path) -> dict[tuple[str, str], Verdict]:
    """By stream and the `key_of` a post."""
    rows = packs.read_table(table, packs.Layout("a stream, a key, a kind, a number of witnesses and a verdict", 5, 5))
    return {(stream, key): Verdict(kind, int(size), right == "1") for stream, key, kind, size, right in rows}


def judged(
    stream: str, incidents: Iterable[tuple[Incident, list[Record]]], verdicts: dict[tuple[str, str], Verdict]
) -> Iterator[tuple[Incident, bool]]:
    """Those for which a verdict still holds. One that has taken in a real incident and its fragments is right."""
    for incident, posts in incidents:
        found = filter(None, (verdicts.get((stream, key_of(post["text"]))) for post in posts))
        holding = [
            verdict.is_right
            for verdict in found
            if verdict.kind in incident.kinds and 1 / SAME_SIZE <= incident.witnesses / verdict.witnesses <= SAME_SIZE
        ]
        if holding:
            yield incident, any(holding)
