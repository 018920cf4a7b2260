"""`-o x.csv`, `x.xlsx`, `x.geojson` and `x.parquet`, read back as an analyst would. All posts are invented."""

import io
import json
import os
from contextlib import ExitStack
from datetime import date, datetime, timezone
from pathlib import Path

import duckdb
import openpyxl
import pandas
import polars
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import stfilters
from stfilters import formats
from stfilters.cli.filters import EXPORTS
from stfilters.events.schema import load_schema, shipped_schemas
from stfilters.formats import arrow, tables, workbook

EXAMPLES = Path(__file__).parents[2] / "examples"
STREAM = EXAMPLES / "stream.jsonl"
ID = "1234567890123456789"
POST = {"id": ID, "lang": "en", "created_at": "2015-05-13T14:30:00Z", "text": "Quake hit Sheffield yesterday"}
STORM = {"event_id": "e", "kind": "storm", "confidence": 1, "slots": {"date": "2021-11-02", "dead": 4}}
ENDINGS = ("csv", "xlsx", "geojson", "parquet")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def rows_of(path):
    if path.suffix == ".geojson":
        return [feature["properties"] for feature in json.loads(path.read_bytes())["features"]]
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    if path.suffix == ".csv":
        return pandas.read_csv(path, dtype={"id": str}).to_dict("records")
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def written(target, *batches):
    """The file's content, and the warnings."""
    file, warnings = io.BytesIO(), []
    with ExitStack() as resources:
        table = formats.table_class(target)(file.write, tables.Layout(warnings.append), resources)
        for batch in batches:
            table.add(batch)
        table.finish()
    return io.BytesIO(file.getvalue()), warnings


def sheets(file):
    book = CalamineWorkbook.from_filelike(file)
    grids = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}
    return {name: [dict(zip(grid[0], row, strict=True)) for row in grid[1:]] for name, grid in grids.items()}


def test_the_commands_offer_every_table():
    assert tuple(formats.TABLES) == EXPORTS


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_incident_is_one_row(run, tmp_path, ending):
    path = tmp_path / f"x.{ending}"
    assert run("extract-event", STREAM, "-o", path).status == 0
    rows = rows_of(path)
    assert [row["kind"] for row in rows] == ["explosion", "flood", "road-accident", "storm"]
    expected = {"place": "Leipzig, Saxony, Germany", "latitude": 51.34, "longitude": 12.37, "dead": 5, "post_count": 2}
    assert rows[0].items() >= expected.items()
    assert (str(rows[0]["date"])[:10], rows[3]["name"]) == ("2021-11-02", "Odalys")
    assert 0.5 < rows[0]["confidence"] <= 1
    assert "Leipzig" in rows[0]["summary"]
    assert "injured: at least, approximate" in rows[0]["qualifiers"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_post_is_one_row_with_its_own_fields(run, tmp_path, ending):
    post = POST | {"likes": 3, "places": "mine", "location": "my desk"}
    path = tmp_path / f"x.{ending}"
    assert run("stfilters annotate -o", path, stdin=lines(post)).status == 0
    [row] = rows_of(path)
    assert (row["id"], row["text"], row["place_name"], row["place_nuts"]) == (ID, POST["text"], "Sheffield", "UKE32")
    own = json.loads(row["other"]) if ending == "parquet" else row
    assert own.items() >= {"likes": 3, "own_places": "mine", "own_location": "my desk"}.items()


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_a_table_that_is_read_again_gains_no_column(run, tmp_path, ending):
    first, second = tmp_path / f"first.{ending}", tmp_path / f"second.{ending}"
    posts = lines(POST, POST | {"id": "2", "text": "Good morning"})
    assert run("stfilters annotate -o", first, stdin=posts).status == 0
    assert run("stfilters select --in England -o", second, first).status == 0
    assert pandas.Series(rows_of(second)[0]).dropna().equals(pandas.Series(rows_of(first)[0]).dropna())


def test_a_cell_that_was_corrected_in_our_table_is_kept():
    corrected = tables.whole_post_row(POST) | {"place_name": "Leeds"}
    assert tables.whole_post_row(corrected) == tables.whole_post_row(POST) | {"own_place_name": "Leeds"}


def test_a_column_called_raw_is_kept_but_a_platforms_object_is_not():
    assert tables.whole_post_row(POST | {"raw": "QUAKE!!"})["own_raw"] == "QUAKE!!"
    assert tables.whole_post_row(POST | {"raw": {"id": 1, "user": {}}}) == tables.whole_post_row(POST)


@pytest.mark.parametrize(
    ("command", "column", "value"),
    [
        ("tokenize", "tokens", "Quake | hit | Sheffield | yesterday"),
        ("brown-featurize", "tokens", "Quake | hit | Sheffield | yesterday"),
        ("tag-time", "place_name", "Sheffield"),
        ("tag-space --jobs 2", "times", "2015-05-12"),
        ("ground", "times", "2015-05-12"),
        ("stfilters group-events", "event_kind", "earthquake"),
        ("stfilters convert", "place_country", "GB"),
        ("stfilters translate --to de --translator cat", "translation", POST["text"]),
    ],
)
def test_every_command_that_writes_records_writes_a_full_table(run, tmp_path, command, column, value):
    assert run(f"{command} -o", path := tmp_path / "x.xlsx", stdin=lines(POST)).status == 0
    assert [row[column] for row in rows_of(path)] == [value]


def test_convert_to_csv_still_has_a_row_for_each_slot(run, tmp_path):
    run("stfilters convert --to csv -o", path := tmp_path / "x.csv", stdin=lines(STORM))
    assert [(row["slot"], row["value"]) for row in rows_of(path)] == [("date", "2021-11-02"), ("dead", "4")]
    run("stfilters convert -o", path, stdin=lines(STORM))
    assert [(row["date"], row["dead"]) for row in rows_of(path)] == [("2021-11-02", 4)]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_a_bad_line_has_a_row_among_posts_and_none_among_incidents(run, tmp_path, ending):
    path, dump = tmp_path / f"x.{ending}", '{"text": null}\n' + lines(POST | {"event_id": "e"})
    assert run("stfilters annotate -o", path, stdin=dump).status == 3
    bad, good = rows_of(path)
    assert (bad["error"], good["id"]) == ("the text is null", ID)
    assert run("extract-event -o", path, stdin=dump).status == 3
    assert [row["event_id"] for row in rows_of(path)] == ["e"]


def test_error_records_that_come_first_wait_to_see_what_the_table_is_of():
    error = {"error": "broken", "text": "", "steps": ["rejected"]}
    for later, expected in ([POST], ["broken", None]), ([], ["broken"]), ([STORM], [None]):
        rows = pq.read_table(written("parquet", [error], later)[0]).to_pylist()
        assert [row.get("error") for row in rows] == expected


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_failed_run_leaves_the_earlier_file(run, tmp_path, ending):
    (path := tmp_path / f"x.{ending}").write_bytes(b"earlier")
    assert run("stfilters annotate --on-error fail -o", path, stdin=lines(POST) + "{broken\n").status == 1
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {path.name: b"earlier"}


def test_posts_and_incidents_do_not_share_a_table(run, tmp_path):
    done = run("stfilters convert -o", tmp_path / "x.parquet", stdin=lines(POST, STORM))
    assert (done.status, list(tmp_path.iterdir())) == (1, [])
    assert "a table of its own" in done.messages[0]


def test_a_missing_library_shows_before_any_input_is_read(start, tmp_path):
    (tmp_path / "pyarrow.py").write_text("raise ImportError")
    process = start(
        "extract-event -o",
        tmp_path / "x.parquet",
        env=os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{EXAMPLES.parent}"},
    )
    assert process.wait(60) == 1  # Its input is still open.
    assert b"writing Parquet needs the parquet extra; run pip install" in process.stderr.read()


def test_parquet_can_be_piped_but_not_shown(run):
    assert (
        pq.read_table(io.BytesIO(run("stfilters convert --to parquet", stdin=lines(POST)).output))["id"][0].as_py()
        == ID
    )
    ours, theirs = os.openpty()
    with os.fdopen(ours), os.fdopen(theirs) as terminal:
        assert "not for a terminal" in run("stfilters convert --to parquet", stdout=terminal).messages[0]


@pytest.mark.parametrize("target", EXPORTS)
def test_only_an_incidents_current_line_is_written(target, tmp_path):
    later, gone = STORM | {"slots": {"dead": 9}}, {"event_id": "f", "merged_into": "e", "slots": {}}
    path = tmp_path / f"x.{target.removesuffix('-wide')}"
    path.write_bytes(written(target, [STORM, STORM | {"event_id": "f"}], [later, gone])[0].read())
    assert [(row["event_id"], row["dead"]) for row in rows_of(path)] == [("e", 9)]


# GeoJSON


def test_geojson_has_longitude_first_and_keeps_a_post_with_no_place():
    located = POST | {"location": {"lat": -33.46, "lon": -70.65}}
    incident = STORM | {"slots": {"latitude": 42.6, "longitude": "23", "dead": 4}}
    features = json.load(written("geojson", [located, POST], [incident])[0])["features"]
    points = [{"type": "Point", "coordinates": point} for point in ([-70.65, -33.46], [23, 42.6])]
    assert [feature["geometry"] for feature in features] == [points[0], None, points[1]]


def test_geojson_of_nothing_is_an_empty_collection():
    assert json.load(written("geojson")[0]) == {"type": "FeatureCollection", "features": []}


def test_in_geojson_a_slot_keeps_its_name():
    [feature] = json.load(written("geojson", [STORM | {"slots": {"kind": "slab"}}])[0])["features"]
    assert feature["properties"].items() >= {"kind": "slab", "event_kind": "storm"}.items()


# CSV and workbooks

TEXTS = [
    "=1+1",
    "{=A1}",
    "@ana",
    "007",
    "1e5",
    "TRUE",
    "http://a.example",
    " a\r\nb\t",
    "<r>a</r>",
    "_x0041_",
    "Трус 😱",
]


def test_csv_defuses_the_names_of_own_fields_too():
    [row] = pandas.read_csv(written("csv-wide", [POST | {"=A1,b": "=B1"}])[0]).to_dict("records")
    assert row["'=A1,b"] == "'=B1"


def test_in_a_workbook_texts_and_ids_stay_text_and_no_cell_is_a_formula():
    file, _ = written("xlsx", [POST | {"text": text, "=user": int(ID), "likes": 3} for text in TEXTS])
    cells = [cell for row in openpyxl.load_workbook(file).active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n", "d"}
    assert not any(cell.hyperlink for cell in cells)
    file.seek(0)
    rows = sheets(file)["posts"]
    assert [row["text"] for row in rows] == TEXTS
    expected = {"id": ID, "=user": ID, "likes": 3, "created_at": datetime(2015, 5, 13, 14, 30)}
    assert rows[0].items() >= expected.items()


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(st.lists(st.lists(st.sampled_from([*'_&<>"\r\n \x01\uffff😱', "x0041", "]]>"]), min_size=1).map("".join)))
def test_any_text_comes_back_from_a_workbook(texts):
    rows = sheets(written("xlsx", [POST | {"text": f"a{text}"} for text in texts])[0])["posts"]
    assert [row["text"][1:] for row in rows] == texts


def test_a_workbook_has_dates_and_booleans_and_tells_its_size():
    file, _ = written("xlsx", [STORM | {"slots": {"date": "2021-11-02", "tsunami": True, "depth": 1e-7}}])
    header, row = (sheet := openpyxl.load_workbook(file, read_only=True)["incidents"]).values
    expected = {"date": datetime(2021, 11, 2), "tsunami": True, "depth": 1e-7}
    assert dict(zip(header, row, strict=True)).items() >= expected.items()
    assert sheet.max_row == 2


def test_a_workbook_keeps_control_characters_and_dates_that_excel_lacks():
    post = POST | {"text": "a\x00b\x1b[2J\x0b", "created_at": "1851-05-01T12:00:00Z"}
    [row] = sheets(written("xlsx", [post])[0])["posts"]
    assert (row["text"], row["created_at"]) == (post["text"], post["created_at"])


def test_a_text_that_is_too_long_for_a_cell_goes_on_in_the_next():
    text = "😱" * 20_000 + "a" * 30_000
    file, warnings = written("xlsx", [POST, POST | {"text": text, "likes": 3}])
    short, long = sheets(file)["posts"]
    parts = [long[name] for name in ("text", "text (2)", "text (3)")]
    assert ("".join(parts), long["likes"], short["text"]) == (text, 3, POST["text"])
    assert max(len(part.encode("utf-16-le")) for part in parts) <= 2 * 32_767
    assert warnings == ["a cell holds 32,767 characters, so a longer text goes on in 'text (2)'"]


@pytest.mark.parametrize(("count", "sizes"), [(0, [0]), (2, [2]), (5, [2, 2, 1])])
def test_rows_that_are_too_many_for_a_sheet_go_on_in_the_next(monkeypatch, count, sizes):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    file, warnings = written("xlsx", [POST | {"id": str(number)} for number in range(count)])
    found = sheets(file).values()
    assert ([len(rows) for rows in found], len(warnings)) == (sizes, len(sizes) > 1)
    assert [row["id"] for rows in found for row in rows] == [str(number) for number in range(count)]


def test_fields_without_end_do_not_make_columns_without_end():
    rows = sheets(written("xlsx", [POST | {f"user {number}": number} for number in range(1100)])[0])["posts"]
    assert (len(rows[0]), rows[5]["user 5"], rows[-1]["other"]) == (1001, 5, '{"user 1099":1099}')


# Parquet


def read_by_all(path):
    """The columns' names and the number of rows, on which the three readers must agree."""
    frames = [pandas.read_parquet(path), polars.read_parquet(path), duckdb.sql(f"from '{path}'").df()]
    [found] = {(tuple(frame.columns), len(frame)) for frame in frames}
    return found


@pytest.mark.parametrize(("command", "of"), [("stfilters annotate", "posts"), ("extract-event", "incidents")])
@pytest.mark.parametrize("dump", [STREAM.read_bytes(), b""], ids=["some", "none"])
def test_parquet_has_one_schema_which_pandas_polars_and_duckdb_read(run, tmp_path, command, of, dump):
    run(f"{command} -o", path := tmp_path / "x.parquet", stdin=dump)
    assert pq.read_schema(path).equals(arrow.schema(of), check_metadata=True)
    assert read_by_all(path) == (tuple(arrow.schema(of).names), run(command, stdin=dump).output.count(b"\n"))


@pytest.mark.parametrize(
    ("options", "dump", "of", "count"),
    [
        ("--kind storm", [STORM], "incidents", 1),
        ("--kind flood --jobs 2", [STORM], "incidents", 0),
        ("--min-posts 2", [], "incidents", 0),
        ("--match quake", [POST], "posts", 1),
        ("--match flood", [POST], "posts", 0),
    ],
)
def test_select_keeps_the_schema_of_what_it_selects_from(run, tmp_path, options, dump, of, count):
    run(f"stfilters select {options} -o", path := tmp_path / "x.parquet", stdin=lines(*dump))
    assert read_by_all(path) == (tuple(arrow.schema(of).names), count)


def test_each_reader_gets_the_types(run, tmp_path):
    run("stfilters annotate -o", posts := tmp_path / "posts.parquet", stdin=lines(POST, {"text": "Ouch"}))
    run("extract-event", STREAM, "-o", incidents := tmp_path / "incidents.parquet")
    instant = datetime(2015, 5, 13, 14, 30, tzinfo=timezone.utc)
    for read in (pandas.read_parquet, polars.read_parquet):
        frame = read(posts)
        assert (frame["id"][0], frame["created_at"][0], list(frame["times"][0])) == (ID, instant, ["2015-05-12"])
        assert frame["spans"][0][2]["place"]["nuts"] == "UKE32"
        assert (str(read(incidents)["dead"].dtype), read(incidents)["date"][0]) == ("Int64", date(2021, 11, 2))
    query = f"select id, epoch(created_at), spans[3].place.nuts from '{posts}' limit 1"
    assert duckdb.sql(query).fetchall() == [(ID, instant.timestamp(), "UKE32")]
    assert duckdb.sql(f"select sum(dead), min(date) from '{incidents}'").fetchall() == [(16, date(2021, 11, 2))]


def test_a_kind_of_ones_own_has_the_same_schema_and_loses_no_slot(run, tmp_path):
    post = "Avalanche near Innsbruck kills 2, 5 skiers were buried"
    for ending in ("parquet", "csv"):
        run(
            "extract-event --format text --schema",
            EXAMPLES / "avalanche.toml",
            "-o",
            tmp_path / f"x.{ending}",
            stdin=post,
        )
    assert read_by_all(path := tmp_path / "x.parquet") == (tuple(arrow.schema("incidents").names), 1)
    assert duckdb.sql(f"select kind, dead, (other->>'buried')::int from '{path}'").fetchall() == [("avalanche", 2, 5)]
    assert [row["buried"] for row in rows_of(tmp_path / "x.csv")] == [5]


def test_a_value_of_another_type_moves_to_other():
    slots = {"dead": "about 5", "injured": "7", "homes": 1.5, "date": "May", "name": "Ada", "road": 7, "tsunami": 1}
    [row] = pq.read_table(written("parquet", [STORM | {"slots": slots}])[0]).to_pylist()
    assert [row[name] for name in slots] == [None, 7, None, None, None, "7", None]
    assert json.loads(row["other"]) == {"dead": "about 5", "homes": 1.5, "date": "May", "own_name": "Ada", "tsunami": 1}
    odd = POST | {"location": {"name": "Bath", "lat": "north"}, "event_id": 7}
    odd, plain = pq.read_table(written("parquet", [odd, POST])[0]).to_pylist()
    assert (odd["place_name"], odd["event_id"], odd["other"]) == ("Bath", "7", '{"place_lat":"north"}')
    assert (plain["created_at"], plain["other"]) == (datetime(2015, 5, 13, 14, 30, tzinfo=timezone.utc), None)


def test_each_slot_of_a_shipped_kind_has_a_column_of_its_type():
    types = {"date": tables.DATE, "boolean": tables.BOOLEAN, "number": tables.NUMBER, "duration": tables.NUMBER}
    for kind in shipped_schemas():
        for name, slot in load_schema(kind).slots.items():
            expected = tables.WHOLE if slot.whole else types.get(slot.type, tables.TEXT)
            assert tables.INCIDENT_COLUMNS[name] == ([expected] if slot.multiple else expected), name


def test_parquet_is_written_as_the_posts_come(monkeypatch):
    monkeypatch.setattr(arrow, "_ROW_GROUP_BYTES", 1)
    file = pq.ParquetFile(written("parquet", *([POST | {"id": str(number)}] for number in range(3)))[0])
    assert (file.num_row_groups, file.read()["id"].to_pylist()) == (3, ["0", "1", "2"])


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_a_table_of_posts_gives_the_incidents_that_the_dump_does(run, tmp_path, ending):
    run("stfilters annotate", STREAM, "-o", path := tmp_path / f"x.{ending}")
    assert run("extract-event", path) == run("extract-event", STREAM)


# Python


@pytest.mark.parametrize("library", [pandas, polars])
def test_python_gives_the_tables_of_the_commands(run, tmp_path, library):
    dump = tmp_path / "dump.jsonl"
    posts = [json.loads(line) for line in STREAM.read_text("utf-8").splitlines()]
    frame = library.DataFrame(posts)
    dump.write_text(lines(*posts))
    for command, function in ("stfilters annotate", stfilters.annotate), ("extract-event", stfilters.extract_events):
        run(command, dump, "-o", path := tmp_path / "x.parquet")
        assert stfilters.to_arrow(function(frame)).equals(pq.read_table(path), check_metadata=True)
    templates = [json.loads(line) for line in run("extract-event", dump).output.splitlines()]
    assert stfilters.extract_events(frame) == stfilters.extract_events(stfilters.annotate(frame)) == templates


def test_extract_events_takes_the_options_of_the_command_and_tells_of_bad_records():
    posts = [{"body": "Avalanche near Innsbruck kills 2"}, {"body": None}]
    with pytest.warns(UserWarning, match="left out 1 bad record; the first is record 2: the text is null"):
        [found] = stfilters.extract_events(posts, schema=EXAMPLES / "avalanche.toml", text_field="body")
    assert (found["kind"], found["slots"]["dead"]) == ("avalanche", 2)
    with pytest.raises(stfilters.errors.StfiltersError, match="record 2"):
        stfilters.extract_events(posts, text_field="body", on_error="fail")


def test_an_empty_result_has_its_schema():
    assert stfilters.to_arrow(stfilters.annotate([])).schema == arrow.schema("posts")
    assert stfilters.to_arrow(stfilters.extract_events(["Good morning"])).schema == arrow.schema("incidents")
    assert stfilters.to_arrow([], of="incidents").schema == arrow.schema("incidents")
    with pytest.raises(TypeError, match="call one of those first"):
        stfilters.to_arrow(pandas.DataFrame([POST]))


def test_a_frame_keeps_its_rows_ids_zones_and_index():
    times = pandas.to_datetime(["2021-03-28 03:30", None, None]).tz_localize("Europe/Berlin")
    columns = {"id": pandas.array([int(ID), None, 3], "Int64"), "text": ["Hail", "Snow", None], "created_at": times}
    frame = pandas.DataFrame(columns, index=[5, 7, 9])
    instants = [datetime(2021, 3, 28, 1, 30, tzinfo=timezone.utc), None, None]
    for form in frame, polars.from_pandas(frame), polars.from_pandas(frame).lazy():
        table = stfilters.to_arrow(stfilters.annotate(form)).to_pydict()
        assert (table["id"][::2], table["created_at"]) == ([ID, "3"], instants)
        assert table["error"] == [None, None, "the text is null"]
    assert [record["index"] for record in stfilters.annotate(frame[:2], [])] == [5, 7]
    assert "index" not in stfilters.annotate(frame.reset_index(drop=True), [])[0]


def test_a_frame_loses_no_column_and_keeps_its_lists():
    frame = pandas.DataFrame([["Hail", 1, 2]], columns=["text", "n", "n"])
    frame["tags"] = stfilters.to_arrow(stfilters.annotate([POST])).to_pandas()["events"]
    [record] = stfilters.annotate(frame, [])
    assert (record["n"], record["n_3"], record["tags"]) == (1, 2, ["Quake", "hit"])


def test_ids_that_pandas_has_rounded_are_told_of():
    with pytest.warns(UserWarning, match="was rounded"):
        stfilters.annotate(pandas.DataFrame({"id": [int(ID), None], "text": ["Hail", "Snow"]}), [])
