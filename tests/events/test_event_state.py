"""What makes a post the same post, and what is kept from one run to the next. All posts and events are invented."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import orjson
import pytest

from stfilters.events.grouping.assignment import Assigner
from stfilters.events.grouping.state import open_state
from stfilters.events.templates.model import open_model
from stfilters.events.templates.tracking import Tracker
from stfilters.events.training.labels import manual_examples
from stfilters.records import event_id_of, post_key


def post(identity, day_and_hour, text, event_id=None):
    stamp = f"2022-05-{day_and_hour}:00:00Z"
    return {"id": str(identity), "lang": "en", "created_at": stamp, "text": text, "event_id": event_id}


PERU = [
    post(1, "02T06", "M6.3 earthquake hits Peru"),
    post(2, "02T09", "Peru earthquake: 3 people killed"),
    post(3, "04T09", "Peru earthquake death toll rises to 21"),
]
LATER = [post(n, f"20T1{n}", "M4.9 earthquake hits Turkey") for n in (4, 5, 6)]


@pytest.fixture(scope="module")
def model():
    return open_model()


@pytest.fixture
def run(annotated, model, tmp_path):
    """One run of a command with the test's state file. Returns what it writes."""

    def run(posts, command="extract-event"):
        with open_state(tmp_path / "state", model.schema, command, endless=False, warn=pytest.fail) as state:
            if command == "group-events":
                return list(Assigner(model.schema, state=state).assign(annotated(*posts)))
            return [found for batch in Tracker(model, state=state).follow([annotated(*posts)]) for found in batch]

    return run


def test_a_post_is_its_id_and_its_text():
    one = PERU[0]
    assert post_key(one) == post_key(one | {"lang": "de"}) == 5_434_084_770_764_642_156  # State files hold it.
    assert len({post_key(one), post_key(one | {"id": "2"}), post_key(one | {"text": "Lunch"})}) == 3


@pytest.mark.parametrize("missing", ["NA", "nan", " null ", "", None, float("nan")])
def test_a_missing_value_is_no_event(missing):
    assert event_id_of({"event_id": missing}) is None


def test_posts_that_were_annotated_with_a_missing_event_are_grouped(annotated, templates):
    records = [record | {"event_id": "NA"} for record in annotated(PERU[0], LATER[0])]
    assert [found["slots"]["country"] for found in templates(records)] == ["Peru", "Turkey"]


@pytest.mark.parametrize("command", ["extract-event", "group-events"])
def test_two_tables_that_number_their_rows_alike_hold_different_posts(run, command):
    peru = run(PERU[:2], command)[0]["event_id"]
    found = run([post(1, "03T07", "Rain all day"), post(2, "03T08", "M5.5 earthquake hits Nepal")], command)
    *others, nepal = (record["event_id"] for record in found)
    assert "nepal" in nepal
    assert not any(others)
    assert run(PERU[:1], command)[0]["event_id"] == peru


def test_a_post_does_not_replace_another_with_its_id(run):
    run([post(1, "02T06", "M6.3 earthquake hits Peru", "e"), post(1, "02T09", "3 people killed", "e")])
    [found] = run([post(1, "02T11", "12 people injured", "e")])
    assert found["slots"].items() >= {"magnitude": 6.3, "dead": 3, "injured": 12}.items()


def test_posts_with_one_id_time_and_place_can_found_two_events(annotated, templates):
    records = annotated(post(1, "02T06", "M6.9 earthquake hits Peru"), post(1, "02T06", "M3.0 earthquake hits Peru"))
    assert sorted(found["slots"]["magnitude"] for found in templates(records)) == [3, 6.9]
    assert templates(records) == templates(records[::-1])


@pytest.mark.parametrize("event_id", [None, "e"])
def test_labelled_posts_that_share_an_id_keep_their_own_labels(annotated, model, event_id):
    records = annotated(post(1, "02T06", "3 killed", event_id), post(1, "02T06", "9 injured", event_id))
    for record, slot in zip(records, ("dead", "injured"), strict=True):
        record["spans"] = [{"start": 0, "end": 1, "label": slot}]
    examples = manual_examples(records, model.schema)
    assert {example.post.words[1]: example.labels[0][2] for example in examples} == {
        "killed": "dead",
        "injured": "injured",
    }


def test_a_stray_that_is_read_many_times_is_still_a_stray(template):
    stray = post(0, "01T06", "I dreamt of an earthquake", "e")
    reports = [post(n, "20T06", "earthquake!", "e") for n in range(1, 10)]
    assert template(*[stray] * 5, *reports)["slots"] == {"date": "2022-05-20"}


@pytest.mark.parametrize("event_id", [None, "lima"])
@pytest.mark.parametrize("again", [slice(0, 2), slice(1, 2)])
def test_a_closed_event_is_not_rolled_back_by_its_old_posts(run, event_id, again):
    posts = [one | {"event_id": event_id} for one in PERU]
    [final] = run(posts)
    assert [found["slots"]["country"] for found in run(LATER)] == ["Turkey"]
    assert run(posts[again]) == run(posts[again]) == [final]
    assert final["slots"]["dead"] == 21


def test_nor_is_it_in_a_stream_that_is_followed(annotated, model):
    batches = [annotated(*posts) for posts in (PERU, LATER, PERU[:2], PERU[1:2])]
    written = [found for batch in Tracker(model).follow(batches) for found in batch]
    assert [found["slots"].get("dead") for found in written] == [21, None]


def test_the_posts_of_a_closed_event_keep_its_id_but_leave_no_text(run, tmp_path):
    event_id = run(PERU, "group-events")[0]["event_id"]
    run(LATER, "group-events")
    assert "Peru earthquake" not in (tmp_path / "state").read_text()
    assert [record["event_id"] for record in run(PERU[1:], "group-events")] == [event_id] * 2


def test_a_new_post_that_names_a_closed_event_adds_to_it(run):
    [before] = run([one | {"event_id": "lima"} for one in PERU])
    run(LATER)
    [after] = run([post(7, "20T18", "Peru earthquake: 80 people injured", "lima")])
    assert after["slots"] == before["slots"] | {"injured": 80}
    assert run([PERU[1] | {"event_id": "lima"}]) == [after]


@pytest.mark.parametrize("name", ["state.gz", "state.zst"])
def test_a_state_that_is_compressed_for_its_name_is_read_back(model, tmp_path, name):
    shutil.copy(Path(__file__).with_name("state-version-1.jsonl"), tmp_path / name)
    for _ in range(2):
        with open_state(tmp_path / name, model.schema, "extract-event", endless=False, warn=pytest.fail) as state:
            assert len(state.resumed) == 3


def test_a_state_file_of_version_1_opens_whole(run, tmp_path):
    shutil.copy(Path(__file__).with_name("state-version-1.jsonl"), tmp_path / "state")
    crete, peru = run([PERU[2], post(4, "04T10", "2 people injured", "crete")])
    assert crete["slots"].items() >= {"country": "Greece", "magnitude": 5.2, "injured": 2}.items()
    assert peru["event_id"] == "earthquake-20220502-peru-d3bf6c"
    assert (peru["slots"]["magnitude"], peru["slots"]["dead"]) == (6.3, 21)
    assert [rival["value"] for rival in peru["evidence"]["dead"]["alternatives"]] == [3]
    assert run(PERU[:1]) == [peru]


@pytest.mark.parametrize("command", ["extract-event", "group-events"])
def test_a_quiet_stream_is_saved_by_the_clock(tmp_path, command):
    hurried = "from stfilters.events.grouping import state; state._SAVE_EVERY = 0.2; import stfilters.__main__"
    path = tmp_path / "state"
    arguments = [sys.executable, "-c", hurried, command, "--follow", "--state", path]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(orjson.dumps(PERU[0]) + b"\n")
        process.stdin.flush()
        assert process.stdout.readline()
        deadline = time.monotonic() + 20
        while PERU[0]["text"] not in path.read_text() and time.monotonic() < deadline:
            time.sleep(0.05)
        process.kill()
    assert PERU[0]["text"] in path.read_text()


@pytest.mark.parametrize(
    "arguments", ["group-events", "extract-event --state state", "report -o page.html", "convert --to geojson"]
)
def test_a_line_that_is_nested_too_deeply_is_rejected_and_the_rest_is_processed(tmp_path, arguments):
    deep = orjson.dumps(LATER[0])[:-1] + b',"thread":' + b"[" * 400 + b"]" * 400 + b"}\n"
    done = subprocess.run(
        [sys.executable, "-m", "stfilters", *arguments.split()],
        input=deep + orjson.dumps(PERU[0]),
        capture_output=True,
        cwd=tmp_path,
    )
    assert done.returncode == 3
    assert b"line 1: JSON that is nested too deeply" in done.stderr
    assert b"M6.3" in done.stdout + b"".join(path.read_bytes() for path in tmp_path.iterdir())


@pytest.mark.parametrize("depth", [251, 400])
def test_so_is_a_template(tmp_path, depth):
    deep = b'{"event_id":"e","slots":{"dead":' + b"[" * depth + b"]" * depth + b"}}"
    arguments = [sys.executable, "-m", "stfilters", "report", "-o", tmp_path / "page.html"]
    done = subprocess.run(arguments, input=deep, capture_output=True)
    assert (done.returncode, b"nested too deeply" in done.stderr) == (3, True)
