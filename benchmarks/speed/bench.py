"""Runs commands on the inputs, and reads what they cost from the kernel's accounts."""

import os
import shlex
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click
import orjson

from benchmarks.speed.cases import PEERS, Case
from benchmarks.speed.inputs import INPUTS

_SCRIPTS = Path(__file__).parents[1] / "peers"
_RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
# The peers' libraries would spend CPU on idle threads. Our commands get the environment as it is.
_ONE_THREAD = "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1"


class Cost(NamedTuple):
    posts: int
    cpu: float  # seconds, user and system, summed over the processes
    wall: float
    memory: float  # the largest process's peak, in MB


class Bench:
    """Holds the input files, and each peer's cost once it is known."""

    def __init__(self, corpora: Path, peers: Path, scratch: Path, limit: int | None) -> None:
        self._corpora, self._peers, self._scratch, self._limit = corpora, peers, scratch, limit
        self._files: dict[tuple[str, str], Path] = {}
        self._costs: dict[tuple[str, Path], Cost] = {}

    def cost(self, case: Case) -> Cost:
        return _run(case.command, self._file(case.posts, case.after))

    def peer_cost(self, name: str, posts: str) -> Cost:
        """The peer's cost on all the posts, scaled from an even sample. Its start-up counts once, as ours does."""
        peer = PEERS[name]
        command = f"{_ONE_THREAD} {shlex.join([str(self._peers / 'bin/python'), str(_SCRIPTS / peer.script)])}"
        total = _lines(self._file(posts))
        start = self._once(command, self._file("one post"))
        if total == 1:
            return start
        sample = self._once(command, self._file(posts, f"awk 'NR % {max(total // peer.sample, 1)} == 0'"))
        scale = total / sample.posts
        cpu, wall = start.cpu + (sample.cpu - start.cpu) * scale, start.wall + (sample.wall - start.wall) * scale
        return Cost(total, cpu, wall, sample.memory)

    def _once(self, command: str, source: Path) -> Cost:
        if (command, source) not in self._costs:
            # An untimed first run brings the program into the disk cache.
            _run(command, Path(os.devnull))
            self._costs[command, source] = _run(command, source)
        return self._costs[command, source]

    def _file(self, posts: str, after: str = "") -> Path:
        if (posts, after) not in self._files:
            source = self._file(posts) if after else None
            path = self._files[posts, after] = self._scratch / f"{len(self._files)}.jsonl"
            if source:
                _run(f"{after} > {shlex.quote(str(path))}", source)
            else:
                with path.open("wb") as file:
                    records = islice(INPUTS[posts](self._corpora), self._limit)
                    file.writelines(orjson.dumps(record) + b"\n" for record in records)
        return self._files[posts, after]


def _run(command: str, source: Path) -> Cost:
    with source.open("rb") as stdin:
        began = time.perf_counter()
        process = subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", command], stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        complaint = process.stderr.read().decode(errors="replace")
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
    if process.returncode:
        raise click.ClickException(f"`{command}` failed:\n{complaint}")
    return Cost(_lines(source), usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / _RSS_PER_MB)


def _lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)
