"""An incident's template: a line of a knowledge base, with the evidence for each slot beside it."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from stfilters.events import aggregation, cues, moments
from stfilters.events.aggregation import MOST_CITED, NoisyOr, Support
from stfilters.events.attribution import name_key
from stfilters.events.confidence import confidence
from stfilters.events.incident import Incident
from stfilters.events.schema import DEAD, INJURED, Schema, Slot
from stfilters.events.sites import Location, Site
from stfilters.events.streets import add_street
from stfilters.events.wording import is_coinage
from stfilters.places.gazetteer import open_gazetteer
from stfilters.records import Record
from stfilters.scoring.similarity import DAY, PLACE_KINDS
from stfilters.text.forms import fold

_MOST_ALTERNATIVES = 5
_CROWDED_DAY = 5  # If its first day has so many witnesses, one post cannot put an incident on an earlier day.
_FIRST_POST_CONFIDENCE = 0.7  # The first post is usually, but not always, from the day of the incident.
# How far a place's own point can be trusted as the incident's, and the decimals that are worth giving.
_POINT = {"city": (0.8, 2), "region": (0.6, 1), "country": (0.4, 1)}
_KM_A_DEGREE = 111
_LEAST_CONFIDENCE = 0.5  # of a stated value
# The share of its posts that must use a hashtag for that to name an incident; and if it does not hold the first so many
# letters of its place or kind, the share and the number. Tuned on crisis-stream train and dev.
_NAMING_SHARE, _CLUE, _UNTELLING_SHARE, _LEAST_TAGGED = 0.02, 5, 0.1, 5
_TRENDS = {"rising": aggregation.standing_toll, "varying": aggregation.latest_count, "peak": aggregation.peak}
_QUALIFIERS = {cues.VAGUE: "approximate", cues.ABOUT: "approximate", cues.AT_LEAST: "at_least", cues.FEARED: "feared"}


class Choice(NamedTuple):
    """A value with its evidence. `basis` is what it was derived from, if no post states it."""

    value: Any
    support: Support
    basis: str | None = None
    trust: float = 1.0


def fill(
    incident: Incident, kind: str | None, schema: Schema, stated_only: bool = False, plain: bool = False
) -> Record:
    """With `plain`, each slot simply takes its likeliest value, as in Diamonds section 2.4."""
    location = incident.locate(schema)
    slots: Record = {}
    evidence = {}
    for name, slot in schema.slots.items():
        votes = _votes_for(incident, slot) if schema.is_main(slot) else incident.votes_for(name)
        if plain:
            choices = [Choice(value, votes[value]) for value in votes.ranked()[: None if slot.multiple else 1]]
        else:
            choices = _choose(slot, votes, incident, location, schema)
        # Namesakes are written alike, and the likelier stands for both.
        chosen: dict[Any, Choice] = {}
        for choice in choices:
            if not (stated_only and choice.basis):
                chosen.setdefault(_written(slot, choice.value), choice)
        if chosen:
            slots[name] = list(chosen) if slot.multiple else next(iter(chosen))
            evidence[name] = _evidence(slot, chosen, votes, plain)
    first, last = [moments.stamp_of(time) for time in incident.written] or (None, None)
    template = {
        "event_id": incident.id,
        "kind": kind,
        "name": _name(incident),
        "confidence": round(confidence(incident), 2),
        "post_count": incident.posts,
        "first_post_at": first,
        "last_post_at": last,
        "summary": _summary(incident, slots.get(DEAD, 0)),
        "slots": slots,
        "evidence": evidence,
    }
    return add_street(template, incident.streets, location, schema)


def _votes_for(incident: Incident, slot: Slot) -> NoisyOr:
    if slot.name in incident.votes:
        return incident.votes_for(slot.name)
    if slot.type in PLACE_KINDS:
        return NoisyOr({site: support for site, support in incident.sites.items() if site.kind == slot.type})
    return incident.votes_for(slot.type)


def _choose(slot: Slot, votes: NoisyOr, incident: Incident, location: Location, schema: Schema) -> list[Choice]:
    if slot.multiple:
        own = {name for site in location if site for name in (site.name, site.admin1, _country_name(site.country))}
        return [Choice(v, votes[v]) for v in votes.ranked() if v not in own and _is_backed(votes[v], incident)]
    is_main = schema.is_main(slot)
    if is_main and slot.type in PLACE_KINDS:
        choice = _place(slot, incident, location)
    elif is_main and slot.type == "date":
        choice = _date(slot, votes, incident, schema)
    elif is_main:
        choice = _time(slot, votes, incident, schema)
    elif slot.trend:
        choice = _count(slot, votes, incident)
    elif slot.type == "boolean":
        choice = Choice(True, votes[True]) if True in votes and not _is_drowned(votes) else None
    else:
        likeliest = next((value for value in votes.ranked() if votes[value].confidence >= _LEAST_CONFIDENCE), None)
        choice = None if likeliest is None else Choice(likeliest, votes[likeliest])
    if slot.derived in ("latitude", "longitude") and (site := location.point):
        trust, decimals = _POINT[site.kind]
        value = round(site.lat if slot.derived == "latitude" else site.lon, decimals)
        # A stated point is better, unless it is far from all that posts name, or one post's among many.
        reach = 2 * schema.radius / _KM_A_DEGREE * (3 if site.kind == "country" else 1)
        if not choice or abs(choice.value - value) > reach or choice.support.witnesses < 0.01 * incident.named:
            choice = Choice(value, _support_of(site, incident), site.name, trust)
    if not choice and slot.terms:
        choice = _sum(slot, incident)
    return [choice] if choice else []


def _sum(slot: Slot, incident: Incident) -> Choice | None:
    """From the likeliest stated values of two other slots. It is as sure as the weaker of them."""
    votes = {name: incident.votes_for(name) for name in slot.terms}
    if not all(votes.values()):
        return None
    values = {name: votes.ranked()[0] for name, votes in votes.items()}
    supports = [votes[name][value] for name, value in values.items()]
    if any(support.is_mostly(cues.PART) for support in supports):  # "Three survivors" need not be all.
        return None
    total = sum(sign * values[name] for name, sign in slot.terms.items())
    support = min(supports, key=lambda support: support.weight)
    return Choice(total, support, slot.derived) if total and slot.can_hold(total) else None


def _count(slot: Slot, votes: NoisyOr, incident: Incident) -> Choice | None:
    """A great disaster's "10 injured" from its first hour is no count of its injured."""
    if not (count := _TRENDS[slot.trend or ""](incident.counts(slot.name))):
        return None
    if slot.name == INJURED and count < max(dead := incident.counts(DEAD), default=0):
        return None if aggregation.is_outdated(votes[count], dead) else Choice(count, votes[count])
    return Choice(count, votes[count])


def _is_backed(support: Support, incident: Incident) -> bool:
    return support.confidence >= _LEAST_CONFIDENCE and support.witnesses >= 0.005 * incident.witnesses


def _is_drowned(votes: NoisyOr) -> bool:
    """Whether one post stands alone against several that deny it or only warn of it, and that have the last word."""
    doubts = votes.get(False)
    return bool(
        doubts and votes[True].witnesses == 1 and doubts.witnesses >= 3 and doubts.cited[-1] >= votes[True].cited[0]
    )


def _place(slot: Slot, incident: Incident, location: Location) -> Choice | None:
    """The place of the slot's type: as posts name it, or else the one around a finer place that they name."""
    if site := getattr(location, slot.type):
        return Choice(site, _support_of(site, incident))
    finer = location.city or location.point
    if not finer or slot.derived != "place":
        return None
    if slot.type == "region" and location.city:
        # "Pernik" is a town and the region around it, so a post that names the one has stated the other.
        named = (site for site in incident.sites if site.name == site.admin1 == finer.admin1 and site.kind == "city")
        if namesake := next((site for site in named if site.country == finer.country), None):
            return Choice(namesake.name, incident.sites[namesake])
    name = _country_name(finer.country) if slot.type == "country" else finer.admin1 if location.city else None
    return Choice(name, _support_of(finer, incident), finer.name) if name else None


def _support_of(site: Site, incident: Incident) -> Support:
    """For a place that was first taken for its namesake, or not found at all, that of the name."""
    named = [support for other, support in incident.sites.items() if other.name == site.name]
    support = incident.sites.get(site) or next(iter(named), None)
    return support or Support(incident.unplaced.get(site.name, 0.7), 1, _first_posts(incident))


def _first_posts(incident: Incident) -> list[tuple[float, str]]:
    return [(0.0, summary[1]) for summary in sorted(incident.summaries.values(), reverse=True)[:1]]


def _date(slot: Slot, votes: NoisyOr, incident: Incident, schema: Schema) -> Choice | None:
    """The date of its instant, or one that posts state and that is not after the first of them, or else theirs."""
    time = schema.single("time")
    instant = _time(time, _votes_for(incident, time), incident, schema) if time else None
    if instant and (support := votes.get(day := moments.date_of(instant.value))):
        return Choice(day, support)
    if (first := incident.first_day()) is None:
        return Choice(votes.ranked()[0], votes[votes.ranked()[0]]) if votes else None
    earliest, latest = moments.date_of(first.first - schema.window), moments.date_of(first.first)
    least = max(0.02 * first.witnesses + 0.003 * incident.named, 1 + (first.witnesses >= _CROWDED_DAY))
    for day in votes.ranked():
        if earliest <= day <= latest and votes[day].witnesses >= least:
            return Choice(day, votes[day])
    post = Support.voted(_FIRST_POST_CONFIDENCE, *first.cited[0])
    return Choice(latest, post, "first posts") if slot.derived else None


def _time(slot: Slot, votes: NoisyOr, incident: Incident, schema: Schema) -> Choice | None:
    """Reports of one instant differ by a minute or two, so each is backed by those near it."""
    first = incident.first_day()
    instants = sorted(at for at in votes if not first or first.first - schema.window <= at <= first.first + DAY / 4)
    sums, reach = [0.0, *accumulate(votes[at].weight for at in instants)], slot.slot_type.allowance / 2

    def backing(at: float) -> tuple[float, bool, float]:
        near = sums[bisect_right(instants, at + reach)] - sums[bisect_left(instants, at - reach)]
        return round(near, 4), at % 60 != 0, votes[at].weight

    return Choice(best := max(instants, key=backing), votes[best]) if instants else None


def _name(incident: Incident) -> str | None:
    """A storm's name, or else the leading hashtag that was made up for it, not for the poster's own ends."""
    names, least = incident.names, max(_NAMING_SHARE * incident.anchored, 1)
    for name in names.ranked()[:1]:
        count = sum(names[spelling] for spelling in names if name_key(spelling) == name_key(name))
        if count >= 2 * least or count == incident.anchored:
            return name
    places = [site.name for site in incident.location if site]
    clues = [fold(word)[:_CLUE] for word in " ".join([*places, *incident.kinds]).replace("-", " ").split()]
    for tag in incident.tags.ranked():
        count = incident.tags[tag]
        is_telling = any(clue in fold(tag) for clue in clues if len(clue) >= _CLUE - 1)
        is_common = count >= max(_LEAST_TAGGED, _UNTELLING_SHARE * incident.anchored)
        if count >= least and is_coinage(tag) and (is_telling or is_common):
            return f"#{tag}"
    return None


def _summary(incident: Incident, dead: float) -> Record | None:
    """The most telling post, if possible of those that give the toll."""
    summaries = incident.summaries
    best = summaries.get(dead) or summaries.get(0) or max(summaries.values(), default=None)
    return {"id": best[1], "text": best[2]} if best else None


def _evidence(slot: Slot, chosen: dict[Any, Choice], votes: NoisyOr, plain: bool) -> Record:
    best = next(iter(chosen.values()))
    rivals = [(value, votes[rival]) for rival in votes.ranked() if (value := _written(slot, rival)) not in chosen]
    evidence = {
        **_support(best.support, best.trust),
        "alternatives": [
            {"value": value, **_support(rival)} for value, rival in rivals[:_MOST_ALTERNATIVES] if value is not False
        ],
        "derived": best.basis is not None,
    }
    if best.basis:
        evidence["derived_from"] = best.basis
    if slot.multiple:
        posts = dict.fromkeys(post for choice in chosen.values() for post in choice.support.posts)
        evidence["posts"] = list(posts)[:MOST_CITED]
        evidence["values"] = [{"value": value, **_support(choice.support)} for value, choice in chosen.items()]
    elif slot.trend and not plain and not best.basis:
        evidence["history"] = [
            {
                "time": moments.stamp_of(time) if time else None,
                "value": _written(slot, value),
                "witnesses": votes[value].witnesses,
                **_qualifiers(votes[value]),
            }
            for time, value in aggregation.history(votes, best.value, slot.trend != "varying")
        ]
    return evidence


def _support(support: Support, trust: float = 1.0) -> Record:
    figures = {"confidence": round(support.confidence * trust, 3), "witnesses": support.witnesses}
    return figures | {"posts": support.posts} | _qualifiers(support)


def _qualifiers(support: Support) -> Record:
    """ "Dozens" is at least 24, and only roughly that."""
    found = {name: True for mark, name in _QUALIFIERS.items() if support.marks and support.is_mostly(mark)}
    return found | {"at_least": True} if support.is_mostly(cues.VAGUE) else found


def _written(slot: Slot, value: Any) -> Any:
    if isinstance(value, Site):
        return value.name
    if slot.type == "time":
        return moments.time_of(value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


@lru_cache(maxsize=300)
def _country_name(code: str | None) -> str | None:
    country = open_gazetteer().country(code) if code else None
    return country.name if country else None
