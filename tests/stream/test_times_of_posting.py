"""The zone and the time of day of a post, from tables as people keep them. All posts are invented."""

import pytest

import stfilters

LOCAL = "created_at,lang,text\n2021-07-09 00:30,en,Hail in Leeds today\n"


def time_of(read, header, row, **options):
    [record] = read(f"{header},text\n{row},Hail\n", **options)
    return record.get("error") or record["created_at"]


@pytest.mark.parametrize(
    ("zone", "utc"),
    [
        ("CEST", "18:30"),
        ("cest", "18:30"),
        ("MESZ", "18:30"),
        ("CET", "18:30"),  # The IANA zone, which has summer time.
        ("europe/berlin", "18:30"),
        ("AMERICA/NEW YORK", "00:30"),
        ("PST", "04:30"),
        ("ET", "00:30"),
        ("ACST", "11:00"),
        ("utc+3", "17:30"),
        ("utc", "20:30"),
        ("NA", "20:30"),
    ],
)
def test_a_zone_column_in_any_spelling(read, zone, utc):
    assert time_of(read, "created_at,Time Zone", f"2021-07-09 20:30,{zone}")[11:16] == utc


@pytest.mark.parametrize(
    ("cell", "utc"), [("20:30 CET", "19:30"), ("20:30 europe/berlin", "18:30"), ("8:30 PM PT", "03:30")]
)
def test_a_zone_in_the_cell(read, cell, utc):
    assert time_of(read, "created_at", f"2021-07-09 {cell}", timezone="Asia/Tokyo")[11:16] == utc


@pytest.mark.parametrize(
    ("header", "row", "named"),
    [
        ("created_at,timezone", "2021-07-09 20:30,Europe/Berln", "'Europe/Berln' is no time zone"),
        ("created_at,timezone", "2021-07-09 20:30,IST", "'IST' is no time zone"),
        ("Date (XYZT)", "2021-07-09 20:30", "'XYZT' is no time zone"),
        ("created_at", "2021-07-09 20:30 AT", "20:30 AT"),
    ],
)
def test_a_zone_that_cannot_be_read_is_never_taken_for_utc(read, header, row, named):
    assert named in time_of(read, header, row)


def test_an_unreadable_zone_that_the_time_does_not_need_is_named_once(run):
    done = run("tokenize", stdin='{"text":"Hail","created_at":"2021-07-09T20:30:00Z","timezone":"Mars"}\n' * 3)
    assert (done.status, done.column("created_at")) == (0, ["2021-07-09T20:30:00Z"] * 3)
    assert ["'Mars' is no time zone" in message for message in done.messages] == [True]


@pytest.mark.parametrize(
    ("header", "row", "utc"),
    [
        ("created_at", "2021-07-09 20:30", "11:30"),
        ("created_at,timezone", "2021-07-09 20:30,Europe/Sofia", "17:30"),
        ("created_at,timezone", "2021-07-09 20:30,Mars", "11:30"),
        ("created_at", "1625862600", "20:30"),
        ("created_utc", "2021-07-09 20:30", "20:30"),
        ("Date,Time (CEST)", "2021-07-09,20:30", "18:30"),
    ],
)
def test_the_option_is_the_zone_of_last_resort(read, header, row, utc):
    assert time_of(read, header, row, timezone="Asia/Tokyo")[11:16] == utc


def test_the_option_may_come_at_any_point_of_a_pipe(run):
    at_once = run("tag-time --timezone Europe/Berlin", stdin=LOCAL)
    [record] = at_once.records
    assert (record["created_at"], record["spans"][-1]["value"]) == ("2021-07-08T22:30:00Z", "2021-07-09")
    assert run("tag-time --timezone Europe/Berlin", stdin=run("tokenize", stdin=LOCAL).output) == at_once
    assert run("tag-time", stdin=run("tokenize --timezone Europe/Berlin", stdin=LOCAL).output) == at_once
    assert run("tag-time --timezone Europe/Berlin", stdin=run("tag-time", stdin=LOCAL).output) == at_once
    assert run("tag-time --timezone Europe/Berlin", stdin=at_once.output) == at_once


def test_the_option_reaches_a_step_that_runs_as_a_prerequisite(run):
    post = '{"text":"Hail today","lang":"en","created_at":"2021-07-08T22:30:00Z"}'
    assert b",2021-07-09," in run("stfilters convert --to csv --timezone Europe/Berlin", stdin=post).output


@pytest.mark.parametrize("how", [{"timezone": "Asia/Tokyo"}, {"steps": [("tag-time", {"timezone": "Asia/Tokyo"})]}])
def test_the_zone_from_python(how):
    [record] = stfilters.annotate([{"text": "Hail", "lang": "en", "created_at": "2021-07-09 20:30"}], **how)
    assert record["created_at"] == "2021-07-09T11:30:00Z"


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("created_at,time", "2021-03-09,20:30", {}),
        ("date,time", "2021-03-09 00:00:00,20:30", {}),
        ("date,time", "2021-03-09T00:00:00+01:00,21:30:00", {}),
        ("Date,Time", "3/9/2021 12:00 AM,8:30 PM", {"date_order": "mdy"}),
        ("date,time", "09.03.2021,20.30", {}),
        ("date,time", "2021-03-09,1899-12-30 20:30:00", {}),
        ("date,time", "2021-03-09 20:30,07:15", {}),
        ("timestamp,time", "1615321800,07:15", {}),
        ("Tag,time", "2021-03-09,20:30", {"time_field": "Tag"}),
        ("Tag,Uhrzeit", "2021-03-09,20.30 Uhr", {"time_field": "Tag,Uhrzeit"}),
    ],
)
def test_a_time_of_day_in_a_column_of_its_own(read, header, row, options):
    assert time_of(read, header, row, **options) == "2021-03-09T20:30:00Z"


def test_a_time_column_that_holds_no_time_is_named(run):
    done = run("tokenize", stdin="date,time,text\n2021-03-09,12.75,Hail\n")
    assert done.column("created_at") == ["2021-03-09T00:00:00Z"]
    assert "cannot read the time of day '12.75'" in done.messages[0]


def test_dates_in_both_orders_are_named(run):
    [message] = run("tokenize", stdin="date,text\n25/06/2021 08:00,Hail\n06/26/2021 09:00,Snow\n").messages
    assert "'25/06/2021 08:00' has the day first, and '06/26/2021 09:00' the month" in message


def test_dots_with_the_month_first_need_the_option(read):
    assert "say --date-order mdy" in time_of(read, "date", "06.26.2021")
    assert time_of(read, "date", "06.26.2021", date_order="mdy") == "2021-06-26T00:00:00Z"
