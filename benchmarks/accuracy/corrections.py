"""`train --from space` with 200 corrected posts: on those, on more from their source, and on other text."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import stfilters
from benchmarks.accuracy import Bounds, Figure, bare_posts
from benchmarks.accuracy.space import merged_f1
from recipes.corpora import read
from recipes.space.gold import TRAIN_LINE
from stfilters.corrections import correct
from stfilters.records import Record
from stfilters.space.stage import SpaceTagger
from stfilters.tagging.model import Corrected

CORRECTED, ALIKE = 200, 3000
DRAWS = 5  # In a single draw from wnut17, one span is worth more than a point.
# The corpus whose dev split stands for a user's posts, and the one whose test split stands for all other text.
RUNS = {"wnut17": "wnut16", "mobie-tweets": "germeval14", "wikiann-bg": "slavicner-bg"}


def _f1(gold: list[Record], model: Corrected | None = None) -> float:
    return merged_f1(gold, stfilters.annotate(bare_posts(gold), steps=[SpaceTagger(model)]))


def _trial(posts: list[Record], elsewhere: list[Record], seed: int) -> tuple[float, float, float, float]:
    """The CPU seconds, F1 on the corrected posts, the gain on the rest of `posts`, and F1 on those `elsewhere`."""
    posts = random.Random(seed).sample(posts, len(posts))
    taught, alike = posts[:CORRECTED], posts[CORRECTED:][:ALIKE]
    records = [
        record | {"spans": [span for span in gold["spans"] if span.get("source_label") != TRAIN_LINE]}
        for record, gold in zip(stfilters.annotate(bare_posts(taught), ["brown-featurize"]), taught, strict=True)
    ]
    started = time.process_time()
    model = correct(records, "space")
    seconds = time.process_time() - started
    assert isinstance(model, Corrected)
    return seconds, _f1(taught, model), _f1(alike, model) - _f1(alike), _f1(elsewhere, model)


def measure(corpora: Path) -> Iterator[Figure]:
    for corpus, other in RUNS.items():
        posts, elsewhere = read(corpora, f"space/{corpus}", "dev"), read(corpora, f"space/{other}", "test")
        trials = [_trial(posts, elsewhere, seed) for seed in range(DRAWS)]
        seconds, on_taught, on_alike, on_other = map(mean, zip(*trials, strict=True))
        yield Figure(f"{corpus}: CPU seconds", seconds, Bounds(target=60), lower_is_better=True)
        figure = Figure(f"{corpus}: F1 on the corrected posts", on_taught, Bounds(target=90, floor=90))
        yield figure.at("corrections", corpus, "F1 on those posts")
        for name, gain, bounds, column in (
            ("its other posts", on_alike, Bounds(target=0, floor=-1), "change on the rest"),
            (other, on_other - _f1(elsewhere), Bounds(target=-1, floor=-2), "change on another corpus"),
        ):
            yield Figure(f"{corpus}: gain on {name}", gain, bounds).at("corrections", corpus, column, f"{gain:+.1f}")
