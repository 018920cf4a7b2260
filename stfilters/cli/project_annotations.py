from pathlib import Path
from typing import Any

import click

from stfilters.cli.filters import filter_command
from stfilters.cli.options import (
    chosen_translator,
    model_option,
    pretokenized_option,
    to_option,
    translator_options,
)
from stfilters.projection.stage import Projector
from stfilters.records import Stage


@filter_command
@to_option
@translator_options
@model_option
@pretokenized_option
def project_annotations(to: str, model: Path | None, pretokenized: bool, **choice: Any) -> Stage:
    """Carry each record's spans over to its translation.

    Example: project-annotations --to de pairs.jsonl | stfilters train -o german.stf
    """
    return Projector(
        to, chosen_translator(**choice), model, pretokenized, click.get_current_context().params["careful"]
    )
