"""The user's own places, from the rows of a table."""

import re
from collections.abc import Callable, Iterable, Iterator

from stfilters.cells import is_missing
from stfilters.errors import BadRecord, StfiltersError
from stfilters.places.building.builder import MOST_FAME
from stfilters.places.entries import KINDS, LEVELS, Entry, Name, Role
from stfilters.text import headings

# Each field, and its key in the packs' tables of headings.
_FIELDS = {"lat": "latitude", "lon": "longitude", **{name: name for name in ("name", "kind", "aliases", "population")}}
_UNITS = {"lat": "north", "lon": "east", "population": None}
_REQUIRED = ("name", "lat", "lon")
# Countries and regions need a code by which other places belong to them, which a table cannot give.
_KINDS = [kind for kind in KINDS if kind not in (*LEVELS, "continent")]
_WHOLE_NUMBER = re.compile(r"\d+(\.0+)?|\d{1,3}([,.' \u00a0\u202f]\d{3})+")


def _called(field: str) -> list[str]:
    return list(dict.fromkeys([field, _FIELDS[field], *headings.other_headings(_FIELDS[field])]))


def _is_unit(field: str, note: str) -> bool:
    return field in _UNITS and bool(headings.unit_size(_UNITS[field] or headings.FACTOR, note))


def required_headings() -> list[str]:
    """Those by which the table's header is found."""
    return [name for field in ("lat", "lon", "name") for name in _called(field)]


def own_places(source: str, rows: Iterable[tuple[int, dict[str, str]]], warn: Callable[[str], None]) -> Iterator[Entry]:
    """The places in the numbered rows of the file `source`. Their names come before any namesake's."""
    line = 0
    names = headings.Names({field: _called(field) for field in _FIELDS}, _is_unit)
    layouts: dict[tuple[str, ...], dict[str, headings.HeadingMatch]] = {}
    unread: dict[str, None] = {}
    above: list[Entry] = []
    for line, row in rows:
        if (columns := layouts.get(tuple(row))) is None:
            columns = layouts[tuple(row)] = {field: found[0] for field, found in names.by_field(row).items()}
        filled = {
            heading: " ".join(cell.replace("\0", " ").split()) for heading, cell in row.items() if not is_missing(cell)
        }
        cells = {field: filled.get(columns[field].heading, "") if field in columns else "" for field in _FIELDS}
        label = cells["name"] or next(iter(filled.values()), "")
        try:
            entry = _entry(cells, columns, row)
        except BadRecord as error:
            # A row with a point is a place, even a filling station called Total.
            if not headings.is_total(label) or _has_point(cells):
                raise StfiltersError(f"{source}: line {line}: {error}") from None
            entry = None
        if entry is None or (headings.is_total(label) and _sums_up(entry, above)):
            warn(f'{source}: line {line}: left out, as a row of totals: "{label}"')
            continue
        read = {column.heading for column in columns.values()}
        unread.update(dict.fromkeys(heading for heading in filled if heading not in read))
        above.append(entry)
        yield entry
    if not line:
        raise StfiltersError(f"{source} has no rows; it needs a header with name, lat and lon, and a place a row")
    if unread:
        warn(f"{source}: left out: {headings.quoted(unread)}; one column each is read for {', '.join(_FIELDS)}")


def _sums_up(entry: Entry, above: list[Entry]) -> bool:
    """Whether its point is the sum of the others', as far as a spreadsheet shows it."""
    lat, lon = sum(place.lat for place in above), sum(place.lon for place in above)
    return len(above) > 1 and abs(entry.lat - lat) < 0.01 and abs(entry.lon - lon) < 0.01


def _has_point(cells: dict[str, str]) -> bool:
    try:
        _degrees("lat", cells["lat"], 1, 90), _degrees("lon", cells["lon"], 1, 180)
    except BadRecord:
        return False
    return True


def _entry(cells: dict[str, str], columns: dict[str, headings.HeadingMatch], row: dict[str, str]) -> Entry:
    if lacking := [field for field in _REQUIRED if not cells[field]]:
        raise BadRecord(f"no {' or '.join(lacking)} (columns: {', '.join(row)}); each row needs name, lat, lon")
    sizes = {
        field: headings.column_scale(column.heading, column.note, _UNITS[field])
        for field, column in columns.items()
        if field in _UNITS
    }
    kind = cells["kind"].lower() or "facility"
    if kind not in _KINDS:
        raise BadRecord(f"{cells['kind']!r} is not a kind; use one of {', '.join(_KINDS)}, or leave it empty")
    lat, lon = (_degrees(field, cells[field], sizes[field], limit) for field, limit in (("lat", 90), ("lon", 180)))
    entry = Entry(cells["name"], kind, lat, lon, fame=MOST_FAME)
    if population := cells["population"]:
        entry.population = _population(population, sizes["population"])
    aliases = [alias.strip() for alias in re.split("[|;]", cells["aliases"]) if not is_missing(alias)]
    entry.names = [Name(text, Role.FOREMOST) for text in [entry.name, *aliases]]
    return entry


def _population(text: str, size: float) -> int:
    if size != 1 and re.fullmatch(r"\d+([.,]\d\d?)?", text):
        return round(float(text.replace(",", ".")) * size)
    if size != 1 or not _WHOLE_NUMBER.fullmatch(text):
        raise BadRecord(f"population {text!r} is not a whole number of people")
    return int(re.sub(r"\.0{1,2}$|\D", "", text))


def _degrees(field: str, text: str, size: float, limit: int) -> float:
    degrees = headings.degrees(text, str(_UNITS[field]), size)
    if degrees is None or not abs(degrees) <= limit:
        raise BadRecord(f"{field} {text!r} is not a number from -{limit} to {limit}; give decimal degrees")
    return degrees
