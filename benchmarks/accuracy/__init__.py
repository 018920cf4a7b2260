"""Accuracy on public gold. Each module here has `measure(corpora) -> Iterator[Figure]`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measured number.

    `target` is what the project aims for, and missing it is only reported. `floor` stands a
    little short of what the shipped models reach, and falling past it fails the run.
    """

    name: str
    value: float
    target: float | None = None
    floor: float | None = None
    lower_is_better: bool = False

    def falls_short_of(self, bound: float | None) -> bool:
        if bound is None:
            return False
        return not (self.value <= bound if self.lower_is_better else self.value >= bound)
