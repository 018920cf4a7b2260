"""Following a stream: each report goes to its incident, and the templates that change come out."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from heapq import heappop, heappush
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import orjson

from stfilters.events import credence, grouping, templates
from stfilters.events.incident import Incident, founded_by
from stfilters.events.moments import HOUR
from stfilters.events.reports import Report, Reporter, number_for
from stfilters.events.schema import Kinds, Schema, load_schema
from stfilters.events.slot_model import TemplateModel
from stfilters.events.spool import RecordSpool, in_order
from stfilters.events.store import Store, open_store
from stfilters.records import Record, event_id_of, is_error_record, post_key

NEEDS = ("tokenize", "tag-time", "ground")
GROUPED = "group-events"  # among a record's `steps`: that it has no event is then a result, not a gap
MIN_CONFIDENCE = 0.5

# "Earthquake!" comes minutes before the first report that says where. So many such reports wait, for so long.
_MOST_WAITING, _LONGEST_WAIT = 200, 2 * HOUR
# A new incident has this long to show that it is one of its own, before it is compared with the larger ones.
_PROBATION = 6 * HOUR
_COPIED_WITHIN = 30 * 24 * HOUR
_KEPT_FIELDS = ("id", "lang", "text", "created_at", "written_at", "tokens", "offsets", "spans", "location")


class Wanted(NamedTuple):
    """Which incidents are written, and how."""

    schema: Schema | None = None  # only this kind
    model: TemplateModel | None = None  # for that kind
    stated_only: bool = False
    min_confidence: float = MIN_CONFIDENCE


def wanted_by(
    schema: str | Path | None = None,
    model: Path | None = None,
    stated_only: bool = False,
    min_confidence: float = MIN_CONFIDENCE,
) -> Wanted:
    """From the options of `extract-event`. A model brings its own schema."""
    loaded = load_schema(schema) if schema else None
    trained = TemplateModel.load(model, loaded) if model else None
    return Wanted(trained.schema if trained else loaded, trained, stated_only, min_confidence)


class Tracker:
    def __init__(self, store: Store, reporter: Reporter, wanted: Wanted) -> None:
        self._store = store
        self._reporter = reporter
        self._kinds = reporter.kinds
        self._wanted = wanted
        self.needs_annotation = reporter.needs_annotation
        self._touched: set[str] = set()  # the incidents that have had posts since their templates were last written
        self._unsettled: set[str] = set()  # those that have had news since they were last compared with others
        self._due: list[tuple[float, str]] = []  # a heap of when to compare them
        self._waiting: dict[str, deque[Report]] = defaultdict(lambda: deque(maxlen=_MOST_WAITING))
        self._given_kinds: dict[str, Counter[str]] = defaultdict(Counter)
        self._retracted: list[Record] = []

    def extract(self, batches: Iterable[Sequence[Record]]) -> Iterator[Record]:
        """Error records as they come, and the templates once all posts have been read, in the order of their ids."""
        errors: list[Record] = []
        reports = in_order(self._reports(batches, errors))
        for post in reports:
            self.add(post)
        yield from errors
        yield from self.finish(also_unchanged=True)

    def follow(self, batch: Sequence[Record]) -> Iterator[Record]:
        """A template whenever a post changes one of its slots, and at the end of the batch if anything else has changed."""
        errors: list[Record] = []
        for post in in_order(self._reports([batch], errors)):
            for incident in self.add(post):
                if any(report.claims for report in post) or incident.witnesses.bit_count() <= 2:
                    yield from self._written(incident, "slots")
        yield from errors
        yield from self._templates(also_unchanged=False)

    def finish(self, also_unchanged: bool = False) -> Iterator[Record]:
        """Once the input has ended, nothing more can tell one incident from another."""
        self.settle_all()
        return self._templates(also_unchanged)

    def assign(self, batches: Iterable[Sequence[Record]], is_all: bool) -> Iterator[Record]:
        """The records in their order, each with the `event_id` of its incident, once all have been read."""
        waiting = RecordSpool()

        def posts() -> Iterator[list[Report]]:
            for batch in batches:
                sound = [cleared(record) for record in batch if not is_error_record(record)]
                yield from filter(None, map(self._reporter.read, sound))
                for record in batch:
                    waiting.add(record)

        for post in in_order(posts()):
            self.add(post)
        if is_all:
            self.settle_all()
        verdicts: dict[str, str | None] = {}
        for record in waiting:
            if not is_error_record(record) and (counted := self._store.event_of(post_key(record))):
                if counted not in verdicts:
                    self._store.make_room()
                    incident = self._store.get(counted)
                    verdicts[counted] = incident.id if incident and self._template(incident) else None
                record["event_id"] = verdicts[counted]
            yield record

    def commit(self) -> None:
        self._store.commit()

    def _reports(self, batches: Iterable[Sequence[Record]], errors: list[Record]) -> Iterator[list[Report]]:
        for batch in batches:
            errors += filter(is_error_record, batch)
            posts = [r for r in batch if not is_error_record(r) and (GROUPED not in r["steps"] or event_id_of(r))]
            for record in posts:
                if reports := self._reporter.read(record):
                    yield self.prepared(record, reports)

    def prepared(self, record: Record, reports: list[Report]) -> list[Report]:
        if event_id := reports[0].event_id:
            self._given_kinds[event_id].update(report.kinds[0] for report in reports if report.kinds)
        if self._wanted.model and "spans" in record:  # Its CRF reads all of an incident's posts together.
            kept = orjson.dumps({field: record[field] for field in _KEPT_FIELDS if field in record})
            return [report._replace(record=bytes(memoryview(kept))) for report in reports]
        return reports

    def add(self, reports: list[Report]) -> list[Incident]:
        """Count one post. Posts should come oldest first. Returns the incidents that it had news for."""
        store, main = self._store, reports[0]
        store.make_room()
        while self._due and self._due[0][0] <= main.time:
            self._settle(heappop(self._due)[1])
        # The same post may have been given to two events.
        salt = number_for(main.event_id) if main.event_id else 0
        key, witness = main.key ^ salt, main.witness ^ salt
        if counted := store.event_of(key):
            self._touched.add(counted)
            return []
        original = store.original(witness)
        if original and abs(main.time - original[1]) <= _COPIED_WITHIN and (incident := store.get(original[0])):
            incident.count(main)
            self._note(incident, key, is_news=False)
            return []
        if main.event_id:
            found = [self._add_given(main.event_id, reports)]
        else:
            found = [incident for report in reports if (incident := self._group(report))]
        if found:
            store.note_wording(witness, found[0], main.time)
            store.note_post(key, found[0])
        return found

    def _add_given(self, event_id: str, reports: list[Report]) -> Incident:
        """What a post says of another kind of incident is not about this one."""
        incident = self._store.get(event_id) or Incident(event_id, given=True)
        counts = Counter(incident.kinds) + self._given_kinds[event_id]
        own = self._wanted.schema
        kind = own.name if own and own.name in counts else self._kinds.leading(counts)
        fitting = (r for r in reports if not r.kinds or any(self._kinds.are_related(k, kind or "") for k in r.kinds))
        if report := next(fitting, None):
            self._join(incident, report)
        else:
            incident.count(reports[0])
            self._note(incident, None, is_news=False)
        return incident

    def _group(self, report: Report) -> Incident | None:
        kinds = self._kinds
        known = self._store.filed_under(grouping.search_keys(report))
        if incident := grouping.explaining(report, known, kinds):
            if report.kinds or report.claims:
                self._join(incident, report)
            else:
                incident.count(report)
                self._note(incident, None, is_news=False)
            return incident
        if not grouping.can_found(report):
            if report.kinds:
                self._waiting[report.kinds[0]].append(report)
            return None
        if grouping.is_memory(report, known):
            return None
        incident = founded_by(report)
        self._join(incident := self._store.get(incident.id) or incident, report)
        heappush(self._due, (report.time + _PROBATION, incident.id))
        waiting = self._waiting[report.kinds[0]]
        while waiting and report.time - (early := waiting.pop()).time <= _LONGEST_WAIT:
            if not self._store.event_of(early.key) and grouping.explaining(early, [incident], kinds):
                self._join(incident, early)
                self._store.note_post(early.key, incident)
        return incident

    def _join(self, incident: Incident, report: Report) -> None:
        incident.add(report, self._kinds)
        if report.record:
            self._store.keep_record(incident, report.record)
        self._note(incident, None, is_news=True)
        if not incident.given:
            self._unsettled.add(incident.id)
            if incident.witnesses > 2 and incident.witnesses.bit_count() == 1:
                heappush(self._due, (max(report.time, incident.first + _PROBATION), incident.id))

    def _note(self, incident: Incident, key: int | None, is_news: bool) -> None:
        self._store.put(incident, is_news)
        self._touched.add(incident.id)
        if key is not None:
            self._store.note_post(key, incident)

    def settle_all(self) -> None:
        for event_id in sorted(self._unsettled):
            self._store.make_room()
            self._settle(event_id)
        self._unsettled.clear()
        self._due.clear()

    def _settle(self, event_id: str) -> None:
        """Merge the incident into a larger one that has turned out to be the same."""
        incident = self._store.get(event_id)
        while incident and (larger := self._same_as(incident)):
            if incident.shown:
                self._retracted.append({"event_id": incident.id, "merged_into": larger.id, "slots": {}, "evidence": {}})
            self._store.merge(incident, larger)
            self._touched.add(larger.id)
            incident = larger if larger.witnesses < 2 * incident.witnesses else None

    def _same_as(self, incident: Incident) -> Incident | None:
        if incident.given or not incident.named:
            return None
        incident.review(self._kinds)
        report = incident.as_report()
        return grouping.same_as(incident, report, self._store.filed_under(grouping.search_keys(report)), self._kinds)

    def _templates(self, also_unchanged: bool) -> Iterator[Record]:
        ids: set[str] = set()
        for event_id in self._touched:
            self._store.make_room()
            ids.update(incident.id for incident in filter(None, [self._store.get(event_id)]))
        self._touched.clear()
        for event_id in sorted(ids):
            self._store.make_room()
            if incident := self._store.get(event_id):
                yield from self._written(incident, None if also_unchanged else "all")
        yield from self._retracted
        self._retracted.clear()

    def _written(self, incident: Incident, compared: str | None) -> Iterator[Record]:
        """Its template, unless that is not wanted, or the `compared` part of it is as it was last written."""
        if not (template := self._template(incident)):
            return
        shown = {
            "slots": crc32(orjson.dumps([template["kind"], template["slots"]])),
            "all": crc32(orjson.dumps(template)),
        }
        if compared and (
            shown[compared] == incident.shown.get(compared) or (not incident.shown and self._is_held(incident))
        ):
            return
        if shown != incident.shown:
            incident.shown = shown
            self._store.put(incident, is_news=False)
        yield template

    def _is_held(self, incident: Incident) -> bool:
        """Whether it is still on probation, and as things stand would be merged into another."""
        return incident.id in self._unsettled and self._same_as(incident) is not None

    def _template(self, incident: Incident) -> Record | None:
        schema, model, stated_only, least = self._wanted
        kind = self._kinds.leading(incident.kinds)
        if schema and kind != schema.name:
            is_its_kind = (
                model or not kind or schema.name in incident.kinds or not self._reporter.has_words_for(schema.name)
            )
            if not (incident.given and is_its_kind):
                return None
            kind = schema.name
        if not (incident.given or incident.shown) and credence.confidence(incident) < least:
            return None
        if model:
            return model.fill(incident, self._store.records(incident), self._reporter, stated_only)
        return templates.fill(incident, kind, self._kinds.schema(kind), stated_only)

    def replay(self, records: list[Record]) -> None:
        """Count the posts of a state file of version 1 again, each in the event that it was in."""
        for record in records:
            incident = self._store.get(record["event_id"]) or Incident(record["event_id"], not record["grouped"])
            report = self.prepared(record, self._reporter.read(record))[0]
            salt = 0 if record["grouped"] else number_for(incident.id)
            if self._store.original(report.witness ^ salt):
                incident.count(report)
            else:
                self._join(incident, report)
                self._store.note_wording(report.witness ^ salt, incident, report.time)
            self._note(incident, report.key ^ salt, is_news=False)


def cleared(record: Record) -> Record:
    """Without any event that it had, as `group-events` begins."""
    if GROUPED not in (steps := record.setdefault("steps", [])):
        steps.append(GROUPED)
    record["event_id"] = None
    record.pop("aftershock_of", None)
    return record


@contextmanager
def open_tracker(
    wanted: Wanted = Wanted(),  # noqa: B008
    state: Path | None = None,
    warn: Callable[[str], None] = print,
) -> Iterator[Tracker]:
    """A tracker that carries on from the `state` file. What it has not committed when the block ends is dropped."""
    reporter = Reporter(Kinds(wanted.schema))

    def replay(store: Store, records: list[Record]) -> None:
        Tracker(store, reporter, wanted).replay(records)

    with open_store(state, reporter.kinds, warn, replay) as store:
        yield Tracker(store, reporter, wanted)
