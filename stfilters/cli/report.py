"""The `report` command."""

import os
from itertools import chain

import click

from stfilters.cli.filters import whole_input_command
from stfilters.cli.options import min_confidence_option, nuts_version_option
from stfilters.events.tracking import wanted_by
from stfilters.pipeline import ANNOTATE
from stfilters.places.points import recoded
from stfilters.report.page import render
from stfilters.report.sample import SAMPLE_SIZE
from stfilters.report.summary import summarise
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
@click.option("--schema", metavar="NAME_OR_FILE", help="Find only this kind of incident, and use its units.")
@min_confidence_option
@nuts_version_option
def report(
    run: Run, title: str, sample: int, schema: str | None, min_confidence: float, nuts_version: int
) -> list[str]:
    """Make one HTML page of the incidents, with their evidence, a map and a timeline.

    Example: stfilters report dump.jsonl -o report.html
    """
    if run.options.output is None and os.isatty(1):
        raise click.UsageError("Name the page with -o FILE, or redirect the output.")
    run.output_format("html")
    wanted = wanted_by(schema, min_confidence=min_confidence)
    records = recoded(chain.from_iterable(run.batches(*ANNOTATE, templates=True)), nuts_version)
    return [render(title, summarise(records, wanted, sample, nuts_version))]
