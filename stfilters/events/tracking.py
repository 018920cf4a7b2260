"""Following a stream: each report goes to its incident, and the templates that change come out."""

import re
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import orjson

from stfilters.events import credence, grouping, templates
from stfilters.events.incident import Incident, founded_by
from stfilters.events.moments import HOUR
from stfilters.events.reports import Report, Reporter
from stfilters.events.schema import Kinds, Schema, load_schema
from stfilters.events.sites import Site
from stfilters.events.slot_model import TemplateModel
from stfilters.events.spool import RecordSpool, Sorter
from stfilters.events.store import Store, open_store
from stfilters.events.wording import number_for
from stfilters.records import Record, event_id_of, is_error_record, post_key

NEEDS = ("tokenize", "tag-time", "ground")
GROUPED = "group-events"  # among a record's `steps`: that it has no event is then a result, not a gap
MIN_CONFIDENCE = 0.5
_LEAST_BELIEF = 0.5  # in a report, for its post to have an `event_kind`

# "Earthquake!" comes minutes before the first report that says where. So many such reports wait, for so long.
_MOST_WAITING, _LONGEST_WAIT = 200, 2 * HOUR
# A new incident has this long to show that it is one of its own, before it is compared with the larger ones.
_PROBATION = 6 * HOUR
_COPIED_WITHIN = 30 * 24 * HOUR
# Under --follow, each witness of so small an incident is looked at for a change. Later, only those with a claim are.
_CLOSELY_FOLLOWED = 50
_FOUND_ID = re.compile(r".+-(\d{8}|undated)-([a-z0-9-]+-)?[0-9a-f]{6}")  # as `founded_by` makes them
# What a state file holds of a report that is waiting. None of those has a claim that matters.
_WAITING_FIELDS = ("time", "key", "id", "written", "witness", "text", "tags", "kinds", "belief", "words", "fresh")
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


class Intake:
    """Turns records into the reports that a tracker counts. It keeps nothing, so any number can work at once."""

    def __init__(self, wanted: Wanted) -> None:
        self.reporter = Reporter(Kinds(wanted.schema))
        self._keeps_records = wanted.model is not None  # Its CRF reads all of an incident's posts together.

    def read(self, record: Record) -> list[Report]:
        """Nothing for an error record, nor for a post in which `group-events` has found no event."""
        event_id = event_id_of(record)
        if is_error_record(record) or (not event_id and GROUPED in record.get("steps", ())):
            return []
        is_found = event_id and _FOUND_ID.fullmatch(event_id)
        return self._with_record(record, self._as_grouped(record) if is_found else self.reporter.read(record))

    def read_anew(self, record: Record) -> list[Report]:
        return [] if is_error_record(record) else self.reporter.read(cleared(record))

    def _as_grouped(self, record: Record) -> list[Report]:
        """The reports as they were when the post was grouped, each with the id that it got then."""
        reports, event_id = self.reporter.read(record | {"event_id": None}), event_id_of(record)
        ids = record.get("event_ids")
        if type(ids) is not list or len(ids) != len(reports) or event_id not in ids:
            ids = [event_id]
        pairs = zip(reports or self.reporter.read(record), ids, strict=False)
        return [report._replace(event_id=str(given)) for report, given in pairs if given]

    def _with_record(self, record: Record, reports: list[Report]) -> list[Report]:
        if not (self._keeps_records and reports):
            return reports
        kept = orjson.dumps({"spans": []} | {field: record[field] for field in _KEPT_FIELDS if field in record})
        kept = bytes(memoryview(kept))  # orjson leaves kilobytes of room in what it returns.
        return [report._replace(record=kept) for report in reports]


class Tracker:
    def __init__(self, store: Store, intake: Intake, wanted: Wanted) -> None:
        self._store = store
        self._intake = intake
        self._reporter = intake.reporter
        self._kinds = intake.reporter.kinds
        self._wanted = wanted
        self.needs_annotation = intake.reporter.needs_annotation
        self._touched: set[str] = set()  # the incidents that have had posts since their templates were last written
        self._unsettled: set[str] = set()  # those that have had news since they were last compared with others
        self._withdrawn: set[str] = set()  # those that were written, and have to be taken back
        self._given_kinds: dict[str, Counter[str]] = defaultdict(Counter)  # for posts that are read, but not counted
        self._first, self._now = inf, 0.0  # the times of the earliest post since the last commit, and of the last
        self._waiting: dict[str, deque[Report]] = defaultdict(lambda: deque(maxlen=_MOST_WAITING))
        for report in map(_loaded, store.note("waiting")):
            self._waiting[report.kinds[0]].append(report)

    def extract(self, batches: Iterable[Sequence[Record]]) -> Iterator[Record]:
        """Error records as they come, and the templates once all posts have been read, in the order of their ids."""
        posts: Sorter[Report] = Sorter()
        for batch in batches:
            yield from filter(is_error_record, batch)
            self._gather(map(self._intake.read, batch), posts)
        yield from self._all_from(posts)

    def extract_read(self, read: Iterable[list[Report]]) -> Iterator[Record]:
        """The same from what `Intake.read` has given elsewhere, in any order."""
        return self._all_from(self._gather(read, Sorter()))

    def _all_from(self, posts: Sorter[Report]) -> Iterator[Record]:
        for post in posts:
            self.add(post)
        self.settle_all()
        # So that a run which is repeated takes back what it took back the first time.
        self._withdrawn.update(self._store.withdrawn(self._first, self._now))
        yield from self._templates(also_unchanged=True)

    def follow(self, batch: Sequence[Record]) -> Iterator[Record]:
        """A template whenever a post changes a slot, and at the end of the batch if anything else has changed."""
        yield from filter(is_error_record, batch)
        for post in self._gather(map(self._intake.read, batch), Sorter()):
            has_claims = any(report.claims for report in post)
            for incident in self.add(post):
                # A model reads all of an incident's posts again, so it is asked once a batch.
                if not self._wanted.model and (has_claims or incident.witnesses <= _CLOSELY_FOLLOWED):
                    yield from self._written(incident, "slots")
        self._given_kinds.clear()
        yield from self._templates(also_unchanged=False)

    def finish(self) -> Iterator[Record]:
        """After `follow`: once the input has ended, nothing more can tell one incident from another."""
        self.settle_all()
        return self._templates(also_unchanged=False)

    def assign(self, batches: Iterable[Sequence[Record]], is_all: bool) -> Iterator[Record]:
        """The records in their order, each with the `event_id` of its incident, once all have been read."""
        records, posts = RecordSpool(), Sorter[Report]()
        several: dict[int, int] = {}  # by key: how many reports a post has, if more than one
        for batch in batches:
            read = list(map(self._intake.read_anew, batch))
            several.update((post[0].key, len(post)) for post in read if len(post) > 1)
            self._gather(read, posts)
            for record, reports in zip(batch, read, strict=True):
                records.add(with_kind(record, reports))
        for post in posts:
            self.add(post)
        if is_all:
            self.settle_all()
        verdicts: dict[str, str | None] = {}
        for record in records:
            if not is_error_record(record) and (counted := self._store.events_of(key := post_key(record))):
                for event_id in counted.values():
                    if event_id not in verdicts:
                        verdicts[event_id] = self._verdict(event_id)
                ids = [verdicts[counted[at]] if at in counted else None for at in range(several.get(key, 1))]
                record["event_id"] = next(filter(None, ids), None)
                if any(ids[1:]):
                    record["event_ids"] = ids
            yield record
        self._touched.clear()
        self._withdrawn.clear()

    def _verdict(self, event_id: str) -> str | None:
        """The id under which an incident is written, if it is."""
        self._store.make_room()
        incident = self._store.get(event_id)
        if incident and incident.id in self._unsettled:
            incident = self._same_as(incident) or incident
        return incident.id if incident and self._is_wanted(incident) else None

    def commit(self) -> None:
        """Once what has been yielded so far is safely written."""
        waiting = (report for reports in self._waiting.values() for report in reports)
        self._store.set_note("waiting", [_dumped(one) for one in waiting if self._now - one.time <= _LONGEST_WAIT])
        if self._first <= time.time():  # A post that is dated in the future makes nothing old.
            self._store.prune(self._first - _COPIED_WITHIN)
        self._first = inf
        self._store.commit()

    def _gather(self, read: Iterable[list[Report]], posts: Sorter[Report]) -> Sorter[Report]:
        for reports in filter(None, read):
            if event_id := reports[0].event_id:
                self._given_kinds[event_id].update(report.kinds[0] for report in reports if report.kinds)
            posts.add(reports)
        return posts

    def add(self, reports: list[Report]) -> list[Incident]:
        """Count one post. Posts should come oldest first. Returns the incidents that it had news for."""
        store, main = self._store, reports[0]
        store.make_room()
        self._now = main.time
        if 0 < main.time < self._first:
            self._first = main.time
        for event_id in store.take_due(main.time):
            store.make_room()
            self._settle(event_id)
        given = main.event_id if main.event_id and not _FOUND_ID.fullmatch(main.event_id) else None
        salt = number_for(given) if given else 0  # The same post may have been given to two events.
        key, witness = main.key ^ salt, main.witness ^ salt
        if self._is_counted(key, main) or self._is_copy(key, witness, main):
            return []
        if given:
            joined: list[Incident | None] = [self._add_given(given, reports)]
        else:
            joined = [self._rejoin(r.event_id, r) if r.event_id else self._group(r) for r in reports]
        for at, incident in enumerate(joined):
            if incident:
                store.note_post(key, incident, at)
        if found := [incident for incident in joined if incident]:
            store.note_wording(witness, found[0], main.time)
        else:
            store.note_passed(key, main.time)
        return found

    def _is_counted(self, key: int, report: Report) -> bool:
        """Whether the post has been here before. One that joined no incident then gets no second try."""
        counted = self._store.events_of(key)
        self._touched.update(counted.values())
        return bool(counted) or (not report.event_id and self._store.has_passed(key, report.time))

    def _is_copy(self, key: int, witness: int, report: Report) -> bool:
        """A retweet or a copy counts as a post of the original's incident, and as no witness."""
        original = self._store.original(witness)
        if not original or abs(report.time - original[1]) > _COPIED_WITHIN:
            return False
        incident = self._store.get(original[0])
        if not incident or (report.event_id and incident is not self._store.get(report.event_id)):
            return False
        self._count(incident, report)
        self._store.note_post(key, incident)
        return True

    def _rejoin(self, event_id: str, report: Report) -> Incident:
        """Count a report that has been grouped before, by `group-events` or by an earlier release."""
        incident = self._store.get(event_id) or Incident(event_id, given=False)
        if report.kinds or report.claims:
            self._join(incident, report, may_merge=False)
        else:
            self._count(incident, report)
        self._store.keep(incident)
        return incident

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
            self._count(incident, reports[0])
        return incident

    def _group(self, report: Report) -> Incident | None:
        kinds = self._kinds
        known = self._store.filed_under(grouping.search_keys(report))
        incident = grouping.explaining(report, known, kinds)
        report = grouping.with_echoes_marked(report, incident, known)
        if incident:
            if report.kinds or report.claims:
                self._join(incident, report)
            else:
                self._count(incident, report)
            return incident
        if not grouping.can_found(report):
            if report.kinds:
                self._waiting[report.kinds[0]].append(report)
            return None
        if grouping.is_memory(report, known, kinds):
            return None
        incident = founded_by(report)
        self._join(incident := self._store.get(incident.id) or incident, report)
        self._store.schedule(incident, report.time + _PROBATION)
        waiting = self._waiting[report.kinds[0]]
        while waiting and report.time - (early := waiting.pop()).time <= _LONGEST_WAIT:
            if not self._store.events_of(early.key) and grouping.explaining(early, [incident], kinds):
                self._join(incident, early)
                self._store.note_post(early.key, incident)
        return incident

    def _join(self, incident: Incident, report: Report, may_merge: bool = True) -> None:
        if report.kinds and not (incident.named or incident.given):
            known = self._store.filed_under(grouping.search_keys(report))
            incident.shadow = credence.shadow(report, known, self._kinds)
        incident.add(report, self._kinds)
        self._store.put(incident)
        self._touched.add(incident.id)
        if report.record:
            self._store.keep_record(incident, report.record)
        if may_merge and not incident.given:
            self._unsettled.add(incident.id)
            if incident.witnesses > 2 and incident.witnesses.bit_count() == 1:
                self._store.schedule(incident, max(report.time, incident.first + _PROBATION))

    def _count(self, incident: Incident, report: Report) -> None:
        incident.count(report)
        self._store.put(incident, is_news=False)
        self._touched.add(incident.id)

    def settle_all(self) -> None:
        for event_id in sorted(self._unsettled):
            self._store.make_room()
            self._settle(event_id)
        self._unsettled.clear()

    def _settle(self, event_id: str) -> None:
        """Merge the incident into a larger one that has turned out to be the same."""
        incident = self._store.get(event_id)
        if incident and not incident.shown:
            self._touched.add(incident.id)  # It may have been held back.
        while incident and (larger := self._same_as(incident)):
            self._withdraw(incident)
            self._store.merge(incident, larger)
            self._touched.add(larger.id)
            incident = larger if larger.witnesses < 2 * incident.witnesses else None

    def _same_as(self, incident: Incident) -> Incident | None:
        if incident.given or not incident.named:
            return None
        incident.review(self._kinds)
        self._store.put(incident, is_news=False)
        report = incident.as_report()
        return grouping.same_as(incident, report, self._store.filed_under(grouping.search_keys(report)), self._kinds)

    def _templates(self, also_unchanged: bool) -> Iterator[Record]:
        ids: set[str] = set()
        for event_id in self._touched | self._withdrawn:
            self._store.make_room()
            ids.update(incident.id for incident in filter(None, [self._store.get(event_id)]))
        self._touched.clear()
        for event_id in sorted(ids):
            self._store.make_room()
            if not (incident := self._store.get(event_id)):
                continue
            if self._is_wanted(incident):
                yield from self._written(incident, None if also_unchanged else "all")
            elif incident.shown and (not (own := self._wanted.schema) or own.name in incident.kinds):
                self._withdraw(incident)
                incident.shown = {}
                self._store.put(incident, is_news=False)
        for event_id in sorted(self._withdrawn):
            self._store.make_room()
            if (incident := self._store.get(event_id)) and (incident.id != event_id or not incident.shown):
                cause = {"withdrawn": True} if incident.id == event_id else {"merged_into": incident.id}
                yield {"event_id": event_id, **cause, "slots": {}, "evidence": {}}
        self._withdrawn.clear()

    def _withdraw(self, incident: Incident) -> None:
        if incident.shown:
            self._withdrawn.add(incident.id)
            self._store.note_withdrawn(incident.id, self._now)

    def _written(self, incident: Incident, compared: str | None) -> Iterator[Record]:
        """Its template, unless that is not wanted, or the `compared` part of it is as it was last written."""
        if not self._is_wanted(incident) or (compared and not incident.shown and self._is_held(incident)):
            return
        template = self._template(incident)
        shown = {
            "slots": crc32(orjson.dumps([template["kind"], template["slots"]])),
            "all": crc32(orjson.dumps(template)),
        }
        if compared and shown[compared] == incident.shown.get(compared):
            return
        if shown != incident.shown:
            incident.shown = shown
            self._store.put(incident, is_news=False)
        yield template

    def _is_held(self, incident: Incident) -> bool:
        """Whether it is still on probation, and as things stand would be merged into another."""
        return incident.id in self._unsettled and self._same_as(incident) is not None

    def _is_wanted(self, incident: Incident) -> bool:
        schema, model, _, least = self._wanted
        kind = self._kinds.leading(incident.kinds)
        if schema and kind != schema.name:
            # Posts that came with an id need not name the kind, and cannot if it has no words.
            may_be = model or not kind or schema.name in incident.kinds or not self._reporter.has_words_for(schema.name)
            return bool(may_be) if incident.given else not kind
        return incident.given or credence.confidence(incident) >= least or self._store.is_kept(incident)

    def _template(self, incident: Incident) -> Record:
        schema, model, stated_only, _ = self._wanted
        # An incident that began in a run without a model lacks some of its records, and is filled by the cues alone.
        if model and len(records := self._store.records(incident)) >= incident.witnesses:
            return model.fill(incident, records, self._reporter, stated_only)
        kind = schema.name if schema else self._kinds.leading(incident.kinds)
        return templates.fill(incident, kind, self._kinds.schema(kind), stated_only)

    def replay(self, records: list[Record]) -> None:
        """Count the posts of a state file of version 1 again, each in the event that it was in."""
        for post in self._gather(map(self._intake.read, records), Sorter()):
            self.add(post)


def _dumped(report: Report) -> Record:
    places = [(tuple(site), weight) for site, weight in report.places]
    return {field: getattr(report, field) for field in _WAITING_FIELDS} | {"places": places}


def _loaded(stored: Record) -> Report:
    return Report(**stored)._replace(
        tags=tuple(stored["tags"]),
        kinds=tuple(stored["kinds"]),
        words=tuple(map(tuple, stored["words"])),
        places=tuple((Site(*site), weight) for site, weight in stored["places"]),
    )


def cleared(record: Record) -> Record:
    """Without any event that it had, as `group-events` begins."""
    if GROUPED not in (steps := record.setdefault("steps", [])):
        steps.append(GROUPED)
    record["event_id"] = None
    record.pop("event_ids", None)
    record.pop("aftershock_of", None)
    return record


def with_kind(record: Record, reports: list[Report]) -> Record:
    """With the `event_kind` that it reports, whether or not that can be tied to an incident."""
    if not is_error_record(record):
        believed = (report.kinds[0] for report in reports if report.kinds and report.belief >= _LEAST_BELIEF)
        record["event_kind"] = next(believed, None)
    return record


@contextmanager
def open_tracker(
    wanted: Wanted = Wanted(),  # noqa: B008
    state: Path | None = None,
    warn: Callable[[str], None] = print,
) -> Iterator[Tracker]:
    """A tracker that carries on from the `state` file. What it has not committed when the block ends is dropped."""
    intake = Intake(wanted)

    def replay(store: Store, records: list[Record]) -> None:
        Tracker(store, intake, wanted).replay(records)

    with open_store(state, intake.reporter.kinds, warn, replay) as store:
        yield Tracker(store, intake, wanted)
