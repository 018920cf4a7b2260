"""The promises that every filter makes, checked on real processes."""

import gzip
import os
import pty
import select
import time

import orjson
import pytest

ONE_BAD = '{"text":"one"}\n{"text":"tw{"text":"three"}\n{"text":"four"}\n'
MANY = "".join(f'{{"id":"{number}","lang":"en","text":"Post number {number}"}}\n' for number in range(9000))


def test_a_clean_run_is_silent_and_reads_files_and_standard_input_in_order(run, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b'{"text":"one"}\n'))
    (tmp_path / "c").write_text('{"text":"three"}')
    done = run("tokenize --lang en", tmp_path / "a.gz", "-", tmp_path / "c", stdin=gzip.compress(b'{"text":"two"}'))
    assert (done.status, done.messages, done.column("tokens")) == (0, [], [["one"], ["two"], ["three"]])


def test_a_bad_line_becomes_an_error_record_and_later_filters_pass_it_on(run):
    first = run("tokenize --lang en", stdin=ONE_BAD)
    assert (first.status, first.column("text"), first.column("line")) == (3, ["one", "", "four"], [None, 2, None])
    assert first.messages[0].startswith("tokenize: line 2: broken JSON")
    second = run("tokenize", stdin=first.output)
    assert (second.status, second.messages, second.output) == (0, [], first.output)


@pytest.mark.parametrize(
    ("options", "status", "texts"),
    [
        ("--on-error skip", 3, ["one", "four"]),
        ("--on-error fail", 1, ["one"]),
        ("--on-error fail --jobs 2", 1, ["one"]),
        ("--max-errors 1", 0, ["one", "", "four"]),
    ],
)
def test_error_policies(run, options, status, texts):
    done = run(f"tokenize --lang en {options}", stdin=ONE_BAD)
    assert (done.status, done.column("text")) == (status, texts)


def test_five_messages_with_file_and_line_then_a_count(run, tmp_path):
    (tmp_path / "dump").write_text("{\n" * 8)
    done = run("tokenize dump", cwd=tmp_path)
    assert [message.split(": ")[:3] for message in done.messages[:5]] == [
        ["tokenize", "dump", f"line {n}"] for n in range(1, 6)
    ]
    assert done.messages[5:] == ["tokenize: rejected 8 lines in all"]
    assert run("tokenize --quiet dump", cwd=tmp_path).messages == []


def test_a_missing_file_is_status_1_and_wrong_usage_2(run):
    assert run("tokenize nowhere.jsonl") == (1, b"", ["tokenize: cannot read nowhere.jsonl: No such file or directory"])
    assert run("tokenize --lang 12").status == 2


@pytest.mark.parametrize("options", ["", "--jobs 2"])
def test_a_parent_that_writes_a_line_and_waits_gets_exactly_one(start, options):
    process = start(f"tokenize --format jsonl --lang en {options}")
    answers = []
    for line in (b'{"text":"one"}', b"", b"{broken", b'{"limit":{"track":7}}', b'{"text":"five"}'):
        process.stdin.write(line + b"\n")
        process.stdin.flush()
        answers.append(orjson.loads(process.stdout.readline()))
    assert [answer["text"] for answer in answers] == ["one", "", "", "", "five"]
    rest, messages = process.communicate()
    assert (rest, messages.splitlines()[-1]) == (b"", b"tokenize: rejected 1 line in all")


def test_jobs_keep_the_order(run):
    assert run("tokenize --jobs 3", stdin=MANY).column("id") == [str(number) for number in range(9000)]


@pytest.mark.parametrize("options", ["", "--jobs 2"])
def test_it_ends_quietly_when_its_reader_goes_away(start, tmp_path, options):
    (tmp_path / "dump").write_text(MANY * 4)
    process = start(f"tokenize {options}", tmp_path / "dump")
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_a_terminal_gets_a_progress_bar(start):
    screen, terminal = pty.openpty()
    process = start("tokenize --lang en", stderr=terminal)
    shown = b""
    for _ in range(5):  # The bar holds back for half a second, so that a short run does not flicker.
        process.stdin.write(b'{"text":"one"}\n')
        process.stdin.flush()
        process.stdout.readline()
        time.sleep(0.2)
        shown += os.read(screen, 1000) if select.select([screen], [], [], 0)[0] else b""
    assert b"tokenize" in shown and b"posts" in shown
    os.close(screen)
    os.close(terminal)
