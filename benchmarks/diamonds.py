"""Repeat Tables 3 to 6 of Intxaurrondo et al. 2015 on our earthquakes. It trains some 45 models, in a few minutes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import click

import stfilters
from benchmarks.event_corpora import knowledge_base, posts_of, score_kind
from benchmarks.results import Cell, publish, write_option
from recipes.corpora import corpora_argument
from stfilters.events import training
from stfilters.events.knowledge_base import read_facts
from stfilters.events.schema import load_schema
from stfilters.events.slot_features import Method
from stfilters.events.tracking import NEEDS, Wanted, open_tracker
from stfilters.events.training import Fold, PostStore, Supervisor
from stfilters.records import Record
from stfilters.scoring.measures import Scores
from stfilters.scoring.templates import TemplateSettings

SCHEMA = load_schema("earthquake")
BASELINE, UNTRAINED = "DS-CRF", "untrained"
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
Systems = dict[str, list[Fold]]
# For each system, its usual scores, and those that give no credit below a similarity of 0.95.
Results = dict[str, list[Scores]]


def methods(threshold: float) -> dict[str, Method]:
    return {
        BASELINE: Method(None, aggregate=False, plain=True),
        "approximate": Method(threshold, aggregate=False, plain=True),
        "aggregated": Method(None, aggregate=True, plain=True),
        "combined": Method(threshold, aggregate=True, plain=True),
        "default": Method(),
    }


def scored(systems: Systems, posts: list[Record], gold: list[Record], view: View) -> Results:
    gold = list(filter(view.takes_event, gold))
    ids = {event["event_id"] for event in gold}
    posts = [post for post in posts if post["event_id"] in ids and view.takes_post(post)]
    store = PostStore(SCHEMA, posts)

    def filled(folds: list[Fold], stated_only: bool = False) -> list[Record]:
        parts = (store.templates(model, sorted(ids.intersection(unseen)), stated_only) for model, unseen in folds)
        return [template for part in parts for template in part]

    templates = {name: filled(folds) for name, folds in systems.items()}
    templates["default, stated only"] = filled(systems["default"], stated_only=True)
    with open_tracker(Wanted(SCHEMA)) as tracker:
        templates[UNTRAINED] = list(tracker.extract([posts]))
    settings = [TemplateSettings(least, against=templates[BASELINE]) for least in (0, 0.95)]
    return {name: [score_kind(SCHEMA.name, gold, found, one) for one in settings] for name, found in templates.items()}


def table(results: Results) -> Iterator[str]:
    yield "| system | strict P | R | F1 | lenient P | R | F1 (95% interval) | p | F1 at 0.95 | p |"
    yield "|---|---|---|---|---|---|---|---|---|---|"
    for name, (usual, stricter) in results.items():
        figures = [f"{figure:.1f}" for measure in ("strict", "lenient") for figure in usual[measure].values()]
        figures[-1] += " ({:.1f} to {:.1f})".format(*usual["f1_interval"]["lenient"])
        chance = [
            "" if name == BASELINE else f"{scores['against']['lenient']['p']:.3f}" for scores in (usual, stricter)
        ]
        yield "| " + " | ".join([name, *figures, chance[0], f"{stricter['lenient']['f1']:.1f}", chance[1]]) + " |"


def cells(view: str, results: Results) -> Iterator[Cell]:
    """What the results page shows of one view."""
    for name, (usual, _) in results.items():
        texts = {view: f"{usual['lenient']['f1']:.1f}"}
        if view == "all posts":
            texts["95% interval"] = "{:.1f} to {:.1f}".format(*usual["f1_interval"]["lenient"])
            texts["strict F1"] = f"{usual['strict']['f1']:.1f}"
        yield from (Cell("diamonds", name, column, text) for column, text in texts.items())


@click.command(help=__doc__)
@corpora_argument
@click.option("--test/--no-test", default=True, help="Whether to score on the test events too.")
@write_option
def main(corpora: Path, test: bool, write: bool) -> None:
    splits = ("train", "test") if test else ("train",)
    posts = {split: stfilters.annotate(posts_of(corpora, SCHEMA.name, split), steps=NEEDS) for split in splits}
    gold = {split: knowledge_base(corpora, SCHEMA.name, split) for split in splits}
    store, events = PostStore(SCHEMA, posts["train"]), read_facts(gold["train"], SCHEMA)
    tuned = training.tune(store, events, SCHEMA, Method(aggregate=False, plain=True))
    click.echo("Lenient F1 by the threshold of approximate matching, best first: " + str(tuned))
    systems: dict[str, Systems] = {split: {} for split in splits}
    for name, method in methods(next(iter(tuned))).items():
        systems["train"][name] = training.folds(store, events, SCHEMA, method)
        if test:
            model = training.train(Supervisor(store, events, SCHEMA, method).examples, SCHEMA, method)
            systems["test"][name] = [(model, [event["event_id"] for event in gold["test"]])]
    for split, title in zip(splits, ("Five-fold cross-validation", "Test"), strict=False):
        for name, view in VIEWS.items():
            click.echo(f"\n### {title}: {name}, {sum(map(view.takes_event, gold[split]))} events\n")
            results = scored(systems[split], posts[split], gold[split], view)
            click.echo("\n".join(table(results)))
            if write and split == "train":
                publish(list(cells(name, results)), whole_columns=True)


if __name__ == "__main__":
    main()
