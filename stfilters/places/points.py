"""Resolving points to a town, a country and a NUTS region."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array
from stfilters.packs import model_file
from stfilters.places.entries import POINT_KINDS
from stfilters.places.gazetteer import Gazetteer, open_gazetteer
from stfilters.places.nuts import VERSIONS, common_nuts, in_version
from stfilters.records import Record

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


def recoded(records: Iterable[Record], version: int) -> Iterator[Record]:
    """Grounded records, with their NUTS codes and names changed to that version's. Codes of 2024 stay as they are."""
    for record in records:
        if version != VERSIONS[0] and "ground" in (record.get("steps") or ()):
            for place in [record.get("location"), *(span.get("place") for span in record.get("spans") or ())]:
                if isinstance(place, dict) and isinstance(place.get("nuts"), str):
                    _recode(place, version)
        yield record


def _recode(place: Record, version: int) -> None:
    if in_version(place["nuts"], version) == place["nuts"]:
        return
    # Which part of a split region the place is in depends on its division, which the record does not give.
    gazetteer, geonames_id, point = open_gazetteer(), place.get("geonames_id"), (place.get("lat"), place.get("lon"))
    known = gazetteer.by_id(geonames_id) if isinstance(geonames_id, int) else None
    if not known and place.get("kind") in POINT_KINDS and all(isinstance(degrees, int | float) for degrees in point):
        known = gazetteer.nearest_town(place["lat"], place["lon"])
    region = gazetteer.nuts_region(place["nuts"], known.row if known else -1, version)
    place["nuts"], place["nuts_name"] = (region.code, region.name or None) if region else (None, None)
