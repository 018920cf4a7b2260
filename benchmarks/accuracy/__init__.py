"""Accuracy on public gold. Each module here has `measure(corpora) -> Iterator[Figure]`."""

from collections.abc import Iterable
from typing import NamedTuple

from benchmarks.results import Cell
from stfilters.records import Record


class Bounds(NamedTuple):
    target: float | None = None  # what the project aims for; missing it is only reported
    floor: float | None = None  # a little short of what the shipped models reach; falling past it fails the run


class Figure(NamedTuple):
    name: str
    value: float
    bounds: Bounds = Bounds()
    lower_is_better: bool = False
    cells: tuple[Cell, ...] = ()  # where it stands on the results page; with none, it is only printed

    def at(self, table: str, row: str, column: str, text: str | None = None) -> "Figure":
        """The figure with a place on the results page. No two areas may write to one column."""
        return self._replace(cells=(*self.cells, Cell(table, row, column, text or f"{self.value:.1f}")))

    def falls_short_of(self, bound: float | None) -> bool:
        if bound is None:
            return False
        return not (self.value <= bound if self.lower_is_better else self.value >= bound)


def bare_posts(gold: Iterable[Record], *more_fields: str) -> list[Record]:
    """The records without their answers."""
    return [{field: record.get(field) for field in ("id", "lang", "text", *more_fields)} for record in gold]
