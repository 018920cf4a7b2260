"""Train a language's Brown clusters on tweets and news in equal shares: python -m recipes.clusters CORPORA LANG.

Nothing in the training is random. The options make the alternatives that the shipped sets were compared with.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import click

from recipes.corpora import corpora_argument, fingerprint, has_raw, held_out, raw_lines
from stfilters import packs
from stfilters.clusters.bigrams import Bigrams, count_bigrams, sentences
from stfilters.clusters.paths import cluster_set
from stfilters.clusters.training import train
from stfilters.records import Record

# The raw files of each genre. Bulgarian has so little news that Wikipedia joins it.
GENRES = {"tweets": ["tweets"], "news": ["news", "wiki"]}
CLASSES = {"en": 1000, "de": 1000, "bg": 1000}
MIN_COUNT = {"en": 3, "de": 3, "bg": 2}


@cache
def evaluation_texts(corpora: Path) -> set[str]:
    return held_out(corpora, "space", "time", "ground", "events")


def records(corpora: Path, lang: str, genre: str) -> Iterator[Record]:
    for name in GENRES[genre]:
        if has_raw(corpora, f"{lang}.{name}"):
            for line in raw_lines(corpora, f"{lang}.{name}"):
                if fingerprint(line) not in evaluation_texts(corpora):
                    yield {"lang": lang, "text": line}


def bigrams(corpora: Path, lang: str, genres: tuple[str, ...] = (*GENRES,)) -> Bigrams:
    return count_bigrams((sentences(records(corpora, lang, genre)) for genre in genres), MIN_COUNT[lang])


@click.command(help=__doc__)
@corpora_argument
@click.argument("lang", type=click.Choice([*CLASSES]))
@click.option("--classes", type=int, help="[default: as many as the shipped set has]")
@click.option("--genre", "genres", type=click.Choice([*GENRES]), multiple=True, default=[*GENRES])
@click.option("--paths", type=click.Path(path_type=Path), help="Write this paths file in place of the shipped set.")
def main(corpora: Path, lang: str, classes: int | None, genres: tuple[str, ...], paths: Path | None) -> None:
    entries = train(bigrams(corpora, lang, genres), classes or CLASSES[lang])
    if paths:
        paths.write_text("".join(f"{entry}\n" for entry in entries), encoding="utf-8")
    else:
        cluster_set(lang, entries).save(packs.MODELS / lang / "clusters.stf")


if __name__ == "__main__":
    main()
