"""What projected records alone teach a tagger, beside gold: python -m benchmarks.projected_training CORPORA

Both sides get the plain CRF of `stfilters train`, with clusters and no gazetteer, so neither is a shipped model.
"""

import random
from pathlib import Path

import click

from benchmarks.accuracy.space import merged_scores
from recipes.corpora import corpora_argument, read
from recipes.projected.records import is_sound, projected
from recipes.projected.translated_gold import WORK
from stfilters.records import SPATIAL_LABELS, Record
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.training import TrainingSettings, train
from stfilters.text.stage import Tokenizer

SETTINGS = TrainingSettings(algorithm="pa", iterations=10, aggressiveness=0.1)
MOST_RECORDS = 12_000
# The language, the labels, and the corpora whose test splits are scored, each with whether it has a train split.
CASES = [
    ("de", SPATIAL_LABELS, {"space/germeval14": True, "space/mobie-tweets": True}),
    ("bg", SPATIAL_LABELS, {"space/slavicner-bg": True}),
    ("de", {"TIMEX"}, {"time/wikiwars-de": True}),
    ("bg", {"TIMEX"}, {"time/bg-news-model-labelled": False}),
]


def trained(records: list[Record], lang: str) -> Tagger:
    chosen = random.Random(0).sample(records, min(len(records), MOST_RECORDS))
    return Tagger(train(Tokenizer()(chosen), Lexicon.for_language(lang), SETTINGS))


def f1(tagger: Tagger, gold: list[Record]) -> str:
    found = [record | {"spans": spans} for record, spans in zip(gold, tagger.tag(gold), strict=True)]
    scores = merged_scores(gold, found)
    return f"{scores['strict']['f1']:.1f} / {scores['overlap']['f1']:.1f}"


@click.command(help=__doc__)
@corpora_argument
@click.option("--work", type=Path, default=WORK, show_default=True, help="Where the translated gold is kept.")
def main(corpora: Path, work: Path) -> None:
    click.echo("| test split | projected alone, strict / overlap F1 | its own gold |\n|---|--:|--:|")
    for lang, labels, tests in CASES:
        from_projection = trained([*filter(is_sound, projected(corpora, lang, labels, work))], lang)
        for name, has_train in tests.items():
            gold = Tokenizer()(read(corpora, name, "test"))
            from_gold = f1(trained(read(corpora, name, "train"), lang), gold) if has_train else "none exists"
            click.echo(f"| {name} | {f1(from_projection, gold)} | {from_gold} |")


if __name__ == "__main__":
    main()
