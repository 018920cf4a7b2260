"""Templates for the test events, from the shipped models."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy import Figure
from recipes.templates import annotated_posts, knowledge_base
from stfilters.events.extraction import extract
from stfilters.events.intake import store_posts
from stfilters.events.model import open_model
from stfilters.scoring.templates import score_templates


def measure(corpora: Path) -> Iterator[Figure]:
    model = open_model("earthquake")
    store = store_posts(annotated_posts(corpora, "earthquake", "test"), model.schema)
    gold = knowledge_base(corpora, "earthquake", "test")
    scores = score_templates(gold, extract(store, model), model.schema.slot_types)
    yield Figure("earthquakes, lenient F1", scores["lenient"]["f1"], target=35, floor=46)
    yield Figure("earthquakes, lenient precision", scores["lenient"]["precision"])
    yield Figure("earthquakes, strict F1", scores["strict"]["f1"])
