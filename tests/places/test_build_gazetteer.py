"""`stfilters build-gazetteer`, on invented rows in GeoNames' and Eurostat's formats."""

import json
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from marked_posts import described, location, places

from stfilters.cli.commands import load
from stfilters.errors import StfiltersError
from stfilters.places.geometry import Outlines
from stfilters.places.stage import Grounder


def dump_row(geonames_id, name, others, lat, lon, feature, division, population=0):
    country, *admin = [*division.split("."), "", "", "", ""][:5]
    cells = [geonames_id, name, name, others, lat, lon, *feature.split("."), country, "", *admin, population]
    return "\t".join(map(str, [*cells, "", "", "Europe/Sofia", "2020-01-01"])) + "\n"


def square(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def regions(**rings):
    shapes = {code: {"type": "Polygon", "coordinates": [ring]} for code, ring in rings.items()}
    return json.dumps({"features": [{"properties": {"NUTS_ID": code}, "geometry": shapes[code]} for code in shapes]})


PLACES = (
    dump_row(40_000_001, "Dolno Izmisleno", "Долно Измислено", 42.3, 24.9, "P.PPL", "BG.51", 4000)
    + dump_row(40_000_002, "Danube River", ",".join(f"Danube {n}" for n in range(20)), 45.2, 29.7, "H.STM", "RO")
    + dump_row(40_000_003, "Hotel Nowhere", "", 42.1, 24.7, "S.HTL", "BG.51")
    + dump_row(40_000_004, "Shemshevo", "", 43.07, 25.55, "P.PPL", "BG.62")
    + dump_row(40_000_005, "Bonn Hauptbahnhof", "", 50.732, 7.097, "S.RSTN", "DE.07")
    + dump_row(728193, "Plovdiv", "Tepetata", 42.15, 24.75, "P.PPLA", "BG.51", 340_000)
)
NAMES = (
    "1\t728193\tlink\thttps://en.wikipedia.org/wiki/Plovdiv\t\t\t\t\t\t\n"
    "2\t728193\tlink\thttps://bg.wikipedia.org/wiki/Elsewhere\t\t\t\t\t\t\n"
    "3\t728193\twkdt\tQ459\t\t\t\t\t\t\n"
    "4\t40000001\tde\tNiedererfunden\t1\t\t\t\t\t\n"
    "5\t49000000\ten\tOf No Place\t\t\t\t\t\t\n"
    "6\t728193\ten\t\t\t\t1\t\t\t\n"  # a colloquial name that is empty
)
OWN = "Our shelters\n\nName;Latitude;Longitude;Aliases\nRiverside Shelter;53,381;-1,466;RS1|The Hut\n"


def build(folder, **files):
    arguments = ["--output", str(folder / "own.stf")]
    for option, content in files.items():
        path = folder / option
        if option == "geonames":
            with zipfile.ZipFile(path := folder / "BG.zip", "w") as bundle:
                bundle.writestr("readme.txt", "About the format")
                bundle.writestr("BG.txt", content)
        else:
            path.write_text(content, encoding="utf-8")
        arguments += [f"--{option.replace('_', '-')}", str(path)]
    return CliRunner().invoke(load("build-gazetteer"), arguments, catch_exceptions=False)


@pytest.fixture(scope="module")
def ground(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    polygons = regions(BG4=square(22, 41, 26, 43), BG429=square(24.8, 42.2, 25, 42.4))
    result = build(folder, geonames=PLACES, alternate_names=NAMES, nuts=polygons, csv=OWN)
    assert "1 own places, 2 new places, 4 names and links, 2 NUTS regions" in result.output
    return Grounder(folder / "own.stf")


@pytest.mark.parametrize(("lang", "name"), [("bg", "Долно Измислено"), ("de", "Niedererfunden")])
def test_a_village_from_the_dump(ground, lang, name):
    [place] = places(f"[{name}]", lang, ground)
    assert (place["uri"], place["admin1"], place["nuts"]) == ("https://sws.geonames.org/40000001/", "Plovdiv", "BG429")


def test_a_shipped_town_gains_names_and_links(ground):
    [place] = places("[Tepetata]", ground=ground)
    assert (place["dbpedia"], place["wikidata"]) == ("http://dbpedia.org/resource/Plovdiv", "Q459")


def test_a_shipped_river_village_and_station_gain_their_ids(ground):
    assert places("[Bonn Hbf]", "de", ground)[0]["geonames_id"] == 40_000_005
    assert places("[Шемшево]", "bg", ground)[0]["geonames_id"] == 40_000_004
    assert places("[Danube]", ground=ground)[0]["geonames_id"] == 40_000_002


def test_the_shipped_places_are_still_there(ground):
    assert places("[Bangor], [Maine] and [Köln]", ground=ground) == places("[Bangor], [Maine] and [Köln]")


@pytest.mark.parametrize("label", ["LOCATION", "SPATIAL_ENTITY"])
def test_an_own_place_takes_its_parents_from_its_point(ground, label):
    [place] = places("Beds free at [the hut]", ground=ground, label=label)
    assert (place["name"], place["lat"], place["admin1"], place["nuts"]) == (
        "Riverside Shelter",
        53.381,
        "England",
        "UKE32",
    )


def test_an_obscure_hotel_needs_the_post_to_be_near(ground):
    marked, fields = "Lunch at [Hotel Nowhere]", {"ground": ground, "label": "SPATIAL_ENTITY"}
    assert described(marked, **fields) == [None]
    assert described(marked, geo={"lat": 42.11, "lon": 24.71}, **fields) == ["Hotel Nowhere, facility, BG"]


def test_polygons_code_a_point_exactly(ground):
    codes = [location("Rain", ground=ground, geo={"lat": 42.3, "lon": lon})["nuts"] for lon in (24.7999, 24.8001)]
    assert codes == ["BG4", "BG429"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"geonames": NAMES}, "line 1: expected 19 columns"),
        ({"geonames": PLACES.replace("42.1\t", "north\t")}, "line 3: expected 19 columns"),
        ({"alternate_names": PLACES}, "line 1: expected up to 10 columns"),
        ({"geonames": ""}, "is empty"),
        ({"csv": "name,lat,lon\n"}, "has no rows"),
        ({"nuts": "[]"}, "not GeoJSON with polygons"),
        ({"nuts": regions(BG4=square(5e6, 2e6, 6e6, 3e6))}, "not in degrees"),
        ({"csv": "name,lat\nHut,53\n"}, "line 2: no lon"),
        ({"csv": "name,lat,lon\nHut,153,1\n"}, "line 2: lat '153' is not a number from -90 to 90"),
        ({"csv": "name,lat,lon,kind\nHut,53,1,shed\n"}, "'shed' is not a kind"),
    ],
)
def test_a_faulty_source_is_named_and_nothing_is_written(tmp_path, files, message):
    with pytest.raises(StfiltersError, match=message):
        build(tmp_path, **files)
    assert not (tmp_path / "own.stf").exists()


FRAME = Outlines.build({"frame": [square(0, 0, 4, 4), square(1, 1, 3, 3)], "wedge": [[[5, 0], [9, 0], [9, 4], [5, 0]]]})


@settings(derandomize=True)
@given(st.integers(-10, 50), st.integers(-10, 100))
def test_points_in_polygons_with_holes_and_slopes(north, east):
    lat, lon = north / 10 + 0.03, east / 10 + 0.01
    in_frame = 0 < lat < 4 and 0 < lon < 4 and not (1 < lat < 3 and 1 < lon < 3)
    expected = "frame" if in_frame else "wedge" if 0 < lat < lon - 5 and lon < 9 else ""
    assert FRAME.codes_at(np.array([lat]), np.array([lon])) == [expected]


def test_an_own_place_comes_before_a_listed_landmark(tmp_path):
    assert build(tmp_path, csv="name,lat,lon\nRed Square,53.381,-1.466\n").exit_code == 0
    ground = Grounder(tmp_path / "own.stf")
    assert described("Fire at [Red Square]", ground=ground) == ["Red Square, facility, GB"]
