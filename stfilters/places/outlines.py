"""Which polygon a point is in: countries' borders, or NUTS regions.

A ray from the point to the west crosses a polygon's edges an odd number of times if the point is inside, holes and
islands included. To test few edges, they are stored in strips: one for each polygon and band of latitude.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from stfilters.arrays import Array, firsts, spread
from stfilters.places.geodesy import latitude_band

Rings = Iterable[ArrayLike]  # each a closed line of [lon, lat] points
_POINTS_AT_ONCE = 20_000


class Outlines:
    """Polygons, each with a code."""

    def __init__(self, codes: Sequence[str], arrays: dict[str, Array]) -> None:
        self.codes, self.arrays = codes, arrays

    @classmethod
    def build(cls, polygons: Mapping[str, Rings]) -> "Outlines":
        codes = sorted(polygons, key=lambda code: (len(code), code))
        rings = [(number, np.asarray(ring, np.float32)) for number, code in enumerate(codes) for ring in polygons[code]]
        lons, lats = np.concatenate([ring[:, :2] for _, ring in rings]).T.copy()
        lengths = np.array([len(ring) for _, ring in rings])
        edges = np.delete(np.arange(len(lons)), lengths.cumsum() - 1)  # an edge is known by its first vertex
        ends = latitude_band(lats[edges]), latitude_band(lats[edges + 1])
        copies, bands = spread(np.minimum(*ends), np.maximum(*ends) + 1)
        edges = edges[copies]
        owners = np.repeat([number for number, _ in rings], lengths)[edges]
        order = np.lexsort((owners, bands))
        edges, owners, bands = edges[order], owners[order], bands[order]
        strips = firsts(bands * len(codes) + owners)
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
        return cls(codes, arrays)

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
        arrays, bands = self.arrays, latitude_band(lats)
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
