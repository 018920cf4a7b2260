"""`tag-time` on the test splits of the time and event corpora."""

from collections.abc import Iterator
from pathlib import Path

import stfilters
from benchmarks.accuracy import Figure
from recipes.corpora import read
from stfilters.records import Record, Span, Stage
from stfilters.scoring.spans import score_spans


def tagged(gold: list[Record], stage: Stage | str = "tag-time") -> list[Record]:
    posts = [{field: record.get(field) for field in ("id", "lang", "text", "created_at")} for record in gold]
    return list(stfilters.annotate(posts, steps=[stage]))


def is_state(span: Span) -> bool:
    return span.get("class") in ("STATE", "I_STATE")


def measure(corpora: Path) -> Iterator[Figure]:
    gold = read(corpora, "time/tweets-timex", "test")
    scores = score_spans(gold, tagged(gold))
    yield Figure("tweets-timex, strict F1", scores["strict"]["f1"], 85, 92)
    yield Figure("tweets-timex, value F1", scores["value"]["f1"], floor=89)
    gold = read(corpora, "time/ecbplus", "test")
    scores = score_spans(gold, tagged(gold), labels={"EVENT"}, neutral=is_state)
    yield Figure("ecbplus EVENT, overlap F1", scores["overlap"]["f1"], floor=83)
