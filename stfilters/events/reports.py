"""A post that names an event, reduced to what tells one event from another: where, when and how large."""

from typing import NamedTuple

from stfilters.events import moments
from stfilters.events.posts import Mention, Post, Site
from stfilters.events.schema import Schema
from stfilters.records import Record
from stfilters.scoring.similarity import PLACE_KINDS


class Report(NamedTuple):
    time: float  # the latest that it can have been written; 0 if unknown
    id: str
    sites: tuple[Site, ...]  # all the places that it names
    site: Site | None  # where it puts the event, as finely as it can
    located: bool  # whether its wording says so, as in "quake hits Ponce", or its author is there
    instant: float | None  # when it says that the event happened
    slack: float  # how far that may be from another report of the same instant
    firm: bool  # whether the instant is sure enough to rule an event out, not a clock time whose zone is a guess
    sizes: tuple[tuple[str, float], ...]  # its values for the slots that distinguish events
    factual: bool  # whether it states any number or name beside a cue


# The paper's minute, for two readings that may both be rounded; and a little more for "5 min ago".
_SLACK = {False: 90, True: 180}
# Hours later, "at 4 am" and "4:30" are rounded. Within the hour, a clock time that fits the place's zone is in it.
_ROUND = 1800
_FRESH = 3600


def report_of(record: Record, post: Post, schema: Schema) -> Report:
    places = [mention for mention in post.mentions if mention.kind in PLACE_KINDS]
    site, located = _site(places, schema)
    if (
        site is None
        and not places
        and (own := record.get("location"))
        and own.get("source") not in ("profile", "mention")
    ):
        site = Site._make(map(own.get, Site._fields))._replace(name=own.get("name") or "", kind="city")
        located = True
    cued = [mention for mention in post.mentions if mention.cue and mention.kind in ("number", "text")]
    sizes = {m.cue: m.value for m in reversed(cued) if m.cue and schema.slots[m.cue].distinguishes is not None}
    time = 0.0 if post.time is None else moments.latest(post.time)
    sites = tuple(mention.value for mention in places) or ((site,) if site else ())
    return Report(
        time, post.id, sites, site, located, *_instant(post, site, time, schema), tuple(sizes.items()), bool(cued)
    )


def _site(places: list[Mention], schema: Schema) -> tuple[Site | None, bool]:
    """The first place that a cue puts the event at, else the first that is not merely affected."""
    own = [mention for mention in places if not (mention.cue and schema.slots[mention.cue].multiple)]
    cued = [mention for mention in own if mention.cue]
    if not own:
        return None, False
    lead: Site = (cued or own)[0].value
    inside = [mention.value for mention in (*cued, *own) if mention.value.country == lead.country]
    site = max(inside, key=lambda site: PLACE_KINDS.index(site.kind))
    return site, bool(cued)


def _instant(post: Post, site: Site | None, time: float, schema: Schema) -> tuple[float | None, float, bool]:
    clocks = [mention.value for mention in post.mentions if mention.kind == "time" and not mention.vetoed]
    for clock in sorted(clocks, key=lambda clock: (clock.counted, clock.instant is None)):
        instant = clock.resolve(site.zone if site else None, post.time)
        if instant is not None and -moments.SKEW <= time - instant <= schema.window:
            if not clock.counted and clock.local % _ROUND == 0 and time - instant > _FRESH:
                return instant, _ROUND, True
            return instant, _SLACK[clock.counted], clock.instant is not None or time - instant <= _FRESH
    return None, 0, False
