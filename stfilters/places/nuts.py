"""NUTS codes: from GeoNames' administrative codes by the shipped table, or from Eurostat's polygons."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import orjson
from xopen import xopen

from stfilters.archive import Array
from stfilters.errors import StfiltersError
from stfilters.packs import MODELS
from stfilters.places.outlines import Outlines

TABLE = MODELS / "nuts.tsv"
_COUNTRY_LETTERS = 2


@cache
def _table() -> dict[str, str]:
    lines = TABLE.read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#"))


def division_nuts(division: str) -> str:
    """The finest NUTS 2021 code that holds a whole division, such as "DE.02.091.09162"; "" if none does."""
    table = _table()
    while division and division not in table:
        division = division.rpartition(".")[0]
    return table.get(division, "")


def common_nuts(codes: Iterable[str]) -> str:
    """The finest code that holds all of these."""
    first, *others = list(codes) or [""]
    while not all(other.startswith(first) for other in others):
        first = first[:-1]
    return first if len(first) >= _COUNTRY_LETTERS else ""


def read_polygons(paths: Iterable[Path]) -> Outlines:
    """The regions in Eurostat's GeoJSON files, of any levels."""
    polygons: dict[str, list[Array]] = defaultdict(list)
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
