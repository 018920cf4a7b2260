"""What the benchmarks of events share: their gold, and running a command on posts as a user would."""

import subprocess
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import orjson

from recipes.corpora import read
from stfilters.events.schema import load_schema
from stfilters.records import Record
from stfilters.scoring.measures import Scores
from stfilters.scoring.templates import TemplateSettings, score_templates

CORPUS = {"earthquake": "events/earthquakes", "plane-crash": "events/plane-crashes", "shooting": "events/shootings"}
_RAW_FIELDS = ("id", "lang", "text", "created_at")


def raw(posts: Iterable[Record], *more_fields: str) -> list[Record]:
    """The posts as a dump has them, with no labels."""
    return [{field: post[field] for field in (*_RAW_FIELDS, *more_fields) if field in post} for post in posts]


def run(posts: Iterable[Record], *command: str) -> list[Record]:
    lines = b"".join(orjson.dumps(post) + b"\n" for post in posts)
    arguments = [sys.executable, "-m", "stfilters", *command]
    written = subprocess.run(arguments, input=lines, stdout=subprocess.PIPE, check=True).stdout
    return list(map(orjson.loads, written.splitlines()))


def posts_of(corpora: Path, kind: str, split: str) -> list[Record]:
    return read(corpora, CORPUS[kind], f"posts.{split}")


def knowledge_base(corpora: Path, kind: str, split: str) -> list[Record]:
    return read(corpora, CORPUS[kind], f"kb.{split}")


def score_kind(kind: str, gold: list[Record], found: list[Record], settings: TemplateSettings | None = None) -> Scores:
    """Earthquakes are scored on the paper's twenty slots, so a value in one that the gold never has is wrong."""
    schema, settings = load_schema(kind), settings or TemplateSettings()
    if kind == "earthquake":
        settings = replace(settings, slots=schema.slots.keys() - {"displaced"})
    return score_templates(gold, found, schema.slot_types, settings)
