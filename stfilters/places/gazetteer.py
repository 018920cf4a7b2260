"""A gazetteer file, opened: places by name, by id and by point.

The file has one row a place, in the order of their GeoNames ids, and stores each field as a column:

    geonames_id, kind, lat, lon, population, seat, fame, wikidata
    country, admin1, admin2       the parent's row, or -1
    timezone, nuts                positions in the header's lists; 0 is unknown
    label, label_start            UTF-8: name, tab, Wikipedia title, tab, a region's own division code

Names are stored only as sorted 64-bit digests of their keys (name_key), each with its row, role and language.
Beside them lie an index of the towns by position, and polygons (both in geometry.py).
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stfilters import archive
from stfilters.arrays import Array
from stfilters.packs import model_file
from stfilters.places.entries import KINDS, LEVELS, Role
from stfilters.places.geometry import NearestTowns, Outlines, nearest_towns
from stfilters.places.spelling import digest, literal_key, name_key

FILE_KIND = "gazetteer"
FILE_VERSION = 2


class Place(NamedTuple):
    """One row, with its parents named. What is not known is None."""

    row: int
    geonames_id: int | None
    name: str
    kind: str
    lat: float
    lon: float
    country: str | None
    country_name: str | None
    admin1: str | None
    admin2: str | None
    population: int
    timezone: str | None
    nuts: str | None
    wikidata: str | None
    wikipedia: str | None


class Label(NamedTuple):
    name: str = ""
    wikipedia: str = ""  # the title of its article
    division: str = ""  # a region's or country's own code, such as "GB.ENG"


class Gazetteer:
    """Places by name, id and point. Only the pages of the file that a look-up touches stay in use."""

    def __init__(self, path: Path) -> None:
        self.meta, self.arrays = archive.read(path, FILE_KIND, FILE_VERSION)
        # One value comes out of a memoryview several times faster than out of an array.
        self.cells: dict[str, Any] = {name: array.view(array.dtype.char).data for name, array in self.arrays.items()}
        self.outlines = {
            name: Outlines(codes, archive.section(name, self.arrays)) for name, codes in self.meta["outlines"].items()
        }

    def __len__(self) -> int:
        return len(self.arrays["kind"])

    def label(self, row: int) -> Label:
        """That of row -1 is empty."""
        if row < 0:
            return Label()
        starts = self.cells["label_start"]
        return Label(*str(self.cells["label"][starts[row] : starts[row + 1]], "utf-8").split("\t"))

    def place(self, row: int) -> Place:
        cells = self.cells
        name, title, _ = self.label(row)
        country_name, _, country = self.label(cells["country"][row])
        return Place(
            row,
            cells["geonames_id"][row] or None,
            name,
            KINDS[cells["kind"][row]],
            round(cells["lat"][row], 4),
            round(cells["lon"][row], 4),
            country or None,
            country_name or None,
            self.label(cells["admin1"][row]).name or None,
            self.label(cells["admin2"][row]).name or None,
            cells["population"][row],
            self.meta["timezones"][cells["timezone"][row]] or None,
            self.meta["nuts"][cells["nuts"][row]] or None,
            f"Q{item}" if (item := cells["wikidata"][row]) else None,
            title or None,
        )

    def parent(self, place: Place, level: str) -> Place | None:
        """The "country", "admin1" or "admin2" that holds the place, or that it is."""
        return self._place_or_none(self.cells[level][place.row])

    def division(self, row: int) -> str:
        """GeoNames' code of the smallest region or country that holds the row's place, such as "GB.ENG.L9"."""
        return next(
            (self.label(parent).division for level in LEVELS[::-1] if (parent := self.cells[level][row]) >= 0), ""
        )

    def by_id(self, geonames_id: int) -> Place | None:
        ids = self.arrays["geonames_id"]
        if not 0 < geonames_id <= ids[-1]:
            return None
        row = int(ids.searchsorted(ids.dtype.type(geonames_id)))
        return self.place(row) if ids[row] == geonames_id else None

    def country(self, code: str) -> Place | None:
        """The country with this ISO 3166 code."""
        return self._place_or_none(self.meta["countries"].get(code.upper(), -1))

    def names(self, key: str) -> Iterator[tuple[int, int, str]]:
        """The row, role and language ("" for any) of each name under this key."""
        cells, wanted = self.cells, digest(key)
        keys = cells["name_key"]
        position = bisect_left(keys, wanted)
        while position < len(keys) and keys[position] == wanted:
            lang = self.meta["languages"][cells["name_lang"][position]]
            yield cells["name_row"][position], cells["name_role"][position], lang
            position += 1

    def lookup(self, name: str, kind: str | None = None) -> list[Place]:
        """The places of this name in any language: by their proper names before by aliases, then largest first."""
        found = [*self.names(literal_key(name)), *self.names(name_key(name))]
        ranked = sorted((role >= Role.ALIAS, -self.cells["population"][row], row) for row, role, _ in found)
        places = map(self.place, dict.fromkeys(row for _, _, row in ranked))
        return [place for place in places if kind in (None, place.kind)]

    def towns_at(self, lats: Array, lons: Array) -> tuple[NearestTowns, Array]:
        """Each point's nearest town, and the row of the country that it is in, or -1."""
        borders = self.outlines.get("countries")
        codes = borders.codes_at(lats, lons) if borders else [""] * len(lats)
        countries = np.array([self.meta["countries"].get(code, -1) for code in codes], int)
        return nearest_towns(self.arrays, lats, lons, countries), countries

    def nearest_town(self, lat: float, lon: float) -> Place | None:
        """The town that the point is in or nearest to, if there is one within 400 km."""
        rows = self.towns_at(np.array([lat]), np.array([lon]))[0].rows
        return self._place_or_none(int(rows[0]))

    def _place_or_none(self, row: int) -> Place | None:
        return self.place(row) if row >= 0 else None


@cache
def open_gazetteer(path: Path | None = None) -> Gazetteer:
    """The gazetteer in this file, or the shipped one. A process opens each once."""
    return Gazetteer(path or model_file("gazetteer.stf"))
