"""`tag-space` on the test splits of the place corpora."""

from collections.abc import Iterator
from pathlib import Path

import stfilters
from benchmarks.accuracy import Figure
from recipes.corpora import read
from stfilters.records import Record
from stfilters.scoring.spans import score_spans

MERGED = {"SPATIAL_ENTITY": "LOCATION"}


def tagged(gold: list[Record]) -> list[Record]:
    posts = [{field: record[field] for field in ("id", "lang", "text")} for record in gold]
    return list(stfilters.annotate(posts, steps=["tag-space"]))


def measure(corpora: Path) -> Iterator[Figure]:
    gold = read(corpora, "space/wnut16", "test")
    by_label = score_spans(gold, tagged(gold))["by_label"]
    yield Figure("wnut16 LOCATION, strict F1", by_label["LOCATION"]["strict"]["f1"], 70, 69)
    yield Figure("wnut16 SPATIAL_ENTITY, strict F1", by_label["SPATIAL_ENTITY"]["strict"]["f1"])
    gold = read(corpora, "space/idrisi-re", "test")
    yield Figure("idrisi-re, labels merged, strict F1", score_spans(gold, tagged(gold), merge=MERGED)["strict"]["f1"])
