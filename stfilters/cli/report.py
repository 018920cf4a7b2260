"""The `report` command."""

import os
from itertools import chain

import click

from stfilters.cli.filters import whole_input_command
from stfilters.cli.options import nuts_version_option
from stfilters.events.schema import given_or_shipped
from stfilters.pipeline import ANNOTATE
from stfilters.places.points import recoded
from stfilters.report.page import render
from stfilters.report.summary import SAMPLE_SIZE, summarise
from stfilters.stream.run import Run


@whole_input_command
@click.option("--title", default="What happened, where and when", help="The page's heading.")
@click.option(
    "--sample",
    type=click.IntRange(0, 1_000_000),
    default=SAMPLE_SIZE,
    metavar="N",
    help=f"Put the text of at most N posts in the page. All posts are counted. [default: {SAMPLE_SIZE}]",
)
@click.option("--schema", metavar="NAME_OR_FILE", help="The slots' units. [default: the shipped schema that fits]")
@nuts_version_option
def report(run: Run, title: str, sample: int, schema: str | None, nuts_version: int) -> list[str]:
    """Make one HTML page with a map, a timeline and a card for each event.

    Example: stfilters report annotated.jsonl events.jsonl -o report.html
    """
    if run.options.output is None and os.isatty(1):
        raise click.UsageError("Name the page with -o FILE, or redirect the output.")
    run.output_format("html")
    schemas = given_or_shipped(schema)
    records = recoded(chain.from_iterable(run.batches(*ANNOTATE, templates=True)), nuts_version)
    return [render(title, summarise(records, schemas, sample))]
