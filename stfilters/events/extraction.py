"""From posts to one filled template for each event."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter

from stfilters.events.model import TemplateModel
from stfilters.events.posts import Post, PostStore, Site
from stfilters.events.templates import fill
from stfilters.events.votes import Ballot
from stfilters.records import Record
from stfilters.tagging.tagger import POSTS_AT_ONCE

# A mention counts as tagged with a slot from this probability on.
_TAGGED = 0.3
# Distant supervision leaves most true mentions unlabelled (Diamonds section 3), so a cue alone is worth this much.
_CUED = 0.5

Scored = tuple[str, Post, list[list[float]]]


def extract(store: PostStore, model: TemplateModel) -> Iterator[Record]:
    """The templates, in the order of their event ids."""
    for event_id, scored in groupby(_scored(store, model), key=itemgetter(0)):
        yield fill(event_id, _ballots(scored, model), model.schema)


def _scored(store: PostStore, model: TemplateModel) -> Iterator[Scored]:
    """Each post with its mentions' probabilities. Batches run across events, most of which are small."""
    pairs = ((event_id, post) for event_id in store.event_ids() for post in store.posts(event_id))
    while batch := list(islice(pairs, POSTS_AT_ONCE)):
        rows = iter(model.probabilities([post for _, post in batch]))
        yield from ((event_id, post, list(islice(rows, len(post.mentions)))) for event_id, post in batch)


def _ballots(scored: Iterable[Scored], model: TemplateModel) -> dict[str, Ballot]:
    ballots: dict[str, Ballot] = defaultdict(Ballot)
    for _, post, rows in scored:
        for mention, row in zip(post.mentions, rows, strict=True):
            for slot in mention.slots:
                probability = row[model.columns[slot]] if slot in model.columns else 0.0
                if slot == mention.cue and not isinstance(mention.value, Site):
                    probability += (1 - probability) * _CUED
                if probability >= _TAGGED and slot not in mention.vetoed:
                    ballots[slot].add(mention.value, probability, post.id)
    return ballots
