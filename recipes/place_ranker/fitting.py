"""Fitting the ranker's weights, one round after another."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

from recipes.place_ranker.examples import Example
from stfilters.arrays import Array
from stfilters.places.candidates import Candidates
from stfilters.places.entries import KINDS, POINT_KINDS
from stfilters.places.features import Feature, context_features, own_features
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geometry import NEAR_KM, distance_km
from stfilters.places.matching import Form
from stfilters.places.ranking import Ranker, Weights, softmax
from stfilters.records import Span

ROUNDS = 3
L2 = 0.5
_VAST = ("country", "continent", "region", "mountain", "sea", "river")
_BOUNDS = {-1: (None, 0), 0: (None, None), 1: (0, None)}


def train(gazetteer: Gazetteer, examples: list[Example]) -> Ranker:
    candidates = Candidates(gazetteer, [example.post for example in examples])
    right = _right(candidates, [gold for example in examples for gold in example.golds])
    importance = np.array([example.weight * bool(gold) for example in examples for gold in example.golds])
    own = list(own_features(candidates))
    rounds: list[Weights] = []
    while len(rounds) < ROUNDS:
        context = context_features(candidates, Ranker(rounds).probabilities(candidates)) if rounds else ()
        rounds.append(_fit([*own, *context], candidates.mention, right, importance))
    return Ranker(rounds)


def _right(candidates: Candidates, golds: list[Span]) -> Array:
    """The candidate with the gold's id or Wikidata item. Where there is none, those near the gold's point."""
    mention, row, columns = candidates.mention, candidates.row, candidates.columns
    ids = np.array([gold.get("geonameid") or -1 for gold in golds])[mention]
    items = np.array([int((gold.get("wikidata") or "Q-1")[1:]) for gold in golds])[mention]
    lats, lons = (np.array([gold.get(axis, np.nan) for gold in golds])[mention] for axis in ("lat", "lon"))
    same: Array = (columns["geonames_id"][row] == ids) | (columns["wikidata"][row] == items)
    km = distance_km(lats, lons, columns["lat"][row], columns["lon"][row])
    # No two sources give a river, a sea or a large country the same point, and a part of it is not at its point.
    vast = np.isin(candidates.kind, [KINDS.index(kind) for kind in _VAST]) | (candidates.form == Form.PART)
    stated = np.array([gold.get("km", 0) for gold in golds])[mention]
    near: Array = km <= np.where(stated, stated, np.where(vast, 10 * NEAR_KM, NEAR_KM))
    near &= (stated == 0) | np.isin(candidates.kind, [KINDS.index(kind) for kind in POINT_KINDS])
    return np.where(np.bincount(mention, same)[mention] > 0, same, near)


def _fit(terms: Sequence[Feature], mention: Array, right: Array, importance: Array) -> Weights:
    """Maximise the probability of each mention's right candidates together, or of "none" where it has none."""
    design = hstack([_columns(term, len(right)) for term in terms], format="csr")
    design.eliminate_zeros()

    def loss(weights: Array) -> tuple[float, Array]:
        probability = softmax(mention, design @ weights)
        of_any, of_right = (np.bincount(mention, probability * mask, len(importance)) for mask in (1, right))
        likelihood = np.maximum(np.where(of_right > 0, of_right, 1 - of_any), 1e-300)
        slope = importance[mention] * (probability - probability * right / likelihood[mention])
        return L2 * weights @ weights / 2 - importance @ np.log(likelihood), design.T @ slope + L2 * weights

    bounds = [_BOUNDS[term.sign] for term in terms for _ in range(term.size)]
    best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-8).x
    parts = np.split(best.round(4), np.cumsum([term.size for term in terms])[:-1])
    return {term.name: part for term, part in zip(terms, parts, strict=True)}


def _columns(term: Feature, count: int) -> csr_array:
    if term.slots is None:
        return csr_array(np.transpose(term.values), dtype=float)
    slots, values = np.zeros(count, int) + term.slots, np.zeros(count) + term.values
    return csr_array((values, (np.arange(count), slots)), shape=(count, term.size))
