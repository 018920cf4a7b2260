"""NUTS regions: their names, asking for one by name, and the version of 2024. The posts are invented."""

import json
import re

import pytest
from click.testing import CliRunner

from stfilters import annotate
from stfilters.cli.commands import load
from stfilters.errors import StfiltersError
from stfilters.places.gazetteer import open_gazetteer
from stfilters.places.nuts import in_version
from stfilters.places.stage import Grounder


def located(post, **options):
    [record] = annotate([post], [Grounder(**options)], lang="en")
    return record["location"]["nuts"], record["location"]["nuts_name"]


@pytest.mark.parametrize(
    ("town", "old", "new"),
    [
        ("Bonn", ("DEA22", "Bonn, Kreisfreie Stadt"), ("DEA22", "Bonn, Kreisfreie Stadt")),
        ("Eisenach", ("DEG0N", "Eisenach, Kreisfreie Stadt"), ("DEG0R", "Wartburgkreis")),
        ("Rotterdam", ("NL33C", "Groot-Rijnmond"), ("NL366", "Groot-Rijnmond")),
        ("Drammen", ("NO082", "Viken"), ("NO085", "Buskerud")),
        ("Sheffield", ("UKE32", "Sheffield"), (None, None)),
        ("Germany", ("DE", "Germany"), ("DE", "Germany")),
        ("Chicago", (None, None), (None, None)),
    ],
)
def test_a_code_comes_with_its_name_in_either_version(town, old, new):
    assert located(f"Storm in {town} today") == old
    assert located(f"Storm in {town} today", nuts_version=2024) == new


def test_a_point_has_the_code_of_the_version_too():
    post = {"text": "Storm", "geo": {"lat": 38.72, "lon": -9.14}}
    assert located(post, nuts_version=2024) == ("PT1A0", "Grande Lisboa")


@pytest.mark.parametrize(
    ("old", "division", "new"),
    [
        ("PT170", "PT.19.1503", "PT1B0"),
        ("PT170", "PT", "PT1"),
        ("NO082", "", "NO08"),
        ("PT18", "PT", "PT1"),
        ("NL33", "NL.11", "NL36"),
        ("NL33A", "NL.09.1961", "NL350"),
        ("DEG0", "DE.15", "DEG0"),
        ("DEG0R", "DE.15", "DEG0R"),
    ],
)
def test_a_split_region_gives_the_finest_code_that_is_certain(old, division, new):
    assert in_version(old, 2024, division) == new


def test_every_code_of_the_gazetteer_has_a_name_and_a_successor():
    gazetteer = open_gazetteer()
    for code in (code for code in gazetteer.meta["nuts"] if len(code) > 2):
        assert gazetteer.nuts_regions(code), code
        assert code.startswith("UK") or gazetteer.nuts_regions(in_version(code, 2024), 2024), code


def test_a_region_is_found_by_its_name():
    gazetteer = open_gazetteer()
    assert gazetteer.nuts_regions("oberbayern") == [("DE21", "Oberbayern")]
    assert gazetteer.nuts_regions("Yugozapaden") == [("BG41", "Югозападен")]
    assert gazetteer.nuts_regions("Viken", 2024) == []
    assert gazetteer.towns_in("PT1A0", 2024)[0].name == "Lisbon"
    assert gazetteer.lookup("Köln", "city")[0].nuts_name == "Köln, Kreisfreie Stadt"


@pytest.mark.parametrize("near", ["UKD4", "Chorley and West Lancashire"])
def test_near_takes_a_region(near):
    assert located("Storm in Lancaster today", near=near)[0] == "UKD44"


@pytest.mark.parametrize(
    ("options", "cure"), [({"near": "PT1A0"}, "add --nuts-version 2024"), ({"nuts_version": 2016}, "2021 or 2024")]
)
def test_a_wrong_version_is_named(options, cure):
    with pytest.raises(StfiltersError, match=cure):
        Grounder(**options)


@pytest.mark.parametrize("command", ["ground", "annotate", "group-events", "convert --to csv", "report"])
@pytest.mark.parametrize("is_grounded", [False, True])
def test_each_command_that_writes_codes_takes_the_version(command, is_grounded, tmp_path):
    post = {"lang": "en", "text": "Storm in Drammen today"}
    (tmp_path / "posts").write_text(json.dumps(annotate([post])[0] if is_grounded else post))
    name, *options = command.split()
    files = [str(tmp_path / "posts"), "-o", str(tmp_path / "out")]
    assert CliRunner().invoke(load(name), [*options, "--nuts-version", "2024", *files]).exit_code == 0
    assert set(re.findall(r"NO08\d", (tmp_path / "out").read_text("utf-8"))) == {"NO085"}
