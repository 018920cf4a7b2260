from pathlib import Path

import click

from stfilters.cli.filters import filter_command
from stfilters.cli.options import InputFile
from stfilters.records import Stage
from stfilters.space.stage import SpaceTagger


@filter_command
@click.option("--model", type=InputFile(), help="A model from `stfilters train`.  [default: the language's own]")
def tag_space(model: Path | None) -> Stage:
    """Mark places and facilities.

    Example: tokenize dump.jsonl | tag-space | jq -c .spans
    """
    return SpaceTagger(model)
