"""Runs the cases, and keeps their costs and the files that they read."""

import re
import shlex
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.speed import inputs
from benchmarks.speed.cases import CASES
from benchmarks.speed.processes import Cost, count_lines, whole_file
from benchmarks.speed.targets import PER_TOKEN

_READ_BY_OTHERS = {case.posts for case in CASES.values()}


class Bench:
    """Inputs are made in the folder `kept`, unless they are there already. Outputs go to `scratch`."""

    def __init__(self, corpora: Path, peers: Path, kept: Path, scratch: Path, limit: int | None) -> None:
        self._corpora, self._kept, self._scratch, self._limit = corpora, kept, scratch, limit
        self._paths = {
            "python": sys.executable,
            "peer_python": peers / "bin" / "python",
            "benchmarks": Path(__file__).parents[1],
            "corpora": corpora,
            "model": scratch / "model.stf",
        }
        self.costs: dict[str, list[Cost]] = defaultdict(list)  # one for each round

    def measure(self, name: str) -> None:
        """The case whose output this one reads must have been measured."""
        case, output = CASES[name], self._output(name)
        source = self._output(case.posts) if case.posts in CASES else self._input(case.posts)
        paths = self._paths | {"posts": source}
        command = case.command.format_map({key: shlex.quote(str(path)) for key, path in paths.items()})
        if PER_TOKEN in case.figures or name in _READ_BY_OTHERS:
            command += f" > {shlex.quote(str(output))}"
        cost = self._scaled(command, source, case.sample) if case.sample else case.timer(command, source)
        if PER_TOKEN in case.figures:
            with output.open("rb") as lines:
                cost = cost._replace(tokens=sum(len(orjson.loads(line)["tokens"]) for line in lines))
        self.costs[name].append(cost)

    def _scaled(self, command: str, source: Path, sample_size: int) -> Cost:
        """The cost on all the posts, from an even sample. Start-up counts once, as ours does."""
        total, sample = count_lines(source), self._scratch / "sample.jsonl"
        with source.open("rb") as lines:
            sample.write_bytes(b"".join(islice(lines, 0, None, max(total // sample_size, 1))))
        part, start = whole_file(command, sample), whole_file(command, self._input("one: en, slim"))
        scale = total / part.posts
        cpu, wall = start.cpu + (part.cpu - start.cpu) * scale, start.wall + (part.wall - start.wall) * scale
        return Cost(total, cpu, wall, part.memory)

    def _output(self, name: str) -> Path:
        return self._scratch / _file_name(f"output {name}")

    def _input(self, name: str) -> Path:
        path = self._kept / _file_name(f"{name} {self._limit or 'all'}")
        if not path.exists():
            # In a process of its own, because a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(inputs.write, name, self._corpora, self._limit, path).result()
        return path


def _file_name(name: str) -> str:
    return re.sub(r"\W+", "-", name) + ".jsonl"
