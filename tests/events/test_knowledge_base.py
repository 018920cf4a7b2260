"""Knowledge bases and gold tables as people write them. All events are invented."""

import csv
import json

import pytest

from stfilters.errors import StfiltersError
from stfilters.events.knowledge_base import read_facts
from stfilters.events.schema import load_schema, parse_schema

EARTHQUAKE = load_schema("earthquake")


def read(table, schema=EARTHQUAKE):
    """The facts in a table whose rows are parted by " / ", and the warnings."""
    warnings = []
    rows = csv.DictReader(table.split(" / ")) if isinstance(table, str) else table
    events = read_facts(rows, schema, warn=warnings.append)
    return {key: {slot: values[0] for slot, values in facts.items()} for key, facts in events.items()}, warnings


@pytest.mark.parametrize(
    ("heading", "cell", "slot", "value"),
    [
        ("Magnitude (Mw)", "5.9", "magnitude", 5.9),
        ("MAG", "5.9", "magnitude", 5.9),
        ("Deaths", "14", "dead", 14),
        ("Todesopfer", "14", "dead", 14),
        ("Загинали", "14", "dead", 14),
        ("Deaths (thousands)", "1.5", "dead", 1500),
        ("Depth (km)", "12", "depth", 12),
        ("Depth [mi]", "10", "depth", 16.1),
        ("Depth (in miles)", "10", "depth", 16.1),
        ("depth_km", "12", "depth", 12),
        ("depthMiles", "10", "depth", 16.1),
        ("depth_in_m", "12500", "depth", 12.5),
        ("Depth (km)", "10 mi", "depth", 16.1),
        ("Duration (min)", "1.5", "duration", 90),
        ("Duration", "2 min", "duration", 120),
        ("Longitude (°W)", "71.25", "longitude", -71.25),
        ("Lat", "33.5°S", "latitude", -33.5),
        ("PGA (%g)", "35", "peak_acceleration", 0.35),
        ("Date (MM/DD/YYYY)", "02/01/2024", "date", "2024-02-01"),
        ("Tsunami?", "Nein", "tsunami", False),
        ("Time (UTC−3)", "01:10", "time", "04:10:00"),
        ("Time (UTC)", "04:10", "time", "04:10:00"),
        ("Time (hh:mm)", "04:10", "time", "04:10:00"),
    ],
)
def test_a_heading_gives_the_slot_and_the_unit(heading, cell, slot, value):
    assert read([{"event_id": "a", heading: cell}]) == ({"a": {slot: value}}, [])
    assert read([{"Event ID": "a", "Slots": {heading: cell}}]) == ({"a": {slot: value}}, [])


@pytest.mark.parametrize(
    "table",
    [
        "date,time / 2022-07-02,03:30 +09:00",
        "date,Time (UTC+9) / 2022-07-02,03:30",
        "date,Time (JST) / 2022-07-02,03:30",
        "date,time / 2022-07-02,03:30 JST",
        "date,time_jst / 2022-07-02,03:30",
        "Date (JST),Time / 2022-07-02,03:30",
        "date,time,Time zone / 2022-07-02,03:30,Asia/Tokyo",
        "date,Local time,tz / 2022-07-01,20:30,Europe/Berlin",
        "date,time / 2022-07-01,20:30 Europe/Berlin",
        "date,Time (UTC),timezone / 2022-07-01,18:30,Asia/Tokyo",
        "Date (UTC),Time (+09:00) / 2022-07-01,03:30",
        "Date (local),Time (UTC),timezone / 2022-07-02,18:30,Asia/Tokyo",
        "date / 2022-07-02T03:30:00+09:00",
        "date,timezone / 2022-07-02 03:30,+09:00",
        "time / 2022-07-01T18:30:00.000Z",
        "date,time / 2022-07-02,2022-07-02 03:30 +09:00",
        "date,time / 2022-07-01 00:00:00,1899-12-30 18:30:00",
    ],
)
def test_the_date_moves_to_utc_with_the_time(table):
    table = "id," + table.replace(" / ", " / a,")
    assert read(table) == ({"a": {"date": "2022-07-01", "time": "18:30:00"}}, [])


@pytest.mark.parametrize(
    ("country", "zone", "time"), [("China", "CST", "02:00"), ("Mexico", "CST", "16:00"), ("India", "IST", "04:30")]
)
def test_the_country_settles_an_abbreviation(country, zone, time):
    events, _ = read(f"id,country,date,Time ({zone}) / a,{country},2022-01-05,10:00")
    assert events["a"]["time"] == f"{time}:00"


@pytest.mark.parametrize("cell", ["2022-07-02", "2022-07-02 00:00:00"])
def test_a_date_alone_stays_as_it_is(cell):
    assert read(f"id,date,timezone / a,{cell},Asia/Tokyo")[0] == {"a": {"date": "2022-07-02"}}


def test_one_date_shows_the_order_of_all():
    assert read("id,date / a,01/02/2024 / b,25/02/2024")[0]["a"] == {"date": "2024-02-01"}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,Depth (fathoms) / a,3", '"fathoms", which is no known unit'),
        ("id,Deaths (per 100k) / a,3", "is a rate"),
        ("id,depth / a,3 leagues", "which is no number"),
        ("id,Longitude (W) / a,-3", "two ways"),
        ("id,date,Time (XYZT) / a,2022-07-02,03:30", 'cannot read the zone "XYZT"'),
        ("id,date,time,timezone / a,2022-07-02,03:30,Atlantis", 'cannot read the zone "Atlantis"'),
        ("id,date,Time (local) / a,2022-07-02,03:30", "is in local time"),
        ("id,time,timezone / a,03:30,Europe/Sofia", "needs a date"),
        ("id,date,time / a,2022-07-02,25:30", "cannot be read"),
        ("id,date / a,25/02/2024 / b,02/26/2024", "has the day first"),
        ("id,Deaths,Fatalities / a,3,4", '"Deaths", "Fatalities" each give dead'),
        ("id,dead / NA,3", "no event_id"),
        ("id,colour / a,red", r"no slots \(found: id, colour\)"),
    ],
)
def test_what_cannot_be_told_is_refused(table, message):
    with pytest.raises(StfiltersError, match=message):
        read(table)


def test_what_is_left_out_is_named_once():
    events, warnings = read("Event,Depth (mi),Depth (km),depth_error,Notes / a,10,16,2, / b,5,8,1,")
    assert events == {"a": {"depth": 16}, "b": {"depth": 8}}
    assert [warning.split('"')[1::2] for warning in warnings] == [["depth_error"], ["Depth (mi)"]]
    assert '"colour"' in read([{"event_id": "a", "slots": {"dead": 1, "colour": "red"}}])[1][0]


@pytest.mark.parametrize("row", ["Total,,6.2,5", "GESAMT:,-,,5", "Общо (2),,,5", ",Total,,5", "Mean,,6.2,2.5"])
def test_a_row_of_totals_goes_by_its_label(row):
    events, [warning] = read(f"id,city,magnitude,dead / a,Lima,6.8,2 / {row} / b,Ica,5.6,3")
    assert list(events) == ["a", "b"]
    assert "row of totals" in warning


def test_what_says_that_it_is_unknown_is_no_value():
    assert read("id,city,dead,depth,injured / a,Unknown,k. A.,nan,2") == ({"a": {"injured": 2}}, [])


def test_a_row_may_end_before_its_empty_cells():
    rows = [{"id": "a", "Notes": ""}, {"id": "b", "Notes": "", "dead": "2"}]
    assert read(rows) == ({"a": {}, "b": {"dead": 2}}, [])


def test_a_footnote_is_no_event():
    events, [warning] = read("id,dead / a,2 / * provisional, / Source: the town hall,")
    assert (list(events), warning.split('"')[1::2]) == (["a"], ["* provisional", "Source: the town hall"])


def test_a_slot_of_no_schema_may_hold_values_of_several_types(command, tmp_path):
    gold = [{"event_id": "a", "slots": {"road": 66}}, {"event_id": "b", "slots": {"road": "A7"}}]
    (tmp_path / "gold.json").write_text(json.dumps(gold))
    assert command("score", "--gold", "gold.json", records=gold)[1][0]["strict"]["f1"] == 100


@pytest.mark.parametrize("row", ["c,,", "c,,5", "Total,Lima,5", "total-2021,,5"])
def test_a_real_row_is_never_taken_for_totals(row):
    events, warnings = read(f"id,city,dead / a,,2 / b,,3 / {row}")
    assert (len(events), warnings) == (3, [])


@pytest.mark.parametrize(
    ("table", "country", "warns"),
    [
        ("a,NA,3 / b,ZA,4", "Namibia", False),
        ("a,NA,3 / b,Peru,4", None, False),
        ("a,NA,3 / b,ZA,NA", None, True),
    ],
)
def test_na_is_namibia_among_codes(table, country, warns):
    events, warnings = read(f"id,country,dead / {table}")
    assert (events["a"].get("country"), bool(warnings)) == (country, warns)


def test_slots_of_ones_own():
    slots = {"Roofs_Lost": {"type": "number"}, "cows": {"type": "number", "headings": ["Cattle"]}}
    slots |= {"dead": {"type": "number"}, "killed": {"type": "number"}}
    schema = parse_schema({"name": "storm", "slots": slots})
    assert read("id,roofs lost,CATTLE,Killed / a,4,9,2", schema) == (
        {"a": {"Roofs_Lost": 4, "cows": 9, "killed": 2}},
        [],
    )


def test_the_language_of_cues_is_a_code_in_any_case(tmp_path):
    path = tmp_path / "storm.toml"
    path.write_text(
        'cues.EN = ["gale"]\ncues.en = ["storm"]\n[slots.roofs]\ntype = "number"\ncues.de-AT = ["_ dächer"]', "utf-8"
    )
    schema = load_schema(path)
    assert (schema.cues, schema.slots["roofs"].cues) == ({"en": ["gale", "storm"]}, {"de": ["_ dächer"]})
    for tag in ("english", "eng"):
        path.write_text(f'[slots.roofs]\ntype = "number"\ncues.{tag} = ["_ roofs"]')
        with pytest.raises(StfiltersError, match=f"cues.{tag}: no post has this language"):
            load_schema(path)


def test_a_schema_that_a_model_holds_opens_whatever_its_cues():
    assert parse_schema({"name": "storm", "slots": {"roofs": {"type": "number", "cues": {"english": ["_ roofs"]}}}})


def test_score_counts_every_column_that_is_a_slot_and_names_the_others(command, tmp_path):
    (tmp_path / "gold.csv").write_text("Our list\n\nEvent;Country;Depth (km);Deaths;Source\na;PE;30;2;radio\n")
    _, [scores], errors = command(
        "score", "--gold", "gold.csv", records=[{"event_id": "a", "slots": {"Country": "Peru"}}]
    )
    assert (scores["strict"]["precision"], scores["strict"]["f1"]) == (100, 50)
    assert errors.count('"Source"') == 1


def test_score_takes_a_table_of_predictions(command, tmp_path):
    (tmp_path / "gold.jsonl").write_text('{"event_id": "a", "slots": {"Depth": 16.1, "dead": "NA", "roofs": 4}}')
    (tmp_path / "ours.csv").write_text("ID,Depth (mi),Injured,Roofs\na,10,NA,4\n")
    _, [scores], errors = command("score", "--gold", "gold.jsonl", "ours.csv")
    assert (scores["strict"]["f1"], list(scores["by_slot"]), errors) == (100, ["depth", "roofs"], "")


def test_score_matches_columns_to_the_slots_of_the_predictions(command, tmp_path):
    (tmp_path / "gold.csv").write_text("event_id,Town,Roofs\na,Selby,4\n")
    predicted = [{"event_id": "a", "slots": {"town": "Selby", "roofs": 9}}]
    _, [scores], errors = command("score", "--gold", "gold.csv", records=predicted)
    assert (scores["strict"]["f1"], list(scores["by_slot"]), errors) == (50, ["roofs", "town"], "")


def test_a_knowledge_base_with_no_event_is_refused(command, tmp_path):
    (tmp_path / "kb.csv").write_text("event_id,date,city\n")
    status, _, errors = command("group-events", "--kb", "kb.csv", records=[{"text": "Earthquake in Lima"}])
    assert (status, "kb.csv lists no event" in errors) == (1, True)


def test_a_side_file_has_its_own_encoding(command, tmp_path):
    (tmp_path / "kb.csv").write_text("id,date,city,magnitude\nk,2022-05-04,Düren,4.4\n", "cp1252")
    post = {"id": "1", "lang": "de", "created_at": "2022-05-04T09:00:00Z", "text": "Erdbeben der Stärke 4,4 in Düren"}
    kb = ("--kb", "kb.csv", "--kb-encoding", "cp1252")
    assert "--kb-encoding" in command("group-events", "--kb", "kb.csv", records=[post])[2]
    _, [linked], _ = command("group-events", *kb, records=[post])
    assert linked["event_id"] == "k"
    assert command("train-events", *kb, "-o", "m.stf", "--write-labels", "labels.jsonl", records=[linked])[0] == 0
    assert '"label":"city"' in (tmp_path / "labels.jsonl").read_text("utf-8")
    predicted = [{"event_id": "k", "slots": {"date": "2022-05-04", "city": "Düren", "magnitude": 4.4}}]
    _, [scores], _ = command("score", "--gold", "kb.csv", "--gold-encoding", "cp1252", records=predicted)
    assert scores["strict"]["f1"] == 100


def test_a_sentinel_is_no_toll_and_a_years_total_is_no_event():
    events, warnings = read("event_id,dead,depth / 1.0,-999,-1.5 / 2,0,-99 / Total 2019,7,")
    assert events == {"1": {"depth": -1.5}, "2": {"dead": 0}}
    assert [word for word in ("Total 2019", "-999", "depth cannot be -99") if word not in " ".join(warnings)] == []


def test_a_number_may_be_typed_in_full_width():
    assert read("event_id,magnitude / q,６．８")[0] == {"q": {"magnitude": 6.8}}
