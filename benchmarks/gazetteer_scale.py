"""Build a gazetteer from a generated dump of allCountries' size: python -m benchmarks.gazetteer_scale FOLDER"""

import resource
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random

import click

from benchmarks.options import FOLDER

_FEATURES = ["P\tPPL"] * 8 + ["H\tSTM", "H\tLK", "T\tMT", "T\tHLL", "S\tFRM", "S\tSCH", "S\tHTL", "L\tPRK", "A\tADM4"]
_FIRST_ID = 20_000_000


def geonames_rows(count: int) -> Iterator[str]:
    """Invented places with two alternate names on average, a fifth of them outside ASCII."""
    random = Random(1)
    syllables = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou", ["", "n", "r"])]
    words = ["".join(random.choices(syllables, k=3)).title() for _ in range(500_000)]
    words[::5] = [word.replace("a", "á") for word in words[::5]]
    for number in range(_FIRST_ID, _FIRST_ID + count):
        *others, first, second = random.choices(words, k=2 + number % 5)
        point = f"{random.uniform(-55, 70):.5f}\t{random.uniform(-180, 180):.5f}"
        division = f"DE\t\t{number % 16 + 1:02}\t00\t{number % 400}\t{number % 300_000}"
        population = 0 if number % 20 else number % 3000
        name = f"{first} {second}"
        fields = [number, name, name, ",".join(others), point, _FEATURES[number % len(_FEATURES)], division, population]
        yield "\t".join(map(str, fields)) + "\t\t100\tEurope/Berlin\t2020-01-01\n"


@click.command()
@click.argument("folder", type=FOLDER)
@click.option("--rows", default=12_000_000, show_default=True)
def main(folder: Path, rows: int) -> None:
    """Write a dump and its gazetteer into FOLDER, which takes 3 GB, and report the builder's time and memory."""
    dump, built = folder / "generated.txt", folder / "generated.stf"
    with dump.open("w", encoding="utf-8") as file:
        file.writelines(geonames_rows(rows))
    launcher = Path(__file__).parents[1] / "bin" / "stfilters"
    subprocess.run([sys.executable, launcher, "build-gazetteer", "--geonames", dump, "-o", built], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    click.echo(f"{used.ru_utime + used.ru_stime:.0f} CPU s, {used.ru_maxrss * 1024 / 1e9:.2f} GB at the peak")
    click.echo(f"{built.stat().st_size / 1e6:.0f} MB written")


if __name__ == "__main__":
    main()
