"""The table of commands, the launchers, and `annotate` beside the pipe and the Python API."""

import copy
import subprocess
import sys
from pathlib import Path

import click
import orjson
import pytest

import stfilters
from stfilters.cli.commands import COMMANDS, load
from stfilters.errors import StfiltersError
from stfilters.pipeline import ANNOTATE

ROOT = Path(__file__).parents[2]
POSTS = [
    {"id": 1, "lang": "en", "text": "Quake hit Sheffield yesterday 😱", "created_at": "2015-05-13T14:30:00Z"},
    {"text": "Gestern Abend gab es in Köln ein Erdbeben", "created_at": "2015-05-13T14:30:00Z", "location": "daheim"},
    {"lang": "bg", "text": "Земетресение в Перник днес"},
    {"lang": "fr", "text": "Séisme à Nice hier"},
    {"text": ""},
    {"words": "no text"},
]
DUMP = b"".join(orjson.dumps(post) + b"\n" for post in POSTS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_an_example_and_a_version(name):
    command = load(name)
    text = command.get_help(click.Context(command))
    assert name in text.partition("Example")[2].partition("Options:")[0]
    assert "--version" in text
    assert all(option.help or option.hidden for option in command.params if isinstance(option, click.Option))


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "bin").iterdir()))
def test_every_launcher_starts(run, name):
    assert run(f"{name} --version") == (0, f"stfilters {stfilters.__version__}\n".encode(), [])


def test_annotate_the_pipe_and_the_api_agree_and_a_second_run_changes_nothing(run):
    piped = DUMP
    for name in ANNOTATE:
        piped = run(name, stdin=piped).output
    whole = run("stfilters annotate", stdin=DUMP)
    assert whole.output == piped
    assert whole.records == stfilters.annotate(POSTS)
    assert whole.column("steps") == [list(ANNOTATE)] * 5 + [["rejected"]]
    assert run("stfilters annotate", stdin=piped).output == piped


def test_annotate_takes_the_options_of_its_stages(run):
    done = run("stfilters annotate --space-model nowhere.stf", stdin=DUMP)
    assert done.status == 1
    assert "nowhere.stf" in done.messages[0]


def test_the_api_leaves_the_callers_records_alone():
    posts = [{"text": "Leeds \ud83d", "lang": "en", "spans": [{"start": 0, "end": 5, "label": "LOCATION"}]}]
    before = copy.deepcopy(posts)
    [record] = stfilters.annotate(posts, ["ground"])
    assert posts == before
    assert (record["text"], record["spans"][0]["place"]["country"]) == ("Leeds \ufffd", "GB")


def test_the_api_takes_plain_texts_and_can_fail_on_a_bad_record():
    assert stfilters.annotate(["Quake!"], ["tokenize"], lang="en")[0]["tokens"] == ["Quake", "!"]
    with pytest.raises(StfiltersError, match="record 2: no text field"):
        stfilters.annotate(["Quake!", {}], ["tokenize"], lang="en", on_error="fail")


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, stfilters.cli.filters; print(*{'numpy', 'tqdm', 'xopen', 'langid'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, check=True).stdout == b"\n"
