"""Measures each case once, and keeps the files that cases read."""

import shlex
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.speed import inputs
from benchmarks.speed.cases import CASES, Case
from benchmarks.speed.processes import Cost, whole_file
from benchmarks.speed.targets import PER_TOKEN


class Bench:
    """Inputs are made in the folder `kept`, unless they are there already. Outputs go to `scratch`."""

    def __init__(self, corpora: Path, peers: Path, kept: Path, scratch: Path, limit: int | None) -> None:
        self._corpora, self._kept, self._scratch, self._limit = corpora, kept, scratch, limit
        self._paths = {
            "python": sys.executable,
            "peer_python": peers / "bin" / "python",
            "benchmarks": Path(__file__).parents[1],
        }
        self.costs: dict[str, Cost] = {}

    def measure(self, name: str) -> None:
        """The case whose output this one reads must have been measured."""
        case = CASES[name]
        source = self._output(case.posts) if case.posts in CASES else self._input(case.posts)
        paths = self._paths | {"posts": source}
        command = case.command.format_map({key: shlex.quote(str(path)) for key, path in paths.items()})
        if PER_TOKEN in case.figures or any(other.posts == name for other in CASES.values()):
            command += f" > {shlex.quote(str(self._output(name)))}"
        cost = self._scaled(case, command, source) if case.sample else case.timer(command, source)
        if PER_TOKEN in case.figures:
            with self._output(name).open("rb") as lines:
                cost = cost._replace(tokens=sum(len(orjson.loads(line)["tokens"]) for line in lines))
        self.costs[name] = cost

    def _scaled(self, case: Case, command: str, source: Path) -> Cost:
        """The cost on all the posts, from an even sample. Start-up counts once, as ours does."""
        with source.open("rb") as lines:
            total = sum(1 for _ in lines)
            lines.seek(0)
            step = max(total // case.sample, 1)
            (path := self._scratch / "sample").write_bytes(b"".join(islice(lines, 0, None, step)))
        sample, start = whole_file(command, path), whole_file(command, self._input("one"))
        scale = total / sample.posts
        cpu, wall = start.cpu + (sample.cpu - start.cpu) * scale, start.wall + (sample.wall - start.wall) * scale
        return Cost(total, cpu, wall, sample.memory)

    def _output(self, name: str) -> Path:
        return self._scratch / f"output-{list(CASES).index(name)}.jsonl"

    def _input(self, name: str) -> Path:
        path = self._kept / f"{name}-{self._limit or 'all'}.jsonl"
        if not path.exists():
            # In a process of its own, because a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(inputs.write, name, self._corpora, self._limit, path).result()
        return path
