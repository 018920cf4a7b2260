"""Kills jobs that use --resume at random moments, while their input grows and is rotated. The posts are invented."""

import gzip
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import orjson
from xopen import xopen

# Each with its output's name, and the posts that come between two runs.
JOBS = {
    "annotate": ("out.jsonl", 12_000),
    "select --unique --jobs 2": ("out.jsonl.gz", 12_000),
    "group-events --follow --state state": ("out.jsonl.zst", 1500),
}
_TEXTS = ("Good morning from Leeds", "Heute ist Markt in Passau", "Днес вали във Варна") * 20 + (
    "Fire in York, 2 hurt",
)
_ROTATED_EVERY = 7  # runs, on average


class Collector:
    """Writes numbered posts to a log, stops in the middle of a line, and now and then rotates the log."""

    def __init__(self, log: Path, chance: random.Random) -> None:
        self.posts = self.rotations = 0
        self._log, self._chance, self._rest = log, chance, b""

    def write(self, count: int) -> None:
        if self.posts and self._chance.randrange(_ROTATED_EVERY) == 0:
            self.finish()
            self._rotate()
        lines = self._rest + b"".join(map(_line, range(self.posts, self.posts + count)))
        cut = len(lines) - self._chance.randrange(1, 60)
        with self._log.open("ab") as file:
            file.write(lines[:cut])
        self.posts, self._rest = self.posts + count, lines[cut:]

    def finish(self) -> None:
        with self._log.open("ab") as file:
            file.write(self._rest)
        self._rest = b""

    def _rotate(self) -> None:
        """By renaming, by compressing, or by copying and truncating, in turn."""
        self.rotations += 1
        old = self._log.with_name(f"{self._log.name}.{self.rotations:03}")
        if self.rotations % 3 == 0:
            self._log.rename(old)
        else:
            old.write_bytes(
                gzip.compress(self._log.read_bytes(), 1) if self.rotations % 3 == 1 else self._log.read_bytes()
            )
        self._log.write_bytes(b"")


def _line(number: int) -> bytes:
    text = f"{_TEXTS[number % len(_TEXTS)]} #n{number}"
    return orjson.dumps({"id": str(number), "created_at": 1_600_000_000 + number, "text": text}) + b"\n"


def trial(job: str, kills: int, chance: random.Random, folder: Path) -> tuple[str, bool]:
    """A row of the table, and whether each post came exactly once."""
    name, count = JOBS[job]
    collector, output = Collector(folder / "posts.log", chance), folder / name

    def run(patience: float | None) -> bool:
        """Whether it was killed."""
        inputs = sorted(path.name for path in folder.glob("posts.log*"))
        command = [sys.executable, "-m", "stfilters", *job.split(), "--resume", "resume", "-o", name, *inputs]
        with subprocess.Popen(command, cwd=folder, start_new_session=True) as process:
            try:
                process.wait(patience)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
        if process.returncode not in (0, -signal.SIGKILL):
            raise click.ClickException(f"{job} ended with status {process.returncode}")
        return process.returncode != 0

    collector.write(count)
    started = time.monotonic()
    run(None)
    seconds = time.monotonic() - started
    killed = while_writing = 0
    while killed < kills:
        collector.write(count)
        before = output.stat().st_mtime_ns
        if run(chance.uniform(0.1, 1.5) * seconds):
            killed += 1
            while_writing += output.stat().st_mtime_ns != before
    collector.finish()
    run(None)
    with xopen(output, "rb", threads=0) as file:
        seen = Counter(orjson.loads(line).get("id") for line in file)
    lost = sum(str(number) not in seen for number in range(collector.posts))
    extra = seen.total() - (collector.posts - lost)
    cells = [job, name, killed, while_writing, collector.rotations, f"{collector.posts:,}", lost, extra]
    return f"| {' | '.join(map(str, cells))} |", not (lost or extra)


@click.command()
@click.argument("commands", nargs=-1, type=click.Choice([job.split()[0] for job in JOBS]))
@click.option("--kills", type=click.IntRange(1), default=50, show_default=True, help="For each job.")
@click.option("--seed", type=int, default=0, show_default=True)
def main(commands: tuple[str, ...], kills: int, seed: int) -> None:
    """Run all three jobs, or those of these COMMANDS. The status is 1 if a post is lost or comes twice."""
    click.echo("| job | output | kills | after it had written | rotations | posts | lost | twice |")
    click.echo("|---|---|--:|--:|--:|--:|--:|--:|")
    are_sound = []
    for job in (job for job in JOBS if not commands or job.split()[0] in commands):
        with TemporaryDirectory() as folder:
            row, is_sound = trial(job, kills, random.Random(seed), Path(folder))
        click.echo(row)
        are_sound.append(is_sound)
    sys.exit(not all(are_sound))


if __name__ == "__main__":
    main()
