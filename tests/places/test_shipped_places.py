"""The stations, airports, quarters and villages of the shipped gazetteer."""

import pytest
from marked_posts import places

from stfilters.places.gazetteer import open_gazetteer, shipped_gazetteer

GAZETTEER = open_gazetteer()


@pytest.mark.parametrize(
    ("lang", "name", "place"),
    [
        ("de", "Bonn Hbf", ("station", "Bonn", "DEA22")),
        ("de", "Bonn Hauptbahnhof", ("station", "Bonn", "DEA22")),
        ("de", "Frankfurt(Main)Süd", ("station", "Frankfurt am Main", "DE712")),
        ("de", "Stuttgart Nordbahnhof", ("station", "Stuttgart", "DE111")),
        ("de", "Flughafen München", ("airport", "Munich", "DE21B")),
        ("en", "Heathrow", ("airport", "London", "UKI74")),
        ("bg", "летище Бургас", ("airport", "Burgas", "BG341")),
    ],
)
def test_a_station_or_airport_has_its_town_and_its_own_code(lang, name, place):
    [found] = places(f"[{name}]", lang, label="SPATIAL_ENTITY")
    assert (found["feature"], found["town"], found["nuts"]) == place


@pytest.mark.parametrize(
    ("lang", "name", "nuts"),
    [
        ("de", "Celle", "DE931"),
        ("de", "Halle (Westf.)", "DEA42"),
        ("de", "Nienburg (Saale)", "DEE0C"),
        ("de", "Brandenburg (Havel)", "DE401"),
        ("de", "Frankfurt a.d. Oder", "DE403"),
        ("en", "Firenze", "ITI14"),
        ("en", "Napoli", "ITF33"),
        ("bg", "Кладница", "BG414"),
    ],
)
def test_a_town_is_not_taken_for_its_station_province_or_namesake(lang, name, nuts):
    [found] = places(f"[{name}]", lang)
    assert (found["kind"], found["nuts"]) == ("city", nuts)


@pytest.mark.parametrize(("name", "town"), [("Лозенец", "Sofia"), ("Peckham", "London"), ("Endenich", "Bonn")])
def test_a_quarter_has_its_town(name, town):
    assert [place.town_name for place in GAZETTEER.lookup(name, "district")] == [town]


@pytest.mark.parametrize("word", ["HAM", "MAN", "SEA", "SIN", "DEN"])
def test_a_code_that_is_a_word_is_no_airport(word):
    assert [place.name for place in GAZETTEER.lookup(word) if place.feature == "airport"] == []


def test_no_two_places_share_an_id_or_a_link():
    for column in ("geonames_id", "wikidata"):
        stated = GAZETTEER.arrays[column][GAZETTEER.arrays[column] > 0].tolist()
        assert len(set(stated)) == len(stated)


def test_the_file_stays_under_45_mb():
    assert shipped_gazetteer().stat().st_size < 45e6
