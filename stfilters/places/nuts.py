"""NUTS codes, and the shipped table that gives them for GeoNames' administrative codes."""

from collections.abc import Iterable
from functools import cache

from stfilters.packs import model_file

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
