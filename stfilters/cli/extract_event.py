"""The `extract-event` command."""

from collections.abc import Iterator
from pathlib import Path

import click

from stfilters.cli.filters import ModelPath, whole_input_command
from stfilters.events.extraction import extract
from stfilters.events.intake import NEEDS, store_posts
from stfilters.events.model import open_model
from stfilters.records import Record
from stfilters.stream.run import Run


@whole_input_command
@click.option("--schema", metavar="NAME_OR_FILE", help="The slots to fill. [default: earthquake, or the model's own]")
@click.option("--model", type=ModelPath(), help="A model from `stfilters train-events`. [default: the schema's own]")
def extract_event(run: Run, schema: str | None, model: Path | None) -> Iterator[Record]:
    """Fill one template for each event, from the posts that carry its `event_id`.

    Example: extract-event dump.jsonl | jq -c .slots
    """
    loaded = open_model(schema, model)
    return extract(store_posts(run.posts(*NEEDS, forward_errors=True), loaded.schema, run.warn), loaded)
