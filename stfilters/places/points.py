"""Resolving points to a town, a country and a NUTS region."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array
from stfilters.packs import model_file
from stfilters.places.gazetteer import Gazetteer

_TOWN_KM = 50  # by judgement: further from any town, a point gets only its country


class PointPlace(NamedTuple):
    row: int  # of its town or, where none is near, of its country; -1 on the open sea
    nuts: str | None


def resolve_points(gazetteer: Gazetteer, lats: Array, lons: Array) -> list[PointPlace]:
    """NUTS comes from polygons where the gazetteer has them. Otherwise it is what the nearest towns agree on."""
    found, countries = gazetteer.towns_at(lats, lons)
    rows = np.where(found.km <= _TOWN_KM, found.rows, countries)
    names, numbers = gazetteer.meta["nuts"], gazetteer.arrays["nuts"]
    codes = [names[number] for number in np.where(rows >= 0, numbers[rows], 0).tolist()]
    points, rivals = found.rivals
    differ = numbers[rivals] != numbers[rows[points]]
    for point, number in zip(points[differ].tolist(), numbers[rivals[differ]].tolist(), strict=True):
        # A rival abroad leaves the country standing: borders have decided that.
        codes[point] = common_nuts([codes[point], names[number]]) or codes[point][:2]
    if polygons := gazetteer.outlines.get("nuts"):
        codes = [exact or code for exact, code in zip(polygons.codes_at(lats, lons), codes, strict=True)]
    return [PointPlace(row, code or None) for row, code in zip(rows.tolist(), codes, strict=True)]


# NUTS codes, and the shipped table that gives them for GeoNames' administrative codes.

_COUNTRY_LETTERS = 2


@cache
def _table() -> dict[str, str]:
    lines = model_file("nuts.tsv").read_text(encoding="utf-8").splitlines()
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
