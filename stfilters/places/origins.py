"""Where a post comes from, by what is not in its text: its point, platform place, profile and collection."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from stfilters.errors import StfiltersError
from stfilters.places.candidates import Hints
from stfilters.places.entries import LEVELS
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.matching import TOWNS, Form
from stfilters.places.nuts import VERSIONS
from stfilters.places.points import resolve_points
from stfilters.places.ranking import Resolver
from stfilters.places.spelling import TOO_LONG, name_key
from stfilters.places.wording import wording
from stfilters.records import UNDETERMINED, Record

_CACHE_SIZE = 15_000
# People write anything in a profile, so a name there has to be a sure and well-known one, or come with its region.
# The limit is set by judgement: no corpus has both profiles and gold places.
_PROFILE_CONFIDENCE = 0.6
_GPS_RADIUS_KM = 0.1  # about what a phone manages


class Origin(NamedTuple):
    source: str
    row: int  # -1 for a point on the open sea
    own: Record  # the fields in which it differs from that row's place


class Origins:
    def __init__(self, resolver: Resolver, bias: Hints) -> None:
        self._resolver, self._bias = resolver, bias
        self._profiles: dict[tuple[str, str], int] = {}
        self._platform_row = lru_cache(_CACHE_SIZE)(partial(_find_row, resolver))

    def attached(self, records: list[Record]) -> list[Origin | None]:
        """What each record's GPS point says or, if it has none, its platform's place."""
        origins = [None if record.get("geo") else self._platform(record) for record in records]
        if tagged := [(at, record["geo"]) for at, record in enumerate(records) if record.get("geo")]:
            lats, lons = np.array([(geo["lat"], geo["lon"]) for _, geo in tagged], float).T
            for (at, geo), point in zip(tagged, resolve_points(self._resolver.gazetteer, lats, lons), strict=True):
                own = {"lat": geo["lat"], "lon": geo["lon"], "nuts": point.nuts, "radius_km": _GPS_RADIUS_KM}
                origins[at] = Origin("gps", point.row, own)
        return origins

    def _platform(self, record: Record) -> Origin | None:
        fields = record.get("platform_place")
        row = self._platform_row(_PlatformPlace.from_fields(fields), record["lang"]) if fields else -1
        return Origin("platform", row, {}) if row >= 0 else None

    def profiles(self, records: list[Record]) -> list[int]:
        """The row of the place in each record's profile, or -1."""
        if len(self._profiles) > _CACHE_SIZE:
            self._profiles.clear()
        keys = [((record.get("profile_location") or "")[:TOO_LONG], record["lang"]) for record in records]
        new = list({key: None for key in keys if key not in self._profiles})
        posts = [self._resolver.alone(text, lang, self._bias) for text, lang in new]
        every_language = wording(None)  # A profile is often in another language than the post.
        for (text, lang), (row, form, confidence, _) in zip(new, self._resolver.choose(posts), strict=True):
            is_clear = form == Form.QUALIFIED or self._resolver.matcher.index.is_prominent(row)
            is_joke = (key := name_key(text)) in every_language.nowhere or key in every_language.fanciful
            self._profiles[text, lang] = row if confidence >= _PROFILE_CONFIDENCE and is_clear and not is_joke else -1
        return [self._profiles[key] for key in keys]


# The place that an author attached to a post, found from its name, kind, country and bounding box.

_BOX_MARGIN_DEGREES = 0.2
_TOWN_BOX_DEGREES = 1.0
# Our kinds that each of Twitter's may be, the likeliest first.
_KINDS = {"admin": LEVELS[1:], "city": (*TOWNS, "admin2"), "neighborhood": TOWNS[::-1]}


class _PlatformPlace(NamedTuple):
    name: str
    kind: str
    country: str
    box: tuple[float, ...]  # west, south, east and north, or empty

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "_PlatformPlace":
        """A user's own record may hold anything here. What is not as expected counts as not given."""
        name, kind, country = (_text(fields.get(field)) for field in ("name", "kind", "country"))
        box = _box(fields.get("bbox")) or _box([fields.get("lon"), fields.get("lat")] * 2)
        return cls(name, kind, country.upper(), box)

    def holds(self, lat: float, lon: float) -> bool:
        west, south, east, north = self.box
        return max(west - lon, lon - east, south - lat, lat - north) <= _BOX_MARGIN_DEGREES


def _find_row(resolver: Resolver, attached: _PlatformPlace, lang: str) -> int:
    """The place of that name within the box; failing that the town at a small box, or else the country; or -1."""
    gazetteer, box = resolver.gazetteer, attached.box
    if attached.kind not in ("country", "poi") and (row := _named_row(resolver, attached, lang)) >= 0:
        return row
    if box and attached.kind != "country" and max(box[2] - box[0], box[3] - box[1]) <= _TOWN_BOX_DEGREES:
        lon, lat = np.reshape(box, (2, 2, 1)).mean(0)
        row = resolve_points(gazetteer, lat, lon)[0].row
        if row >= 0 and attached.country in ("", gazetteer.place(row).country):
            return row
    return int(gazetteer.meta["countries"].get(attached.country, -1))


def _named_row(resolver: Resolver, attached: _PlatformPlace, lang: str) -> int:
    # A box settles which namesake is meant, so that the region after the comma need not be understood.
    matches = resolver.matcher.matches(attached.name.partition(",")[0] if attached.box else attached.name, lang)
    fitting = [
        (matches[place.row][0] >= Form.PART, kinds.index(place.kind), -place.population, place.row)
        for place in map(resolver.gazetteer.place, matches)
        if place.kind in (kinds := _KINDS.get(attached.kind, (place.kind,)))
        and attached.country in ("", place.country)
        and (not attached.box or attached.holds(place.lat, place.lon))
    ]
    return min(fitting)[-1] if fitting and (attached.box or len(fitting) == 1) else -1


def _text(value: Any) -> str:
    return value[:TOO_LONG] if isinstance(value, str) else ""


def _box(values: Any) -> tuple[float, ...]:
    if isinstance(values, list) and len(values) == 4 and all(type(value) in (int, float) for value in values):
        west, south, east, north = values
        if -180 <= west <= east <= 180 and -90 <= south <= north <= 90:
            return west, south, east, north
    return ()


# Where a whole collection comes from, as the options --near and --country give it.

_POINT = re.compile(r"\s*([-+]?\d+(?:\.\d+)?)\s*[,\s]\s*([-+]?\d+(?:\.\d+)?)\s*")
_NEAR_CONFIDENCE = 0.55  # by judgement: clearly likelier than all its namesakes together


def collection_hints(resolver: Resolver, near: str | None, countries: Sequence[str], nuts_version: int) -> Hints:
    """The places to favour. Each of `countries` may be a list, such as "DE,AT,CH"."""
    countries = [countries] if isinstance(countries, str) else countries
    rows = tuple(_country(resolver.gazetteer, name.strip()) for names in countries for name in names.split(","))
    if near is None:
        return Hints(collection=rows)
    if point := _POINT.fullmatch(near):
        return Hints(collection=(*rows, _town_at(resolver.gazetteer, float(point[1]), float(point[2]))))
    return Hints(collection=(*rows, _place_called(resolver, near, Hints(collection=rows), nuts_version)))


def _country(gazetteer: Gazetteer, name: str) -> int:
    if country := gazetteer.country(name) or next(iter(gazetteer.lookup(name, "country")), None):
        return country.row
    raise StfiltersError(f"--country: {name!r} is no country; give an ISO code such as GB, or a name")


def _town_at(gazetteer: Gazetteer, lat: float, lon: float) -> int:
    if abs(lat) <= 90 and abs(lon) <= 180 and (town := gazetteer.nearest_town(lat, lon)):
        return town.row
    raise StfiltersError(f"--near: there is no town near {lat:g},{lon:g}; give the latitude first, then the longitude")


def _place_called(resolver: Resolver, name: str, hints: Hints, nuts_version: int) -> int:
    [(row, form, confidence, _)] = resolver.choose([resolver.alone(name, UNDETERMINED, hints)])
    is_proper = row >= 0 and form <= Form.QUALIFIED
    if not is_proper and (town := _nuts_town(resolver.gazetteer, name, nuts_version)) >= 0:
        return town
    if row < 0:
        raise StfiltersError(f"--near: the gazetteer has no {name!r}; give a larger town, or a point: 53.38,-1.47")
    if confidence < _NEAR_CONFIDENCE:
        place = resolver.gazetteer.place(row)
        example = f"{place.name}, {place.admin1 or place.country_name}"
        raise StfiltersError(f"--near: {name!r} is ambiguous; add its region, as in {example!r}, or give a point")
    return row


def _nuts_town(gazetteer: Gazetteer, name: str, version: int) -> int:
    """The row of the largest town in the NUTS region of this name or code, or -1 if there is no such region."""
    if not (regions := gazetteer.nuts_regions(name, version)):
        for other in (other for other in VERSIONS if gazetteer.nuts_regions(name, other)):
            raise StfiltersError(f"--near: {name!r} is a region of NUTS {other} only; add --nuts-version {other}")
        return -1
    if not all(region.code.startswith(regions[0].code) for region in regions):
        listed = "; ".join(f"{region.code} for {region.name}" for region in regions[:4])
        raise StfiltersError(f"--near: several NUTS regions are called {name!r}; give a code, such as {listed}")
    return next((town.row for town in gazetteer.towns_in(regions[0].code, version)), -1)
