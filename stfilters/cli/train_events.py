"""The `train-events` command."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from stfilters.api import annotate_stream
from stfilters.cli.filters import model_path, whole_input_command
from stfilters.cli.options import OutputFile, read_knowledge_base, schema_option, side_file_option
from stfilters.events import training
from stfilters.events.schema import load_schema
from stfilters.events.slot_features import SIMILARITY, Method
from stfilters.events.spool import RecordSpool
from stfilters.events.tracking import NEEDS
from stfilters.events.training import MOST_POSTS, PostStore, Supervisor, train
from stfilters.outputs import format_for
from stfilters.records import event_id_of
from stfilters.stream.output import write_lines
from stfilters.stream.run import Run


@whole_input_command
@side_file_option("--kb", "The known values of past events, as JSON lines or CSV.")
@click.option("--manual", is_flag=True, help="Learn from the posts' own spans, whose labels are slots, not from --kb.")
@schema_option
@click.option("--strict", is_flag=True, help="Label only values that equal the knowledge base's.")
@click.option(
    "--similarity",
    type=click.FloatRange(0, 1, min_open=True),
    help=f"Label values that are at least this similar to the knowledge base's. [default: {SIMILARITY}]",
)
@click.option("--tune", is_flag=True, help="Choose --similarity by five-fold cross-validation.")
@click.option("--aggregate/--no-aggregate", default=True, help="Share features over an event's posts. [default: do]")
@click.option("--plain", is_flag=True, help="As in the paper alone: no cue patterns, rising tolls or derived values.")
@click.option(
    "--max-posts",
    type=click.IntRange(1),
    default=MOST_POSTS,
    show_default=True,
    help="Learn from a sample of at most this many posts of each event.",
)
@click.option("--write-labels", type=OutputFile(), help="Write the labelled posts here.")
def train_events(
    run: Run, kb: Path | None, manual: bool, max_posts: int, write_labels: Path | None, **how: Any
) -> None:
    """Build a template model from a knowledge base and the posts about its events.

    Example: stfilters train-events --kb kb.jsonl posts.jsonl -o quakes.stf
    """
    matching = [name for name in ("strict", "similarity", "tune") if how[name]]
    if manual == bool(kb) or (manual and (matching or write_labels)):
        raise click.UsageError("Give --kb FILE, or else --manual, which takes no option about labelling.")
    if len(matching) > 1:
        raise click.UsageError("Give only one of --strict, --similarity and --tune.")
    format_for(write_labels, ["jsonl"])
    path, schema = model_path(run), load_schema(how["schema"])
    method = Method(None if how["strict"] else how["similarity"] or SIMILARITY, how["aggregate"], how["plain"])
    if not kb:
        tagged = annotate_stream(run.posts("tokenize"), training.TAGGING, on_error="fail", careful=run.options.careful)
        train(training.manual_examples(tagged, schema, max_posts), schema, method).save(path)
        return
    events = read_knowledge_base(run, kb, how["kb_encoding"], schema)
    records = (record for record in run.posts(*NEEDS) if event_id_of(record) in events)
    kept = RecordSpool()
    store = PostStore(schema, kept.copying(records) if write_labels else records)
    if how["tune"]:
        scores = training.tune(store, events, schema, method, max_posts)
        run.warn("lenient F1 by --similarity, best first: " + ", ".join(f"{at}: {f1}" for at, f1 in scores.items()))
        method = replace(method, similarity=next(iter(scores)))
    supervisor = Supervisor(store, events, schema, method, max_posts)
    if write_labels:
        write_lines(training.labelled(kept, supervisor, schema), write_labels)
    train(supervisor.examples, schema, method).save(path)
