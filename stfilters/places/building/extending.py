"""A fuller gazetteer: the shipped one, with the user's GeoNames dumps, NUTS polygons and own places."""

from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from stfilters.places.building.builder import Builder
from stfilters.places.building.geonames import Alternate
from stfilters.places.entries import KINDS, Entry, Name, Role
from stfilters.places.gazetteer import open_gazetteer
from stfilters.places.geodesy import distance_km
from stfilters.places.nuts import division_nuts
from stfilters.places.outlines import Outlines
from stfilters.places.points import resolve_points
from stfilters.places.spelling import name_words
from stfilters.places.wording import wording

# A place of these kinds lies wholly in the NUTS region of its point. The others may reach beyond any.
_POINT_KINDS = ("city", "district", "facility", "other")
LARGEST_POINT = 1_000_000  # people; London is in many regions
_DIVISION_KINDS = (*_POINT_KINDS, "country", "admin1", "admin2")
# A dump's feature is taken for a shipped one that lacks an id if it is of some note, and this near to it.
_SAME_FEATURE_FAME = 10
_SAME_FEATURE_KM = {"sea": 2000, "river": 1500, "region": 300, "mountain": 300, "island": 200, "lake": 200}
_SAME_POINT_KM = 5


def extend_gazetteer(
    path: Path,
    places: Iterable[Entry] = (),
    alternates: Iterable[Alternate] = (),
    polygons: Outlines | None = None,
    own: Iterable[Entry] = (),
) -> dict[str, int]:
    """Write the gazetteer to `path`, and count what went into it. `places` and `alternates` are read once, in turn."""
    extension = _Extension()
    counts = {"own places": extension.add_own(list(own))}
    counts["new places"] = sum(map(extension.add_place, places))
    counts["names and links"] = sum(map(extension.add_alternate, alternates))
    counts["NUTS regions"] = extension.add_polygons(polygons) if polygons else 0
    extension.builder.write(path)
    return {"places": len(extension.builder), **counts}


class _Extension:
    """A builder that starts from the shipped gazetteer, and knows the row of each GeoNames id."""

    def __init__(self) -> None:
        self._base = open_gazetteer()
        self.builder = Builder.starting_from(self._base)
        ids = self._base.arrays["geonames_id"]
        rows = np.full(ids[-1] + 1, -1, np.int32)
        rows[ids[ids > 0]] = (ids > 0).nonzero()[0]
        self._row_of_id = array("i", rows.tobytes())
        villages = ((ids == 0) & (self._base.arrays["kind"] == KINDS.index("city"))).nonzero()[0]
        self._countries_lacking_ids = {self._base.place(row).country for row in villages.tolist()}

    def _row(self, geonames_id: int) -> int:
        return self._row_of_id[geonames_id] if geonames_id < len(self._row_of_id) else -1

    def add_place(self, entry: Entry) -> bool:
        """A place that is there already keeps its fields, and gains the names. Return whether this one is new."""
        row = self._row(entry.geonames_id)
        if row < 0:
            row = self._same_feature(entry)
        if new := row < 0:
            entry.nuts = division_nuts(entry.division) if entry.kind in _DIVISION_KINDS else ""
            row = self.builder.add(entry)
        else:
            self.builder.columns["geonames_id"][row] = entry.geonames_id
            self.builder.add_names(row, [Name(entry.name, Role.USUAL), *entry.names])
        if (lacking := entry.geonames_id + 1 - len(self._row_of_id)) > 0:
            self._row_of_id.extend([-1] * lacking)
        self._row_of_id[entry.geonames_id] = row
        return new

    def _same_feature(self, entry: Entry) -> int:
        """The row of the shipped sea, river or village without an id that this is, or -1."""
        may_be_a_village = entry.kind == "city" and entry.country in self._countries_lacking_ids
        if entry.fame < _SAME_FEATURE_FAME and not may_be_a_village:
            return -1
        words = name_words(entry.name)
        forms = [words, *(rest for rule, rest in wording(None).trimmed(words) if rule == entry.kind)]
        for row, role, _ in (name for form in forms for name in self._base.names("".join(form))):
            if not self.builder.columns["geonames_id"][row] and role < Role.ALIAS:
                known = self._base.place(row)
                km = distance_km(entry.lat, entry.lon, known.lat, known.lon)
                if known.kind == entry.kind and km < _SAME_FEATURE_KM.get(entry.kind, _SAME_POINT_KM):
                    return row
        return -1

    def add_alternate(self, alternate: Alternate) -> bool:
        """Return whether the name or link is of a place in the gazetteer."""
        if (row := self._row(alternate.geonames_id)) < 0:
            return False
        if alternate.name:
            self.builder.add_names(row, [alternate.name])
        elif alternate.wikipedia:
            self.builder.set_wikipedia(row, alternate.wikipedia)
        else:
            self.builder.columns["wikidata"][row] = int(alternate.wikidata[1:])
        return True

    def add_own(self, entries: list[Entry]) -> int:
        """Each takes its region, time zone and NUTS code from the town at its point."""
        lats, lons = np.array([(entry.lat, entry.lon) for entry in entries]).reshape(-1, 2).T
        for entry, (row, nuts) in zip(entries, resolve_points(self._base, lats, lons), strict=True):
            if row >= 0:
                entry.division, entry.timezone = self._base.division(row), self._base.place(row).timezone or ""
            entry.nuts = (nuts or "") if entry.kind in _POINT_KINDS else ""
            self.builder.add(entry)
        return len(entries)

    def add_polygons(self, polygons: Outlines) -> int:
        """Code each point by its polygon. Other codes are cut back to what the polygons' version of NUTS has too."""
        self.builder.outlines["nuts"] = polygons
        columns = {name: np.asarray(column) for name, column in self.builder.columns.items()}
        valid = {code[:length] for code in polygons.codes for length in range(2, len(code) + 1)}
        shortened = [_shortened(code, valid) for code in list(self.builder.nuts)]
        columns["nuts"][:] = np.array([self.builder.nuts[code] for code in shortened], np.uint16)[columns["nuts"]]
        is_point = np.isin(columns["kind"], [KINDS.index(kind) for kind in _POINT_KINDS])
        rows = (is_point & (columns["population"] < LARGEST_POINT)).nonzero()[0]
        found = polygons.find(columns["lat"][rows], columns["lon"][rows])
        rows, found = rows[found >= 0], found[found >= 0]
        # A coarse polygon puts a border town abroad. Where the countries differ, the administrative code is right.
        countries = np.array([division_nuts(code[:2])[:2] or code[:2] for code in self.builder.divisions], "U2")
        same = countries[columns["division"][rows]] == np.array(polygons.codes, "U2")[found]
        columns["nuts"][rows[same]] = np.array([self.builder.nuts[code] for code in polygons.codes])[found[same]]
        return len(polygons.codes)


def _shortened(code: str, valid: set[str]) -> str:
    """The longest start of `code` that is valid; all of it if the polygons do not cover its country."""
    return next((code[:length] for length in range(len(code), 1, -1) if code[:length] in valid), code)
