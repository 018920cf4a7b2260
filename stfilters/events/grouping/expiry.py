"""Closing the events that nobody writes about any more."""

from collections.abc import Iterable, Sequence
from statistics import median_low

from stfilters.events.grouping.intake import Intake
from stfilters.events.posts import Post


class Calendar:
    """Closes the events that have had no post for the schema's window, by the clock of the posts themselves."""

    def __init__(self, intake: Intake, resumed: Iterable[tuple[str, Post]]) -> None:
        self._intake = intake
        self._last: dict[str, float] = {}
        self._earlier: list[float] = []  # the times of the last two posts
        self._note([(event_id, post.time) for event_id, post in resumed])

    def advance(self, posts: Sequence[tuple[str, float | None]]) -> list[str]:
        """Note the event and time of some new posts. Returns the other events that this closes, for the state."""
        now, touched = self._note(posts), {event_id for event_id, _ in posts}
        intake = self._intake
        closed = [e for e, last in self._last.items() if now - last > intake.schema.window and e not in touched]
        for event_id in closed:
            del self._last[event_id]
            intake.grouper.close(event_id)
        return closed

    def _note(self, posts: Sequence[tuple[str, float | None]]) -> float:
        """Returns the time now: a median, so that one post with a wrong date does not close everything."""
        times = self._earlier + [time for _, time in posts if time]
        self._earlier = times[-2:]
        for event_id, time in posts:
            if time:
                self._last[event_id] = max(time, self._last.get(event_id, time))
        return median_low(times or [0])
