from pathlib import Path

import click

from stfilters.cli.filters import filter_command
from stfilters.cli.options import InputFile
from stfilters.clusters.stage import BrownFeaturizer
from stfilters.records import Stage


@filter_command
@click.option(
    "--clusters",
    type=InputFile(),
    help="A paths file (path, word and count on each line) for all languages.  [default: the language's own]",
)
def brown_featurize(clusters: Path | None) -> Stage:
    """Add the Brown cluster of each token.

    Example: tokenize dump.jsonl | brown-featurize | jq -c .clusters
    """
    return BrownFeaturizer(clusters)
