"""Print the cost of every case as a Markdown table, with each peer's above its first use."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.speed.bench import Bench, Cost
from benchmarks.speed.cases import CASES, MEMORY_LIMIT_MB, Case

ROW = "| {:<32} | {:>9} | {:>7} | {:>7} | {:>15} | {:>7} | {:<42} |"
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def row(name: str, cost: Cost, remarks: str) -> str:
    speed = f"{cost.posts / cost.cpu:,.0f}" if cost.posts > 1 else ""
    return ROW.format(
        name, f"{cost.posts:,}", f"{cost.cpu:.2f}", f"{cost.wall:.2f}", speed, f"{cost.memory:.0f}", remarks
    )


def rows(bench: Bench, cases: dict[str, Case]) -> Iterator[str]:
    yield ROW.format("what", "posts", "CPU s", "wall s", "posts per CPU s", "peak MB", "beside the peer")
    yield "|---|--:|--:|--:|--:|--:|---|"
    shown = set()
    for name, case in cases.items():
        cost, remarks = bench.cost(case), []
        if case.peer:
            peer = bench.peer_cost(case.peer, case.posts)
            if (case.peer, case.posts) not in shown:
                shown.add((case.peer, case.posts))
                yield row(f"*{case.peer}*", peer, "peer")
            remarks.append(f"{peer.cpu / cost.cpu:.1f} times {case.peer}")
            if case.target:
                remarks.append(f"target {case.target:g}{'' if peer.cpu / cost.cpu >= case.target else ' MISSED'}")
        if cost.memory > MEMORY_LIMIT_MB:
            remarks.append(f"OVER {MEMORY_LIMIT_MB} MB")
        yield row(name, cost, "; ".join(remarks))


@click.command()
@click.argument("corpora", type=FOLDER)
@click.argument("words", nargs=-1)
@click.option("--peers", type=FOLDER, default=".peers", help="The folder that benchmarks/peers/install.sh filled.")
@click.option("--limit", type=click.IntRange(min=1), help="Use at most this many posts, for a quick look.")
def main(corpora: Path, words: tuple[str, ...], peers: Path, limit: int | None) -> None:
    """Time whole processes on the posts in CORPORA: all cases, or those with one of the WORDS in their name."""
    cases = {name: case for name, case in CASES.items() if not words or any(word in name for word in words)}
    if not cases:
        raise click.UsageError(f"no such case; there are: {'; '.join(CASES)}")
    with tempfile.TemporaryDirectory() as scratch:
        for line in rows(Bench(corpora, peers, Path(scratch), limit), cases):
            click.echo(line)


if __name__ == "__main__":
    main()
