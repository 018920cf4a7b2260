import json
import subprocess
import sys

import pytest

KB = [{"event_id": "a", "slots": {"magnitude": 5.0, "city": "Pernik"}}]
TEXT = "Quake near Pernik station"
GOLD = [{"id": 1, "text": TEXT, "spans": [{"start": 11, "end": 25, "label": "SPATIAL_ENTITY", "kind": "stop"}]}]
TAGGED = [{"id": "1", "text": TEXT, "spans": [{"start": 11, "end": 25, "label": "LOCATION"}]}]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def score(tmp_path):
    def run(gold, predicted, *options):
        (tmp_path / "gold.jsonl").write_text(lines(gold))
        command = [sys.executable, "-m", "stfilters", "score", "--gold", str(tmp_path / "gold.jsonl"), *options]
        return subprocess.run(command, input=lines(predicted), capture_output=True, text=True)

    return run


def test_a_knowledge_base_is_scored_with_the_schema_that_fits_and_the_gazetteer(score):
    result = score(KB, [{"event_id": "a", "slots": {"magnitude": 4.5, "city": "Batanovtsi"}}])
    scores = json.loads(result.stdout)
    assert (scores["kind"], scores["strict"]["f1"], scores["lenient"]["f1"]) == ("templates", 0, 95)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_table(score):
    assert score(KB, [{"event_id": "a", "slots": {"magnitude": 4.5}}], "--table").stdout.splitlines() == [
        "                               ------ strict -------  ------ lenient ------",
        "slot           gold predicted        P      R     F1        P      R     F1",
        "city              1         0      0.0    0.0    0.0      0.0    0.0    0.0",
        "magnitude         1         1      0.0    0.0    0.0     90.0   90.0   90.0",
        "all               2         1      0.0    0.0    0.0     90.0   45.0   60.0",
        "",
        "records: paired 1, only gold 0, only predicted 0",
    ]


def test_span_options(score):
    assert json.loads(score(GOLD, TAGGED).stdout)["strict"]["f1"] == 0
    assert json.loads(score(GOLD, TAGGED, "--merge", "SPATIAL_ENTITY=LOCATION").stdout)["strict"]["f1"] == 100
    assert json.loads(score(GOLD, TAGGED, "--ignore", "kind=stop").stdout)["predicted"] == 0
    assert score(GOLD, TAGGED, "--merge", "LOCATION").returncode == 2


def test_no_predictions_score_zero_with_a_warning(score):
    result = score(KB, [])
    assert (result.returncode, json.loads(result.stdout)["lenient"]["recall"]) == (0, 0)
    assert "no input record has the id" in result.stderr


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        (KB, TAGGED, "run extract-event before score"),
        ([], TAGGED, "it is empty"),
        ([{"id": "1", "text": TEXT}], TAGGED, "its first record has id, text"),
        ([{"event_id": "a", "slots": [5.0]}], KB, "event a: `slots` must be an object"),
    ],
)
def test_files_that_cannot_be_compared_are_refused(score, gold, predicted, message):
    result = score(gold, predicted)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_slot_that_the_gold_never_has_is_scored_only_on_request(score):
    found = [{"event_id": "a", "slots": {"magnitude": 5, "displaced": 300}}]
    scores = json.loads(score(KB, found).stdout)
    assert (scores["strict"]["precision"], scores["unscored_slots"]) == (100, {"displaced": 1})
    assert json.loads(score(KB, found, "--labels", "magnitude,displaced").stdout)["strict"]["precision"] == 50


@pytest.mark.parametrize(
    "values", [{"slots": {"fatalities": 9, "site": "Pernik"}}, {"Fatalities": 9, "Site": "Pernik"}]
)
def test_a_knowledge_base_of_crashes_keeps_its_schema_among_templates_of_other_kinds(score, values):
    quake = dict.fromkeys(("magnitude", "depth", "aftershocks", "foreshocks", "duration"), 5)
    found = [{"event_id": "a", "slots": {"dead": 9, "site": "Batanovtsi"}}, {"event_id": "b", "slots": quake}]
    scores = json.loads(score([{"event_id": "a", **values}], found).stdout)
    assert (scores["lenient"]["f1"], scores["exact_tolls"]) == (100, {"dead": 100})


@pytest.mark.parametrize(
    ("gold", "kind"),
    [
        ({"id": 1, "event_id": "a"}, "groups"),
        ({"id": 1, "text": TEXT, "event_id": "a"}, "groups"),
        ({"id": 1, "text": TEXT, "disaster": True}, "reports"),
        ({"id": 1, "event_id": "a", "magnitude": 5}, "templates"),
        ({"event_id": "a", "kinds": [], "begins": ["2021-03-09"] * 2, "points": [[0, 0]], "km": 1}, "incidents"),
    ],
)
def test_the_gold_tells_the_kind(score, gold, kind):
    result = score([gold], [{"id": 1, "event_id": "a", "event_kind": "fire", "slots": {}}])
    assert (result.returncode, json.loads(result.stdout)["kind"]) == (0, kind)
