"""The `score` command."""

from collections.abc import Iterable
from pathlib import Path

import click

from stfilters.cli.filters import ReadableFile, whole_input_command
from stfilters.events.schema import load_schema, shipped_schemas
from stfilters.scoring import scorers
from stfilters.scoring.table import table
from stfilters.scoring.tally import Scores
from stfilters.stream.files import read_objects
from stfilters.stream.run import Run

Pairs = list[tuple[str, str]]


def _pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Pairs:
    pairs = [value.partition("=")[::2] for value in values]
    if not all(map(all, pairs)):
        raise click.BadParameter(f"write it as {option.metavar}")
    return pairs


@whole_input_command
@click.option("--gold", type=ReadableFile(), required=True, help="Gold records, or a knowledge base.")
@click.option("--table", "as_table", is_flag=True, help="Write a table for people, not JSON.")
@click.option("--kind", type=click.Choice(list(scorers.SCORERS)), help="What to score. [default: what the gold holds]")
@click.option("--labels", default="", metavar="A,B", help="The span labels to score. [default: those in the gold]")
@click.option("--merge", multiple=True, callback=_pairs, metavar="FROM=TO", help="Count one span label as another.")
@click.option(
    "--ignore",
    multiple=True,
    callback=_pairs,
    metavar="FIELD=VALUE",
    help="Count such gold spans neither for nor against.",
)
@click.option(
    "--schema", metavar="NAME_OR_FILE", help="The slots' types. [default: the shipped schema that fits the gold]"
)
def score(
    run: Run, gold: Path, as_table: bool, kind: str | None, labels: str, merge: Pairs, ignore: Pairs, schema: str | None
) -> Iterable[Scores | str]:
    """Compare predictions with gold, from 0 to 100.

    Example: tag-space gold.jsonl | score --gold gold.jsonl --table
    """
    schemas = [load_schema(name).slot_types for name in ([schema] if schema else shipped_schemas())]
    settings = scorers.Settings(labels.replace(",", " ").split(), dict(merge), ignore, schemas)
    scores = scorers.score(read_objects(gold), run.objects(), settings, kind)
    if not scores["records"]["paired"]:
        run.warn(f"no input record has the id of a record in {gold}")
    return table(scores) if as_table else [scores]
