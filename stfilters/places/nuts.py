"""The NUTS regions: their names, and the codes of 2024 for those of 2021, in which a gazetteer has its places."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from stfilters.errors import StfiltersError
from stfilters.packs import model_file
from stfilters.places.spelling import name_key

VERSIONS = (2021, 2024)
_COUNTRY_LETTERS = 2
_LEFT_IN_2024 = "UK"


class NutsRegion(NamedTuple):
    code: str
    name: str


class _Row(NamedTuple):
    name_2021: str = ""  # empty in a version that lacks the code
    name_2024: str = ""
    latin: str = ""
    successors: str = ""  # "NL364 NL.09=NL350": the places of a GeoNames division have a code apart from the rest

    def name(self, version: int) -> str:
        return self.name_2021 if version == VERSIONS[0] else self.name_2024


@cache
def _table() -> dict[str, _Row]:
    lines = model_file("nuts-regions.tsv").read_text(encoding="utf-8").splitlines()
    return {code: _Row(*cells) for code, *cells in (line.split("\t") for line in lines if not line.startswith("#"))}


def check_version(version: int) -> None:
    if version not in VERSIONS:
        raise StfiltersError(f"there is no NUTS version {version!r}; use {' or '.join(map(str, VERSIONS))}")


def common_nuts(codes: Iterable[str]) -> str:
    """The finest code that holds all of these."""
    first, *others = list(codes) or [""]
    while not all(other.startswith(first) for other in others):
        first = first[:-1]
    return first if len(first) >= _COUNTRY_LETTERS else ""


def region_name(code: str, version: int = VERSIONS[0]) -> str | None:
    """Eurostat's name for a region below the country. A gazetteer with polygons may have the other version's codes."""
    row = _table().get(code, _Row())
    return row.name(version) or row.name_2021 or row.name_2024 or None


def latin_name(code: str, version: int = VERSIONS[0]) -> str | None:
    """The same in Latin letters."""
    return _table().get(code, _Row()).latin or region_name(code, version)


@cache
def _codes_by_name() -> dict[str, list[str]]:
    """Also under each language's half of a name, and without what follows a comma or stands in brackets."""
    codes = defaultdict(list)
    for code, row in _table().items():
        names = {part for name in row[:3] for part in [name, *name.split("/")]}
        for key in {name_key(text) for name in names for text in (name, name.split(",")[0].split("(")[0])} - {""}:
            codes[key].append(code)
    return codes


def regions_called(name: str, version: int = VERSIONS[0]) -> list[NutsRegion]:
    """The regions of this name or code, in the order of their codes."""
    check_version(version)
    table, code = _table(), name.strip().upper()
    codes = [code] if code in table else _codes_by_name().get(name_key(name), [])
    return [NutsRegion(code, own) for code in codes if (own := table[code].name(version))]


@lru_cache(4096)
def in_version(code: str, version: int, division: str = "") -> str:
    """The finest code of that version that is certain for a place with this NUTS 2021 code and GeoNames division."""
    if version == VERSIONS[0]:
        return code
    if code.startswith(_LEFT_IN_2024):
        return ""
    if code not in _table() or _table()[code].name_2024:
        return code
    parts = (row.successors for own, row in _table().items() if own.startswith(code) and row.successors)
    return common_nuts(new for successors in parts for new in _possible(successors, division))[: len(code)] or code[:2]


def _possible(successors: str, division: str) -> list[str]:
    """The successor that the division went to or, if it is too large to tell, all that parts of it may have."""
    rules = [rule.rpartition("=")[::2] for rule in successors.split()]
    if certain := [new for own, new in rules if own and f"{division}.".startswith(f"{own}.")]:
        return certain
    inside = [new for own, new in rules if not own or not division or own.startswith(f"{division}.")]
    return inside or [new for _, new in rules]
