"""No output costs a file, and each has the format that its name says. All posts are invented."""

import gzip
import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from stfilters import archive

TEXT = "Magnitude 5.2 earthquake in Chile"
POST = {"id": "1", "lang": "en", "text": TEXT, "spans": [{"start": 28, "end": 33, "label": "LOCATION"}]}
LINE = json.dumps(POST) + "\n"


@pytest.fixture
def folder(tmp_path):
    for name in ("d", "side"):
        (tmp_path / name).write_text(LINE * 5)
    (tmp_path / "link").symlink_to("d")
    os.link(tmp_path / "d", tmp_path / "twin")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "tokenize d -o d",
        "tokenize side ./d -o link",
        "tokenize link -o twin",
        "tokenize d --stats d",
        "tokenize d -o new --stats ./new",
        "brown-featurize d --clusters side -o side",
        "tag-space d --model side -o side",
        "ground d --gazetteer side -o side",
        "extract-event d -o d",
        "extract-event d --state d",
        "extract-event d --state new -o new",
        "extract-event d --schema side -o side",
        "score d --gold side -o side",
        "stfilters annotate d --space-model side -o side",
        "stfilters report d -o d",
        "stfilters convert --to csv d -o d",
        "stfilters review d --answers side -o side",
        "stfilters group-events d --kb side -o side",
        "stfilters train d -o d",
        "stfilters train-clusters d -o d",
        "stfilters train-aligner --to de d -o d",
        "stfilters train-events d --kb side -o side",
        "stfilters train-events d --kb side -o new --write-labels d",
        "stfilters train-events d --kb side -o new --write-labels new",
        "stfilters build-gazetteer --csv d -o link",
    ],
)
def test_an_output_that_would_replace_another_file_of_the_run_is_refused(run, folder, command):
    before = contents(folder)
    done = run(command, cwd=folder)
    assert (done.status, contents(folder)) == (1, before)
    assert "is also an input" in done.messages[0] or "are the same file" in done.messages[0]


def test_redirections_count_too(start, folder):
    with (folder / "d").open("rb") as source, (folder / "d").open("ab") as sink:
        runs = [start("tokenize -o d", stdin=source, cwd=folder), start("tokenize d", stdout=sink, cwd=folder)]
        assert [(run.wait(60), b"is also an input" in run.stderr.read()) for run in runs] == [(1, True)] * 2
    assert (folder / "d").read_text() == LINE * 5


def test_a_folder_that_is_missing_shows_before_any_input_is_used_up(start, tmp_path):
    process = start("extract-event -o nowhere/events", cwd=tmp_path)
    assert process.wait(60) == 1
    assert b"cannot write nowhere/events: No such file" in process.stderr.read()


def test_a_model_is_written_through_a_link_a_pipe_and_standard_output(run, folder):
    (folder / "latest").symlink_to("model")
    os.mkfifo(folder / "pipe")
    with ThreadPoolExecutor() as threads:
        piped = threads.submit((folder / "pipe").read_bytes)
        printed = [run(f"stfilters train d -o {name}", cwd=folder).output for name in ("pipe", "latest", "-")]
    assert (folder / "latest").is_symlink() and stat.S_ISFIFO((folder / "pipe").stat().st_mode)
    assert archive.is_archive(folder / "model") and not (folder / "-").exists()
    assert piped.result() == printed[2] == (folder / "model").read_bytes()


@pytest.mark.parametrize(
    ("command", "name", "same_as"),
    [
        ("stfilters annotate", "x.csv", "csv-wide"),
        ("stfilters annotate", "X.GeoJSON", "geojson"),
        ("extract-event", "x.csv.gz", "csv-wide"),
        ("stfilters group-events", "x.csv", "csv-wide"),
    ],
)
def test_the_name_gives_the_format(run, folder, command, name, same_as):
    assert run(f"{command} d -o {name}", cwd=folder).status == 0
    written = (folder / name).read_bytes()
    expected = run(f"stfilters convert --to {same_as}", stdin=run(f"{command} d", cwd=folder).output).output
    assert (gzip.decompress(written) if name.endswith(".gz") else written) == expected
    assert b"Chile" in expected


def test_convert_needs_no_more_than_the_name(run, folder):
    run("stfilters convert d -o x.conll", cwd=folder)
    assert "Chile\tB-LOCATION" in (folder / "x.conll").read_text()


@pytest.mark.parametrize(
    "command",
    [
        "stfilters annotate d -o x.parquet.gz",
        "stfilters annotate d -o x.xls",
        "stfilters annotate d --stats x.csv",
        "tokenize d -o x.tsv",
        "score d --gold side -o x.csv",
        "stfilters convert d --to csv -o x.jsonl.gz",
        "stfilters report d -o x.pdf",
        "stfilters review d -o x.xlsx",
        "stfilters train d -o x.stf.gz",
        "stfilters train-clusters d -o x.stf",
        "stfilters build-gazetteer --csv d -o x.csv",
        "stfilters train-events d --kb side -o new --write-labels x.csv",
        "extract-event d --state x.gz",
    ],
)
def test_a_name_that_promises_another_format_is_refused(run, folder, command):
    before = contents(folder)
    done = run(command, cwd=folder)
    assert (done.status, contents(folder)) == (1, before)
    assert "end the name in" in done.messages[0] or "cannot be compressed" in done.messages[0]
