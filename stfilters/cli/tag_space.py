from pathlib import Path

import click

from stfilters.cli.filters import filter_command
from stfilters.cli.options import InputFile, side_file_option
from stfilters.records import Stage
from stfilters.space.stage import SpaceTagger


@filter_command
@click.option("--model", type=InputFile(), help="A model from `stfilters train`.  [default: the language's own]")
@side_file_option("--names", "A list of names that are always a place, and of names that never are.")
def tag_space(model: Path | None, names: Path | None, names_encoding: str | None) -> Stage:
    """Mark places and facilities.

    Example: tokenize dump.jsonl | tag-space | jq -c .spans
    """
    return SpaceTagger(model, names, names_encoding, click.get_current_context().params["careful"])
