"""What all scorers share: precision, recall and F1 from 0 to 100, the pairing of records, and the bootstrap."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.records import Record

Scores = dict[str, Any]


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0


@dataclass(slots=True)
class MatchCounts:
    """How much was right, of how many predicted and gold items. Partial credit is allowed."""

    credit: float = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "MatchCounts") -> "MatchCounts":
        return MatchCounts(self.credit + other.credit, self.predicted + other.predicted, self.gold + other.gold)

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
        self.groups: dict[str, dict[str, MatchCounts]] = {}

    def add(self, group: str, measure: str, tally: MatchCounts) -> None:
        tallies = self.groups.setdefault(group, {})
        tallies[measure] = tallies[measure] + tally if measure in tallies else tally

    def scores(self, groups_key: str) -> Scores:
        """The micro-averaged figures, with those of each group under `groups_key`."""
        totals = dict.fromkeys(self._measures, MatchCounts())
        for tallies in self.groups.values():
            totals |= {measure: totals.get(measure, MatchCounts()) + tally for measure, tally in tallies.items()}
        return {**_summary(totals), groups_key: {name: _summary(self.groups[name]) for name in sorted(self.groups)}}


def _summary(tallies: dict[str, MatchCounts]) -> Scores:
    first = next(iter(tallies.values()))
    figures = {measure: tally.figures() for measure, tally in tallies.items()}
    return {**figures, "gold": first.gold, "predicted": first.predicted}


class Pairing:
    """Gold records beside their predictions, by `key`.

    Gold that has no such key is paired by its text, and records that share a key in the order they come.
    Only the gold is held in memory, so the predictions may be a whole dump.
    """

    def __init__(self, gold: Iterable[Record], predicted: Iterable[Record], key: str = "id"):
        self._gold = list(gold)
        self._predicted = predicted
        self._key = key if any(record.get(key) is not None for record in self._gold) else "text"
        self._counts = {"paired": 0, "only_gold": 0, "only_predicted": 0}

    def __iter__(self) -> Iterator[tuple[Record, Record]]:
        """Yield (gold, predicted), with an empty record for the side that is missing."""
        waiting: defaultdict[str, deque[Record]] = defaultdict(deque)
        for record in self._gold:
            waiting[str(record.get(self._key))].append(record)
        for record in self._predicted:
            partners = waiting.get(str(record.get(self._key)))
            self._counts["paired" if partners else "only_predicted"] += 1
            yield (partners.popleft() if partners else {}), record
        for partners in waiting.values():
            self._counts["only_gold"] += len(partners)
            yield from ((record, {}) for record in partners)

    def over_same_text(self) -> Iterator[tuple[Record, Record]]:
        """Yield the pairs that have gold, for scorers that compare offsets into one text."""
        for gold, predicted in self:
            if "text" in gold and predicted.get("text", gold["text"]) != gold["text"]:
                raise StfiltersError(
                    f"{self._key} {gold.get(self._key)}: the gold and the prediction have "
                    "different texts; predict from the gold file, or give both the same ids"
                )
            if gold:
                yield gold, predicted

    def counts(self) -> dict[str, int]:
        """Say how many records were paired, once they have all been read."""
        return dict(self._counts)


# How much of an F1, or of the difference between two, could be chance. Events are drawn with replacement.

_SAMPLES = 10_000  # by judgement: enough for a `p` of four decimals
_SEED = 0


def f1_interval(events: Mapping[str, MatchCounts]) -> list[float]:
    """The 95% percentile interval of F1."""
    return _middle(_resampled([events])[1:, 0])


def paired_bootstrap(events: Mapping[str, MatchCounts], others: Mapping[str, MatchCounts]) -> Scores:
    """The paired bootstrap of Berg-Kirkpatrick et al. 2012. A small `p` says that the first system is better."""
    f1 = _resampled([events, others])
    gains = f1[:, 0] - f1[:, 1]
    return {
        "f1": round(float(f1[0, 1]), 2),
        "gain": round(float(gains[0]), 2),
        "interval": _middle(gains[1:]),
        # The samples centre on the gain that was seen, so one of twice that is as rare as it would be around zero.
        "p": round(float(np.mean(gains[1:] >= 2 * gains[0] - 1e-9)), 4),
    }


def _resampled(systems: list[Mapping[str, MatchCounts]]) -> Array:
    """[1 + samples, systems]: F1 on the events as they are, then on each sample."""
    ids = sorted({event_id for events in systems for event_id in events}) or [""]
    tallies = [[events.get(event_id, MatchCounts()) for events in systems] for event_id in ids]
    parts = np.array([[(2 * tally.credit, tally.predicted + tally.gold) for tally in row] for row in tallies])
    random = np.random.default_rng(_SEED)
    draws = (parts[random.integers(len(ids), size=len(ids))].sum(axis=0) for _ in range(_SAMPLES))
    sums = np.array([parts.sum(axis=0), *draws])  # [1 + samples, systems, 2]
    f1: Array = 100 * sums[..., 0] / np.maximum(sums[..., 1], 1)
    return f1


def _middle(values: Array) -> list[float]:
    return [round(float(bound), 2) for bound in np.percentile(values, [2.5, 97.5])]
