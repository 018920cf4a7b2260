"""Training a template model from a knowledge base and posts, with no labels made by hand."""

from collections.abc import Iterable, Mapping
from heapq import nsmallest
from zlib import crc32

from stfilters.errors import StfiltersError
from stfilters.events.features import marks_of
from stfilters.events.knowledge_base import Facts
from stfilters.events.model import TemplateModel
from stfilters.events.posts import Post, PostStore
from stfilters.events.schema import Schema
from stfilters.events.supervision import Labels, label_posts
from stfilters.records import Record
from stfilters.tagging import training
from stfilters.tagging.lexicon import Lexicon

# A few great disasters have most of the posts, and would otherwise teach the model their own place names.
MOST_POSTS = 80
_SETTINGS = training.Settings(iterations=60, c1=0.05, c2=0.5, bigrams=("word",))


def train(store: PostStore, events: Mapping[str, Facts], schema: Schema, most_posts: int = MOST_POSTS) -> TemplateModel:
    """Label the stored posts of the known events, and learn the labels."""
    pairs = [
        (post, events[event_id])
        for event_id in store.event_ids()
        if event_id in events
        for post in _sample(store.posts(event_id), most_posts)
    ]
    if not pairs:
        raise StfiltersError("nothing to learn from: no post states a value and has the event_id of a known event")
    labels = label_posts(pairs, schema)
    if not any(labels):
        raise StfiltersError("nothing to learn from: no post states a value that the knowledge base has for its event")
    posts = [post for post, _ in pairs]
    records = list(map(_example, posts, labels))
    return TemplateModel(schema, training.train(records, Lexicon(stem_length=5), _SETTINGS, list(map(marks_of, posts))))


def _sample(posts: Iterable[Post], size: int) -> list[Post]:
    """The same sample in whatever order the posts come."""
    return nsmallest(
        size, (post for post in posts if post.mentions), key=lambda post: (crc32(post.id.encode()), post.id)
    )


def _example(post: Post, labels: Labels) -> Record:
    # The words are no longer those of the text, so each is given room for the longest token, and spans count in rooms.
    room = max(map(len, post.words))
    spans = [{"start": start * room, "end": end * room, "label": slot} for start, end, slot in labels]
    return {"tokens": post.words, "offsets": range(0, room * len(post.words), room), "spans": spans}
