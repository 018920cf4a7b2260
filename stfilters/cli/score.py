"""The `score` command."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from stfilters.cli.filters import whole_input_command
from stfilters.cli.options import InputFile, side_file_option
from stfilters.events.knowledge_base import Comparison, has_slots, lists_event
from stfilters.events.schema import given_or_shipped
from stfilters.records import Record
from stfilters.scoring import scorers
from stfilters.scoring.measures import Scores
from stfilters.scoring.templates import TemplateSettings
from stfilters.stream.readers import read_objects
from stfilters.stream.run import Run

Pairs = list[tuple[str, str]]


def _pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Pairs:
    pairs = [value.partition("=")[::2] for value in values]
    if not all(map(all, pairs)):
        raise click.BadParameter(f"write it as {option.metavar}")
    return pairs


def _is_knowledge_base(gold: list[Record]) -> bool:
    """A table's rows have an `event_id`, as grouped posts do, but they also have values."""
    if any(any(map(scorer.recognises, gold)) for name, scorer in scorers.SCORERS.items() if name != "groups"):
        return all(map(has_slots, gold))
    return any(lists_event(line) and line.keys() != {"id", "event_id"} for line in gold)


@whole_input_command
@side_file_option("--gold", "Gold records, a knowledge base, or a list of incidents.", required=True)
@click.option("--table", "as_table", is_flag=True, help="Write a table for people, not JSON.")
@click.option("--kind", type=click.Choice(list(scorers.SCORERS)), help="What to score. [default: what the gold holds]")
@click.option(
    "--labels", default="", metavar="A,B", help="The span labels or slots to score. [default: those in the gold]"
)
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
@click.option(
    "--min-similarity", type=click.FloatRange(0, 1), default=0, help="Give a slot's value no credit below this."
)
@click.option("--curve", is_flag=True, help="Add the templates' precision and recall at each level of confidence.")
@click.option("--intervals", is_flag=True, help="Add 95% bootstrap intervals of the templates' F1.")
@click.option("--against", type=InputFile(), help="Other templates to compare with, by the paired bootstrap.")
def score(
    run: Run,
    gold: Path,
    gold_encoding: str | None,
    as_table: bool,
    kind: str | None,
    labels: str,
    merge: Pairs,
    ignore: Pairs,
    schema: str | None,
    against: Path | None,
    **for_templates: Any,
) -> Iterable[Scores | str]:
    """Compare predictions with gold, from 0 to 100.

    Example: tag-space gold.jsonl | score --gold gold.jsonl --table
    """
    run.output_format("text" if as_table else "jsonl")
    schemas = given_or_shipped(schema)
    truth = list(read_objects(gold, gold_encoding, "--gold-encoding", run.warn))
    systems: list[Iterable[Record]] = [run.objects()]
    if against:
        systems.append(read_objects(against, run.options.encoding, warn=run.warn))
    if kind in (None, "templates") and _is_knowledge_base(truth):
        fitting, truth, read = Comparison(schemas, run.options.date_order, run.warn).read(truth, str(gold), *systems)
        schemas, systems = [fitting], list(read)
    templates = TemplateSettings(against=systems[1] if against else None, **for_templates)
    slot_types = [loaded.slot_types for loaded in schemas]
    settings = scorers.ScoreSettings(labels.replace(",", " ").split(), dict(merge), ignore, slot_types, templates)
    scores = scorers.score(truth, systems[0], settings, kind)
    if "records" in scores and not scores["records"]["paired"]:
        run.warn(f"no input record has the id of a record in {gold}")
    return scorers.table(scores) if as_table else [scores]
