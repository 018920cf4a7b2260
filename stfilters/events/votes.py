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
        self._votes: dict[Hashable, list[tuple[float, str]]] = {}

    def add(self, value: Hashable, probability: float, post_id: str) -> None:
        self._votes.setdefault(value, []).append((probability, post_id))

    def candidates(self) -> list[Candidate]:
        """The values, likeliest first."""
        found = []
        for value, votes in self._votes.items():
            weight = -fsum(log1p(-min(probability, _SUREST)) for probability, _ in votes)
            surest = nsmallest(MOST_POSTS, votes, key=lambda vote: (-vote[0], vote[1]))
            found.append(Candidate(value, weight, list(dict.fromkeys(post_id for _, post_id in surest))))
        return sorted(found, key=lambda candidate: (-candidate.weight, str(candidate.value)))
