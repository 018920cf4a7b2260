from pathlib import Path

import click

from stfilters.cli.filters import filter_command
from stfilters.cli.options import InputFile
from stfilters.errors import StfiltersError
from stfilters.records import Stage
from stfilters.temporal.stage import TimeTagger
from stfilters.temporal.zones import parse_moment


def _moment(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    try:
        if value is not None:
            parse_moment(value)
    except StfiltersError as error:
        raise click.BadParameter(str(error)) from None
    return value


@filter_command
@click.option("--model", type=InputFile(), help="A model from `stfilters train`.  [default: the language's own]")
@click.option(
    "--reference-time",
    metavar="TIME",
    callback=_moment,
    help="The time of writing, such as 2015-05-13T14:30:00Z, for posts with no `created_at`.",
)
def tag_time(model: Path | None, reference_time: str | None) -> Stage:
    """Mark time expressions, with the time that each means, and events.

    Example: tokenize dump.jsonl | tag-time --timezone Europe/London | jq -c .spans
    """
    return TimeTagger(model, click.get_current_context().params["timezone"], reference_time)
