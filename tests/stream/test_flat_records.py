"""What a flat input record becomes before any stage sees it."""

from datetime import datetime
from importlib import import_module

import pytest

import stfilters
from stfilters.stream import sources


def test_the_standard_fields_are_set_and_all_others_kept(read):
    post = {"id": 7, "text": "Quake", "lang": "EN-gb", "created_at": "2015-05-13 14:30:00+00:00", "mine": {"x": [1]}}
    assert read(post) == [
        post | {"id": "7", "lang": "en", "created_at": "2015-05-13T14:30:00Z", "geo": None, "steps": []}
    ]


@pytest.mark.parametrize(
    "digits", ["1211490757518839813", "18446744073709551617", "340282366920938463463374607431768211455"]
)
def test_an_id_never_passes_through_a_float(read, digits):
    assert read(f'{{"id":{digits},"text":"x"}}')[0]["id"] == digits


def test_a_post_without_an_id_gets_one_that_does_not_depend_on_its_position(read):
    first, second, again = read('{"text":"one"}\n{"text":"two"}\n{"text":"one"}')
    assert first["id"] == again["id"] != second["id"]


@pytest.mark.parametrize(
    ("given", "code"), [("de-AT", "de"), ("German", "de"), ("fr", "fr"), ("und", None), ("qme", None)]
)
def test_language_codes(read, given, code):
    assert read({"text": "x", "lang": given})[0]["lang"] == code


def test_lang_option_overrides_even_a_tokenised_record(read):
    record = {"id": "1", "text": "x", "lang": "en", "steps": ["tokenize"], "tokens": ["x"], "offsets": [0]}
    assert read(record, lang="de")[0]["lang"] == "de"


@pytest.mark.parametrize("value", [1431527400, 1431527400123, "1431527400123.0", "Wed May 13 14:30:00 +0000 2015"])
def test_times(read, value):
    assert read({"text": "x", "created_at": value})[0]["created_at"] == "2015-05-13T14:30:00Z"


def test_no_digit_and_no_detail_of_a_field_is_lost(read):
    [record] = read('{"text":"x","geo":{"lat":1,"lon":2,"accuracy":5},"big":123456789012345678901234567890,"f":1e30}')
    assert (record["raw"]["geo"]["accuracy"], record["big"], record["f"]) == (5, "123456789012345678901234567890", 1e30)


def test_a_local_time_gives_the_zone_of_a_record_that_has_none(read):
    [record] = read({"text": "x", "created_at": "2015-05-13T22:30:00-05:00"})
    assert (record["created_at"], record["timezone"]) == ("2015-05-14T03:30:00Z", "-05:00")


def test_a_time_without_a_zone_is_in_the_records_own(read):
    [record] = read({"text": "x", "created_at": "2015-05-13 01:30", "timezone": "Europe/Sofia"})
    assert record["created_at"] == "2015-05-12T22:30:00Z"


@pytest.mark.parametrize(
    ("given", "zone"), [("Europe/Sofia", "Europe/Sofia"), ("+0200", "+02:00"), ("UTC-5", "-05:00")]
)
def test_time_zones(read, given, zone):
    assert read({"text": "x", "timezone": given})[0]["timezone"] == zone


@pytest.mark.parametrize(
    "geo",
    [
        {"lat": 42.7, "lon": 23.3},
        {"latitude": "42.7", "longitude": "23.3"},
        {"type": "Point", "coordinates": [23.3, 42.7]},
    ],
)
def test_coordinates(read, geo):
    assert read({"text": "x", "geo": geo})[0]["geo"] == {"lat": 42.7, "lon": 23.3}


def test_fields_with_our_names_and_another_meaning_move_under_raw(read):
    theirs = {
        "location": "my sofa",
        "error": 0.3,
        "timezone": "Pacific Time",
        "steps": ["mix", "bake"],
        "tokens": 12,
        "geo": "EMEA",
    }
    [record] = read({"text": "x", **theirs})
    assert record["raw"] == theirs
    assert set(record) == {"id", "text", "lang", "created_at", "geo", "steps", "raw"}


def test_given_spans_are_completed_and_sorted(read):
    spans = [{"start": 9, "end": 13, "label": "LOCATION"}, {"start": 0, "end": 5, "label": "LOCATION"}]
    [record] = read({"text": "Leeds to York", "spans": spans})
    assert [span["text"] for span in record["spans"]] == ["Leeds", "York"]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (rb'{"text":"cut \ud83d"}', "cut \ufffd"),
        (rb'{"text":"\ud83d\ude31 \ude31 \\ud83d"}', "😱 \ufffd \\ud83d"),
        (b'{"text":"cut \xed\xa0\xbd"}', "cut \ufffd"),
        (b'{"text":"cut \xf0\x9f\x98"}', "cut \ufffd"),
        (b'\xef\xbb\xbf{"text":"marked"}\r\n', "marked"),
        (b'{"text":"a\tb","score":NaN}', "a\tb"),
    ],
)
def test_small_damage_does_not_cost_a_record(read, line, text):
    assert [record["text"] for record in read(line)] == [text]


def test_plain_text_is_a_post_a_line(read):
    records = read('\ufeffQuake in Sofia\r\n\n{"not": json}\u2028still\n', format="text")
    assert [record["text"] for record in records] == ["Quake in Sofia", '{"not": json}\u2028still']


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("Quake in Sofia", "use --format text"),
        ('{"text":"tw{"text":"three"}', "broken JSON"),
        ("42", "not a JSON object"),
        ('{"words":"x","user":"y"}', "no text field (found: words, user)"),
        ('{"text":null}', "the text is null"),
        (b'{"text":"K\xf6ln"}', "not UTF-8"),
        ('{"text":"x","created_at":"2015-02-30T00:00:00Z"}', "cannot read the time"),
        ('{"text":"x","spans":[{"start":0,"end":9,"label":"A"}]}', "offsets from 0 to 1"),
        ('{"text":"ab","spans":[{"start":0,"end":1,"label":"A","text":"b"}]}', "the text there is 'a'"),
        ('{"text":"x","spans":[{"start":0}]}', "needs a start, an end and a label"),
        ('{"text":"new","lang":"en","steps":["tokenize"],"tokens":["old"],"offsets":[0]}', "do not fit the text"),
        ('{"text":"x","lang":"en","steps":["tokenize"],"tokens":["x"],"offsets":["0"]}', "do not fit the text"),
        ('{"text":"x","lang":"en","steps":["tokenize"],"tokens":"x"}', "do not fit the text"),
        pytest.param('{"a":' * 5000 + "1" + "}" * 5000, "nested too deeply", id="deep"),
        pytest.param('{"text":"' + "x" * 1_000_001 + '"}', "the limit is 1,000,000", id="long"),
    ],
)
def test_a_bad_line_is_rejected_with_its_cause(read, line, reason):
    [record] = read(line, format="jsonl")
    assert reason in record["error"]
    assert record["steps"] == ["rejected"]


def test_an_error_record_holds_the_line_and_its_id(read):
    assert read('\n{"id":1211490757518839813,"text":"cut o\n') == [
        {
            "id": "1211490757518839813",
            "error": "broken JSON (unterminated string at column 34); the line may be cut off",
            "line": 2,
            "input": '{"id":1211490757518839813,"text":"cut o',
            "text": "",
            "spans": [],
            "steps": ["rejected"],
        }
    ]


def test_an_overlong_line_is_refused_without_being_kept(monkeypatch):
    monkeypatch.setattr(sources, "MAX_LINE", 10)
    batches = sources.split_lines([b"a\n12345678", b"12345678", b"12345678", b"12345678\nb"])
    first, refused, last = (item for batch in batches for item in batch.items)
    assert (first, refused.content, last) == (b"a", b"1234567812345678", b"b")


@pytest.mark.parametrize("missing", ["NA", "nan", "NaN", "N/A", "#N/A", "<NA>", "NULL", "None", "\\N", "NaT", "-"])
def test_a_missing_value_is_none_in_every_field_but_the_text(read, missing):
    names = ["id", "event_id", "language", "created_at", "timezone", "geo", "lat", "lon", "retweet_of", "text"]
    [record] = read(",".join(names) + "\n" + ",".join([missing] * len(names)))
    assert (record["text"], record["id"][:5]) == (missing, "text-")
    assert {record.get(name) for name in ("event_id", "lang", "created_at", "timezone", "geo", "retweet_of")} == {None}


@pytest.mark.parametrize(
    ("heading", "cell", "option"),
    [
        ("long_lat", '"23.3,42.7"', None),
        ("long_lat", '"23.3,42.7"', "long_lat"),
        ("Lon/Lat", '"23.3 42.7"', "lon lat"),
        ("lat_lng", '"42.7, 23.3"', None),
        ("where", "POINT (23.3 42.7)", "where"),
        ("Latitude (°),Longitude (°)", "42.7,23.3", None),
    ],
)
def test_a_points_heading_tells_its_order(read, heading, cell, option):
    assert read(f"body,{heading}\nHail,{cell}\n", geo_field=option)[0]["geo"] == {"lat": 42.7, "lon": 23.3}


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_data_frame_gives_its_rows(library):
    columns = {"id": [7, 8], "text": ["Hail", "Snow"], "created_at": [datetime(2021, 3, 9, 20, 30), None]}
    module = import_module(library)
    records = stfilters.annotate((module.table if library == "pyarrow" else module.DataFrame)(columns), ["tokenize"])
    assert [(record["id"], record["text"], record["created_at"]) for record in records] == [
        ("7", "Hail", "2021-03-09T20:30:00Z"),
        ("8", "Snow", None),
    ]


def test_a_named_index_is_a_column_and_pandas_missing_values_are_null():
    pandas = import_module("pandas")
    frame = pandas.DataFrame({"id": [7], "text": ["Hail"], "seen": [pandas.NaT], "likes": [pandas.NA]}).set_index("id")
    [record] = stfilters.annotate(frame, ["tokenize"])
    assert (record["id"], record["seen"], record["likes"]) == ("7", None, None)
