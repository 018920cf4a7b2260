"""How far regions reach, and where those lie that no source has a point for."""

from collections import Counter

import numpy as np

from recipes.gazetteer.collection import TOWNS, Collection
from recipes.gazetteer.regions import centre, towns_by_region
from recipes.gazetteer.towns import LEVEL_3
from stfilters.places.entries import LEVELS, Entry
from stfilters.places.geometry import distance_km
from stfilters.places.spelling import name_words

_SHARE_OF_TOWNS = 95  # per cent, so that a far island does not count
_ENOUGH_TOWNS = 5
_MARGIN_KM = 3
_SUPRANATIONAL_KM = 1000


def _above(division: str) -> str:
    return division.rpartition(".")[0]


def add_radii(collection: Collection) -> None:
    """A region reaches as far as its towns. With few of them, it has at least an equal share of the region above."""
    towns = [place for place in collection.places if place.kind in TOWNS]
    members = towns_by_region(towns)
    siblings = Counter(map(_above, collection.regions))
    for code, region in sorted(collection.regions.items()):
        if len(members[code]) < _ENOUGH_TOWNS and (above := collection.regions.get(_above(code))):
            region.radius_km = above.radius_km / np.sqrt(siblings[_above(code)])
        region.radius_km = max(region.radius_km, _reach(region, members[code]))
    for place in collection.places:
        if place.kind == "region" and not place.radius_km:
            around = collection.regions.get(place.division)
            if len(place.nuts) == LEVEL_3:
                place.radius_km = _reach(place, [town for town in members[place.country] if town.nuts == place.nuts])
            else:
                place.radius_km = around.radius_km / 2 if around else _SUPRANATIONAL_KM


def _reach(region: Entry, towns: list[Entry]) -> float:
    if not towns:
        return 0
    kms = distance_km(region.lat, region.lon, *np.array([(town.lat, town.lon) for town in towns]).T)
    return float(np.percentile(kms, _SHARE_OF_TOWNS, method="higher")) + _MARGIN_KM


def add_regions_with_villages(collection: Collection, regions: list[Entry]) -> list[Entry]:
    """Add those of the `regions` that have a town by now, each at the mean of its towns, and return the others."""
    members = towns_by_region([place for place in collection.places if place.kind in TOWNS])
    for region in regions:
        if towns := members[region.division]:
            (region.lat, region.lon), region.timezone = centre(towns), towns[0].timezone
            collection.add(region)
    return [region for region in regions if not members[region.division]]


def add_unplaced_regions(collection: Collection, regions: list[Entry]) -> None:
    """Each has the point and radius of the region above it, which is all that is known of where it lies."""
    for region in sorted(regions, key=lambda region: region.division):
        above = collection.regions.get(_above(region.division)) or collection.regions.get(region.country)
        if above and region.kind == LEVELS[-1] and name_words(region.name):
            region.lat, region.lon, region.radius_km = above.lat, above.lon, above.radius_km
            region.timezone = above.timezone if above.kind != "country" else ""
            collection.add(region)
