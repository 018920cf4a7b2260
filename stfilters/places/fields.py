"""A place as it is written into a record: a span's `place`, and the post's `location`."""

from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

import numpy as np

from stfilters.places.entries import LEVELS
from stfilters.places.gazetteer import Gazetteer, Place
from stfilters.places.geometry import moved
from stfilters.places.matching import Form
from stfilters.places.nuts import common_nuts
from stfilters.places.points import PointPlace, resolve_points
from stfilters.places.ranking import Resolution
from stfilters.places.scene import Spot
from stfilters.records import Record

_LOCATION_FIELDS = (
    "source",
    "geonames_id",
    "name",
    "kind",
    "lat",
    "lon",
    "country",
    "admin1",
    "nuts",
    "nuts_name",
    "timezone",
    "radius_km",
    "relation",
)
# The limits are set by judgement.
_OUTSKIRTS_KM = 8  # how far beyond a town's edge its airport or motorway exit may lie
_WIDEST_TOWN_KM = 25  # A vaguer point is not said to be in a town, but only in its region.
_BEARINGS = range(0, 360, 45)  # of the points that stand for a circle
_CACHED_PLACES = 4096
_PART, _NEAR = int(Form.PART), int(Form.NEAR)
# All that DBpedia's wikiEncode escapes. Its identifiers are IRIs, so other letters stay as they are.
_ESCAPES = {ord(sign): f"%{ord(sign):02X}" for sign in '"#%<>?[\\]^`{|}'}


class PlaceFields:
    """Makes the fields of a gazetteer's rows. Each `place` and `location` is a new dictionary."""

    def __init__(self, gazetteer: Gazetteer, nuts_version: int) -> None:
        self._gazetteer, self._nuts_version = gazetteer, nuts_version
        self.nuts = lru_cache(_CACHED_PLACES)(self._nuts)
        self._outskirts: dict[int, str | None] = {}  # by row: the NUTS code that holds a place and its outskirts
        self._of_row = lru_cache(_CACHED_PLACES)(self._read)

    def prepare(self, choices: Iterable[Resolution]) -> None:
        """Do for many places at once what would cost as much for each alone."""
        self._code_outskirts({choice.row for choice in choices if choice.form == _NEAR})

    def _code_outskirts(self, rows: set[int]) -> None:
        nuts = self._gazetteer.cells["nuts"]
        if places := [self._gazetteer.place(row) for row in rows if nuts[row] and row not in self._outskirts]:
            circles = self._circles([(one.lat, one.lon, round(one.radius_km + _OUTSKIRTS_KM, 2)) for one in places])
            for place, circle in zip(places, circles, strict=True):
                self._outskirts[place.row] = _certain([PointPlace(place.row, place.nuts), *circle])

    def place(self, choice: Resolution, is_route_end: bool = False) -> Record:
        """A span's `place`."""
        fields = self._of_row(choice.row, choice.form == _NEAR)[0].copy()
        fields["exact"], fields["confidence"] = choice.form < _PART, choice.confidence
        fields["route_end"] = is_route_end
        return fields

    def location(self, source: str, row: int, is_near: bool = False) -> Record:
        """A post's `location`, which is the place or `is_near` it. Row -1, for a point on the open sea, gives nulls."""
        fields = self._of_row(row, is_near)[1].copy()
        fields["source"] = source
        return fields

    def move_to_spots(self, measured: list[tuple[Record, int, Spot]]) -> None:
        """Put each `location` at its spot. The row that this was measured from stands in where no town is near."""
        circles = self._circles([(spot.lat, spot.lon, spot.radius_km) for _, _, spot in measured])
        for (location, origin, spot), circle in zip(measured, circles, strict=True):
            row = circle[0].row if circle[0].row >= 0 and spot.relation else origin
            if spot.radius_km > _WIDEST_TOWN_KM and spot.relation:
                row = self._region_around(row, [point.row for point in circle if point.row >= 0])
            own = {"lat": round(spot.lat, 4), "lon": round(spot.lon, 4), "radius_km": round(spot.radius_km, 2)}
            location |= self.location("mention", row) | own | self.nuts(_certain(circle), row)
            location["relation"] = spot.relation

    def _circles(self, circles: list[tuple[float, float, float]]) -> list[list[PointPlace]]:
        """What lies at the centre of each (latitude, longitude, radius), and then around its edge."""
        points = [
            point
            for lat, lon, km in circles
            for point in [(lat, lon), *(moved(lat, lon, bearing, km) for bearing in _BEARINGS)]
        ]
        found, each = resolve_points(self._gazetteer, *np.array(points).T), 1 + len(_BEARINGS)
        return [found[start : start + each] for start in range(0, len(found), each)]

    def _region_around(self, row: int, others: list[int]) -> int:
        """The smallest region of the place that holds the others too; failing that, its country."""
        cells = self._gazetteer.cells
        regions = [(level, region) for level in LEVELS[::-1] if (region := cells[level][row]) >= 0]
        holding = (region for level, region in regions if all(cells[level][other] == region for other in others))
        return next(holding, regions[-1][1] if regions else row)

    def _nuts(self, code: str | None, row: int) -> Record:
        """`nuts` and `nuts_name` in the version asked for, from the gazetteer's code."""
        code, name = self._gazetteer.nuts_region(code, row, self._nuts_version) or (None, None)
        return {"nuts": code, "nuts_name": name or None}

    def _read(self, row: int, is_near: bool) -> tuple[Record, Record]:
        place = _place_fields(self._gazetteer.place(row)) if row >= 0 else {}
        if place and is_near:
            place["radius_km"] = round(place["radius_km"] + _OUTSKIRTS_KM, 2)
            self._code_outskirts({row})
            place["nuts"] = self._outskirts.get(row)
        if place:
            place |= self.nuts(place["nuts"], row)
        return place, {name: place.get(name) for name in _LOCATION_FIELDS}


def _certain(circle: list[PointPlace]) -> str | None:
    """The finest NUTS code that holds all of a circle, as far as that lies in the country of its centre."""
    if not (centre := circle[0].nuts):
        return None
    return common_nuts(point.nuts for point in circle if point.nuts and common_nuts([centre, point.nuts]))


def _place_fields(place: Place) -> Record:
    """What does not depend on the span."""
    return {
        "geonames_id": place.geonames_id,
        "name": place.name,
        "kind": place.kind,
        "lat": place.lat,
        "lon": place.lon,
        "country": place.country,
        "admin1": place.admin1,
        "admin2": place.admin2,
        "nuts": place.nuts,
        "nuts_name": None,
        "timezone": place.timezone,
        "uri": place.geonames_id and f"https://sws.geonames.org/{place.geonames_id}/",
        "dbpedia": place.wikipedia and dbpedia_iri(place.wikipedia),
        "wikidata": place.wikidata,
        "feature": place.feature,
        "town": place.town_name,
        "osm": place.osm,
        "radius_km": place.radius_km,
    }


def dbpedia_iri(title: str) -> str:
    """No Wikipedia title holds an escape such as %27, so one that does was copied from a link."""
    words = unquote(title).replace("_", " ").split(" ")
    return "http://dbpedia.org/resource/" + "_".join(filter(None, words)).translate(_ESCAPES)
