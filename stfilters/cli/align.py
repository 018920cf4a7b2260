from pathlib import Path

from stfilters.cli.filters import filter_command
from stfilters.cli.options import model_option, pretokenized_option, to_option
from stfilters.projection.alignment import Aligner
from stfilters.records import Stage


@filter_command
@to_option
@model_option
@pretokenized_option
def align(to: str, model: Path | None, pretokenized: bool) -> Stage:
    """Link the words of each text to those of its translation.

    Example: stfilters align --to de pairs.jsonl | jq -r .alignment
    """
    return Aligner(to, model, pretokenized)
