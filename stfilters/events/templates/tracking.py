"""Events that stay open while posts arrive: for `--follow`, and from one run to the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter

from stfilters.events.grouping.expiry import Calendar
from stfilters.events.grouping.intake import Intake
from stfilters.events.grouping.state import State
from stfilters.events.posts import Post
from stfilters.events.templates.background import Background
from stfilters.events.templates.election import Election
from stfilters.events.templates.extraction import POSTS_AT_ONCE, count_votes
from stfilters.events.templates.model import TemplateModel
from stfilters.events.templates.writing import fill
from stfilters.records import Record, is_error_record

# New posts change the features that all of an event's posts share. All are scored afresh whenever the event has
# grown by this factor, which keeps time linear, and on every post while it is this small.
_GROWTH = 1.5
_SMALL = 50


class _Open:
    """An open event."""

    def __init__(self) -> None:
        self.background = Background()
        self.written: Record | None = None  # its last template
        self._posts: list[Post] = []
        self._election: Election | None = None
        self._counted = 0  # how many posts have voted
        self._rescored = 0  # how many there were when all were last scored together

    def add(self, post: Post) -> None:
        if self.background.add(post) and post.words:
            self._posts.append(post)

    def uncounted(self, model: TemplateModel, final: bool) -> tuple[Election, list[Post]]:
        """Its election, and the posts that have yet to vote in it: the new ones, or all if it starts afresh."""
        size = len(self._posts)
        stale = size > self._rescored and (final or size >= self._rescored * _GROWTH)
        if self._election is None or size <= _SMALL or stale:
            self._election = Election(model, self.background.summary())
            self._counted, self._rescored = 0, size
        posts, self._counted = self._posts[self._counted :], size
        return self._election, posts


class Tracker:
    """Keeps the templates of the open events up to date."""

    def __init__(self, model: TemplateModel, stated_only: bool = False, state: State | None = None) -> None:
        self._model = model
        self._stated_only = stated_only
        self._state = state or State()
        self._intake = Intake(model.schema, self._state)
        self._repeated: set[str] = set()  # the closed events whose last template this run has written
        self._events: dict[str, _Open] = defaultdict(_Open)
        resumed = self._intake.resume()
        for event_id, post in resumed:
            self._events[event_id].add(post)
        self._calendar = Calendar(self._intake, resumed)

    def follow(self, batches: Iterable[Iterable[Record]]) -> Iterator[list[Record]]:
        """After each batch, its error records and the templates that it changed. At the end, any last corrections."""
        yield from map(self._update, batches)
        yield self._templates({event_id for event_id, event in self._events.items() if event.written}, final=True)

    def _update(self, records: Iterable[Record]) -> list[Record]:
        errors: list[Record] = []
        arrived = []
        for event_id, post in self._intake.sort(_without_errors(records, errors)):
            self._events[event_id].add(post)
            arrived.append((event_id, post.time))
        closed = self._calendar.advance(arrived)
        revisited, self._intake.revisited = self._intake.revisited, set()
        touched = {event_id for event_id, _ in arrived} | (revisited & self._events.keys())
        templates = self._templates(touched, final=False)
        repeated = sorted(revisited - touched - self._repeated)
        self._repeated.update(repeated)
        templates += filter(None, map(self._state.last_template, repeated))
        return errors + sorted(templates, key=itemgetter("event_id")) + self._close(closed)

    def _close(self, event_ids: list[str]) -> list[Record]:
        """Returns any last corrections to the templates that this run has written."""
        written = {event_id for event_id in event_ids if self._events[event_id].written}
        changed = self._templates(set(event_ids), final=True)
        for event_id in event_ids:
            self._state.close(event_id, self._events.pop(event_id).written)
        self._repeated |= written
        return [template for template in changed if template["event_id"] in written]

    def _templates(self, event_ids: set[str], final: bool) -> list[Record]:
        """Those of these events' templates that have changed. A `final` one is as if all posts had come at once."""
        elections: dict[str, Election] = {}
        batch: list[tuple[Post, Election]] = []
        for event_id in sorted(event_ids):
            elections[event_id], posts = self._events[event_id].uncounted(self._model, final)
            batch += [(post, elections[event_id]) for post in posts]
        for start in range(0, len(batch), POSTS_AT_ONCE):
            count_votes(batch[start : start + POSTS_AT_ONCE], self._model)
        changed = []
        for event_id, election in elections.items():
            event, template = self._events[event_id], fill(event_id, election, self._model, self._stated_only)
            if template != event.written:
                event.written = template
                changed.append(template)
        return changed


def _without_errors(records: Iterable[Record], errors: list[Record]) -> Iterator[Record]:
    for record in records:
        if is_error_record(record):
            errors.append(record)
        else:
            yield record
