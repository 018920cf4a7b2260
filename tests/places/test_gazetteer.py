"""Writing and reading a gazetteer, on an invented country."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stfilters.places.building.builder import Builder
from stfilters.places.entries import Entry, Name, Role
from stfilters.places.fields import dbpedia_iri
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geometry import distance_km
from stfilters.places.spelling import name_key


@pytest.fixture(scope="module")
def gazetteer(tmp_path_factory):
    builder = Builder()
    for entry in [
        Entry("Strelsau", "city", 50.0, 14.0, "RU.01", 30, 2_000_000, timezone="Europe/Prague"),
        Entry("Zenda", "city", 50.0, 14.12, "RU.01", 40, 900, names=[Name("Зенда", Role.USUAL, "bg")]),
        Entry("Zenda", "city", 51.0, 15.0, "RU.02", 50, 5_000, timezone="Europe/Warsaw"),
        Entry("Elphberg", "admin1", 50.1, 14.1, "RU.01", 20),
        Entry("Ruritania", "country", 50.5, 14.5, "RU", 10, names=[Name("R.T.", Role.SHORT_FORM, "en")]),
    ]:
        builder.add(entry)
    path = tmp_path_factory.mktemp("gazetteer") / "ruritania.stf"
    builder.write(path)
    return Gazetteer(path)


def test_a_place_knows_its_parents(gazetteer):
    town = gazetteer.by_id(30)
    assert (town.name, town.admin1, town.country, town.country_name) == ("Strelsau", "Elphberg", "RU", "Ruritania")
    assert gazetteer.parent(town, "country") == gazetteer.country("RU")
    assert gazetteer.parent(gazetteer.by_id(50), "admin1") is None


def test_a_fine_place_keeps_its_town_when_the_rows_are_sorted(tmp_path):
    builder = Builder()
    builder.add(Entry("Zenda", "city", 51.0, 15.0, geonames_id=50))
    town = builder.add(Entry("Strelsau", "city", 50.0, 14.0, geonames_id=30, population=785_000))
    bridge = builder.add(Entry("Old Bridge", "facility", 50, 14, feature="bridge", town=town, osm="way/7"))
    builder.add(Entry("Long Street", "street", 50.0, 14.0, town=town, radius_km=1.2))
    builder.set_wikipedia(bridge, "Old_Bridge")
    builder.write(tmp_path / "fine.stf")
    fine = Gazetteer(tmp_path / "fine.stf")
    [bridge], [street], town = fine.lookup("Old Bridge"), fine.lookup("Long Street"), fine.by_id(30)
    assert (bridge.feature, bridge.osm, bridge.town_name, bridge.radius_km) == ("bridge", "way/7", "Strelsau", 0.3)
    assert (street.feature, street.osm, fine.parent(street, "town"), street.radius_km) == (None, None, town, 1.2)
    assert (town.town, town.radius_km) == (-1, 10)


# Written by the release, with invented places.
FORMAT_2 = Path(__file__).with_name("gazetteer-version-2.stf")


def test_a_format_2_file_opens_whole():
    [town] = Gazetteer(FORMAT_2).lookup("Щрелзау")
    assert town[1:10] == (30, "Strelsau", "city", 50.0, 14.0, "RU", "Ruritania", "Elphberg", None)
    assert town[10:15] == (785_000, "Europe/Prague", "CZ010", "Q1", "Strelsau")
    assert (town.feature, town.town, town.town_name, town.osm, town.radius_km) == (None, -1, None, None, 10)


def test_a_format_2_file_can_be_built_upon(tmp_path):
    base = Gazetteer(FORMAT_2)
    builder = Builder.starting_from(base)
    builder.add(Entry("Strelsau West", "facility", 50, 13.9, "RU.01", feature="station", town=base.by_id(30).row))
    builder.write(tmp_path / "more.stf")
    more = Gazetteer(tmp_path / "more.stf")
    assert more.by_id(30)[1:] == base.by_id(30)[1:]
    assert [(place.town_name, place.admin1) for place in more.lookup("Strelsau West")] == [("Strelsau", "Elphberg")]


@pytest.mark.parametrize("geonames_id", [-1, 0, 35, 2**40])
def test_an_unknown_id_gives_none(gazetteer, geonames_id):
    assert gazetteer.by_id(geonames_id) is None


@pytest.mark.parametrize(
    ("name", "kind", "ids"),
    [("ZENDA", None, [50, 40]), ("зенда", "city", [40]), ("Zenda", "country", []), ("rt", None, [10]), ("", None, [])],
)
def test_lookup_gives_the_largest_first(gazetteer, name, kind, ids):
    assert [place.geonames_id for place in gazetteer.lookup(name, kind)] == ids


def test_the_outskirts_of_a_city_belong_to_it(gazetteer):
    assert gazetteer.nearest_town(50.0, 14.08).name == "Strelsau"


@settings(derandomize=True, deadline=None)
@given(st.floats(45, 56), st.floats(7, 22))
def test_a_town_is_found_exactly_when_one_is_within_400_km(gazetteer, lat, lon):
    km = distance_km(lat, lon, np.array([50, 50, 51]), np.array([14, 14.12, 15]))
    assert (gazetteer.nearest_town(lat, lon) is not None) == (km.min() <= 400)


@pytest.mark.parametrize(("one", "other"), [("São Paulo", "#saopaulo"), ("Łódź", "LODZ"), ("Gießen", "Giessen")])
def test_spellings_with_one_key(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Île-de-France", "Île-de-France"),
        (" Côte  d'Or_(river)", "Côte_d'Or_(river)"),
        ("Z%C3%BCrich", "Zürich"),
        ('"Why?" 100%', "%22Why%3F%22_100%25"),
    ],
)
def test_dbpedia_names_are_escaped_as_dbpedia_does(title, name):
    assert dbpedia_iri(title) == f"http://dbpedia.org/resource/{name}"
