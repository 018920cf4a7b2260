"""Print the cost of every case as a Markdown table, and judge each target."""

import compileall
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

import stfilters
from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import CASES
from benchmarks.speed.processes import whole_file
from benchmarks.speed.targets import MEMORY, MEMORY_LIMIT_MB

ROW = "| {:<41} | {:>9} | {:>6} | {:>7} | {:>15} | {:>7} | {} |"
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def with_needs(names: Iterable[str]) -> Iterator[str]:
    """Each case, after those that it reads from or is compared with."""
    for name in names:
        case = CASES[name]
        yield from with_needs(need for need in (case.posts, *(each.other for each in case.figures)) if need in CASES)
        yield name


def row(bench: Bench, name: str) -> str:
    case, cost = CASES[name], bench.costs[name]
    figures = case.figures
    if cost.memory > MEMORY_LIMIT_MB and MEMORY not in figures and not case.sample:
        figures += (MEMORY,)
    remarks = "; ".join(figure.judge(cost, bench.costs[figure.other or name]) for figure in figures)
    speed = f"{cost.posts / cost.cpu:,.0f}" if case.timer is whole_file else ""
    cells = f"{cost.posts:,}", f"{cost.cpu:.2f}", f"{cost.wall:.3f}", speed, f"{cost.memory:.0f}"
    return ROW.format(name, *cells, remarks)


@click.command()
@click.argument("corpora", type=FOLDER)
@click.argument("words", nargs=-1)
@click.option("--skip", multiple=True, metavar="WORD", help="Leave out the cases with this in their name.")
@click.option("--peers", type=FOLDER, default=".peers", help="The folder that benchmarks/peers/install.sh filled.")
@click.option("--inputs", type=FOLDER, help="Keep the prepared inputs in this folder, and use those that are there.")
@click.option("--limit", type=click.IntRange(min=1), help="Use at most this many posts: a trial, not a measurement.")
def main(
    corpora: Path, words: tuple[str, ...], skip: tuple[str, ...], peers: Path, inputs: Path | None, limit: int | None
) -> None:
    """Time whole processes on the posts in CORPORA: all cases, or those with one of the WORDS in their name.

    A case brings along those that it reads from or is compared with.
    """
    names = [name for name in CASES if not words or any(word in name for word in words)]
    names = [name for name in names if not any(word in name for word in skip)]
    if not names:
        raise click.UsageError(f"no such case; there are: {'; '.join(CASES)}")
    # Where this is set, the peers would pay for a system call on every line.
    os.environ.pop("PYTHONUNBUFFERED", None)
    # pip compiles what it installs, but not a checkout.
    compileall.compile_dir(Path(stfilters.__file__).parent, quiet=1)
    click.echo(ROW.format("what", "posts", "CPU s", "wall s", "posts per CPU s", "peak MB", "figures and targets"))
    click.echo("|---|--:|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(corpora, peers, inputs or Path(scratch), Path(scratch), limit)
        for name in dict.fromkeys(with_needs(names)):
            bench.measure(name)
            click.echo(row(bench, name))


if __name__ == "__main__":
    main()
