"""Linking reports to the events of a knowledge base by place and time (Diamonds section 2.1)."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import cache
from math import inf
from typing import NamedTuple

from stfilters.errors import StfiltersError
from stfilters.events import moments
from stfilters.events.grouping.reports import Report
from stfilters.events.knowledge_base import Facts
from stfilters.events.posts import Site
from stfilters.events.schema import Schema, Slot
from stfilters.scoring.names import namesakes
from stfilters.scoring.similarity import DAY, PLACE_KINDS, canonical, equivalent, event_locator


class Link(NamedTuple):
    """A report of the event itself, or with `aftershock`, of something at its place but at another time."""

    event_id: str
    aftershock: bool = False


class _Fit(NamedTuple):
    """How well a known event fits a report. More is better, and the earlier fields decide."""

    same: bool  # whether the report can be of the event itself
    on_time: bool  # whether it states the event's instant
    by_instant: float
    by_size: float
    by_place: int
    start: float
    event_id: str


class _Known:
    """One event of the knowledge base."""

    def __init__(self, event_id: str, facts: Facts, schema: Schema) -> None:
        date, time = schema.single("date"), schema.single("time")
        if not date or date.name not in facts:
            raise StfiltersError(f"knowledge base, event {event_id}: no date; posts are linked by date and place")
        self.id = event_id
        self.sizes = {name: values[0] for name, values in facts.items() if schema.slots[name].distinguishes is not None}
        midnight = moments.seconds(facts[date.name][0])
        clock = canonical(time.slot_type, facts[time.name][0]) if time and time.name in facts else None
        self.instant = None if clock is None else midnight + float(clock)
        # A bare date may be a local one, so the paper starts a day early.
        self.start = midnight - DAY if self.instant is None else self.instant - moments.SKEW
        self.end = (midnight + DAY if self.instant is None else self.instant) + schema.window
        slots = [schema.slots[name] for name in facts if schema.slots[name].type in PLACE_KINDS]
        self._places = [(slot, place) for slot in slots for place in facts[slot.name]]
        if not self._places:
            raise StfiltersError(f"knowledge base, event {event_id}: no place; posts are linked by date and place")
        self._locate = event_locator(facts, schema.slot_types)
        self.closeness = cache(self._closeness)

    def _closeness(self, site: Site) -> int:
        """0 if the site is none of the event's places and lies in none; else more, the finer that place."""
        matching = [slot for slot, place in self._places if self._lies_in(site, slot, place)]
        return max((1 if slot.multiple else 2 + PLACE_KINDS.index(slot.type) for slot in matching), default=0)

    def _lies_in(self, site: Site, slot: Slot, place: str) -> bool:
        if slot.type == "country":
            return any(
                known.kind == "country" and known.country == site.country for known in namesakes(place, "country")
            )
        return any(equivalent(slot.slot_type, name, place, self._locate) for name in (site.name, site.admin1) if name)


class Linker:
    """With `cut`, all posts from an event's first aftershock on are set aside, as in the paper; else only its own."""

    def __init__(self, events: Mapping[str, Facts], schema: Schema, cut: bool = False) -> None:
        self._schema = schema
        self._cut = cut
        self._events = sorted((_Known(*event, schema) for event in events.items()), key=lambda known: known.start)
        self._starts = [known.start for known in self._events]

    def link(self, reports: Sequence[Report]) -> list[Link | None]:
        links = list(map(self._link, reports))
        if not self._cut:
            return links
        ends: dict[str, float] = {}
        for link, report in zip(links, reports, strict=True):
            if link and link.aftershock:
                ends[link.event_id] = min(report.time, ends.get(link.event_id, report.time))
        return [
            link and Link(link.event_id, aftershock=report.time >= ends.get(link.event_id, inf))
            for link, report in zip(links, reports, strict=True)
        ]

    def _link(self, report: Report) -> Link | None:
        # An event with no time of day lasts for two days and the window.
        earliest = bisect_left(self._starts, report.time - self._schema.window - 2 * DAY)
        fits = [
            self._fit(known, report, closeness)
            for known in self._events[earliest : bisect_right(self._starts, report.time)]
            if report.time <= known.end and (closeness := max(map(known.closeness, report.sites), default=0))
        ]
        if not fits:
            return None
        best = max(fits)
        return Link(best.event_id, aftershock=not best.same)

    def _fit(self, known: _Known, report: Report, closeness: int) -> _Fit:
        misfits = report.misfits(known.sizes, self._schema)
        if report.when and known.instant is not None:
            gap = abs(report.when.instant - known.instant)
            same = on_time = gap <= report.when.slack
        else:
            gap, on_time = 0, False
            # First estimates can be far off, so it takes two steps to set a post aside for its size alone.
            same = not report.aftershock and max(misfits, default=0) <= 2
        # A post that gives no size is about the largest event.
        size = -round(max(misfits)) if misfits else max(known.sizes.values(), default=0)
        return _Fit(same, on_time, -gap, size, closeness, known.start, known.id)
