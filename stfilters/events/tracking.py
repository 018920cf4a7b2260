"""Following a stream: each report goes to its incident, and the templates that change come out."""

import re
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from math import inf
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import orjson

from stfilters.events import confidence, grouping, merging, templates
from stfilters.events.incident import Incident, founded_by
from stfilters.events.moments import HOUR, Clock
from stfilters.events.reports import Claim, Report, Reporter, When
from stfilters.events.schema import Schema, kinds_with, load_schema
from stfilters.events.sites import Site
from stfilters.events.slot_model import TemplateModel
from stfilters.events.spool import RecordSpool, Sorter
from stfilters.events.store import Shown, Store, open_store
from stfilters.events.wording import number_for
from stfilters.records import Record, event_id_of, is_error_record, post_key, withdrawal
from stfilters.text.token_forms import FORMS

NEEDS = ("tokenize", "tag-time", "ground")
GROUPED = "group-events"  # among a record's `steps`: that it has no event is then a result, not a gap
MIN_CONFIDENCE = 0.5
_LEAST_BELIEF = 0.5  # in a report, for its post to have an `event_kind`

# "Earthquake!" comes minutes before the first report that says where. So many such reports wait, for so long.
_MOST_WAITING, _LONGEST_WAIT = 200, 2 * HOUR
# A new incident has this long to show that it is one of its own, before it is compared with the larger ones.
_PROBATION = 6 * HOUR
_FAR_REACHING = 10  # witnesses, from which on an incident may take in one that was placed in another region
_COPIED_WITHIN = 30 * 24 * HOUR
# Under --follow, each witness of so small an incident is looked at for a change. Later, only those with a claim are.
_CLOSELY_FOLLOWED = 50
_FOUND_ID = re.compile(r"(.+?)-(\d{8}|undated)-([a-z0-9-]+-)?[0-9a-f]{6}")  # as `founded_by` makes them
_KEPT_FIELDS = ("id", "lang", "text", "created_at", "written_at", "tokens", "offsets", FORMS, "spans", "location")

Posts = Sorter[list[Report]]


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
        self.reporter = Reporter(kinds_with(wanted.schema))
        self._keeps_records = wanted.model is not None  # Its CRF reads all of an incident's posts together.

    def read(self, record: Record) -> list[Report]:
        """Nothing for an error record, nor for a post in which `group-events` has found no event."""
        event_id = event_id_of(record)
        if is_error_record(record) or (not event_id and GROUPED in record.get("steps", ())):
            return []
        is_found = self.is_found(event_id)
        return self._with_record(record, self._as_grouped(record) if is_found else self.reporter.read(record))

    def is_found(self, event_id: str | None) -> bool:
        """Whether grouping made the id. A user's "quake-20210309-061500" has the same form, but starts with no kind."""
        parts = _FOUND_ID.fullmatch(event_id or "")
        return parts is not None and parts[1] in self.reporter.kinds.schemas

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
        self._revised: set[str] = set()  # those whose templates may have changed for another cause
        self._withdrawn: set[str] = set()  # those that were written, and have to be taken back
        self._open: set[str] = set()  # those that are known to be due for a comparison with others
        # The merges that the last templates took for granted, but that later posts may undo: each id with its host's.
        self._guesses: dict[str, str] = dict(store.note("guesses"))
        # By given id, for posts that are read but not yet counted: their kinds, and how many more look back than not.
        self._given_kinds: dict[str, Counter[str]] = defaultdict(Counter)
        self._looking_back: Counter[str] = Counter()
        self._first, self._now = inf, 0.0  # the times of the earliest post since the last commit, and of the last
        self._waiting: dict[str, deque[Report]] = defaultdict(lambda: deque(maxlen=_MOST_WAITING))
        for report in map(_loaded, store.note("waiting")):
            self._waiting[report.kinds[0]].append(report)

    def extract(self, batches: Iterable[Sequence[Record]]) -> Iterator[Record]:
        """Error records as they come, and the templates once all posts have been read, in the order of their ids."""
        posts = Sorter(_order)
        for batch in batches:
            yield from filter(is_error_record, batch)
            self._gather(map(self._intake.read, batch), posts)
        yield from self._all_from(posts)

    def extract_read(self, read: Iterable[list[Report]]) -> Iterator[Record]:
        """The same from what `Intake.read` has given elsewhere, in any order."""
        return self._all_from(self._gather(read, Sorter(_order)))

    def _all_from(self, posts: Posts) -> Iterator[Record]:
        for post in posts:
            self.add(post)
        # So that a run which is repeated takes back what it took back the first time.
        self._withdrawn.update(self._store.withdrawn(self._first, self._now))
        self.settle_all()
        yield from self._templates(is_live=False)

    def follow(self, batch: Sequence[Record]) -> Iterator[Record]:
        """A template whenever a post changes a slot, and at the end of the batch if anything else has changed."""
        yield from filter(is_error_record, batch)
        self._confirm_guesses()
        for post in self._gather(map(self._intake.read, batch), Sorter(_order)):
            has_claims = any(report.claims for report in post)
            for incident in self.add(post):
                # A model reads all of an incident's posts again, so it is asked once a batch.
                may_change = not self._wanted.model and (has_claims or incident.witnesses <= _CLOSELY_FOLLOWED)
                if may_change and self._is_wanted(incident) and not self._is_held(incident):
                    yield from self._written(incident, "slots")
        self._given_kinds.clear()
        self._looking_back.clear()
        self._revised |= self._touched
        self._touched.clear()
        yield from self._templates(is_live=True)

    def finish(self) -> Iterator[Record]:
        """After `follow`: once the input has ended, nothing more can tell one incident from another."""
        self.settle_all()
        self._revised |= self._open  # Some may have been held back.
        return self._templates(is_live=False)

    def assign(self, batches: Iterable[Sequence[Record]], is_all: bool) -> Iterator[Record]:
        """The records in their order, each with the `event_id` of its incident, once all have been read."""
        records, posts = RecordSpool(), Sorter(_order)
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
                        verdicts[event_id] = self._verdict(event_id, is_all)
                ids = [verdicts[counted[at]] if at in counted else None for at in range(several.get(key, 1))]
                record["event_id"] = next(filter(None, ids), None)
                if any(ids[1:]):
                    record["event_ids"] = ids
            yield record
        for pending in (self._touched, self._revised, self._withdrawn):
            pending.clear()

    def counted_in(self, key: int) -> list[str]:
        """After `extract`: the ids that the incidents have now which the post with this `post_key` was grouped into."""
        return [incident.id for incident in self._incidents(self._store.events_of(key).values())]

    def _verdict(self, event_id: str, is_settled: bool) -> str | None:
        """The id under which an incident is written, if it is."""
        self._store.make_room()
        incident = self._store.get(event_id)
        if incident and not is_settled:
            incident = self._likely_host(incident) or incident
        return incident.id if incident and self._is_wanted(incident) else None

    def commits_of(self, job: str) -> int:
        """The number of the last commit that this job of `--resume` has made."""
        return int(max(self._store.note(f"job {job}"), default=0))

    def commit(self, job: str | None = None, number: int = 0) -> None:
        """Once what has been yielded so far is safely written."""
        self._store.end_trial()
        if job:
            self._store.set_note(f"job {job}", [number])
        self._store.set_note("guesses", list(self._guesses.items()))
        waiting = (report for reports in self._waiting.values() for report in reports)
        self._store.set_note("waiting", [_dumped(one) for one in waiting if self._now - one.time <= _LONGEST_WAIT])
        if self._first <= time.time():  # A post that is dated in the future makes nothing old.
            self._store.prune(self._first - _COPIED_WITHIN)
        self._first = inf
        self._store.commit()

    def _gather(self, read: Iterable[list[Report]], posts: Posts) -> Posts:
        for reports in filter(None, read):
            if event_id := reports[0].event_id:
                self._given_kinds[event_id].update(report.kinds[0] for report in reports if report.kinds)
                self._looking_back[event_id] += 1 if reports[0].of_the_past else -bool(reports[0].kinds)
            posts.add(reports)
        return posts

    def add(self, reports: list[Report]) -> list[Incident]:
        """Count one post. Posts should come oldest first. Returns the incidents that it had news for."""
        store, main = self._store, reports[0]
        store.make_room()
        self._now = main.time or self._now
        if 0 < main.time < self._first:
            self._first = main.time
        for event_id in store.take_due(main.time):
            store.make_room()
            self._settle_when_due(event_id)
        given = None if self._intake.is_found(main.event_id) else main.event_id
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
        if len(joined) > 1:
            store.count_once(key)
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
        if not original or (report.time and abs(report.time - original[1]) > _COPIED_WITHIN):
            return False
        incident = self._store.get(original[0])
        if not incident or (report.event_id and incident is not self._store.get(report.event_id)):
            return False
        self._count(incident, report if report.time else report._replace(time=incident.last))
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
        if own and not self._reporter.has_words_for(own.name):
            fitting = (r for r in reports)  # No post can name its kind, so none can be seen to be about another.
        if (report := next(fitting, None)) and (not report.of_the_past or self._is_of_the_past(incident)):
            self._join(incident, report)
        else:
            self._count(incident, reports[0])
        return incident

    def _is_of_the_past(self, incident: Incident) -> bool:
        """Whether its posts mostly look back. If not, "the 2010 quake killed 525" is about another."""
        current = sum(posts.witnesses for (_, is_named), posts in incident.days.items() if is_named)
        return self._looking_back[incident.id] > 0 and 2 * current <= incident.named + self._looking_back[incident.id]

    def _group(self, report: Report) -> Incident | None:
        kinds = self._kinds
        known = self._store.filed_under(grouping.search_keys(report))
        if not report.time and (incident := self._only_fit(report, known)):
            report = report._replace(time=incident.last)
        else:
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

    def _only_fit(self, report: Report, known: list[Incident]) -> Incident | None:
        """For a report with no time: the dated incident that it would join at that one's time, if there is just one."""
        if not (report.places or report.name):
            return None
        dated = (one for one in known if one.last)
        fits = [one for one in dated if grouping.explaining(report._replace(time=one.last), [one], self._kinds)]
        return fits[0] if len(fits) == 1 else None

    def _join(self, incident: Incident, report: Report, may_merge: bool = True) -> None:
        if report.kinds and not (incident.named or incident.given):
            known = self._store.filed_under(grouping.search_keys(report))
            incident.shadow = confidence.shadow(report, known, self._kinds)
            report = report._replace(signs=(*report.signs, *confidence.ties(report, known)))
        incident.add(report, self._kinds)
        self._store.put(incident)
        self._touched.add(incident.id)
        if report.record:
            self._store.keep_record(incident, report.record)
        if may_merge and not incident.given:
            self._keep_open(incident)
            if incident.witnesses > 2 and incident.witnesses.bit_count() == 1:
                self._store.schedule(incident, max(report.time, incident.first + _PROBATION))

    def _count(self, incident: Incident, report: Report) -> None:
        incident.count(report)
        self._store.put(incident, is_news=False)
        self._touched.add(incident.id)

    def _keep_open(self, incident: Incident) -> None:
        """It is compared with the others a last time when it closes."""
        if incident.id not in self._open:
            self._open.add(incident.id)
            if not self._store.is_due(incident.id):
                self._store.schedule(incident, incident.closes)

    def _settle_when_due(self, event_id: str) -> None:
        self._open.discard(event_id)
        self._store.met.discard(event_id)
        self._revised.add(event_id)  # It may have been held back.
        if host := self._guesses.pop(event_id, None):
            self._revised.add(host)
        self._open.difference_update(self._settle(event_id))
        if (incident := self._store.get(event_id)) and incident.id == event_id and incident.closes > self._now:
            self._store.met.add(event_id)
            self._keep_open(incident)

    def settle_all(self) -> None:
        """For the templates that are written now, compare the open incidents that this run has met, due or not.

        These merges are not kept, since what a state holds would then depend on where the runs ended.
        """
        store = self._store
        store.begin_trial()
        partners = defaultdict(list)
        for small, host in self._guesses.items():
            partners[small].append(host)
            partners[host].append(small)
        seen = self._touched | self._revised | self._withdrawn
        seen |= self._within_reach(store.met - seen, seen)
        guesses: dict[str, str] = {}
        for event_id in (queue := sorted(seen)):
            store.make_room()
            if host := self._guesses.pop(event_id, ""):
                self._revised |= {event_id, host}
            merges = self._settle(event_id) if store.is_due(event_id) else {}
            guesses |= merges
            queue += (reached := sorted({*partners.get(event_id, ()), *merges.values()} - seen))
            seen.update(reached)
        self._guesses |= guesses

    def _within_reach(self, others: set[str], changed: set[str]) -> set[str]:
        """Those of the others that a changed incident might now take in: in its region, or anywhere if it is large."""
        kinds: dict[tuple[str | None, ...], set[str]] = defaultdict(set)
        for one in self._incidents(changed if others else ()):
            kinds[_region(one) if one.witnesses < _FAR_REACHING else ()].add(one.kind or "")
        return {
            one.id
            for one in self._incidents(others)
            if not (region := _region(one))
            or any(self._kinds.are_related(kind, one.kind or "") for kind in kinds[region] | kinds[()])
        }

    def _incidents(self, ids: Iterable[str]) -> Iterator[Incident]:
        """For one that was merged, its host."""
        for event_id in ids:
            self._store.make_room()
            if incident := self._store.get(event_id):
                yield incident

    def _confirm_guesses(self) -> None:
        """A stream that is followed has no end at which to make them again."""
        while self._guesses:
            self._store.make_room()
            self._settle_when_due(next(iter(self._guesses)))

    def _settle(self, event_id: str) -> dict[str, str]:
        """Merge the incident into a larger one that has turned out to be the same. Returns each merged id's host."""
        merges = {}
        incident = self._store.get(event_id)
        while incident and incident.named and not incident.given:
            incident.review(self._kinds)
            self._store.put(incident, is_news=False)
            if not (larger := self._same_as(incident)):
                break
            self._withdraw(incident)
            self._store.merge(incident, larger)
            self._revised.add(larger.id)
            merges[incident.id] = larger.id
            incident = larger if larger.witnesses < 2 * incident.witnesses else None
        return merges

    def _same_as(self, incident: Incident) -> Incident | None:
        report = incident.as_report()
        others = [one for one in self._store.filed_under(grouping.search_keys(report)) if one.id != incident.id]
        return merging.same_as(incident, report, others, self._kinds)

    def _likely_host(self, incident: Incident) -> Incident | None:
        """What it would be merged into as things stand. Asking changes nothing."""
        if not (incident.named and self._store.is_due(incident.id)):
            return None
        (reviewed := copy(incident)).review(self._kinds)
        return self._same_as(reviewed)

    def _templates(self, is_live: bool) -> Iterator[Record]:
        """Those of the incidents that had posts, those of others that have changed, and what is taken back."""
        store = self._store
        had_posts = {one.id for one in self._incidents(self._touched | self._withdrawn)}
        for incident in self._incidents(sorted(had_posts | {one.id for one in self._incidents(self._revised)})):
            if not self._is_wanted(incident):
                if not (own := self._wanted.schema) or own.name in incident.kinds:
                    self._withdraw(incident)
            elif not (is_live and self._is_held(incident)):
                yield from self._written(incident, None if incident.id in had_posts else "whole")
        for event_id in sorted(self._withdrawn):
            store.make_room()
            if (heir := store.get(event_id)) and not store.shown(event_id):
                yield withdrawal(event_id, merged_into=None if heir.id == event_id else heir.id)
        for pending in (self._touched, self._revised, self._withdrawn):
            pending.clear()

    def _withdraw(self, incident: Incident) -> None:
        if self._store.shown(incident.id):
            self._withdrawn.add(incident.id)
            self._store.note_withdrawn(incident.id, self._now)

    def _written(self, incident: Incident, compared: str | None) -> Iterator[Record]:
        """Its template, unless the `compared` part of that is as it was last written."""
        template = self._template(incident)
        shown = Shown(crc32(orjson.dumps([template["kind"], template["slots"]])), crc32(orjson.dumps(template)))
        if not compared or getattr(shown, compared) != getattr(self._store.shown(incident.id), compared, None):
            self._store.note_shown(incident.id, shown)
            yield template

    def _is_held(self, incident: Incident) -> bool:
        """Whether it has not been written yet, and as things stand would be merged into another."""
        return not self._store.shown(incident.id) and self._likely_host(incident) is not None

    def _is_wanted(self, incident: Incident) -> bool:
        schema, model, _, least = self._wanted
        kind = self._kinds.leading(incident.kinds)
        if schema and kind != schema.name:
            # Posts that came with an id need not name the kind, and cannot if it has no words.
            may_be = model or not kind or schema.name in incident.kinds or not self._reporter.has_words_for(schema.name)
            return bool(may_be) if incident.given else not kind
        return incident.given or confidence.confidence(incident) >= least or self._store.is_kept(incident)

    def _template(self, incident: Incident) -> Record:
        schema, model, stated_only, _ = self._wanted
        # An incident that began in a run without a model lacks some of its records, and is filled by the cues alone.
        if model and len(records := self._store.records(incident)) >= incident.witnesses:
            return model.fill(incident, records, self._reporter, stated_only)
        kind = schema.name if schema else self._kinds.leading(incident.kinds)
        return templates.fill(incident, kind, self._kinds.schema(kind), stated_only)

    def replay(self, records: list[Record]) -> None:
        """Count the posts of a state file of version 1 again, each in the event that it was in."""
        for post in self._gather(map(self._intake.read, records), Sorter(_order)):
            self.add(post)


def _region(incident: Incident) -> tuple[str | None, ...]:
    town = incident.location.city
    return (town.country, town.admin1) if town else ()


def _order(post: list[Report]) -> tuple[float, bool, int]:
    """Oldest first, and last those with no time. Where the times do not tell, an original is before its retweets."""
    return post[0].time or inf, post[0].text.startswith("RT @"), post[0].key


def _dumped(report: Report) -> Record:
    return report._asdict() | {"record": report.record.decode()}


def _loaded(stored: Record) -> Report:
    claims = (
        Claim(slot, Clock(*value) if type(value) is list else value, probability, tuple(marks), site and Site(*site))
        for slot, value, probability, marks, site in stored["claims"]
    )
    tuples: Record = {field: tuple(stored[field]) for field in ("tags", "kinds", "signs", "streets")}
    tuples |= {field: tuple(map(tuple, stored[field])) for field in ("words", "unplaced", "sizes")}
    return Report(**stored | tuples)._replace(
        places=tuple((Site(*site), weight) for site, weight in stored["places"]),
        claims=tuple(claims),
        when=stored["when"] and When(*stored["when"]),
        record=stored["record"].encode(),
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
