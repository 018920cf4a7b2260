"""Train the place taggers: python -m recipes.space CORPORA [en|de|bg|careful]...

A CRF trained on gold picks the raw posts on which it is in doubt, and the teacher labels them. The shipped CRF and the
student of --careful learn from the gold and from those labels. The teacher, its labels and the student are kept in
--work, and are made only if they are not there.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path

import click

from recipes.corpora import corpora_argument
from recipes.gazetteer.sources import entries
from recipes.space.gold import CORPORA, training_gold
from recipes.space.lessons import TAGS, Gold, lessons
from recipes.space.lexicon import build_lexicon, swappable_names
from recipes.space.mixture import SETTINGS, biased, mixture
from recipes.space.silver import RAW, doubtful_posts, taught
from recipes.teacher.raw import raw_posts
from recipes.teacher.silver import labelled, train_on_parts
from stfilters import packs
from stfilters.tagging.student import FILE
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.training import train

FIRST_PASS = replace(SETTINGS, iterations=40)
STUDENT = "careful"
# The seeds of the passes over the gold: the teacher's (35 minutes of a core each), and the student's two stages'.
TEACHERS_PASSES, FIRST_PASSES, LAST_PASSES = (0,), (0,), (1,)
POSTS_FOR_A_VOCABULARY = 100_000  # from each source


def build_student(corpora: Path, work: Path, gold: Mapping[str, Gold], names: Mapping[str, Sequence[str]]) -> None:
    from recipes.space.export import export
    from recipes.teacher.teaching import train_beginner, train_student

    sources = chain.from_iterable(RAW.values())
    posts = chain(*(islice(raw_posts(corpora, source), POSTS_FOR_A_VOCABULARY) for source in sources))
    train_beginner(work, TAGS, lessons(gold, names, FIRST_PASSES), posts)
    train_student(work, chain(lessons(gold, names, LAST_PASSES), *(labelled(work, lang) for lang in CORPORA)))
    export(work / "student", packs.MODELS / FILE)


@click.command(help=__doc__)
@corpora_argument
@click.argument("models", nargs=-1, type=click.Choice([*CORPORA, STUDENT]))
@click.option("--work", type=Path, default="build", show_default=True)
@click.option("--packages", type=Path, default="build/packages", help="Where the gazetteer's sources are kept.")
def main(corpora: Path, models: tuple[str, ...], work: Path, packages: Path) -> None:
    places, work = entries(corpora, packages), work / "space"
    gold = {lang: training_gold(corpora, lang) for lang in CORPORA}
    names = {lang: swappable_names(places, lang) for lang in CORPORA}

    @cache
    def first_pass(lang: str) -> Tagger:
        return Tagger(train(mixture(lang, gold[lang], names[lang]), build_lexicon(corpora, lang, places), FIRST_PASS))

    if not (work / "labels.npy").exists():
        from recipes.teacher.teaching import label, train_teacher

        train_teacher(work, TAGS, lessons(gold, names, TEACHERS_PASSES))
        label(work, chain(*(doubtful_posts(corpora, lang, first_pass(lang)) for lang in CORPORA)))
    for model in models or (*CORPORA, STUDENT):
        if model == STUDENT:
            build_student(corpora, work, gold, names)
            continue
        records = mixture(model, gold[model], names[model])
        records += taught(model, labelled(work, model), first_pass(model))
        crf = train_on_parts(records, first_pass(model).model.lexicon, SETTINGS)
        biased(crf, model).save(packs.MODELS / model / "space.stf")


if __name__ == "__main__":
    main()
