"""A post that names an event, reduced to what tells one event from another: where, when and how large."""

from typing import NamedTuple

from stfilters.events import moments
from stfilters.events.posts import ANOTHER_EVENT, Mention, Post, Site
from stfilters.events.schema import AFTERSHOCK, Schema
from stfilters.records import Record
from stfilters.scoring.similarity import PLACE_KINDS


class Report(NamedTuple):
    time: float  # the latest that it can have been written; 0 if unknown
    id: str
    sites: tuple[Site, ...]  # all the places that it names
    site: Site | None  # where it puts the event, as finely as it can
    located: bool  # whether its wording says so, as in "quake hits Ponce", or its author is there
    felt: bool  # whether that is only where it was felt, which may be far off
    instant: float | None  # when it says that the event happened
    slack: float  # how far that may be from another report of the same instant
    firm: bool  # whether the instant is sure enough to rule an event out, not a clock time whose zone is a guess
    sizes: tuple[tuple[str, float], ...]  # its values for the slots that distinguish events
    factual: bool  # whether it states any number or name beside a cue
    aftershock: bool  # whether it says that it is about one


# The paper's minute, for two readings that may both be rounded; and a little more for "5 min ago".
_SLACK = {False: 90, True: 180}
# Hours later, "at 4:30" is rounded. Within the hour, a clock time that fits the place's zone is in it.
_ROUND = 1800
_FRESH = moments.HOUR


def report_of(record: Record, post: Post, schema: Schema) -> Report:
    mentions = [mention for mention in post.mentions if ANOTHER_EVENT not in mention.vetoed]
    places = [mention for mention in mentions if mention.kind in PLACE_KINDS]
    site, located, felt = _site(places, schema) if places else _authors_site(record)
    cued = [mention for mention in mentions if mention.cue and mention.kind in ("number", "text")]
    sizes = {m.cue: m.value for m in reversed(cued) if m.cue and schema.slots[m.cue].distinguishes is not None}
    # Beside a size, a time is the event's. Otherwise it is as likely to be a speech's, unless a cue says so.
    clocks = [m.value for m in mentions if m.kind == "time" and not m.vetoed and (sizes or m.cue)]
    time = 0.0 if post.time is None else moments.latest(post.time)
    sites = tuple(mention.value for mention in places) or ((site,) if site else ())
    when = _instant(clocks, site, post.time, schema.window)
    return Report(
        time, post.id, sites, site, located, felt, *when, tuple(sizes.items()), bool(cued), AFTERSHOCK in post.signs
    )


def _site(places: list[Mention], schema: Schema) -> tuple[Site | None, bool, bool]:
    """The first place that a cue puts the event at, else the first of the others; and whether `located` and `felt`.

    This goes by one post's cues alone, as the CRF needs an event's posts and they are yet to be found.
    """
    own = [mention for mention in places if not (mention.cue and schema.slots[mention.cue].multiple)]
    cued = [mention for mention in own if mention.cue]
    ranked: list[Site] = [mention.value for mention in (*cued, *own)] or [mention.value for mention in places]
    inside = [site for site in ranked if site.country == ranked[0].country]
    return max(inside, key=lambda site: PLACE_KINDS.index(site.kind)), bool(cued) or not own, not own


def _authors_site(record: Record) -> tuple[Site | None, bool, bool]:
    location = record.get("location")
    if not location or location.get("source") in ("profile", "mention"):
        return None, False, False
    return (
        Site._make(map(location.get, Site._fields))._replace(name=location.get("name") or "", kind="city"),
        True,
        True,
    )


def _instant(
    clocks: list[moments.Clock], site: Site | None, written: float | None, window: float
) -> tuple[float | None, float, bool]:
    for clock in sorted(clocks, key=lambda clock: (clock.counted, clock.instant is None)):
        instant = clock.resolve(site.zone if site else None, written)
        if (
            instant is not None
            and written is not None
            and -moments.SKEW <= (age := moments.latest(written) - instant) <= window
        ):
            if not clock.counted and clock.local % _ROUND == 0 and age > _FRESH:
                return instant, _ROUND, True
            return instant, _SLACK[clock.counted], clock.instant is not None or age <= _FRESH
    return None, 0, False
