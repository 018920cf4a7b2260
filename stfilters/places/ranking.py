"""Choosing among namesakes: a log-linear model over each mention's candidates and "none of them".

The first round weighs each mention alone. Each later round also hears what the round before made of the others.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stfilters import archive
from stfilters.archive import Array
from stfilters.packs import MODELS
from stfilters.places.candidates import Candidates
from stfilters.places.evidence import Term, context_terms, own_terms
from stfilters.places.geodesy import NEAR_KM, distance_km
from stfilters.places.runs import best_of_each

SHIPPED_RANKER = MODELS / "place-ranker.stf"
_FILE_KIND = "place ranker"
_FILE_VERSION = 3

Weights = dict[str, Array]


class Choice(NamedTuple):
    row: int  # -1 if the mention has no candidate
    form: int
    confidence: float  # the probability that the place meant is this one, or near it


def scores(terms: Iterable[Term], weights: Weights, count: int) -> Array:
    total = np.zeros(count)
    for name, _, slots, values, _ in terms:
        total += np.einsum("i,ij->j", weights[name], values) if slots is None else weights[name][slots] * values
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
        own = list(own_terms(candidates))
        # Where every mention is alone in its post, all context terms are 0 and only the last round matters.
        first, *later = self.rounds if len(candidates.counts) > len(candidates.posts) else self.rounds[-1:]
        belief = beliefs(candidates.mention, scores(own, first, len(candidates)))
        for weights in later:
            terms = [*own, *context_terms(candidates, belief)]
            belief = beliefs(candidates.mention, scores(terms, weights, len(candidates)))
        return belief

    def choose(self, candidates: Candidates) -> list[Choice]:
        """The best candidate of each mention."""
        mentions = len(candidates.counts)
        rows, forms, confidences = np.full(mentions, -1), np.zeros(mentions, int), np.zeros(mentions)
        if len(candidates):
            belief = self.beliefs(candidates)
            best = best_of_each(candidates.mention, belief)
            rows[candidates.mention[best]], forms[candidates.mention[best]] = (
                candidates.row[best],
                candidates.form[best],
            )
            lats, lons, chosen = candidates.columns["lat"], candidates.columns["lon"], rows[candidates.mention]
            near = distance_km(lats[chosen], lons[chosen], lats[candidates.row], lons[candidates.row]) <= NEAR_KM
            confidences += np.bincount(candidates.mention, belief * near, mentions)
        return list(map(Choice, rows.tolist(), forms.tolist(), confidences.round(2).tolist()))
