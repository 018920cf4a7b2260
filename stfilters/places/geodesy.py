"""Distances on the globe, and the bands of latitude by which points are indexed."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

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


def latitude_band(lats: ArrayLike) -> NDArray[np.int32]:
    return np.asarray((np.asarray(lats, float) + 90) * _BANDS_PER_DEGREE, np.int32)
