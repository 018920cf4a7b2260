"""Build models/gazetteer.stf: python -m recipes.gazetteer CORPORA CACHE"""

from pathlib import Path

import click

from recipes.corpora import corpora_argument
from recipes.gazetteer.nature import borders
from recipes.gazetteer.packages import Packages, cache_argument
from recipes.gazetteer.sources import entries
from stfilters.packs import MODELS
from stfilters.places.building.builder import Builder

CREDITS = [
    "GeoNames (CC BY 4.0)",
    "Natural Earth",
    "Wikidata (CC0)",
    "Unicode CLDR",
    "Eurostat (NUTS codes)",
    "Who's On First (http://whosonfirst.mapzen.com#License)",
    "Deutsche Bahn (CC BY 4.0)",
    "OurAirports",
    "EKATTE (National Statistical Institute of Bulgaria)",
]


@click.command()
@corpora_argument
@cache_argument
def main(corpora: Path, cache: Path) -> None:
    """Build the shipped gazetteer from CORPORA/gazetteer and from registry packages, which are kept in CACHE."""
    builder = Builder()
    for entry in entries(corpora, cache, postal_villages=True):
        builder.add(entry)
    builder.outlines["countries"] = borders(Packages(cache))
    builder.credits += CREDITS
    builder.write(MODELS / "gazetteer.stf")


if __name__ == "__main__":
    main()
