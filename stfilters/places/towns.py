"""Finding the town that a point is in, or nearest to."""

from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array, best_of_each, spread
from stfilters.places.entries import KINDS
from stfilters.places.geodesy import KM_PER_DEGREE, distance_km, latitude_band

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


def index_towns(arrays: dict[str, Array]) -> dict[str, Array]:
    """What `nearest_towns` needs besides a gazetteer's columns. A point resolves only to a town that has an id."""
    rows = (np.isin(arrays["kind"], [_CITY, _DISTRICT]) & (arrays["geonames_id"] > 0)).nonzero()[0]
    positions = _position(latitude_band(arrays["lat"][rows]), arrays["lon"][rows])
    order = positions.argsort(kind="stable")
    return {"town_position": positions[order], "town_row": rows[order].astype(np.int32)}


def nearest_towns(arrays: dict[str, Array], lats: Array, lons: Array, countries: Array) -> NearestTowns:
    """The town of each point. `countries` has the row of the country that each is in, or -1.

    Distance counts from a town's edge, as its population suggests it: a city's outskirts belong to the city, even
    where a village's centre is closer.
    """
    rows, distances = np.full(len(lats), -1), np.full(len(lats), np.inf)
    rivals = np.zeros((2, 0), int)
    for radius in _SEARCH_KM:
        open_points = (rows < 0).nonzero()[0]
        if not len(open_points):
            break
        points, towns = _within_box(arrays, lats[open_points], lons[open_points], radius)
        points = open_points[points]
        km = distance_km(lats[points], lons[points], arrays["lat"][towns], arrays["lon"][towns])
        extent = np.minimum(np.sqrt(arrays["population"][towns] / (np.pi * _PEOPLE_PER_KM2)), _WIDEST_TOWN_KM)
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


def _within_box(arrays: dict[str, Array], lats: Array, lons: Array, km: float) -> tuple[Array, Array]:
    """Pairs of a point and a town in the box that reaches `km` each way from it."""
    height = km / KM_PER_DEGREE
    points, bands = spread(latitude_band(lats - height), latitude_band(lats + height) + 1)
    width = height / np.maximum(np.cos(np.radians(lats[points])), 0.05)
    west = arrays["town_position"].searchsorted(_position(bands, lons[points] - width))
    east = arrays["town_position"].searchsorted(_position(bands, lons[points] + width), "right")
    strips, found = spread(west, east)
    return points[strips], arrays["town_row"][found]
