"""`tag-space` on the test splits of the place corpora."""

from collections.abc import Iterator
from pathlib import Path

import stfilters
from benchmarks.accuracy import Figure
from recipes.corpora import read
from recipes.space.gold import CORPORA, TRAIN_LINE, is_place, never_labelled, tokenised
from stfilters.records import Record, Span
from stfilters.scoring.spans import score_spans
from stfilters.scoring.tally import Scores

MERGED = {"SPATIAL_ENTITY": "LOCATION"}
# Corpus -> target and floor, with labels merged.
GOALS = {
    "idrisi-re": (89, 83.5),
    "btc": (None, 59),
    "wnut17": (None, 55),
    "germeval14": (83, 81),
    "mobie-tweets": (85, 76.5),
    "smartdata": (None, 73),
    "slavicner-bg": (85, 90),
}


def tagged(gold: list[Record]) -> list[Record]:
    posts = [{field: record[field] for field in ("id", "lang", "text")} for record in gold]
    return list(stfilters.annotate(posts, steps=["tag-space"]))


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
    before, after = text[: span["start"]].rpartition(" ")[2], text[span["end"] : span["end"] + 1]
    return "#" in before and (before[-1] != "#" or after.isalnum() or after == "_")


def _places_only(corpora: Path, gold: list[Record], found: list[Record]) -> float:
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
    by_label = score_spans(gold, found := tagged(gold))["by_label"]
    yield Figure("wnut16 LOCATION, strict F1", by_label["LOCATION"]["strict"]["f1"], 74, 72)
    yield Figure("wnut16 SPATIAL_ENTITY, strict F1", by_label["SPATIAL_ENTITY"]["strict"]["f1"], 38, 41)
    yield Figure("wnut16, labels merged, unseen names", on_unseen_names(gold, found))
    for corpus, (target, floor) in GOALS.items():
        gold = read(corpora, f"space/{corpus}", "test")
        yield Figure(f"{corpus}, labels merged, strict F1", merged_f1(gold, found := tagged(gold)), target, floor)
        yield Figure(f"{corpus}, labels merged, unseen names", on_unseen_names(gold, found))
        if corpus == "idrisi-re":
            whole = [r | {"spans": [s for s in r["spans"] if not _within_hashtag(s, r["text"])]} for r in found]
            yield Figure("idrisi-re, places inside longer hashtags not counted", merged_f1(gold, whole))
        if corpus == "mobie-tweets":
            yield Figure(
                "mobie-tweets, adjectives and directions not counted either", _places_only(corpora, gold, found)
            )
