"""Where a collection comes from, as the options --near and --country give it."""

import re
from collections.abc import Sequence

from stfilters.errors import StfiltersError
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.posts import Hints
from stfilters.places.resolver import Resolver
from stfilters.records import UNDETERMINED

_POINT = re.compile(r"\s*([-+]?\d+(?:\.\d+)?)\s*[,\s]\s*([-+]?\d+(?:\.\d+)?)\s*")
_CONFIDENCE = 0.55


def collection_hints(resolver: Resolver, near: str | None, countries: Sequence[str]) -> Hints:
    """The places to favour. Each of `countries` may be a list, such as "DE,AT,CH"."""
    rows = tuple(_country(resolver.gazetteer, name.strip()) for names in countries for name in names.split(","))
    if near is None:
        return Hints(collection=rows)
    if point := _POINT.fullmatch(near):
        return Hints(collection=(*rows, _town_at(resolver.gazetteer, float(point[1]), float(point[2]))))
    return Hints(collection=(*rows, _named(resolver, near, Hints(collection=rows))))


def _country(gazetteer: Gazetteer, name: str) -> int:
    if country := gazetteer.country(name) or next(iter(gazetteer.lookup(name, "country")), None):
        return country.row
    raise StfiltersError(f"--country: {name!r} is no country; give an ISO code such as GB, or a name")


def _town_at(gazetteer: Gazetteer, lat: float, lon: float) -> int:
    if abs(lat) <= 90 and abs(lon) <= 180 and (town := gazetteer.nearest_town(lat, lon)):
        return town.row
    raise StfiltersError(f"--near: there is no town near {lat:g},{lon:g}; give the latitude first, then the longitude")


def _named(resolver: Resolver, name: str, hints: Hints) -> int:
    [(row, _, confidence, _)] = resolver.choose([resolver.alone(name, UNDETERMINED, hints)])
    if row < 0:
        raise StfiltersError(f"--near: the gazetteer has no {name!r}; give a larger town, or a point: 53.38,-1.47")
    if confidence < _CONFIDENCE:
        place = resolver.gazetteer.place(row)
        example = f"{place.name}, {place.admin1 or place.country_name}"
        raise StfiltersError(f"--near: {name!r} is ambiguous; add its region, as in {example!r}, or give a point")
    return row
