"""Print every area's figures, and fail if one is past its floor."""

import pkgutil
from importlib import import_module
from pathlib import Path

import click

from benchmarks import accuracy
from benchmarks.accuracy import Figure
from benchmarks.results import publish, write_option
from recipes.corpora import corpora_argument

AREAS = [m.name for m in pkgutil.iter_modules(accuracy.__path__) if not m.name.startswith("_")]
ROW = "{:<72} {:>7} {:>7} {:>7}  {}"


def row(figure: Figure) -> str:
    verdict = ""
    if figure.falls_short_of(figure.bounds.floor):
        verdict = "PAST THE FLOOR"
    elif figure.falls_short_of(figure.bounds.target):
        verdict = "target missed"
    bounds = ("" if bound is None else f"{bound:g}" for bound in figure.bounds)
    return ROW.format(f"  {figure.name}", f"{figure.value:.1f}", *bounds, verdict).rstrip()


@click.command()
@corpora_argument
@click.argument("areas", nargs=-1, type=click.Choice(AREAS))
@write_option
def main(corpora: Path, areas: tuple[str, ...], write: bool) -> None:
    """Measure the shipped models on the gold in CORPORA: all areas, or those named."""
    fallen = []
    for area in areas or AREAS:
        click.echo(ROW.format(area, "value", "target", "floor", "").rstrip())
        cells = []
        for figure in import_module(f"{accuracy.__name__}.{area}").measure(corpora):
            click.echo(row(figure))
            cells += figure.cells
            if figure.falls_short_of(figure.bounds.floor):
                fallen.append(figure.name)
        click.echo()
        if write:
            publish(cells, whole_columns=True)
    if fallen:
        raise click.ClickException(f"past the floor: {'; '.join(fallen)}")


if __name__ == "__main__":
    main()
