"""The areas of --in, --near and --bbox, and whether a record's place lies there."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from math import cos, radians
from typing import NamedTuple

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.places import nuts
from stfilters.places.entries import LEVELS, POINT_KINDS
from stfilters.places.gazetteer import Gazetteer, Place
from stfilters.places.geometry import KM_PER_DEGREE, distance_km
from stfilters.records import Record
from stfilters.scoring.similarity import PLACE_TYPES
from stfilters.selection.place_names import Warn, is_one_with, own_nuts, place_meant

_NUMBER = r"\s*([-+]?\d+(?:\.\d+)?)\s*"
_POINT = re.compile(rf"{_NUMBER}[,\s]{_NUMBER}")
_DISTANCE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(km|m|mi|miles?)?\s*")
_KM_IN = {None: 1, "km": 1, "m": 0.001}
_KM_IN_A_MILE = 1.609344
_CACHED = 50_000


class Whereabouts(NamedTuple):
    """What is asked about, of a post's `location`, a span's `place` or a template's slots."""

    geonames_id: int | None
    name: str | None
    kind: str | None
    lat: float | None
    lon: float | None
    country: str | None
    admin1: str | None
    nuts: str | None
    radius_km: float | None
    source: str | None
    relation: str | None

    def is_finer_than(self, km: float) -> bool:
        """Whether its point says where it is, to someone who asks about an area of this radius."""
        if self.kind in POINT_KINDS or self.source == "gps":
            return True
        is_whole_country = self.kind in ("country", "continent") and not self.relation
        return not is_whole_country and (self.radius_km or 0) <= km


Area = Callable[[Whereabouts], bool]
Written = str | int | Sequence[float]  # a place, a point or a box


class Areas:
    """All the options about places. A place fits if it is in one of the regions, of the circles and of the boxes."""

    def __init__(
        self,
        gazetteer: Gazetteer,
        regions: Sequence[Written],
        centres: Sequence[Written],
        within: str | float | None,
        boxes: Sequence[Written],
        warn: Warn,
    ) -> None:
        self._gazetteer = gazetteer
        self._by_option = [
            [_region(gazetteer, _as_text(name), warn) for name in regions],
            [_circle(*_centre(gazetteer, _as_text(centre), warn), _kilometres(str(within))) for centre in centres],
            [_box(_as_text(box)) for box in boxes],
        ]
        self._holds = lru_cache(_CACHED)(self._test)

    def _test(self, *fields: object) -> bool:
        place = Whereabouts._make(fields)
        return all(any(holds(place) for holds in areas) for areas in self._by_option if areas)

    def has_location(self, post: Record) -> bool:
        location = post.get("location")
        return location is not None and self._holds(*map(location.get, Whereabouts._fields))

    def has_mention(self, post: Record) -> bool:
        places = (place for span in post.get("spans", ()) if (place := span.get("place")))
        return any(self._holds(*map(place.get, Whereabouts._fields)) for place in places)

    def has_incident(self, template: Record) -> bool:
        return self._holds(*_whereabouts_of(self._gazetteer, template))


def _as_text(value: Written) -> str:
    return str(value).strip() if isinstance(value, str | int) else ",".join(f"{number:f}" for number in value)


# --near and --bbox


def _kilometres(text: str) -> float:
    if not (found := _DISTANCE.fullmatch(text.lower())) or not float(found[1]):
        raise StfiltersError(f"--within: {text!r} is no distance; give kilometres, such as 50 or 0.5, or 30mi")
    return float(found[1]) * _KM_IN.get(found[2], _KM_IN_A_MILE)


def _centre(gazetteer: Gazetteer, text: str, warn: Warn) -> tuple[float, float]:
    if found := _POINT.fullmatch(text):
        lat, lon = float(found[1]), float(found[2])
        if abs(lat) > 90 or abs(lon) > 180:
            raise StfiltersError(f"--near: {text} is no point; give the latitude first, then the longitude")
        return lat, lon
    place = place_meant(gazetteer, text, "--near", warn)
    if isinstance(place, nuts.NutsRegion) or place.kind in ("country", "continent"):
        raise StfiltersError(f"--near: {place.name} is too large to measure from; use --in, or name a town or LAT,LON")
    return place.lat, place.lon


def _circle(lat: float, lon: float, km: float) -> Area:
    def holds(place: Whereabouts) -> bool:
        if place.lat is None or place.lon is None or abs(place.lat - lat) * KM_PER_DEGREE > km:
            return False
        return place.is_finer_than(km) and bool(distance_km(lat, lon, place.lat, place.lon) <= km)

    return holds


def _box(text: str) -> Area:
    """In GeoJSON's order. If the west edge is the greater, the box lies across the date line."""
    try:
        west, south, east, north = map(float, re.split(r"\s*[,;\s]\s*", text.strip("[]() ")))
    except ValueError:
        raise StfiltersError(f"--bbox: {text!r} is not four numbers; give WEST,SOUTH,EAST,NORTH in degrees") from None
    if not (-90 <= south <= north <= 90 and abs(west) <= 360 and abs(east) <= 360):
        raise StfiltersError(f"--bbox: {text} is no box; give WEST,SOUTH,EAST,NORTH, such as 12.9,48.3,13.9,48.9")
    width = east - west if east >= west else east - west + 360
    radius = min(north - south, width * cos(radians((south + north) / 2))) * KM_PER_DEGREE / 2

    def holds(place: Whereabouts) -> bool:
        if place.lat is None or place.lon is None:
            return False
        return south <= place.lat <= north and (place.lon - west) % 360 <= width and place.is_finer_than(radius)

    return holds


# --in


def _region(gazetteer: Gazetteer, name: str, warn: Warn) -> Area:
    region = place_meant(gazetteer, name, "--in", warn)
    if isinstance(region, nuts.NutsRegion):
        return lambda place: _is_in_nuts(gazetteer, place, region.code)
    if region.kind == "country":
        return lambda place: place.country == region.country
    if region.kind in LEVELS:
        return lambda place: _is_in_division(gazetteer, place, region)
    if region.kind in POINT_KINDS:
        return lambda place: _is_in_town(gazetteer, place, region)
    if members := _members().get(region.name):
        # A country's code needs no entry, which a gazetteer of one's own may lack.
        parts = [_region(gazetteer, member, warn) for member in members if len(member) > 2]
        return lambda place: (
            place.country in members
            or (place.name, place.kind) == (region.name, region.kind)
            or any(holds(place) for holds in parts)
        )
    if code := own_nuts(region):
        return lambda place: _is_in_nuts(gazetteer, place, code)
    cure = "give --in for each of its countries or regions, or use --bbox, or --near with --within"
    raise StfiltersError(f"--in: the gazetteer has no borders for {region.name}; {cure}")


@cache
def _members() -> dict[str, set[str]]:
    """For a continent or an informal region, the codes of the countries and regions that make it up."""
    members = defaultdict(set)
    for lang in packs.languages():
        for name, codes in packs.rows(lang, "places/members.tsv"):
            members[name].update(codes.split())
    return members


def _entry(gazetteer: Gazetteer, place: Whereabouts) -> Place | None:
    """A record names only some of a place's parents. Its entry has them all."""
    if isinstance(place.geonames_id, int) and (known := gazetteer.by_id(place.geonames_id)):
        return known
    named = (one for one in gazetteer.lookup(place.name or "", place.kind) if one.admin1 == place.admin1)
    if known := _nearest([one for one in named if one.country == place.country], place.lat, place.lon):
        return known
    if place.kind in POINT_KINDS and place.lat is not None and place.lon is not None:
        return gazetteer.nearest_town(place.lat, place.lon)
    return None


def _nearest(places: Sequence[Place], lat: float | None, lon: float | None) -> Place | None:
    if len(places) < 2 or lat is None or lon is None:
        return next(iter(places), None)
    return min(places, key=lambda place: float(distance_km(lat, lon, place.lat, place.lon)))


def _is_in_nuts(gazetteer: Gazetteer, place: Whereabouts, code: str) -> bool:
    """The record may have the codes of another version than the question."""
    if not place.nuts or place.nuts[:2] != code[:2] or place.nuts.startswith(code):
        return (place.nuts or "").startswith(code)
    versions = [version for version in nuts.VERSIONS if nuts.regions_called(code, version)]
    if any(nuts.regions_called(place.nuts, version) for version in versions) or not (known := _entry(gazetteer, place)):
        return False
    region = gazetteer.nuts_region(known.nuts, known.row, versions[0])
    return region is not None and region.code.startswith(code)


def _is_in_division(gazetteer: Gazetteer, place: Whereabouts, region: Place) -> bool:
    if (place.country, place.admin1) != (region.country, region.admin1):
        return False
    known = _entry(gazetteer, place)  # Two regions may have one name, as Sofia and the land around it do.
    return gazetteer.cells[region.kind][known.row] == region.row if known else region.kind == "admin1"


def _is_in_town(gazetteer: Gazetteer, place: Whereabouts, town: Place) -> bool:
    """A town has no borders. So a smaller place is in it if it is within its radius, and in all the same regions."""
    if place.country != town.country or not (known := _entry(gazetteer, place)):
        return False
    if town.row in (known.row, known.town):
        return True
    if known.kind in LEVELS:  # Berlin is a state too, and Sheffield a county.
        return is_one_with(gazetteer, town, known)
    return (
        known.kind in POINT_KINDS
        and (known.town < 0 or known.town == town.town)
        and known.population < town.population
        and known.admin1 == town.admin1
        and town.admin2 in (None, known.admin2)
        and (known.nuts or "").startswith(town.nuts or "")
        and bool(distance_km(town.lat, town.lon, known.lat, known.lon) <= town.radius_km)
    )


def _whereabouts_of(gazetteer: Gazetteer, template: Record) -> Whereabouts:
    """A template has only names and a point. That is stated by posts, or is a town's, a region's or the country's."""
    slots, evidence = template["slots"], (template.get("evidence") or {}).get("latitude") or {}
    lat, lon = slots.get("latitude"), slots.get("longitude")
    country = gazetteer.country(name := str(slots.get("country", ""))) or _nearest(
        gazetteer.lookup(name, "country"), lat, lon
    )

    def named(name: object, slot_type: str) -> Place | None:
        found = gazetteer.lookup(name) if isinstance(name, str) else []
        found = [one for one in found if PLACE_TYPES.get(one.kind) == slot_type]
        found = [one for one in found if not country or one.country == country.country]
        found = [one for one in found if one.name == name] or found
        return _nearest([one for one in found if one.kind == "admin1"] or found, lat, lon)

    basis = evidence.get("derived_from")
    is_coarse = basis is not None and basis in (slots.get("region"), slots.get("country"))
    place = named(slots.get("city"), "city") or (None if is_coarse else named(basis, "city"))
    is_exact = lat is not None and lon is not None and not is_coarse
    place = place or named(slots.get("region"), "region")
    if not place and is_exact and (town := gazetteer.nearest_town(lat, lon)):
        place = gazetteer.parent(town, "admin1") if not country or town.country == country.country else None
    fields = place._asdict() if (place := place or country) else {}
    if lat is not None and lon is not None:
        fields |= {"lat": lat, "lon": lon, "source": "gps" if is_exact else None}
    return Whereabouts._make(map(fields.get, Whereabouts._fields))
