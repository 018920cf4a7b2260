"""Sorting annotated records into their events."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from stfilters.events.grouping.grouper import Grouper
from stfilters.events.grouping.reports import Report, report_of
from stfilters.events.grouping.state import State
from stfilters.events.posts import Post
from stfilters.events.reading.reader import PostReader
from stfilters.events.schema import EVENT, Schema
from stfilters.events.spool import POSTS_IN_MEMORY, Spool
from stfilters.records import Record, event_id_of

NEEDS = ("tokenize", "tag-time", "ground")
GROUPED = "group-events"  # among a record's `steps`: that it has no event is then a result, not a gap

# A post with the id of its event.
Sorted = tuple[str, Post]


class Intake:
    """Reads records, and finds the event of those that name none. With a `state`, it carries on from an earlier run."""

    def __init__(self, schema: Schema, state: State | None = None) -> None:
        self.schema = schema
        self.grouper = Grouper(schema, state.closed if state else ())
        self.state = state
        self.revisited: set[str] = set()  # the closed events of which a post has been read again
        self._reader = cache(lambda lang: PostReader(schema, lang))

    def post(self, record: Record) -> Post:
        return self._reader(record["lang"]).read(record)

    def naming_post(self, record: Record) -> Post | None:
        """None unless the record names an event of the schema's kind. Most do not, and are not read to the end."""
        reader = self._reader(record["lang"])
        if reader.finder.may_name_event(record) and EVENT in (post := reader.read(record)).signs:
            return post
        return None

    def resume(self) -> list[Sorted]:
        """The posts of the events that the last run left open, which can now be joined again."""
        if not self.state:
            return []
        kept, self.state.resumed = self.state.resumed, []
        posts, grouped = [], []
        for record in kept:
            post = self.post(record)
            posts.append((record["event_id"], post))
            if record["grouped"] and EVENT in post.signs:
                grouped.append((record["event_id"], report_of(record, post, self.schema)))
        self.grouper.restore(grouped)
        return posts

    def sort(self, records: Iterable[Record]) -> Iterator[Sorted]:
        """Each post that belongs to an event. Those that have to be grouped come last, once all have been read."""
        reports: list[Report] = []
        waiting: Spool[tuple[Post, Record | None]] = Spool(POSTS_IN_MEMORY // 2)
        state = self.state
        for record in records:
            event_id = event_id_of(record)
            if state and (past := state.past_event_of(record)) and event_id in (None, past):
                self.revisited.add(past)
            elif event_id:
                if state:
                    yield from ((event_id, self.post(cited)) for cited in state.reopen(event_id))
                    state.keep(record, event_id, grouped=False)
                yield event_id, self.post(record)
            elif state and (event_id := state.event_of(record)):
                yield event_id, self.post(record)
            elif GROUPED not in record.get("steps", ()) and (post := self.naming_post(record)):
                waiting.add((post, record if state else None))
                reports.append(report_of(record, post, self.schema))
        for event_id, (post, kept) in zip(self.assign(reports), waiting.items(), strict=True):
            if event_id:
                if state and kept:
                    state.keep(kept, event_id, grouped=True)
                yield event_id, post

    def assign(self, reports: Sequence[Report]) -> list[str | None]:
        """As the grouper does, but a post that was read twice counts once, at its earliest time."""
        distinct = {report.key: report for report in sorted(reports, key=lambda report: -report.time)}
        events = dict(zip(distinct, self.grouper.assign(list(distinct.values())), strict=True))
        return [events[report.key] for report in reports]
