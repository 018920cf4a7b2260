"""From the stored posts to one filled template for each event."""

from collections.abc import Iterable, Iterator
from itertools import islice

from stfilters.events.posts import Post
from stfilters.events.templates.election import Election
from stfilters.events.templates.model import TemplateModel
from stfilters.events.templates.store import PostStore
from stfilters.events.templates.writing import fill
from stfilters.records import Record

POSTS_AT_ONCE = 4096


def extract(
    store: PostStore, model: TemplateModel, stated_only: bool = False, event_ids: Iterable[str] | None = None
) -> Iterator[Record]:
    """The templates of these events, or of all in the order of their ids."""
    # Most events are small, so a batch for the CRF runs across many, which are written once it has been counted.
    waiting: dict[str, Election] = {}
    batch: list[tuple[Post, Election]] = []
    for event_id in store.event_ids() if event_ids is None else event_ids:
        election = waiting[event_id] = Election(model, store.backgrounds[event_id].summary())
        posts = store.posts(event_id)
        while part := list(islice(posts, POSTS_AT_ONCE - len(batch))):
            batch += [(post, election) for post in part]
            if len(batch) == POSTS_AT_ONCE:
                count_votes(batch, model)
                batch.clear()
                # All but the last, which is this event's, have had all their votes.
                yield from (fill(done, waiting.pop(done), model, stated_only) for done in list(waiting)[:-1])
    count_votes(batch, model)
    yield from (fill(event_id, election, model, stated_only) for event_id, election in waiting.items())


def count_votes(batch: list[tuple[Post, Election]], model: TemplateModel) -> None:
    """Score each post, and add its votes to its event's election."""
    if batch:
        scores = model.score([(post, election.summary) for post, election in batch])
        for (post, election), scored in zip(batch, scores, strict=True):
            election.add(post, scored)
