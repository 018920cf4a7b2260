"""All places of the shipped gazetteer, with their names as written."""

from pathlib import Path

from recipes.gazetteer.names import add_names
from recipes.gazetteer.packages import Packages
from recipes.gazetteer.regions import regions
from recipes.gazetteer.towns import towns
from stfilters.places.entries import Entry


def entries(cache: Path) -> list[Entry]:
    """Read the packages, which are fetched into `cache` if they are not there yet."""
    packages = Packages(cache)
    places = towns(packages)
    places += regions(packages, places)
    add_names(packages, places)
    for place in places:
        place.lat, place.lon = round(place.lat, 3), round(place.lon, 3)
    return places
