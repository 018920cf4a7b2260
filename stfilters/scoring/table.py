"""Scores laid out for people."""

from collections.abc import Iterator
from typing import Any

from stfilters.scoring.tally import Scores

_FIGURES = {"precision": "P", "recall": "R", "f1": "F1"}
_COUNTS = ("gold", "predicted")


def table(scores: Scores) -> Iterator[str]:
    """One row for each label or slot and one for all, then a line for each figure that fits no column."""
    measures = [name for name, value in scores.items() if isinstance(value, dict) and value.keys() == _FIGURES.keys()]
    grouping = next((name for name in scores if name.startswith("by_")), "")
    if measures:
        rows = [*scores.get(grouping, {}).items(), ("all", scores)]
        width = max(len(name) for name, _ in [*rows, (grouping, None)])
        heads = "".join(f"{head:>7}" for head in _FIGURES.values())
        yield " " * (width + 20) + "".join(f"  {f' {measure} ':-^21}" for measure in measures)
        yield _row(grouping.removeprefix("by_").ljust(width), _COUNTS, [heads] * len(measures))
        for name, row in rows:
            counts = [row.get(count, "") for count in _COUNTS]
            yield _row(name.ljust(width), counts, [_cells(row.get(measure)) for measure in measures])
        yield ""
    for name, value in scores.items():
        if name not in ("kind", grouping, *measures, *(_COUNTS if measures else ())) and value not in ({}, []):
            for item in value if name == "curve" else [value]:
                yield f"{name.replace('_', ' ')}: {_words(item)}"


def _row(name: str, counts: Any, cells: list[str]) -> str:
    return (name + "".join(f"{count:>10}" for count in counts) + "".join(f"  {cell}" for cell in cells)).rstrip()


def _cells(figures: dict[str, float] | None) -> str:
    return "".join(f"{figures[name]:7.1f}" if figures else " " * 7 for name in _FIGURES)


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name.replace('_', ' ') if name.islower() else name} {item}" for name, item in value.items())
    return str(value)
