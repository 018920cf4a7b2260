"""The `train-events` command."""

from pathlib import Path

import click

from stfilters.cli.filters import ReadableFile, whole_input_command
from stfilters.events.intake import NEEDS, store_posts
from stfilters.events.knowledge_base import read_facts
from stfilters.events.model import DEFAULT_SCHEMA
from stfilters.events.schema import load_schema
from stfilters.events.training import MOST_POSTS, train
from stfilters.stream.files import read_objects
from stfilters.stream.run import Run


@whole_input_command
@click.option("--kb", type=ReadableFile(), required=True, help="The known values of past events.")
@click.option("--schema", metavar="NAME_OR_FILE", default=DEFAULT_SCHEMA, show_default=True, help="The slots to learn.")
@click.option(
    "--max-posts",
    type=click.IntRange(1),
    default=MOST_POSTS,
    show_default=True,
    help="Learn from a sample of at most this many posts of each event.",
)
def train_events(run: Run, kb: Path, schema: str, max_posts: int) -> None:
    """Build a template model from a knowledge base and the posts about its events.

    Example: stfilters train-events --kb kb.jsonl posts.jsonl -o quakes.stf
    """
    path, loaded = run.model_path(), load_schema(schema)
    events = read_facts(read_objects(kb), loaded)
    train(store_posts(run.posts(*NEEDS), loaded, run.warn), events, loaded, max_posts).save(path)
