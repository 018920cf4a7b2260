"""The binary formats, for posts and for side files."""

import gzip
import io
import sys
import zipfile
from datetime import date, datetime, time, timezone
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from stfilters.errors import StfiltersError
from stfilters.stream.readers import read_objects, read_table

NOON = datetime(2024, 3, 4, 12)


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(table, **settings):
    pq.write_table(pa.table(table), file := io.BytesIO(), **settings)
    return file.getvalue()


def picked(records, *names):
    return [tuple(record.get(name) for name in names) for record in records]


def test_a_sheet_gives_what_its_csv_would(read):
    rows = [
        ["Collected in March"],
        [],
        [None, "ID", "Text", "Created At", "Lat", "Lon", "seen"],
        [None, 7, 'Hail,\t"big"\nin Ulm', NOON.replace(second=59, microsecond=999000), 48.4, 10, True],
        [],
        [None, "8", 112, date(2024, 3, 5), None, None, time(9, 30)],
    ]
    table = 'Collected in March\n\n,ID,Text,Created At,Lat,Lon,seen\n,7,"Hail,\t""big""\nin Ulm",'
    table += "2024-03-04 12:01:00,48.4,10,TRUE\n\n,8,112,2024-03-05,,,09:30:00\n"
    records = read(workbook(posts=rows))
    assert records == read(table)
    assert picked(records, "id", "created_at") == [("7", "2024-03-04T12:01:00Z"), ("8", "2024-03-05T00:00:00Z")]


def test_a_sheet_with_no_header_has_its_columns_numbered_from_a(read):
    records = read(workbook(posts=[[], [None, "Hail", 1], [None, "Wind", 2]]), text_field="2")
    assert picked(records, "text") == [("Hail",), ("Wind",)]


def test_a_bad_row_has_its_number_in_the_sheet(read):
    [record] = read(workbook(posts=[[], [], ["text", "created_at"], ["Hail", "never"]]))
    assert record["line"] == 4


def test_every_sheet_is_read_or_named(run):
    sheets = {"notes": [["By hand"]], "a": [["text"], ["Hail"]], "b": [["id", "tweet"], [1, "Wind"]]}
    done = run("tokenize", stdin=workbook(**sheets, old=[["text"], ["Rain"]], hidden=["old"]))
    assert (done.status, done.column("text")) == (0, ["Hail", "Wind"])
    assert [message.removeprefix("tokenize: standard input: ") for message in done.messages] == [
        "sheet 'notes' has no column such as 'text', so it is not read",
        "sheet 'old' is hidden, so it is not read",
    ]


def test_a_side_files_skipped_sheet_is_named_by_the_command_unless_it_is_quiet(run, tmp_path):
    gold = tmp_path / "gold.xlsx"
    gold.write_bytes(workbook(kb=[["event_id", "magnitude"], ["a", 5]], old=[["event_id"], ["b"]], hidden=["old"]))
    template = b'{"event_id": "a", "slots": {"magnitude": 5}}\n'
    warning = f"score: {gold}: sheet 'old' is hidden, so it is not read"
    assert run("score", "--gold", str(gold), stdin=template).messages == [warning]
    quiet = run("score", "-q", "--gold", str(gold), stdin=template)
    assert (quiet.status, quiet.messages) == (0, [])


@pytest.mark.parametrize("number", [1380175475545362437.0, 1380175475545362.0])
def test_an_id_that_was_stored_as_a_float_is_warned_of(run, number):
    for content in (workbook(posts=[["id", "text"], [number, "Hail"]]), parquet({"id": [number], "text": ["Hail"]})):
        done = run("tokenize", stdin=content)
        assert not done.column("id")[0].isdigit()
        assert "rounded" in done.messages[0]


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("posts.csv", "text\nHail\n")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped(), "if it is a zip file, unpack it"),
        (workbook(posts=[["text"], ["Hail"]])[:900], "no workbook, or a damaged one"),
        (workbook(posts=[["a", "b"], [1, 2]]), r"sheet 'posts' has no text column \(found: a, b\)"),
        (parquet({"text": ["Hail"]})[:-9], "Parquet that is cut off or damaged"),
        (parquet({"a": [1], "b": [2]}), r"has no text column \(found: a, b\)"),
    ],
    ids=["zip", "cut workbook", "workbook of no posts", "cut Parquet", "Parquet of no posts"],
)
def test_a_file_that_cannot_be_read_gets_one_message(read, content, cause):
    with pytest.raises(StfiltersError, match=cause):
        read(content)


def test_parquet_without_pyarrow_says_what_to_install(read, monkeypatch):
    content = parquet({"text": ["Hail"]})
    monkeypatch.delitem(sys.modules, "stfilters.stream.parquet", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(StfiltersError, match=r"pip install '\.\[parquet\]'"):
        read(content)


def test_parquets_types(read):
    columns = {
        "id": [1380175475545362437],
        "text": ["Hagel über Ulm".encode()],
        "lat": [Decimal("48.40")],
        "lon": [Decimal("9.99")],
        "score": [float("nan")],
        "picture": [b"\xff\xd8"],
        "label": pa.array(["hail"]).dictionary_encode(),
        "counts": pa.array([[("likes", 2)]], pa.map_(pa.string(), pa.int8())),
        "edits": [[{"on": date(2024, 3, 4)}]],
    }
    [record] = read(parquet(columns))
    assert picked([record], "id", "text", "geo") == [
        ("1380175475545362437", "Hagel über Ulm", {"lat": 48.4, "lon": 9.99})
    ]
    assert picked([record], "score", "picture", "label") == [(None, "/9g=", "hail")]
    assert picked([record], "counts", "edits") == [({"likes": 2}, [{"on": "2024-03-04"}])]


@pytest.mark.parametrize(
    ("kind", "int96", "expected"),
    [
        (pa.timestamp("ns"), False, "2024-03-04T10:00:00Z"),
        (pa.timestamp("ms", "UTC"), False, "2024-03-04T12:00:00Z"),
        (pa.timestamp("ns", "Asia/Tokyo"), False, "2024-03-04T12:00:00Z"),
        (pa.timestamp("ns"), True, "2024-03-04T12:00:00Z"),
    ],
)
def test_only_a_parquet_time_with_no_zone_is_in_the_records(read, kind, int96, expected):
    times = pa.array([NOON.replace(tzinfo=timezone.utc)], kind)
    table = {"text": ["Hail"], "created_at": times, "timezone": ["Europe/Sofia"]}
    assert read(parquet(table, use_deprecated_int96_timestamps=int96))[0]["created_at"] == expected


def test_platforms_objects_in_parquet(read):
    tweet = {"id_str": "1", "text": "Hail…", "user": {"location": "Ulm"}, "extended_tweet": {"full_text": "Hail here"}}
    objects = [tweet, {"delete": {"id": 3}}, {"id_str": "2", "text": "RT @a: Ha…", "retweeted_status": tweet}]
    records = read(parquet(pa.Table.from_struct_array(pa.array(objects))))
    assert picked(records, "id", "text", "retweet_of") == [("1", "Hail here", None), ("2", "Hail here", "1")]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_parquet_of_many_row_groups_on_standard_input(run, pack):
    done = run("tokenize", stdin=pack(parquet({"id": range(3000), "text": ["Hail"] * 3000}, row_group_size=700)))
    assert (done.column("id"), done.messages) == (list(map(str, range(3000))), [])


@pytest.mark.parametrize(
    "content",
    [
        workbook(places=[["Our stations"], ["ID", "Lat (deg)", "Opened"], [7, 48.4, None]]),
        parquet({"ID": [7], "Lat (deg)": [48.4], "Opened": [float("nan")]}),
        b"Our stations\nID,Lat (deg),Opened\n7,48.4,\n",
    ],
    ids=["workbook", "Parquet", "CSV"],
)
def test_a_side_file_has_cells_of_text_in_any_format(tmp_path, content):
    (path := tmp_path / "places").write_bytes(content)
    assert [list(row.values()) for _, row in read_table(path, ["lat"])] == [["7", "48.4", ""]]
    assert [list(row.values()) for row in read_objects(path)] == [["7", "48.4", ""]]
