"""How often templates are right, by their `confidence`, on the model-labelled ones that it was not fitted to."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.accuracy import Bounds, Figure
from recipes.corpora import held_out
from recipes.credence.streams import HELD_OUT, HELD_OUT_STREAMS, annotated, incidents_of, judged, not_raw, verdicts_in
from stfilters.events.confidence import confidence

BANDS = 5


def measure(corpora: Path) -> Iterator[Figure]:
    verdicts, kept_out = verdicts_in(HELD_OUT), not_raw(corpora, held_out(corpora, "events"))
    bands = defaultdict(list)
    for name, stream in HELD_OUT_STREAMS.items():
        for incident, is_right in judged(name, incidents_of(annotated(stream(corpora, kept_out))), verdicts):
            stated = confidence(incident)
            bands[min(int(stated * BANDS), BANDS - 1)].append((100 * stated, 100 * is_right))
    yield Figure(f"verdicts that still hold, of {len(verdicts)}", sum(map(len, bands.values())))
    for band, pairs in sorted(bands.items()):
        stated, right = map(fmean, zip(*pairs, strict=True))
        name = f"from {band / BANDS}: {len(pairs)} templates, mean {stated:.1f}, {right:.1f}% right; the gap"
        yield Figure(name, abs(stated - right), Bounds(target=10), lower_is_better=True)
