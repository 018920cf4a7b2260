"""Train the template models: python -m recipes.templates CORPORA [SCHEMA]...

The earthquake model also learns from German and Bulgarian posts, to which English labels are projected: the invented
posts beside this file, and real ones that a model translates. Translating needs the `mt` extra and takes a minute;
its results are kept in the work folder.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
from stfilters.events.grouping.intake import NEEDS
from stfilters.events.templates.features import Method
from stfilters.events.templates.store import store_posts
from stfilters.events.training.labels import TAGGING, labelled, manual_examples
from stfilters.events.training.trainer import Example, Supervisor, train

import stfilters
from recipes.corpora import corpora_argument, read
from recipes.projected.translated_gold import MT_MODELS, WORK
from stfilters import packs
from stfilters.events.knowledge_base import Facts, read_facts
from stfilters.events.schema import Schema, load_schema
from stfilters.packs import MODELS
from stfilters.projection.stage import Projector
from stfilters.projection.translation import HuggingFaceModel, Translation
from stfilters.records import Record
from stfilters.stream.output import write_lines
from stfilters.stream.readers import read_objects

CORPUS = {"earthquake": "events/earthquakes", "plane-crash": "events/plane-crashes"}
# The source of these values allows no commercial use.
NON_COMMERCIAL = "landslides"
INVENTED = Path(__file__).with_name("earthquake_posts.tsv")
TRANSLATED_PER_EVENT = 4

_MARK = re.compile(r"\[(.+?)\]\((\w+)\)")


def annotated_posts(corpora: Path, schema: str, split: str) -> list[Record]:
    return stfilters.annotate(read(corpora, CORPUS[schema], f"posts.{split}"), steps=NEEDS)


def knowledge_base(corpora: Path, schema: str, split: str) -> list[Record]:
    return read(corpora, CORPUS[schema], f"kb.{split}")


def training_facts(corpora: Path, schema: Schema) -> dict[str, Facts]:
    events = read_facts(knowledge_base(corpora, schema.name, "train"), schema)
    for facts in events.values():
        facts.pop(NON_COMMERCIAL, None)
    return events


def invented_posts(lang: str) -> Iterator[Record]:
    column = ["en", "de", "bg"].index(lang)
    for event, *texts in packs.read_table(INVENTED, packs.Layout("an event and a post in three languages", 4, 4)):
        spans = []
        for mark in _MARK.finditer(texts[0]):
            start = len(_MARK.sub(r"\1", texts[0][: mark.start()]))
            spans.append({"start": start, "end": start + len(mark[1]), "label": mark[2]})
        post = {"event_id": f"invented {event}", "created_at": "2021-03-09T18:00:00Z", "spans": spans}
        yield post | {"text": _MARK.sub(r"\1", texts[0]), "translation": texts[column]}


def translated_posts(posts: list[Record], lang: str, work: Path) -> list[Record]:
    """The first few posts of each event, each with its `translation`."""
    counts: Counter[str] = Counter()
    chosen = []
    for post in posts:
        counts[post["event_id"]] += 1
        if counts[post["event_id"]] <= TRANSLATED_PER_EVENT and post["lang"] == "en":
            chosen.append(post)
    path = work / f"earthquakes.{lang}.jsonl"
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        translate = Translation(lang, HuggingFaceModel(MT_MODELS[lang]))
        write_lines(stfilters.annotate([post["text"] for post in chosen], [translate], lang="en"), path)
    translations = {line["text"]: line.get("translation") for line in read_objects(path)}
    return [post | {"translation": translations[post["text"]]} for post in chosen if translations.get(post["text"])]


def projected_examples(posts: list[Record], schema: Schema, work: Path) -> Iterator[Example]:
    """`posts` are labelled English ones. A translation is used only if all its labels arrived."""
    shared = ("event_id", "created_at", "text")
    for lang in ("de", "bg"):
        pairs = [
            {field: post[field] for field in (*shared, "translation")}
            | {"spans": [s for s in post["spans"] if s["label"] in schema.slots]}
            for post in [*invented_posts(lang), *(translated_posts(posts, lang, work) if lang in MT_MODELS else ())]
        ]
        results = stfilters.annotate(pairs, [Projector(lang)], lang="en", on_error="skip")
        whole = [
            {field: result[field] for field in (*shared, "lang", "spans")}
            for result in results
            if not result["dropped_spans"]
        ]
        click.echo(f"{lang}: {len(whole)} of {len(pairs)} posts projected whole")
        yield from manual_examples(stfilters.annotate(whole, ["tokenize", *TAGGING], on_error="fail"), schema)


@click.command(help=__doc__)
@corpora_argument
@click.argument("schemas", nargs=-1, type=click.Choice(list(CORPUS)))
@click.option("--work", type=Path, default=WORK, show_default=True, help="Where the translations are kept.")
def main(corpora: Path, schemas: tuple[str, ...], work: Path) -> None:
    for name in schemas or CORPUS:
        schema, method = load_schema(name), Method()
        posts = annotated_posts(corpora, name, "train")
        supervisor = Supervisor(store_posts(posts, schema), training_facts(corpora, schema), schema, method)
        examples = supervisor.examples
        if name == "earthquake":
            examples += projected_examples(list(labelled(posts, supervisor, schema)), schema, work)
        train(examples, schema, method).save(MODELS / f"{name}.stf")


if __name__ == "__main__":
    main()
