"""Build the base map of `stfilters report`: python -m recipes.world_map CACHE

An outline is a flat list of hundredths of a degree: a longitude and a latitude, then the steps to each next point.
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import orjson
import shapely

from recipes.gazetteer.packages import Packages, cache_argument
from stfilters.places.entries import KINDS
from stfilters.places.gazetteer import open_gazetteer
from stfilters.report.page import ASSETS

SMALLEST_TOWN = 200_000
SMALLEST_LAKE = 0.1  # square degrees
TOLERANCE = 0.03  # degrees, for lakes and provinces


def countries(packages: Packages) -> Iterator[dict[str, object]]:
    """The outlines are world-atlas's. It has neither letter codes nor places for labels, so Natural Earth adds them."""
    topology = orjson.loads(packages.npm("world-atlas", "countries-50m.json").read_bytes())
    transform = topology["transform"]
    arcs = [np.cumsum(arc, axis=0) * transform["scale"] + transform["translate"] for arc in topology["arcs"]]
    listed = [fields for fields, _ in packages.natural_earth("cultural/ne_50m_admin_0_countries")]
    by_number, by_name = ({fields[key]: fields for fields in listed} for key in ("iso_n3", "name"))
    for country in topology["objects"]["countries"]["geometries"]:
        fields = by_name.get(country["properties"]["name"]) or by_number[country["id"]]
        polygons = country["arcs"] if country["type"] == "MultiPolygon" else [country["arcs"]]
        yield {
            "code": fields["iso_a2_eh"] if fields["iso_a2_eh"].isalpha() else None,
            "name": fields["name"],
            "lon": round(fields["label_x"], 2),
            "lat": round(fields["label_y"], 2),
            "rank": fields["min_label"],
            "outlines": [outline(flattened(ring, arcs)) for polygon in polygons for ring in polygon],
        }


def flattened(ring: list[int], arcs: list[np.ndarray]) -> np.ndarray:
    """A TopoJSON ring on the globe, as points on a plane: it runs on past 180°, and one round the pole is closed."""
    points = np.concatenate([arcs[number] if number >= 0 else arcs[~number][::-1] for number in ring])
    points[:, 0] = np.unwrap(points[:, 0], period=360)
    if abs(points[0, 0] - points[-1, 0]) > 180:
        return np.concatenate([points, [[points[-1, 0], -90], [points[0, 0], -90]]])
    return points


def simplified(packages: Packages, layer: str, smallest: float) -> Iterator[list[int]]:
    for _, shape in packages.natural_earth(layer):
        for polygon in shapely.get_parts(shapely.geometry.shape(shape)):
            if polygon.area >= smallest:
                yield outline(shapely.get_coordinates(polygon.simplify(TOLERANCE).exterior))


def outline(points: np.ndarray) -> list[int]:
    steps = np.diff(np.rint(points * 100).astype(int), axis=0, prepend=0)
    return [*steps[0].tolist(), *steps[1:][steps[1:].any(axis=1)].ravel().tolist()]


def towns() -> list[tuple[str, float, float]]:
    """Landmarks to find one's way by, largest first."""
    gazetteer = open_gazetteer()
    columns = gazetteer.arrays
    rows = np.flatnonzero((columns["kind"] == KINDS.index("city")) & (columns["population"] >= SMALLEST_TOWN))
    places = sorted(map(gazetteer.place, rows.tolist()), key=lambda place: -place.population)
    return [(place.name, round(place.lon, 2), round(place.lat, 2)) for place in places]


@click.command()
@cache_argument
def main(cache: Path) -> None:
    """Build world.json from registry packages, which are kept in the folder CACHE."""
    packages = Packages(cache)
    world = {
        "licence": "Country outlines from world-atlas. " + packages.npm("world-atlas", "LICENSE").read_text("utf-8"),
        "countries": list(countries(packages)),
        "provinces": list(simplified(packages, "cultural/ne_50m_admin_1_states_provinces_lakes", smallest=1)),
        "lakes": list(simplified(packages, "physical/ne_50m_lakes", SMALLEST_LAKE)),
        "towns": towns(),
    }
    (ASSETS / "world.json").write_bytes(orjson.dumps(world, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    main()
