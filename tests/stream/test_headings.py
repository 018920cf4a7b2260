"""What a table's headings say of its posts, and cells that only look like values. All posts are invented."""

import io
import warnings

import pytest

import stfilters
from stfilters.records import event_id_of


def adopt(cells, **options):
    """The record, and all that is said about it."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        [record] = stfilters.annotate([cells], [], **options)
    return record, " ".join([*(str(warning.message) for warning in caught), record.get("error", "")]).strip()


DAY, TIME = "2022-02-08", "2022-02-08 18:15"


@pytest.mark.parametrize(
    ("cells", "options", "utc"),
    [
        ({"created_at (local)": TIME}, {"timezone": "Asia/Tokyo"}, "08T09:15"),
        ({"Time (local)": "2022-02-09 03:15", "Time (UTC)": TIME}, {}, "08T18:15"),
        ({"date_local": DAY, "time_utc": "23:15", "time_local": "18:15", "tz": "EST"}, {}, "08T23:15"),
        ({"created_at": TIME, "UTC offset (min)": "-300"}, {}, "08T23:15"),
        ({"created_at": TIME, "utc_offset": "5.5"}, {}, "08T12:45"),
        ({"Date (YY/MM/DD)": "22/02/08", "Time": "915"}, {}, "08T09:15"),
        ({"date_mdy": "02/08/2022"}, {}, "08T00:00"),
        ({"Дата (ММ.ДД.ГГГГ)": "02.08.2022", "Час": "18:15"}, {}, "08T18:15"),
        ({"created_at": "2022-02-08 18h15"}, {}, "08T18:15"),
        ({"created_at": "NA", "time": TIME}, {}, "08T18:15"),
        ({"Date (posted)": TIME}, {}, "08T18:15"),
        ({"created_at": TIME, "tz": "Asia/Tokyo"}, {}, "08T09:15"),
        ({"created_at": TIME, "utc_offset": 32400}, {}, "08T09:15"),
        ({"created_at": TIME, "UTC offset": "-0900"}, {}, "09T03:15"),
        ({"Datum": "08.02.2022", "Uhrzeit": "18.15", "Zeitzone": "MEZ"}, {}, "08T17:15"),
        ({"date": DAY, "time_cet": "18:15"}, {}, "08T17:15"),
        ({"Timestamp CET": TIME}, {}, "08T17:15"),
        ({"seen_cet": TIME}, {"time_field": "seen_cet"}, "08T17:15"),
        ({"Seen (CET)": TIME}, {"time_field": "seen"}, "08T17:15"),
        ({"date": 1644278400000, "time": "18:15:00"}, {}, "08T18:15"),
        ({"Date (MM.DD.YYYY)": "02.08.2022", "Time": "18h15"}, {}, "08T18:15"),
        ({"Date (DD/MM/YYYY)": "08/02/2022", "Time": "1815"}, {}, "08T18:15"),
        ({"created_at": "202202081815"}, {}, "08T18:15"),
        ({"date": DAY, "time": "24:00"}, {}, "09T00:00"),
        ({"created_at": "NA", "date": TIME}, {}, "08T18:15"),
        ({"DATE": TIME, "TIME_SPENT": "0130", "date_us": "2/8/22"}, {}, "08T18:15"),
        ({"Event date": "2020-01-01", "time": TIME}, {}, "08T18:15"),
    ],
)
def test_the_time_is_read_as_its_headings_say(cells, options, utc):
    record, said = adopt({"text": "Hail"} | cells, **options)
    assert (record["created_at"], said) == (f"2022-02-{utc}:00Z", "")


@pytest.mark.parametrize(
    ("cells", "options", "point"),
    [
        ({"Latitude (°S)": "12.5", "Longitude (°W)": "77"}, {}, (-12.5, -77)),
        ({"y (°S)": 12.5, "x (°W)": 77}, {"geo_field": "y,x"}, (-12.5, -77)),
        ({"Breite": "12,5 S", "Länge": "77 W"}, {}, (-12.5, -77)),
        ({"coordinates": "51.5, -2.6"}, {}, (51.5, -2.6)),
        ({"geo": "(51.5, -2.6)"}, {}, (51.5, -2.6)),
        ({"geo": "( 51.5 , -2.6 )"}, {}, (51.5, -2.6)),
        ({"geo": "51,5; -2,6"}, {}, (51.5, -2.6)),
        ({"geo": "51, -2"}, {}, (51, -2)),
        ({"lon_lat": [-2.6, 51.5]}, {}, (51.5, -2.6)),
    ],
)
def test_the_point_is_read_as_its_headings_say(cells, options, point):
    record, said = adopt({"text": "Hail"} | cells, **options)
    assert (tuple(record["geo"].values()), said) == (point, "")


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        ({"Time (Europe/Sofa)": TIME}, "Europe/Sofa"),
        ({"created_at (Pacific Time)": TIME}, "Pacific Time"),
        ({"Time (Plovdiv)": TIME}, "Plovdiv"),
        ({"date": DAY, "time_ist": "18:15"}, "ist"),
        ({"created_at": TIME, "tz": "Mars"}, "Mars"),
        ({"created_at": TIME, "tz": "Europe/Sofa"}, "Europe/Sofa"),
        ({"created_at": TIME, "zone": "West"}, "West"),
        ({"created_at": TIME, "utc_offset": -300}, "-300"),
        ({"created_at (local)": TIME}, "--timezone"),
        ({"Lat (°S)": "-12.5", "Lon": "77"}, "two ways"),
        ({"Lat (deg min)": "51.30", "Lon (deg min)": "2.36"}, "deg min"),
        ({"geo": "[51.5, -2.6]"}, "either degree first"),
        ({"tweet_id": "7", "coordinates": "-2.6,51.5"}, "either degree first"),
        ({"ID (user)": "7", "ID (thread)": "8"}, "--id-field"),
    ],
)
def test_what_cannot_be_read_is_named(cells, named):
    record, said = adopt({"text": "Hail"} | cells)
    assert named in said
    assert not record.get("geo")


def test_a_heading_with_a_remark_comes_last():
    record, said = adopt({"Text (translated)": "Hail", "Tweet": "Hagel", "ID (user)": "7", "post_id": "8"})
    assert (record["text"], record["id"], said) == ("Hagel", "8", "")
    for options in ({}, {"text_field": "text"}):
        assert "--text-field" in adopt({"Text (English)": "Hail", "Text (original)": "Hagel"}, **options)[1]


@pytest.mark.parametrize("header", ["Beitrag;Sprache;Datum", "Текст;Език;Дата"])
def test_a_table_may_be_headed_in_any_packs_language(run, header):
    done = run("tokenize", stdin=f"{header}\nHagel;de;08.02.2022\n")
    assert [done.column(name) for name in ("text", "lang", "created_at")] == [["Hagel"], ["de"], [f"{DAY}T00:00:00Z"]]


def test_a_row_of_totals_is_no_post(run):
    done = run("tokenize", stdin="id,likes,text\n1,4,Total\n2,3,\nTotal,7,\n")
    assert done.column("id") == ["1", "2"]
    assert 'line 4: left out, as a row of totals: "Total"' in done.messages[0]


def test_reddits_body_can_be_had_without_the_title():
    record, _ = adopt({"subreddit": "x", "title": "Bath", "body": "Hail &amp; fog"}, text_field="body")
    assert record["text"] == "Hail & fog"


@pytest.mark.parametrize("given", [3.0, "3.0"])
def test_an_events_number_may_be_written_as_a_float(given):
    assert adopt({"text": "Hail", "event_id": given})[0]["event_id"] == event_id_of({"event_id": given}) == "3"


@pytest.mark.parametrize("column", ["retweet_id", "retweet_of"])
@pytest.mark.parametrize("none", ["0", 0, "False", False, "TRUE"])
def test_zero_or_a_truth_value_is_no_original(column, none):
    assert "retweet_of" not in adopt({"text": "Hail", column: none})[0]


def test_a_frames_chunks_and_rows_are_read():
    pandas = pytest.importorskip("pandas")
    table = "id,text\n1,Hail\n2,Snow\n3,Fog\n"
    frame = pandas.read_csv(io.StringIO(table))
    series = [row for _, row in frame.iterrows()]
    for rows in (pandas.read_csv(io.StringIO(table), chunksize=2), frame.itertuples(), frame.iterrows(), series):
        assert [record["text"] for record in stfilters.annotate(rows, [])] == ["Hail", "Snow", "Fog"]
    with pytest.raises(TypeError, match="pass the frame itself"):
        stfilters.annotate(frame.rename(columns={"id": "Post ID"}).itertuples(), [])
