"""Distant supervision: label the mentions that agree with the knowledge base (Diamonds section 2.4)."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from stfilters.events.knowledge_base import Facts
from stfilters.events.posts import Mention, Post, Site
from stfilters.events.schema import Schema, Slot
from stfilters.places.gazetteer import open_gazetteer
from stfilters.scoring.similarity import equivalent

# A post's labelled tokens: start, end and slot.
Labels = list[tuple[int, int, str]]


def label_posts(posts: Iterable[tuple[Post, Facts]], schema: Schema) -> list[Labels]:
    """The labels of each post, given its event's facts. A mention that fits several slots gets the commonest."""
    matched = [[(mention, _matches(mention, facts, schema)) for mention in post.mentions] for post, facts in posts]
    frequency = Counter(slot for matches in matched for _, slots in matches for slot in slots)
    return [
        _disjoint(
            (mention.start, mention.end, max(slots, key=frequency.__getitem__)) for mention, slots in matches if slots
        )
        for matches in matched
    ]


def _matches(mention: Mention, facts: Facts, schema: Schema) -> list[str]:
    return [
        name
        for name in mention.slots
        if any(_agrees(schema.slots[name], mention.value, fact) for fact in facts.get(name, ()))
    ]


def _agrees(slot: Slot, value: Any, fact: Any) -> bool:
    if isinstance(value, Site):
        return equivalent(slot.slot_type, value.name, fact) or value.name in _names_of(str(fact))
    return equivalent(slot.slot_type, value, fact)


@lru_cache(maxsize=10_000)
def _names_of(name: str) -> frozenset[str]:
    """What the gazetteer calls the places that a knowledge base calls `name`."""
    return frozenset(place.name for place in open_gazetteer().lookup(name))


def _disjoint(labels: Iterable[tuple[int, int, str]]) -> Labels:
    kept: Labels = []
    for label in sorted(labels, key=lambda label: (label[0], -label[1])):
        if not kept or label[0] >= kept[-1][1]:
            kept.append(label)
    return kept
