import random
import subprocess
import sys
from unittest import mock

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stfilters.events import spool
from stfilters.events.grouping import linking
from stfilters.events.grouping.assignment import Assigner
from stfilters.events.grouping.intake import Intake
from stfilters.events.grouping.linking import Linker
from stfilters.events.grouping.reports import report_of
from stfilters.events.knowledge_base import read_facts
from stfilters.events.schema import load_schema
from stfilters.events.templates.model import open_model
from stfilters.events.templates.tracking import Tracker

EARTHQUAKE = load_schema("earthquake")
# When each post was written, its text, and the event that it reports.
STREAM = [
    ("09T21:15", "EARTHQUAKE!!", "chile"),
    ("09T21:20", "M6.8 earthquake hits Chile at 21:14 UTC", "chile"),
    ("09T21:21", "Lovely dinner in Chile tonight", None),
    ("09T21:40", "The result is a political earthquake in Chile", None),
    ("09T22:00", "M5.1 earthquake strikes Japan", "japan"),
    ("09T23:10", "M5.4 earthquake hits Chile 5 min ago", "aftershock"),
    ("10T08:00", "Chile quake: 4 people killed", "chile"),
    ("10T09:00", "San Jose Earthquakes win again", None),
    ("11T08:00", "Chile earthquake death toll rises to 9", "chile"),
    ("29T08:00", "M6.7 earthquake hits Chile", "later"),
]
POSTS = [
    {"id": str(n), "lang": "en", "text": text, "created_at": f"2021-03-{at}:00Z"}
    for n, (at, text, _) in enumerate(STREAM)
]
KB = [{"event_id": "k", "slots": {"date": "2021-03-09", "time": "21:14:08", "country": "Chile", "magnitude": 6.8}}]


@pytest.fixture(scope="module")
def records(annotated):
    return annotated(*POSTS, event_id=None)


def assigned(records, linker=None):
    return list(Assigner(EARTHQUAKE, linker).assign(orjson.loads(orjson.dumps(records))))


def test_posts_are_grouped_by_place_time_and_size(records):
    found = [record["event_id"] for record in assigned(records)]
    names = {None: None} | {event_id: name for event_id, (*_, name) in zip(found, STREAM, strict=True) if event_id}
    assert [names[event_id] for event_id in found] == [name for *_, name in STREAM]
    assert len(names) == 5
    assert found[1].startswith("earthquake-20210309-chile-")


@settings(derandomize=True, deadline=None, max_examples=20)
@given(order=st.permutations(range(len(POSTS))))
def test_any_order_gives_the_same_ids(records, order):
    expected = assigned(records)
    assert assigned([records[at] for at in order]) == [expected[at] for at in order]


def test_records_that_wait_on_disk_come_back_the_same(records, monkeypatch):
    expected = assigned(records)
    monkeypatch.setattr(spool, "_RECORD_BYTES_IN_MEMORY", 1)
    assert assigned(records) == expected


def test_grouping_twice_changes_nothing(records):
    assert assigned(assigned(records)) == assigned(records)


@pytest.mark.parametrize(
    "text",
    [
        "Earthquake drill in Chile today",
        "Her speech hit Chile like an earthquake",
        "an earthquake in Italian politics",
        "Scientists warn a magnitude 9 earthquake could hit Seattle",
        "Remembering the 1906 earthquake in San Francisco, magnitude 7.9",
    ],
)
def test_figures_of_speech_report_no_event(annotated, text):
    assert assigned(annotated(text))[0]["event_id"] is None


@pytest.mark.parametrize(("cut", "linked", "aside"), [(False, ["1", "6", "8"], ["5"]), (True, ["1"], ["5", "6", "8"])])
def test_linking_to_a_knowledge_base_sets_aftershocks_aside(records, cut, linked, aside):
    found = assigned(records, Linker(read_facts(KB, EARTHQUAKE), EARTHQUAKE, cut))
    assert [record["id"] for record in found if record["event_id"] == "k"] == linked
    assert [record["id"] for record in found if record.get("aftershock_of") == "k"] == aside


def test_the_wording_tells_an_aftershock_and_a_stray_time_does_not(annotated):
    posts = annotated("Strong aftershock hits Chile", "Chile quake: the president spoke at 21:45 UTC")
    found = assigned(posts, Linker(read_facts(KB, EARTHQUAKE), EARTHQUAKE))
    assert [(record["event_id"], record.get("aftershock_of")) for record in found] == [(None, "k"), ("k", None)]


def crowded_day(size):
    """A knowledge base of so many events on one day, all in one country."""
    draw, events = random.Random(size), []
    for number in range(size):
        slots = {"date": "2021-03-09", "country": "Chile", "city": draw.choice(["Santiago", "Iquique", "Arica"])}
        clock = f"{draw.randrange(24):02}:{draw.randrange(60):02}:00"
        optional = {"time": clock, "magnitude": draw.uniform(2, 8)}
        slots |= {name: value for name, value in optional.items() if draw.random() < 0.8}
        events.append({"event_id": f"k{number}", "slots": slots})
    return read_facts(events, EARTHQUAKE)


@pytest.fixture(scope="module")
def varied_reports(annotated):
    texts = [
        f"{size} {word} hits {place} {time}"
        for size in ("A", "M3.1", "M6.8", "M9.5")
        for word in ("earthquake", "aftershock")
        for place in ("Chile", "Iquique")
        for time in ("", "at 08:41 UTC", "at 21:14 UTC")
    ]
    intake = Intake(EARTHQUAKE)
    reports = [report_of(record, intake.post(record), EARTHQUAKE) for record in annotated(*texts)]
    placed = [report for report in reports if report.sites]
    assert len(placed) > len(texts) / 2
    return placed


def test_the_search_finds_the_event_that_trying_all_would(varied_reports):
    events = crowded_day(150)
    linker = Linker(events, EARTHQUAKE)
    known = [linking._Known(*event, EARTHQUAKE) for event in events.items()]
    for report, link in zip(varied_reports, linker.link(varied_reports), strict=True):
        best = max(
            linker._fit(one, one.sizes, report, closeness=events[one.id]["city"][0] == report.sites[0].name)
            for one in known
            if one.start <= report.time <= one.end
        )
        assert link == (best.event_id, not best.same)


def test_ten_times_the_known_events_cost_a_report_less_than_twice_the_comparisons(varied_reports):
    def comparisons(size):
        with mock.patch.object(Linker, "_fit", autospec=True, side_effect=Linker._fit) as fit:
            assert all(Linker(crowded_day(size), EARTHQUAKE).link(varied_reports))
        return fit.call_count

    assert comparisons(3000) < 2 * comparisons(300)


def test_a_known_place_may_go_by_another_of_its_names(annotated):
    known = [{"event_id": "k", "slots": {"date": "2021-03-09", "city": "Bombay"}}]
    posts = annotated("Earthquake hits Mumbai", "Earthquake hits Delhi")
    found = assigned(posts, Linker(read_facts(known, EARTHQUAKE), EARTHQUAKE))
    assert [record["event_id"] for record in found] == ["k", None]


def test_a_quake_felt_far_away_is_another(annotated):
    posts = annotated("M6.1 earthquake hits Seattle", "Strong earthquake felt in Tokyo", "Earthquake felt in Tacoma")
    seattle, tokyo, tacoma = (record["event_id"] for record in assigned(posts))
    assert seattle == tacoma != tokyo is not None


def test_extraction_groups_as_the_command_does(records, templates):
    assert len(templates(records)) == 4
    assert templates(records) == templates(assigned(records))


def test_the_command_keeps_every_line_in_its_place(command):
    status, found, _ = command("group-events", records=[POSTS[1], {"no": "text"}, POSTS[2]])
    assert (status, [record["steps"][-1] for record in found]) == (3, ["group-events", "rejected", "group-events"])


def test_following_ends_with_the_templates_of_a_single_run(records, templates):
    updates = [
        template for batch in Tracker(open_model()).follow([record] for record in records[1:]) for template in batch
    ]
    assert [template["slots"].get("dead") for template in updates if template["slots"]["magnitude"] == 6.8] == [
        None,
        4,
        9,
    ]
    assert {template["event_id"]: template for template in updates} == {
        t["event_id"]: t for t in templates(records[1:])
    }


def test_one_post_with_a_wrong_date_closes_no_event(annotated):
    wrong = {"text": "M5.1 earthquake strikes Japan", "created_at": "2031-03-09T22:00:00Z", "event_id": "other"}
    *_, [last], _ = Tracker(open_model()).follow([post] for post in annotated(POSTS[1], wrong, POSTS[6]))
    assert (last["slots"]["magnitude"], last["slots"]["dead"]) == (6.8, 4)


def test_follow_answers_before_its_input_ends_and_saves_when_stopped(tmp_path):
    arguments = [sys.executable, "-m", "stfilters", "extract-event", "--follow", "--state", tmp_path / "open"]
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        process.stdin.write(orjson.dumps(POSTS[1]) + b"\n")
        process.stdin.flush()
        assert orjson.loads(process.stdout.readline())["slots"]["magnitude"] == 6.8
        process.terminate()
        process.wait()
    assert POSTS[1]["text"] in (tmp_path / "open").read_text()


def test_state_carries_open_events_to_the_next_run(command, tmp_path):
    _, [first], _ = command("extract-event", "--state", "open", records=POSTS[1:3])
    _, [second], _ = command("extract-event", "--state", "open", records=POSTS[6:9])
    assert (second["event_id"], second["slots"]["magnitude"], second["slots"]["dead"]) == (first["event_id"], 6.8, 9)
    assert command("extract-event", "--state", "open", records=POSTS[6:9])[1] == [second]
    command("extract-event", "--state", "open", records=[POSTS[9] | {"id": f"late {n}"} for n in range(3)])
    assert POSTS[8]["text"] not in (tmp_path / "open").read_text()


def test_runs_that_share_a_state_take_turns_and_lose_no_post(tmp_path):
    arguments = [sys.executable, "-m", "stfilters", "extract-event", "--follow", "--state", tmp_path / "open"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(arguments, **pipes) as first:
        first.stdin.write(orjson.dumps(POSTS[1]) + b"\n")
        first.stdin.flush()
        first.stdout.readline()
        with subprocess.Popen(arguments, **pipes) as second:
            second.stdin.write(orjson.dumps(POSTS[6]) + b"\n")
            second.stdin.close()
            notice = second.stderr.readline()
            first.stdin.close()
            slots = orjson.loads(second.stdout.read())["slots"]
    assert b"another run is using" in notice
    assert (slots["magnitude"], slots["dead"]) == (6.8, 4)
    assert all(POSTS[at]["text"] in (tmp_path / "open").read_text() for at in (1, 6))


def test_state_keeps_ids_across_runs_of_the_grouper(command):
    found = [command("group-events", "--state", "open", records=[POSTS[at]])[1][0]["event_id"] for at in (1, 6)]
    assert found[0] == found[1] is not None


def test_a_file_that_is_no_state_is_left_alone(command, tmp_path):
    (tmp_path / "notes").write_text("my notes")
    status, _, errors = command("extract-event", "--state", "notes", records=POSTS)
    assert (status, (tmp_path / "notes").read_text()) == (1, "my notes")
    assert "no state file" in errors
