"""The figures that are worked out from a case's cost, and the bounds that they are held to."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from benchmarks.speed.processes import Cost


class Figure(NamedTuple):
    wording: str  # a format, for the value and the other case's name
    value: Callable[[Cost, Cost], float]  # from this case's cost and the other's
    other: str | None = None
    least: float | None = None
    most: float | None = None

    def judge(self, own: Sequence[Cost], other: Sequence[Cost]) -> str:
        """From the costs of each round. Two costs of one round were taken close in time, on a machine equally busy."""
        values = [self.value(*costs) for costs in zip(own, other, strict=True)]
        value = median(values)
        text = self.wording.format(value, self.other)
        if len(values) > 1:
            text += f" [{min(values):,.2f} to {max(values):,.2f}]"
        if self.least is not None:
            return f"{text} (at least {self.least:,g}: {'met' if value >= self.least else 'MISSED'})"
        if self.most is not None:
            return f"{text} (at most {self.most:,g}: {'met' if value <= self.most else 'MISSED'})"
        return text


def faster(other: str, least: float | None = None) -> Figure:
    return Figure("{:.1f} times as fast as '{}'", lambda own, other: other.cpu / own.cpu, other, least)


def sooner(other: str, least: float | None = None) -> Figure:
    return Figure("{:.2f} times as fast as '{}' by the clock", lambda own, other: other.wall / own.wall, other, least)


def dearer(other: str, most: float | None = None) -> Figure:
    return Figure("{:.2f} times the CPU of '{}'", lambda own, other: own.cpu / other.cpu, other, most=most)


def dearer_per_token(other: str, most: float) -> Figure:
    def ratio(own: Cost, other: Cost) -> float:
        return (own.cpu / own.tokens) / (other.cpu / other.tokens)

    return Figure("{:.2f} times the cost per token of '{}'", ratio, other, most=most)


def rate(least: float) -> Figure:
    return Figure("{:,.0f} posts per CPU s", lambda own, _: own.posts / own.cpu, least=least)


def delay(most: float | None = None) -> Figure:
    return Figure("median {:.2f} ms", lambda own, _: 1000 * own.wall, most=most)


def flat_memory(other: str) -> Figure:
    """Flat is taken to mean a tenth more at most."""
    return Figure("{:.2f} times the memory of '{}'", lambda own, other: own.memory / other.memory, other, most=1.1)


PER_TOKEN = Figure("{:.1f} µs a token", lambda own, _: 1e6 * own.cpu / own.tokens)
MEMORY = Figure("{:.0f} MB", lambda own, _: own.memory, most=400)
