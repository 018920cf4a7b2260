"""Finding the town that a point is in, or nearest to."""

import numpy as np

from stfilters.archive import Array
from stfilters.places.geodesy import KM_PER_DEGREE, distance_km
from stfilters.places.runs import best_of_each, spread

_BANDS_PER_DEGREE = 10
_STEPS_PER_DEGREE = 1000
_BAND_LENGTH = 360 * _STEPS_PER_DEGREE + 1
_PEOPLE_PER_KM2 = 6000
_WIDEST_TOWN_KM = 20
# Most points have a town close by, so the search widens only for those that have none.
_SEARCH_KM = (25, 100, 400)


def _band(lats: Array) -> Array:
    bands: Array = ((lats + 90.0) * _BANDS_PER_DEGREE).astype(np.int32)
    return bands


def _position(bands: Array, lons: Array) -> Array:
    """Points in the order of a walk along each band of latitude, west to east."""
    steps = np.minimum(np.maximum(lons + 180.0, 0), 360) * _STEPS_PER_DEGREE
    positions: Array = (bands * _BAND_LENGTH + steps.astype(np.int32)).astype(np.int32)
    return positions


def index_towns(rows: Array, lats: Array, lons: Array) -> dict[str, Array]:
    """The arrays that `nearest_towns` searches, for the towns in these rows."""
    positions = _position(_band(lats[rows]), lons[rows])
    order = positions.argsort(kind="stable")
    return {"town_position": positions[order], "town_row": rows[order].astype(np.int32)}


def nearest_towns(arrays: dict[str, Array], lats: Array, lons: Array) -> tuple[Array, Array]:
    """For each point, the row of its town (-1 if none is within 400 km) and the km to that town's centre.

    Distance counts from a town's edge, as its population suggests it: a city's outskirts belong to the city, even
    where a village's centre is closer.
    """
    rows, distances = np.full(len(lats), -1), np.full(len(lats), np.inf)
    for radius in _SEARCH_KM:
        open_points = (rows < 0).nonzero()[0]
        if not len(open_points):
            break
        points, towns = _within_box(arrays, lats[open_points], lons[open_points], radius)
        points = open_points[points]
        km = distance_km(lats[points], lons[points], arrays["lat"][towns], arrays["lon"][towns])
        extent = np.minimum(np.sqrt(arrays["population"][towns] / (np.pi * _PEOPLE_PER_KM2)), _WIDEST_TOWN_KM)
        best = best_of_each(points, np.where(km <= radius, extent - km, -np.inf))
        best = best[km[best] <= radius]
        rows[points[best]], distances[points[best]] = towns[best], km[best]
    return rows, distances


def _within_box(arrays: dict[str, Array], lats: Array, lons: Array, km: float) -> tuple[Array, Array]:
    """Pairs of a point and a town in the box that reaches `km` each way from it."""
    height = km / KM_PER_DEGREE
    points, bands = spread(_band(lats - height), _band(lats + height) + 1)
    width = height / np.maximum(np.cos(np.radians(lats[points])), 0.05)
    west = arrays["town_position"].searchsorted(_position(bands, lons[points] - width))
    east = arrays["town_position"].searchsorted(_position(bands, lons[points] + width), "right")
    strips, found = spread(west, east)
    return points[strips], arrays["town_row"][found]
