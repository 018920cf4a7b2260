"""Templates for the test events, from the shipped models."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy import Figure
from recipes.templates import annotated_posts, knowledge_base
from stfilters.events.templates.extraction import extract
from stfilters.events.templates.model import open_model
from stfilters.events.templates.store import store_posts
from stfilters.scoring.templates import score_templates

# Schema, --stated-only, and the target and floor of lenient F1.
RUNS = [("earthquake", False, 70, 71), ("earthquake", True, 50, 53), ("plane-crash", False, None, 53)]
LEAST_PRECISION = 75


def measure(corpora: Path) -> Iterator[Figure]:
    for schema, stated_only, target, floor in RUNS:
        model = open_model(schema)
        store = store_posts(annotated_posts(corpora, schema, "test"), model.schema)
        templates = extract(store, model, stated_only)
        scores = score_templates(knowledge_base(corpora, schema, "test"), templates, model.schema.slot_types)
        name = schema + " --stated-only" * stated_only
        least = LEAST_PRECISION if target else None
        yield Figure(f"{name}, lenient F1", scores["lenient"]["f1"], target, floor)
        yield Figure(f"{name}, lenient precision", scores["lenient"]["precision"], least, least and least - 2)
        yield Figure(f"{name}, lenient recall", scores["lenient"]["recall"])
        yield Figure(f"{name}, strict F1", scores["strict"]["f1"])
