import random
from unittest import mock

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stfilters.events import linking, spool
from stfilters.events.knowledge_base import read_facts
from stfilters.events.linking import Linker
from stfilters.events.reports import Reporter
from stfilters.events.schema import Kinds, load_schema
from stfilters.events.tracking import MIN_CONFIDENCE, Wanted, open_tracker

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


def assigned(records, linker=None, min_confidence=MIN_CONFIDENCE):
    batches = [orjson.loads(orjson.dumps(records))]
    if linker:
        return list(linking.linked(batches, linker, Reporter(Kinds(EARTHQUAKE))))
    with open_tracker(Wanted(min_confidence=min_confidence)) as tracker:
        return list(tracker.assign(batches, is_all=True))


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
    reporter = Reporter(Kinds(EARTHQUAKE))
    reports = [reporter.read(record)[0] for record in annotated(*texts)]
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
    seattle, tokyo, tacoma = (record["event_id"] for record in assigned(posts, min_confidence=0))
    assert seattle == tacoma != tokyo is not None


def test_small_towns_far_apart_with_tolls_of_their_own_have_an_incident_each(annotated):
    posts = annotated("Floods in Dhaka kill 8 people", "Flooding in Kendal, 85 homes flooded and 2 dead", event_id=None)
    assert len({record["event_id"] for record in assigned(posts, min_confidence=0)} - {None}) == 2


def test_extraction_groups_as_the_command_does(records, templates):
    assert len(templates(records)) == 4
    assert templates(records) == templates(assigned(records))


def test_the_command_keeps_every_line_in_its_place(command):
    status, found, _ = command("group-events", records=[POSTS[1], {"no": "text"}, POSTS[2]])
    assert (status, [record["steps"][-1] for record in found]) == (3, ["group-events", "rejected", "group-events"])


def test_a_post_about_two_incidents_brings_both_through_the_pipe(annotated, templates):
    texts = "Hurricane kills 40 people in Cuba. Magnitude 6.9 earthquake hits Alaska", "Cuba hurricane: 12 injured"
    records = annotated(*texts, event_id=None)
    both, one = grouped = assigned(records, min_confidence=0)
    assert (len(both["event_ids"]), "event_ids" in one) == (2, False)
    assert templates(grouped, schema=None) == templates(records, schema=None, min_confidence=0)
