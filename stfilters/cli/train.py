from pathlib import Path

import click

from stfilters.cli.filters import model_path, whole_input_command
from stfilters.cli.options import InputFile
from stfilters.clusters.paths import open_clusters
from stfilters.corrections import Trained, compare, correct, left_out, open_base
from stfilters.records import Record
from stfilters.stream.run import Run
from stfilters.tagging.custom import labelled, train_tagger
from stfilters.tagging.training import TrainingSettings


@whole_input_command
@click.option(
    "--from",
    "base",
    type=InputFile(dir_okay=True),  # A folder may happen to be called "space" or "time".
    metavar="space|time|FILE",
    help="Improve the shipped model of the records' language, or your own.",
)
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
    run: Run,
    base: Path | None,
    labels: tuple[str, ...],
    clusters: Path | None,
    algorithm: str,
    iterations: int,
    c1: float,
    c2: float,
) -> None:
    """Train a tagger on records that have `text` and `spans`, for tag-space or tag-time to use as --model.

    Example: stfilters train --from space corrected.jsonl -o mine.stf && tag-space --model mine.stf dump.jsonl
    """
    path = model_path(run)
    settings = TrainingSettings(algorithm, iterations, c1, c2)
    if base and (clusters or settings != TrainingSettings()):
        raise click.UsageError("--clusters, --algorithm, --iterations, --c1 and --c2 cannot be used with --from")
    earlier = open_base(base) if base else None
    kept = open_clusters(clusters) if clusters else None

    def trained(records: list[Record]) -> Trained:
        return correct(records, earlier, labels) if earlier else train_tagger(records, settings, clusters=kept)

    examples = labelled(run.posts("brown-featurize"), () if earlier else labels)
    model = trained(examples)
    model.save(path)
    if unused := left_out(examples, model):
        counts = ", ".join(f"{lang}: {count}" for lang, count in unused.most_common())
        run.warn(f"left out the posts in languages that have no such model ({counts}); if those are wrong, set --lang")
    comparison = compare(examples, model, trained, None if isinstance(earlier, str) else earlier, labels)
    run.warn(str(comparison or "the posts have no spans on which to compare the model with the shipped one"))
