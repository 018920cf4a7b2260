"""STFILTERS_PATH adds words, languages and models to an install. The words and posts are invented."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import stfilters
from stfilters import packs

PROBES = """
import json, os, sys
import stfilters
from stfilters import packs, timestamps
from stfilters.tagging.lexicon import Lexicon
from stfilters.text.headings import other_headings

os.environ["STFILTERS_PATH"] = sys.argv[1]  # After the import, as in a notebook.

def post(text, lang="en", **fields):
    return stfilters.annotate([{"text": text, "lang": lang, "created_at": "2021-03-09T23:30:00Z", **fields}])[0]

def found(field, *words, **fields):
    return [span[field] for span in post(*words, **fields)["spans"] if span.get(field)]

print(json.dumps([eval(probe) for probe in sys.argv[2:]]))
"""
# A table, a row, a probe, and what the probe gives with that row.
EDITS = [
    ("en/tokens.tsv", "split\tdun|no", "post('dunno')['tokens']", ["dun", "no"]),
    ("en/abbreviations.tsv", "always\tcllr", "post('Cllr. Hay')['tokens']", ["Cllr.", "Hay"]),
    ("en/time.tsv", "day:1\t2morz", "found('value', 'Road closed 2morz')", ["2021-03-10"]),
    ("en/time.tsv", "day:2\ttmrw", "found('value', 'Road closed tmrw')", ["2021-03-11"]),
    ("en/numbers.tsv", "number:3\tfree", "found('value', 'It shook free days ago')", ["2021-03-06"]),
    ("en/tense.tsv", "past\twill", "found('value', 'It will open on Friday')", ["2021-03-05"]),
    ("en/event_classes.tsv", "STATE\tsaid", "found('class', 'She said so')", ["STATE"]),
    ("en/hashtags.tsv", "organisation\totters", "found('text', 'wow #LeedsOtters')", []),
    ("en/headings.tsv", "dead\tperished", "other_headings('dead').count('perished')", 1),
    ("en/signals.tsv", "in\t0.5\t0.25", "Lexicon.for_language('en').signals['in']['spatial']", 0.25),
    ("en/pack.tsv", "month_first\tAsia/", "found('value', 'Closed on 4/5/2021')", ["2021-05-04"]),
    ("de/pack.tsv", "aliases\ttedesco", "post('ok', 'tedesco')['lang']", "de"),
    ("de/pack.tsv", "timezone\tAmerica/Lima", "found('value', 'Es bebte gestern', 'de')", ["2021-03-08"]),
    ("de/pack.tsv", "zones\tHZ=CET", "post('ok', created_at='2021-03-09 10:00 HZ').get('error') is None", True),
    ("en/pack.tsv", "decimal_sign\t,", "found('value', 'It took 1,500 hours')", ["PT1H30M"]),
    ("en/events/sinkhole.tsv", "dead\t_ fell in", "packs.rows('en', 'events/sinkhole.tsv')", [["dead", "_ fell in"]]),
]
POST = '{"lang": "en", "created_at": "2021-03-09T10:00:00Z", "text": "Road closed 2morz"}\n'


def write(folder, name, row):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(row + "\n")
    return folder


def run(folders, *arguments, stdin=POST):
    environment = os.environ | {"STFILTERS_PATH": os.pathsep.join(map(str, folders))}
    command = [sys.executable, "-m", "stfilters", *arguments]
    return subprocess.run(command, input=stdin, env=environment, capture_output=True, encoding="utf-8")


def spans(done, field):
    assert (done.returncode, done.stderr) == (0, "")
    return [span[field] for line in done.stdout.splitlines() for span in json.loads(line)["spans"] if field in span]


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    """What each probe gives without the edits, and with them."""
    folder = tmp_path_factory.mktemp("mine")
    for table, row, *_ in EDITS:
        write(folder, f"lang/{table}", row)
    probes = [probe for _, _, probe, _ in EDITS]
    runs = (subprocess.check_output([sys.executable, "-c", PROBES, path, *probes]) for path in ("", folder))
    return dict(zip(probes, zip(*map(json.loads, runs), strict=True), strict=True))


@pytest.mark.parametrize(("table", "row", "probe", "expected"), EDITS)
def test_a_row_takes_effect_at_once(probed, table, row, probe, expected):
    before, after = probed[probe]
    assert before != after == expected


def test_an_earlier_folder_wins_in_every_job(tmp_path):
    first = write(tmp_path / "first", "lang/en/time.tsv", "day:1\t2morz")
    second = write(tmp_path / "second", "lang/en/time.tsv", "day:5\t2morz")
    done = run([first, "", second], "tag-time", "--jobs", "2", stdin=POST * 3000)
    assert spans(done, "value") == ["2021-03-10"] * 3000


@pytest.mark.parametrize(
    ("model", "command"),
    [
        ("en/space.stf", "tag-space"),
        ("en/clusters.stf", "brown-featurize"),
        ("langid.stf", "tokenize"),
        ("gazetteer.stf", "ground"),
        ("place-ranker.stf", "ground"),
        ("credence.stf", "extract-event"),
    ],
)
def test_the_user_s_model_is_opened_in_place_of_the_shipped_one(tmp_path, model, command):
    write(tmp_path, f"models/{model}", "no model")
    done = run([tmp_path], command, stdin='{"text": "There was a strong quake in Leeds this morning"}\n')
    assert done.returncode == 1
    assert str(tmp_path / "models" / model) in done.stderr


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (None, "there is no folder"),
        ("en/time.tsv", "has neither lang/ nor models/"),
        ("lang/en/times.tsv", "times.tsv: no table has this name; use one of pack.tsv"),
        ("lang/en/time.tsv.txt", "no table has this name"),
        ("lang/en/facilities.tsv", "no table has this name"),
        ("lang/time.tsv", "a folder with a language's code"),
        ("lang/French/pack.tsv", "a folder with a language's code"),
        ("lang/fr/time.tsv", "the language fr has no pack"),
        ("models/fr/space.stf", "the language fr has no pack"),
        ("models/en/places.stf", "no model of a language has this name; use one of space.stf"),
        ("models/space.stf", "a folder with a language's code"),
        ("models/English/space.stf", "a folder with a language's code"),
    ],
)
def test_what_would_be_passed_over_ends_the_run(tmp_path, file, message):
    if file:
        write(tmp_path / "mine", file, "day:1\tdemain")
    done = run([tmp_path / "mine"], "tokenize")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("model", "saved_as", "cure"),
    [("timex", "space", "--label LOCATION --label SPATIAL_ENTITY"), ("space", "event", "--label EVENT")],
)
def test_a_tagger_under_another_s_name_is_refused(tmp_path, model, saved_as, cure):
    (tmp_path / "models/en").mkdir(parents=True)
    (tmp_path / f"models/en/{saved_as}.stf").symlink_to(packs.MODELS / f"en/{model}.stf")
    done = run([tmp_path], "annotate")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.endswith(f"train it with {cure}\n")


def test_notes_and_an_editor_s_files_may_lie_among_the_tables(tmp_path):
    for name in ("README.md", "time.tsv~", "._time.tsv"):
        write(tmp_path, f"lang/en/{name}", "anything")
    assert run([tmp_path], "tokenize").returncode == 0


def test_only_packs_py_knows_where_the_shipped_data_is():
    sources = Path(stfilters.__file__).parent.rglob("*.py")
    knowing = [path.name for path in sources if re.search(r"\b(LANG|MODELS)\b", path.read_text("utf-8"))]
    assert knowing == [Path(packs.__file__).name]


@pytest.mark.parametrize("command", ["tokenize", "annotate", "ground"])
def test_a_language_without_a_pack_is_named_once_and_the_run_goes_on(command):
    done = run([], command, "--lang", "fr", "--jobs", "2", stdin=POST * 3000)
    assert (done.returncode, done.stdout.count("\n"), done.stderr.count("\n")) == (0, 3000, 1)
    assert "the language fr has no pack (bg, de, en have one)" in done.stderr


def test_python_warns_of_a_language_without_a_pack():
    with pytest.warns(UserWarning, match="the language fr has no pack.*tag-time and tag-space find nothing"):
        stfilters.annotate(["Il pleut"], lang="fr")


@pytest.mark.parametrize("command", ["tag-space", "ground"])
def test_a_pack_without_a_model_is_named(tmp_path, command):
    write(tmp_path, "lang/fr/pack.tsv", "name\tFrench")
    assert "tag-space finds nothing" in run([tmp_path], command, "--lang", "French").stderr
    assert run([tmp_path], "tokenize", "--lang", "fr").stderr == ""


def test_a_model_of_the_user_s_own_needs_no_pack(tmp_path):
    record = {"text": "Pluie à Brest", "spans": [{"start": 8, "end": 13, "label": "LOCATION"}]}
    run([], "train", "--lang", "fr", "-o", tmp_path / "fr.stf", stdin=f"{json.dumps(record)}\n" * 20)
    done = run([], "tag-space", "--lang", "fr", "--model", tmp_path / "fr.stf", stdin='{"text": "Pluie à Brest"}\n')
    assert spans(done, "text") == ["Brest"]
