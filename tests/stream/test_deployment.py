"""The documented ways to run the filters from other programs. The command lines are taken from the docs themselves."""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import orjson
import pytest

ROOT = Path(__file__).parents[2]
DUMP = ROOT / "examples" / "dump.jsonl"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def documented(page, start):
    [line] = [line for line in (ROOT / "docs" / page).read_text("utf-8").splitlines() if line.startswith(start)]
    return line


@pytest.fixture
def environment(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), str(ROOT / "bin"), os.environ["PATH"]])
    return {"PATH": path, "PYTHONPATH": str(ROOT), "HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}


@pytest.fixture
def shell(tmp_path, environment):
    def shell(command, **variables):
        arguments = ["bash", "-o", "pipefail", "-c", command]
        done = subprocess.run(arguments, cwd=tmp_path, env=environment | variables, capture_output=True, timeout=120)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    return shell


@pytest.fixture
def expected(run):
    return run("stfilters annotate", DUMP).output


def test_the_crontab_line_can_be_run_again(shell, tmp_path, expected):
    command = documented("cron.md", "15 * * * * ").removeprefix("15 * * * * ").replace("/srv/tweets", ".")
    assert "%" not in command  # cron would take it for a line break.
    (tmp_path / "dumps").mkdir()
    (tmp_path / "dumps" / "day one").touch()
    result = tmp_path / "annotated.jsonl.gz"
    assert (shell(command), shell("zcat < annotated.jsonl.gz")) == (b"", b"")
    shutil.copy(DUMP, tmp_path / "dumps" / "day one")
    assert (shell(command), gzip.decompress(result.read_bytes())) == (b"", expected)
    written = result.stat()
    assert (shell(command), result.stat().st_ino, result.stat().st_mtime_ns) == (
        b"",
        written.st_ino,
        written.st_mtime_ns,
    )


def test_the_crontab_line_for_incidents_carries_on_from_the_last_dump(shell, tmp_path):
    command = documented("cron.md", "20 * * * * ").removeprefix("20 * * * * ").replace("/srv/tweets", ".")
    posts = (ROOT / "examples" / "stream.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "dumps").mkdir()
    for hour, part in (("06", posts[:2]), ("09", posts[2:3])):
        (tmp_path / "dumps" / hour).write_bytes(b"".join(part))
        assert shell(command) == b""
    first, second = map(orjson.loads, (tmp_path / "incidents.jsonl").read_bytes().splitlines())
    assert len((tmp_path / "incidents.csv").read_bytes().splitlines()) == 2
    assert (first["event_id"], first["slots"]["dead"], second["slots"]["dead"]) == (second["event_id"], 2, 5)


@pytest.mark.parametrize(
    ("program", "script"),
    [
        pytest.param("node", "annotator.mjs", marks=needs("node")),
        pytest.param("perl", "annotator.pl", marks=needs("perl")),
    ],
)
def test_a_long_lived_subprocess_finds_the_spans_behind_an_emoji(shell, program, script):
    output = shell(f'{program} "$SCRIPT"', SCRIPT=str(ROOT / "examples" / "subprocess" / script))
    assert output.decode() == "Sheffield GB\nSão Paulo BR\n"


@needs("parallel")
def test_gnu_parallel_gives_the_output_of_one_process(shell, tmp_path, expected):
    shutil.copy(DUMP, tmp_path / "dump.jsonl")
    shell(documented("scaling.md", "parallel ").replace("20M", "700"))
    assert (tmp_path / "annotated.jsonl").read_bytes() == expected


@pytest.mark.parametrize(
    ("words", "offered"),
    [("stfilters ann", "annotate"), ("tag-space --mo", "--model"), ("tokenize --on-error sk", "skip")],
)
def test_tab_completion_in_bash(shell, words, offered):
    script = """
        eval "$(stfilters completion bash)"
        COMP_WORDS=($WORDS) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        read -ra how < <(complete -p "${COMP_WORDS[0]}")
        "${how[-2]}" "${COMP_WORDS[0]}"
        echo "${COMPREPLY[@]}"
    """
    assert shell(script, WORDS=words).decode().split() == [offered]


@needs("fish")
def test_tab_completion_in_fish(shell):
    output = shell("""fish --no-config -c 'stfilters completion fish | source; complete -C "tag-space --mo"'""")
    assert output.split()[0] == b"--model"


@needs("zsh")
def test_zsh_takes_the_completion_of_each_command(shell):
    script = """
        autoload compinit; compinit -u; . <(stfilters completion zsh)
        print $+_comps[stfilters] $+_comps[tag-space]
    """
    assert shell('zsh -f -c "$SCRIPT"', SCRIPT=script) == b"1 1\n"
