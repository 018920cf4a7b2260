"""`tag-space` on the test splits of the place corpora."""

from collections.abc import Iterator
from pathlib import Path

import stfilters
from benchmarks.accuracy import Bounds, Figure, bare_posts
from recipes.corpora import read, tokenised
from recipes.space.gold import CORPORA, TRAIN_LINE, is_place, never_labelled
from stfilters.records import Record, Span
from stfilters.scoring.measures import Scores
from stfilters.scoring.spans import score_spans

MERGED = {"SPATIAL_ENTITY": "LOCATION"}
# For F1 with labels merged.
GOALS = {
    "idrisi-re": Bounds(target=85, floor=83.5),
    "btc": Bounds(floor=60),
    "wnut17": Bounds(target=58, floor=52.5),
    "germeval14": Bounds(target=83.5, floor=82),
    "mobie-tweets": Bounds(target=80, floor=80),
    "smartdata": Bounds(floor=75),
    "slavicner-bg": Bounds(target=91, floor=92),
}


def tagged(gold: list[Record]) -> list[Record]:
    return stfilters.annotate(bare_posts(gold), steps=["tag-space"])


def merged_scores(gold: list[Record], found: list[Record]) -> Scores:
    """The two spatial labels count as one, and train lines count neither for nor against."""
    return score_spans(gold, found, merge=MERGED, neutral=lambda span: span.get("source_label") == TRAIN_LINE)


def merged_f1(gold: list[Record], found: list[Record]) -> float:
    return merged_scores(gold, found)["strict"]["f1"]


def _name(span: Span) -> str:
    return span["text"].lstrip("#").lower()


def _without_names(records: list[Record], names: set[str]) -> list[Record]:
    return [record | {"spans": [span for span in record["spans"] if _name(span) not in names]} for record in records]


def _within_hashtag(span: Span, text: str) -> bool:
    """True of "Nepal" in #PrayForNepal and #NepalQuake, but not in #Nepal."""
    before, after = text[: span["start"]].rpartition(" ")[2], text[span["end"] : span["end"] + 1]
    return "#" in before and (before[-1] != "#" or after.isalnum() or after == "_")


def _places_only(corpora: Path, gold: list[Record], found: list[Record]) -> float:
    """Merged F1, where gold spans that are no places by our guidelines count neither for nor against."""
    words = never_labelled([tokenised(record) for record in read(corpora, "space/germeval14", "train")])
    return score_spans(gold, found, merge=MERGED, neutral=lambda span: not is_place(span, words))["strict"]["f1"]


def measure(corpora: Path) -> Iterator[Figure]:
    seen = {
        lang: {_name(span) for corpus in used for r in read(corpora, corpus.name, "train") for span in r["spans"]}
        for lang, used in CORPORA.items()
    }

    def on_unseen_names(gold: list[Record], found: list[Record]) -> float:
        return merged_f1(*(_without_names(records, seen[gold[0]["lang"]]) for records in (gold, found)))

    gold = read(corpora, "space/wnut16", "test")
    found = tagged(gold)
    by_label = score_spans(gold, found)["by_label"]
    yield Figure("wnut16 LOCATION, strict F1", by_label["LOCATION"]["strict"]["f1"], Bounds(target=74, floor=74)).at(
        "places", "wnut16, `LOCATION`", "F1"
    )
    yield Figure(
        "wnut16 SPATIAL_ENTITY, strict F1", by_label["SPATIAL_ENTITY"]["strict"]["f1"], Bounds(target=44, floor=43)
    ).at("places", "wnut16, `SPATIAL_ENTITY`", "F1")
    unseen = Figure("wnut16, labels merged, unseen names", on_unseen_names(gold, found))
    yield unseen.at("places", "wnut16, `LOCATION`", "unseen names")
    for corpus, bounds in GOALS.items():
        gold = read(corpora, f"space/{corpus}", "test")
        found = tagged(gold)
        yield Figure(f"{corpus}, labels merged, strict F1", merged_f1(gold, found), bounds).at("places", corpus, "F1")
        unseen = Figure(f"{corpus}, labels merged, unseen names", on_unseen_names(gold, found))
        yield unseen.at("places", corpus, "unseen names")
        if corpus == "idrisi-re":
            whole = [r | {"spans": [s for s in r["spans"] if not _within_hashtag(s, r["text"])]} for r in found]
            yield Figure("idrisi-re, places inside longer hashtags not counted", merged_f1(gold, whole))
        if corpus == "mobie-tweets":
            yield Figure(
                "mobie-tweets, adjectives and directions not counted either", _places_only(corpora, gold, found)
            )
