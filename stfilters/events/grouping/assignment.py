"""Giving each record of a stream the id of the event that it reports."""

from collections.abc import Iterable, Iterator

from stfilters.events.grouping.expiry import Calendar
from stfilters.events.grouping.intake import GROUPED, Intake
from stfilters.events.grouping.linking import Link, Linker
from stfilters.events.grouping.reports import Report
from stfilters.events.grouping.state import State
from stfilters.events.schema import Schema
from stfilters.events.spool import RECORDS_IN_MEMORY, Spool
from stfilters.records import Record, is_error_record


class Assigner:
    """Finds the events itself, or with a `linker` takes those of a knowledge base."""

    def __init__(self, schema: Schema, linker: Linker | None = None, state: State | None = None) -> None:
        self._linker = linker
        self._intake = Intake(schema, state)
        self._calendar = Calendar(self._intake, self._intake.resume())

    def assign(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records in their order, once all have been read. Only the reports of events are held in memory."""
        waiting: Spool[tuple[Record, bool]] = Spool(RECORDS_IN_MEMORY)
        reports: list[Report] = []
        state = self._intake.state
        for record in records:
            pair = None
            if not is_error_record(record):
                steps = record.setdefault("steps", [])
                record["event_id"] = state.event_of(record) if state else None
                record.pop("aftershock_of", None)
                steps += [GROUPED] * (GROUPED not in steps)
                if not record["event_id"] and (pair := self._intake.report(record)):
                    reports.append(pair[1])
            waiting.add((record, pair is not None))
        links = self._links(reports)
        pending = iter(links)
        for record, is_report in waiting.items():
            if is_report and (link := next(pending)):
                record["aftershock_of" if link.aftershock else "event_id"] = link.event_id
                if state:
                    state.keep(record, link.event_id, grouped=True)
            yield record
        dated = [(link.event_id, report.time) for link, report in zip(links, reports, strict=True) if link]
        self._calendar.advance(dated)

    def _links(self, reports: list[Report]) -> list[Link | None]:
        if self._linker:
            return self._linker.link(reports)
        return [Link(event_id) if event_id else None for event_id in self._intake.assign(reports)]
