"""All posts by event, for when templates are filled only once the input has ended."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from stfilters.events.grouping.intake import Intake
from stfilters.events.posts import Post
from stfilters.events.schema import Schema
from stfilters.events.spool import POSTS_IN_MEMORY, Spool
from stfilters.events.templates.background import Background
from stfilters.records import Record


class PostStore:
    """The posts of each event, and its background."""

    def __init__(self, posts: Iterable[tuple[str, Post]] = ()) -> None:
        self.backgrounds: dict[str, Background] = defaultdict(Background)
        self._posts: Spool[Post] = Spool(POSTS_IN_MEMORY)
        for event_id, post in posts:
            self.add(event_id, post)

    def add(self, event_id: str, post: Post) -> None:
        if self.backgrounds[event_id].add(post) and post.words:
            self._posts.add(post, event_id)

    def event_ids(self) -> list[str]:
        return sorted(self.backgrounds)

    def posts(self, event_id: str) -> Iterator[Post]:
        """Those that can state a value."""
        return self._posts.items(event_id)


def store_posts(records: Iterable[Record], schema: Schema) -> PostStore:
    """The posts by event, whether the records name it or it has to be found."""
    return PostStore(Intake(schema).sort(records))
