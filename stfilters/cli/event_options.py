"""The options that the commands about events share."""

from pathlib import Path

import click

from stfilters.cli.options import OutputFile
from stfilters.errors import StfiltersError
from stfilters.events.knowledge_base import Facts, read_facts
from stfilters.events.schema import DEFAULT_SCHEMA, Schema
from stfilters.outputs import format_for, is_stream
from stfilters.stream.files import read_objects
from stfilters.stream.run import Run


def _state_file(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path and is_stream(path):
        raise click.BadParameter("it is read as well as written, so it must be a plain file, or a link to one.")
    if path and not path.exists():
        format_for(path, ["state"])
    return path


schema_option = click.option(
    "--schema", metavar="NAME_OR_FILE", default=DEFAULT_SCHEMA, show_default=True, help="The kind of event."
)
state_option = click.option(
    "--state",
    type=OutputFile(),
    callback=_state_file,
    help="Carry the open events from one run to the next in this file.",
)


def read_knowledge_base(run: Run, path: Path, encoding: str | None, schema: Schema) -> dict[str, Facts]:
    """The events in the file of --kb."""
    lines = read_objects(path, encoding, "--kb-encoding")
    if not (events := read_facts(lines, schema, run.options.date_order, run.warn, str(path))):
        raise StfiltersError(f"{path} lists no event; give --kb a file with a line for each")
    return events
