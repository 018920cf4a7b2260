"""An edit to places/names.tsv takes effect in the next run. The posts are invented."""

import json
import os
import subprocess
import sys

import pytest

from stfilters import packs
from stfilters.places.building.builder import Builder
from stfilters.places.entries import Entry, Name, Role
from stfilters.places.gazetteer import open_gazetteer
from stfilters.text import nicknames
from stfilters.text.nicknames import Nickname, NicknameFinder
from stfilters.text.stage import Tokenizer


@pytest.fixture
def edited(monkeypatch):
    """Opens a gazetteer as if the English table lacked the rows that hold `without`, and had those in `adding`."""
    shipped = packs.rows

    def opened(without=None, adding=(), path=None):
        def rows(lang, name):
            table = shipped(lang, name)
            if (lang, name) != ("en", "places/names.tsv"):
                return table
            return [*(row for row in table if without not in row), *map(packs.Row, adding)]

        monkeypatch.setattr(packs, "rows", rows)
        monkeypatch.setattr(nicknames, "edits", nicknames.edits.__wrapped__)
        return open_gazetteer.__wrapped__(path)

    return opened


def names(gazetteer, name):
    return [place.name for place in gazetteer.lookup(name)]


def ground(folder, table, *posts):
    path = folder / "lang/en/places/names.tsv"
    path.parent.mkdir(parents=True)
    path.write_text(table, "utf-8")
    command = [sys.executable, "-m", "stfilters", "ground", "--format", "text", "--lang", "en"]
    environment = os.environ | {"STFILTERS_PATH": str(folder)}
    return subprocess.run(command, input="\n".join(posts), capture_output=True, text=True, env=environment)


def test_an_added_nickname_is_found_in_raw_text_and_grounded(tmp_path):
    table = "2638077\tname\tCutlery Central\nDE.07\tshort\tNoWe\nLake Tahoe\tname\tbig blue puddle\n"
    posts = "Cutlery Central is under water", "Storms for NoWe", "Big Blue Puddle froze", "rain #cutlerycentral"
    records = map(json.loads, ground(tmp_path, table, *posts).stdout.splitlines())
    assert [[(span["text"], span["place"]["name"]) for span in record["spans"]] for record in records] == [
        [("Cutlery Central", "Sheffield")],
        [("NoWe", "North Rhine-Westphalia")],
        [("Big Blue Puddle", "Lake Tahoe")],
        [("cutlerycentral", "Sheffield")],
    ]


@pytest.mark.parametrize(
    ("place", "cause"),
    [("999999999999", "has no place"), ("DE.99", "has no place"), ("Sheffield", "2638077 for the city")],
)
def test_a_row_without_its_place_stops_the_run(tmp_path, place, cause):
    run = ground(tmp_path, f"# Mine\n{place}\tname\tCutlery Central\n", "Hello")
    assert (run.returncode != 0, run.stdout) == (True, "")
    assert "names.tsv: line 2: " in run.stderr and cause in run.stderr


def test_a_changed_row_moves_a_built_in_name(edited):
    assert names(open_gazetteer(), "Calif.")[0] == "California"
    gazetteer = edited(without="Calif.", adding=[["US.NV", "short", "Calif."]])
    assert names(gazetteer, "Calif.") == ["Nevada"]
    assert "California" in names(gazetteer, "California")


def test_a_place_that_is_no_longer_foremost_still_has_its_name(edited):
    text = next(one.text for one in nicknames.built_in() if (one.lang, one.role) == ("en", "foremost"))
    before, gazetteer = open_gazetteer().lookup(text), edited(without="foremost")
    assert gazetteer.lookup(text) == before
    assert Role.FOREMOST not in [role for _, role, _ in gazetteer.names(text.lower().replace(" ", ""))]


def test_a_main_name_is_written_out_and_the_old_one_is_still_found(edited):
    gazetteer = edited(adding=[["2886242", "main", "Domstadt"]])
    assert names(gazetteer, "Domstadt")[0] == names(gazetteer, "Cologne")[0] == "Domstadt"


def test_edits_apply_to_a_gazetteer_that_was_built_before_them(edited, tmp_path):
    builder = Builder()
    builder.add(Entry("United States", "country", 40, -100, "US"))
    builder.add(Entry("California", "admin1", 37, -120, "US.CA", names=[Name("Calif.", Role.SHORT_FORM, "en")]))
    builder.write(tmp_path / "own.stf")
    gazetteer = edited("Calif.", [["us.ca", "name", "Poppy Country"]], tmp_path / "own.stf")
    assert (names(gazetteer, "Calif."), names(gazetteer, "Poppy Country")) == ([], ["California"])


@pytest.mark.parametrize(
    ("text", "tagged", "expected"),
    [
        ("The Smoke, THE SMOKE and #thesmoke", [], ["The Smoke", "THE SMOKE", "thesmoke"]),
        ("the smoke is thick at The Smokehouse", [], []),
        ("Brum's Brum-based firms", [], ["Brum", "Brum"]),
        ("@Brum https://example.org/Brum Brum@example.org", [], []),
        ("In The Smoke", [(7, 12)], ["The Smoke"]),
        ("Brum Arena", [(0, 10)], ["Brum Arena"]),
    ],
)
def test_where_an_added_name_is_marked(text, tagged, expected):
    [record] = Tokenizer()([{"text": text, "lang": "en"}])
    spans = [{"start": start, "end": end, "text": text[start:end], "label": "LOCATION"} for start, end in tagged]
    NicknameFinder([Nickname("en", "1", "name", name) for name in ("The Smoke", "Brum")]).add(record, spans)
    assert [span["text"] for span in spans] == expected
