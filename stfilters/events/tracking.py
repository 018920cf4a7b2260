"""Events that stay open while posts arrive: for `--follow`, and from one run to the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median_low

from stfilters.events.background import Background
from stfilters.events.election import Election
from stfilters.events.extraction import POSTS_AT_ONCE, count_votes
from stfilters.events.intake import Intake
from stfilters.events.model import TemplateModel
from stfilters.events.posts import Post
from stfilters.events.state import State
from stfilters.events.templates import fill
from stfilters.records import Record
from stfilters.stream.rejection import is_error_record

# New posts change the features that all of an event's posts share. All are scored afresh whenever the event has
# grown by this factor, which keeps time linear, and on every post while it is this small.
_GROWTH = 1.5
_SMALL = 50


class Calendar:
    """Closes the events that have had no post for the schema's window, by the clock of the posts themselves."""

    def __init__(self, intake: Intake, resumed: Iterable[tuple[str, Post]]) -> None:
        self._intake = intake
        self._last: dict[str, float] = {}
        self._earlier: list[float] = []  # the times of the last two posts
        self._note([(event_id, post.time) for event_id, post in resumed])

    def advance(self, posts: Sequence[tuple[str, float | None]]) -> list[str]:
        """Note the event and time of some new posts. Returns the other events, if any, that this closes."""
        now, touched = self._note(posts), {event_id for event_id, _ in posts}
        intake = self._intake
        closed = [e for e, last in self._last.items() if now - last > intake.schema.window and e not in touched]
        for event_id in closed:
            del self._last[event_id]
            intake.grouper.close(event_id)
            if intake.state:
                intake.state.close(event_id)
        if intake.state:
            intake.state.save_if_due()
        return closed

    def _note(self, posts: Sequence[tuple[str, float | None]]) -> float:
        """Returns the time now: a median, so that one post with a wrong date does not close everything."""
        times = self._earlier + [time for _, time in posts if time]
        self._earlier = times[-2:]
        for event_id, time in posts:
            if time:
                self._last[event_id] = max(time, self._last.get(event_id, time))
        return median_low(times or [0])


class _Open:
    def __init__(self) -> None:
        self.background = Background()
        self.posts: list[Post] = []
        self.election: Election | None = None
        self.counted = 0  # how many posts have voted
        self.rescored = 0  # how many there were when all were last scored together
        self.written: Record | None = None

    def add(self, post: Post) -> None:
        self.background.add(post)
        if post.words:
            self.posts.append(post)


class Tracker:
    """Keeps the templates of the open events up to date."""

    def __init__(self, model: TemplateModel, stated_only: bool = False, state: State | None = None) -> None:
        self._model = model
        self._stated_only = stated_only
        self._intake = Intake(model.schema, state)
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
        templates = errors + self._templates({event_id for event_id, _ in arrived}, final=False)
        templates += self._templates({event_id for event_id in closed if self._events[event_id].written}, final=True)
        for event_id in closed:
            del self._events[event_id]
        return templates

    def _templates(self, event_ids: set[str], final: bool) -> list[Record]:
        elections, batch = {}, []
        for event_id in sorted(event_ids):
            event = self._events[event_id]
            size = len(event.posts)
            stale = size > event.rescored and (final or size >= event.rescored * _GROWTH)
            if event.election is None or size <= _SMALL or stale:
                event.election = Election(self._model, event.background.summary())
                event.counted, event.rescored = 0, size
            batch += [(post, event.election) for post in event.posts[event.counted :]]
            elections[event_id], event.counted = event.election, size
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
