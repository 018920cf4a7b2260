"""build-gazetteer --osm and --gtfs, on invented extracts and feeds."""

import sys
import zipfile

import pytest
from extracts import Extract, build

from stfilters.errors import StfiltersError
from stfilters.places.building.gtfs import read_gtfs
from stfilters.places.building.osm import CREDIT, read_osm
from stfilters.places.building.survey import Survey
from stfilters.places.gazetteer import open_gazetteer


@pytest.fixture
def area(own_area):
    return open_gazetteer(own_area)


def near(gazetteer, name):
    return [place for place in gazetteer.lookup(name) if abs(place.lat - 49.4) + abs(place.lon - 8.7) < 0.2]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Quendelstraße", ["street in Heidelberg"]),
        ("Zeisigweg", ["street in Eppelheim", "street in Heidelberg"]),
        ("Schulstraße", ["street in Heidelberg", "street in Heidelberg"]),
        ("Randgasse", ["street in Heidelberg"]),  # by its boundary
        ("Postgasse", ["street in Dossenheim"]),  # by an address
        ("Amselpfad", ["street in Dossenheim"]),  # the nearest
        ("Talerplatz", ["square in Heidelberg", "stop in Heidelberg"]),
        ("Ulmenwinkel", ["stop in Heidelberg"]),
        ("Hohe Brücke", ["bridge in Heidelberg"]),
        ("Pelikanhalle", ["building in Heidelberg"]),
        ("Finkenau", ["district in Heidelberg"]),
        ("Eppelheim", ["city in None", "exit in Eppelheim"]),
        ("Planstraße", []),
        ("Ulmenwinkel Ost", []),
        ("Eingang Nord", []),
    ],
)
def test_pieces_become_one_place_in_each_town(area, name, expected):
    assert sorted(f"{place.feature or place.kind} in {place.town_name}" for place in near(area, name)) == expected


def test_a_bent_street_has_its_point_on_it_and_the_fields_of_its_town(area):
    [street] = near(area, "Quendelstr.")
    assert street.lat == 49.414 or street.lon in (8.69, 8.696)
    assert (street.nuts, street.admin1, street.timezone) == ("DE125", "Baden-Württemberg", "Europe/Berlin")
    assert street.osm in ("way/4", "way/5")
    assert 0.3 < street.radius_km < 0.7
    assert CREDIT in area.meta["credits"]


@pytest.mark.parametrize("name", ["Heidelberg Hauptbahnhof", "Heidelberg"])
def test_a_shipped_place_is_not_doubled_and_gains_its_id(area, name):
    shipped, built = near(open_gazetteer(), name), near(area, name)
    assert [place.name for place in built] == [place.name for place in shipped]
    assert built[0].osm.startswith("node/")


def test_the_stop_in_front_of_a_station_is_that_station(area):
    assert [place.name for place in near(area, "Hauptbahnhof")] == ["Heidelberg Hbf"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda whole: whole[:-20], "cannot be read as OpenStreetMap"),
        (lambda whole: b"<html>404</html>", "cannot be read as OpenStreetMap"),
        (lambda whole: b"", "cannot be read as OpenStreetMap"),
    ],
)
def test_a_damaged_extract_is_refused_and_nothing_is_written(tmp_path, spoil, message):
    pytest.importorskip("osmium")
    (extract := Extract()).street("Quendelstraße", (49.41, 8.69), (49.414, 8.69))
    path = extract.write(tmp_path / "x.osm.pbf")
    path.write_bytes(spoil(path.read_bytes()))
    assert message in str(build("--osm", path, "-o", tmp_path / "x.stf").exception)
    assert not (tmp_path / "x.stf").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<node id="1" lat="1" lon="1"/>', "has no named street"),
        ('<way id="1"><nd ref="5"/><tag k="name" v="A"/><tag k="highway" v="path"/></way>', "not their nodes"),
    ],
)
def test_an_extract_that_gives_nothing_says_why(tmp_path, body, message):
    pytest.importorskip("osmium")
    (path := tmp_path / "x.osm").write_text(f'<osm version="0.6">{body}</osm>')
    with pytest.raises(StfiltersError, match=message):
        read_osm(path, Survey())


def test_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "osmium", None)
    with pytest.raises(StfiltersError, match=r"--osm needs the osm extra"):
        read_osm(tmp_path / "x.osm.pbf", Survey())


def feed(folder, table, name="stops.txt"):
    with zipfile.ZipFile(folder / "feed.zip", "w") as bundle:
        bundle.writestr(name, table)
    survey, warnings = Survey(), []
    read_gtfs(folder / "feed.zip", survey, warnings.append)
    return [naming.name for naming in survey.namings], list(survey.lat), warnings


@pytest.mark.parametrize(
    ("table", "name"),
    [
        ("stop_name,stop_lat,stop_lon\nMühle,49.5,8\n", "stops.txt"),
        ('\ufeff"Stop_Name", stop_lat, stop_lon\r\n\r\n"Mühle", 49.5, 8\r\n', "feed/stops.txt"),
        ("stop_name;stop_lat;stop_lon\nMühle;49,5;8\n", "stops.txt"),
    ],
)
def test_a_feed_as_it_is_saved(tmp_path, table, name):
    assert feed(tmp_path, table, name) == (["Mühle"], [49.5], [])


def test_a_stop_without_a_point_is_left_out_with_a_warning(tmp_path):
    names, _, [warning] = feed(tmp_path, "stop_name,stop_lat,stop_lon\nA,49,8\nB,0,0\nC,,\n")
    assert names == ["A"]
    assert warning.endswith("2 in stops.txt, from line 3")


@pytest.mark.parametrize(
    ("table", "name", "message"),
    [
        ("a", "agency.txt", "has no stops.txt"),
        ("stop_name,x,y\nA,1,2\n", "stops.txt", "no stop_lat or stop_lon"),
        ("stop_name,stop_lat,stop_lon\nA,5470000,8\n", "stops.txt", "line 2: stop_lat '5470000'"),
        ("stop_name,stop_lat,stop_lon\nMühle,49,8\n".encode("latin-1"), "stops.txt", "not UTF-8"),
        ("stop_name,stop_lat,stop_lon\n", "stops.txt", "has no stop with"),
    ],
)
def test_a_faulty_feed_is_refused(tmp_path, table, name, message):
    with pytest.raises(StfiltersError, match=message):
        feed(tmp_path, table, name)


def test_a_file_that_is_no_feed(tmp_path):
    (path := tmp_path / "feed.zip").write_text("<html>")
    with pytest.raises(StfiltersError, match="no transit feed"):
        read_gtfs(path, Survey(), print)
