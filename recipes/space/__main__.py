"""Train the place taggers: python -m recipes.space CORPORA [LANG]...

A CRF trained on gold picks the raw lines that it finds hard, the teacher labels them, and the shipped CRF is trained on
both. The teacher and its labels are kept in --work, and are made only if they are not there.
"""

from dataclasses import replace
from pathlib import Path

import click

from recipes.corpora import corpora_argument
from recipes.gazetteer.sources import entries
from recipes.projected.records import facility_records
from recipes.space import silver
from recipes.space.gold import CORPORA, lessons, training_gold
from recipes.space.lexicon import build_lexicon, swappable_names
from recipes.space.mixture import SETTINGS, biased, credible, mixture
from stfilters import packs
from stfilters.records import Record
from stfilters.stream.output import write_lines
from stfilters.stream.readers import read_objects
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.training import train

FIRST_PASS = replace(SETTINGS, iterations=40, mark_ends=False)


def taught(corpora: Path, lang: str, gold: list[Record], lexicon: Lexicon, work: Path) -> list[Record]:
    labels, folder = work / f"{lang}.jsonl", work / "teacher"
    if not labels.exists():
        from recipes.space.teacher import TAGS, Teacher

        if not folder.exists():
            Teacher().learn(lessons(corpora), folder)
        lines = silver.hard_lines(corpora, lang, Tagger(train(gold, lexicon, FIRST_PASS)))
        write_lines(silver.labelled(lines, Teacher(folder).probabilities(lines), TAGS), labels)
    return list(read_objects(labels))


@click.command(help=__doc__)
@corpora_argument
@click.argument("languages", nargs=-1, type=click.Choice(list(CORPORA)))
@click.option("--work", type=Path, default="build/space", show_default=True)
@click.option("--packages", type=Path, default="build/packages", help="Where the gazetteer's sources are kept.")
def main(corpora: Path, languages: tuple[str, ...], work: Path, packages: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    places = [place for place in entries(corpora, packages) if not place.feature]
    for lang in languages or CORPORA:
        lexicon, names = build_lexicon(corpora, lang, places), swappable_names(places, lang)
        gold = training_gold(corpora, lang)
        sources = gold | {"teacher": taught(corpora, lang, mixture(lang, gold, names), lexicon, work)}
        if packs.shipped_model(lang, "aligner"):
            sources["projected"] = credible(facility_records(corpora, lang, work))
        model = train(mixture(lang, sources, names), lexicon, SETTINGS)
        biased(model, lang).save(packs.MODELS / lang / "space.stf")


if __name__ == "__main__":
    main()
