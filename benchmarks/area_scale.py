"""How `build-gazetteer --osm` grows, on generated extracts: python -m benchmarks.area_scale FOLDER"""

import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from random import Random

import click

from benchmarks.options import FOLDER

# What each town has. The shares are meant to resemble a German state's: mostly nameless houses, half with an address.
_STREETS, _WAYS_A_STREET, _NODES_A_WAY = 150, 4, 8
_HOUSES, _NAMED_EVERY, _ADDRESS_EVERY = 5000, 50, 2
_STOPS, _BOUNDARY_NODES, _OTHER_NODES = 60, 400, 20_000
_NODES = _STREETS * _WAYS_A_STREET * _NODES_A_WAY + 4 * _HOUSES + _STOPS + _BOUNDARY_NODES + _OTHER_NODES + 1
_SIDE, _TOWNS_A_ROW = 0.04, 50  # degrees
# Copying the shipped places makes the peak for a small extract, and reading it does for a large one.
_READ = """
import pathlib, sys
from stfilters.places.building import osm, survey
osm.read_osm(pathlib.Path(sys.argv[1]), survey.Survey())
"""
_SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou", ["", "n", "r"])]


def _town(number: int, node_ids: Iterator[int], way_ids: Iterator[int]) -> tuple[list[str], list[str], str]:
    """Its nodes, ways and boundary, as lines of OPL."""
    random, nodes, ways = Random(number), [], []
    south, west = 49 + number // _TOWNS_A_ROW * _SIDE, 9 + number % _TOWNS_A_ROW * _SIDE

    def word() -> str:
        return "".join(random.choices(_SYLLABLES, k=3)).title()

    def node(north: float, east: float, tags: str = "") -> str:
        nodes.append(
            f"n{(node_id := next(node_ids))} T{tags} x{west + east * _SIDE:.6f} y{south + north * _SIDE:.6f}\n"
        )
        return f"n{node_id}"

    def way(tags: str, members: list[str]) -> str:
        ways.append(f"w{(way_id := next(way_ids))} T{tags} N{','.join(members)}\n")
        return f"w{way_id}"

    node(0.5, 0.5, f"place=village,name={(town := word())}")
    for street in range(_STREETS):
        name, north, east = f"{word()}straße" if street else "Hauptstraße", random.random(), random.random() * 0.8
        for part in range(_WAYS_A_STREET):
            steps = range(part * _NODES_A_WAY, (part + 1) * _NODES_A_WAY)
            way(f"highway=residential,name={name}", [node(north, east + step / 200) for step in steps])
    for house in range(_HOUSES):
        north, east = random.random() * 0.99, random.random() * 0.99
        corners = [node(north + up, east + right) for up, right in ((0, 0), (0, 0.003), (0.003, 0.003), (0.003, 0))]
        tags = "building=yes" + f",addr:city={town}" * (house % _ADDRESS_EVERY == 0)
        way(tags + (f",name={word()}" if house % _NAMED_EVERY == 0 else ""), [*corners, corners[0]])
    for _ in range(_STOPS // 2):
        name, north, east = word(), random.random(), random.random()
        for side in (0, 0.005):
            node(north, east + side, f"highway=bus_stop,name={name}")
    for _ in range(_OTHER_NODES):
        node(random.random(), random.random())
    steps = [step * 4 / _BOUNDARY_NODES for step in range(_BOUNDARY_NODES // 4)]
    sides = [(0, t) for t in steps], [(t, 1) for t in steps], [(1, 1 - t) for t in steps], [(1 - t, 0) for t in steps]
    ring = [node(*point) for side in sides for point in side]
    tags = f"type=boundary,boundary=administrative,admin_level=8,name={town}"
    return nodes, ways, f"r{number + 1} T{tags} M{way('', [*ring, ring[0]])}@outer\n"


def write_extract(path: Path, towns: int) -> None:
    """By way of a text file for each type of object, since an extract has all its nodes first."""
    import osmium

    node_ids, way_ids = count(1), count(1)
    parts = [path.with_name(f"{name}.opl") for name in ("nodes", "ways", "relations")]
    files = [part.open("w", encoding="utf-8") for part in parts]
    for number in range(towns):
        for file, lines in zip(files, _town(number, node_ids, way_ids), strict=True):
            file.writelines(lines)
    with osmium.SimpleWriter(str(path), overwrite=True) as writer:
        for file, part in zip(files, parts, strict=True):
            file.close()
            osmium.apply(str(part), writer)
            part.unlink()


def _cost(*arguments: str | Path) -> tuple[float, float]:
    """The CPU seconds of a Python process, and its peak memory in MB."""
    process = subprocess.Popen([sys.executable, *arguments])
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"failed: {arguments}")
    return used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6


@click.command()
@click.argument("folder", type=FOLDER)
@click.option("--towns", multiple=True, default=(10, 40, 160), show_default=True, help="A size. May be repeated.")
def main(folder: Path, towns: tuple[int, ...]) -> None:
    """Write extracts and their gazetteers into FOLDER, and report the builder's time and memory for each."""
    launcher, built = Path(__file__).parents[1] / "bin" / "stfilters", folder / "generated.stf"
    for size in towns:
        if not (extract := folder / f"generated-{size}.osm.pbf").exists():
            write_extract(extract, size)
        seconds, peak = _cost(launcher, "build-gazetteer", "-q", "--osm", extract, "-o", built)
        click.echo(
            f"{size * _NODES / 1e6:.1f} million nodes, {size * _STREETS:,} streets: {seconds:.0f} CPU s, "
            f"{peak:.0f} MB at the peak, {_cost('-c', _READ, extract)[1]:.0f} MB while reading"
        )


if __name__ == "__main__":
    main()
