"""The EVENT spans of `tag-time` in raw tweets, and on the triggers that people marked in German reports.

To tune on dev: python -m benchmarks.accuracy.event_spans CORPORA
"""

from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.accuracy import Bounds, Figure
from benchmarks.accuracy.time import is_state, tagged
from benchmarks.event_tweets import labelled_tweets
from recipes.corpora import corpora_argument, read
from stfilters.records import Record
from stfilters.scoring.spans import score_spans

# The bounds hold for test.
TWEETS = {
    "en": {"precision": Bounds(target=85, floor=82), "recall": Bounds(target=75, floor=81)},
    "de": {"precision": Bounds(target=85, floor=88), "recall": Bounds(target=75, floor=80)},
    "bg": {"precision": Bounds(target=85, floor=86), "recall": Bounds(target=75, floor=81)},
}
TRIGGERS = Bounds(target=75, floor=75)


def by_overlap(gold: list[Record]) -> dict[str, float]:
    return score_spans(gold, tagged(gold), labels={"EVENT"}, neutral=is_state)["overlap"]


def measure(corpora: Path, split: str = "test") -> Iterator[Figure]:
    tweets = [tweet for tweet in labelled_tweets(corpora) if tweet["split"] == split]
    for lang, measures in TWEETS.items():
        scores = by_overlap([tweet for tweet in tweets if tweet["lang"] == lang])
        for name, bounds in measures.items():
            figure = Figure(f"{lang}.tweets {split} (model-labelled) EVENT, overlap {name}", scores[name], bounds)
            yield figure.at("events", f"{lang}.tweets", name)
    # Only the triggers of some kinds of incident are marked, so precision would mean nothing.
    found = by_overlap(read(corpora, "events/german-incidents", split))["recall"]
    figure = Figure(f"german-incidents {split}, triggers found by overlap", found, TRIGGERS)
    yield figure.at("events", "german-incidents", "recall")


@click.command()
@corpora_argument
def main(corpora: Path) -> None:
    """Print the figures on dev. `make eval ARGS=event_spans` gives those on test."""
    for figure in measure(corpora, "dev"):
        click.echo(f"{figure.value:5.1f}  {figure.name}")


if __name__ == "__main__":
    main()
