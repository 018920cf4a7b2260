"""Training a template model, from a knowledge base or from labelled posts, and tuning it by cross-validation."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from heapq import nsmallest
from random import Random
from typing import NamedTuple
from zlib import crc32

from stfilters.errors import StfiltersError
from stfilters.events.knowledge_base import Facts, as_templates
from stfilters.events.reports import Reporter
from stfilters.events.schema import Kinds, Schema
from stfilters.events.slot_features import (
    SIMILARITY,
    Background,
    Method,
    Post,
    Summary,
    marks_of,
    outline_of,
    read_post,
)
from stfilters.events.slot_model import TemplateModel
from stfilters.events.spool import POSTS_IN_MEMORY, Spool
from stfilters.events.supervision import Labels, Matcher, frequencies, settle
from stfilters.records import Record, event_id_of, post_key, replace_spans
from stfilters.scoring.templates import score_templates
from stfilters.tagging import training
from stfilters.tagging.lexicon import Lexicon
from stfilters.text.tokens import span_over, tokens_under

# A few great disasters have most of the posts, and would otherwise teach the model their own place names.
MOST_POSTS = 80
_SETTINGS = training.TrainingSettings(iterations=60, c1=0.05, c2=1.0, bigrams=("word",))
_STEM_LENGTH = 5


class PostStore:
    """The posts of each event, and its background."""

    def __init__(self, schema: Schema, records: Iterable[Record] = ()) -> None:
        self.backgrounds: dict[str, Background] = defaultdict(Background)
        self._schema = schema
        self._reporter = Reporter(Kinds(schema))
        self._posts: Spool[Post] = Spool(POSTS_IN_MEMORY)
        for record in records:
            if event_id := event_id_of(record):
                self.add(event_id, record)

    def read(self, record: Record) -> Post:
        return read_post(record, self._reporter, self._schema)

    def add(self, event_id: str, record: Record) -> None:
        if self.backgrounds[event_id].add(post := self.read(record)):
            self._posts.add(post, event_id)

    def event_ids(self) -> list[str]:
        return sorted(self.backgrounds)

    def posts(self, event_id: str) -> Iterator[Post]:
        """Those that can state a value."""
        return (post for post in self._posts.items(event_id) if post.words)

    def templates(self, model: TemplateModel, event_ids: Iterable[str], stated_only: bool = False) -> Iterator[Record]:
        for event_id in event_ids:
            yield model.fill_from(event_id, list(self._posts.items(event_id)), self._reporter.kinds, stated_only)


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
    ordered = nsmallest(
        size * 10, posts, key=lambda post: (crc32(post.report.id.encode()), post.report.id, post.report.key)
    )
    return list({post.report.witness: post for post in ordered}.values())[:size]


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


# Spans that a person made usually stand in for the taggers'. Labels of slots cannot, so these steps have to be forced.
TAGGING = ("tag-time", "tag-space", "ground")


def labelled(records: Iterable[Record], supervisor: Supervisor, schema: Schema) -> Iterator[Record]:
    """The records of the known events, with a span for each label."""
    store = PostStore(schema)
    for record in records:
        if (labels := supervisor.label(event_id_of(record), store.read(record))) is not None:
            spans = [span_over(record, first, stop) | {"label": slot} for first, stop, slot in labels]
            replace_spans(record, schema.slots, spans)
            yield record


def manual_examples(records: Iterable[Record], schema: Schema, most_posts: int = MOST_POSTS) -> list[Example]:
    """Examples from records that have been through `TAGGING`, and have spans whose labels are slots.

    A post with no `event_id` is its own event.
    """
    store = PostStore(schema)
    labels: dict[tuple[str, int], Labels] = {}
    for record in records:
        event_id = event_id_of(record) or f"post {record['id']} {post_key(record)}"
        store.add(event_id, record)
        labels[event_id, post_key(record)] = [
            (*tokens_under(record["tokens"], record["offsets"], span), span["label"])
            for span in record.get("spans", ())
            if span["label"] in schema.slots
        ]
    summaries = {event_id: store.backgrounds[event_id].summary() for event_id in store.event_ids()}
    return [
        Example(event_id, post, summary, labels[event_id, post.report.key])
        for event_id, summary in summaries.items()
        for post in sample(store.posts(event_id), most_posts)
    ]


FOLDS = 5
THRESHOLDS = (0.8, 0.9, SIMILARITY, 0.99)

# A model, and the events that it has not seen.
Fold = tuple[TemplateModel, list[str]]


def folds(
    store: PostStore, events: Mapping[str, Facts], schema: Schema, method: Method, most_posts: int = MOST_POSTS
) -> list[Fold]:
    ids = [event_id for event_id in store.event_ids() if event_id in events]
    if len(ids) < FOLDS:
        raise StfiltersError(f"cross-validation needs {FOLDS} known events with posts, and there are {len(ids)}")
    Random(0).shuffle(ids)
    examples = Supervisor(store, events, schema, method, most_posts).examples
    trained = []
    for fold in range(FOLDS):
        unseen = set(ids[fold::FOLDS])
        seen = [example for example in examples if example.event_id not in unseen]
        trained.append((train(seen, schema, method), sorted(unseen)))
    return trained


def tune(
    store: PostStore,
    events: Mapping[str, Facts],
    schema: Schema,
    method: Method,
    most_posts: int = MOST_POSTS,
    thresholds: Sequence[float] = THRESHOLDS,
) -> dict[float, float]:
    """The cross-validated lenient F1 at each threshold, best first. The paper's wins a tie."""
    scores = {}
    for threshold in thresholds:
        trained = folds(store, events, schema, replace(method, similarity=threshold), most_posts)
        templates = [template for model, unseen in trained for template in store.templates(model, unseen)]
        scores[threshold] = score_templates(as_templates(events), templates, schema.slot_types)["lenient"]["f1"]
    return dict(sorted(scores.items(), key=lambda score: (-score[1], abs(score[0] - SIMILARITY))))
