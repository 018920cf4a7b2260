"""Giving each record of a stream the id of the event that it reports."""

from collections.abc import Iterable, Iterator

from stfilters.events.grouping.expiry import Calendar
from stfilters.events.grouping.intake import GROUPED, Intake
from stfilters.events.grouping.linking import Link, Linker
from stfilters.events.grouping.reports import Report, report_of
from stfilters.events.grouping.state import State
from stfilters.events.schema import Schema
from stfilters.events.spool import RecordSpool
from stfilters.records import Record, is_error_record


class Assigner:
    """Finds the events itself, or with a `linker` takes those of a knowledge base."""

    def __init__(self, schema: Schema, linker: Linker | None = None, state: State | None = None) -> None:
        self._linker = linker
        self._state = state
        self._intake = Intake(schema, state)
        self._calendar = Calendar(self._intake, self._intake.resume())

    def assign(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records in their order, once all have been read. Only the reports of events are held in memory."""
        waiting = RecordSpool()
        reports: dict[int, Report] = {}  # by the position of their records
        for at, record in enumerate(records):
            if not is_error_record(record) and (report := self._prepare(record)):
                reports[at] = report
            waiting.add(record)
        links = {at: link for at, link in zip(reports, self._links(list(reports.values())), strict=True) if link}
        for at, record in enumerate(waiting):
            if link := links.get(at):
                record["aftershock_of" if link.aftershock else "event_id"] = link.event_id
                if self._state:
                    self._state.keep(record, link.event_id, grouped=True)
            yield record
        for event_id in self._calendar.advance([(link.event_id, reports[at].time) for at, link in links.items()]):
            if self._state:
                self._state.close(event_id)

    def _prepare(self, record: Record) -> Report | None:
        """Clear the record of any event but one that an earlier run gave it. Returns its report, if it needs one."""
        if GROUPED not in (steps := record.setdefault("steps", [])):
            steps.append(GROUPED)
        state = self._state
        record["event_id"] = state.event_of(record) or state.past_event_of(record) if state else None
        record.pop("aftershock_of", None)
        if record["event_id"] or not (post := self._intake.naming_post(record)):
            return None
        return report_of(record, post, self._intake.schema)

    def _links(self, reports: list[Report]) -> list[Link | None]:
        if self._linker:
            return self._linker.link(reports)
        return [Link(event_id) if event_id else None for event_id in self._intake.assign(reports)]
