"""Training a template model, from a knowledge base or from labelled posts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest
from typing import NamedTuple
from zlib import crc32

from stfilters.errors import StfiltersError
from stfilters.events.knowledge_base import Facts
from stfilters.events.posts import Post
from stfilters.events.schema import Schema
from stfilters.events.templates.background import Summary
from stfilters.events.templates.features import Method, marks_of, outline_of
from stfilters.events.templates.model import TemplateModel
from stfilters.events.templates.store import PostStore
from stfilters.events.training.supervision import Labels, Matcher, frequencies, settle
from stfilters.records import Record
from stfilters.tagging import training
from stfilters.tagging.lexicon import Lexicon

# A few great disasters have most of the posts, and would otherwise teach the model their own place names.
MOST_POSTS = 80
_SETTINGS = training.TrainingSettings(iterations=60, c1=0.05, c2=1.0, bigrams=("word",))
_STEM_LENGTH = 5


class Example(NamedTuple):
    event_id: str
    post: Post
    summary: Summary
    labels: Labels


class Supervisor:
    """Labels the posts of the events that a knowledge base has. `examples` are a sample of those in the store."""

    def __init__(
        self,
        store: PostStore,
        events: Mapping[str, Facts],
        schema: Schema,
        method: Method,
        most_posts: int = MOST_POSTS,
    ) -> None:
        summaries = {known: store.backgrounds[known].summary() for known in store.event_ids() if known in events}
        if not summaries:
            cure = "give posts their event's id, for example with `stfilters group-events --kb`"
            raise StfiltersError(f"nothing to learn from: no post has the event_id of a known event; {cure}")
        self._matchers = {
            known: Matcher(events[known], summary, schema, method) for known, summary in summaries.items()
        }
        posts = [(known, post) for known in summaries for post in sample(store.posts(known), most_posts)]
        matched = [self._matchers[known].matches(post) for known, post in posts]
        self._frequency: Counter[str] = frequencies(matched)
        self.examples = [
            Example(known, post, summaries[known], settle(matches, self._frequency))
            for (known, post), matches in zip(posts, matched, strict=True)
        ]

    def label(self, event_id: str | None, post: Post) -> Labels | None:
        """None if the knowledge base lacks the event."""
        matcher = self._matchers.get(event_id or "")
        return settle(matcher.matches(post), self._frequency) if matcher else None


def sample(posts: Iterable[Post], size: int) -> list[Post]:
    """The same posts in whatever order they come, and only one of a post and its retweets."""
    ordered = nsmallest(size * 10, posts, key=lambda post: (crc32(post.id.encode()), post.id, post.key))
    return list({post.witness: post for post in ordered}.values())[:size]


def train(examples: Sequence[Example], schema: Schema, method: Method) -> TemplateModel:
    records = [_tokenised(post, labels) for _, post, _, labels in examples]
    if not any(record["spans"] for record in records):
        raise StfiltersError("nothing to learn from: no value that a post states is labelled or in the knowledge base")
    marks = [marks_of(outline_of(post, summary, method)) for _, post, summary, _ in examples]
    return TemplateModel(schema, method, training.train(records, Lexicon(stem_length=_STEM_LENGTH), _SETTINGS, marks))


def _tokenised(post: Post, labels: Labels) -> Record:
    """The post's words as a record. A label goes to the whole of each mention that it touches."""
    if not post.pieces:
        slots = {at: slot for start, end, slot in labels for at in range(start, end)}
        labels = [
            (mention.at, mention.at + mention.end - mention.start, slot)
            for mention in post.mentions
            if (slot := next(filter(None, map(slots.get, range(mention.start, mention.end))), None))
        ]
    # The words are no longer those of the text, so each is given room for the longest, and spans count in rooms.
    room = max(map(len, post.words)) or 1
    spans = [{"start": start * room, "end": end * room, "label": slot} for start, end, slot in labels]
    return {"tokens": post.words, "offsets": range(0, room * len(post.words), room), "spans": spans}
