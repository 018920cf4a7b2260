"""Resolving points to a town, a country and a NUTS region."""

from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.nuts import common_nuts

_TOWN_KM = 50


class Spot(NamedTuple):
    row: int  # of its town or, where none is near, of its country; -1 on the open sea
    nuts: str | None


def resolve_points(gazetteer: Gazetteer, lats: Array, lons: Array) -> list[Spot]:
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
    return [Spot(row, code or None) for row, code in zip(rows.tolist(), codes, strict=True)]
