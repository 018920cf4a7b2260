"""The user's own places, from the rows of a table."""

import re
from collections.abc import Iterable, Iterator

from stfilters.errors import BadRecord, StfiltersError
from stfilters.places.building.builder import MOST_FAME
from stfilters.places.entries import KINDS, LEVELS, Entry, Name, Role

# Each field, and the column names that it may have.
COLUMNS = {
    "name": ("name",),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "lng", "long", "longitude"),
    "kind": ("kind",),
    "aliases": ("aliases", "alias"),
    "population": ("population",),
}
_REQUIRED = ("name", "lat", "lon")
# Countries and regions need a code by which other places belong to them, which a table cannot give.
_KINDS = [kind for kind in KINDS if kind not in (*LEVELS, "continent")]
_WHOLE_NUMBER = re.compile(r"\d+(\.0+)?|\d{1,3}([,.' \u00a0\u202f]\d{3})+")


def own_places(source: str, rows: Iterable[tuple[int, dict[str, str]]]) -> Iterator[Entry]:
    """The places in the numbered rows of the file `source`. Their names come before any namesake's."""
    line = 0
    for line, row in rows:
        cells = {field: next((row[name] for name in names if name in row), "") for field, names in COLUMNS.items()}
        try:
            if lacking := [field for field in _REQUIRED if not cells[field].strip()]:
                raise BadRecord(f"no {' or '.join(lacking)} (columns: {', '.join(row)}); each row needs name, lat, lon")
            yield _entry({field: " ".join(cell.split()) for field, cell in cells.items()})
        except BadRecord as error:
            raise StfiltersError(f"{source}: line {line}: {error}") from None
    if not line:
        raise StfiltersError(f"{source} has no rows; it needs a header with name, lat and lon, and a place a row")


def _entry(cells: dict[str, str]) -> Entry:
    kind = cells["kind"].lower() or "facility"
    if kind not in _KINDS:
        raise BadRecord(f"{cells['kind']!r} is not a kind; use one of {', '.join(_KINDS)}, or leave it empty")
    entry = Entry(cells["name"], kind, _degrees(cells, "lat", 90), _degrees(cells, "lon", 180), fame=MOST_FAME)
    if population := cells["population"]:
        if not _WHOLE_NUMBER.fullmatch(population):
            raise BadRecord(f"population {population!r} is not a whole number")
        entry.population = int(re.sub(r"\.0{1,2}$|\D", "", population))
    entry.names = [Name(text, Role.FOREMOST) for text in [entry.name, *cells["aliases"].split("|")]]
    return entry


def _degrees(cells: dict[str, str], field: str, limit: int) -> float:
    try:
        if abs(degrees := float(cells[field].replace(",", ".").replace("−", "-"))) <= limit:
            return degrees
    except ValueError:
        pass
    raise BadRecord(f"{field} {cells[field]!r} is not a number from -{limit} to {limit}; give decimal degrees")
