"""Tables of places as people write them. All are invented."""

import csv

import pytest

from stfilters.errors import StfiltersError
from stfilters.places.building.own_places import own_places


def read(*lines):
    warnings = []
    places = own_places("huts.csv", enumerate(csv.DictReader(lines), 2), warnings.append)
    return [(p.name, p.kind, p.lat, p.lon, p.population, len(p.names)) for p in places], warnings


@pytest.mark.parametrize(
    "lines",
    [
        ("Place name,Latitude (°N),Longitude (°W),Population (thousands)", "Hut,53.5,1.25,1.2"),
        ("Name,Breite,Länge,Einwohner", "Hut,53.5° N,1.25 W,1.200"),
        ("name,lat,lon,population,kind,aliases", "Hut,53.5,-1.25,1200,NA,NA"),
    ],
)
def test_headings_units_and_missing_values(lines):
    assert read(*lines) == ([("Hut", "facility", 53.5, -1.25, 1200, 1)], [])


def test_what_is_left_out_is_named_once():
    places, warnings = read("name,lat,lon,Beds", "Hut,53,1,4", "Total,52,1,6", "Summe,,,10", "Total,105,2,10")
    assert [place[0] for place in places] == ["Hut", "Total"]
    assert [warning.split('"')[1] for warning in warnings] == ["Summe", "Total", "Beds"]


def test_a_row_of_totals_is_no_place_even_if_its_sums_make_a_point():
    places, [warning] = read("name,lat,lon", "Hut,５３．５,1", "Camp,-33,-70", "Total,20.5,-69")
    assert [place[0] for place in places] == ["Hut", "Camp"]
    assert "row of totals" in warning


@pytest.mark.parametrize(
    ("lines", "message"),
    [(("name,lat (rad),lon", "Hut,0.9,0.1"), "no known unit"), (("name,lat,lon", "NA,53,1"), "line 2: no name")],
)
def test_what_cannot_be_told_is_refused(lines, message):
    with pytest.raises(StfiltersError, match=message):
        read(*lines)
