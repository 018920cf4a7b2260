"""The `group-events` command."""

from itertools import chain
from pathlib import Path

import click

from stfilters.cli.filters import EXPORTS, whole_input_command
from stfilters.cli.options import read_knowledge_base, schema_option, side_file_option, state_option
from stfilters.events.grouping.assignment import Assigner
from stfilters.events.grouping.intake import NEEDS
from stfilters.events.grouping.linking import Linker
from stfilters.events.grouping.state import open_state
from stfilters.events.schema import load_schema
from stfilters.stream.run import Run


@whole_input_command
@schema_option
@side_file_option("--kb", "Link posts to the events of this knowledge base, and find no others.")
@click.option(
    "--cut-at-aftershock", "cut", is_flag=True, help="With --kb, end an event's posts at its first aftershock."
)
@click.option("--follow", is_flag=True, help="Answer as posts arrive, rather than once all have been read.")
@state_option
def group_events(
    run: Run, schema: str, kb: Path | None, kb_encoding: str | None, cut: bool, follow: bool, state: Path | None
) -> None:
    """Give each post the `event_id` of the event that it reports, or null.

    Example: stfilters group-events dump.jsonl | jq -r .event_id | sort | uniq -c
    """
    if kb and state:
        raise click.UsageError("--state is not needed with --kb, whose events are known.")
    if cut and (follow or not kb):
        raise click.UsageError("--cut-at-aftershock needs --kb, and cannot be used with --follow.")
    run.output_format("jsonl", exports=EXPORTS)
    loaded = load_schema(schema)
    linker = Linker(read_knowledge_base(run, kb, kb_encoding, loaded), loaded, cut) if kb else None
    batches = run.batches(*NEEDS)
    with open_state(state, loaded, "group-events", endless=follow and not kb, warn=run.warn) as kept:
        assigner = Assigner(loaded, linker, kept)
        for batch in batches if follow else [chain.from_iterable(batches)]:
            run.write(assigner.assign(batch))
