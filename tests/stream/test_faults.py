"""What goes wrong on an unattended server. Each fault ends in the right status, one message, and only whole lines."""

import bz2
import fcntl
import gzip
import lzma
import os
import resource
import shutil
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import orjson
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and /dev/full")

ROOT = Path(__file__).parents[2]
POST = '{"text":"Gestern bebte es in Köln 😱","created_at":"2015-05-13T14:30:00Z"}\n'
MANY = "".join(f'{{"id":"{n}","lang":"en","text":"Post {n * n} of very many"}}\n' for n in range(20_000)).encode()


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "dump").write_bytes(MANY)
    return tmp_path / "dump"


def _ids(output):
    assert output.endswith(b"\n")
    return [int(orjson.loads(line)["id"]) for line in output.splitlines()]


def _until(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.01)
    raise TimeoutError


def _workers(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def _has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def _ask(process):
    process.stdin.write(b'{"id":"0","lang":"en","text":"one"}\n')
    process.stdin.flush()
    return process.stdout.readline()


def _limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


@pytest.mark.parametrize(
    "compress", [gzip.compress, lambda data: bz2.compress(data, 1), lambda data: lzma.compress(data, preset=0)]
)
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_cut_off_archive_gives_the_lines_before_the_cut(run, compress, jobs):
    archive = compress(MANY)
    done = run(f"tokenize --jobs {jobs}", stdin=archive[: len(archive) // 2])
    assert (done.status, len(done.messages)) == (1, 1)
    assert "standard input is cut off" in done.messages[0]
    assert _ids(done.output) == list(range(len(done.records))) and len(done.records) > 5000


def test_a_full_disk(run, dump):
    with Path("/dev/full").open("wb") as full:
        done = run("tokenize", dump, stdout=full)
    assert (done.status, done.messages) == (1, ["tokenize: cannot write to standard output: No space left on device"])


def test_a_disk_that_fills_up_is_left_with_whole_lines(run, dump, tmp_path):
    with (tmp_path / "out").open("wb") as out:
        done = run("tokenize", dump, stdout=out, preexec_fn=_limit_file_size)
    assert (done.status, len(done.messages)) == (1, 1)
    assert len(_ids((tmp_path / "out").read_bytes())) > 400


@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_an_output_file_is_replaced_only_by_a_complete_one(run, dump, tmp_path, name):
    out = tmp_path / name
    out.write_text("earlier")
    done = run("tokenize -o", out, dump, preexec_fn=_limit_file_size)
    assert (done.status, len(done.messages), out.read_text()) == (1, 1, "earlier")
    assert set(tmp_path.iterdir()) == {dump, out}
    assert run("tokenize -o", out, dump).status == 0
    assert len(_ids(gzip.decompress(out.read_bytes()) if name.endswith("gz") else out.read_bytes())) == 20_000


def test_a_trained_model_is_replaced_only_by_a_complete_one(run, tmp_path):
    model = tmp_path / "model.stf"
    model.write_text("earlier")
    done = run(
        "stfilters train --quiet -o",
        model,
        ROOT / "examples" / "gold.jsonl",
        "--lang",
        "en",
        preexec_fn=_limit_file_size,
    )
    assert (done.status, len(done.messages), model.read_text(), list(tmp_path.iterdir())) == (1, 1, "earlier", [model])


def test_a_device_is_written_to_and_not_replaced(run, tmp_path):
    with (tmp_path / "log").open("w+b") as log:
        log.write(b"earlier\n")
        log.flush()
        assert run("tokenize --lang de -o /dev/stdout", stdin=POST, stdout=log).status == 0
    assert (tmp_path / "log").read_bytes().startswith(b'earlier\n{"text"')


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_signal_while_the_pipe_is_full_leaves_no_half_line_and_no_worker(start, dump, number, jobs):
    process = start(f"tokenize --jobs {jobs}", dump, start_new_session=True)
    _until(lambda: struct.unpack("i", fcntl.ioctl(process.stdout, termios.FIONREAD, b"1234"))[0] > 500_000)
    workers = _workers(process)
    os.killpg(process.pid, number)
    assert process.wait(60) == -number
    assert process.stderr.read().decode() == f"tokenize: stopped by {number.name}; the output is incomplete\n"
    assert len(_ids(process.stdout.read())) > 1000
    assert all(map(_has_ended, workers))


def test_a_signal_leaves_no_output_file_and_the_stats_say_so(start, tmp_path):
    process = start("tokenize -o out --stats stats", cwd=tmp_path)
    _until(lambda: list(tmp_path.glob(".out*")))
    process.terminate()
    assert process.wait(60) == -signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["stats"]
    assert orjson.loads((tmp_path / "stats").read_bytes())["complete"] is False


@pytest.mark.parametrize("busy", [False, True])
def test_a_worker_that_is_killed(start, dump, busy):
    process = start("tokenize --jobs 2", *[dump] * 20 * busy)
    first = process.stdout.readline() if busy else _ask(process)
    os.kill(_workers(process)[1], signal.SIGKILL)
    assert _ids(output := first + process.stdout.read()) == list(range(output.count(b"\n")))
    [message] = process.stderr.read().splitlines()
    assert (process.wait(60), message.startswith(b"tokenize: a worker was killed by signal 9")) == (1, True)


def test_workers_do_not_outlive_a_parent_that_is_killed(start):
    process = start("tokenize --jobs 2")
    _ask(process)
    workers = _workers(process)
    process.kill()
    assert len(workers) == 2 and _until(lambda: all(map(_has_ended, workers)))


def test_a_pipe_that_the_parent_left_non_blocking_is_waited_for(start):
    process = start("tokenize", preexec_fn=lambda: os.set_blocking(0, False))
    assert _ask(process) == _ask(process) != b""


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:5000], lambda data: data[:-9] + b"123456789"])
def test_a_damaged_model(run, tmp_path, damage):
    (tmp_path / "bad.stf").write_bytes(damage((ROOT / "models" / "en" / "space.stf").read_bytes()))
    done = run("tag-space --lang en --jobs 2 --model bad.stf", stdin=POST, cwd=tmp_path)
    assert (done.status, done.output, len(done.messages)) == (1, b"", 1)
    assert done.messages[0].startswith("tag-space: bad.stf is ")


def test_a_read_only_install_with_no_environment_and_an_ascii_locale(run, tmp_path):
    install = tmp_path / "install"
    shutil.copytree(ROOT / "stfilters", install / "stfilters", ignore=shutil.ignore_patterns("__pycache__"))
    for data in ("lang", "models"):
        shutil.copytree(ROOT / data, install / "stfilters" / data)
    files = sorted(install.rglob("*"))
    subprocess.run(["chmod", "-R", "a-w", install], check=True)
    ascii_only = ["LC_ALL=C", "PYTHONCOERCECLOCALE=0", "PYTHONUTF8=0"]
    # Root may write anyway, so -B keeps Python's own cache out, and the folder is compared afterwards.
    command = ["env", "-i", *ascii_only, sys.executable, "-B", "-m", "stfilters", "annotate"]
    content = (POST + '{"тяло":1}\n').encode()
    done = subprocess.run(command, input=content, cwd=install, capture_output=True)
    assert sorted(install.rglob("*")) == files
    subprocess.run(["chmod", "-R", "u+w", install], check=True)
    assert (done.returncode, done.stdout) == (3, run("stfilters annotate", stdin=content).output)
    assert done.stderr.startswith(b"annotate: line 2: no text field")


def test_two_runs_at_once_leave_one_complete_file(start, dump, tmp_path):
    processes = [start(f"tokenize --lang {lang} -o out", dump, cwd=tmp_path) for lang in ("en", "de")]
    assert [(process.wait(60), process.stderr.read()) for process in processes] == [(0, b"")] * 2
    records = [orjson.loads(line) for line in (tmp_path / "out").read_bytes().splitlines()]
    assert (len(records), len({record["lang"] for record in records})) == (20_000, 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dump", "out"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_stats(run, tmp_path, jobs):
    content = '{"text":"a","lang":"en"}\n\n{"text":"b","lang":"de"}\n{"limit":{}}\n{"text":"c","lang":"de"}\n{\n'
    run(f"tokenize --jobs {jobs} --on-error skip --stats", tmp_path / "stats", stdin=content)
    stats = orjson.loads((tmp_path / "stats").read_bytes())
    counts = {"read": 4, "written": 3, "bad": 1, "ignored": 2, "by_language": {"de": 2, "en": 1}, "complete": True}
    assert stats.items() >= counts.items()
    assert stats["posts_per_second"] > 0 and stats["cpu_seconds"] > 0


def test_texts_made_to_be_slow_are_answered(run):
    """Quadratic time would be hours here, far past the point at which `run` gives up."""
    texts = ["a" * 500_000, "1." * 250_000, "Springfield " * 42_000]
    done = run("stfilters annotate --lang en", stdin=b"\n".join(orjson.dumps({"text": text}) for text in texts))
    assert (done.status, done.column("text")) == (0, texts)
