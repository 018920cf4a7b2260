"""The `convert` command."""

from collections.abc import Iterable
from itertools import chain

import click

from stfilters import formats
from stfilters.cli.filters import whole_input_command
from stfilters.cli.options import nuts_version_option
from stfilters.formats import READERS, TABLES, WRITERS
from stfilters.outputs import format_for
from stfilters.pipeline import ANNOTATE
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
    type=click.Choice(["jsonl", *TABLES, *WRITERS]),
    help="The format to write.  [default: by the name of -o, else jsonl]",
)
@nuts_version_option
def convert(run: Run, source: str | None, target: str | None, nuts_version: int) -> Iterable[Record | str]:
    """Read and write other tools' formats.

    Example: stfilters convert --from timeml timebank/*.tml | stfilters convert --to conll
    """
    target = target or format_for(run.options.output, ["jsonl", *TABLES, *WRITERS])
    is_table = target in TABLES
    run.output_format(target, exports=[target] if is_table else [])
    source = source or formats.format_by_suffix(run.options.files)
    needs = WRITERS[target].needs if target in WRITERS else ANNOTATE
    if source:
        files = ((describe(name), b"".join(read_blocks(name))) for name in run.options.files or [STDIN])
        records = formats.read(source, files, run.options.lang)
        if target == "jsonl":
            return records
        records = formats.prepared(records, needs, careful=run.options.careful)
    elif target == "jsonl":
        raise click.UsageError("Name a format with --from or --to.")
    elif is_table:
        records = chain.from_iterable(run.batches(*needs, templates=True, lenient=True))
    else:
        records = run.posts(*needs, templates=WRITERS[target].templates)
    records = recoded(records, nuts_version)
    return records if is_table else formats.write(target, records)
