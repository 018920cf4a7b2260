from pathlib import Path

import click

from stfilters.cli.filters import filter_command
from stfilters.cli.options import gazetteer_option, near_option, nuts_version_option
from stfilters.places.stage import MIN_CONFIDENCE, Grounder
from stfilters.records import Stage


@filter_command
@near_option
@click.option("--country", metavar="CODE", multiple=True, help="Favour places in this country, or in several: DE,AT.")
@gazetteer_option
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=MIN_CONFIDENCE,
    metavar="P",
    help=f"Write null for a place that is less likely than this.  [default: {MIN_CONFIDENCE}]",
)
@nuts_version_option
def ground(
    near: str | None, country: tuple[str, ...], gazetteer: Path | None, min_confidence: float, nuts_version: int
) -> Stage:
    """Link places to GeoNames, DBpedia and NUTS, and locate each post.

    Example: ground --near Sheffield dump.jsonl | jq -c .location
    """
    return Grounder(gazetteer, near, country, min_confidence, nuts_version)
