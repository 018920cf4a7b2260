"""Sorting reports into events by place, time and size, with no knowledge base.

Reports are taken in the order in which they were written. Each joins the open event that explains it best, founds a
new one if it has the facts to, or is left alone.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterable, Sequence
from hashlib import blake2s
from itertools import chain, islice
from math import exp

from stfilters.events import moments
from stfilters.events.grouping.reports import Report, When, Where
from stfilters.events.moments import HOUR
from stfilters.events.posts import Site, distance
from stfilters.events.schema import Schema
from stfilters.scoring.similarity import DAY
from stfilters.text.forms import fold

# How many of the most recently active events are tried, in the report's countries and elsewhere. This bounds the
# cost of a report.
_NEARBY, _ELSEWHERE, _MOST_COUNTRIES = 40, 8, 5
# In a busy stream some post always fits, so even an event that is still talked about ends after this many windows.
_MOST_WINDOWS = 3
# A report with no place of its own joins only an event that is being talked about, and far more than any other.
_LIVELY = 12 * HOUR
_DOMINANT = 3
# Tremors cross borders: a fresh event of the same size is the same one, up to this many times the schema's radius.
_FARTHEST = 4
# Among several events in one place, a sized report that none pulls on this much is about yet another.
_LEAST_PULL = 0.3
_FAMOUS = 20  # reports, from which on an event keeps such reports all the same
# In `Slot.steps`: the most by which equal sizes differ, and the misfit that is assumed where a size is unknown.
_SAME_SIZE, _UNKNOWN_MISFIT = 0.4, 0.5
# For how long an event takes in reports from a neighbouring country: those of its size, and those that give none.
_ABROAD_WITH_SIZE, _ABROAD_WITHOUT = 48 * HOUR, 6 * HOUR
# "Earthquake!" comes minutes before the first report that says where. So many such reports wait, for so long.
_MOST_WAITING, _LONGEST_WAIT = 1000, HOUR


class Event:
    """What the reports so far say of one event."""

    def __init__(self, event_id: str, founder: Report) -> None:
        self.id = event_id
        self.first = self.last = founder.time  # when its first and last reports were written
        self.site: Site | None = None
        self.instant: float | None = None
        self.reports = 0
        self.sizes: dict[str, float] = {}  # the commonest value of each slot that distinguishes events
        self._size_counts: Counter[tuple[str, float]] = Counter()

    def add(self, report: Report) -> None:
        if self.instant is None and report.when and self.could_be_at(report.when):
            self.instant = report.when.instant
        self.first, self.last = min(self.first, report.time), max(self.last, report.time)
        self.reports += 1
        if report.where and self._is_placed_better_by(report.where):
            self.site = report.where.site
        for slot, size in report.sizes:
            self._size_counts[slot, size] += 1
            if self._size_counts[slot, size] > self._size_counts[slot, self.sizes.setdefault(slot, size)]:
                self.sizes[slot] = size

    @property
    def country(self) -> str | None:
        return self.site.country if self.site else None

    def could_be_at(self, when: When) -> bool:
        if self.instant is None:
            return self.first - DAY < when.instant <= self.first + moments.SKEW
        return abs(self.instant - when.instant) <= when.slack

    def _is_placed_better_by(self, where: Where) -> bool:
        """The first place stands, unless it is a whole country and this one is said to be the event's in it."""
        return not self.site or (self.site.kind == "country" and where.located and where.site.country == self.country)


class Grouper:
    """Holds the open events, so that it can be given one batch after another. No new one gets a `taken` id."""

    def __init__(self, schema: Schema, taken: Container[str] = ()) -> None:
        self._schema = schema
        self._taken = taken
        # Both are in the order of the events' last reports.
        self._events: dict[str, Event] = {}
        self._by_country: dict[str | None, dict[str, Event]] = defaultdict(dict)

    def assign(self, reports: Sequence[Report]) -> list[str | None]:
        """The event of each report. The order of the reports makes no difference."""
        assigned: list[str | None] = [None] * len(reports)
        waiting: deque[int] = deque(maxlen=_MOST_WAITING)
        for at in sorted(range(len(reports)), key=lambda at: reports[at].order):
            report = reports[at]
            if event := self._explaining(report):
                assigned[at] = self._join(event, report)
            elif report.sizes or (report.where and (report.where.located or report.factual)):
                event = Event(self._name(report), report)
                assigned[at] = self._join(event, report)
                while waiting and report.time - (early := reports[waiting[-1]]).time <= _LONGEST_WAIT:
                    before = waiting.pop()
                    if self._explaining(early) is event:
                        assigned[before] = self._join(event, early)
            else:
                waiting.append(at)
        return assigned

    def restore(self, assigned: Iterable[tuple[str, Report]]) -> None:
        """Reopen the events of an earlier run."""
        for event_id, report in sorted(assigned, key=lambda pair: pair[1].order):
            self._join(self._events.get(event_id) or Event(event_id, report), report)

    def close(self, event_id: str) -> None:
        if event := self._events.pop(event_id, None):
            self._by_country[event.country].pop(event_id)

    def _join(self, event: Event, report: Report) -> str:
        self.close(event.id)
        event.add(report)
        self._events[event.id] = self._by_country[event.country][event.id] = event
        return event.id

    def _name(self, founder: Report) -> str:
        """From the first report alone, so that it is the same in a rerun and stays the same as the event grows."""
        happened = founder.when.instant if founder.when else founder.time
        day = moments.date_of(happened).replace("-", "") if founder.time else "undated"
        place = re.sub(r"[^a-z0-9]+", "-", fold(founder.where.site.name)).strip("-") if founder.where else ""
        digest = blake2s(f"{founder.id} {founder.time}".encode(), digest_size=3).hexdigest()
        name = "-".join(filter(None, [self._schema.name, day, place, digest]))
        # Another post with the same id, time and place has founded an event, and only the text tells them apart.
        return f"{name}-{founder.key % 2**32:08x}" if name in self._events or name in self._taken else name

    def _explaining(self, report: Report) -> Event | None:
        """The event at the instant that the report states, or else the one that pulls on it most, if enough."""
        if not (events := self._candidates(report)):
            return None
        rivals = events
        if when := report.when:
            timely = [event for event in events if event.could_be_at(when)]
            if gaps := {event: abs(event.instant - when.instant) for event in timely if event.instant is not None}:
                return min(gaps, key=gaps.__getitem__)
            if report.sizes and when.firm:
                rivals = timely
        statures = self._statures(events)
        pulls = {event: pull for event in rivals if (pull := self._pull(event, report, statures[event]))}
        if not pulls:
            return None
        best, *others = sorted(pulls, key=pulls.__getitem__, reverse=True)
        if report.sizes and statures[best] < 1 and best.reports < _FAMOUS and pulls[best] < _LEAST_PULL:
            return None
        if not report.where and others and pulls[best] < _DOMINANT * pulls[others[0]]:
            return None
        return best

    def _candidates(self, report: Report) -> list[Event]:
        countries = islice(dict.fromkeys(site.country for site in report.sites), _MOST_COUNTRIES)
        nearby = [islice(reversed(self._by_country[country].values()), _NEARBY) for country in countries]
        window = self._schema.window
        return [
            event
            for event in dict.fromkeys(chain(*nearby, islice(reversed(self._events.values()), _ELSEWHERE)))
            if event.first - HOUR <= report.time <= min(event.last + window, event.first + _MOST_WINDOWS * window)
            and self._is_near(event, report)
        ]

    def _is_near(self, event: Event, report: Report) -> bool:
        where = report.where
        if not where or not event.site:
            if report.sizes and event.sizes:
                return self._misfit(event, report) <= _SAME_SIZE
            return report.time - event.last <= _LIVELY or report.factual
        if not where.located and any(site.kind == "country" and site.country == event.country for site in report.sites):
            return True
        radii = distance(where.site, event.site) / self._schema.radius
        kinds = (where.site.kind, event.site.kind)
        if "country" not in kinds:
            if where.felt or not where.located:
                return radii <= _FARTHEST
            return radii <= (2 if "region" in kinds else 1)
        if radii <= 1 or where.site.country == event.country:
            return True
        # A country's own point says little about how near its border is.
        if radii > _FARTHEST:
            return False
        age = report.time - event.first
        if not report.sizes:
            return age <= _ABROAD_WITHOUT
        return age <= _ABROAD_WITH_SIZE and self._misfit(event, report) <= _SAME_SIZE

    def _misfit(self, event: Event, report: Report) -> float:
        return max(report.misfits(event.sizes, self._schema), default=_UNKNOWN_MISFIT)

    def _statures(self, events: list[Event]) -> dict[Event, float]:
        """1 for the largest of the events, and less for those that are smaller."""
        largest = dict(sorted(size for event in events for size in event.sizes.items()))  # The last for a slot stays.
        slots = self._schema.slots
        return {e: exp(-sum(slots[slot].steps(size, largest[slot]) for slot, size in e.sizes.items())) for e in events}

    def _pull(self, event: Event, report: Report, stature: float) -> float:
        """Roughly how many reports like this one the event draws in an hour."""
        hours = abs(report.time - event.first) / HOUR
        if not report.sizes:
            # Talk that gives no size is about the large event that most talk is about, for days.
            return float(stature * event.reports**1.5 / (hours + 3))
        misfit = self._misfit(event, report)
        return 0.0 if misfit > 1 else event.reports / (hours + 0.1) * exp(-3 * misfit**2)
