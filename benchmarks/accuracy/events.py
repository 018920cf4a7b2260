"""`extract-event`: the incidents in raw streams, and the templates of events whose posts come with their ids."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy import Bounds, Figure
from benchmarks.event_corpora import knowledge_base, posts_of, raw, run, score_kind
from recipes.corpora import read
from stfilters.scoring.incidents import Judgement, judge, summary
from stfilters.stream.readers import read_objects

# The bounds of found, tolls and sound, over a whole stream.
STREAMS = {
    "crisis-stream": (Bounds(target=95, floor=95), Bounds(target=90, floor=93), Bounds(target=90, floor=75)),
    "pheme": (Bounds(target=100, floor=100), Bounds(target=100, floor=75), Bounds(target=100, floor=50)),
}
SHOOTINGS = {"dead": Bounds(target=85, floor=89), "injured": Bounds(target=75, floor=80)}


class Catalogue(NamedTuple):
    kind: str
    f1: Bounds
    precision: Bounds = Bounds()
    options: tuple[str, ...] = ()


CATALOGUES = [
    Catalogue("earthquake", Bounds(target=73.5, floor=71), Bounds(target=75, floor=73)),
    Catalogue("earthquake", Bounds(target=50, floor=53), Bounds(target=75, floor=73), ("--stated-only",)),
    Catalogue("plane-crash", Bounds(target=57.6, floor=59)),
]


def _stream(corpora: Path, name: str) -> Iterator[Figure]:
    """The splits run as one. An incident is in the split of its posts, and a stray template in that of its summary."""
    splits = {split: read(corpora, f"events/{name}", split) for split in ("train", "dev", "test")}
    posts = sorted((post for part in splits.values() for post in part), key=lambda post: post["created_at"])
    whole = judge(read_objects(corpora / "events/incidents" / f"{name}.jsonl"), run(raw(posts), "extract-event"))
    test_incidents, test_posts = ({post[field] for post in splits["test"]} for field in ("event_id", "id"))
    in_test = {one.event_id: (one.template["summary"] or {}).get("id") in test_posts for one, _ in whole.deadly}
    in_test |= {main.event_id: incident.event_id in test_incidents for incident, main in whole.mains if main}
    yield from _shares(name, whole, STREAMS[name])
    for title, is_test in (("train and dev", False), ("test", True)):
        mains = [(incident, main) for incident, main in whole.mains if (incident.event_id in test_incidents) == is_test]
        deadly = [(one, is_sound) for one, is_sound in whole.deadly if in_test[one.event_id] == is_test]
        yield from _shares(f"{name}, {title}", Judgement(mains, deadly))


def _shares(title: str, judgement: Judgement, bounds: tuple[Bounds, ...] = ()) -> Iterator[Figure]:
    """The shares of a whole stream are held to `bounds`, and those of its splits stand on the page."""
    scores = summary(judgement)
    for (share, (part, total)), bound in zip_longest(scores["counts"].items(), bounds, fillvalue=Bounds()):
        figure = Figure(f"{title}, {share} ({part} of {total})", scores[share] or 0, bound)
        yield figure if bounds else figure.at("streams", title, share, f"{part} of {total}")


def _shootings(corpora: Path) -> Iterator[Figure]:
    found = run(raw(posts_of(corpora, "shooting", "test"), "event_id"), "extract-event")
    exact = score_kind("shooting", knowledge_base(corpora, "shooting", "test"), found)["exact_tolls"]
    for toll, bounds in SHOOTINGS.items():
        figure = Figure(f"shootings, incidents with the exact {toll}", exact[toll], bounds)
        yield figure.at("tolls", "shootings", f"exact {toll}")


def _catalogues(corpora: Path) -> Iterator[Figure]:
    for kind, f1, precision, options in CATALOGUES:
        found = run(raw(posts_of(corpora, kind, "test"), "event_id"), "extract-event", "--schema", kind, *options)
        scores, name = score_kind(kind, knowledge_base(corpora, kind, "test"), found), " ".join([kind, *options])
        for measure, value, bounds in (
            ("lenient F1", scores["lenient"]["f1"], f1),
            ("lenient precision", scores["lenient"]["precision"], precision),
            ("lenient recall", scores["lenient"]["recall"], Bounds()),
            ("strict F1", scores["strict"]["f1"], Bounds()),
        ):
            yield Figure(f"{name}, {measure}", value, bounds).at("slots", name, measure)


def measure(corpora: Path) -> Iterator[Figure]:
    for name in STREAMS:
        yield from _stream(corpora, name)
    yield from _shootings(corpora)
    yield from _catalogues(corpora)
