"""Three ways to time a shell pipeline: over a whole file, to its first answer, and a line at a time."""

import os
import subprocess
import sys
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import IO, NamedTuple

import click

_RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
_STARTS = 3
_ROUND_TRIPS = 1_000


class Cost(NamedTuple):
    posts: int
    cpu: float  # seconds, user and system, summed over the processes
    wall: float
    memory: float  # the largest process's peak, in MB
    tokens: int = 0


def count_lines(path: Path) -> int:
    with path.open("rb") as lines:
        return sum(1 for _ in lines)


def whole_file(command: str, source: Path) -> Cost:
    posts = count_lines(source)
    with source.open("rb") as stdin:
        began = perf_counter()
        cpu, memory = _wait(_start(command, stdin, subprocess.DEVNULL))
    return Cost(posts, cpu, perf_counter() - began, memory)


def first_answer(command: str, source: Path) -> Cost:
    """The median of several starts. Its wall time ends when the first line arrives."""
    costs = []
    for _ in range(_STARTS):
        with source.open("rb") as stdin:
            began = perf_counter()
            process = _start(command, stdin, subprocess.PIPE)
            process.stdout.readline()
            wall = perf_counter() - began
            cpu, memory = _wait(process)
        costs.append(Cost(1, cpu, wall, memory))
    return sorted(costs, key=lambda cost: cost.wall)[_STARTS // 2]


def round_trip(command: str, source: Path) -> Cost:
    """Write a post and wait for its answer. The wall time is the median of the later half; the earlier warms up."""
    process, waits = _start(command, subprocess.PIPE, subprocess.PIPE), []
    with source.open("rb") as lines, process.stdin:
        for line in islice(lines, 2 * _ROUND_TRIPS):
            began = perf_counter()
            process.stdin.write(line)
            process.stdin.flush()
            if not process.stdout.readline():
                break
            waits.append(perf_counter() - began)
    cpu, memory = _wait(process)
    return Cost(len(waits), cpu, median(waits[len(waits) // 2 :]), memory)


def _start(command: str, stdin: IO[bytes] | int, stdout: int) -> subprocess.Popen:
    return subprocess.Popen(["bash", "-o", "pipefail", "-c", command], stdin=stdin, stdout=stdout)


def _wait(process: subprocess.Popen) -> tuple[float, float]:
    """CPU seconds and peak MB, from the kernel's accounts."""
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise click.ClickException(f"`{process.args[-1]}` failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _RSS_PER_MB
