"""Train models/place-ranker.stf: python -m recipes.place_ranker CORPORA"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

from recipes.corpora import fingerprint, held_out, read
from stfilters.archive import Array
from stfilters.places.evidence import Candidates, Term
from stfilters.places.geodesy import distance_km
from stfilters.places.posts import gist
from stfilters.places.ranking import NEAR_KM, SHIPPED_RANKER, Ranker, Weights, beliefs
from stfilters.places.stage import Grounder
from stfilters.records import Record, Span

# Each corpus with the weight of its mentions. The tweets of IDRISI repeat the places of 19 disasters.
CORPORA = {"geocorpora": 2.0, "lgl": 1.0, "geowebnews": 0.7, "geovirus": 0.5, "idrisi-d": 0.3, "bsnlp-bg": 0.3}
ROUNDS = 3
L2 = 1.0
_BOUNDS = {-1: (None, 0), 0: (None, None), 1: (0, None)}


class Examples:
    """The candidates of gold mentions, and which of them are right."""

    def __init__(self, grounder: Grounder, records: list[Record]) -> None:
        posts, golds, weights = [], [], []
        for record in records:
            post = grounder.post(gist(record, record["spans"]))
            linked = {m: span for m, span in zip(post.mention_of_span, record["spans"], strict=True) if "lat" in span}
            posts.append(post)
            golds += [linked.get(mention, {}) for mention in range(len(post.mentions))]
            weights += [record["weight"] * (mention in linked) for mention in range(len(post.mentions))]
        self.candidates = Candidates(grounder.gazetteer, posts)
        self.weights = np.array(weights)
        self.right = _right(self.candidates, golds)


def _right(candidates: Candidates, golds: list[Span]) -> Array:
    """The candidate with the gold's id or Wikidata item. Where there is none, those near the gold's point."""
    mention, row, columns = candidates.mention, candidates.row, candidates.columns
    ids = np.array([gold.get("geonameid") or -1 for gold in golds])[mention]
    items = np.array([int((gold.get("wikidata") or "Q-1")[1:]) for gold in golds])[mention]
    lats, lons = (np.array([gold.get(axis, np.nan) for gold in golds])[mention] for axis in ("lat", "lon"))
    same = (columns["geonames_id"][row] == ids) | (columns["wikidata"][row] == items)
    near = distance_km(lats, lons, columns["lat"][row], columns["lon"][row]) <= NEAR_KM
    return np.where(np.bincount(mention, same)[mention] > 0, same, near)


def fit(examples: Examples, terms: Sequence[Term]) -> Weights:
    """Maximise the probability of each mention's right candidates together, or of "none" where it has none."""
    mention, count = examples.candidates.mention, len(examples.right)
    design = hstack([_columns(term, count) for term in terms], format="csr")
    design.eliminate_zeros()

    def loss(weights: Array) -> tuple[float, Array]:
        belief = beliefs(mention, design @ weights)
        total, right = (np.bincount(mention, belief * mask, len(examples.weights)) for mask in (1, examples.right))
        likelihood = np.maximum(np.where(right > 0, right, 1 - total), 1e-300)
        slope = examples.weights[mention] * (belief - belief * examples.right / likelihood[mention])
        return L2 * weights @ weights / 2 - examples.weights @ np.log(likelihood), design.T @ slope + L2 * weights

    bounds = [_BOUNDS[term.sign] for term in terms for _ in range(term.size)]
    best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x
    parts = np.split(best.round(4), np.cumsum([term.size for term in terms])[:-1])
    return {term.name: part for term, part in zip(terms, parts, strict=True)}


def _columns(term: Term, count: int) -> csr_array:
    slots, values = np.zeros(count, int) + term.slots, np.zeros(count) + term.values
    return csr_array((values, (np.arange(count), slots)), shape=(count, term.size))


def train(examples: Examples) -> Ranker:
    own = list(examples.candidates.own_terms())
    rounds = [fit(examples, own)]
    while len(rounds) < ROUNDS:
        belief = Ranker(rounds).beliefs(examples.candidates)
        rounds.append(fit(examples, [*own, *examples.candidates.context_terms(belief)]))
    return Ranker(rounds)


def training_records(corpora: Path) -> list[Record]:
    unseen = held_out(corpora, "ground")
    return [
        record | {"weight": weight}
        for name, weight in CORPORA.items()
        for record in read(corpora, f"ground/{name}", "train")
        if record["spans"] and fingerprint(record["text"]) not in unseen
    ]


@click.command()
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(corpora: Path) -> None:
    """Train the ranker that chooses among namesakes, on the shipped gazetteer."""
    train(Examples(Grounder(), training_records(corpora))).save(SHIPPED_RANKER)


if __name__ == "__main__":
    main()
