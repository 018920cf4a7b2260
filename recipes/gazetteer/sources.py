"""All places of the shipped gazetteer, with their names as written."""

from pathlib import Path

from recipes.gazetteer.names import add_names
from recipes.gazetteer.nature import features, with_informal
from recipes.gazetteer.packages import Packages
from recipes.gazetteer.regions import drop_shared_links, kreise, regions
from recipes.gazetteer.towns import add_nuts, towns, villages
from stfilters.places.entries import Entry


def entries(cache: Path) -> list[Entry]:
    """Read the packages, which are fetched into `cache` if they are not there yet."""
    packages = Packages(cache)
    all_towns = towns(packages)
    add_nuts(all_towns)
    places = all_towns + regions(packages, all_towns)
    places += with_informal(features(packages, places), all_towns)
    places += kreise(packages, all_towns) + villages(packages, all_towns)
    drop_shared_links(places)
    add_names(packages, places)
    for place in places:
        place.lat, place.lon = round(place.lat, 3), round(place.lon, 3)
    return places
