"""Choosing a slot's value from its mentions by noisy-or (Diamonds section 2.4)."""

from collections.abc import Hashable
from heapq import nsmallest
from math import expm1, fsum, log1p
from typing import Any, NamedTuple

MOST_POSTS = 20
# No single mention is certain, which keeps the logarithm finite.
_SUREST = 0.999


class Candidate(NamedTuple):
    """One value for a slot. `weight` is -log(1 - confidence), which still ranks values when confidence rounds to 1."""

    value: Any
    weight: float
    posts: list[str]

    @property
    def confidence(self) -> float:
        return -expm1(-self.weight)


class Ballot:
    """The mentions of one slot in one event. The result does not depend on their order."""

    def __init__(self) -> None:
        self._votes: dict[Hashable, dict[str, float]] = {}

    def add(self, value: Hashable, probability: float, post_id: str) -> None:
        """A post has one vote for a value, however often it states it or is read."""
        votes = self._votes.setdefault(value, {})
        votes[post_id] = max(probability, votes.get(post_id, 0.0))

    def candidates(self) -> list[Candidate]:
        """The values, likeliest first."""
        found = []
        for value, votes in self._votes.items():
            weight = -fsum(log1p(-min(probability, _SUREST)) for probability in votes.values())
            surest = nsmallest(MOST_POSTS, votes.items(), key=lambda vote: (-vote[1], vote[0]))
            found.append(Candidate(value, weight, [post_id for post_id, _ in surest]))
        return sorted(found, key=lambda candidate: (-candidate.weight, str(candidate.value)))
