"""Cross-validation over events, and tuning the threshold of approximate matching by it (Diamonds sections 2.3, 5)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random

from stfilters.errors import StfiltersError
from stfilters.events.knowledge_base import Facts, as_templates
from stfilters.events.schema import Schema
from stfilters.events.templates.extraction import extract
from stfilters.events.templates.features import SIMILARITY, Method
from stfilters.events.templates.model import TemplateModel
from stfilters.events.templates.store import PostStore
from stfilters.events.training.trainer import MOST_POSTS, Supervisor, train
from stfilters.scoring.templates import score_templates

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
        templates = [template for model, unseen in trained for template in extract(store, model, event_ids=unseen)]
        scores[threshold] = score_templates(as_templates(events), templates, schema.slot_types)["lenient"]["f1"]
    return dict(sorted(scores.items(), key=lambda score: (-score[1], abs(score[0] - SIMILARITY))))
