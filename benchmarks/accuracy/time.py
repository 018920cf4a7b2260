"""`tag-time` on the held-out splits of the time and event corpora."""

from collections.abc import Iterator
from pathlib import Path

import stfilters
from benchmarks.accuracy import Bounds, Figure, bare_posts
from recipes.corpora import read
from stfilters.records import Record, Span, Stage
from stfilters.scoring.spans import score_spans
from stfilters.tagging.custom import train_tagger
from stfilters.temporal.stage import TimeTagger

# Corpus, split, and the bounds of strict F1 and of value F1.
TIMES = (
    ("tweets-timex", "test", Bounds(target=95, floor=94), Bounds(target=93, floor=89)),
    ("te3", "test", Bounds(target=89, floor=87), Bounds(target=83, floor=80)),
    ("wikiwars-de", "test", Bounds(target=90, floor=89), Bounds(target=93, floor=92)),
    ("krauts", "dev", Bounds(target=77, floor=83), Bounds(target=72, floor=74)),
    ("bg-news-model-labelled", "test", Bounds(target=85, floor=81), Bounds(target=87, floor=86)),
)
# Other parsers' test phrases, and the floor of the share that gets a value. Their values follow other conventions.
PHRASES = {
    "recognizers-specs-en": 95,
    "recognizers-specs-de": 89,
    "duckling-phrases-en": 90,
    "duckling-phrases-de": 93,
    "duckling-phrases-bg": 87,
    "ctparse-phrases-en": 93,
    "ctparse-phrases-de": 96,
}


def tagged(gold: list[Record], stage: Stage | str = "tag-time") -> list[Record]:
    return stfilters.annotate(bare_posts(gold, "created_at"), steps=[stage])


def is_state(span: Span) -> bool:
    return span.get("class") in ("STATE", "I_STATE")


def _phrases(corpora: Path) -> Iterator[Figure]:
    for name, floor in PHRASES.items():
        gold = read(corpora, f"time/{name}", "dev")
        have_value = [
            any(span.get("value") and span["start"] < right["end"] and right["start"] < span["end"] for span in found)
            for found, answers in zip((record["spans"] for record in tagged(gold)), gold, strict=True)
            for right in answers["spans"]
        ]
        yield Figure(f"{name} dev, share with a value", 100 * sum(have_value) / len(have_value), Bounds(floor=floor))


def _shipped_events(corpora: Path) -> Iterator[Figure]:
    gold = read(corpora, "time/ecbplus", "test")
    found = tagged(gold)
    scores = score_spans(gold, found, labels={"EVENT"}, neutral=is_state)
    figure = Figure("ecbplus EVENT, overlap F1", scores["overlap"]["f1"], Bounds(target=86, floor=86))
    yield figure.at("events", "ecbplus", "F1")
    agreed = [
        span["class"] == right["class"]
        for record, gold_record in zip(found, gold, strict=True)
        for span in record["spans"]
        for right in gold_record["spans"]
        if span["label"] == right["label"] == "EVENT" and span["start"] == right["start"]
        if span["class"] != "I_ACTION" and not is_state(right)
    ]
    yield Figure("ecbplus EVENT, class right (I_ACTION apart)", 100 * sum(agreed) / len(agreed), Bounds(floor=94))


def _trained_events(corpora: Path) -> Iterator[Figure]:
    """What `stfilters train --label EVENT` makes of TempEval-3, which may not feed a shipped model."""
    records = stfilters.annotate(read(corpora, "time/te3", "train"), steps=["brown-featurize"])
    model = train_tagger(records, labels=["EVENT"])
    gold = read(corpora, "time/te3", "test")
    scores = score_spans(gold, tagged(gold, TimeTagger(model)), labels={"EVENT"})
    figure = Figure("te3 EVENT, trained on te3, strict F1", scores["strict"]["f1"], Bounds(target=80, floor=79))
    yield figure.at("events", "te3", "F1")


def measure(corpora: Path) -> Iterator[Figure]:
    for name, split, strict, value in TIMES:
        gold = read(corpora, f"time/{name}", split)
        scores = score_spans(gold, tagged(gold), labels={"TIMEX"})
        yield Figure(f"{name} TIMEX, strict F1", scores["strict"]["f1"], strict).at("times", name, "span F1")
        yield Figure(f"{name} TIMEX, value F1", scores["value"]["f1"], value).at("times", name, "value F1")
    yield from _phrases(corpora)
    yield from _shipped_events(corpora)
    yield from _trained_events(corpora)
