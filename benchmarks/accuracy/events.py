"""Templates for the test events, from the shipped models."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy import Bounds, Figure
from recipes.templates import annotated_posts, knowledge_base
from stfilters.events.templates.extraction import extract
from stfilters.events.templates.model import open_model
from stfilters.events.templates.store import store_posts
from stfilters.scoring.templates import score_templates


class Run(NamedTuple):
    schema: str
    f1: Bounds
    precision: Bounds = Bounds()
    stated_only: bool = False


RUNS = [
    Run("earthquake", f1=Bounds(target=70, floor=71), precision=Bounds(target=75, floor=73)),
    Run("earthquake", f1=Bounds(target=50, floor=53), precision=Bounds(target=75, floor=73), stated_only=True),
    Run("plane-crash", f1=Bounds(floor=53)),
]


def measure(corpora: Path) -> Iterator[Figure]:
    for schema, f1, precision, stated_only in RUNS:
        model = open_model(schema)
        store = store_posts(annotated_posts(corpora, schema, "test"), model.schema)
        templates = extract(store, model, stated_only)
        scores = score_templates(knowledge_base(corpora, schema, "test"), templates, model.schema.slot_types)
        name = f"{schema} --stated-only" if stated_only else schema
        yield Figure(f"{name}, lenient F1", scores["lenient"]["f1"], f1)
        yield Figure(f"{name}, lenient precision", scores["lenient"]["precision"], precision)
        yield Figure(f"{name}, lenient recall", scores["lenient"]["recall"])
        yield Figure(f"{name}, strict F1", scores["strict"]["f1"])
