"""Scores laid out for people."""

from collections.abc import Iterable, Iterator
from typing import Any

from stfilters.scoring.tally import Scores

_FIGURES = {"precision": "P", "recall": "R", "f1": "F1"}
_COUNTS = ("gold", "predicted")
_COUNT_WIDTH, _FIGURE_WIDTH = 10, 7


def table(scores: Scores) -> Iterator[str]:
    """One row for each label or slot and one for all, then a line for each figure that fits no column."""
    measures = [name for name, value in scores.items() if isinstance(value, dict) and value.keys() == _FIGURES.keys()]
    grouping = next((name for name in scores if name.startswith("by_")), "")
    if measures:
        rows = [*scores.get(grouping, {}).items(), ("all", scores)]
        width = max(len(grouping), *(len(name) for name, _ in rows))
        heads = "".join(f"{head:>{_FIGURE_WIDTH}}" for head in _FIGURES.values())
        titles = [f"{f' {measure} ':-^{len(heads)}}" for measure in measures]
        yield _row(" " * width, [""] * len(_COUNTS), titles)
        yield _row(grouping.removeprefix("by_").ljust(width), _COUNTS, [heads] * len(measures))
        for name, row in rows:
            counts = [row.get(count, "") for count in _COUNTS]
            yield _row(name.ljust(width), counts, [_cells(row.get(measure)) for measure in measures])
        yield ""
    shown = {"kind", grouping, *measures, *(_COUNTS if measures else ())}
    for name, value in scores.items():
        if name not in shown and value not in ({}, []):
            for item in value if name == "curve" else [value]:
                yield f"{name.replace('_', ' ')}: {_words(item)}"


def _row(name: str, counts: Iterable[object], cells: list[str]) -> str:
    numbers = "".join(str(count).rjust(_COUNT_WIDTH) for count in counts)
    return "  ".join([name + numbers, *cells]).rstrip()


def _cells(figures: dict[str, float] | None) -> str:
    return "".join(f"{figures[name]:{_FIGURE_WIDTH}.1f}" if figures else " " * _FIGURE_WIDTH for name in _FIGURES)


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name.replace('_', ' ') if name.islower() else name} {item}" for name, item in value.items())
    return str(value)
