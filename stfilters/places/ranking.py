"""Choosing among namesakes: a log-linear model over each mention's candidates and "none of them".

The first round weighs each mention alone. Each later round also hears what the round before made of the others.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from stfilters import archive
from stfilters.archive import Array
from stfilters.packs import MODELS
from stfilters.places.evidence import Candidates, Term
from stfilters.places.geodesy import distance_km
from stfilters.places.runs import best_of_each

SHIPPED_RANKER = MODELS / "place-ranker.stf"
NEAR_KM = 161  # 100 miles, the field's usual bound for a right answer
_FILE_KIND = "place ranker"
_FILE_VERSION = 1

Weights = dict[str, Array]


def scores(terms: Iterable[Term], weights: Weights, count: int) -> Array:
    total = np.zeros(count)
    for term in terms:
        total += weights[term.name][term.slots] * term.values
    return total


def beliefs(mentions: Array, candidate_scores: Array) -> Array:
    """Each candidate's probability. "None of them" scores 0, and gets what is left."""
    odds = np.exp(np.minimum(candidate_scores, 100))
    shares: Array = odds / (1 + np.bincount(mentions, odds))[mentions]
    return shares


class Ranker:
    def __init__(self, rounds: Sequence[Weights]) -> None:
        self.rounds = rounds

    @classmethod
    def load(cls, path: Path = SHIPPED_RANKER) -> "Ranker":
        meta, arrays = archive.read(path, _FILE_KIND, _FILE_VERSION)
        return cls([archive.section(str(number), arrays) for number in range(meta["rounds"])])

    def save(self, path: Path) -> None:
        arrays: Weights = {}
        for number, weights in enumerate(self.rounds):
            arrays |= archive.nest(str(number), weights)
        archive.write(path, _FILE_KIND, _FILE_VERSION, {"rounds": len(self.rounds)}, arrays)

    def beliefs(self, candidates: Candidates) -> Array:
        own, count = list(candidates.own_terms()), len(candidates.row)
        belief = beliefs(candidates.mention, scores(own, self.rounds[0], count))
        for weights in self.rounds[1:]:
            belief = beliefs(candidates.mention, scores([*own, *candidates.context_terms(belief)], weights, count))
        return belief

    def choose(self, candidates: Candidates) -> tuple[Array, Array]:
        """Each mention's best row (-1 if it has none), and the probability that the place meant is there or near."""
        rows = np.full(len(candidates.counts), -1)
        if not len(candidates.row):
            return rows, np.zeros(len(rows))
        belief = self.beliefs(candidates)
        best = best_of_each(candidates.mention, belief)
        rows[candidates.mention[best]] = candidates.row[best]
        lats, lons, chosen = candidates.columns["lat"], candidates.columns["lon"], rows[candidates.mention]
        near = distance_km(lats[chosen], lons[chosen], lats[candidates.row], lons[candidates.row]) <= NEAR_KM
        return rows, np.bincount(candidates.mention, belief * near, len(rows))
