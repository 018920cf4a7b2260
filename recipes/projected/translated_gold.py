"""Machine-translate the open English gold: python -m recipes.projected.translated_gold CORPORA

It needs the `mt` extra and a few minutes, so the result is kept in a work folder for the other recipes.
"""

import random
from pathlib import Path

import click

from recipes.corpora import corpora_argument, fingerprint, held_out, read
from recipes.event.english import training_records
from stfilters.errors import BadRecord
from stfilters.pipeline import Pipeline
from stfilters.projection.translation import HuggingFaceModel, Translation
from stfilters.records import SPATIAL_LABELS, Record
from stfilters.stream.output import write_lines
from stfilters.stream.readers import read_objects

WORK = Path("build/projected")
MT_MODELS = {"de": "google-t5/t5-small"}
WITHOUT_A_FACILITY = 1000


def english_gold(corpora: Path) -> list[Record]:
    """Each record says in `labelled` which labels its corpus marks."""
    seen = held_out(corpora, "space", "ground")
    tweets = [*read(corpora, "space/wnut16", "train"), *read(corpora, "space/idrisi-re", "train")]
    tweets = [record for record in tweets if record["spans"] and fingerprint(record["text"]) not in seen]
    random.Random(0).shuffle(tweets)
    built = [record for record in tweets if _has_facility(record)]
    others = [record for record in tweets if not _has_facility(record)][:WITHOUT_A_FACILITY]
    parts = [
        (training_records(corpora), ["EVENT"]),
        (read(corpora, "time/tweets-timex", "train"), ["TIMEX"]),
        (built + others, sorted(SPATIAL_LABELS)),
    ]
    return [
        {"lang": "en", "text": record["text"], "spans": record["spans"], "labelled": labels}
        for records, labels in parts
        for record in records
    ]


def _has_facility(record: Record) -> bool:
    return any(span["label"] == "SPATIAL_ENTITY" for span in record["spans"])


def translated_gold(corpora: Path, lang: str, work: Path = WORK) -> list[Record]:
    """The gold with its `translation`; nothing for a language with no translation model."""
    if lang not in MT_MODELS:
        return []
    path = work / f"gold.{lang}.jsonl"
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        results = Pipeline([Translation(lang, HuggingFaceModel(MT_MODELS[lang]))]).run(english_gold(corpora))
        write_lines((result for result in results if not isinstance(result, BadRecord)), path)
    return list(read_objects(path))


@click.command(help=__doc__)
@corpora_argument
@click.option("--work", type=Path, default=WORK, show_default=True, help="Where the translations are kept.")
def main(corpora: Path, work: Path) -> None:
    for lang in MT_MODELS:
        click.echo(f"{lang}: {len(translated_gold(corpora, lang, work))} records")


if __name__ == "__main__":
    main()
