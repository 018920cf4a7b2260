"""A post that names an event, reduced to what tells one event from another: where, when and how large."""

from collections.abc import Mapping
from typing import NamedTuple

from stfilters.events import moments
from stfilters.events.posts import ANOTHER_EVENT, Mention, Post, Site
from stfilters.events.schema import AFTERSHOCK, Schema
from stfilters.records import Record
from stfilters.scoring.similarity import PLACE_KINDS

# Seconds between two reports of one instant: the paper's minute, for two readings that may both be rounded; a little
# more for "5 min ago"; and much more for a round time such as "at 4:30", unless that is fresh.
_READ_SLACK, _COUNTED_SLACK, _ROUND_SLACK = 90, 180, 1800
# While it is fresh, a clock time that fits the place's zone is in it.
_FRESH = moments.HOUR


class Where(NamedTuple):
    """Where a report puts the event, as finely as it can."""

    site: Site
    located: bool  # whether its wording says so, as in "quake hits Ponce", or its author is there
    felt: bool  # whether that is only where it was felt, which may be far off


class When(NamedTuple):
    """When a report says that the event happened."""

    instant: float
    slack: float  # how far that may be from another report of the same instant
    firm: bool  # whether it is sure enough to rule an event out, not a clock time whose zone is a guess


class Report(NamedTuple):
    time: float  # the latest that it can have been written; 0 if unknown
    id: str
    key: int  # its `post_key`
    sites: tuple[Site, ...]  # all the places that it names
    where: Where | None
    when: When | None
    sizes: tuple[tuple[str, float], ...]  # its values for the slots that distinguish events
    factual: bool  # whether it states any number or name beside a cue
    aftershock: bool  # whether it says that it is about one

    @property
    def order(self) -> tuple[float, str, int]:
        return self.time, self.id, self.key

    def misfits(self, sizes: Mapping[str, float], schema: Schema) -> list[float]:
        """How far each of its sizes is from an event's, in `Slot.steps`."""
        return [schema.slots[slot].steps(size, sizes[slot]) for slot, size in self.sizes if slot in sizes]


def report_of(record: Record, post: Post, schema: Schema) -> Report:
    mentions = [mention for mention in post.mentions if ANOTHER_EVENT not in mention.vetoed]
    places = [mention for mention in mentions if mention.kind in PLACE_KINDS]
    where = _named_site(places, schema) if places else _authors_site(record)
    cued = [mention for mention in mentions if mention.cue and mention.kind in ("number", "text")]
    # Of two sizes for one slot, the first counts.
    sizes = {m.cue: m.value for m in reversed(cued) if m.cue and schema.slots[m.cue].distinguishes is not None}
    # Beside a size, a time is the event's. Otherwise it is as likely to be a speech's, unless a cue says so.
    clocks = [m.value for m in mentions if m.kind == "time" and not m.vetoed and (sizes or m.cue)]
    return Report(
        time=0.0 if post.time is None else moments.latest(post.time),
        id=post.id,
        key=post.key,
        sites=tuple(mention.value for mention in places) or ((where.site,) if where else ()),
        where=where,
        when=None if post.time is None else _when(clocks, where, post.time, schema.window),
        sizes=tuple(sizes.items()),
        factual=bool(cued),
        aftershock=AFTERSHOCK in post.signs,
    )


def _named_site(places: list[Mention], schema: Schema) -> Where:
    """The finest place in the country of the first that a cue puts the event at, or else of the first of all.

    This goes by one post's cues alone, as the CRF needs an event's posts and they are yet to be found.
    """
    own = [mention for mention in places if not (mention.cue and schema.slots[mention.cue].multiple)]
    cued = [mention for mention in own if mention.cue]
    ranked: list[Site] = [mention.value for mention in (cued + own) or places]
    inside = [site for site in ranked if site.country == ranked[0].country]
    finest = max(inside, key=lambda site: PLACE_KINDS.index(site.kind))
    return Where(finest, located=bool(cued) or not own, felt=not own)


def _authors_site(record: Record) -> Where | None:
    location = record.get("location")
    if not location or location.get("source") in ("profile", "mention"):
        return None
    site = Site._make(map(location.get, Site._fields))._replace(name=location.get("name") or "", kind="city")
    return Where(site, located=True, felt=True)


def _when(clocks: list[moments.Clock], where: Where | None, written: float, window: float) -> When | None:
    """From the most exact of the clock times that lie in the `window` before the post."""
    for clock in sorted(clocks, key=lambda clock: (clock.counted, clock.instant is None)):
        if (instant := clock.resolve(where.site.zone if where else None, written)) is None:
            continue
        age = moments.latest(written) - instant
        if -moments.SKEW <= age <= window:
            if not clock.counted and clock.local % _ROUND_SLACK == 0 and age > _FRESH:
                return When(instant, _ROUND_SLACK, firm=True)
            slack = _COUNTED_SLACK if clock.counted else _READ_SLACK
            return When(instant, slack, firm=clock.instant is not None or age <= _FRESH)
    return None
