"""Train a language's place tagger: python -m recipes.space CORPORA LANG"""

from dataclasses import replace
from pathlib import Path

import click

from recipes.gazetteer.sources import entries
from recipes.space.gold import CORPORA, training_gold
from recipes.space.names import phrase_table
from recipes.space.words import word_table
from stfilters import packs
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.training import Settings, train

SETTINGS = Settings(iterations=100, c1=0.1, c2=1.0, mark_ends=True)
# Trained for likelihood, a CRF misses more than it invents. This is taken off the score of "no place".
RECALL_BIAS = 0.5


@click.command(help=__doc__)
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("lang", type=click.Choice(list(CORPORA)))
@click.option("--packages", type=Path, default="build/packages", help="Where the gazetteer's sources are kept.")
def main(corpora: Path, lang: str, packages: Path) -> None:
    tables = {"case": word_table(corpora, lang)}
    lexicon = Lexicon.for_language(lang, tables, {"places": phrase_table(entries(packages), lang)})
    gold = training_gold(corpora, lang, lexicon)
    model = train([record for name, times in CORPORA[lang].items() for record in gold[name] * times], lexicon, SETTINGS)
    bias = model.bias.copy()
    bias[0] -= RECALL_BIAS
    replace(model, bias=bias).save(packs.MODELS / lang / "space.stf")


if __name__ == "__main__":
    main()
