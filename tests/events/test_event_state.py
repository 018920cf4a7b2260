"""What makes a post the same post, and what is kept from one run to the next. All posts and events are invented."""

import gzip
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import orjson
import pytest

from stfilters.errors import StfiltersError
from stfilters.events import confidence, grouping, merging, store
from stfilters.events.incident import Incident
from stfilters.events.schema import load_schema
from stfilters.events.tracking import open_tracker, wanted_by
from stfilters.events.training import manual_examples
from stfilters.records import event_id_of, is_withdrawn, post_key

VERSION_1 = Path(__file__).with_name("state-version-1.jsonl")
AVALANCHE = Path(__file__).parents[2] / "examples/avalanche.toml"


def post(identity, day_and_hour, text, event_id=None):
    stamp = f"2022-05-{day_and_hour}:00:00Z"
    return {"id": str(identity), "lang": "en", "created_at": stamp, "text": text, "event_id": event_id}


PERU = [
    post(1, "02T06", "M6.3 earthquake hits Peru"),
    post(2, "02T09", "Peru earthquake: 3 people killed"),
    post(3, "04T09", "Peru earthquake death toll rises to 21"),
]
LATER = [post(n, f"20T1{n}", "M4.9 earthquake hits Turkey") for n in (4, 5, 6)]
MIXED = [
    post(10, "02T05", "EARTHQUAKE!!"),
    *PERU[:2],
    post(11, "02T10", "RT @ana: Peru earthquake: 3 people killed"),
    post(12, "02T11", "Floods in Dhaka kill 8 people #DhakaDeluge"),
    post(13, "02T12", "Stay safe, all #DhakaDeluge"),
    post(14, "03T01", "Hurricane kills 40 people in Cuba. Magnitude 6.9 earthquake hits Alaska"),
    PERU[2],
    *LATER,
]


@pytest.fixture
def run(annotated, tmp_path):
    """One run of a command with the test's state file. Returns what it writes."""

    def run(posts, command="extract-event", schema=None):
        with open_tracker(wanted_by(schema), tmp_path / "state", pytest.fail) as tracker:
            batches = [annotated(*posts)]
            found = list(tracker.assign(batches, True) if command == "group-events" else tracker.extract(batches))
            tracker.commit()
        return found

    return run


@pytest.fixture
def follow(annotated):
    """What --follow writes for these batches of posts."""

    def follow(*batches):
        with open_tracker() as tracker:
            return [*(found for posts in batches for found in tracker.follow(annotated(*posts))), *tracker.finish()]

    return follow


def current(lines):
    last = {line["event_id"]: line for line in lines}
    return [last[event_id] for event_id in sorted(last) if not is_withdrawn(last[event_id])]


def rows(path, table):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(f"select count(*) from {table}").fetchone()[0]


@contextmanager
def following(state, first, *options, command="extract-event"):
    """A live process that has been given one post."""
    arguments = [sys.executable, "-m", "stfilters", command, "--follow", "--state", state, *options]
    with subprocess.Popen(arguments, **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)) as process:
        try:
            process.stdin.write(orjson.dumps(first) + b"\n")
            process.stdin.flush()
            yield process
        finally:
            process.kill()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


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
def test_labelled_posts_that_share_an_id_keep_their_own_labels(annotated, event_id):
    records = annotated(post(1, "02T06", "3 killed", event_id), post(1, "02T06", "9 injured", event_id))
    for record, slot in zip(records, ("dead", "injured"), strict=True):
        record["spans"] = [{"start": 0, "end": 1, "label": slot}]
    examples = manual_examples(records, load_schema("earthquake"))
    assert {example.post.words[1]: example.labels[0][2] for example in examples} == {
        "killed": "dead",
        "injured": "injured",
    }


def test_a_stray_that_is_read_many_times_is_still_a_stray(template):
    stray = post(0, "01T06", "I dreamt of an earthquake", "e")
    reports = [post(n, "20T06", "earthquake" + "!" * n, "e") for n in range(1, 10)]
    assert template(*[stray] * 5, *reports)["slots"] == {"date": "2022-05-20"}


@pytest.mark.parametrize("event_id", [None, "lima"])
@pytest.mark.parametrize("again", [slice(0, 2), slice(1, 2)])
def test_a_closed_event_is_not_rolled_back_by_its_old_posts(run, event_id, again):
    posts = [one | {"event_id": event_id} for one in PERU]
    [final] = run(posts)
    assert [found["slots"]["country"] for found in run(LATER)] == ["Turkey"]
    assert run(posts[again]) == run(posts[again]) == [final]
    assert final["slots"]["dead"] == 21


def test_nor_is_it_in_a_stream_that_is_followed(follow):
    assert follow(PERU, LATER, PERU[:2], PERU[1:2]) == follow(PERU, LATER)


def test_the_posts_of_a_closed_event_keep_its_id(run):
    event_id = run(PERU, "group-events")[0]["event_id"]
    run(LATER, "group-events")
    assert [record["event_id"] for record in run(PERU[1:], "group-events")] == [event_id] * 2


def test_a_new_post_that_names_a_closed_event_adds_to_it(run):
    [before] = run([one | {"event_id": "lima"} for one in PERU])
    run(LATER)
    [after] = run([post(7, "20T18", "Peru earthquake: 80 people injured", "lima")])
    assert after["slots"] == before["slots"] | {"injured": 80}
    assert run([PERU[1] | {"event_id": "lima"}]) == [after]


@pytest.mark.parametrize("size", [1, 3, 6])
def test_runs_in_pieces_give_the_incidents_of_one_run(run, annotated, templates, size):
    written = [found for start in range(0, len(MIXED), size) for found in run(MIXED[start : start + size])]
    assert current(written) == templates(annotated(*MIXED), schema=None)


def take_one_for_another(monkeypatch, small, large, while_it_has):
    def same_as(incident, report, others, *_):
        is_small = small in incident.id and incident.witnesses <= while_it_has
        return next((other for other in others if is_small and large in other.id), None)

    monkeypatch.setattr(merging, "same_as", same_as)


def test_a_merge_at_the_end_of_a_run_is_undone_if_later_posts_tell_against_it(run, annotated, templates, monkeypatch):
    take_one_for_another(monkeypatch, "turkey", "peru", while_it_has=1)
    posts = [*PERU, post(4, "04T10", "M4.9 earthquake hits Turkey"), post(5, "04T11", "Turkey quake: 2 injured")]
    [merged] = run(posts[:4])
    parted = run(posts[4:])
    assert (merged["post_count"], [found["post_count"] for found in parted]) == (4, [3, 2])
    assert parted == templates(annotated(*posts), schema=None)


def test_it_holds_in_a_run_that_has_posts_only_for_the_larger_and_for_good_once_it_is_due(run, monkeypatch, tmp_path):
    take_one_for_another(monkeypatch, "turkey", "peru", while_it_has=1)
    run([*PERU, post(4, "04T10", "M4.9 earthquake hits Turkey")])
    for number, time_of_post in ((5, "04T11"), (6, "04T20")):
        [found] = run([post(number, time_of_post, f"Peru earthquake: {number}0 people injured")])
        assert found["post_count"] == number
    assert rows(tmp_path / "state", "incidents where merged_into is not null") == 1


def test_a_report_that_waits_for_its_incident_keeps_its_claims_between_runs(run, annotated, templates, monkeypatch):
    monkeypatch.setattr(grouping, "can_found", lambda report: bool(report.places))
    posts = [post(1, "02T05", "M6.3 earthquake 5 min ago, 2 injured"), post(2, "02T06", "Earthquake hits Peru")]
    assert run(posts[:1]) == []
    [found] = run(posts[1:])
    assert ([found], found["slots"]["injured"]) == (templates(annotated(*posts)), 2)


def test_a_post_with_no_time_joins_the_only_dated_incident_that_fits(annotated, templates):
    texts = "Peru earthquake: 80 people injured", f"RT @ana: {PERU[0]['text']}", "M5.5 earthquake hits Nepal"
    undated = [post(10 + n, "", text) | {"created_at": None} for n, text in enumerate(texts)]
    peru, nepal = templates(annotated(*undated, *PERU))
    assert (peru["post_count"], peru["slots"]["injured"], peru["slots"]["date"]) == (5, 80, "2022-05-02")
    assert ("-undated-" in nepal["event_id"], nepal["first_post_at"], "date" in nepal["slots"]) == (True, None, False)
    second = post(9, "29T10", "M5.0 earthquake hits Peru")
    assert len(templates(annotated(undated[0], *PERU, second), min_confidence=0)) == 3


def test_dumps_may_overlap_and_a_run_may_be_repeated(run, annotated, templates):
    first, second = run(MIXED[:7]), run(MIXED[2:])
    assert current(first + second) == templates(annotated(*MIXED), schema=None)
    assert run(MIXED[2:]) == second


def test_a_post_that_joined_nothing_gets_no_second_try(run):
    posts = [
        post(1, "02T10", "Stay safe, all #DhakaDeluge"),
        *MIXED[4:5],
        post(2, "02T12", "Dhaka floods #DhakaDeluge"),
    ]
    assert run(posts) == run(posts)


def test_incidents_that_wait_on_disk_come_back_the_same(annotated, templates, monkeypatch):
    expected = templates(annotated(*MIXED), schema=None)
    monkeypatch.setattr(store, "_ROOM", 0)
    assert templates(annotated(*MIXED), schema=None) == expected


def test_a_run_reads_only_the_incidents_that_its_posts_meet(run, monkeypatch):
    run([post(n, "02T06", f"{n} people killed", f"e{n}") for n in range(2, 50)])
    loaded, load = [], Incident.load
    monkeypatch.setattr(Incident, "load", lambda stored: loaded.append(stored["id"]) or load(stored))
    [found] = run([post(99, "02T09", "12 people injured", "e7")])
    assert (loaded, found["slots"]["dead"]) == (["e7"], 7)


def test_what_only_tells_copies_and_repeats_is_forgotten_after_a_month(run, tmp_path):
    run([*PERU, post(9, "04T10", "Lunch #KaleidoFest")])
    assert (rows(tmp_path / "state", "wordings"), rows(tmp_path / "state", "passed")) == (3, 1)
    run([post(8, "04T10", "Tea #KaleidoFest") | {"created_at": "2999-01-01T00:00:00Z"}])
    assert rows(tmp_path / "state", "wordings") == 3
    run([LATER[0] | {"created_at": "2022-07-01T00:00:00Z"}])
    assert (rows(tmp_path / "state", "wordings"), rows(tmp_path / "state", "passed")) == (1, 1)
    assert run(PERU[:2])[0]["slots"]["dead"] == 21


def test_following_writes_each_change_of_a_file_and_ends_as_one_run_does(follow, annotated, templates):
    assert [found["slots"].get("dead") for found in follow(PERU)] == [None, 3, 21]
    assert current(follow(MIXED)) == current(follow(*zip(MIXED))) == templates(annotated(*MIXED), schema=None)


def test_one_post_with_a_wrong_date_closes_no_event(follow):
    wrong = LATER[0] | {"created_at": "2031-03-09T22:00:00Z", "event_id": "other"}
    *_, last = follow(PERU[:1], [wrong], PERU[1:2])
    assert (last["slots"]["magnitude"], last["slots"]["dead"]) == (6.3, 3)


def test_an_incident_that_was_written_and_is_then_merged_is_taken_back_also_in_a_rerun(run, monkeypatch):
    peru, turkey = (found["event_id"] for found in run([*PERU, post(4, "04T10", "M4.9 earthquake hits Turkey")]))
    monkeypatch.setattr(
        merging,
        "same_as",
        lambda small, report, others, *_: next((o for o in others if o.id == peru != small.id), None),
    )
    news = [post(5, "04T20", "Peru earthquake: 80 people injured")]
    merged, taken_back = written = run(news)
    assert (merged["event_id"], merged["post_count"]) == (peru, 5)
    assert taken_back == {"event_id": turkey, "merged_into": peru, "slots": {}, "evidence": {}}
    assert run(news) == written


def test_so_is_one_that_comes_into_doubt_until_it_is_believed_again(run, monkeypatch):
    [first] = run(PERU[:1])
    with monkeypatch.context() as patch:
        patch.setattr(confidence, "confidence", lambda *_: 0.1)
        assert run(PERU[1:2]) == [{"event_id": first["event_id"], "withdrawn": True, "slots": {}, "evidence": {}}]
    assert [found["post_count"] for found in run(PERU[1:])] == [3]


@pytest.mark.parametrize("content", [b"x", b"my notes\n" * 50, orjson.dumps(PERU[0]), None])
def test_a_file_that_is_no_state_is_left_alone(run, tmp_path, content):
    if content:
        (tmp_path / "state").write_bytes(content)
    else:
        with closing(sqlite3.connect(tmp_path / "state")) as database:
            database.execute("create table posts (text)")
    before = (tmp_path / "state").read_bytes()
    with pytest.raises(StfiltersError, match="no state file"):
        run(PERU)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize("version", [1, 2])
def test_so_is_one_that_was_cut_off(run, tmp_path, version):
    run(PERU)
    cut = (VERSION_1 if version == 1 else tmp_path / "state").read_bytes()[:700]
    (tmp_path / "state").write_bytes(cut)
    with pytest.raises(StfiltersError, match="is damaged"):
        run(PERU)
    assert (tmp_path / "state").read_bytes() == cut


@pytest.mark.parametrize("version", [1, 2])
def test_a_state_with_a_kind_of_ones_own_asks_for_its_schema(run, tmp_path, version):
    if version == 1:
        (tmp_path / "state").write_bytes(VERSION_1.read_bytes().replace(b'"earthquake"}', b'"avalanche"}', 1))
    else:
        run([], schema=AVALANCHE)
    for number in (1, 2):
        with pytest.raises(StfiltersError, match="your own kind avalanche; give its --schema"):
            run(PERU)
        [found] = run([post(number, "02T06", "Avalanche near Innsbruck kills 2")], schema=AVALANCHE)
        assert found["post_count"] == number


def test_a_version_1_file_of_the_grouper_keeps_its_ids(run, tmp_path):
    header, _, *grouped = VERSION_1.read_bytes().splitlines(keepends=True)
    (tmp_path / "state").write_bytes(b"".join([header.replace(b"extract-event", b"group-events"), *grouped]))
    assert {record["event_id"] for record in run(PERU, "group-events")} == {"earthquake-20220502-peru-d3bf6c"}


def test_a_version_1_file_whose_events_have_all_closed_opens_empty(run, tmp_path, annotated, templates):
    (tmp_path / "state").write_bytes(VERSION_1.read_bytes().splitlines(keepends=True)[0])
    assert run(PERU) == templates(annotated(*PERU))


def test_a_state_file_of_version_1_opens_whole(run, tmp_path):
    shutil.copy(VERSION_1, tmp_path / "state")
    crete, peru = run([PERU[2], post(4, "04T10", "2 people injured", "crete")])
    assert crete["slots"].items() >= {"country": "Greece", "magnitude": 5.2, "injured": 2}.items()
    assert peru["event_id"] == "earthquake-20220502-peru-d3bf6c"
    assert (peru["slots"]["magnitude"], peru["slots"]["dead"]) == (6.3, 21)
    assert [rival["value"] for rival in peru["evidence"]["dead"]["alternatives"]] == [3]
    assert run(PERU[:1]) == [peru]


@pytest.mark.parametrize("command", ["extract-event", "group-events"])
def test_a_live_post_is_answered_and_saved_at_once_so_that_a_kill_loses_nothing(run, tmp_path, command):
    with following(tmp_path / "state", PERU[0], command=command) as process:
        event_id = orjson.loads(process.stdout.readline())["event_id"]
        wait_for(lambda: rows(tmp_path / "state", "posts"))
    [found] = run(PERU[1:2])
    assert (found["event_id"], found["slots"]["magnitude"], found["slots"]["dead"]) == (event_id, 6.3, 3)


def test_a_kill_in_the_midst_of_a_run_leaves_the_state_as_it_was(run, tmp_path, annotated, templates):
    first = run(MIXED[:4])
    killing = """if True:
        import os, stfilters.events.store as store
        def commit(self):
            self._execute("pragma cache_size = 1")  # so that changed pages reach the file
            self._write()
            os.kill(os.getpid(), 9)
        store.Store.commit = commit
        import stfilters.__main__"""
    arguments = [sys.executable, "-c", killing, "extract-event", "--state", tmp_path / "state"]
    done = subprocess.run(arguments, input=b"\n".join(map(orjson.dumps, MIXED[4:])), capture_output=True)
    assert (done.returncode, (tmp_path / "state-journal").exists()) == (-signal.SIGKILL, True)
    again = run(MIXED[4:])
    assert again == list(map(orjson.loads, done.stdout.splitlines()))
    assert current(first + again) == templates(annotated(*MIXED), schema=None)


def test_a_followed_file_holds_all_that_is_committed_when_the_run_is_killed(tmp_path):
    output = tmp_path / "events.jsonl"
    with following(tmp_path / "state", PERU[0], "-o", output):
        wait_for(lambda: output.exists() and rows(tmp_path / "state", "posts"))
    assert orjson.loads(output.read_bytes())["slots"]["magnitude"] == 6.3


@pytest.mark.parametrize("name", ["events.jsonl.gz", "events.csv"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_file_that_must_be_closed_is_committed_with_the_state_or_not_at_all(tmp_path, name, number):
    output = tmp_path / name
    with following(tmp_path / "state", PERU[0], "-o", output) as process:
        process.stdin.write(b"{broken\n")  # Its warning comes once the post before it has been answered.
        process.stdin.flush()
        assert b"line 2" in process.stderr.readline()
        process.send_signal(number)
        assert process.wait() == -number
    assert output.exists() == rows(tmp_path / "state", "posts") == (number == signal.SIGTERM)
    if output.exists():
        assert b"6.3" in (gzip.decompress if name.endswith(".gz") else bytes)(output.read_bytes())


def test_nothing_is_committed_if_the_output_cannot_be_finished(tmp_path):
    failing = """if True:
        import pathlib
        def full(*_):
            raise OSError(28, "No space left on device")
        pathlib.Path.replace = full
        import stfilters.__main__"""
    arguments = [sys.executable, "-c", failing, "extract-event", "--state", "state", "-o", "events.jsonl"]
    done = subprocess.run(arguments, input=orjson.dumps(PERU[0]), capture_output=True, cwd=tmp_path)
    assert (done.returncode, b"No space" in done.stderr, rows(tmp_path / "state", "posts")) == (1, True, 0)


def test_runs_that_share_a_state_take_turns_and_lose_no_post(tmp_path):
    with following(tmp_path / "state", PERU[0]) as first:
        first.stdout.readline()
        with following(tmp_path / "state", PERU[1]) as second:
            assert b"another run is using" in second.stderr.readline()
            first.stdin.close()
            slots = orjson.loads(second.stdout.readline())["slots"]
    assert (slots["magnitude"], slots["dead"]) == (6.3, 3)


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
    assert b"M6.3" in done.stdout + b"".join(path.read_bytes() for path in tmp_path.glob("*.html"))


@pytest.mark.parametrize("depth", [251, 400])
def test_so_is_a_template(tmp_path, depth):
    deep = b'{"event_id":"e","slots":{"dead":' + b"[" * depth + b"]" * depth + b"}}"
    arguments = [sys.executable, "-m", "stfilters", "report", "-o", tmp_path / "page.html"]
    done = subprocess.run(arguments, input=deep, capture_output=True)
    assert (done.returncode, b"nested too deeply" in done.stderr) == (3, True)
