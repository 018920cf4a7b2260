from pathlib import Path

import click

from stfilters.cli.filters import model_path, whole_input_command
from stfilters.cli.options import InputFile
from stfilters.clusters.paths import open_clusters
from stfilters.stream.run import Run
from stfilters.tagging.custom import train_tagger
from stfilters.tagging.training import TrainingSettings


@whole_input_command
@click.option("--label", "labels", multiple=True, metavar="LABEL", help="Learn only this label. May be repeated.")
@click.option("--clusters", type=InputFile(), help="A paths file to keep whole.  [default: the records' clusters]")
@click.option(
    "--algorithm",
    type=click.Choice(["lbfgs", "pa"]),
    default=TrainingSettings.algorithm,
    show_default=True,
    help="L-BFGS, or passive-aggressive updates.",
)
@click.option(
    "--iterations", type=click.IntRange(1), default=TrainingSettings.iterations, show_default=True, help="At most."
)
@click.option(
    "--c1", type=click.FloatRange(0), default=TrainingSettings.c1, show_default=True, help="L-BFGS's L1 penalty."
)
@click.option(
    "--c2", type=click.FloatRange(0), default=TrainingSettings.c2, show_default=True, help="L-BFGS's L2 penalty."
)
def train(
    run: Run, labels: tuple[str, ...], clusters: Path | None, algorithm: str, iterations: int, c1: float, c2: float
) -> None:
    """Train a tagger on records that have `text` and `spans`, for tag-space or tag-time to use as --model.

    Example: stfilters train labelled.jsonl -o venues.stf && tag-space --model venues.stf dump.jsonl
    """
    path = model_path(run)
    settings = TrainingSettings(algorithm, iterations, c1, c2)
    kept = open_clusters(clusters) if clusters else None
    train_tagger(run.posts("brown-featurize"), settings, labels, kept).save(path)
