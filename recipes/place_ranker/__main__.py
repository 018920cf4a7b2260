"""Train models/place-ranker.stf: python -m recipes.place_ranker CORPORA CACHE"""

from pathlib import Path

import click

from recipes.corpora import corpora_argument, read
from recipes.gazetteer.names import translations
from recipes.gazetteer.packages import Packages, cache_argument
from recipes.place_ranker.examples import Examples
from recipes.place_ranker.fitting import train
from recipes.place_ranker.traffic import TrafficExamples
from stfilters.packs import MODELS
from stfilters.places.gazetteer import Gazetteer, shipped_gazetteer


@click.command()
@corpora_argument
@cache_argument
def main(corpora: Path, cache: Path) -> None:
    """Train the ranker on the shipped gazetteer. CACHE is the folder of that gazetteer's packages."""
    gazetteer = Gazetteer(shipped_gazetteer())  # as built, without later edits to the nicknames
    source, packages = Examples(gazetteer), Packages(cache)
    traffic = TrafficExamples(gazetteer, source)
    gold = list(source.gold(corpora))
    examples = [
        *gold,
        *source.with_hints(gold),
        *source.foremost(),
        *source.with_short_forms(),
        *source.landmarks(),
        *source.seats(),
        *source.local_namesakes(),
        *source.pairs_and_lists(1000),
        *source.from_other_script("bg", translations(packages, "bg")),
        *source.villages("bg", read(corpora, "gazetteer/ekatte", "settlements")),
        *source.districts("bg", read(corpora, "gazetteer/ekatte", "districts-and-resorts")),
        *source.home_towns(),
        *source.towns_abroad("de"),
        *traffic.rail(2000),
        *traffic.roads(1200),
        *traffic.towns(600),
        *traffic.quarters(500),
        *traffic.airports(200),
    ]
    train(gazetteer, [example for example in examples if example.golds]).save(MODELS / "place-ranker.stf")


if __name__ == "__main__":
    main()
