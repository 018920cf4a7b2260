"""The public files that a gazetteer is built from: GeoNames' dumps (see its readme.txt), and Eurostat's polygons."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import orjson
from xopen import xopen

from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.packs import languages
from stfilters.places.entries import LEVELS, Entry, Name, Role
from stfilters.places.geometry import Outlines

SEATS = {"PPLC": 2, "PPLA": 1}
_FEATURES = {"RSTN": "station", "RSTP": "station", "MTRO": "stop", "BUSTP": "stop", "BUSTN": "stop"}
_FEATURES |= {"AIRP": "airport", "AIRF": "airport", "AIRB": "airport", "SQR": "square", "BDG": "bridge"}
HIGHEST_ID = 50_000_000  # four times GeoNames' own; it bounds the table from id to row

# Letters beyond the Latin and Cyrillic blocks, which no language pack is written in.
_OTHER_SCRIPT = re.compile("[\u0370-\u03ff\u0530-\u1dff\u2100-\U0010ffff]")
_LONGEST_CODE = 4
_ADMIN_CODES = 4  # columns, from the largest division to the smallest
_ARTICLE = re.compile(r"https?://en\.wikipedia\.org/wiki/([^#?]+)")
_ITEM = re.compile(r"Q\d{1,9}")
_CODES = {"iata", "icao", "faac", "abbr"}
_NOT_DATA = {"readme.txt", "iso-languagecodes.txt"}
# The first pattern that fits "class.code" gives the kind. Regions below the second level have no kind of their own.
_KINDS = {
    "district": r"P\.PPLX",
    "city": r"P\.(?!PPL(H|Q|W|CH)).*",
    "country": r"A\.PCL(?!H).*",
    "admin1": r"A\.ADM1",
    "admin2": r"A\.ADM2",
    "continent": r"L\.CONT",
    "region": r"A\.(ADM[345D]|TERR|ZN)|L\.(RGN.*|AREA|PRK|RES.*)|T\.(DSRT|PEN|PLAT|PLN|VAL)",
    "island": r"T\.(ISL.*|ATOL)",
    "mountain": r"T\.(MT|PK|HLL)S?|T\.VLC",
    "sea": r"H\.(SEA|OCN|GULF|BAYS?|STRT|CHNM?|SD|FJDS?)",
    "lake": r"H\.(LK.*|RSV|LGN)",
    "river": r"H\.(STM.*|CNL)",
    "facility": r"[SR]\..*",
    "other": r".*",
}


class Alternate(NamedTuple):
    """One row of the alternate names: a name or a link."""

    geonames_id: int
    name: Name | None = None
    wikipedia: str = ""
    wikidata: str = ""


def division_code(path: Iterable[str]) -> str:
    """Join a country's code and the administrative codes below it. A level in between may be empty."""
    return ".".join(path).rstrip(".")


def alternate_names(texts: Iterable[str | None]) -> list[Name]:
    """The useful ones of a place's untagged alternate names. Those in lower case are machine transliterations."""
    return [
        Name(text, Role.CODE if len(text) <= _LONGEST_CODE and text.isupper() else Role.ALIAS)
        for text in texts
        if text and not text.islower() and (text.isascii() or not _OTHER_SCRIPT.search(text))
    ]


def read_places(path: Path) -> Iterator[Entry]:
    """The rows of allCountries, of one country's file or of a cities file."""
    for number, row in _rows(path):
        try:
            yield _entry(row)
        except ValueError:
            wanted = "19 columns with an id, a name and a point, as in allCountries.txt"
            raise _misfit(path, number, row, wanted) from None


def _entry(row: list[str]) -> Entry:
    number, name, _, others, lat, lon, group, code, country, _, *admin, population, _, _, zone, _ = row
    geonames_id, north, east = int(number), float(lat), float(lon)
    if not (len(admin) == _ADMIN_CODES and 0 < geonames_id <= HIGHEST_ID and abs(north) <= 90 and abs(east) <= 180):
        raise ValueError(row)
    kind, aliases = _kind(f"{group}.{code}"), others.split(",") if others else []
    # A region's own code ends at its level, whatever GeoNames has filled in below it.
    depth = LEVELS.index(kind) if kind in LEVELS else _ADMIN_CODES
    division = division_code([country, *admin[:depth]]) if country else ""
    if kind in LEVELS and (not country or division.count(".") != depth):
        kind = "region"  # With its code incomplete, no place could name it as a parent.
    entry = Entry(name, kind, north, east, division, geonames_id, max(int(population or 0), 0))
    entry.seat, entry.fame, entry.timezone = SEATS.get(code, 0), len(aliases), zone
    entry.names, entry.feature = alternate_names(aliases), _FEATURES.get(code, "")
    return entry


@cache
def _kind(feature: str) -> str:
    return next(kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, feature))


def read_alternates(path: Path) -> Iterator[Alternate]:
    """The links, codes, and names in the packs' languages. The others are among a place's untagged names."""
    for number, row in _rows(path):
        if not (4 <= len(row) <= 10 and row[1].isdecimal()):
            raise _misfit(path, number, row, "up to 10 columns with a GeoNames id second, as in alternateNamesV2.txt")
        geonames_id, lang, text = int(row[1]), row[2], row[3]
        if lang == "link" and (article := _ARTICLE.fullmatch(text)):
            yield Alternate(geonames_id, wikipedia="_".join(unquote(article[1]).split()))
        elif lang == "wkdt" and _ITEM.fullmatch(text):
            yield Alternate(geonames_id, wikidata=text)
        elif lang in _CODES:
            yield Alternate(geonames_id, Name(text, Role.CODE))
        elif lang in languages():
            colloquial_or_historic = "1" in row[6:8]
            yield Alternate(geonames_id, Name(text, Role.ALIAS if colloquial_or_historic else Role.USUAL, lang))


def _misfit(path: Path, number: int, row: list[str], wanted: str) -> StfiltersError:
    found = f"found {len(row)}, starting {' '.join(row)[:40]!r}"
    return StfiltersError(f"{path}: line {number}: expected {wanted}, separated by tabs; {found}")


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, line in enumerate(_lines(path), 1):
            if line.strip() and not line.startswith("#"):
                yield number, line.rstrip("\r\n").split("\t")
    except UnicodeDecodeError as error:
        raise StfiltersError(f"{path} is not UTF-8 text, as GeoNames' files are; use the file as downloaded") from error
    except Exception as error:  # Each decompressor has exception types of its own.
        raise StfiltersError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    if not number:
        raise StfiltersError(f"{path} is empty; download it again")


def _lines(path: Path) -> Iterator[str]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as bundle:
            for name in sorted(set(bundle.namelist()) - _NOT_DATA):
                yield from io.TextIOWrapper(bundle.open(name), "utf-8-sig", newline="\n")
    else:
        with xopen(path, "rt", encoding="utf-8-sig", newline="\n", threads=0) as file:
            yield from file


# Eurostat's NUTS polygons.


def read_polygons(paths: Iterable[Path]) -> Outlines:
    """The regions in Eurostat's GeoJSON files, of any levels."""
    polygons: dict[str, list[Array]] = {}
    for path in paths:
        try:
            regions = _regions(path)
        except OSError as error:
            raise StfiltersError(f"cannot read {path}: {error.strerror or error}") from error
        except (ValueError, LookupError, TypeError, EOFError) as error:
            cure = "use one of Eurostat's NUTS_RG_..._4326.geojson files"
            raise StfiltersError(f"{path} is not GeoJSON with polygons that have a NUTS_ID; {cure}") from error
        if any((np.abs(ring) > (180, 90)).any() for rings in regions.values() for ring in rings):
            raise StfiltersError(f"{path} is not in degrees; use the file with 4326 in its name, not 3035 or 3857")
        polygons |= regions
    return Outlines.build(polygons)


def _regions(path: Path) -> dict[str, list[Array]]:
    with xopen(path, "rt", encoding="utf-8-sig", threads=0) as file:
        features = orjson.loads(file.read())["features"]
    regions: dict[str, list[Array]] = defaultdict(list)
    for feature in features:
        geometry = feature["geometry"]
        parts = {"Polygon": [geometry["coordinates"]], "MultiPolygon": geometry["coordinates"]}[geometry["type"]]
        rings = [np.array(ring, float)[:, :2] for part in parts for ring in part]
        regions[str(feature["properties"]["NUTS_ID"])] += rings
    if not any(regions.values()):
        raise ValueError("no polygons")
    return regions
