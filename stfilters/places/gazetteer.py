"""A gazetteer file, opened: places by name, by id and by point.

The file has one row a place, in the order of their GeoNames ids, and stores each field as a column:

    geonames_id, kind, lat, lon, population, seat, fame, wikidata
    country, admin1, admin2, town the parent's row, or -1
    feature                       a position in FEATURES
    radius_km                     as its source gives it, or else estimated; never 0
    timezone, nuts                positions in the header's lists; 0 is unknown
    label, label_start            UTF-8: name, tab, Wikipedia title, tab, a region's own division code[, tab, OSM id]

Format 2 lacks town, feature, radius_km and OSM ids.

Names are stored only as sorted 64-bit digests of their keys (name_key), each with its row, role and language.
Beside them lie an index of the towns by position, and polygons (both in geometry.py). The names in a user's own
area have a section of their own (local_names.py), which a file may lack.

Where the packs' nicknames differ from those that are built in, `open_gazetteer` lays the edits over the file.
"""

from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stfilters import archive
from stfilters.arrays import Array
from stfilters.packs import Row, languages, model_file
from stfilters.places import nuts
from stfilters.places.entries import (
    FEATURES,
    KINDS,
    LEVELS,
    SETTLED,
    Name,
    Role,
    estimated_radius_km,
    index_keys,
    nickname_names,
)
from stfilters.places.geometry import NearestTowns, Outlines, nearest_towns
from stfilters.places.local_names import SECTION, LocalNames, local_keys
from stfilters.places.spelling import TOO_LONG, digest, literal_key, name_key
from stfilters.text import nicknames

FILE_KIND = "gazetteer"
FILE_VERSION = 3
_CACHED_PARENTS = 4096
_BUCKET_SHIFT = 54  # Digests that share the bits above these lie within a few pages of the file.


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
    feature: str | None
    town: int  # the row of the town that it lies in, or -1
    town_name: str | None
    osm: str | None
    radius_km: float

    @property
    def nuts_name(self) -> str | None:
        if not self.nuts:
            return None
        return self.country_name if len(self.nuts) == len("DE") else nuts.region_name(self.nuts)


class Label(NamedTuple):
    name: str = ""
    wikipedia: str = ""  # the title of its article
    division: str = ""  # a region's or country's own code, such as "GB.ENG"
    osm: str = ""

    def encode(self) -> bytes:
        return "\t".join(self if self.osm else self[:-1]).encode()

    @classmethod
    def decode(cls, stored: bytes | memoryview) -> "Label":
        return cls(*str(stored, "utf-8").split("\t"))


class Gazetteer:
    """Places by name, id and point. Only the pages of the file that a look-up touches stay in use."""

    def __init__(self, path: Path) -> None:
        self.meta, self.arrays = archive.read(path, FILE_KIND, FILE_VERSION, earlier=[2])
        if "town" not in self.arrays:
            self.arrays |= _beyond_format_2(self.arrays)
        # One value comes out of a memoryview several times faster than out of an array.
        self.cells: dict[str, Any] = {name: array.view(array.dtype.char).data for name, array in self.arrays.items()}
        self.outlines = {
            name: Outlines(codes, archive.section(name, self.arrays)) for name, codes in self.meta["outlines"].items()
        }
        self.local_names = LocalNames(local) if (local := archive.section(SECTION, self.arrays)) else None
        keys, firsts = self.arrays["name_key"], np.arange(2 ** (64 - _BUCKET_SHIFT), dtype=np.uint64)
        self._buckets = [*keys.searchsorted(firsts << np.uint64(_BUCKET_SHIFT)).tolist(), len(keys)]
        self._edited: dict[str, list[tuple[int, int, str]]] = {}  # all names under a key, in place of the file's
        self._renamed: dict[int, str] = {}
        self._parent_label = lru_cache(_CACHED_PARENTS)(self.label)

    def __len__(self) -> int:
        return len(self.arrays["kind"])

    def label(self, row: int) -> Label:
        """That of row -1 is empty."""
        if row < 0:
            return Label()
        starts = self.cells["label_start"]
        label = Label.decode(self.cells["label"][starts[row] : starts[row + 1]])
        return label._replace(name=self._renamed[row]) if row in self._renamed else label

    def has_accents(self, row: int) -> bool:
        """Whether the place's name has letters beyond ASCII."""
        start = self.cells["label_start"][row]
        return not bytes(self.cells["label"][start : start + TOO_LONG]).partition(b"\t")[0].isascii()

    def place(self, row: int) -> Place:
        cells = self.cells
        name, title, _, osm = self.label(row)
        country_name, _, country, _ = self._parent_label(cells["country"][row])
        return Place(
            row,
            cells["geonames_id"][row] or None,
            name,
            KINDS[cells["kind"][row]],
            round(cells["lat"][row], 4),
            round(cells["lon"][row], 4),
            country or None,
            country_name or None,
            self._parent_label(cells["admin1"][row]).name or None,
            self._parent_label(cells["admin2"][row]).name or None,
            cells["population"][row],
            self.meta["timezones"][cells["timezone"][row]] or None,
            self.meta["nuts"][cells["nuts"][row]] or None,
            f"Q{item}" if (item := cells["wikidata"][row]) else None,
            title or None,
            FEATURES[cells["feature"][row]] or None,
            cells["town"][row],
            self._parent_label(cells["town"][row]).name or None,
            osm or None,
            round(cells["radius_km"][row], 2),
        )

    def parent(self, place: Place, level: str) -> Place | None:
        """The "country", "admin1" or "admin2" that holds the place, or that it is; or the "town" that it lies in."""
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

    def names(self, key: str) -> list[tuple[int, int, str]]:
        """The row, role and language ("" for any) of each name under this key."""
        if key in self._edited:
            return self._edited[key]
        cells, wanted = self.cells, digest(key)
        keys, bucket = cells["name_key"], wanted >> _BUCKET_SHIFT
        stop = self._buckets[bucket + 1]
        at, found = bisect_left(keys, wanted, self._buckets[bucket], stop), []
        while at < stop and keys[at] == wanted:
            found.append(
                (cells["name_row"][at], cells["name_role"][at], self.meta["languages"][cells["name_lang"][at]])
            )
            at += 1
        return found

    def lookup(self, name: str, kind: str | None = None) -> list[Place]:
        """The places of this name in any language: by their proper names before by aliases, then largest first."""
        found = [*self.names(literal_key(name)), *self.names(name_key(name))]
        if self.local_names:
            found += [(row, Role.MAIN, "") for key in local_keys(name) for row in self.local_names.named(key)]
        ranked = sorted((role >= Role.ALIAS, -self.cells["population"][row], row) for row, role, _ in found)
        places = map(self.place, dict.fromkeys(row for _, _, row in ranked))
        return [place for place in places if kind in (None, place.kind)]

    def nuts_region(self, code: str | None, row: int, version: int = nuts.VERSIONS[0]) -> nuts.NutsRegion | None:
        """The region, in that version, of the row's place or a point by it, given its `code` in the gazetteer."""
        if not (code := code and nuts.in_version(code, version, self.division(row) if row >= 0 else "")):
            return None
        country = self.label(self.cells["country"][row]).name if row >= 0 and len(code) == len("DE") else ""
        return nuts.NutsRegion(code, nuts.region_name(code, version) or country)

    def nuts_regions(self, name: str, version: int = nuts.VERSIONS[0]) -> list[nuts.NutsRegion]:
        """The NUTS regions of this name or code: "Mittlerer Oberrhein", "DEA22"."""
        return nuts.regions_called(name, version)

    def towns_in(self, code: str, version: int = nuts.VERSIONS[0]) -> list[Place]:
        """The towns of a NUTS region, largest first."""
        arrays, code = self.arrays, code.upper()
        # No level 1 code has changed between the versions.
        numbers = [number for number, own in enumerate(self.meta["nuts"]) if own[:3].startswith(code[:3])]
        rows = (np.isin(arrays["nuts"], numbers) & (arrays["kind"] == KINDS.index("city"))).nonzero()[0].tolist()
        regions = (self.nuts_region(self.meta["nuts"][self.cells["nuts"][row]], row, version) for row in rows)
        inside = [row for row, region in zip(rows, regions, strict=True) if region and region.code.startswith(code)]
        return sorted(map(self.place, inside), key=lambda town: -town.population)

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

    def edit_names(self, row: int, removed: list[Name], added: list[Name]) -> None:
        """Change what a place is found under, in memory only."""
        facts = KINDS[self.cells["kind"][row]], self.cells["population"][row], self.cells["fame"][row]
        for key, role, lang in index_keys(removed, *facts):
            self._edited[key] = [name for name in self.names(key) if name != (row, role, lang or "")]
        for key, role, lang in index_keys(added, *facts):
            self._edited[key] = sorted({*self.names(key), (row, role, lang or "")})

    def rename(self, row: int, name: str) -> None:
        """Change the name that is written out, in memory only."""
        self._renamed[row] = name
        self._parent_label.cache_clear()

    def _place_or_none(self, row: int) -> Place | None:
        return self.place(row) if row >= 0 else None


def _beyond_format_2(arrays: dict[str, Array]) -> dict[str, Array]:
    rows = len(arrays["kind"])
    return {
        "feature": np.zeros(rows, np.uint8),
        "town": np.full(rows, -1, np.int32),
        "radius_km": estimated_radius_km(arrays["kind"], arrays["population"]),
    }


def shipped_gazetteer() -> Path:
    return model_file("gazetteer.stf")


@cache
def open_gazetteer(path: Path | None = None) -> Gazetteer:
    """The gazetteer in this file, or the shipped one, with the packs' nicknames. A process opens each once."""
    gazetteer = Gazetteer(path or shipped_gazetteer())
    edits = [nicknames.edits(lang) for lang in languages()]
    # All places are found first, so that no edit depends on another.
    added = [
        (_row_meant(gazetteer, nickname.place, line), nickname)
        for edit in edits
        for nickname, line in edit.added
        # A user's own gazetteer need not have every place that the shipped one has.
        if not path or _rows_called(gazetteer, nickname.place) or not _rows_called(open_gazetteer(), nickname.place)
    ]
    removed = [(row, old) for edit in edits for old in edit.removed for row in _rows_called(gazetteer, old.place)]
    for row, old in removed:
        # The file has only the best role of a key, so the removed name may have hidden one that stays.
        kept = [one for edit in edits for one in edit.kept if one.place == old.place]
        staying = [Name(gazetteer.label(row).name, Role.MAIN), *(name for one in kept for name in nickname_names(one))]
        if old.role == "foremost":  # The place loses its precedence, and still shares the name.
            staying.append(Name(old.text, Role.USUAL, old.lang))
        gazetteer.edit_names(row, nickname_names(old), staying)
    for row, nickname in added:
        gazetteer.edit_names(row, [], nickname_names(nickname))
        if nickname.role == "main":
            gazetteer.rename(row, nickname.text)
    return gazetteer


def _row_meant(gazetteer: Gazetteer, place: str, line: Row) -> int:
    if rows := _rows_called(gazetteer, place):
        return max(rows, key=lambda row: (gazetteer.cells["fame"][row], row))
    if known := [one for one in gazetteer.lookup(place) if one.geonames_id and one.country][:3]:
        ids = "; ".join(f"{one.geonames_id} for the {one.kind} in {one.admin1 or one.country_name}" for one in known)
        raise line.error(f"{place!r} does not say which place is meant; write its GeoNames id, such as {ids}")
    cure = "write a GeoNames id, a code such as DE or DE.07, or a feature's English name"
    raise line.error(f"the gazetteer has no place {place!r}; {cure}")


def _rows_called(gazetteer: Gazetteer, place: str) -> list[int]:
    """The places that the first column of places/names.tsv may mean."""
    if place.isdecimal():
        return [found.row] if (found := gazetteer.by_id(int(place))) else []
    code, arrays = place.upper(), gazetteer.arrays
    if (country := gazetteer.country(code.partition(".")[0])) and (depth := code.count(".")) < len(LEVELS):
        regions = ((arrays["country"] == country.row) & (arrays["kind"] == KINDS.index(LEVELS[depth]))).nonzero()[0]
        if rows := [row for row in regions.tolist() if gazetteer.label(row).division == code]:
            return rows
    key = name_key(place)
    named = [one for one in gazetteer.lookup(place) if name_key(one.name) == key]
    return [one.row for one in named if one.kind not in SETTLED]
