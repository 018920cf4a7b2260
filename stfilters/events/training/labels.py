"""Posts whose `spans` are labelled with slots: writing what distant supervision found, and reading a person's own."""

from collections.abc import Iterable, Iterator

from stfilters.events.grouping.intake import Intake
from stfilters.events.schema import Schema
from stfilters.events.templates.store import PostStore
from stfilters.events.training.supervision import Labels
from stfilters.events.training.trainer import MOST_POSTS, Example, Supervisor, sample
from stfilters.records import Record, event_id_of, post_key, replace_spans
from stfilters.text.tokens import span_over, tokens_under

# Spans that a person made usually stand in for the taggers'. Labels of slots cannot, so these steps have to be forced.
TAGGING = ("tag-time", "tag-space", "ground")


def labelled(records: Iterable[Record], supervisor: Supervisor, schema: Schema) -> Iterator[Record]:
    """The records of the known events, with a span for each label."""
    intake = Intake(schema)
    for record in records:
        if (labels := supervisor.label(event_id_of(record), intake.post(record))) is not None:
            spans = [span_over(record, first, stop) | {"label": slot} for first, stop, slot in labels]
            replace_spans(record, schema.slots, spans)
            yield record


def manual_examples(records: Iterable[Record], schema: Schema, most_posts: int = MOST_POSTS) -> list[Example]:
    """Examples from records that have been through `TAGGING`, and have spans whose labels are slots.

    A post with no `event_id` is its own event.
    """
    intake, store = Intake(schema), PostStore()
    labels: dict[tuple[str, int], Labels] = {}
    for record in records:
        event_id = event_id_of(record) or f"post {record['id']} {post_key(record)}"
        store.add(event_id, intake.post(record))
        labels[event_id, post_key(record)] = [
            (*tokens_under(record["tokens"], record["offsets"], span), span["label"])
            for span in record.get("spans", ())
            if span["label"] in schema.slots
        ]
    summaries = {event_id: store.backgrounds[event_id].summary() for event_id in store.event_ids()}
    return [
        Example(event_id, post, summary, labels[event_id, post.key])
        for event_id, summary in summaries.items()
        for post in sample(store.posts(event_id), most_posts)
    ]
