"""The towns and quarters of a surveyed area, and the town that each point lies in.

That is the town of its boundary; failing that, of its own or a nearby address; failing that, the nearest.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from stfilters.arrays import Array, best_of_each
from stfilters.places.building.survey import Boundary, Settlement, Survey
from stfilters.places.entries import KINDS, Entry, Name, Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geometry import Outlines, PointIndex, distance_km, town_extent_km
from stfilters.places.spelling import name_key
from stfilters.places.street_words import words_of

_CITY, _DISTRICT = KINDS.index("city"), KINDS.index("district")
_MUNICIPALITY = 8  # OpenStreetMap's admin_level in most countries
_BANDS_PER_DEGREE = 400  # boundaries are drawn finely, so a wide band would hold thousands of edges
# The following are set by judgement, from the size of towns.
_SAME_PLACE_KM = {"city": 5, "district": 3}
_SAME_TOWN_KM = 20  # between a town's point and its addresses, or the middle of its boundary
_ADDRESS_KM = 0.4
_SEARCH_KM = (6, 30)
_POINTS_AT_ONCE = 10_000


class Towns:
    """`add` puts a new place into the gazetteer that is being built from `base`, and returns its row."""

    def __init__(self, base: Gazetteer, survey: Survey, add: Callable[[Entry], int]) -> None:
        self._base, self._survey, self._add = base, survey, add
        self._shipped = cache(self._shipped_called)
        self.entries: dict[int, Entry] = {}  # the new towns and quarters, by row
        self.names: dict[int, list[str]] = {}  # what the survey calls each town and quarter, new or shipped
        self.osm: dict[int, str] = {}  # the ids of the shipped ones
        self._new: dict[str, list[int]] = {}  # by key
        self._add_settlements("city")
        self._outlines, self._outline_rows = self._draw_boundaries()
        self._index_towns()
        points = np.array(survey.address_points()).reshape(-1, 2)
        self._address_lats, self._address_lons = points.T
        self._addresses = PointIndex.build(self._address_lats, self._address_lons, np.arange(len(points)))
        self._address_towns = self._of_cities(np.array(list(survey.addresses.values()), int), *points.T)
        self._add_settlements("district")

    def at(self, lats: Array, lons: Array, cities: Array | None = None) -> tuple[Array, Array]:
        """The row of each point's town, or -1, and whether a boundary gave it. `cities` are from their addresses."""
        rows = self._bounded(lats, lons)
        is_bounded = rows >= 0
        if cities is not None:
            asked = (~is_bounded & (cities >= 0)).nonzero()[0]
            rows[asked] = self._of_cities(cities[asked], lats[asked], lons[asked])
        unknown = (rows < 0).nonzero()[0]
        for start in range(0, len(unknown), _POINTS_AT_ONCE):
            some = unknown[start : start + _POINTS_AT_ONCE]
            rows[some] = self._by_addresses(lats[some], lons[some])
            for km in _SEARCH_KM:
                some = some[rows[some] < 0]
                rows[some] = self._nearest(lats[some], lons[some], km)
        return rows, is_bounded

    def names_of(self, row: int) -> list[str]:
        shipped = [self._base.label(row).name] if 0 <= row < len(self._base) else []
        return list(dict.fromkeys([*self.names.get(row, ()), *shipped]))

    def _point(self, row: int) -> tuple[float, float]:
        if entry := self.entries.get(row):
            return entry.lat, entry.lon
        return self._base.cells["lat"][row], self._base.cells["lon"][row]

    def _shipped_called(self, key: str) -> list[int]:
        kinds = self._base.cells["kind"]
        return [
            row for row, role, _ in self._base.names(key) if role <= Role.ALIAS and kinds[row] in (_CITY, _DISTRICT)
        ]

    def _called(self, names: Sequence[str], lat: float, lon: float, km: float) -> list[int]:
        """The towns and quarters within reach that have one of these names, nearest first."""
        rows = {row for key in map(name_key, names) for row in (*self._shipped(key), *self._new.get(key, ()))}
        near = sorted((distance_km(lat, lon, *self._point(row)), row) for row in rows)
        return [row for apart, row in near if apart <= km]

    def _is_city(self, row: int) -> bool:
        return self.entries[row].kind == "city" if row in self.entries else self._base.cells["kind"][row] == _CITY

    def _add_settlements(self, kind: str) -> None:
        found = [(osm, one) for osm, one in self._survey.settlements.items() if one.kind == kind]
        lats, lons = np.array([(one.lat, one.lon) for _, one in found]).reshape(-1, 2).T
        towns = self.at(lats, lons)[0].tolist() if kind == "district" else [-1] * len(found)
        for (osm, settlement), town in zip(found, towns, strict=True):
            self._add_settlement(osm, settlement, town)

    def _add_settlement(self, osm: str, place: Settlement, town: int = -1) -> int:
        """One that is there already, also as "Köln-Porz", only gains the names."""
        names = [*place.names, *(f"{of_town} {place.names[0]}" for of_town in self.names_of(town))]
        reach = _SAME_TOWN_KM if place.is_town else _SAME_PLACE_KM[place.kind]
        if known := self._called(names, place.lat, place.lon, reach):
            row = known[0]
            if row not in self.entries:
                self.osm.setdefault(row, osm)
        else:
            entry = Entry(place.names[0], place.kind, place.lat, place.lon, population=place.population)
            entry.names, entry.town, entry.osm = [Name(name, Role.USUAL) for name in place.names[1:]], town, osm
            self.entries[row := self._add(entry)] = entry
            for key in set(map(name_key, place.names)):
                self._new.setdefault(key, []).append(row)
        self.names.setdefault(row, []).extend(place.names)
        return row

    def _draw_boundaries(self) -> tuple[Outlines | None, Array]:
        """The boundaries that are a town's, with that town's row. Where they nest, the innermost counts."""
        places = list(self._survey.settlements.values())
        lats, lons = np.array([(one.lat, one.lon) for one in places]).reshape(-1, 2).T
        drawn: list[tuple[int, int, Boundary]] = []
        for osm, boundary in self._survey.boundaries.items():
            outline = Outlines.build({"": boundary.lines}, _BANDS_PER_DEGREE)
            east, north = outline.arrays["lon"], outline.arrays["lat"]
            boxed = (
                (lats >= north.min()) & (lats <= north.max()) & (lons >= east.min()) & (lons <= east.max())
            ).nonzero()[0]
            inside = [places[at] for at in boxed[outline.find(lats[boxed], lons[boxed]) >= 0]]
            if (row := self._town_of(osm, boundary, outline, inside)) >= 0:
                drawn.append((boundary.level, row, boundary))
        drawn.sort(key=lambda one: one[0])
        lines = {f"{at:09}": boundary.lines for at, (_, _, boundary) in enumerate(drawn)}
        rows = np.array([*(row for _, row, _ in drawn), -1])
        return Outlines.build(lines, _BANDS_PER_DEGREE) if lines else None, rows

    def _town_of(self, osm: str, boundary: Boundary, outline: Outlines, inside: list[Settlement]) -> int:
        """A county or state is a town's only if it bears its name. An area of several towns is none's."""
        if len({one.names[0] for one in inside if one.is_town}) > 1:
            return -1
        lat, lon = float(outline.arrays["lat"].mean()), float(outline.arrays["lon"].mean())
        is_municipality = boundary.level == _MUNICIPALITY
        for names in (boundary.names, list(_parts(boundary.names[0])) if is_municipality else []):
            for row in filter(self._is_city, self._called(names, lat, lon, _SAME_TOWN_KM)):
                if outline.find(*np.array([self._point(row)]).T)[0] >= 0:
                    return row
        villages = [one for one in inside if one.kind == "city"]
        if not (is_municipality and villages):
            return -1
        seat = max(villages, key=lambda one: (one.is_town, one.population))
        return self._add_settlement(osm, seat._replace(names=boundary.names, is_town=False))

    def _bounded(self, lats: Array, lons: Array) -> Array:
        found = self._outlines.find(lats, lons) if self._outlines else np.full(len(lats), -1)
        rows: Array = self._outline_rows[found]
        return rows

    def _index_towns(self) -> None:
        """Those that can be the nearest. A shipped quarter speaks for its town. None reaches past its boundary."""
        columns, new = self._base.arrays, list(self.entries.values())
        kinds = columns["kind"]
        rows = ((kinds == _CITY) | ((kinds == _DISTRICT) & (columns["town"] >= 0))).nonzero()[0]
        self._rows = np.append(np.where(kinds[rows] == _CITY, rows, columns["town"][rows]), list(self.entries)).astype(
            int
        )
        self._lats = np.append(columns["lat"][rows], [entry.lat for entry in new])
        self._lons = np.append(columns["lon"][rows], [entry.lon for entry in new])
        self._extents = town_extent_km(np.append(columns["population"][rows], [entry.population for entry in new]))
        free = (self._bounded(self._lats, self._lons) < 0).nonzero()[0]
        self._towns = PointIndex.build(self._lats[free], self._lons[free], free)

    def _of_cities(self, cities: Array, lats: Array, lons: Array) -> Array:
        """The rows of the towns that addresses at these points name."""
        names = list(self._survey.cities)

        @cache
        def row_of(city: int, lat: float, lon: float) -> int:
            for spellings in ([names[city]], list(_parts(names[city]))):
                if towns := list(filter(self._is_city, self._called(spellings, lat, lon, _SAME_TOWN_KM))):
                    return towns[0]
            return -1

        return np.array(list(map(row_of, cities.tolist(), lats.round(1).tolist(), lons.round(1).tolist())), int)

    def _by_addresses(self, lats: Array, lons: Array) -> Array:
        points, addresses = self._addresses.around(lats, lons, _ADDRESS_KM)
        km = distance_km(lats[points], lons[points], self._address_lats[addresses], self._address_lons[addresses])
        towns = self._address_towns[addresses]
        return _closest(len(lats), points, np.where((km <= _ADDRESS_KM) & (towns >= 0), km, np.inf), towns)

    def _nearest(self, lats: Array, lons: Array, reach: float) -> Array:
        points, towns = self._towns.around(lats, lons, reach)
        km = distance_km(lats[points], lons[points], self._lats[towns], self._lons[towns])
        return _closest(len(lats), points, np.where(km <= reach, km - self._extents[towns], np.inf), self._rows[towns])


def _closest(count: int, points: Array, km: Array, towns: Array) -> Array:
    """For each of `count` points, the town of its pair with the least `km`, or -1."""
    rows = np.full(count, -1)
    best = best_of_each(points, -km)
    best = best[np.isfinite(km[best])]
    rows[points[best]] = towns[best]
    return rows


def _parts(name: str) -> Iterator[str]:
    """What may be the town in "Marktgemeinde Nenzing", "Buchs (SG)" or "Heidelberg-Rohrbach"."""
    yield re.split(r"\s*[(,/]", name)[0]
    words = words_of(name)
    yield " ".join(words[1:])
    yield from (" ".join(words[:length]) for length in range(1, len(words)))
