"""Derive models/nuts.tsv: python -m recipes.nuts CORPORA CACHE

A division gets the finest code that holds its towns. Eurostat's polygons are only consulted; none of them is kept.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from recipes.corpora import corpora_argument
from recipes.gazetteer.packages import Packages, cache_argument
from recipes.gazetteer.towns import LEVEL_3, towns
from stfilters.packs import MODELS
from stfilters.places.building.sources import read_polygons
from stfilters.places.entries import Entry
from stfilters.places.geometry import KM_PER_DEGREE, Outlines
from stfilters.places.nuts import common_nuts

POLYGONS = "ground/native-samples/NUTS_RG_10M_2021_4326_LEVL_3.geojson"
# At a scale of 1:10 million a border is off by up to about this much, so a town that near to one proves little.
_MARGIN_KM = 2.0
_DISSENT = 0.03
# States outside NUTS that are too small for the polygons to leave out.
_ENCLAVES = {("VA", "IT"), ("SM", "IT"), ("MC", "FR"), ("GI", "ES"), ("AD", "ES"), ("AD", "FR")}
# Bremerhaven and Suhl are regions of their own, which the polygons draw too coarsely to show.
_CORRECTIONS = {"DE.03": "DE50", "DE.03.00.04011": "DE501", "DE.03.00.04012": "DE502", "DE.15.00.16054": "DEG04"}
_HEADER = """\
# NUTS 2021, with the United Kingdom, by GeoNames' administrative codes. Written by `python -m recipes.nuts`.
# A division that is not listed has the code of the division above it.
"""


class Vote(NamedTuple):
    path: list[str]
    population: int  # plus 1,000, so that a town of unknown size counts
    code: str
    possible: set[str]  # the codes within the margin


def votes(entries: list[Entry], polygons: Outlines) -> list[Vote]:
    lats, lons = np.array([(town.lat, town.lon) for town in entries]).T
    step = _MARGIN_KM / KM_PER_DEGREE
    shifts = [(0, 0), *((step * np.sin(angle), step * np.cos(angle)) for angle in np.arange(8) * np.pi / 4)]
    probes = [polygons.codes_at(lats + north, lons + east / np.cos(np.radians(lats))) for north, east in shifts]
    found = [
        Vote(town.division.split("."), town.population + 1000, next(filter(None, codes)), set(codes) - {""})
        for town, *codes in zip(entries, *probes, strict=True)
        if any(codes)
    ]
    # A country is covered if most of its towns are. Its towns that fall across a border have no say.
    totals = Counter(town.country for town in entries)
    prefixes = Counter((vote.path[0], vote.code[:2]) for vote in found)
    covered = {pair for pair, count in prefixes.items() if count > totals[pair[0]] / 2} - _ENCLAVES
    return [vote for vote in found if (vote.path[0], vote.code[:2]) in covered]


def _people(group: list[Vote]) -> int:
    return sum(vote.population for vote in group)


def _against(code: str, group: list[Vote]) -> list[Vote]:
    return [vote for vote in group if not any(other.startswith(code) for other in vote.possible)]


def _holding(group: list[Vote]) -> str:
    """The finest code that most people live in, and that all but a few small towns may be in."""
    for length in range(LEVEL_3, 1, -1):
        people: Counter[str] = Counter()
        for vote in group:
            people[vote.code[:length]] += vote.population
        [(code, count)] = people.most_common(1)
        against = _against(code, group)
        few = len(against) <= 1 + _DISSENT * len(group) and _people(against) <= _DISSENT * _people(group)
        if few and count > _people(group) / 2:
            return code
    return ""


def rows(group: list[Vote], depth: int = 1, above: str = "") -> Iterator[tuple[str, str]]:
    """The divisions whose code differs from the one above them. Level 3 is overruled only by a clear majority."""
    divisions = defaultdict(list)
    for vote in group:
        if len(vote.path) >= depth:
            divisions[".".join(vote.path[:depth])].append(vote)
    for division, members in sorted(divisions.items()):
        settled = len(above) == LEVEL_3 and len(_against(above, members)) <= max(1, len(members) / 2)
        # An empty code is a missing level, not a division.
        code = above if settled or division.endswith(".") else _holding(members)
        if depth == 1 and code.startswith(division):  # GeoNames counts Åland apart from Finland, and NUTS does not.
            code = common_nuts(vote.code for vote in group if vote.code.startswith(division))
        if code != above:
            yield division, code
        yield from rows(members, depth + 1, code)


@click.command()
@corpora_argument
@cache_argument
def main(corpora: Path, cache: Path) -> None:
    """Derive the table from administrative codes to NUTS codes."""
    table = dict(rows(votes(towns(Packages(cache)), read_polygons([corpora / POLYGONS])))) | _CORRECTIONS
    (MODELS / "nuts.tsv").write_text(
        _HEADER + "".join(f"{division}\t{code}\n" for division, code in sorted(table.items())), encoding="utf-8"
    )


if __name__ == "__main__":
    main()
