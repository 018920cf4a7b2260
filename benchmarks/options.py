"""The options that several benchmarks take."""

from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

peers_option = click.option(
    "--peers",
    type=click.Path(file_okay=False, path_type=Path),
    default=".peers",
    show_default=True,
    help="The folder that benchmarks/peers/install.sh filled.",
)
