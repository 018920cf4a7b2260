"""Where an incident happened: the places that posts name, and the one location that they point to together."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from functools import lru_cache
from math import exp, sqrt
from typing import NamedTuple

from stfilters.events.wording import is_common
from stfilters.places.gazetteer import Place, open_gazetteer
from stfilters.places.geometry import distance_km
from stfilters.records import Record, Span
from stfilters.scoring.similarity import PLACE_TYPES
from stfilters.temporal.zones import zone_named
from stfilters.text.forms import fold

_CACHED = 50_000
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LEAST_TAGGED_TOWN = 100_000  # inhabitants; a smaller town's name starts a hashtag by chance too often
# The following were tuned on crisis-stream train and dev, and on the earthquakes' train split.
# A city of this size is named twice as often as a village that has suffered as much, since readers live there.
_LARGE_CITY = 500_000
_UNDISCOUNTED = 0.7  # Still, to be the scene once counts for more than a village's bare name.
# Beside the most named place, how often a town must be named to give the point, and to be called the incident's town.
_POINT_SHARE, _TOWN_SHARE = 0.01, 0.03
_LEAST_TOWN = 0.2  # more than one post gives to a town that is only a dateline or the end of a route
_DATELINE_SHARE = 0.05  # the same for a large city, which is also where news is written
_SMALL_TOWN = 150_000  # inhabitants; the name of a smaller one may well mean a namesake that is not listed
_LONE_TOWN = 0.5  # what such a name counts for in choosing the country
_MOST_COMPARED = 25
_SURE = 0.7  # `ground`'s confidence. Below it, about half of such guesses were wrong in raw German and Bulgarian.
_EXIT_KM = 10  # how far from a town its station or exit lies, by judgement
_TOWN_KM = 30  # the furthest that a street is from its town's point, by judgement


class Site(NamedTuple):
    """A grounded place. `kind` is "country", "region" or "city", and `country` an ISO code."""

    name: str
    kind: str
    lat: float
    lon: float
    country: str | None
    admin1: str | None
    timezone: str | None
    population: int = 0

    @property
    def zone(self) -> tzinfo | None:
        return zone_named(self.timezone) if self.timezone else None

    @property
    def is_small_town(self) -> bool:
        return self.kind == "city" and self.population < _SMALL_TOWN

    @property
    def is_large_city(self) -> bool:
        return self.kind == "city" and self.population > _LARGE_CITY

    def contains(self, other: "Site") -> bool:
        if self.country != other.country or self.kind == "city":
            return self == other
        return self.kind == "country" or self == other or (self.admin1 == other.admin1 and other.kind == "city")


class Location(NamedTuple):
    """An incident's own places, each inside the one before, and the named place whose point stands for it."""

    country: Site | None = None
    region: Site | None = None
    city: Site | None = None
    point: Site | None = None

    @property
    def finest(self) -> Site | None:
        return self.city or self.region or self.country


def site_of(place: Record) -> Site | None:
    """From a span's `place` or a post's `location`. A street is in its town; a sea or a continent is no site."""
    if place.get("town") and place.get("kind") in ("street", "facility") and (town := _town_named(place)):
        return town
    return _site(*map(place.get, ("geonames_id", *Site._fields[:-1])))


def is_guess(span: Span, site: Site, spans: Iterable[Span]) -> bool:
    """Whether `ground` was unsure, took the words for a place that is spelt otherwise, and no span bears it out."""
    if site.kind == "country" or (confidence := span["place"].get("confidence")) is None or confidence >= _SURE:
        return False
    if fold(span["text"].lstrip("#")) == fold(site.name):
        return False
    others = (site_of(place) for other in spans if (place := other.get("place")))
    return not any(other and other != site and other.country == site.country for other in others)


def at_own_point(sites: list[Site], location: Record) -> tuple[Site, Site] | None:
    """For a post between two places: the first town of the `sites` that is there, and the same at the post's point."""
    if location.get("relation") != "between":
        return None
    lat, lon, reach = location["lat"], location["lon"], location["radius_km"] + _EXIT_KM
    there = (site for site in sites if site.kind == "city" and distance_km(site.lat, site.lon, lat, lon) <= reach)
    return next(((site, site._replace(lat=lat, lon=lon)) for site in there), None)


@lru_cache(maxsize=_CACHED)
def _site(
    geonames_id: int | None, name: str | None, kind: str | None, lat: float, lon: float, *rest: str
) -> Site | None:
    if lat is None or lon is None:
        return None
    gazetteer = open_gazetteer()
    if kind in ("street", "facility"):
        return (town := gazetteer.nearest_town(lat, lon)) and _from_gazetteer(town)
    country, admin1, timezone = rest
    if kind not in PLACE_TYPES or not name or not country:
        return None
    known = gazetteer.by_id(geonames_id) if geonames_id else None
    return Site(name, PLACE_TYPES[kind], lat, lon, country, admin1, timezone, known.population if known else 0)


def _town_named(place: Record) -> Site | None:
    """The nearest town may be another than its own, which the user's boundaries gave."""
    towns = (site for site in namesakes(place["town"]) if site.kind == "city")
    return next(
        (town for town in towns if distance_km(town.lat, town.lon, place["lat"], place["lon"]) < _TOWN_KM), None
    )


def _from_gazetteer(place: Place) -> Site | None:
    if place.kind not in PLACE_TYPES or not place.country:
        return None
    kind = PLACE_TYPES[place.kind]
    return Site(place.name, kind, place.lat, place.lon, place.country, place.admin1, place.timezone, place.population)


@lru_cache(maxsize=_CACHED)
def namesakes(name: str) -> list[Site]:
    """All the places of this name, most prominent first."""
    return [site for place in open_gazetteer().lookup(_CAMEL.sub(" ", name)) if (site := _from_gazetteer(place))]


@lru_cache(maxsize=_CACHED)
def site_in_hashtag(tag: str) -> Site | None:
    """The well-known place that a hashtag such as #PeruEarthquake starts with."""
    for end in range(min(len(tag), 25) - 3, 4, -1):
        for site in namesakes(tag[1:end])[:1]:
            # With no capital to show where the name ends, #tornado would start with an old spelling of Toruń.
            is_spelt_out = end > 5 and fold(site.name).replace(" ", "").startswith(tag[1:end].lower())
            is_whole = is_spelt_out or (tag[end].isupper() and site.kind != "region")
            if is_whole and (site.kind == "country" or site.population >= _LEAST_TAGGED_TOWN):
                return site
    return None


@lru_cache(maxsize=_CACHED)
def well_known_site(word: str, in_a_place_name: bool) -> Site | None:
    """The large town or region that is called just this, unless that is an everyday word too."""
    foremost = namesakes(word)[:2] if word.isalpha() and len(word) > 3 else []
    # A town goes before the region that is named after it.
    for site in [one for one in foremost if one.kind == "city" and one.country == foremost[0].country][:1] or foremost[
        :1
    ]:
        if site.population >= _LEAST_TAGGED_TOWN and fold(site.name) == fold(word):
            is_sure = in_a_place_name and site.population > _LARGE_CITY
            return site if is_sure or not is_common(word.lower(), 1) else None
    return None


@lru_cache(maxsize=_CACHED)
def distance(one: Site, other: Site) -> float:
    return float(distance_km(one.lat, one.lon, other.lat, other.lon))


def locate(named: Mapping[Site, float], unplaced: Mapping[str, float], radius: float) -> Location:
    """From how strongly posts put the incident at each site, and at each name that alone could not be placed."""
    if not any(site.kind != "country" or weight >= _LEAST_TOWN for site, weight in named.items()):
        return Location()  # A country that is named only as being elsewhere tells nothing. A town tells its country.
    countries = _sums((site.country, weight * _sureness(site, named)) for site, weight in named.items())
    code = max(sorted(countries, key=str), key=countries.__getitem__)
    at_home = _read_again(named, unplaced, code, radius)
    least = max(at_home.values())
    regions = {site: weight for site, weight in at_home.items() if site.kind == "region"}
    towns = {
        site: weight
        for site, weight in at_home.items()
        if site.kind == "city" and weight >= (_DATELINE_SHARE if site.is_large_city else _POINT_SHARE) * least
    }
    divisions = _sums((site.admin1 or site.name, _discounted(site, w)) for site, w in (regions | towns).items())
    division = max(sorted(divisions), key=divisions.__getitem__, default=None)
    regions = {site: weight for site, weight in regions.items() if (site.admin1 or site.name) == division}
    region = max(sorted(regions, key=_order), key=regions.__getitem__, default=None)
    if region and region.admin1:
        towns = {site: weight for site, weight in towns.items() if site.admin1 == division}
    town = _central(towns, radius)
    if region and town and not region.admin1 and distance(region, town) > radius:
        town = None
    country = next((site for site in sorted(at_home, key=_order) if site.kind == "country"), None)
    city = town if town and at_home[town] >= max(_TOWN_SHARE * least, _LEAST_TOWN) else None
    if city and region and city.admin1 != region.admin1:
        region = None  # An island or a range of mountains, which may not hold all of the town's own region.
    if region and city and region.name != region.admin1:
        region = next((site for site in regions if site.name == site.admin1), None)  # A county may not be the town's.
    return Location(country, region, city, town or region or country)


def _sureness(site: Site, named: Iterable[Site]) -> float:
    """A small town's name may mean a namesake abroad, unless another place in its country is named too."""
    is_doubtful = site.is_small_town and not any(other.country == site.country and other != site for other in named)
    return _LONE_TOWN if is_doubtful else 1.0


def _discounted(site: Site, weight: float) -> float:
    discounted = weight / (1 + sqrt(site.population / _LARGE_CITY)) if site.kind == "city" else weight
    return max(discounted, min(weight, _UNDISCOUNTED))


def _read_again(
    named: Mapping[Site, float], unplaced: Mapping[str, float], country: str | None, radius: float
) -> dict[Site, float]:
    """The sites in the country, with each doubtful name taken for its namesake near them, if it has one."""
    at_home = {site: weight for site, weight in named.items() if site.country == country}
    anchor = max(sorted(at_home, key=_order), key=lambda site: (site.kind != "country", at_home[site]))
    doubtful = [(site.name, site, weight) for site, weight in named.items() if not _belongs(site, anchor, radius)]
    doubtful += [(name, None, weight) for name, weight in unplaced.items()]  # type: ignore[misc]
    for name, site, weight in doubtful:
        if (site is None or site.kind != "country") and (meant := namesake_near(name, anchor, radius)):
            at_home.pop(site, None)
            at_home[meant] = at_home.get(meant, 0) + weight
    return at_home


@lru_cache(maxsize=_CACHED)
def namesake_near(name: str, anchor: Site, radius: float) -> Site | None:
    """The place of this name that goes with the anchor. In a whole country, it must stand out among the others."""
    fitting = [site for site in namesakes(name) if site.kind != "country" and _belongs(site, anchor, radius)]
    if anchor.kind == "country" and len(fitting) > 1 and fitting[0].population < 3 * fitting[1].population:
        return None
    return fitting[0] if fitting else None


def _belongs(site: Site, anchor: Site, radius: float) -> bool:
    return anchor.contains(site) or (site.country == anchor.country and distance(site, anchor) <= radius)


def _central(towns: Mapping[Site, float], radius: float) -> Site | None:
    """The town in the midst of those that are named, where a large one counts for less."""
    weights = {site: _discounted(site, weight) for site, weight in towns.items()}
    ranked = sorted(sorted(weights, key=_order), key=weights.__getitem__, reverse=True)[:_MOST_COMPARED]

    def backing(site: Site) -> float:
        return weights[site] + sum(weights[other] * exp(-3 * distance(site, other) / radius) for other in ranked)

    return max(ranked, key=backing) if len(ranked) > 2 else next(iter(ranked), None)


def _sums(pairs: Iterable[tuple[str | None, float]]) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for key, weight in pairs:
        sums[key or ""] += weight
    return sums


def _order(site: Site) -> tuple[int, str, float, float]:
    """Ties go to the smaller place, which tells more."""
    return site.population, site.name, site.lat, site.lon
