"""Accuracy on public gold. Each module here has `measure(corpora) -> Iterator[Figure]`."""

from collections.abc import Iterable
from typing import NamedTuple

from stfilters.records import Record


class Bounds(NamedTuple):
    target: float | None = None  # what the project aims for; missing it is only reported
    floor: float | None = None  # a little short of what the shipped models reach; falling past it fails the run


class Figure(NamedTuple):
    name: str
    value: float
    bounds: Bounds = Bounds()
    lower_is_better: bool = False

    def falls_short_of(self, bound: float | None) -> bool:
        if bound is None:
            return False
        return not (self.value <= bound if self.lower_is_better else self.value >= bound)


def bare_posts(gold: Iterable[Record], *more_fields: str) -> list[Record]:
    """The records without their answers."""
    return [{field: record.get(field) for field in ("id", "lang", "text", *more_fields)} for record in gold]
