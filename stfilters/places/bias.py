"""Where a collection comes from, as the options --near and --country give it."""

import re
from collections.abc import Sequence

from stfilters.errors import StfiltersError
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.matches import Form
from stfilters.places.matching import Matcher

_POINT = re.compile(r"\s*([-+]?\d+(?:\.\d+)?)\s*[,\s]\s*([-+]?\d+(?:\.\d+)?)\s*")
# A name alone has to be this many times larger than any namesake elsewhere.
_CLEAR_LEAD = 3


def bias_rows(gazetteer: Gazetteer, matcher: Matcher, near: str | None, countries: Sequence[str]) -> tuple[int, ...]:
    """The rows of the places to favour. Each of `countries` may be a list, such as "DE,AT,CH"."""
    rows = [_country(gazetteer, name.strip()) for names in countries for name in names.split(",")]
    if near is not None:
        point = _POINT.fullmatch(near)
        rows.append(_town_at(gazetteer, *map(float, point.groups())) if point else _named(gazetteer, matcher, near))
    return tuple(rows)


def _country(gazetteer: Gazetteer, name: str) -> int:
    if country := gazetteer.country(name) or next(iter(gazetteer.lookup(name, "country")), None):
        return country.row
    raise StfiltersError(f"--country: {name!r} is no country; give an ISO code such as GB, or a name")


def _town_at(gazetteer: Gazetteer, lat: float, lon: float) -> int:
    if abs(lat) <= 90 and abs(lon) <= 180 and (town := gazetteer.nearest_town(lat, lon)):
        return town.row
    raise StfiltersError(f"--near: there is no town near {lat:g},{lon:g}; give the latitude first, then the longitude")


def _named(gazetteer: Gazetteer, matcher: Matcher, name: str) -> int:
    matches = matcher.matches(name, "")
    places = [gazetteer.place(row) for row, (form, _) in matches.items() if form < Form.PART]
    if not places:
        raise StfiltersError(
            f"--near: the gazetteer has no {name!r}; give a larger town, or a point such as 53.38,-1.47"
        )
    best, *others = sorted(places, key=lambda place: (-place.population, place.row))
    apart = [place for place in others if (place.country, place.admin1) != (best.country, best.admin1)]
    if apart and apart[0].population * _CLEAR_LEAD > best.population:
        choices = " or ".join(repr(f"{name}, {place.admin1 or place.country_name}") for place in (best, apart[0]))
        raise StfiltersError(f"--near: {name!r} is ambiguous; add its region, as in {choices}")
    # Of a town and the region that is named for it, the town.
    return next(
        (place for place in others if place.kind == "city" and place not in apart and best.kind != "city"), best
    ).row
