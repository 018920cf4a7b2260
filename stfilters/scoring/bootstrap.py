"""How much of an F1, or of the difference between two, could be chance. Events are drawn with replacement."""

from collections.abc import Mapping

import numpy as np

from stfilters.arrays import Array
from stfilters.scoring.tally import Scores, Tally

SAMPLES = 10_000
_SEED = 0


def interval(events: Mapping[str, Tally]) -> list[float]:
    """The 95% percentile interval of F1."""
    return _middle(_resampled([events])[1:, 0])


def compare(events: Mapping[str, Tally], others: Mapping[str, Tally]) -> Scores:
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


def _resampled(systems: list[Mapping[str, Tally]]) -> Array:
    """[1 + samples, systems]: F1 on the events as they are, then on each sample."""
    ids = sorted({event_id for events in systems for event_id in events}) or [""]
    tallies = [[events.get(event_id, Tally()) for events in systems] for event_id in ids]
    parts = np.array([[(2 * tally.credit, tally.predicted + tally.gold) for tally in row] for row in tallies])
    random = np.random.default_rng(_SEED)
    draws = (parts[random.integers(len(ids), size=len(ids))].sum(axis=0) for _ in range(SAMPLES))
    sums = np.array([parts.sum(axis=0), *draws])  # [1 + samples, systems, 2]
    f1: Array = 100 * sums[..., 0] / np.maximum(sums[..., 1], 1)
    return f1


def _middle(values: Array) -> list[float]:
    return [round(float(bound), 2) for bound in np.percentile(values, [2.5, 97.5])]
