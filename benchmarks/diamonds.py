"""Repeat Tables 3 to 6 of Intxaurrondo et al. 2015 on our earthquakes. It trains some 45 models, in a few minutes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import click

from recipes.corpora import corpora_argument
from recipes.templates import annotated_posts, knowledge_base, training_facts
from stfilters.events.schema import load_schema
from stfilters.events.templates.extraction import extract
from stfilters.events.templates.features import Method
from stfilters.events.templates.model import TemplateModel
from stfilters.events.templates.store import store_posts
from stfilters.events.training import validation
from stfilters.events.training.trainer import Supervisor, train
from stfilters.records import Record
from stfilters.scoring.templates import TemplateSettings, score_templates

SCHEMA = load_schema("earthquake")
BASELINE = "DS-CRF"
# The events on both sides of the split that the same bots report in the same words.
PUERTO_RICO = "Puerto Rico"


class View(NamedTuple):
    """Part of the data to score on. The models are the same for all views."""

    takes_post: Callable[[Record], bool] = lambda post: True
    takes_event: Callable[[Record], bool] = lambda event: True


VIEWS = {
    "all posts": View(),
    "tweets only": View(lambda post: post["genre"] == "tweet", lambda event: event["n_tweets"] >= 2),
    "without Puerto Rico": View(takes_event=lambda event: event["slots"].get("country") != PUERTO_RICO),
}

# For each system, its models, each with the events that it is to be scored on.
Systems = dict[str, list[tuple[TemplateModel, list[str]]]]


def methods(threshold: float) -> dict[str, Method]:
    return {
        BASELINE: Method(None, aggregate=False, plain=True),
        "approximate": Method(threshold, aggregate=False, plain=True),
        "aggregated": Method(None, aggregate=True, plain=True),
        "combined": Method(threshold, aggregate=True, plain=True),
        "default": Method(),
    }


def table(systems: Systems, posts: list[Record], gold: list[Record], view: View) -> Iterator[str]:
    gold = list(filter(view.takes_event, gold))
    ids = {event["event_id"] for event in gold}
    store = store_posts((post for post in posts if post["event_id"] in ids and view.takes_post(post)), SCHEMA)

    def filled(system: str, stated_only: bool = False) -> list[Record]:
        parts = [
            extract(store, model, stated_only, sorted(ids.intersection(unseen))) for model, unseen in systems[system]
        ]
        return [template for part in parts for template in part]

    templates = {name: filled(name) for name in systems} | {"default, stated only": filled("default", stated_only=True)}
    yield "| system | strict P | R | F1 | lenient P | R | F1 (95% interval) | p | F1 at 0.95 | p |"
    yield "|---|---|---|---|---|---|---|---|---|---|"
    for name, found in templates.items():
        usual, stricter = (
            score_templates(gold, found, SCHEMA.slot_types, TemplateSettings(least, against=templates[BASELINE]))
            for least in (0, 0.95)
        )
        figures = [f"{figure:.1f}" for measure in ("strict", "lenient") for figure in usual[measure].values()]
        figures[-1] += " ({:.1f} to {:.1f})".format(*usual["f1_interval"]["lenient"])
        chance = [
            "" if name == BASELINE else f"{scores['against']['lenient']['p']:.3f}" for scores in (usual, stricter)
        ]
        yield "| " + " | ".join([name, *figures, chance[0], f"{stricter['lenient']['f1']:.1f}", chance[1]]) + " |"


@click.command(help=__doc__)
@corpora_argument
def main(corpora: Path) -> None:
    posts = {split: annotated_posts(corpora, SCHEMA.name, split) for split in ("train", "test")}
    gold = {split: knowledge_base(corpora, SCHEMA.name, split) for split in posts}
    store, events = store_posts(posts["train"], SCHEMA), training_facts(corpora, SCHEMA)
    tuned = validation.tune(store, events, SCHEMA, Method(aggregate=False, plain=True))
    click.echo("Lenient F1 by the threshold of approximate matching, best first: " + str(tuned))
    crossed: Systems = {}
    final: Systems = {}
    for name, method in methods(next(iter(tuned))).items():
        crossed[name] = validation.folds(store, events, SCHEMA, method)
        model = train(Supervisor(store, events, SCHEMA, method).examples, SCHEMA, method)
        final[name] = [(model, [event["event_id"] for event in gold["test"]])]
    for title, systems, split in (("Five-fold cross-validation", crossed, "train"), ("Test", final, "test")):
        for name, view in VIEWS.items():
            click.echo(f"\n### {title}: {name}, {sum(map(view.takes_event, gold[split]))} events\n")
            click.echo("\n".join(table(systems, posts[split], gold[split], view)))


if __name__ == "__main__":
    main()
