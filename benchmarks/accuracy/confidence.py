"""How often templates are right, by their `confidence`, on the model-labelled ones that it was not fitted to."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.accuracy import Bounds, Figure
from recipes.corpora import held_out
from recipes.credence.streams import HELD_OUT, STREAMS, annotated, incidents_of, judged, not_raw, verdicts_in
from stfilters.events.confidence import confidence
from stfilters.events.incident import Incident
from stfilters.events.tracking import MIN_CONFIDENCE
from stfilters.records import Record

BANDS = 5
KNOWN = "crisis-stream", "crisis-stream.dev", "pheme", "pheme.dev"  # whose posts say which incident they are about


def _mains(posts: list[Record], incidents: list[tuple[Incident, list[Record]]]) -> set[Incident]:
    """For each incident that posts were collected for, the one found that has most of them."""
    collected_for = {post["id"]: post["event_id"] for post in posts if post.get("event_id")}
    shares: dict[str, Counter[Incident]] = defaultdict(Counter)
    for incident, own in incidents:
        for event_id in filter(None, (collected_for.get(post["id"]) for post in own)):
            shares[event_id][incident] += 1
    return {counts.most_common(1)[0][0] for counts in shares.values()}


def measure(corpora: Path) -> Iterator[Figure]:
    verdicts, kept_out = verdicts_in(HELD_OUT), not_raw(corpora, held_out(corpora, "events"))
    bands = defaultdict(list)
    mains: list[float] = []
    for name in sorted({*KNOWN, *(name for name, _, _ in verdicts)}):
        posts = STREAMS[name](corpora, kept_out)
        incidents = incidents_of(annotated(posts))
        if name in KNOWN:
            mains += map(confidence, _mains(posts, incidents))
        for incident, is_right in judged(name, incidents, verdicts):
            stated = confidence(incident)
            bands[min(int(stated * BANDS), BANDS - 1)].append((100 * stated, 100 * is_right))
    least = Bounds(floor=100 * MIN_CONFIDENCE)
    yield Figure(f"the least confidence of {len(mains)} main incidents in train and dev", 100 * min(mains), least)
    yield Figure(f"verdicts that still hold, of {len(verdicts)}", sum(map(len, bands.values())))
    for band, pairs in sorted(bands.items()):
        stated, right = map(fmean, zip(*pairs, strict=True))
        name = f"from {band / BANDS}: {len(pairs)} templates, mean {stated:.1f}, {right:.1f}% right; the gap"
        figure = Figure(name, abs(stated - right), Bounds(target=10), lower_is_better=True)
        row = f"{band / BANDS:g} to {(band + 1) / BANDS:g}"
        figure = figure.at("confidence", row, "templates", str(len(pairs)))
        yield figure.at("confidence", row, "% right", f"{right:.1f}")
