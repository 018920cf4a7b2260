"""GeoJSON, CSV and the terminal, as `stfilters convert` writes them."""

import csv
import io
import re
import subprocess
import sys
from pathlib import Path

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stfilters import formats
from stfilters.errors import StfiltersError
from stfilters.formats import exports, terminal
from stfilters.formats.rows import pieces

ROOT = Path(__file__).parents[2]


def table(lines):
    return list(csv.DictReader(io.StringIO("\n".join(lines).removeprefix("\ufeff"), newline="")))


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("@ana hello", "'@ana hello"),
        ("+44 20", "'+44 20"),
        ("-5 degrees", "'-5 degrees"),
        ("-3.5", "-3.5"),
        ("-3+5", "'-3+5"),
        ("\t=A1", "\t'=A1"),
        ("a;=A1\n=A2", "a;'=A1\n'=A2"),
        ('1+1=2, "we said" ;-)\r\nТрус', '1+1=2, "we said" ;-)\r\nТрус'),
    ],
)
def test_csv_defuses_what_would_start_a_formula_and_changes_nothing_else(post, text, cell):
    [row] = table(exports.write_csv([post(text, text)]))
    assert (row["id"], row["text"]) == (cell, cell)


@settings(derandomize=True, database=None)
@given(st.text('=+@;,"\t\n\r a'), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whichever_separator_a_spreadsheet_assumes(post, text, separator):
    written = "\n".join(exports.write_csv([post(text, text)]))
    cells = [cell for row in csv.reader(io.StringIO(written, newline=""), delimiter=separator) for cell in row]
    assert not any(cell.lstrip(" ").startswith(("=", "+", "@")) for cell in cells)


def test_csv_keeps_negative_numbers_as_numbers_and_tells_excel_its_encoding(post):
    lines = list(exports.write_csv([post(1, "Quake in Santiago")]))
    assert lines[0].startswith("\ufeffid,created_at,")
    assert [table(lines)[0][f"place_{name}"] for name in ("name", "lat", "nuts")] == ["Santiago", "-33.46", ""]
    assert list(exports.write_csv([])) == lines[:1]


def test_csv_of_spans_has_a_row_for_each(post):
    [row] = table(exports.write_span_csv([post(1, "In Aachen"), post(2, "Ouch")]))
    assert [row[name] for name in ("id", "span", "start", "label", "place_nuts")] == [
        "1",
        "Aachen",
        "3",
        "LOCATION",
        "DEA2D",
    ]


def test_csv_of_templates_has_a_row_for_each_slot_and_takes_no_posts_among_them(post, template):
    event = template("e", ["1", "2"], tsunami=True, countries=["Chile", "Peru"])
    assert list(exports.write_csv([event]))[1:] == [
        "e,tsunami,true,0.9,2,false,,1 | 2,3,,,,,,,",
        "e,countries,Chile | Peru,0.9,2,false,,1 | 2,3,,,,,,,",
    ]
    with pytest.raises(StfiltersError, match="different columns"):
        list(exports.write_csv([event, post(1, "Ouch")]))


def test_the_terminal_gets_colours_from_us_and_none_of_a_posts_control_characters(post, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    [shown] = terminal.write([post("\x1b[2J", "😱 Aachen\x1b]0;title\x07\n\u202e")])
    assert shown.splitlines()[1] == "😱 \x1b[36m\x1b[1mAachen\x1b[0m" + r"\x1b]0;title\x07\n\u202e"
    assert "\x1b" not in re.sub(r"\x1b\[\d+m", "", shown)


def test_without_colour_the_terminal_still_names_each_span_and_slot(post, template, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\n".join(terminal.write([post(1, "Quake in Aachen"), template("e", ["1"], dead=4)])).splitlines() == [
        "2021-06-14T03:09:00Z  en  1  Aachen, NRW, DE (50.78, 6.08, by mention)",
        "Quake in Aachen",
        "    LOCATION        Aachen                 Aachen, NRW, DE DEA2D",
        "",
        "event e",
        "    dead                 4                 stated in 1",
    ]


def test_overlapping_spans_show_each_character_once():
    extents = [(0, 4, "EVENT"), (0, 9, "LOCATION"), (5, 13, "TIMEX")]
    spans = [{"start": start, "end": end, "label": label} for start, end, label in extents]
    shown = [(text, span and span["label"]) for text, span in pieces("Fire Lake May 2", spans)]
    assert shown == [("Fire Lake", "LOCATION"), (" May", "TIMEX"), (" 2", None)]


def test_convert_annotates_a_raw_dump_first_and_takes_templates_beside_it():
    command = [
        sys.executable,
        "-m",
        "stfilters",
        "convert",
        "--to",
        "geojson",
        "examples/dump.jsonl",
        "examples/kb.jsonl",
    ]
    features = orjson.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)["features"]
    assert features[0]["properties"]["place_country"] == "CL"
    assert features[-1]["properties"]["magnitude"] == 5.6


ABOUT = {"kind": "storm", "name": "=Ada", "confidence": 0.8, "post_count": 2}
ABOUT["summary"] = {"id": "1", "text": "@ana Storm Ada\x1b[2J"}


def test_each_format_tells_what_an_incident_is_and_keeps_its_text_as_text(template, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    storm = template("e", ["1"], dead=4) | ABOUT
    row, bare = table(formats.write("csv", [storm, template("f", []) | ABOUT]))
    assert row.items() >= {"kind": "storm", "name": "'=Ada", "event_confidence": "0.8", "post_count": "2"}.items()
    assert (row["confidence"], row["summary"][:5], bare["event_id"], bare["slot"]) == ("0.9", "'@ana", "f", "")
    [shown] = formats.write("terminal", [storm])
    assert shown.splitlines()[1:3] == ["    storm, =Ada, 2 posts, confidence 0.8", r"    “@ana Storm Ada\x1b[2J”"]


def test_only_the_last_template_of_an_event_is_written_and_none_that_was_taken_back(template):
    lines = [template(event, [], dead=dead) for event, dead in zip("abcda", range(5), strict=True)]
    lines += [template("b", []) | {"merged_into": "a"}, *(template(event, []) | {"withdrawn": True} for event in "cd")]
    lines += [template("d", [], dead=7), template(None, [], dead=8), template(None, [], dead=9)]
    rows = table(formats.write("csv", lines))
    assert [row["event_id"] + row["value"] for row in rows] == ["a4", "d7", "8", "9"]
