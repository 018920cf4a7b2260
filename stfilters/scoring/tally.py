"""Precision, recall and F1, from 0 to 100."""

from dataclasses import dataclass
from typing import Any

Scores = dict[str, Any]


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0


@dataclass(slots=True)
class Tally:
    """How much was right, of how many predicted and gold items. Partial credit is allowed."""

    credit: float = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.credit + other.credit, self.predicted + other.predicted, self.gold + other.gold)

    def figures(self) -> dict[str, float]:
        return {
            "precision": percent(self.credit, self.predicted),
            "recall": percent(self.credit, self.gold),
            "f1": percent(2 * self.credit, self.predicted + self.gold),
        }


class Scoreboard:
    """Tallies by group (a label, a slot) and by measure (strict, overlap, lenient)."""

    def __init__(self, *measures: str) -> None:
        self._measures = measures
        self.groups: dict[str, dict[str, Tally]] = {}

    def add(self, group: str, measure: str, tally: Tally) -> None:
        tallies = self.groups.setdefault(group, {})
        tallies[measure] = tallies[measure] + tally if measure in tallies else tally

    def scores(self, groups_key: str) -> Scores:
        """The micro-averaged figures, with those of each group under `groups_key`."""
        totals = dict.fromkeys(self._measures, Tally())
        for tallies in self.groups.values():
            totals |= {measure: totals.get(measure, Tally()) + tally for measure, tally in tallies.items()}
        return {**_summary(totals), groups_key: {name: _summary(self.groups[name]) for name in sorted(self.groups)}}


def _summary(tallies: dict[str, Tally]) -> Scores:
    first = next(iter(tallies.values()))
    figures = {measure: tally.figures() for measure, tally in tallies.items()}
    return {**figures, "gold": first.gold, "predicted": first.predicted}
