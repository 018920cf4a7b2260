"""Whose "yesterday" it is, and what `interval` holds."""

from datetime import datetime, timedelta

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import stfilters
from stfilters.errors import StfiltersError
from stfilters.temporal.stage import TimeTagger

LATE = "2015-05-13T23:30:00Z"
TOKYO = {"lat": 35.68, "lon": 139.69}


def test_the_value_is_local_and_the_interval_is_utc(timexes):
    assert timexes("Quake hit Sheffield yesterday", timezone="Europe/London") == [
        {
            "start": 20,
            "end": 29,
            "text": "yesterday",
            "label": "TIMEX",
            "type": "DATE",
            "value": "2015-05-12",
            "interval": ["2015-05-11T23:00:00Z", "2015-05-12T23:00:00Z"],
        }
    ]


@pytest.mark.parametrize(
    ("fields", "option", "midnight"),
    [
        ({"timezone": "+02:00", "geo": TOKYO}, "America/Chicago", "2015-05-13T22:00:00Z"),
        ({"timezone": None, "geo": TOKYO}, "America/Chicago", "2015-05-13T05:00:00Z"),
        ({"timezone": None, "geo": TOKYO}, None, "2015-05-13T15:00:00Z"),
        ({"timezone": "+02:00", "timezone_source": "profile"}, "America/Chicago", "2015-05-13T05:00:00Z"),
        ({"timezone": "+02:00", "timezone_source": "profile"}, None, "2015-05-13T22:00:00Z"),
    ],
)
def test_the_order_of_zones(timexes, fields, option, midnight):
    [span] = timexes("Rain today", stage=TimeTagger(timezone=option), created_at=LATE, **fields)
    assert span["interval"][0] == midnight


def test_a_day_on_which_the_clocks_change_has_23_hours(timexes):
    [span] = timexes("Rain yesterday", timezone="Europe/London", created_at="2015-03-30T12:00:00Z")
    assert span["interval"] == ["2015-03-29T00:00:00Z", "2015-03-29T23:00:00Z"]


def test_hours_are_counted_across_a_change_of_the_clocks(timexes):
    [span] = timexes("Quake 2 hours ago", timezone="Europe/London", created_at="2015-03-29T02:30:00Z")
    assert (span["value"], span["interval"][0]) == ("2015-03-29T00:30", "2015-03-29T00:30:00Z")


def test_a_time_that_occurs_twice_covers_both(timexes):
    [span] = timexes("Alarm today 1:30 am", timezone="Europe/London", created_at="2015-10-25T12:00:00Z")
    assert span["interval"] == ["2015-10-25T00:30:00Z", "2015-10-25T01:31:00Z"]


def test_a_zone_in_the_text_outranks_the_authors(timexes):
    [span] = timexes("Felt at 8:10 PM AST", timezone="Asia/Tokyo", created_at="2020-01-07T00:20:00Z")
    assert (span["value"], span["zone"]) == ("2020-01-06T20:10", "-04:00")
    assert span["interval"] == ["2020-01-07T00:10:00Z", "2020-01-07T00:11:00Z"]


def test_the_authors_zone_settles_an_abbreviation(timexes):
    assert timexes("Talk at 3 pm IST", timezone="Europe/Dublin")[0]["zone"] == "+01:00"
    assert timexes("Talk at 3 pm IST")[0]["zone"] == "+05:30"


def test_the_authors_zone_settles_the_order_of_day_and_month(timexes):
    assert timexes("Filed 04/05/2015", timezone="America/Denver")[0]["value"] == "2015-04-05"
    assert timexes("Filed 04/05/2015", timezone="Europe/London")[0]["value"] == "2015-05-04"


def test_just_after_midnight_a_late_time_was_yesterday(timexes):
    assert timexes("It struck at 23:50", created_at="2015-05-14T00:10:00Z")[0]["value"] == "2015-05-13T23:50"


def test_in_the_small_hours_tonight_began_yesterday(timexes):
    spans = timexes("The quake struck at 11:50 pm tonight", created_at="2015-05-14T00:20:00Z")
    assert [span["value"] for span in spans] == ["2015-05-13T23:50"]


def test_a_past_hour_is_not_put_in_the_coming_afternoon(timexes):
    assert timexes("Woke up at 5 today", created_at="2015-05-13T07:30:00Z")[0]["value"] == "2015-05-13T05:00"


def test_winters_follow_one_another(timexes):
    spans = timexes("Dry last winter, wet this winter, and next winter?", created_at="2015-01-20T12:00:00Z")
    assert [span["value"] for span in spans] == ["2014-WI", "2015-WI", "2016-WI"]


def test_a_retweet_counts_from_the_original(timexes):
    assert timexes("Rain today", written_at="2015-05-01T10:00:00Z")[0]["value"] == "2015-05-01"


@seed(0)
@settings(max_examples=150, deadline=None)
@given(
    st.sampled_from(
        ["yesterday", "tonight", "on Friday", "last week", "at 11:45 pm", "on 1 June", "5 min ago", "today at 5:30"]
    ),
    st.sampled_from(["It was", "It will be", "Rain"]),
    st.integers(-12, 14),
    st.integers(0, 40 * 24),
)
def test_with_no_zone_the_interval_holds_for_every_zone(phrase, verb, offset, hours):
    post = {"text": f"{verb} {phrase}", "lang": "en"}
    post["created_at"] = f"{(datetime(2015, 5, 1, 0, 20) + timedelta(hours=hours)).isoformat()}Z"
    records = stfilters.annotate([post, post | {"timezone": f"{offset:+03}:00"}], steps=["tag-time"])
    wide, exact = ([s["interval"] for s in record["spans"] if s["label"] == "TIMEX"][-1] for record in records)
    assert wide[0] <= exact[0] < exact[1] <= wide[1]


def test_with_no_time_of_writing_only_absolute_dates_are_placed(timexes):
    spans = timexes("Rain yesterday , on 30 April and on 2 May 2015", created_at=None)
    assert [(span["value"], bool(span["interval"])) for span in spans[::2]] == [(None, False), ("2015-05-02", True)]
    assert timexes("Rain on 30 April", created_at=None)[0]["value"] == "XXXX-04-30"


def test_the_reference_time_serves_only_posts_without_their_own(timexes):
    stage = TimeTagger(reference_time="2020-01-01T12:00:00Z")
    assert timexes("Rain today", stage=stage, created_at=None)[0]["value"] == "2020-01-01"
    assert timexes("Rain today", stage=stage)[0]["value"] == "2015-05-13"


@pytest.mark.parametrize("options", [{"timezone": "Mars/Olympus"}, {"reference_time": "last week"}])
def test_a_bad_option_is_named_with_its_cure(options):
    with pytest.raises(StfiltersError, match=r"is no .*; (give|write)"):
        TimeTagger(**options)
