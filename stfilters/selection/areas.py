"""The areas of --in, --near and --bbox: which place a name means, and whether a record's place lies there."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from math import cos, radians
from typing import NamedTuple

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.places import nuts
from stfilters.places.entries import LEVELS, POINT_KINDS, Role
from stfilters.places.gazetteer import Gazetteer, Place
from stfilters.places.geometry import KM_PER_DEGREE, distance_km
from stfilters.places.matching import TOWNS, Form, Matches, NameMatcher, merged
from stfilters.places.spelling import name_key
from stfilters.records import Record
from stfilters.scoring.similarity import PLACE_TYPES

Warn = Callable[[str], None]

_NUMBER = r"\s*([-+]?\d+(?:\.\d+)?)\s*"
_POINT = re.compile(rf"{_NUMBER}[,\s]{_NUMBER}")
_DISTANCE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(km|m|mi|miles?)?\s*")
_KM_IN = {None: 1, "km": 1, "m": 0.001}
_KM_IN_A_MILE = 1.609344
_ISO_CODE = re.compile(r"[A-Za-z]{2}(-[A-Z\d]{1,3})?|[A-Z]{3}")
# The forms in which a name is that of the whole place. A misspelling or "northern Italy" only gives a suggestion.
_NAMING = (Form.EXACT, Form.QUALIFIED, Form.GENERIC, Form.TRANSLITERATED, Form.SOUND)
# The limits are set by judgement.
_LEAD = 10  # how many times as large as any namesake a place must be, to be taken without asking
_NOTED = 50  # Up to this lead, the user is told which was taken.
_LESSER_SHARE = 0.1  # what a place's size counts for under a name that is not its usual one
_TOWN_SHARE = 1 / 3  # of its region's people, from which on the name of both means the town
_CAPITAL = 2  # its `seat`
_MOST_LISTED = 8
_CACHED = 50_000
_KIND_WORDS = {"city": "town", "district": "quarter", "admin1": "region", "admin2": "district"}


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


class Areas:
    """All the options about places. A place fits if it is in one of the `regions`, in the circle and in the box."""

    def __init__(
        self,
        gazetteer: Gazetteer,
        regions: Sequence[str],
        near: str | Sequence[float] | None,
        within: str | float | None,
        bbox: str | Sequence[float] | None,
        warn: Warn,
    ) -> None:
        self._gazetteer = gazetteer
        self._tests: list[Area] = []
        if any_of := [_region(gazetteer, str(name).strip(), warn) for name in regions]:
            self._tests.append(lambda place: any(holds(place) for holds in any_of))
        if near is not None:
            self._tests.append(_circle(*_centre(gazetteer, _as_text(near), warn), _kilometres(str(within))))
        if bbox is not None:
            self._tests.append(_box(_as_text(bbox)))
        self._holds = lru_cache(_CACHED)(self._test)

    def _test(self, *fields: object) -> bool:
        place = Whereabouts._make(fields)
        return all(test(place) for test in self._tests)

    def has_location(self, post: Record) -> bool:
        location = post.get("location")
        return location is not None and self._holds(*map(location.get, Whereabouts._fields))

    def has_mention(self, post: Record) -> bool:
        places = (place for span in post.get("spans", ()) if (place := span.get("place")))
        return any(self._holds(*map(place.get, Whereabouts._fields)) for place in places)

    def has_incident(self, template: Record) -> bool:
        return self._holds(*_whereabouts_of(self._gazetteer, template))


def _as_text(value: str | Sequence[float]) -> str:
    return value.strip() if isinstance(value, str) else ",".join(f"{number:f}" for number in value)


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
    place = _place_meant(gazetteer, text, "--near", warn)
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
    region = _place_meant(gazetteer, name, "--in", warn)
    if isinstance(region, nuts.NutsRegion):
        return lambda place: _is_in_nuts(gazetteer, place, region.code)
    if region.kind == "country":
        return lambda place: place.country == region.country
    if region.kind in LEVELS:
        return lambda place: _is_in_division(gazetteer, place, region)
    if region.kind in POINT_KINDS:
        return lambda place: _is_in_town(gazetteer, place, region)
    if code := _own_nuts(region):
        return lambda place: _is_in_nuts(gazetteer, place, code)
    cure = "give --in for each of its countries or regions, or use --bbox, or --near with --within"
    raise StfiltersError(f"--in: the gazetteer has no borders for {region.name}; {cure}")


def _own_nuts(region: Place) -> str | None:
    """A German Kreis is no division of GeoNames, but a NUTS region. The Ruhr only lies in one."""
    official = name_key((region.nuts_name or "").partition(",")[0])
    return region.nuts if official and len(region.nuts or "") > 2 and official in name_key(region.name) else None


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
        return _is_one_with(gazetteer, town, known)
    return (
        known.kind in POINT_KINDS
        and (known.town < 0 or known.town == town.town)
        and known.population < town.population
        and known.admin1 == town.admin1
        and town.admin2 in (None, known.admin2)
        and (known.nuts or "").startswith(town.nuts or "")
        and bool(distance_km(town.lat, town.lon, known.lat, known.lon) <= town.radius_km)
    )


def _is_one_with(gazetteer: Gazetteer, town: Place, region: Place) -> bool:
    return (
        _lies_in(gazetteer, town, region)
        and name_key(town.name) in name_key(region.name)
        and town.population >= _TOWN_SHARE * region.population
    )


def _lies_in(gazetteer: Gazetteer, inner: Place, outer: Place) -> bool:
    if outer.kind in LEVELS:
        return bool(gazetteer.cells[outer.kind][inner.row] == outer.row)
    return inner.town == outer.row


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


# Which place a name means


def _place_meant(gazetteer: Gazetteer, name: str, option: str, warn: Warn) -> Place | nuts.NutsRegion:
    """By its GeoNames id, its ISO or NUTS code, or its name in any pack's language."""
    if name.isdecimal() and len(name) < 10:
        if known := gazetteer.by_id(int(name)):
            return known
        raise StfiltersError(f"{option}: the gazetteer has no place with the GeoNames id {name}; give its name")
    if len(name) == 2 and (country := gazetteer.country(name)):
        return country
    if len(name) == 2 and any(code.startswith(name) for code in gazetteer.meta["nuts"]):  # Greece is EL there.
        return nuts.NutsRegion(name, name)
    regions = [region for version in nuts.VERSIONS for region in nuts.regions_called(name, version)]
    if regions and regions[0].code == name.upper() and (name.isupper() or not name.isalpha()):
        return regions[0]
    if _ISO_CODE.fullmatch(name) and (coded := _by_iso_code(gazetteer, name)):
        return coded
    matches = _matches(gazetteer, name)
    named = {row: how for row, how in matches.items() if how[0] in _NAMING and how[1] not in (Role.DEMONYM, Role.CODE)}
    if named:
        return _chosen(gazetteer, named, name, option, warn)
    if regions and all(region.code.startswith(regions[0].code) for region in regions):
        return regions[0]
    if regions:
        listed = "; ".join(dict.fromkeys(f"{region.code} for {region.name}" for region in regions))
        raise StfiltersError(f"{option}: {name!r} is ambiguous; give one of these in its place: {listed}")
    matches = matches or _matches(gazetteer, name.partition(",")[0])
    proper = (row for row, (form, role) in matches.items() if role <= Role.USUAL or form == Form.MISSPELT)
    alike = sorted(map(gazetteer.place, proper), key=lambda place: -place.population) or _spelt_alike(gazetteer, name)
    cure = "check the spelling, or give a larger place, a NUTS or ISO code, or --near LAT,LON"
    cure = f"did you mean one of these? {_listed(alike)}" if alike else cure
    raise StfiltersError(f"{option}: the gazetteer has no {name!r}; {cure}")


@cache
def _matches(gazetteer: Gazetteer, name: str) -> Matches:
    matcher = NameMatcher(gazetteer)
    return merged((Form.EXACT, matcher.matches(name, lang)) for lang in packs.languages())


def _by_iso_code(gazetteer: Gazetteer, code: str) -> Place | nuts.NutsRegion | None:
    """ISO 3166's three letters for a country, or its code for a region: DEU, DE-BY."""
    import pycountry

    if country := pycountry.countries.get(alpha_3=code):
        return gazetteer.country(country.alpha_2)
    if "-" not in code or not (division := pycountry.subdivisions.get(code=code)):  # type: ignore[no-untyped-call]
        return None
    rows = {
        row: how for name in re.split(r" ?[\[\](),] ?", division.name) for row, how in _matches(gazetteer, name).items()
    }
    places = [place for place in map(gazetteer.place, rows) if place.country == division.country_code]
    places = [place for place in places if place.kind in LEVELS[1:] and rows[place.row][0] in _NAMING]
    places = [place for place in places if place.kind == LEVELS[2 if division.parent_code else 1]] or places
    if len(places) == 1:
        return places[0]
    cure = f"give one of these: {_listed(places)}" if places else "give its name or its NUTS code"
    raise StfiltersError(f"cannot tell which of the gazetteer's regions {code} ({division.name}) is; {cure}")


def _chosen(gazetteer: Gazetteer, named: Matches, name: str, option: str, warn: Warn) -> Place:
    """The one place that is far larger than its namesakes, or else an error that lists them."""
    size = NameMatcher(gazetteer).index.size
    usual = {row for row, (_, role) in named.items() if role <= Role.USUAL}
    weights = {row: (size(row) + 1) * (1 if row in usual else _LESSER_SHARE) for row in named}
    places = sorted(map(gazetteer.place, named), key=lambda place: -weights[place.row])
    best = places[0]
    # The name of a town and of the region around it means the town, unless the region is far larger.
    town = next((one for one in places if one.kind in TOWNS and _lies_in(gazetteer, one, best)), None)
    if town and best.kind != "country":
        is_plain = option == "--near" or best.kind == "admin2" or _is_capital(gazetteer, town)
        if _is_one_with(gazetteer, town, best) or (is_plain and town.row in usual):
            best = town
        elif {town.row, best.row} <= usual:
            raise _ambiguous(option, name, places)
    rivals = [one for one in places if not _are_nested(gazetteer, one, best)]
    if best.kind == "country" or _is_capital(gazetteer, best):  # Who says Sofia does not mean Madagascar's region.
        weights |= {one.row: weights[one.row] * _LESSER_SHARE for one in rivals if one.kind in LEVELS[1:]}
    if not (rival := max(rivals, key=lambda one: weights[one.row], default=None)):
        return best
    lead = weights[places[0].row] / weights[rival.row]
    if lead < _LEAD or (rival.kind == "country" and rival.row in usual):
        raise _ambiguous(option, name, places)
    if lead < _NOTED and rival.row in usual:
        warn(f"{option}: {name!r} is taken as the first of these; to choose, give one: {_listed([best, rival])}")
    return best


def _is_capital(gazetteer: Gazetteer, place: Place) -> bool:
    return bool(gazetteer.cells["seat"][place.row] == _CAPITAL)


def _are_nested(gazetteer: Gazetteer, one: Place, other: Place) -> bool:
    return one == other or _lies_in(gazetteer, one, other) or _lies_in(gazetteer, other, one)


def _ambiguous(option: str, name: str, places: Sequence[Place]) -> StfiltersError:
    town = next((one for one in places[:2] if one.kind in TOWNS), None)
    is_told_apart = town and town.admin1 and name_key(name) == name_key(town.name) and town.name not in town.admin1
    example = f"add its region, as in '{name}, {town.admin1}', or " if town and is_told_apart else ""
    choices = f"give one of these in its place: {_listed(places)}"
    return StfiltersError(f"{option}: {name!r} is ambiguous; {example}{choices}")


def _spelt_alike(gazetteer: Gazetteer, name: str) -> list[Place]:
    """The places whose names are one slip away, largest first."""
    key = name_key(name)[:40]
    letters = [chr(ord("a") + at) for at in range(26)] if key.isascii() else [chr(0x430 + at) for at in range(32)]
    cuts = [(key[:at], key[at:]) for at in range(len(key) + 1)]
    slips = {head + letter + tail[skipped:] for head, tail in cuts for letter in ["", *letters] for skipped in (0, 1)}
    slips |= {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    rows = {row for slip in slips for row, role, _ in gazetteer.names(slip) if role <= Role.USUAL}
    return sorted(map(gazetteer.place, rows), key=lambda place: (-place.population, place.row))


def _listed(places: Sequence[Place]) -> str:
    """Each with what to type for it."""
    lines = []
    for place in places[:_MOST_LISTED]:
        around = [name for name in (place.admin1, place.country_name) if name and place.kind not in LEVELS[:1]]
        around = around[1:] if place.kind == "admin1" else around
        kind = place.feature or _KIND_WORDS.get(place.kind, place.kind)
        handle = place.country if place.kind == "country" else place.geonames_id or _own_nuts(place)
        handle = handle or repr(", ".join([place.name, *around[:1]]))
        lines.append(f"{handle} for {place.name} ({kind}{' in ' * bool(around)}{', '.join(around)})")
    more = len(places) - _MOST_LISTED
    return "; ".join(lines) + (f"; and {more} smaller ones" if more > 0 else "")
