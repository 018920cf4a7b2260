"""Print the cost of every case as a Markdown table, and judge each target."""

import compileall
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import median

import click

import stfilters
from benchmarks.options import FOLDER, peers_option
from benchmarks.results import publish, write_option
from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import CASES
from benchmarks.speed.processes import Cost, whole_file
from benchmarks.speed.tables import ON_THE_PAGE, cells
from recipes.corpora import corpora_argument

ROW = "| {:<50} | {:>9} | {:>6} | {:>7} | {:>15} | {:>7} | {} |"


def with_needs(names: Iterable[str]) -> Iterator[str]:
    """Each case, after those that it reads from or is compared with."""
    for name in names:
        case = CASES[name]
        needs = [case.posts, *(figure.other for figure in case.figures)]
        yield from with_needs(need for need in needs if need in CASES)
        yield name


def chosen(patterns: Sequence[str], skip: Sequence[str], everything: bool, page: bool = False) -> list[str]:
    def matches(name: str, patterns: Sequence[str]) -> bool:
        return any(re.search(pattern, name) for pattern in patterns)

    names = [name for name, case in CASES.items() if (name in ON_THE_PAGE if page else case.usual or everything)]
    names = [name for name in names if matches(name, patterns or [""]) and not matches(name, skip)]
    needed = set(with_needs(names))
    return [name for name in CASES if name in needed]


def row(name: str, costs: dict[str, list[Cost]]) -> str:
    case, rounds = CASES[name], costs[name]
    posts, cpu, wall, memory, _ = map(median, zip(*rounds, strict=True))
    speed = f"{posts / cpu:,.0f}" if case.timer is whole_file else ""
    remarks = "; ".join(figure.judge(rounds, costs[figure.other or name]) for figure in case.figures)
    return ROW.format(name, f"{posts:,.0f}", f"{cpu:.2f}", f"{wall:.3f}", speed, f"{memory:.0f}", remarks)


@click.command()
@corpora_argument
@click.argument("patterns", nargs=-1)
@click.option("--skip", multiple=True, metavar="PATTERN", help="Leave out the cases that match, unless one is needed.")
@click.option("--all", "everything", is_flag=True, help="Add every interface and form at 100k and a million: hours.")
@click.option("--page", is_flag=True, help="Choose only among the cases that docs/results.md shows.")
@click.option("--list", "only_list", is_flag=True, help="Name the chosen cases, and run nothing.")
@click.option("--repeat", type=click.IntRange(min=1), default=1, help="Run this many rounds, and give medians.")
@peers_option
@click.option("--inputs", type=FOLDER, help="Keep the prepared inputs in this folder, and use those that are there.")
@click.option(
    "--limit", type=click.IntRange(min=1), help="Use at most this many posts: a trial, which is never written."
)
@write_option
def main(
    corpora: Path,
    patterns: tuple[str, ...],
    skip: tuple[str, ...],
    everything: bool,
    page: bool,
    only_list: bool,
    repeat: int,
    peers: Path,
    inputs: Path | None,
    limit: int | None,
    write: bool,
) -> None:
    """Time whole processes on the posts in CORPORA: all usual cases, or those whose name
    matches one of the PATTERNS. A case brings along those that it reads from or is compared with.

    \b
    tweets:    100,000 English tweets, beside the peers and the floor
    crisis:    tweets about disasters, for ground and the event commands
    select:    select beside jq
    one:       the start to the first answer
    sample:    400,000 words
    100k:      100,000 posts
    million:   1,000,000 posts
    pairs:     alignment and projection
    other:     training, scoring and export

    The four sizes are crossed with the language (en, de, bg, mixed), the form (slim or v1.1, each also no-lang) and
    the interface, as in "sample: de, slim no-lang, pipe of five".

    Our commands get --jobs 1, except in the cases "two jobs" and "default jobs".

    With --repeat, each group runs round after round, so a case takes turns with its peer. A ratio is taken within each
    round, and shown as the median with the range. Peak MB is that of the largest process.

    \b
    Examples: python -m benchmarks.speed CORPORA tweets: --repeat 3
              python -m benchmarks.speed CORPORA 'sample: de.*annotate'
    """
    names = chosen(patterns, skip, everything, page)
    if not names:
        raise click.UsageError("no case matches; --list --all names them all")
    if only_list:
        click.echo("\n".join(names))
        return
    # Where this is set, the peers would pay for a system call on every line.
    os.environ.pop("PYTHONUNBUFFERED", None)
    # pip compiles what it installs, but not a checkout.
    compileall.compile_dir(Path(stfilters.__file__).parent, quiet=1)
    click.echo(ROW.format("what", "posts", "CPU s", "wall s", "posts per CPU s", "peak MB", "figures and targets"))
    click.echo("|---|--:|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(corpora, peers, inputs or Path(scratch), Path(scratch), limit)
        for _, group in groupby(names, key=lambda name: name.partition(":")[0]):
            for name in list(group) * repeat:
                bench.measure(name)
                if len(bench.costs[name]) == repeat:
                    click.echo(row(name, bench.costs))
                    if write and not limit:
                        publish(list(cells(name, bench.costs)))


if __name__ == "__main__":
    main()
