"""The `extract-event` command."""

from pathlib import Path

import click

from stfilters.cli.filters import EXPORTS, own_grounding, resumable_command
from stfilters.cli.options import InputFile, gazetteer_option, min_confidence_option, near_option, state_option
from stfilters.events.tracking import NEEDS, open_tracker, wanted_by
from stfilters.stream.run import Run


@resumable_command
@click.option("--schema", metavar="NAME_OR_FILE", help="Keep only this kind of incident.  [default: all kinds]")
@click.option("--model", type=InputFile(), help="A model from `stfilters train-events`. Only its kind is kept.")
@min_confidence_option
@click.option("--stated-only", is_flag=True, help="Leave out the values that are derived rather than stated.")
@click.option("--follow", is_flag=True, help="Write an incident's template again whenever new posts change it.")
@state_option
@gazetteer_option
@near_option
def extract_event(
    run: Run,
    schema: str | None,
    model: Path | None,
    min_confidence: float,
    stated_only: bool,
    follow: bool,
    state: Path | None,
    gazetteer: Path | None,
    near: str | None,
) -> None:
    """Find the incidents that posts report, and fill one template for each.

    Example: extract-event dump.jsonl | jq -c '[.kind, .slots]'
    """
    run.output_format("jsonl", exports=EXPORTS)
    if run.export:
        run.export.layout.of_incidents = True
    with open_tracker(wanted_by(schema, model, stated_only, min_confidence), state, run.warn) as tracker:
        commit = run.committer(tracker)
        batches = run.batches(*NEEDS, only=tracker.needs_annotation, anew=own_grounding(gazetteer, near))
        if follow:
            run.follow(batches, tracker.follow, commit)
        run.write(tracker.finish() if follow else tracker.extract(batches))
        run.close_output()
        commit()
