import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stfilters.events import spool, store
from stfilters.events.aggregation import NoisyOr, Support
from stfilters.events.schema import load_schema, shipped_schemas
from stfilters.events.tracking import open_tracker

REPORTS = (
    "A magnitude 6.8 earthquake strikes Chile",
    "M6.8 earthquake hits Chile, depth 25 km",
    "First reports from Chile said magnitude 6.6",
    "thinking of you all",
)


def test_noisy_or_lets_several_weak_mentions_outvote_a_strong_one():
    votes = NoisyOr()
    for number, (value, probability) in enumerate([(7.1, 0.7), (7.3, 0.5), (7.3, 0.6)]):
        votes.vote(value, Support.voted(probability, number, str(number)))
    assert [(value, round(votes[value].confidence, 4), votes[value].posts) for value in votes.ranked()] == [
        (7.3, 0.8, ["1", "2"]),
        (7.1, 0.7, ["0"]),
    ]


def test_a_value_carries_its_confidence_rivals_and_posts(template):
    filled = template(*REPORTS)
    assert filled["slots"].items() >= {"country": "Chile", "magnitude": 6.8, "depth": 25}.items()
    evidence = filled["evidence"]["magnitude"]
    [rival] = evidence["alternatives"]
    assert (evidence["posts"], evidence["derived"], rival["value"], rival["posts"]) == (["1", "2"], False, 6.6, ["3"])
    assert 0.5 < rival["confidence"] < evidence["confidence"] <= 1


@pytest.mark.parametrize(
    ("text", "slot", "value"),
    [
        ("At least twelve people were killed in the quake", "dead", 12),
        ("Quake in Chile: 1,200 injured", "injured", 1200),
        ("M4.1 earthquake in Chile, depth 2.3 mi", "depth", 3.7),
        ("M6.1 earthquake in Chile 5 min ago", "time", "21:56:00"),
        ("M6.1 earthquake in Chile at 21:14:08 UTC", "time", "21:14:08"),
        ("M6.1 earthquake struck Japan at 6:14 am local time", "time", "21:14:00"),
        ("M6.1 earthquake struck Japan at 6:14 am local time", "date", "2021-03-09"),
        ("M6.1 earthquake in Chile 3 hours ago", "time", None),
        ("M6.1 earthquake in Chile at 6 pm", "time", None),
        ("M6.1 in Chile #earthquake #tsunami", "tsunami", None),
        ("RT @bot: M6.1 earthquake in Chile 5 min ago", "time", None),
        ("Quake in Chile. The president speaks at 23:30 UTC", "time", None),
        ("A tsunami hit the coast after the quake", "tsunami", True),
        ("No tsunami threat after the quake", "tsunami", None),
        ("Tsunami warning issued after the quake", "tsunami", None),
        ("Will the earthquake cause a tsunami?", "tsunami", None),
        ("No deaths or landslides reported after the quake", "landslides", None),
        ("M4.1 quake, depth 700 m", "depth", 0.7),
        ("The quake triggered landslides", "landslides", True),
        ("More than 40 aftershocks so far", "aftershocks", 40),
        ("There were three foreshocks", "foreshocks", 3),
        ("The shaking lasted 45 seconds", "duration", 45),
        ("Peak ground acceleration reached 0.8 g", "peak_acceleration", 0.8),
        ("Epicentre at 33.4°S, 70.6°W", "longitude", -70.6),
        ("Earthquake in Chile was felt in Argentina and Peru", "countries_affected", ["Argentina", "Peru"]),
    ],
)
def test_values_as_people_write_them(template, text, slot, value):
    found = template(text)["slots"].get(slot)
    assert (sorted(found) if isinstance(found, list) else found) == value


def toll(number, witnesses=1):
    return [f"{'news ' * n}Quake: {number} people killed" for n in range(witnesses)]


@pytest.mark.parametrize(
    ("posts", "dead"),
    [
        (toll(3, 5) + toll(12, 3) + toll(20), 20),
        (toll(12, 3) + toll(20, 2) + ["Still sad about the 12 people killed"], 20),  # old news
        (toll(12, 6) + toll(5000) + ["Officials: 12 people killed"], 12),  # a rumour
        (toll(12, 2) + toll(50000), 12),
        (toll(120, 6) + toll(300) + ["Officials: 120 people killed"], 120),
        (toll(12, 2) + toll(600) + toll(900), 900),  # a leap that a second post backs
        (toll(30) + toll(21, 4), 21),  # a correction
        ([*toll(90), "Death toll revised down to 64"], 64),
        ([*toll(3), "Chile's 2010 earthquake killed 525 people"], 3),  # another event
        (["The worst quake since 2010 killed 25 people"], 25),
        (["The 2010 earthquake in Chile killed 525 people"], 525),  # no post is about any other
    ],
)
def test_a_toll_is_the_latest_credible_figure(template, posts, dead):
    assert template(*posts)["slots"]["dead"] == dead


def test_a_lone_report_does_not_stand_against_later_denials(template):
    denials = [f"{'so ' * n}there was no tsunami" for n in range(3)]
    assert "tsunami" not in template("A tsunami hit the coast", *denials)["slots"]
    assert "tsunami" in template(*denials, "A tsunami hit the coast")["slots"]


def test_a_thousand_retweets_are_one_witness(template):
    retweets = [f"RT @fan{n}: M7.9 earthquake in Chile https://t.co/{n}" for n in range(1000)]
    filled = template("M7.9 earthquake in Chile", *retweets, *REPORTS[:2], created_at="2021-03-09T22:00:00Z")
    [rival] = filled["evidence"]["magnitude"]["alternatives"]
    assert (filled["slots"]["magnitude"], rival["value"], rival["witnesses"], rival["posts"]) == (6.8, 7.9, 1, ["1"])


def test_derived_values_are_marked_and_can_be_left_out(template):
    text = "M5.9 earthquake 10 km north of Plovdiv"
    filled = template(text)
    assert filled["slots"] == {
        "date": "2021-03-09",
        "country": "Bulgaria",
        "region": "Plovdiv",
        "city": "Plovdiv",
        "latitude": pytest.approx(42.15, abs=0.1),
        "longitude": pytest.approx(24.75, abs=0.1),
        "magnitude": 5.9,
    }
    assert filled["evidence"]["country"].items() >= {"derived": True, "derived_from": "Plovdiv", "posts": ["1"]}.items()
    stated = {slot: value for slot, value in filled["slots"].items() if not filled["evidence"][slot]["derived"]}
    assert template(text, stated_only=True)["slots"] == stated
    assert stated.keys().isdisjoint({"date", "country", "latitude", "longitude"})


def test_the_date_comes_from_the_first_posts_but_not_from_a_stray(template):
    stray = {"text": "I dreamt of an earthquake", "created_at": "2021-02-01T10:00:00Z"}
    assert template(stray, *(f"earthquake{'!' * n}" for n in range(9)))["slots"] == {"date": "2021-03-09"}


def test_nothing_is_filled_from_a_prior(template):
    filled = template("thinking of you all", created_at=None)
    assert filled.items() >= {"event_id": "e", "post_count": 1, "slots": {}, "evidence": {}}.items()


def test_a_plane_crash(template):
    slots = template(
        "Example Airways Flight 212 crashes in Peru with 93 people on board",
        "The Boeing 737 crashed on landing, killing 41",
        schema="plane-crash",
    )["slots"]
    expected = {"operator": "Example Airways", "flight_number": "212", "aircraft_type": "Boeing 737", "aboard": 93}
    assert slots.pop("latitude") < 0 > slots.pop("longitude")
    assert slots == {"date": "2021-03-09", "country": "Peru", "dead": 41, **expected}


def test_every_shipped_kind_has_the_common_slots():
    common = {"date", "country", "region", "city", "latitude", "longitude", "dead", "injured", "missing", "displaced"}
    assert [name for name in shipped_schemas() if not common <= load_schema(name).slots.keys()] == []


def test_of_copies_that_count_back_from_their_own_time_the_first_gives_the_instant(template):
    filled = template(*["M6.1 earthquake in Chile 5 min ago"] * 3)
    assert (filled["slots"]["time"], filled["evidence"]["time"]["alternatives"]) == ("21:56:00", [])


def test_a_post_that_is_read_twice_counts_once(annotated, templates):
    assert templates(annotated(*REPORTS) * 2) == templates(annotated(*REPORTS))


def test_evidence_lists_at_most_twenty_posts(template):
    evidence = template(*(f"{'so ' * n}magnitude 6.8 earthquake" for n in range(23)))["evidence"]["magnitude"]
    assert (evidence["witnesses"], len(evidence["posts"])) == (23, 20)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(order=st.permutations(range(12)))
def test_the_order_of_posts_does_not_matter(annotated, templates, order):
    records = [record for event in ("a", "b", None) for record in annotated(*REPORTS, event_id=event)]
    assert templates([records[at] for at in order]) == templates(records)


def test_posts_that_wait_on_disk_give_the_same_templates(annotated, templates, monkeypatch):
    records = annotated(*REPORTS) + annotated(*REPORTS, event_id="other")
    expected = templates(records)
    monkeypatch.setattr(spool, "POSTS_IN_MEMORY", 2)
    monkeypatch.setattr(store, "_ROOM", 0)
    assert templates(records) == expected


def test_the_command_annotates_raw_posts(command):
    status, [filled], errors = command("extract-event", records=[{"event_id": 1, "lang": "en", "text": REPORTS[0]}])
    assert (status, errors, filled["event_id"], filled["slots"]["magnitude"]) == (0, "", "1", 6.8)


def test_posts_with_an_id_keep_it_and_get_their_kind_from_the_text(annotated, templates):
    texts = {"a": "Floods in Leeds: 3 dead", "b": "M6.1 earthquake in Chile", "c": "4 dead"}
    records = annotated(*({"event_id": event_id, "text": text} for event_id, text in texts.items()))
    kinds = {found["event_id"]: found["kind"] for found in templates(records, schema=None)}
    assert kinds == {"a": "flood", "b": "earthquake", "c": None}
    assert [found["event_id"] for found in templates(records, schema="earthquake")] == ["b", "c"]


def test_a_schema_keeps_only_its_kind_though_the_others_compete(annotated, templates):
    texts = "Magnitude 6.9 earthquake hits Alaska", "Hurricane kills 40 people in Cuba"
    records = annotated(*texts, "Cuba hurricane: 45 people killed", event_id=None)
    quake, storm = templates(records, schema=None)
    assert (storm["kind"], "dead" in quake["slots"]) == ("storm", False)
    assert templates(records, schema="earthquake") == [quake]


def test_an_error_record_is_passed_on_before_the_next_batch_is_read():
    error = {"error": "not JSON", "text": "", "steps": ["rejected"]}
    with open_tracker() as tracker:
        assert next(tracker.extract(itertools.repeat([error]))) == error


def test_a_region_is_stated_by_the_town_of_its_name(template):
    assert template("Earthquake hits Pernik", stated_only=True)["slots"]["region"] == "Pernik"
    assert "region" not in template("Earthquake hits Leipzig", stated_only=True)["slots"]


def test_a_distant_landmark_is_not_the_town(template):
    slots = template("Earthquake strikes Japan, 300 km northwest of Tokyo")["slots"]
    assert (slots["country"], slots.get("city")) == ("Japan", None)


@pytest.mark.parametrize(
    ("label", "fields", "fault"),
    [
        (
            "TIMEX",
            {"type": ["DATE"]},
            "span 23-28: type is ['DATE'], and not a string; correct it, or run tag-time again",
        ),
        ("TIMEX", {"value": 2021}, "span 23-28: value is 2021, and not a string"),
        ("TIMEX", {"interval": "Monday"}, "span 23-28: interval is 'Monday', and not a list of two times"),
        (
            "LOCATION",
            {"place": "Pernik"},
            "span 16-22's place: 'Pernik' is not an object; correct it, or run ground again",
        ),
        ("LOCATION", {"place": {"name": ["Pernik"]}}, "span 16-22's place: name is ['Pernik'], and not a string"),
        ("LOCATION", {"place": {"town": "Pernik"}}, "span 16-22's place: lat is missing"),
        (None, {"location": "home"}, "location: 'home' is not an object"),
    ],
)
def test_a_time_or_a_place_that_a_script_has_spoilt_costs_only_its_post(annotated, command, label, fields, fault):
    spoilt, sound = annotated("Earthquake hits Pernik today, 5 dead", "Pernik earthquake: 6 dead")
    next((span for span in spoilt["spans"] if span["label"] == label), spoilt).update(fields)
    status, (error, template), _ = command("extract-event", records=[spoilt, sound])
    assert (status, template["slots"]["dead"]) == (3, 6)
    assert error["error"].startswith(fault)
    status, _, messages = command("report", "-o", "page.html", records=[spoilt, sound])
    assert status == 3
    assert fault in messages
