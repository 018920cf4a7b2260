"""Filters as real processes. All posts in these tests are invented."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import orjson
import pytest

ROOT = Path(__file__).parents[2]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}


class Finished(NamedTuple):
    status: int
    output: bytes
    messages: list[str]

    @property
    def records(self):
        return [orjson.loads(line) for line in self.output.splitlines()]

    def column(self, name):
        return [record.get(name) for record in self.records]


def _arguments(command, arguments):
    name, *options = command.split()
    return [sys.executable, str(ROOT / "bin" / name), *options, *map(str, arguments)]


@pytest.fixture
def run():
    """run("tokenize --lang en", path, stdin=...) runs an executable from bin/ to its end."""

    def run(command, *arguments, stdin=b"", **settings):
        content = stdin.encode() if isinstance(stdin, str) else stdin
        settings = {"env": ENVIRONMENT, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | settings
        done = subprocess.run(_arguments(command, arguments), input=content, timeout=120, **settings)
        return Finished(done.returncode, done.stdout, done.stderr.decode().splitlines())

    return run


@pytest.fixture
def start():
    """start("tokenize") leaves it running, with a pipe on each standard stream."""
    processes = []

    def start(command, *arguments, **settings):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        processes.append(subprocess.Popen(_arguments(command, arguments), **{"env": ENVIRONMENT} | pipes | settings))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            getattr(pipe, "raw", pipe).close()


@pytest.fixture
def read(tmp_path):
    """read(content, **options) gives the records that the stages would get from such a file, in this process."""
    from stfilters.pipeline import Pipeline
    from stfilters.stream.options import Options
    from stfilters.stream.processor import Processor
    from stfilters.stream.readers import read_chunks

    def read(content, **options):
        if isinstance(content, dict):
            content = orjson.dumps(content)
        path = tmp_path / "dump"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        settings = Options(**options)
        outcomes = map(Processor(settings, Pipeline()), read_chunks(str(path), settings))
        return [record for outcome in outcomes for record in outcome.records]

    return read
