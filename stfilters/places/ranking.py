"""Choosing among namesakes: a log-linear model over each mention's candidates and "none of them".

The first round weighs each mention alone. Each later round also hears what the round before made of the others.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stfilters import archive
from stfilters.arrays import Array, best_of_each
from stfilters.packs import model_file
from stfilters.places.candidates import CLOSE_BY, Candidates, relations
from stfilters.places.evidence import Term, context_terms, own_terms

_FILE_KIND = "place ranker"
_FILE_VERSION = 4
_LEAD = 1.2  # how many times likelier than any namesake elsewhere the winner must be

Weights = dict[str, Array]


class Choice(NamedTuple):
    row: int  # -1 if the mention has no candidate
    form: int
    confidence: float  # the probability that the place meant is this one, holds it, is in it, or is close by
    is_toss_up: bool  # whether a namesake elsewhere is about as likely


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
    def load(cls, path: Path | None = None) -> "Ranker":
        meta, arrays = archive.read(path or model_file("place-ranker.stf"), _FILE_KIND, _FILE_VERSION)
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
        mention, count = candidates.mention, len(candidates.counts)
        rows, forms, confidences, rivals = np.full(count, -1), np.zeros(count, int), np.zeros(count), np.zeros(count)
        if len(candidates):
            belief = self.beliefs(candidates)
            best = best_of_each(mention, belief)
            rows[mention[best]], forms[mention[best]] = candidates.row[best], candidates.form[best]
            alike = relations(candidates.columns, candidates.row, rows[mention]) >= CLOSE_BY
            confidences += np.bincount(mention, belief * alike, count)
            np.maximum.at(rivals, mention, belief * ~alike)
        toss_ups = confidences < _LEAD * rivals
        return list(map(Choice, rows.tolist(), forms.tolist(), confidences.round(2).tolist(), toss_ups.tolist()))
