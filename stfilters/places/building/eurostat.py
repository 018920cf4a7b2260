"""Reading Eurostat's NUTS polygons."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import orjson
from xopen import xopen

from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.places.outlines import Outlines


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
