"""Train the shipped template models: python -m recipes.templates CORPORA"""

import sys
from pathlib import Path

import stfilters
from recipes.corpora import read
from stfilters.events.features import Method
from stfilters.events.intake import NEEDS, store_posts
from stfilters.events.knowledge_base import read_facts
from stfilters.events.model import shipped_path
from stfilters.events.schema import load_schema
from stfilters.events.training import Supervisor, train
from stfilters.records import Record

CORPUS = {"earthquake": "events/earthquakes", "plane-crash": "events/plane-crashes"}
# The source of these values allows no commercial use.
NON_COMMERCIAL = "landslides"


def annotated_posts(corpora: Path, schema: str, split: str) -> list[Record]:
    return list(stfilters.annotate(read(corpora, CORPUS[schema], f"posts.{split}"), steps=NEEDS))


def knowledge_base(corpora: Path, schema: str, split: str) -> list[Record]:
    return read(corpora, CORPUS[schema], f"kb.{split}")


def main(corpora: Path) -> None:
    for name in CORPUS:
        schema = load_schema(name)
        events = read_facts(knowledge_base(corpora, name, "train"), schema)
        for facts in events.values():
            facts.pop(NON_COMMERCIAL, None)
        store = store_posts(annotated_posts(corpora, name, "train"), schema)
        train(Supervisor(store, events, schema, Method()).examples, schema, Method()).save(shipped_path(name))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
