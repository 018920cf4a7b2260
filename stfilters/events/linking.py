"""Linking reports to the events of a knowledge base by place and time (Diamonds section 2.1)."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from math import inf
from operator import attrgetter, itemgetter
from typing import NamedTuple

from stfilters.errors import StfiltersError
from stfilters.events import moments
from stfilters.events.knowledge_base import Facts
from stfilters.events.reports import Report, Reporter
from stfilters.events.schema import Schema, Slot
from stfilters.events.spool import RecordSpool
from stfilters.events.tracking import cleared, with_kind
from stfilters.records import Record, is_error_record
from stfilters.scoring.similarity import DAY, PLACE_KINDS, SlotType, canonical, event_locator, namesakes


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
        self.places = [(slot, place) for slot in slots for place in facts[slot.name]]
        if not self.places:
            raise StfiltersError(f"knowledge base, event {event_id}: no place; posts are linked by date and place")
        self.locate = event_locator(facts, schema.slot_types)


_START, _END, _INSTANT = attrgetter("start"), attrgetter("end"), attrgetter("instant")


class _Group:
    """Events that are equally close to some place, have sizes for the same slots, and all have an instant or none.

    It is halved by size as far as a search needs, so that a report is compared with few of them.
    """

    def __init__(self, events: list[_Known], closeness: int) -> None:
        self._events = sorted(events, key=attrgetter("start", "id"))
        self.closeness = closeness
        sizes = {slot: [known.sizes[slot] for known in events] for slot in events[0].sizes}
        self._ranges = {slot: (min(values), max(values)) for slot, values in sizes.items()}

    @cached_property
    def halves(self) -> list["_Group"]:
        events = sorted(self._events, key=lambda known: [known.sizes[slot] for slot in self._ranges])
        middle = len(events) // 2
        return [_Group(half, self.closeness) for half in (events[:middle], events[middle:])]

    def best_sizes(self, report: Report) -> dict[str, float]:
        """No event of the group has sizes that fit the report better than these."""
        stated = dict(report.sizes)
        return {slot: min(max(stated.get(slot, inf), least), most) for slot, (least, most) in self._ranges.items()}

    def timeliest(self, report: Report) -> list[_Known]:
        """Of the events that were under way: the nearest on each side of the report's instant, or else the latest."""
        events = self._events
        first, stop = bisect_left(events, report.time, key=_END), bisect_right(events, report.time, key=_START)
        ends = [stop]
        if report.when and events[0].instant is not None:
            ends = [after := bisect_right(events, report.when.instant, first, stop, key=_INSTANT)]
            if after < stop:
                ends.append(bisect_right(events, events[after].start, after, stop, key=_START))
        return [events[end - 1] for end in ends if first < end <= stop]


class _Places:
    """The known events by the places that they have."""

    def __init__(self, events: Iterable[_Known]) -> None:
        # By a slot's type, and a country's code or another place's name or point.
        self._events: dict[tuple[str, Hashable], list[tuple[_Known, Slot]]] = defaultdict(list)
        for known in events:
            for slot, place in known.places:
                keys: Iterable[Hashable]
                if slot.type == "country":
                    keys = {found.country for found in namesakes(place, "country") if found.kind == "country"}
                else:
                    keys = {canonical(slot.slot_type, place), known.locate(str(place), slot.type)}
                for key in keys:
                    self._events[slot.type, key].append((known, slot))
        self._groups = cache(self._find_groups)

    def groups(self, report: Report) -> set[_Group]:
        """Those of the events with a place that the report names, or that holds one which it names."""
        places = {("country", site.country) for site in report.sites}
        names = {name for site in report.sites for name in (site.name, site.admin1) if name}
        places |= {(kind, name) for name in names for kind in ("region", "city")}
        return {group for place in places for group in self._groups(*place)}

    def _find_groups(self, kind: str, name: str | None) -> list[_Group]:
        members: dict[tuple[int, bool, frozenset[str]], set[_Known]] = defaultdict(set)
        for known, slot in self._having(kind, name):
            closeness = 1 if slot.multiple else 2 + PLACE_KINDS.index(kind)  # more, the finer the place
            members[closeness, known.instant is None, frozenset(known.sizes)].add(known)
        return [_Group(list(events), closeness) for (closeness, *_), events in members.items()]

    def _having(self, kind: str, name: str | None) -> Iterator[tuple[_Known, Slot]]:
        """As `similarity.equivalent` has it: the same name, or one that in this event means the same point."""
        if kind == "country" or name is None:
            yield from self._events.get((kind, name), ())
            return
        yield from self._events.get((kind, canonical(SlotType(kind), name)), ())
        for point in {(place.lat, place.lon) for place in namesakes(name, kind)}:
            yield from (pair for pair in self._events.get((kind, point), ()) if pair[0].locate(name, kind) == point)


class Linker:
    """With `cut`, all posts from an event's first aftershock on are set aside, as in the paper; else only its own."""

    def __init__(self, events: Mapping[str, Facts], schema: Schema, cut: bool = False) -> None:
        self._schema = schema
        self.kind = schema.name
        self._cut = cut
        self._places = _Places(_Known(*event, schema) for event in events.items())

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
        """Branch and bound: take the group that could hold the best fit, and halve it unless it is seen to."""
        hopes = list(self._hopes(self._places.groups(report), report))
        while hopes:
            hopes.sort(key=itemgetter(0))
            hope, known, group = hopes.pop()
            if hope == self._fit(known, known.sizes, report, group.closeness):
                return Link(known.id, aftershock=not hope.same)
            hopes += self._hopes(group.halves, report)
        return None

    def _hopes(self, groups: Iterable[_Group], report: Report) -> Iterator[tuple[_Fit, _Known, _Group]]:
        """For each group, how well its timeliest event would fit if it had the group's best sizes."""
        for group in groups:
            sizes = group.best_sizes(report)
            fits = [(self._fit(known, sizes, report, group.closeness), known) for known in group.timeliest(report)]
            if fits:
                yield *max(fits, key=itemgetter(0)), group

    def _fit(self, known: _Known, sizes: Mapping[str, float], report: Report, closeness: int) -> _Fit:
        misfits = report.misfits(sizes, self._schema)
        if report.when and known.instant is not None:
            gap = abs(report.when.instant - known.instant)
            same = on_time = gap <= report.when.slack
        else:
            gap, on_time = 0, False
            # First estimates can be far off, so it takes two steps to set a post aside for its size alone.
            same = not report.aftershock and max(misfits, default=0) <= 2
        # A post that gives no size is about the largest event.
        size = -round(max(misfits)) if misfits else max(sizes.values(), default=0)
        return _Fit(same, on_time, -gap, size, closeness, known.start, known.id)


def linked(batches: Iterable[Sequence[Record]], linker: Linker, reporter: Reporter) -> Iterator[Record]:
    """The records in their order, each with the id of its known event, once all have been read."""
    waiting = RecordSpool()
    reports: dict[int, Report] = {}  # by the position of their records
    for at, record in enumerate(chain.from_iterable(batches)):
        if not is_error_record(record):
            found = reporter.read(cleared(record))
            with_kind(record, found)
            if report := next((report for report in found if linker.kind in report.kinds), None):
                reports[at] = report._replace(text="", words=(), claims=())
        waiting.add(record)
    links = dict(zip(reports, linker.link(list(reports.values())), strict=True))
    for at, record in enumerate(waiting):
        if link := links.get(at):
            record["aftershock_of" if link.aftershock else "event_id"] = link.event_id
        yield record
