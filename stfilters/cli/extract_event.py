"""The `extract-event` command."""

from pathlib import Path

import click

from stfilters.cli.filters import EXPORTS, whole_input_command
from stfilters.cli.options import InputFile, state_option
from stfilters.events.grouping.intake import NEEDS
from stfilters.events.grouping.state import open_state
from stfilters.events.templates.extraction import extract
from stfilters.events.templates.model import open_model
from stfilters.events.templates.store import store_posts
from stfilters.events.templates.tracking import Tracker
from stfilters.stream.run import Run


@whole_input_command
@click.option("--schema", metavar="NAME_OR_FILE", help="The slots to fill. [default: earthquake, or the model's own]")
@click.option("--model", type=InputFile(), help="A model from `stfilters train-events`. [default: the schema's own]")
@click.option("--stated-only", is_flag=True, help="Leave out the values that are derived rather than stated.")
@click.option("--follow", is_flag=True, help="Write an event's template again whenever new posts change it.")
@state_option
def extract_event(
    run: Run, schema: str | None, model: Path | None, stated_only: bool, follow: bool, state: Path | None
) -> None:
    """Fill one template for each event. Posts that have no `event_id` are grouped into events first.

    Example: extract-event dump.jsonl | jq -c .slots
    """
    run.output_format("jsonl", exports=EXPORTS)
    loaded = open_model(schema, model)
    if not (follow or state):
        run.write(extract(store_posts(run.posts(*NEEDS, forward_errors=True), loaded.schema), loaded, stated_only))
        return
    batches = run.batches(*NEEDS) if follow else [run.posts(*NEEDS, forward_errors=True)]
    with open_state(state, loaded.schema, "extract-event", endless=follow, warn=run.warn) as kept:
        for templates in Tracker(loaded, stated_only, kept).follow(batches):
            run.write(templates)
