"""Choosing among namesakes: a log-linear model over each mention's candidates and "none of them".

The first round weighs each mention alone. Each later round also sees what the round before made of the others.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stfilters import archive
from stfilters.arrays import Array, best_of_each
from stfilters.packs import model_file
from stfilters.places.candidates import (
    CLOSE_BY,
    LACKS_ACCENTS,
    NETWORK,
    Candidates,
    Case,
    GroundingKey,
    Hints,
    PlaceCandidate,
    PlaceMention,
    PostMentions,
    Toponym,
    in_batches,
    read_key,
    read_post,
    relations,
)
from stfilters.places.entries import Role
from stfilters.places.features import Feature, context_features, own_features
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.matching import Form, Matches, NameMatcher
from stfilters.places.senses import Senses
from stfilters.places.spelling import name_key

_FILE_KIND = "place ranker"
_FILE_VERSION = 4
_LEAD = 1.2  # by judgement: how many times likelier than any namesake elsewhere the winner must be
# The same for a winner that is likelier wrong than right, in a post without hints. Chosen on the train and dev splits
# of the English corpora, which have none.
_LEAD_IF_UNSURE = 3

Weights = dict[str, Array]


class Resolution(NamedTuple):
    row: int  # -1 if the mention has no candidate
    form: int
    confidence: float  # the probability that the place meant is this one, holds it, is in it, or is close by
    is_toss_up: bool  # whether a namesake elsewhere is about as likely


def scores(features: Iterable[Feature], weights: Weights, count: int) -> Array:
    total = np.zeros(count)
    for name, _, slots, values, _ in features:
        if name in weights:  # A ranker has no opinion on a feature that it was not trained with.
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
        is_unhinted = np.array([not any(post.hints) for post in candidates.posts for _ in post.mentions], bool)
        toss_ups = confidences < np.where(is_unhinted & (confidences < 0.5), _LEAD_IF_UNSURE, _LEAD) * rivals
        return list(map(Resolution, rows.tolist(), forms.tolist(), confidences.round(2).tolist(), toss_ups.tolist()))


_CACHE_SIZE = 12_000
_MOST_CANDIDATES = 300  # of one name, the largest; set by judgement, to bound time
_IN_TOWN_CONFIDENCE = 0.8  # by judgement


class Resolver:
    """From a post's names to their places: the matcher and the ranker, put together."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self.gazetteer, self.matcher = gazetteer, NameMatcher(gazetteer)
        self._senses = Senses(gazetteer, self.matcher)
        self.candidates = lru_cache(_CACHE_SIZE)(self._candidates)
        self.read = partial(read_post, self._senses.sort_of)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker.load()

    def post(self, key: GroundingKey) -> PostMentions:
        """The town of a transport network that the post names is a last mention, with no span."""
        post = read_key(key, self.candidates)
        if key[NETWORK] and (town := self.gazetteer.by_id(key[NETWORK])):
            post.mentions.append(PlaceMention(self.pack(town.name, {town.row: (Form.EXACT, Role.MAIN)})))
        return post

    def alone(self, name: str, lang: str, hints: Hints) -> PostMentions:
        """A post of one name, such as a profile's location."""
        return PostMentions(lang, [PlaceMention(self.candidates(Toponym(name), lang))], [0], hints)

    def choose(self, posts: list[PostMentions]) -> list[Resolution]:
        """The best candidate of each mention of these posts."""
        # A mention that is alone in its post needs only one round.
        alone = self._ranked([post for post in posts if len(post.mentions) == 1])
        others = self._ranked([post for post in posts if len(post.mentions) > 1])
        return [next(alone if len(post.mentions) == 1 else others) for post in posts for _ in post.mentions]

    def _ranked(self, posts: list[PostMentions]) -> Iterator[Resolution]:
        return (one for some in in_batches(posts) for one in self._ranker.choose(Candidates(self.gazetteer, some)))

    def within_their_towns(self, post: PostMentions, choices: list[Resolution | None]) -> list[Resolution | None]:
        """In a rail post, a stop goes without the name of the town that the post gives: "Hbf", "Nordbahnhof"."""
        cells = self.gazetteer.cells
        named = [choice.row for choice in choices if choice]
        given = [*post.hints.attached, *post.hints.collection]
        towns = [self._senses.town_of(row) for row in [*named, *given]]
        for at, (mention, choice) in enumerate(zip(post.mentions, choices, strict=True)):
            if mention.name and (not choice or choice.form == Form.INSIDE):
                # Where the post names several towns, only a stop that just one of them has is certain.
                around = {self._senses.town_of(choice.row)} if choice else set(towns)
                stops = {stop for town in around - {-1} for stop in self._senses.stops_in(town, mention.name.text)}
                if len({cells["town"][stop] for stop in stops}) == 1:
                    best = max(sorted(stops), key=cells["fame"].__getitem__)
                    choices[at] = Resolution(best, Form.QUALIFIED, _IN_TOWN_CONFIDENCE, False)
        return choices

    def meanings(self, key: GroundingKey) -> list[list[Resolution]]:
        """For each span, the places that are called so, largest first and with no confidence.

        The spans of one mention share their list.
        """
        post, size = self.post(key), self.matcher.index.size
        tables = [
            np.frombuffer(one.candidates, np.int32).reshape(-1, len(PlaceCandidate._fields)) for one in post.mentions
        ]
        proper = [
            [Resolution(row, form, 0, False) for row, form, role, *_ in table.tolist() if role <= Role.ALIAS]
            for table in tables
        ]
        ranked = [sorted(places, key=lambda one: -size(one.row)) for places in proper]
        return [ranked[mention] for mention in post.mention_of_span]

    def _candidates(self, toponym: Toponym, lang: str) -> bytes:
        return self.pack(toponym.text, self._senses.of(toponym, lang))

    def pack(self, name: str, matches: Matches) -> bytes:
        """Each match as the 32-bit integers of a `PlaceCandidate`, in the order of their rows. A batch joins these."""
        key = name_key(name)
        case, is_latin, alias, main = Case.of(name, key), key.isascii(), Role.ALIAS, Role.MAIN
        may_lack_accents = name.isascii() and len(matches) > 1
        rows = list(matches)
        if len(rows) > _MOST_CANDIDATES:
            rows = sorted(rows, key=self.matcher.index.size)[-_MOST_CANDIDATES:]
        packed = array("i")
        for row in sorted(rows):
            form, role = matches[row]
            unlike: int = role == alias and is_latin and not self._resembles(key, row)
            if role == main and may_lack_accents and self.gazetteer.has_accents(row):
                unlike = LACKS_ACCENTS
            packed.extend((row, form, role, unlike, case, len(key)))
        return packed.tobytes()

    def _resembles(self, key: str, row: int) -> bool:
        main = name_key(self.gazetteer.label(row).name)
        return main[:3] in key or key[:3] in main
