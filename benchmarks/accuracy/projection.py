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
    ).at("projection", "xlwa-en-bg dev", "stfilters")
    europarl = projected(corpora, "europarl-ner-en-de", "test")
    figure = Figure("europarl-ner-en-de, strict F1", europarl["strict"]["f1"], Bounds(target=92, floor=91))
    yield figure.at("projection", "europarl-ner-en-de", "stfilters")
    xsid = projected(corpora, "xsid-en-de", "test")
    f1 = xsid["by_label"]["TIMEX"]["strict"]["f1"]
    figure = Figure("xsid-en-de TIMEX, strict F1", f1, Bounds(target=83, floor=82))
    yield figure.at("projection", "xsid-en-de", "stfilters")
    silver = projected(corpora, "xlwa-silver-spans-en-bg", "dev")
    figure = Figure("xlwa-silver-spans-en-bg dev (model-labelled), strict F1", silver["strict"]["f1"])
    yield figure.at("projection", "xlwa-silver-spans-en-bg dev", "stfilters")
