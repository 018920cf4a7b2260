"""`--resume` over files that grow, move and are replaced, and runs that are killed. All posts are invented."""

import gzip
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import orjson
import pandas as pd
import pytest
from xopen import xopen

from stfilters import outputs
from stfilters.errors import StfiltersError
from stfilters.pipeline import Pipeline
from stfilters.stream import bookmarks, sources
from stfilters.stream.options import Options
from stfilters.stream.run import open_run

ROOT = Path(__file__).parents[2]
STREAM = (ROOT / "examples" / "stream.jsonl").read_bytes().splitlines(keepends=True)


def lines(*numbers):
    return b"".join(b'{"id": "%d", "lang": "en", "text": "Post %d"}\n' % (number, number) for number in numbers)


def add(path, content):
    with path.open("ab") as file:
        file.write(content)


def records(path):
    with xopen(path, "rb", threads=0) as file:
        return [orjson.loads(line) for line in file]


def age(path):
    os.utime(path, (1e9, 1e9))


@pytest.fixture
def dump(tmp_path):
    return tmp_path / "posts.log"


@pytest.fixture(params=["small", "large"])
def again(tmp_path, dump, request, monkeypatch):
    """again(*files) is one run in this process, and gives a field of the records that it added to the output."""
    if request.param == "large":
        monkeypatch.setattr(bookmarks, "_COMPARED", 0)
    output = tmp_path / "posts.out.jsonl"

    def again(*files, field="id", **options):
        before = len(records(output)) if output.exists() else 0
        settings = Options(tuple(map(str, files or [dump])), output=output, resume=tmp_path / "resume", **options)
        with open_run("test", settings) as run:
            run.filter(Pipeline())
        return " ".join(str(record.get(field)) for record in records(output)[before:])

    return again


def test_a_growing_file_gives_its_new_lines_and_half_a_line_waits(again, dump, capsys):
    dump.touch()
    assert again() == ""
    add(dump, lines(1, 2) + lines(3)[:20])
    assert (again(), again()) == ("1 2", "")
    add(dump, lines(3)[20:] + lines(4)[:-1])
    assert again() == "3 4"  # A whole object needs no line break.
    add(dump, b"\r\n" + lines(5))
    assert again() == "5"
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("again", ["small"], indirect=True)
def test_a_file_that_was_saved_again_with_the_same_start_and_end_is_read_anew(again, dump):
    dump.write_bytes(lines(1, 2, 3))
    again()
    dump.write_bytes(lines(1, 7, 3, 4))
    assert again() == "1 7 3 4"


@pytest.mark.parametrize("again", ["large"], indirect=True)
def test_only_the_start_and_the_new_end_of_a_large_file_are_read(again, dump, monkeypatch):
    monkeypatch.setattr(sources, "_BLOCK_SIZE", 1000)
    dump.write_bytes(lines(*range(1000)))
    assert len(again().split()) == 1000
    with dump.open("r+b") as file:
        file.seek(20_000)
        file.write(b"not looked at")
    add(dump, lines(1000))
    assert again() == "1000"


FORMS = {
    "lines": lines(1, 2) + b"\n{broken\n" + lines(3).replace(b"Post", "Пост".encode()),
    "csv": b'Title\r\nid;text\r\n1;"two\r\nlines; ""quoted""\r\n"\r\n2;plain\r\n3;"a\n\nb"\r\n',
    "array": b"[\n " + b",\n ".join(lines(1, 2, 3).splitlines()) + b"\n]\n",
    "array on a line": b"[" + b",".join(lines(1, 2, 3).splitlines()) + b"]",
    "events": b"".join(b"event: update\ndata: " + line + b"\n\n" for line in lines(1, 2, 3).splitlines()),
    "gzip": gzip.compress(lines(1, 2)) + gzip.compress(lines(3)),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_grows_by_a_few_bytes_at_a_time_gives_what_one_run_gives(again, read, dump, tmp_path, form):
    content = FORMS[form]
    for start in range(0, len(content), 7):
        add(dump, content[start : start + 7])
        again()
    age(dump)
    again()
    assert records(tmp_path / "posts.out.jsonl") == read(content)


@pytest.mark.parametrize("seed", sorted((ROOT / "fuzz" / "seeds" / "dump").iterdir()), ids=lambda path: path.name)
def test_every_format_is_read_once_and_at_once(again, read, dump, seed):
    dump.write_bytes(seed.read_bytes())
    assert again().split() == [str(record.get("id")) for record in read(seed.read_bytes())]
    age(dump)
    assert again() == ""


def test_a_last_row_with_no_line_break_waits_until_the_file_has_settled(again, dump, capsys):
    dump.write_bytes("id,text\n1,Köln\n2,Pas".encode("cp1252"))
    assert again(field="text", encoding="cp1252") == "Köln"
    assert "does not end in a line break" in capsys.readouterr().err
    add(dump, b"sau")
    assert (again(encoding="cp1252"), capsys.readouterr().err) == ("", "")
    age(dump)
    assert again(field="text", encoding="cp1252") == "Passau"


@pytest.mark.parametrize("rotation", ["rename", "copy and truncate", "compress"])
@pytest.mark.parametrize("is_globbed", [False, True])
def test_the_rest_of_a_rotated_file_comes_first_and_nothing_comes_twice(again, dump, rotation, is_globbed, capsys):
    def run():
        return again(*sorted(dump.parent.glob("posts.log*")) if is_globbed else [])

    dump.write_bytes(lines(1, 2))
    assert run() == "1 2"
    add(dump, lines(3))
    old = dump.with_name("posts.log.1")
    if rotation == "rename":
        dump.rename(old)
    else:
        old.write_bytes(gzip.compress(dump.read_bytes()) if rotation == "compress" else dump.read_bytes())
    dump.write_bytes(lines(4, 5, 6, 7))
    assert run() == "3 4 5 6 7"
    if rotation == "rename":  # The collector has not yet opened the new file.
        add(old, lines(8))
        assert run() == "8"
        dump.with_name("posts.log.2.gz").write_bytes(gzip.compress(old.read_bytes()))
        old.unlink()
    assert run() == ""
    assert capsys.readouterr().err == ""


def test_a_file_that_was_rotated_need_not_be_back_yet_but_one_that_was_never_there_is_a_fault(again, dump):
    with pytest.raises(StfiltersError, match="cannot read"):
        again()
    dump.write_bytes(lines(1))
    again()
    add(dump, lines(2))
    dump.rename(dump.with_name("yesterday"))
    assert (again(), again()) == ("2", "")


def test_a_pattern_that_the_shell_found_no_file_for_is_a_fault_only_if_it_looks_like_a_slip(again, tmp_path):
    def is_refused(pattern):
        with pytest.raises(StfiltersError, match="cannot read"):
            again(pattern)
        return True

    folder = tmp_path / "dumps"
    assert is_refused(folder / "*.jsonl")
    folder.mkdir()
    assert again(folder / "*.jsonl") == ""
    (folder / "a.jsonl").write_bytes(lines(1))
    assert is_refused(folder / "*.jsnl")
    assert again(folder / "a.jsonl") == "1"
    assert is_refused(folder / "*.jsonl")  # in quotes
    (folder / "a.jsonl").rename(folder / "a.done")
    assert again(folder / "*.jsonl") == ""


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_copy_that_is_still_being_made_waits(again, dump, pack):
    dump.write_bytes(lines(*range(500)))
    again()
    copy, whole = dump.with_name("copy"), pack(lines(*range(501)))
    copy.write_bytes(whole[: len(whole) // 2 + 3])
    assert again(dump, copy) == ""
    copy.write_bytes(whole)
    assert again(dump, copy) == "500"


def test_a_replaced_file_is_read_anew_unless_it_starts_with_all_that_was_read(again, dump, capsys):
    def replace(content):
        dump.with_name("new").write_bytes(content)
        dump.with_name("new").replace(dump)
        return again()

    assert replace(lines(1, 2, 3)) == "1 2 3"
    assert replace(lines(1, 2, 3, 4)) == "4"
    assert replace(lines(5, 6, 7, 8, 9)) == "5 6 7 8 9"
    assert capsys.readouterr().err == ""
    assert replace(lines(5, 0, 7, 8, 9, 10)) == "5 0 7 8 9 10"
    assert "is shorter or differs, so it is read from its start" in capsys.readouterr().err
    dump.write_bytes(lines(5, 1, 7, 8, 9, 10))
    age(dump)
    assert again() == "5 1 7 8 9 10"
    dump.write_bytes(lines(11))
    assert again() == "11"


def test_tables_with_one_header_are_told_apart_and_a_file_named_twice_is_read_once(again, tmp_path):
    a, b = tmp_path / "a.csv", tmp_path / "b.csv"
    a.write_text("id,text\n1,x\n")
    b.write_text("id,text\n2,y\n")
    assert again(a, b, a) == "1 2"
    add(a, b"3,z\n")
    assert (again(b), again(b, a)) == ("", "3")


@pytest.mark.parametrize("write", ["to_parquet", "to_excel"])
def test_a_binary_table_that_is_saved_again_gives_its_new_rows(again, tmp_path, write):
    path = tmp_path / ("posts.xlsx" if write == "to_excel" else "posts.parquet")
    for count, expected in ((2, "0 1"), (2, ""), (3, "2")):
        getattr(pd.DataFrame({"id": list(map(str, range(count))), "text": "x"}), write)(path, index=False)
        assert again(path) == expected


def test_a_bad_line_is_reported_once_with_its_number_and_can_be_mended_under_fail(run, dump, tmp_path):
    def tokenize(options):
        return run(f"tokenize {options} --resume", tmp_path / "resume", dump)

    dump.write_bytes(lines(1, 2))
    assert tokenize("").column("id") == ["1", "2"]
    add(dump, lines(3) + b"{broken\n")
    assert (tokenize("").column("line"), tokenize("")) == ([None, 4], (0, b"", []))
    add(dump, lines(5) + b"{broken\n")
    assert tokenize("--on-error fail")[:2] == (1, b"")
    dump.write_bytes(dump.read_bytes().removesuffix(b"{broken\n") + lines(6))
    assert tokenize("--on-error fail").column("id") == ["5", "6"]


def test_unique_remembers_the_earlier_runs(run, dump, tmp_path):
    for numbers, expected in (((1, 2, 1), lines(1, 2)), ((2, 3), lines(3)), ((1, 3), b"")):
        add(dump, lines(*numbers))
        assert run("stfilters select --unique --resume", tmp_path / "resume", dump) == (0, expected, [])


def test_select_takes_back_an_incident_that_an_earlier_run_passed_on(run, dump, tmp_path):
    for confidence, withdrawn in ((0.9, [None]), (0.5, [True]), (0.6, []), (0.9, [None]), (0.5, [True])):
        add(dump, orjson.dumps({"event_id": "a", "confidence": confidence, "slots": {}}) + b"\n")
        done = run("stfilters select --min-confidence 0.8 --resume", tmp_path / "resume", dump)
        assert done.column("withdrawn") == withdrawn


def test_a_resume_file_serves_one_question_but_its_period_may_move(run, dump, tmp_path):
    def select(options):
        return run(f"stfilters select {options} --resume", tmp_path / "resume", dump)

    dump.write_bytes(lines(1))
    assert select("--match 1 --unique --since 2015") == select("--unique --match 1 --since 2016") == (0, b"", [])
    assert "is the resume file of select --match 1 --unique; give each" in select("--match 2").messages[0]


# Runs a command, which is killed just before or after the nth call of a method.
KILLED = """
import os, sys
from stfilters.cli.main import main
from stfilters.events.store import Store
from stfilters.stream.resume import Appender, Resume, _Notes
method, when, nth = sys.argv.pop(1).split()
owner, name = method.split(".")
real, calls = getattr(globals()[owner], name), []
def killing(self, *arguments):
    calls.append(1)
    is_due = len(calls) == int(nth)
    if is_due and when == "during":
        real(self, arguments[0][: len(arguments[0]) // 2 + 5])
        self._file.flush()
    result = None if is_due and when != "after" else real(self, *arguments)
    return os.kill(os.getpid(), 9) if is_due else result
setattr(globals()[owner], name, killing)
main()
"""


def kill(point, *arguments):
    command = [sys.executable, "-c", KILLED, point, *map(str, arguments)]
    assert subprocess.run(command, cwd=ROOT, timeout=120).returncode == -9


@pytest.mark.parametrize(("name", "jobs"), [("out.jsonl", 1), ("out.jsonl.gz", 2), ("out.jsonl.zst", 1)])
def test_killed_at_each_step_the_output_holds_each_post_once(run, dump, tmp_path, name, jobs):
    dump.write_bytes(lines(*range(12_000)))
    arguments = ["select", "--unique", "-j", jobs, "--resume", tmp_path / "resume", "-o", tmp_path / name, dump]
    points = ["_Notes.save after 1", "_Notes.save after 2", "Appender.__call__ during 2", "_Notes.change before 1"]
    for point in [*points, "Resume.commit before 2", "Appender.synced after 3", "Resume.commit after 1"]:
        kill(point, *arguments)
    assert run("stfilters", *arguments) == (0, b"", [])
    assert [int(record["id"]) for record in records(tmp_path / name)] == list(range(12_000))


def test_an_output_that_was_renamed_after_a_kill_is_mended_and_one_that_was_emptied_after_a_run_is_left(
    run, dump, tmp_path
):
    dump.write_bytes(lines(*range(3000)))
    output, moved = tmp_path / "out.jsonl", tmp_path / "moved.jsonl"
    arguments = ["select", "--resume", tmp_path / "resume", "-o", output, dump]
    kill("Appender.__call__ during 2", *arguments)
    output.rename(moved)
    assert run("stfilters", *arguments) == (0, b"", [])
    assert moved.read_bytes() + output.read_bytes() == dump.read_bytes()
    output.write_bytes(b"")
    add(dump, lines(3000))
    assert (run("stfilters", *arguments), output.read_bytes()) == ((0, b"", []), lines(3000))


@pytest.mark.parametrize("command", ["extract-event", "extract-event --follow", "group-events"])
def test_the_state_and_the_output_commit_together(run, tmp_path, command):
    def job(folder, points):
        folder.mkdir()
        arguments = [*command.split(), "--state", folder / "state", "--resume", folder / "resume"]
        arguments += ["-o", folder / "out.jsonl.gz", folder / "posts"]
        for part, point in zip((STREAM[:2], STREAM[2:5], STREAM[5:]), points, strict=True):
            add(folder / "posts", b"".join(part))
            if point:
                kill(point, *arguments)
            assert run("stfilters", *arguments) == (0, b"", [])
        return records(folder / "out.jsonl.gz")

    expected = job(tmp_path / "whole", [None] * 3)
    assert len(expected) >= 5
    assert (
        job(tmp_path / "killed", ["Resume.commit before 1", "Store.commit before 1", "Store.commit after 1"])
        == expected
    )


def test_a_state_that_was_deleted_is_noticed(run, dump, tmp_path):
    dump.write_bytes(STREAM[0])
    arguments = ["--state", tmp_path / "state", "--resume", tmp_path / "resume", dump]
    assert run("extract-event", *arguments).column("kind") == ["explosion"]
    (tmp_path / "state").unlink()
    assert "--state is not the one that" in run("extract-event", *arguments).messages[0]


def test_a_second_run_waits_for_the_first(start, dump, tmp_path):
    dump.write_bytes(lines(1, 2))
    with outputs.locked(tmp_path / "resume", print):
        both = [start("tokenize --resume", tmp_path / "resume", "-o", tmp_path / "out", dump) for _ in range(2)]
        assert all(b"waiting for it to end" in process.stderr.readline() for process in both)
    assert [process.wait(60) for process in both] == [0, 0]
    assert [record["id"] for record in records(tmp_path / "out")] == ["1", "2"]


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("tokenize --resume new", 1, "cannot come back to standard input"),
        ("tokenize --resume new /dev/stdin", 1, "cannot come back to /dev/stdin"),
        ("tokenize --resume new posts.log -o x.csv", 1, "write JSON lines, and then run stfilters convert"),
        ("tokenize --resume new posts.log -o other", 1, "other is not empty, and new does not know what it holds"),
        ("tokenize --resume other posts.log", 1, "other is no resume file"),
        ("tokenize --resume posts.log posts.log", 1, "is also an input"),
        ("tokenize --resume resume posts.log", 1, "is the resume file of test"),
        ("tokenize --resume later posts.log", 1, "later has format 2, and this release reads 1"),
        ("tokenize --resume damaged posts.log", 1, "damaged is damaged"),
        ("extract-event --resume new posts.log", 2, "--resume needs --state"),
        ("stfilters report --resume new posts.log", 2, "No such option"),
    ],
)
@pytest.mark.parametrize("again", ["small"], indirect=True)
def test_what_cannot_be_resumed_is_refused_and_nothing_is_lost(run, again, dump, tmp_path, command, status, message):
    dump.write_bytes(lines(1))
    again()
    (tmp_path / "other").write_bytes(lines(2))
    (tmp_path / "later").write_bytes(stored := (tmp_path / "resume").read_bytes())
    (tmp_path / "damaged").write_bytes(stored[:100] + b"\xff" * (len(stored) - 100))
    with closing(sqlite3.connect(tmp_path / "later")) as database:
        database.execute("pragma user_version = 2")
    done = run(command, cwd=tmp_path)
    assert done.status == status
    assert message in done.messages[-1]
    assert (dump.read_bytes(), (tmp_path / "other").read_bytes()) == (lines(1), lines(2))
