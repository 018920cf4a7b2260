"""Choosing among namesakes: a log-linear model over each mention's candidates and "none of them".

The first round weighs each mention alone. Each later round also sees what the round before made of the others.
"""

from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stfilters import archive
from stfilters.arrays import Array, best_of_each
from stfilters.packs import model_file
from stfilters.places.candidates import (
    CLOSE_BY,
    Candidates,
    Case,
    GroundingKey,
    Hints,
    PlaceMention,
    PostMentions,
    Toponym,
    in_batches,
    read_key,
    relations,
)
from stfilters.places.entries import KINDS, SETTLED, Role
from stfilters.places.features import Feature, context_features, own_features
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.matching import Form, Matches, NameMatcher
from stfilters.places.spelling import name_key

_FILE_KIND = "place ranker"
_FILE_VERSION = 4
_LEAD = 1.2  # by judgement: how many times likelier than any namesake elsewhere the winner must be

Weights = dict[str, Array]


class Resolution(NamedTuple):
    row: int  # -1 if the mention has no candidate
    form: int
    confidence: float  # the probability that the place meant is this one, holds it, is in it, or is close by
    is_toss_up: bool  # whether a namesake elsewhere is about as likely


def scores(features: Iterable[Feature], weights: Weights, count: int) -> Array:
    total = np.zeros(count)
    for name, _, slots, values, _ in features:
        total += np.einsum("i,ij->j", weights[name], values) if slots is None else weights[name][slots] * values
    return total


def softmax(mentions: Array, candidate_scores: Array) -> Array:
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

    def probabilities(self, candidates: Candidates) -> Array:
        own = list(own_features(candidates))
        # Where every mention is alone in its post, all context features are 0 and only the last round matters.
        first, *later = self.rounds if len(candidates.counts) > len(candidates.posts) else self.rounds[-1:]
        probability = softmax(candidates.mention, scores(own, first, len(candidates)))
        for weights in later:
            features = [*own, *context_features(candidates, probability)]
            probability = softmax(candidates.mention, scores(features, weights, len(candidates)))
        return probability

    def choose(self, candidates: Candidates) -> list[Resolution]:
        """The best candidate of each mention."""
        mention, count = candidates.mention, len(candidates.counts)
        rows, forms, confidences, rivals = np.full(count, -1), np.zeros(count, int), np.zeros(count), np.zeros(count)
        if len(candidates):
            probability = self.probabilities(candidates)
            best = best_of_each(mention, probability)
            rows[mention[best]], forms[mention[best]] = candidates.row[best], candidates.form[best]
            alike = relations(candidates.columns, candidates.row, rows[mention]) >= CLOSE_BY
            confidences += np.bincount(mention, probability * alike, count)
            np.maximum.at(rivals, mention, probability * ~alike)
        toss_ups = confidences < _LEAD * rivals
        return list(map(Resolution, rows.tolist(), forms.tolist(), confidences.round(2).tolist(), toss_ups.tolist()))


_CACHE_SIZE = 12_000
_MOST_CANDIDATES = 300  # of one name, the largest; set by judgement, to bound time
# A café called Roma is not Rome. One called Sahara is no desert either, but "Lake Tahoe" is the lake.
_BUILDINGS = ("facility", "other")
_UNSETTLED = [kind for kind in KINDS if kind not in SETTLED]


class Resolver:
    """From a post's names to their places: the matcher and the ranker, put together."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self.gazetteer, self.matcher = gazetteer, NameMatcher(gazetteer)
        self.candidates = lru_cache(_CACHE_SIZE)(self._candidates)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker.load()

    def post(self, key: GroundingKey) -> PostMentions:
        return read_key(key, self.candidates)

    def alone(self, name: str, lang: str, hints: Hints) -> PostMentions:
        """A post of one name, such as a profile's location."""
        return PostMentions(lang, [PlaceMention(self.candidates(Toponym(name), lang))], [0], hints)

    def choose(self, posts: list[PostMentions]) -> list[Resolution]:
        """The best candidate of each mention of these posts."""
        return [one for some in in_batches(posts) for one in self._ranker.choose(Candidates(self.gazetteer, some))]

    def _candidates(self, toponym: Toponym, lang: str) -> bytes:
        wider = self.matcher.matches(toponym.wider, lang) if toponym.wider else {}
        matches = {row: (form, role) for row, (form, role) in wider.items() if form < Form.PART}
        matches = matches or self.matcher.matches(toponym.text, lang)
        if toponym.label == "SPATIAL_ENTITY":
            itself = self.matcher.index.of_kind(matches, _UNSETTLED if " " in toponym.text else _BUILDINGS)
            matches = {row: (form, role) for row, (form, role) in matches.items() if row in itself or form == Form.NEAR}
        else:  # A station that bears the name of its town or quarter stands in only for one that the gazetteer lacks.
            features = self.gazetteer.cells["feature"]
            meant = {row: how for row, how in matches.items() if not features[row] or how[1] < Role.BARE}
            matches = meant or {
                row: (form if role == Role.CODE else Form.NEAR, role) for row, (form, role) in matches.items()
            }
        return self.pack(toponym.text, matches)

    def pack(self, name: str, matches: Matches) -> bytes:
        """Each match as the 32-bit integers of a `PlaceCandidate`, in the order of their rows. A batch joins these."""
        key = name_key(name)
        case = Case.of(name, key)
        rows = list(matches)
        if len(rows) > _MOST_CANDIDATES:
            rows = sorted(rows, key=self.matcher.index.size)[-_MOST_CANDIDATES:]
        packed = array("i")
        for row in sorted(rows):
            form, role = matches[row]
            unlike = role == Role.ALIAS and key.isascii() and not self._resembles(key, row)
            packed.extend((row, form, role, unlike, case, len(key)))
        return packed.tobytes()

    def _resembles(self, key: str, row: int) -> bool:
        main = name_key(self.gazetteer.label(row).name)
        return main[:3] in key or key[:3] in main
