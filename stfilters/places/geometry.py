"""Points on the globe: their distances, the polygons that hold them, and their nearest towns."""

from collections.abc import Iterable, Mapping, Sequence
from math import asin, atan2, cos, degrees, radians, sin
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stfilters.arrays import Array, best_of_each, firsts, spread
from stfilters.places.entries import KINDS

EARTH_RADIUS_KM = 6371.0
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
NEAR_KM = 161  # 100 miles, the usual bound for a right answer in toponym resolution
_BANDS_PER_DEGREE = 10


def distance_km(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> Any:
    """The great-circle distance between two points in degrees, or between two arrays of them."""
    north1, north2 = np.radians(lat1), np.radians(lat2)
    east = np.radians(np.subtract(lon2, lon1))
    haversine = np.sin((north2 - north1) / 2) ** 2 + np.cos(north1) * np.cos(north2) * np.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))


def bearing_to(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    """The direction in which the great circle leaves the first point for the second, in degrees from north."""
    north1, north2, east = radians(lat1), radians(lat2), radians(lon2 - lon1)
    return degrees(atan2(sin(east) * cos(north2), cos(north1) * sin(north2) - sin(north1) * cos(north2) * cos(east)))


def moved(lat: float, lon: float, bearing: float, km: float) -> tuple[float, float]:
    """The point this far along the great circle that leaves in this direction."""
    north, heading, arc = radians(lat), radians(bearing), km / EARTH_RADIUS_KM
    rise = max(-1, min(sin(north) * cos(arc) + cos(north) * sin(arc) * cos(heading), 1))
    east = atan2(sin(heading) * sin(arc) * cos(north), cos(arc) - sin(north) * rise)
    return degrees(asin(rise)), (lon + degrees(east) + 180) % 360 - 180


def _latitude_band(lats: ArrayLike, per_degree: int = _BANDS_PER_DEGREE) -> NDArray[np.int32]:
    return np.asarray((np.asarray(lats, float) + 90) * per_degree, np.int32)


# Which polygon a point is in: countries' borders, or NUTS regions.
# A ray from the point to the west crosses a polygon's edges an odd number of times if the point is inside, holes and
# islands included. To test few edges, they are stored in strips: one for each polygon and band of latitude.

Rings = Iterable[ArrayLike]  # each a closed line of [lon, lat] points
_POINTS_AT_ONCE = 20_000


class Outlines:
    """Polygons, each with a code."""

    def __init__(
        self, codes: Sequence[str], arrays: dict[str, Array], bands_per_degree: int = _BANDS_PER_DEGREE
    ) -> None:
        self.codes, self.arrays, self._bands_per_degree = codes, arrays, bands_per_degree

    @classmethod
    def build(cls, polygons: Mapping[str, Rings], bands_per_degree: int = _BANDS_PER_DEGREE) -> "Outlines":
        """Outlines that go into a file must have the usual bands."""
        codes = sorted(polygons, key=lambda code: (len(code), code))
        rings = [(number, np.asarray(ring, np.float32)) for number, code in enumerate(codes) for ring in polygons[code]]
        lons, lats = np.concatenate([ring[:, :2] for _, ring in rings]).T.copy()
        lengths = np.array([len(ring) for _, ring in rings])
        edges = np.delete(np.arange(len(lons)), lengths.cumsum() - 1)  # an edge is known by its first vertex
        ends = _latitude_band(lats[edges], bands_per_degree), _latitude_band(lats[edges + 1], bands_per_degree)
        copies, bands = spread(np.minimum(*ends), np.maximum(*ends) + 1)
        edges = edges[copies]
        owners = np.repeat([number for number, _ in rings], lengths)[edges]
        order = np.lexsort((owners, bands))
        edges, owners, bands = edges[order], owners[order], bands[order]
        strips = firsts(bands.astype(np.int64) * len(codes) + owners)
        arrays = {
            "lon": lons,
            "lat": lats,
            "edge": edges.astype(np.int32),
            "strip_start": np.append(strips, len(edges)).astype(np.int32),
            "strip_band": bands[strips].astype(np.int32),
            "strip_polygon": owners[strips].astype(np.int32),
            "strip_west": np.minimum.reduceat(np.minimum(lons[edges], lons[edges + 1]), strips),
            "strip_east": np.maximum.reduceat(np.maximum(lons[edges], lons[edges + 1]), strips),
        }
        return cls(codes, arrays, bands_per_degree)

    def find(self, lats: Array, lons: Array) -> Array:
        """For each point, the position in `codes` of its polygon, or -1. Of several, the longest code wins."""
        found = np.full(len(lats), -1)
        for start in range(0, len(lats), _POINTS_AT_ONCE):
            part = slice(start, start + _POINTS_AT_ONCE)
            np.maximum.at(found[part], *self._containing(lats[part], lons[part]))
        return found

    def codes_at(self, lats: Array, lons: Array) -> list[str]:
        """The code of each point's polygon, or ""."""
        return [self.codes[number] if number >= 0 else "" for number in self.find(lats, lons).tolist()]

    def _containing(self, lats: Array, lons: Array) -> tuple[Array, Array]:
        """Pairs of a point and a polygon that holds it."""
        arrays, bands = self.arrays, _latitude_band(lats, self._bands_per_degree)
        points, strips = spread(arrays["strip_band"].searchsorted(bands), arrays["strip_band"].searchsorted(bands + 1))
        reached = (arrays["strip_west"][strips] <= lons[points]) & (lons[points] <= arrays["strip_east"][strips])
        points, strips = points[reached], strips[reached]
        pairs, positions = spread(arrays["strip_start"][strips], arrays["strip_start"][strips + 1])
        edges, lat = arrays["edge"][positions], lats[points[pairs]]
        level = (arrays["lat"][edges] > lat) != (arrays["lat"][edges + 1] > lat)
        pairs, edges, lat = pairs[level], edges[level], lat[level]
        along = (lat - arrays["lat"][edges]) / (arrays["lat"][edges + 1] - arrays["lat"][edges])
        crossed = arrays["lon"][edges] + along * (arrays["lon"][edges + 1] - arrays["lon"][edges]) < lons[points[pairs]]
        inside = np.bincount(pairs[crossed], minlength=len(points)) % 2 == 1
        return points[inside], arrays["strip_polygon"][strips[inside]]


# The town that a point is in, or nearest to. These limits are set by judgement, from the size of towns.

_CITY, _DISTRICT = KINDS.index("city"), KINDS.index("district")
_STEPS_PER_DEGREE = 1000
_BAND_LENGTH = 360 * _STEPS_PER_DEGREE + 1
_PEOPLE_PER_KM2 = 6000
_WIDEST_TOWN_KM = 20
# Most points have a town close by, so the search widens only for those that have none.
_SEARCH_KM = (25, 100, 400)
# The borders are drawn to about 2 km. A town closer than that counts in any case; one further off, if on this side.
_BORDER_ERROR_KM = 2
_ABROAD_KM = 25
_RIVAL_SHARE = 0.6  # how much further off than the nearest town a rival may be


class NearestTowns(NamedTuple):
    rows: Array  # of each point's town, or -1 if none is within 400 km
    km: Array  # to that town's centre
    rivals: tuple[Array, Array]  # pairs of a point and a town that is nearly as close to it


def _position(bands: Array, lons: Array) -> Array:
    """Points in the order of a walk along each band of latitude, west to east."""
    steps = np.minimum(np.maximum(lons + 180.0, 0), 360) * _STEPS_PER_DEGREE
    positions: Array = (bands * _BAND_LENGTH + steps.astype(np.int32)).astype(np.int32)
    return positions


class PointIndex(NamedTuple):
    """Rows in the order of their points' positions."""

    positions: Array
    rows: Array

    @classmethod
    def build(cls, lats: Array, lons: Array, rows: Array) -> "PointIndex":
        positions = _position(_latitude_band(lats), lons)
        order = positions.argsort(kind="stable")
        return cls(positions[order], rows[order].astype(np.int32))

    def around(self, lats: Array, lons: Array, km: float) -> tuple[Array, Array]:
        """Pairs of a point and a row in the box that reaches at least `km` each way from it."""
        height = km / KM_PER_DEGREE
        points, bands = spread(_latitude_band(lats - height), _latitude_band(lats + height) + 1)
        width = height / np.maximum(np.cos(np.radians(lats[points])), 0.05)
        west = self.positions.searchsorted(_position(bands, lons[points] - width))
        east = self.positions.searchsorted(_position(bands, lons[points] + width), "right")
        strips, found = spread(west, east)
        return points[strips], self.rows[found]


def index_towns(arrays: dict[str, Array]) -> dict[str, Array]:
    """What `nearest_towns` needs besides a gazetteer's columns. A point resolves only to a town that has an id."""
    rows = (np.isin(arrays["kind"], [_CITY, _DISTRICT]) & (arrays["geonames_id"] > 0)).nonzero()[0]
    index = PointIndex.build(arrays["lat"][rows], arrays["lon"][rows], rows)
    return {"town_position": index.positions, "town_row": index.rows}


def town_extent_km(populations: Array) -> Array:
    """How far a town's edge is from its point, as its population suggests."""
    extents: Array = np.minimum(np.sqrt(populations / (np.pi * _PEOPLE_PER_KM2)), _WIDEST_TOWN_KM)
    return extents


def nearest_towns(arrays: dict[str, Array], lats: Array, lons: Array, countries: Array) -> NearestTowns:
    """The town of each point. `countries` has the row of the country that each is in, or -1.

    Distance counts from a town's edge, as its population suggests it: a city's outskirts belong to the city, even
    where a village's centre is closer.
    """
    rows, distances = np.full(len(lats), -1), np.full(len(lats), np.inf)
    rivals, index = np.zeros((2, 0), int), PointIndex(arrays["town_position"], arrays["town_row"])
    for radius in _SEARCH_KM:
        open_points = (rows < 0).nonzero()[0]
        if not len(open_points):
            break
        points, towns = index.around(lats[open_points], lons[open_points], radius)
        points = open_points[points]
        km = distance_km(lats[points], lons[points], arrays["lat"][towns], arrays["lon"][towns])
        extent = town_extent_km(arrays["population"][towns])
        abroad = (arrays["country"][towns] != countries[points]) & (countries[points] >= 0) & (km > _BORDER_ERROR_KM)
        gap = np.where(km <= radius, km - extent + _ABROAD_KM * abroad, np.inf)
        nearest = np.zeros(len(lats), int)
        closest = best_of_each(points, -gap)
        nearest[points[closest]] = closest
        # A district is no answer, but it speaks for its own city: Wannsee is in Berlin, though Potsdam is closer.
        elsewhere = arrays["admin1"][towns] != arrays["admin1"][towns[nearest[points]]]
        merit = np.where(arrays["kind"][towns] == _DISTRICT, -np.inf, -gap - _ABROAD_KM * elsewhere)
        best = best_of_each(points, merit)
        best = best[merit[best] > -np.inf]
        rows[points[best]], distances[points[best]] = towns[best], km[best]
        least = gap[nearest[points]]
        close = (gap <= least + _RIVAL_SHARE * np.maximum(least, 0)) & (rows[points] >= 0)
        rivals = np.concatenate([rivals, [points[close], towns[close]]], axis=1)
    return NearestTowns(rows, distances, (rivals[0], rivals[1]))
