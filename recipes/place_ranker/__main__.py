"""Train models/place-ranker.stf: python -m recipes.place_ranker CORPORA CACHE"""

from pathlib import Path

import click

from recipes.gazetteer.names import translations
from recipes.gazetteer.packages import Packages
from recipes.place_ranker.examples import Examples
from recipes.place_ranker.fitting import train
from stfilters.places.gazetteer import open_gazetteer
from stfilters.places.ranking import SHIPPED_RANKER


@click.command()
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
def main(corpora: Path, cache: Path) -> None:
    """Train the ranker on the shipped gazetteer. CACHE is the folder of that gazetteer's packages."""
    source = Examples(open_gazetteer())
    gold = list(source.gold(corpora))
    examples = [
        *gold,
        *source.with_hints(gold),
        *source.foremost(),
        *source.seats(),
        *source.pairs_and_lists(1000),
        *source.from_other_script("bg", translations(Packages(cache), "bg")),
    ]
    train(open_gazetteer(), [example for example in examples if example.golds]).save(SHIPPED_RANKER)


if __name__ == "__main__":
    main()
