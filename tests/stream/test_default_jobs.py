"""How many workers a command starts unasked. The posts and the control groups are invented."""

import gzip
import os
import random
from contextlib import suppress

import pytest

from stfilters.cli.commands import load
from stfilters.pipeline import Pipeline, stage_for
from stfilters.stream import machine, workers
from stfilters.stream.options import Options
from stfilters.stream.processor import Processor
from stfilters.stream.sources import Chunk

GB = 10**9


@pytest.fixture
def computer(tmp_path, monkeypatch):
    """computer(own, files) has 16 cores and 64 GB, these lines in /proc/self/cgroup, and these files of groups."""

    def computer(own="", files=None, cores=16):
        (tmp_path / "own").write_text(own)
        for name, content in (files or {}).items():
            (tmp_path / "groups" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "groups" / name).write_text(f"{content}\n")
        monkeypatch.setattr(machine, "_OWN_CGROUPS", tmp_path / "own")
        monkeypatch.setattr(machine, "_CGROUPS", tmp_path / "groups")
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(cores)), raising=False)
        monkeypatch.setattr(os, "sysconf", {"SC_PHYS_PAGES": 64 * GB // 4096, "SC_PAGE_SIZE": 4096}.get)

    return computer


@pytest.fixture
def large(tmp_path):
    path = tmp_path / "large.jsonl"
    lines = (
        f'{{"id":"{number}","lang":"en","text":"Post {number}","note":"{"x" * 2000}"}}\n' for number in range(3500)
    )
    path.write_text("".join(lines) + "{broken\n")
    return path


@pytest.mark.parametrize(
    ("own", "files", "jobs"),
    [
        ("", {}, 8),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 8),
        ("0::/", {"cpu.max": "350000 100000"}, 3),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "600000 100000"}, 2),
        ("0::/", {"memory.max": 4 * GB}, 4),
        ("0::/a", {"a/memory.high": GB}, 1),
        ("3:cpu,cpuacct:/docker/x", {"cpu/cpu.cfs_quota_us": 500000, "cpu/cpu.cfs_period_us": 100000}, 5),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 8),
        ("4:memory:/x\n0::/", {"memory/x/memory.limit_in_bytes": 3 * GB}, 2),
    ],
)
def test_the_limits_of_a_container_are_kept(computer, large, own, files, jobs):
    computer(own, files)
    assert machine.default_jobs([str(large)]) == jobs


def test_only_large_files_get_workers(computer, large, tmp_path):
    computer(cores=3)
    (tmp_path / "half").write_bytes(bytes(2 << 20))
    (tmp_path / "packed").write_bytes(gzip.compress(random.Random(0).randbytes(1 << 20)))
    os.mkfifo(tmp_path / "pipe")
    inputs = ["half"], ["half", "half"], ["packed"], ["pipe"], ["missing"], [large.name]
    assert [machine.default_jobs([str(tmp_path / name) for name in names]) for names in inputs] == [1, 3, 3, 1, 1, 3]


def test_workers_start_unasked_and_change_nothing(computer, large, tmp_path, monkeypatch):
    computer(cores=3)
    started, ordered_map = [], workers.ordered_map
    monkeypatch.setattr(workers, "ordered_map", lambda *given: started.append(given[-1]) or ordered_map(*given))
    for name, options in (("one", ["--jobs", "1"]), ("several", [])):
        with suppress(SystemExit):
            load("tokenize").main([str(large), "-q", "-o", str(tmp_path / f"{name}.jsonl"), *options])
    assert started == [3]
    assert (tmp_path / "several.jsonl").read_bytes() == (tmp_path / "one.jsonl").read_bytes()
    assert b'"line":3501' in (tmp_path / "several.jsonl").read_bytes().splitlines()[-1]


def test_workers_are_for_tagging_and_not_for_other_programs():
    class Translation:
        name = "translate"

        def __call__(self, records):
            return records

    def gains(line, pipeline, **settings):
        processor = Processor(Options(), pipeline, **settings)
        processor(Chunk([1], [line]))
        return processor.gains_from_workers

    raw, tagged = b'{"lang":"en","text":"Rain in Leeds"}', b'{"lang":"en","text":"Rain","spans":[]}'
    assert gains(raw, Pipeline([stage_for("tokenize")]), encode=True)
    assert gains(raw, Pipeline(needs=["tag-space"]))
    assert not gains(tagged, Pipeline(needs=["tag-space"]))
    assert not gains(raw, Pipeline([Translation()]), encode=True)
