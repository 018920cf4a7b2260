"""Choosing each slot's values from an event's ballots, and working out those that no post states."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from typing import Any, NamedTuple

from stfilters.events import moments
from stfilters.events.posts import Site
from stfilters.events.schema import Schema, Slot
from stfilters.events.templates.election import Election
from stfilters.events.templates.votes import Candidate, latest_credible
from stfilters.places.gazetteer import open_gazetteer
from stfilters.scoring.similarity import PLACE_KINDS

# The first post is usually, but not always, from the day of the event.
_FIRST_POST_CONFIDENCE = 0.7
# How far a place's own point can be trusted as the event's, and the decimals that are worth giving.
_POINT = {"city": (0.8, 2), "region": (0.6, 1), "country": (0.4, 1)}


class Choice(NamedTuple):
    """A value with its evidence. `basis` is what it was derived from, if no post states it."""

    value: Any
    confidence: float
    witnesses: int
    posts: list[str]
    basis: str | None = None

    @classmethod
    def of(cls, candidate: Candidate) -> "Choice":
        return cls(candidate.value, candidate.confidence, candidate.witnesses, candidate.posts)


Choices = dict[str, list[Choice]]


def as_in_the_paper(election: Election, schema: Schema) -> Choices:
    """The likeliest value, or all that were tagged where a slot takes several (Diamonds section 2.4)."""
    return {
        name: list(map(Choice.of, ballot.ranked()[: None if schema.slots[name].multiple else 1]))
        for name, ballot in election.ballots.items()
    }


def choose(election: Election, schema: Schema) -> Choices:
    """As in the paper, but tolls rise, places have to fit together, and gaps are filled where that can be derived."""
    stated = _stated(election, schema)
    choices = {}
    for name, slot in schema.slots.items():
        sure = [choice for choice in stated.get(name, ()) if choice.confidence >= _least_confidence(slot)]
        # A place that is too doubtful to be given as the event's own still tells roughly where that was.
        choices[name] = sure or list(islice(_derived(slot, stated, election, schema), 1))
    return choices


def _stated(election: Election, schema: Schema) -> Choices:
    """The best of the values that posts state, however doubtful."""
    ranked = {name: ballot.ranked() for name, ballot in election.ballots.items() if ballot}
    choices = _places(ranked, schema)
    own_places = {choice.value.name for chosen in choices.values() for choice in chosen}
    for name, candidates in ranked.items():
        slot = schema.slots[name]
        if slot.multiple:
            choices[name] = [Choice.of(c) for c in candidates if getattr(c.value, "name", None) not in own_places]
        elif name not in choices and not (slot.type == "boolean" and _is_drowned(candidates[0], election.doubts[name])):
            choices[name] = [Choice.of(_best(slot, candidates))]
    _date_of_the_time(choices, election, schema)
    return choices


def _is_drowned(report: Candidate, doubts: Candidate) -> bool:
    """Whether one post stands alone against several that deny it or only warn of it, and that have the last word."""
    return report.witnesses == 1 and doubts.witnesses >= 3 and doubts.last >= report.last


def _least_confidence(slot: Slot) -> float:
    """For a stated value. A time needs less, as the time of posting has ruled out most wrong ones."""
    return 0.2 if slot.type in ("date", "time") else 0.5


def _best(slot: Slot, ranked: Sequence[Candidate]) -> Candidate:
    if slot.trend:
        return latest_credible(ranked, rising=slot.trend == "rising")
    return _best_instant(slot, ranked) if slot.type == "time" else ranked[0]


def _best_instant(slot: Slot, ranked: Sequence[Candidate]) -> Candidate:
    """Reports of one instant differ by a minute or two, so each is backed by those near it."""
    reach = slot.slot_type.allowance / 2
    in_order = sorted(ranked, key=lambda candidate: candidate.value)
    instants, sums = [c.value for c in in_order], [0.0, *accumulate(c.weight for c in in_order)]

    def backing(candidate: Candidate) -> tuple[float, bool]:
        first, stop = bisect_left(instants, candidate.value - reach), bisect_right(instants, candidate.value + reach)
        has_seconds = candidate.value % 60 != 0
        return round(sums[stop] - sums[first], 4), has_seconds

    return max(ranked, key=backing)


def _own(choices: Choices, schema: Schema, kind: str) -> list[Choice]:
    slot = schema.single(kind)
    return choices.get(slot.name, []) if slot else []


def _places(ranked: dict[str, list[Candidate]], schema: Schema) -> Choices:
    """The event's own country, region and town: those in the country for which all three together speak most."""
    own = {slot.name: ranked.get(slot.name, []) for kind in PLACE_KINDS if (slot := schema.single(kind))}
    if region := schema.single("region"):
        # "Guatemala" is also a region of Guatemala, but that is seldom what is meant.
        own[region.name] = [c for c in own[region.name] if c.value.name != _country_name(c.value.country)]
    weights: dict[str, float] = defaultdict(float)
    for candidates in own.values():
        for candidate in candidates:
            weights[candidate.value.country or ""] += candidate.weight
    country = max(sorted(weights), key=weights.__getitem__, default="")
    return {
        name: [Choice.of(c) for c in candidates if (c.value.country or country) == country][:1]
        for name, candidates in own.items()
    }


def _date_of_the_time(choices: Choices, election: Election, schema: Schema) -> None:
    """Where the instant is known, give its date in UTC rather than a local one."""
    slot = schema.single("date")
    for time in _own(choices, schema, "time"):
        if slot and (candidate := election.ballots[slot.name].get(moments.date_of(time.value))):
            choices[slot.name] = [Choice.of(candidate)]


def _derived(slot: Slot, choices: Choices, election: Election, schema: Schema) -> Iterator[Choice]:
    """The ways to work out the slot's value, best first."""
    if slot.derived == "first posts":
        if first := election.summary.first_post:
            yield Choice(moments.date_of(first.time), _FIRST_POST_CONFIDENCE, 1, [first.post_id], "first posts")
    elif slot.derived:
        for place in _whereabouts(choices, schema):
            site: Site = place.value
            if slot.derived != "place":
                trust, decimals = _POINT[site.kind]
                value = round(site.lat if slot.derived == "latitude" else site.lon, decimals)
                yield place._replace(value=value, confidence=place.confidence * trust, basis=site.name)
            elif name := (_country_name(site.country) if slot.type == "country" else site.admin1):
                yield place._replace(value=site._replace(name=name), basis=site.name)


def _whereabouts(choices: Choices, schema: Schema) -> list[Choice]:
    """The event's own places, finest first. If all that is known is that it was felt in Tokyo, it was near there."""
    own = [choice for kind in reversed(PLACE_KINDS) for choice in _own(choices, schema, kind)]
    affected = [slot.name for slot in schema.slots.values() if slot.type == "region" and slot.multiple]
    return own or [choice for name in affected for choice in choices.get(name, ())]


@lru_cache(maxsize=300)
def _country_name(code: str | None) -> str | None:
    country = open_gazetteer().country(code) if code else None
    return country.name if country else None
