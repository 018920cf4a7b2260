"""Weighing a slot's values by noisy-or (Diamonds section 2.4), and choosing among those that change over time."""

from bisect import insort
from collections.abc import Hashable, Sequence
from math import expm1, inf, log1p
from typing import Any

from stfilters.events.posts import Post
from stfilters.events.schema import REVISION

MOST_CITED = 20  # posts, in the evidence for one value
# No single mention is certain, which keeps the logarithm finite.
_SUREST = 0.99
# Weights are summed as whole millionths, so that the sum is the same in any order.
_SCALE = 1e6
# By what factor a count can change in a small step, and in a leap that one post alone cannot vouch for.
_STEP, _LEAP = 1.25, 10
# Within this factor, two such leaps are to much the same figure.
_ALIKE = 3
# A figure is credible from this confidence on, or if none is likelier.
_CREDIBLE = 0.5


class Candidate:
    """One value for a slot, and its witnesses. A post and its retweets are one witness, with one vote."""

    __slots__ = ("_earliest", "_votes", "_weight", "last", "revised", "value")

    def __init__(self, value: Any) -> None:
        self.value = value
        self.last = -inf  # when it was last reported
        self.revised = False  # whether a post gives it as a correction
        self._weight = 0
        self._votes: dict[int, int] = {}
        self._earliest: list[tuple[float, str, int]] = []  # time, id and witness of the first posts

    def add(self, probability: float, post: Post) -> None:
        weight, known = int(-log1p(-min(probability, _SUREST)) * _SCALE), self._votes.get(post.witness, 0)
        if weight > known:
            self._votes[post.witness] = weight
            self._weight += weight - known
        if REVISION in post.signs:
            self.revised = True
        time = -inf if post.time is None else post.time
        if time > self.last:
            self.last = time
        # Of a post and its retweets, only the first is cited.
        entry, earliest = (time, post.id, post.witness), self._earliest
        if len(earliest) < MOST_CITED or entry < earliest[-1]:
            if known and (copy := next((other for other in earliest if other[2] == post.witness), None)):
                entry = min(entry, copy)
                earliest.remove(copy)
            insort(earliest, entry)
            del earliest[MOST_CITED:]

    @property
    def weight(self) -> float:
        """-log(1 - confidence), which still ranks values when their confidence rounds to 1."""
        return self._weight / _SCALE

    @property
    def confidence(self) -> float:
        return -expm1(-self.weight)

    @property
    def witnesses(self) -> int:
        return len(self._votes)

    @property
    def first(self) -> float:
        return self._earliest[0][0]

    @property
    def posts(self) -> list[str]:
        return list(dict.fromkeys(post_id for _, post_id, _ in self._earliest))


class Ballot(dict[Hashable, Candidate]):
    """The candidates for one slot of one event, by value."""

    def __missing__(self, value: Hashable) -> Candidate:
        candidate = self[value] = Candidate(value)
        return candidate

    def ranked(self) -> list[Candidate]:
        """Likeliest first. Of two that are as likely, the one reported later may be the correction."""
        return sorted(self.values(), key=lambda candidate: (-candidate.weight, -candidate.first, str(candidate.value)))


def latest_credible(ranked: Sequence[Candidate], rising: bool) -> Candidate:
    """The figure that stands at the end, for a count that changes as news comes in."""
    if all(candidate.last == -inf for candidate in ranked):
        return ranked[0]
    least = min(ranked[0].confidence, _CREDIBLE)
    standing, *later = sorted((c for c in ranked if c.confidence >= least), key=lambda c: (c.first, c.value))
    doubted = None
    for candidate in later:
        # Two posts that each leap to much the same figure vouch for each other.
        seconded = doubted is not None and _factor(candidate, doubted) <= _ALIKE
        if candidate.revised or _replaces(candidate, standing, rising, seconded):
            standing, doubted = candidate, None
        elif _factor(candidate, standing) > _LEAP:
            doubted = candidate
    return standing


def _replaces(new: Candidate, standing: Candidate, rising: bool, seconded: bool) -> bool:
    if rising and new.value < standing.value:
        # Old figures and parts of the whole keep coming up, so a lower one has to outweigh and outlast the figure.
        return new.witnesses >= 2 * standing.witnesses and new.last >= standing.last
    factor = _factor(new, standing)
    if factor > _STEP and standing.last > new.last and standing.witnesses >= 3 * new.witnesses:
        return False  # Many go on giving the old figure.
    return factor <= _LEAP or seconded or new.witnesses > 1 or (standing.witnesses == 1 and new.value > standing.value)


def _factor(one: Candidate, other: Candidate) -> float:
    smaller, larger = sorted([abs(one.value), abs(other.value)])
    return float(larger / max(smaller, 1))
