"""What the page is told: exact counts, a bounded sample, and cards."""

import random
from collections import Counter
from datetime import datetime, timezone

import orjson
import pytest

from stfilters import annotate
from stfilters.events.schema import load_schema
from stfilters.events.tracking import Wanted
from stfilters.report.meanings import in_words
from stfilters.report.summary import summarise


def cells(summary):
    """(start of the period, place, event, source) -> posts"""
    return {
        (time, *flat[at : at + 3]): flat[at + 3] for time, flat in summary["counts"] for at in range(0, len(flat), 4)
    }


def posts_by(field, summary):
    found = Counter()
    for (_, place, _, _), posts in cells(summary).items():
        found[summary["places"][place].get(field) if place >= 0 else "nowhere"] += posts
    return found


def texts(summary, quotes):
    pieces = (summary["posts"][position]["pieces"] for position, *_ in quotes)
    return ["".join(piece if isinstance(piece, str) else piece[0] for piece in each) for each in pieces]


@pytest.fixture
def crowd(post):
    """Over two days, 300 posts from Sofia, 30 from Pernik, 20 from nowhere and one from Santiago."""
    names = ["Sofia"] * 300 + ["Pernik"] * 30 + ["bed"] * 20 + ["Santiago"]
    return [
        post(n, f"Felt in {name}", f"2021-06-{14 + n % 2}T{n % 7:02}:{n % 59:02}:00Z") for n, name in enumerate(names)
    ]


def test_every_post_is_counted_once_even_with_no_place_or_time(post):
    posts = [post(1, "Quake in Pernik", event_id=7), post(2, "Pernik too", event_id="7"), post(3, "What?", None)]
    summary = summarise([*posts, posts[0]])
    minute = datetime(2021, 6, 14, 3, 9, tzinfo=timezone.utc).timestamp()
    assert cells(summary) == {(minute, 0, 0, 0): 2, (None, -1, -1, -1): 1}
    assert (summary["totals"]["posts"], summary["totals"]["repeats"], summary["period"]) == (3, 1, "minute")
    assert [(card["id"], card["posts"]) for card in summary["events"]] == [("7", 2)]


def test_two_posts_that_share_an_id_both_count_and_only_the_events_own_is_quoted(post, template):
    records = [post(1, "4 dead", event_id="a"), post(1, "Lunch", event_id="b"), template("a", ["1"], dead=4)]
    summary = summarise(records)
    assert summary["totals"]["posts"] == 2
    assert texts(summary, summary["events"][0]["slots"][0]["quotes"]) == ["4 dead"]


def test_the_events_own_post_is_quoted_before_one_of_no_event_with_its_id(post, template):
    summary = summarise([post(1, "Lunch"), post(1, "4 dead", event_id="a"), template("a", ["1"], dead=4)])
    assert texts(summary, summary["events"][0]["slots"][0]["quotes"]) == ["4 dead"]


def test_a_missing_value_is_no_event(post):
    assert summarise([post(1, "Lunch", event_id="NA"), post(2, "Tea", event_id="nan")])["events"] == []


def test_a_large_input_gets_longer_periods_and_pooled_places_but_the_same_totals(crowd, monkeypatch):
    monkeypatch.setattr("stfilters.report.summary._MOST_CELLS", 8)
    monkeypatch.setattr("stfilters.report.legend._MOST_PLACES", 1)
    summary = summarise(crowd)
    assert summary["period"] == "day"
    assert posts_by("name", summary) == {"Sofia": 300, None: 31, "nowhere": 20}
    assert posts_by("nuts", summary) == {"BG411": 300, "BG414": 30, None: 1, "nowhere": 20}


def test_a_small_sample_still_holds_the_evidence_and_the_rarest_place(crowd, template):
    summary = summarise([template("e", ["305"], magnitude=5.6), *crowd], sample_size=16)
    assert len(summary["posts"]) == 16
    assert "Felt in Santiago" in texts(summary, zip(range(16)))
    [[quote, *_]] = summary["events"][0]["slots"][0]["quotes"]
    assert summary["posts"][quote]["id"] == "305"


def test_a_sample_of_none_leaves_no_text_and_no_id_in_the_page(post, template):
    summary = summarise([post("x91", "Private words from Sofia"), template("e", ["x91"], dead=1)], sample_size=0)
    assert posts_by("name", summary) == {"Sofia": 1}
    assert b"Private" not in orjson.dumps(summary)
    assert b"x91" not in orjson.dumps(summary)


def test_an_incident_has_the_words_of_its_posts_but_no_handle_or_link():
    posts = annotated("Fire at the #Mill @someone", "The mill fire: http://example.org/a", event_id="e")
    assert summarise(posts, sample_size=1)["events"][0]["words"] == "at fire mill the"
    assert "words" not in summarise(posts, sample_size=0)["events"][0]


def test_the_order_of_the_input_changes_nothing(crowd, template):
    records = [*crowd, template("e", ["305", "2"], magnitude=5.6)]
    shuffled = random.Random(1).sample(records, len(records))
    assert summarise(shuffled, sample_size=40) == summarise(records, sample_size=40)


def test_spans_are_cut_by_code_points_and_a_long_text_says_that_it_is_cut(post):
    [shown] = summarise([post(1, "😱 Aachen " + "a" * 1500)])["posts"]
    assert shown["pieces"][:2] == ["😱 ", ("Aachen", "LOCATION", "Aachen, NRW, Germany")]
    assert shown["pieces"][-1] == " [… and 509 more characters]"


def test_an_events_last_template_counts_and_takes_its_units_from_the_schema_that_fits(template):
    records = [template("e", [], depth=9), template("e", [], depth=12, latitude=42.6, longitude=23)]
    quake, well = summarise([*records, template("w", [], depth=80, owner="A")], Wanted(load_schema("earthquake")))[
        "events"
    ]
    assert (quake["slots"][0]["value"], quake["slots"][0]["unit"], quake["point"]) == (12, "km", (42.6, 23))
    assert "unit" not in well["slots"][0]


@pytest.mark.parametrize("location", ["home", {"lat": "north", "lon": 23}, {"lat": 120, "lon": 23}, {"name": "Sofia"}])
def test_a_location_that_is_no_point_is_not_mapped(post, location):
    assert posts_by("name", summarise([post(1, "Hello", location=location)])) == {"nowhere": 1}


def test_a_card_tells_what_its_incident_is_and_one_that_was_merged_has_none(template):
    about = {"kind": "storm", "name": "Ada", "confidence": 0.8, "post_count": 7, "summary": {"id": "1", "text": "Gale"}}
    records = [template(event, [], dead=1) | about for event in "abc"] + [template("b", []) | {"merged_into": "a"}]
    records.append(records[2] | {"post_count": 9})
    busiest, other = summarise(records, sample_size=1)["events"]
    assert busiest.items() >= {"id": "c", "kind": "storm", "name": "Ada", "post_count": 9, "summary": "Gale"}.items()
    assert (other["id"], other["event_confidence"], "summary" in other) == ("a", 0.8, False)
    assert b"Gale" not in orjson.dumps(summarise(records, sample_size=0))


def annotated(*texts, **fields):
    """Posts that were written ten minutes apart."""
    times = (f"2021-06-14T03:{n}5:00Z" for n in range(6))
    posts = [{"id": str(n), "text": text, "created_at": next(times), **fields} for n, text in enumerate(texts)]
    return list(annotate(posts))


def marked(summary, slot):
    [quote] = next(one for one in summary["events"][0]["slots"] if one["name"] == slot)["quotes"]
    return texts(summary, [quote])[0][slice(*quote[1:])] if quote[1:] else None


@pytest.mark.parametrize(
    ("text", "slot", "words"),
    [
        ("😱 Explosion in Leeds: 4 injured, and 4 people killed", "dead", "4"),
        ("Explosion in Leipzig: Zahl der Toten steigt auf fünf, Dutzende verletzt", "dead", "fünf"),
        ("Explosion in Leipzig: Zahl der Toten steigt auf fünf, Dutzende verletzt", "injured", "Dutzende"),
        ("Силно земетресение в Перник с магнитуд 5,6", "magnitude", "5,6"),
        ("Silno zemetresenie v Shumen, ima trima zaginali i mnogo shteti", "city", "Shumen"),
        ("Earthquake hits Köln, 3 dead", "country", "Köln"),
        ("Magnitude 5.1 earthquake hits Aachen at 03:01 UTC", "time", "03:01 UTC"),
        ("Earthquake hits Aachen, 3 dead", "date", None),
    ],
)
def test_a_quote_says_which_words_state_the_value(text, slot, words):
    assert marked(summarise(annotated(text, event_id="e")), slot) == words


def test_of_two_equal_numbers_each_slot_marks_its_own():
    [card] = summarise(annotated("Explosion in Leeds: 4 injured, and 4 people killed"))["events"]
    assert {slot["name"]: slot["quotes"][0][1] for slot in card["slots"] if slot.get("is_toll")} == {
        "injured": 20,
        "dead": 35,
    }


BLAST = (
    "Explosion in Leeds, 2 people killed",
    "Leeds explosion: rescuers search the rubble",
    "Death toll in Leeds explosion rises to 5",
    "Lunch was good",
)


def test_a_template_under_another_id_gets_the_posts_that_go_with_its_evidence(template):
    summary = summarise([*annotated(*BLAST), template("mine", ["2"], dead=5), template("other", [], dead=1)])
    assert {card["id"]: card["posts"] for card in summary["events"]} == {"mine": 3, "other": 0}


def test_a_knowledge_base_gets_its_posts_by_date_and_place():
    posts = annotated("Strong earthquake hits Pernik", "Earthquake in Chile", "Pernik quake: 3 injured")
    known = {"event_id": "known", "slots": {"date": "2021-06-14", "city": "Pernik", "magnitude": 5.6}}
    undated = {"event_id": "undated", "slots": {"country": "Chile", "magnitude": 7}}
    cards = summarise([*posts, known, undated])["events"]
    assert {card["id"]: card["posts"] for card in cards} == {"known": 2, "undated": 0}
    assert cards[0]["kind"] == "earthquake"


def test_a_post_about_two_incidents_counts_for_each_and_once_in_all(post, template):
    records = [post(1, "Both", event_id="a", event_ids=["a", "b"]), post(2, "One", event_id="b"), template("a", [])]
    summary = summarise(records)
    assert {card["id"]: card["posts"] for card in summary["events"]} == {"a": 1, "b": 2}
    assert sorted(summary["event_sets"][events] for _, _, events, _ in cells(summary)) == [(0, 1), (1,)]


def test_a_place_has_the_same_id_in_every_page(post):
    alone = summarise([post(1, "Pernik")])["places"]
    among = summarise([post(1, "Sofia"), post(2, "Sofia"), post(3, "Pernik")])["places"]
    assert alone[0]["id"] == among[1]["id"] != among[0]["id"]


@pytest.mark.parametrize(
    ("value", "more", "words"),
    [
        ("2013-11-29TNI", {}, "night of 29 Nov 2013"),
        ("2015-05-03T16:49", {"zone": "UTC"}, "3 May 2015 at 16:49 (UTC)"),
        ("2015-05", {"mod": "MID"}, "middle of May 2015"),
        ("2015-W21", {}, "week from 18 May 2015"),
        ("2015-W01-WE", {}, "weekend of 3 Jan 2015"),
        ("2014-WI", {}, "winter 2014"),
        ("2014-Q3", {}, "third quarter of 2014"),
        ("198", {}, "the 1980s"),
        ("19", {}, "the years 1900 to 1999"),
        ("BC0044", {}, "44 BC"),
        ("XXXX-04-30", {}, "30 Apr"),
        ("XXXX-XX-XXT08:00", {}, "08:00"),
        ("PRESENT_REF", {}, "the time of writing"),
        ("P1DT12H30M", {}, "1 day 12 hours 30 minutes"),
        ("P2M", {"mod": "MORE_THAN"}, "more than 2 months"),
        ("PXCE", {}, "some centuries"),
        ("P1D", {"type": "SET", "freq": "2X"}, "2 times every day"),
        ("XXXX-WXX-5TNI", {"type": "SET"}, "every Friday night"),
        ("XXXX-XX-XXT08:00", {"type": "SET"}, "every day at 08:00"),
        ("XXXX-XX-05", {"type": "SET"}, "every month on day 5"),
        ("2015-W60", {}, "2015-W60"),
        ("Pancake day", {}, "Pancake day"),
        (None, {}, ""),
    ],
)
def test_a_time_is_put_in_words(value, more, words):
    assert in_words({"label": "TIMEX", "value": value, **more}) == words
