"""Sorting reports into events by place, time and size, with no knowledge base.

Reports are taken in the order in which they were written. Each joins the open event that explains it best, founds a
new one if it has the facts to, or is left alone.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from hashlib import blake2s
from itertools import chain, islice
from math import exp

from stfilters.events import moments
from stfilters.events.grouping.reports import Report
from stfilters.events.moments import HOUR
from stfilters.events.posts import Site, distance
from stfilters.events.schema import Schema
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
_SAME_SIZE = 0.4  # in `Slot.steps`
_FAMOUS = 20  # reports


class Event:
    """What the reports so far say of one event."""

    def __init__(self, event_id: str, founder: Report) -> None:
        self.id = event_id
        self.first = self.last = founder.time
        self.site: Site | None = None
        self.instant: float | None = None
        self.reports = 0
        self.sizes: dict[str, float] = {}  # the commonest value of each slot that distinguishes events
        self._size_counts: Counter[tuple[str, float]] = Counter()

    def add(self, report: Report) -> None:
        if self.instant is None and self.could_be_at(report):
            self.instant = report.instant
        self.first, self.last = min(self.first, report.time), max(self.last, report.time)
        self.reports += 1
        site = report.site
        if site and (
            not self.site or (self.site.kind == "country" and report.located and site.country == self.site.country)
        ):
            self.site = site
        for slot, size in report.sizes:
            self._size_counts[slot, size] += 1
            if self._size_counts[slot, size] > self._size_counts[slot, self.sizes.setdefault(slot, size)]:
                self.sizes[slot] = size

    def could_be_at(self, report: Report) -> bool:
        """Whether the event can have happened when the report says."""
        if report.instant is None:
            return False
        if self.instant is None:
            return self.first - 24 * HOUR < report.instant <= self.first + moments.SKEW
        return abs(self.instant - report.instant) <= report.slack


class Grouper:
    """Holds the open events, so that it can be given one batch after another."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        # Both are in the order of the events' last reports.
        self._events: dict[str, Event] = {}
        self._by_country: dict[str | None, dict[str, Event]] = defaultdict(dict)

    def assign(self, reports: Sequence[Report]) -> list[str | None]:
        """The event of each report. The order of the reports makes no difference."""
        assigned: list[str | None] = [None] * len(reports)
        # "Earthquake!" comes minutes before the first report that says where.
        waiting: deque[int] = deque(maxlen=1000)
        for at in sorted(range(len(reports)), key=lambda at: reports[at][:2]):
            report = reports[at]
            if event := self._explaining(report):
                assigned[at] = self._join(event, report)
            elif report.located or report.sizes or (report.site and report.factual):
                event = Event(self._name(report), report)
                assigned[at] = self._join(self._events.get(event.id, event), report)
                while waiting and report.time - (early := reports[waiting[-1]]).time <= HOUR:
                    before = waiting.pop()
                    if self._explaining(early) is event:
                        assigned[before] = self._join(event, early)
            else:
                waiting.append(at)
        return assigned

    def restore(self, assigned: Iterable[tuple[str, Report]]) -> None:
        """Reopen the events of an earlier run."""
        for event_id, report in sorted(assigned, key=lambda pair: pair[1][:2]):
            self._join(self._events.get(event_id) or Event(event_id, report), report)

    def close(self, event_id: str) -> None:
        if event := self._events.pop(event_id, None):
            self._by_country[event.site and event.site.country].pop(event_id)

    def _join(self, event: Event, report: Report) -> str:
        self.close(event.id)
        event.add(report)
        self._events[event.id] = self._by_country[event.site and event.site.country][event.id] = event
        return event.id

    def _name(self, founder: Report) -> str:
        """From the first report alone, so that it is the same in a rerun and stays the same as the event grows."""
        day = moments.iso(founder.instant or founder.time)[:10].replace("-", "") if founder.time else "undated"
        place = re.sub(r"[^a-z0-9]+", "-", fold(founder.site.name)).strip("-") if founder.site else ""
        digest = blake2s(f"{founder.id} {founder.time}".encode(), digest_size=3).hexdigest()
        return "-".join(filter(None, [self._schema.name, day, place, digest]))

    def _explaining(self, report: Report) -> Event | None:
        events = self._candidates(report)
        if (instant := report.instant) is not None:
            gaps = {e: abs(e.instant - instant) for e in events if e.instant is not None and e.could_be_at(report)}
            if gaps:
                return min(gaps, key=gaps.__getitem__)
        statures = self._statures(events)
        if report.sizes and report.firm:
            events = [event for event in events if event.could_be_at(report)]
        pulls = {event: pull for event in events if (pull := self._pull(event, report, statures[event]))}
        if not pulls:
            return None
        best, *others = sorted(pulls, key=pulls.__getitem__, reverse=True)
        if report.sizes and statures[best] < 1 and best.reports < _FAMOUS and pulls[best] < _LEAST_PULL:
            return None
        if not report.site and others and pulls[best] < _DOMINANT * pulls[others[0]]:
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
        same_size = self._misfit(event, report) <= _SAME_SIZE
        lively = report.time - event.last <= _LIVELY
        if not report.site or not event.site:
            return same_size if report.sizes and event.sizes else lively or report.factual
        apart = distance(report.site, event.site) / self._schema.radius
        kinds = (report.site.kind, event.site.kind)
        if not report.located and any(
            site.kind == "country" and site.country == event.site.country for site in report.sites
        ):
            return True
        if "country" not in kinds:
            exact = report.located and not report.felt
            return apart <= (_FARTHEST if not exact else 2 if "region" in kinds else 1)
        if apart <= 1 or report.site.country == event.site.country:
            return True
        # A country's own point says little about how near its border is.
        age = report.time - event.first
        return apart <= _FARTHEST and (age <= 48 * HOUR if same_size else age <= 6 * HOUR and not report.sizes)

    def _misfit(self, event: Event, report: Report) -> float:
        """How far the report's sizes are from the event's, in `Slot.steps`; a half if either has none."""
        slots = self._schema.slots
        gaps = [slots[slot].steps(size, event.sizes[slot]) for slot, size in report.sizes if slot in event.sizes]
        return max(gaps, default=0.5)

    def _statures(self, events: list[Event]) -> dict[Event, float]:
        """1 for the largest of the events, and less for those that are smaller."""
        largest = dict(sorted(size for event in events for size in event.sizes.items()))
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
