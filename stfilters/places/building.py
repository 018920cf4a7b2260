"""Writing a gazetteer file. Places go straight into packed columns, at about 70 bytes each and 14 a name."""

from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from stfilters import archive
from stfilters.archive import Array
from stfilters.packs import languages
from stfilters.places.entries import KINDS, LEVELS, Entry, Name, Role
from stfilters.places.gazetteer import FILE_KIND, FILE_VERSION
from stfilters.places.runs import firsts
from stfilters.places.spelling import digest, literal_key, name_key
from stfilters.places.towns import index_towns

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
}
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


class _Numbering(dict[str, int]):
    """Numbers each string when it first comes; the empty string is 0."""

    def __init__(self, strings: Iterable[str] = ()) -> None:
        super().__init__((string, number) for number, string in enumerate(["", *strings]))

    def __missing__(self, string: str) -> int:
        return self.setdefault(string, len(self))


class Builder:
    """Collects places in any order, then writes them as one file."""

    def __init__(self) -> None:
        self._columns: dict[str, array[Any]] = {name: array(typecode) for name, typecode in _TYPECODES.items()}
        self._labels: list[bytes] = []
        self._divisions, self._timezones, self._nuts = _Numbering(), _Numbering(), _Numbering()
        self._languages = _Numbering(languages())
        self._region_rows: dict[str, int] = {}
        self._keys = array("Q")
        self._names = {"name_row": array("i"), "name_role": array("B"), "name_lang": array("B")}

    def add(self, entry: Entry) -> None:
        row = len(self._labels)
        values = (
            entry.geonames_id,
            _KIND_NUMBERS[entry.kind],
            entry.lat,
            entry.lon,
            min(entry.population, 2**32 - 1),
            entry.seat,
            min(entry.fame, 255),
            int(entry.wikidata[1:] or 0),
            self._timezones[entry.timezone],
            self._nuts[entry.nuts],
            self._divisions[entry.division],
        )
        for column, value in zip(self._columns.values(), values, strict=True):
            column.append(value)
        own_code = entry.division if entry.kind in LEVELS else ""
        if own_code:
            self._region_rows.setdefault(own_code, row)
        self._labels.append(f"{entry.name}\t{entry.wikipedia}\t{own_code}".encode())
        self._add_names(row, [Name(entry.name, Role.MAIN), *entry.names])

    def _add_names(self, row: int, names: Iterable[Name]) -> None:
        for key, role, lang in {keyed for name in names for keyed in _keyed(name)}:
            self._keys.append(digest(key))
            self._names["name_row"].append(row)
            self._names["name_role"].append(role)
            self._names["name_lang"].append(self._languages[lang or ""])

    def write(self, path: Path, credit: str) -> None:
        """Store all that was added, with a line that names its sources."""
        order = np.asarray(self._columns["geonames_id"]).argsort(kind="stable")
        new_rows = np.full(len(order) + 1, -1, np.int32)  # the last one keeps -1 at -1
        new_rows[order] = np.arange(len(order))
        arrays = {name: np.asarray(column)[order] for name, column in self._columns.items()}
        divisions = arrays.pop("division")
        for depth, level in enumerate(LEVELS, 1):
            arrays[level] = new_rows[self._parents(depth)][divisions]
        labels = [self._labels[row] for row in order.tolist()]
        arrays["label"] = np.frombuffer(b"".join(labels), np.uint8)
        arrays["label_start"] = np.cumsum([0, *map(len, labels)], dtype=np.uint32)
        arrays |= index_towns((arrays["kind"] == _KIND_NUMBERS["city"]).nonzero()[0], arrays["lat"], arrays["lon"])
        arrays |= self._name_index(new_rows)
        meta = {
            "credit": credit,
            "timezones": list(self._timezones),
            "nuts": list(self._nuts),
            "languages": list(self._languages),
            "countries": {code: int(new_rows[row]) for code, row in self._region_rows.items() if "." not in code},
        }
        archive.write(path, FILE_KIND, FILE_VERSION, meta, arrays)

    def _parents(self, depth: int) -> list[int]:
        """For each division code, the row of the region that its first `depth` parts name."""
        paths = (code.split(".") for code in self._divisions)
        return [self._region_rows.get(".".join(path[:depth]), -1) if len(path) >= depth else -1 for path in paths]

    def _name_index(self, new_rows: Array) -> dict[str, Array]:
        """Names in the order of their keys. A place keeps the best role of each spelling, in each language."""
        keys = np.asarray(self._keys)
        rows, roles, langs = (np.asarray(column) for column in self._names.values())
        order = np.lexsort((langs, roles, rows, keys))
        keys, rows, roles, langs = keys[order], new_rows[rows[order]], roles[order], langs[order]
        starts = np.union1d(firsts(keys), firsts(rows))
        best = starts.repeat(np.diff(starts, append=len(keys)))
        keep = (best == np.arange(len(keys))) | ((roles == roles[best]) & (langs[best] != 0))
        return {"name_key": keys[keep], "name_row": rows[keep], "name_role": roles[keep], "name_lang": langs[keep]}


def _keyed(name: Name) -> Iterator[Name]:
    """The keys under which a name can be found, each in the place of its text."""
    if key := name_key(name.text):
        if name.role == Role.SHORT_FORM:
            yield Name(literal_key(name.text), Role.SHORT_FORM, name.lang)
            yield Name(key, Role.RECASED, name.lang)
        else:
            yield Name(key, name.role, name.lang)
