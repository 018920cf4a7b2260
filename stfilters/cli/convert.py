"""The `convert` command."""

from collections.abc import Iterable

import click

from stfilters import formats
from stfilters.cli.filters import whole_input_command
from stfilters.cli.options import nuts_version_option
from stfilters.formats import READERS, WRITERS
from stfilters.places.points import recoded
from stfilters.records import Record
from stfilters.stream.run import Run
from stfilters.stream.sources import STDIN, describe, read_blocks


@whole_input_command
@click.option(
    "--from",
    "source",
    type=click.Choice(list(READERS)),
    help="The format to read.  [default: by the files' suffix, else posts]",
)
@click.option(
    "--to",
    "target",
    type=click.Choice(["jsonl", *WRITERS]),
    help="The format to write.  [default: by the name of -o, else jsonl]",
)
@nuts_version_option
def convert(run: Run, source: str | None, target: str | None, nuts_version: int) -> Iterable[Record | str]:
    """Read and write other tools' formats.

    Example: stfilters convert --from timeml timebank/*.tml | stfilters convert --to conll
    """
    target = run.output_format(*[target] if target else ["jsonl", *WRITERS])
    source = source or formats.format_by_suffix(run.options.files)
    if source:
        files = ((describe(name), b"".join(read_blocks(name))) for name in run.options.files or [STDIN])
        records = formats.read(source, files, run.options.lang)
        return (
            records
            if target == "jsonl"
            else formats.write(target, recoded(formats.prepared(records, target), nuts_version))
        )
    if target == "jsonl":
        raise click.UsageError("Name a format with --from or --to.")
    writer = WRITERS[target]
    return formats.write(target, recoded(run.posts(*writer.needs, templates=writer.templates), nuts_version))
