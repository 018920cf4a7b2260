"""The options that the commands about events share."""

from pathlib import Path

import click

from stfilters.events.schema import DEFAULT_SCHEMA

schema_option = click.option(
    "--schema", metavar="NAME_OR_FILE", default=DEFAULT_SCHEMA, show_default=True, help="The kind of event."
)
state_option = click.option(
    "--state",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Carry the open events from one run to the next in this file.",
)
