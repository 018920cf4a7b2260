"""The arguments that several recipes take."""

from pathlib import Path

import click

corpora_argument = click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
# The folder in which `Packages` keeps what it fetches.
cache_argument = click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
