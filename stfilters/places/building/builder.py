"""Writing a gazetteer file, from nothing or on top of the shipped one.

Places go straight into packed columns, at about 100 bytes each and 14 a name.
"""

import io
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from stfilters import archive
from stfilters.arrays import Array, firsts
from stfilters.packs import languages
from stfilters.places import local_names
from stfilters.places.building.area import add_area
from stfilters.places.building.sources import Alternate
from stfilters.places.building.survey import Survey
from stfilters.places.entries import (
    FEATURES,
    KINDS,
    LEVELS,
    POINT_KINDS,
    Entry,
    Name,
    Role,
    estimated_radius_km,
    index_keys,
)
from stfilters.places.gazetteer import FILE_KIND, FILE_VERSION, Gazetteer, Label, shipped_gazetteer
from stfilters.places.geometry import Outlines, distance_km, index_towns
from stfilters.places.points import division_nuts, resolve_points
from stfilters.places.spelling import digest, name_words
from stfilters.places.wording import wording

MOST_FAME = 255

# The columns, which gazetteer.py describes, with their types in the `array` module.
_TYPECODES = {
    "geonames_id": "I",
    "kind": "B",
    "lat": "f",
    "lon": "f",
    "population": "I",
    "seat": "B",
    "fame": "B",
    "wikidata": "I",
    "timezone": "H",
    "nuts": "H",
    "division": "I",
    "feature": "B",
    "town": "i",
    "radius_km": "f",
}
_NAME_TYPECODES = {"name_key": "Q", "name_row": "i", "name_role": "B", "name_lang": "B"}
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


class Numbering(dict[str, int]):
    """Numbers each string when it first comes; the empty string is 0."""

    def __init__(self, strings: Iterable[str] = ()) -> None:
        super().__init__((string, number) for number, string in enumerate(dict.fromkeys(["", *strings])))

    def __missing__(self, string: str) -> int:
        return self.setdefault(string, len(self))


class Builder:
    """Collects places in any order, then writes them as one file."""

    def __init__(self) -> None:
        self.columns: dict[str, array[Any]] = {name: array(code) for name, code in _TYPECODES.items()}
        self.timezones, self.nuts = Numbering(), Numbering()
        self.outlines: dict[str, Outlines] = {}  # of the "countries", and of the "nuts" regions
        self.credits: list[str] = []
        self.local_names = local_names.LocalNamesBuilder()
        self._labels: list[bytes] = []
        self.divisions = Numbering()
        self._languages = Numbering(languages())
        self._region_rows: dict[str, int] = {}
        self._names: dict[str, array[Any]] = {name: array(code) for name, code in _NAME_TYPECODES.items()}

    @classmethod
    def starting_from(cls, base: Gazetteer) -> "Builder":
        """A builder that holds all of another gazetteer, each place in the row that it has there."""
        builder = cls()
        builder.timezones, builder.nuts = Numbering(base.meta["timezones"]), Numbering(base.meta["nuts"])
        builder._languages = Numbering([*base.meta["languages"], *languages()])
        builder.outlines, builder.credits = dict(base.outlines), list(base.meta["credits"])
        for name, column in (builder.columns | builder._names).items():
            column.frombytes(base.arrays[name].tobytes() if name in base.arrays else b"")
        labels = [base.label(row) for row in range(len(base))]
        builder._labels = [label.encode() for label in labels]
        builder._region_rows = {label.division: row for row, label in enumerate(labels) if label.division}
        builder.columns["division"].extend(builder.divisions[base.division(row)] for row in range(len(base)))
        return builder

    def __len__(self) -> int:
        return len(self._labels)

    def add(self, entry: Entry, is_ranked: bool = True) -> int:
        """Add a place, and return its row. One that is not ranked is found only by what `local_names` is given."""
        row = len(self._labels)
        columns = self.columns
        columns["geonames_id"].append(entry.geonames_id)
        columns["kind"].append(_KIND_NUMBERS[entry.kind])
        columns["lat"].append(entry.lat)
        columns["lon"].append(entry.lon)
        columns["population"].append(min(entry.population, 2**32 - 1))
        columns["seat"].append(entry.seat)
        columns["fame"].append(min(entry.fame, MOST_FAME))
        columns["wikidata"].append(int(entry.wikidata.removeprefix("Q") or 0))
        columns["timezone"].append(self.timezones[entry.timezone])
        columns["nuts"].append(self.nuts[entry.nuts])
        columns["division"].append(self.divisions[entry.division])
        columns["feature"].append(FEATURES.index(entry.feature))
        columns["town"].append(entry.town)
        columns["radius_km"].append(entry.radius_km)
        own_code = entry.division if entry.kind in LEVELS else ""
        if own_code:
            self._region_rows.setdefault(own_code, row)
        self._labels.append(Label(entry.name, entry.wikipedia, own_code, entry.osm).encode())
        if is_ranked:
            self.add_names(row, [Name(entry.name, Role.MAIN), *entry.names])
        return row

    def set_osm(self, row: int, osm: str) -> None:
        """Unless the place has an id already."""
        label = Label.decode(self._labels[row])
        self._labels[row] = label._replace(osm=label.osm or osm).encode()

    def set_wikipedia(self, row: int, title: str) -> None:
        self._labels[row] = Label.decode(self._labels[row])._replace(wikipedia=title).encode()

    def add_names(self, row: int, names: list[Name]) -> None:
        kind = KINDS[self.columns["kind"][row]]
        digests, rows, roles, langs = self._names.values()
        for key, role, lang in index_keys(names, kind, self.columns["population"][row], self.columns["fame"][row]):
            digests.append(digest(key))
            rows.append(row)
            roles.append(role)
            langs.append(self._languages[lang or ""])

    def write(self, path: Path) -> None:
        """Write the file, in which the rows are in the order of their GeoNames ids."""
        order = np.asarray(self.columns["geonames_id"]).argsort(kind="stable")
        new_rows = np.full(len(order) + 1, -1, np.int32)  # the last one keeps -1 at -1
        new_rows[order] = np.arange(len(order))
        arrays = self._name_index(new_rows)
        arrays |= {name: np.asarray(column)[order] for name, column in self.columns.items()}
        arrays["town"] = new_rows[arrays["town"]]
        unstated = arrays["radius_km"] <= 0
        arrays["radius_km"][unstated] = estimated_radius_km(arrays["kind"][unstated], arrays["population"][unstated])
        divisions = arrays.pop("division")
        for depth, level in enumerate(LEVELS, 1):
            arrays[level] = new_rows[self._parents(depth)][divisions]
        text = io.BytesIO()
        lengths = np.fromiter((text.write(self._labels[row]) for row in order.data), np.uint32, len(order))
        arrays["label"] = np.frombuffer(text.getbuffer(), np.uint8)
        arrays["label_start"] = np.insert(lengths.cumsum(dtype=np.uint32), 0, 0)
        arrays |= index_towns(arrays)
        if self.local_names:
            arrays |= archive.nest(local_names.SECTION, self.local_names.arrays(new_rows, arrays["lat"], arrays["lon"]))
        for name, outlines in self.outlines.items():
            arrays |= archive.nest(name, outlines.arrays)
        meta = {
            "credits": self.credits,
            "timezones": list(self.timezones),
            "nuts": list(self.nuts),
            "languages": list(self._languages),
            "countries": {
                code: int(new_rows[row]) for code, row in sorted(self._region_rows.items()) if "." not in code
            },
            "outlines": {name: outlines.codes for name, outlines in self.outlines.items()},
        }
        archive.write(path, FILE_KIND, FILE_VERSION, meta, arrays)

    def _parents(self, depth: int) -> list[int]:
        """For each division code, the row of the region that its first `depth` parts name."""
        paths = (code.split(".") for code in self.divisions)
        return [self._region_rows.get(".".join(path[:depth]), -1) if len(path) >= depth else -1 for path in paths]

    def _name_index(self, new_rows: Array) -> dict[str, Array]:
        """Names in the order of their keys. A place keeps the best role of each spelling, in each language."""
        keys, rows, roles, langs = map(np.asarray, self._names.values())
        order = np.lexsort((langs, roles, rows, keys))
        keys, rows, roles, langs = keys[order], new_rows[rows[order]], roles[order], langs[order]
        del order
        keep = np.zeros(len(keys), bool)
        # Each key's first entry for a place has its best role. Other languages of that role stay, unless it is for all.
        keep[firsts(keys)] = keep[firsts(rows)] = True
        keep[1:] |= (roles[1:] == roles[:-1]) & (langs[1:] != langs[:-1]) & (langs[:-1] != 0)
        return {"name_key": keys[keep], "name_row": rows[keep], "name_role": roles[keep], "name_lang": langs[keep]}


# A fuller gazetteer: the shipped one, with the user's GeoNames dumps, NUTS polygons and own places.

LARGEST_POINT = 1_000_000  # people; London is in many regions
_DIVISION_KINDS = (*POINT_KINDS, "country", "admin1", "admin2")
# A dump's feature is taken for a shipped one that lacks an id if it is of some note, and this near to it.
# The limits are set by judgement, from how large each kind of feature can be.
_SAME_FEATURE_FAME = 10
_SAME_FEATURE_KM = {"sea": 2000, "river": 1500, "region": 300, "mountain": 300, "island": 200, "lake": 200}
_SAME_POINT_KM = 5
_PLURALS = {sort: f"{sort}s" for sort in ("street", *FEATURES[1:])}
_PLURALS |= {"facility": "parks and grounds", "district": "quarters", "city": "villages"}


def extend_gazetteer(
    path: Path,
    places: Iterable[Entry] = (),
    alternates: Iterable[Alternate] = (),
    polygons: Outlines | None = None,
    own: Iterable[Entry] = (),
    survey: Survey | None = None,
) -> dict[str, int]:
    """Write the gazetteer to `path`, and count what went into it. `places` and `alternates` are read once, in turn."""
    extension = _Extension()
    counts = {"own places": extension.add_own(list(own))}
    counts |= extension.add_area(survey) if survey else {}
    counts["new places"] = sum(map(extension.add_place, places))
    counts["names and links"] = sum(map(extension.add_alternate, alternates))
    counts["NUTS regions"] = extension.add_polygons(polygons) if polygons else 0
    extension.builder.write(path)
    return {"places": len(extension.builder), **counts}


class _Extension:
    """A builder that starts from the shipped gazetteer, and knows the row of each GeoNames id."""

    def __init__(self) -> None:
        self._base = Gazetteer(shipped_gazetteer())  # without the packs' edits, which apply when the new file is opened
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
        """The row of the shipped sea, river, village or station without an id that this is, or -1."""
        may_be_a_village = entry.kind in ("city", "district") and entry.country in self._countries_lacking_ids
        if entry.fame < _SAME_FEATURE_FAME and not may_be_a_village and entry.feature not in ("station", "airport"):
            return -1
        words = name_words(entry.name)
        forms = [words, *(rest for rule, rest in wording(None).trimmed(words) if rule == entry.kind)]
        for row, role, _ in (name for form in forms for name in self._base.names("".join(form))):
            if not self.builder.columns["geonames_id"][row] and role < (Role.BARE if entry.feature else Role.ALIAS):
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
            entry.nuts = (nuts or "") if entry.kind in POINT_KINDS else ""
            entry.town = row if row >= 0 and entry.kind in ("facility", "street") and self._is_town(row) else -1
            names = [(name.text, local_names.LocalRole.MAIN) for name in [Name(entry.name, Role.MAIN), *entry.names]]
            self.builder.local_names.add(self.builder.add(entry), names, is_street=entry.kind == "street")
        return len(entries)

    def _is_town(self, row: int) -> bool:
        return bool(KINDS[self._base.cells["kind"][row]] == "city")

    def add_area(self, survey: Survey) -> dict[str, int]:
        counts = add_area(self.builder, self._base, survey)
        return {plural: counts[sort] for sort, plural in _PLURALS.items() if counts[sort]}

    def add_polygons(self, polygons: Outlines) -> int:
        """Code each point by its polygon. Other codes are cut back to what the polygons' version of NUTS has too."""
        self.builder.outlines["nuts"] = polygons
        columns = {name: np.asarray(column) for name, column in self.builder.columns.items()}
        valid = {code[:length] for code in polygons.codes for length in range(2, len(code) + 1)}
        shortened = [_shortened(code, valid) for code in list(self.builder.nuts)]
        columns["nuts"][:] = np.array([self.builder.nuts[code] for code in shortened], np.uint16)[columns["nuts"]]
        is_point = np.isin(columns["kind"], [KINDS.index(kind) for kind in POINT_KINDS])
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
