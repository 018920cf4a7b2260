"""Distances on the globe."""

from math import asin, cos, radians, sin, sqrt

Point = tuple[float, float]  # latitude and longitude, in degrees

EARTH_RADIUS_KM = 6371.0088


def distance_km(a: Point, b: Point) -> float:
    """The great-circle distance, by the haversine formula."""
    lat_a, lon_a, lat_b, lon_b = map(radians, (*a, *b))
    haversine = sin((lat_b - lat_a) / 2) ** 2 + cos(lat_a) * cos(lat_b) * sin((lon_b - lon_a) / 2) ** 2
    return 2 * EARTH_RADIUS_KM * asin(min(sqrt(haversine), 1.0))
