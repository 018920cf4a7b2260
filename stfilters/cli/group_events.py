"""The `group-events` command."""

from pathlib import Path

import click

from stfilters.cli.filters import EXPORTS, own_grounding, resumable_command
from stfilters.cli.options import (
    gazetteer_option,
    min_confidence_option,
    near_option,
    nuts_version_option,
    read_knowledge_base,
    side_file_option,
    state_option,
)
from stfilters.events.linking import Linker, linked
from stfilters.events.reports import Reporter
from stfilters.events.schema import DEFAULT_SCHEMA, Kinds, load_schema
from stfilters.events.tracking import NEEDS, open_tracker, wanted_by
from stfilters.places.points import recoded
from stfilters.stream.run import Run


@resumable_command
@click.option(
    "--schema", metavar="NAME_OR_FILE", help="Only this kind of incident.  [default: all, or with --kb earthquake]"
)
@min_confidence_option
@side_file_option("--kb", "Link posts to the events of this knowledge base, and find no others.")
@click.option(
    "--cut-at-aftershock", "cut", is_flag=True, help="With --kb, end an event's posts at its first aftershock."
)
@click.option("--follow", is_flag=True, help="Answer as posts arrive, rather than once all have been read.")
@state_option
@gazetteer_option
@near_option
@nuts_version_option
def group_events(
    run: Run,
    schema: str | None,
    min_confidence: float,
    kb: Path | None,
    kb_encoding: str | None,
    cut: bool,
    follow: bool,
    state: Path | None,
    gazetteer: Path | None,
    near: str | None,
    nuts_version: int,
) -> None:
    """Give each post the `event_id` of the event that it reports, or null.

    Example: stfilters group-events dump.jsonl | jq -r .event_id | sort | uniq -c
    """
    if kb and state:
        raise click.UsageError("--state is not needed with --kb, whose events are known.")
    if cut and (follow or not kb):
        raise click.UsageError("--cut-at-aftershock needs --kb, and cannot be used with --follow.")
    run.output_format("jsonl", exports=EXPORTS)
    annotated = run.batches(*NEEDS, anew=own_grounding(gazetteer, near))
    batches = (list(recoded(batch, nuts_version)) for batch in annotated)
    if kb:
        loaded = load_schema(schema or DEFAULT_SCHEMA)
        linker = Linker(read_knowledge_base(run, kb, kb_encoding, loaded), loaded, cut)
        reporter = Reporter(Kinds(loaded))
        for part in ([batch] for batch in batches) if follow else [batches]:
            run.write(linked(part, linker, reporter))
        return
    with open_tracker(wanted_by(schema, min_confidence=min_confidence), state, run.warn) as tracker:
        commit = run.committer(tracker)
        if follow:
            run.follow(batches, lambda batch: tracker.assign([batch], is_all=False), commit)
        run.write([] if follow else tracker.assign(batches, is_all=True))
        run.close_output()
        commit()
