"""`tag-space --careful` beside the default, on the dev and test splits of the place corpora."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import stfilters
from benchmarks.accuracy import Bounds, Figure, bare_posts
from benchmarks.accuracy.space import merged_f1
from recipes.corpora import read
from stfilters.records import Record
from stfilters.scoring.spans import score_spans

MERGED = "labels merged"
# For strict F1 with `--careful`, on the test splits.
GOALS = {
    "wnut16": {"LOCATION": Bounds(target=77, floor=74), "SPATIAL_ENTITY": Bounds(target=48, floor=44)},
    "wnut17": {MERGED: Bounds(target=63, floor=58)},
    "idrisi-re": {MERGED: Bounds(target=86, floor=84.5)},
    "btc": {MERGED: Bounds(floor=60)},
    "germeval14": {MERGED: Bounds(target=87, floor=85)},
    "mobie-tweets": {MERGED: Bounds(target=83, floor=80)},
    "smartdata": {MERGED: Bounds(floor=76.5)},
    "slavicner-bg": {MERGED: Bounds(target=93, floor=93.5)},
}


def strict_f1(gold: list[Record], found: list[Record], label: str) -> float:
    return merged_f1(gold, found) if label == MERGED else score_spans(gold, found)["by_label"][label]["strict"]["f1"]


def measure(corpora: Path) -> Iterator[Figure]:
    for split, corpus in product(("dev", "test"), GOALS):
        gold = read(corpora, f"space/{corpus}", split)
        default, careful = (stfilters.annotate(bare_posts(gold), ["tag-space"], careful=how) for how in (False, True))
        for label, bounds in GOALS[corpus].items():
            name = f"{corpus} {split}, {label}, strict F1"
            yield Figure(f"{name}: default", strict_f1(gold, default, label))
            figure = Figure(f"{name}: careful", strict_f1(gold, careful, label))
            row = corpus if label == MERGED else f"{corpus}, `{label}`"
            yield figure._replace(bounds=bounds).at("places", row, "`--careful`") if split == "test" else figure
