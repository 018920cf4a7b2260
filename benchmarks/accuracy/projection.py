"""Word alignment and projection, with the shipped aligners."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy import Bounds, Figure
from recipes.corpora import read
from stfilters.projection.alignment import Aligner
from stfilters.projection.stage import Projector
from stfilters.records import Record
from stfilters.scoring.measures import Scores
from stfilters.scoring.scorers import score


def unaligned(gold: list[Record]) -> list[Record]:
    return [{name: value for name, value in record.items() if name != "alignment"} for record in gold]


def projected(corpora: Path, name: str, split: str) -> Scores:
    gold = read(corpora, f"parallel/{name}", split)
    return score(gold, Projector(gold[0]["translation_lang"], pretokenized=True)(unaligned(gold)), kind="projections")


def measure(corpora: Path) -> Iterator[Figure]:
    gold = read(corpora, "parallel/xlwa-en-bg", "dev")
    error_rate = score(gold, Aligner("bg", pretokenized=True)(unaligned(gold)))["aer"]
    yield Figure(
        "xlwa-en-bg dev, alignment error rate", error_rate, Bounds(target=15, floor=15.5), lower_is_better=True
    )
    europarl = projected(corpora, "europarl-ner-en-de", "test")
    yield Figure("europarl-ner-en-de, strict F1", europarl["strict"]["f1"], Bounds(target=92, floor=91))
    xsid = projected(corpora, "xsid-en-de", "test")
    yield Figure("xsid-en-de TIMEX, strict F1", xsid["by_label"]["TIMEX"]["strict"]["f1"], Bounds(target=83, floor=82))
    silver = projected(corpora, "xlwa-silver-spans-en-bg", "dev")
    yield Figure("xlwa-silver-spans-en-bg dev (model-labelled), strict F1", silver["strict"]["f1"])
