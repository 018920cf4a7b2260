import pytest
from extracts import Extract, build


def heidelberg_and_eppelheim():
    area = Extract()
    area.boundary("Heidelberg", area.box(49.36, 8.65, 49.44, 8.78), level=6)
    area.boundary("Stadt Eppelheim", area.box(49.38, 8.61, 49.42, 8.65))
    area.boundary("Dossenheim", area.way((49.44, 8.65), (49.44, 8.7), (49.47, 8.7)), 9999)  # cut by the extract's edge
    area.street("Quendelstraße", (49.41, 8.69), (49.414, 8.69), (49.414, 8.693))
    area.street("Quendelstraße", (49.414, 8.693), (49.414, 8.696), (49.41, 8.696))
    area.street("Zeisigweg", (49.4, 8.64), (49.4, 8.66))  # through both towns
    area.street("Schulstraße", (49.43, 8.69), (49.43, 8.693))
    area.street("Schulstraße", (49.37, 8.69), (49.37, 8.693))
    area.street("Kiebitzgasse", (49.369, 8.691), (49.371, 8.691))  # across one of them
    area.street("Randgasse", (49.385, 8.651), (49.385, 8.653))  # nearer to Eppelheim's point
    area.street("Sankt-Ottilia-Straße", (49.405, 8.7), (49.405, 8.703))
    area.street("Grüner Anger", (49.406, 8.7), (49.406, 8.703))
    area.street("Im Wiesengründle", (49.407, 8.7), (49.407, 8.703))
    area.street("Holzweg", (49.408, 8.7), (49.408, 8.703))
    area.street("Hohe Brücke", (49.412, 8.71), (49.414, 8.71), bridge="yes")
    area.street("Planstraße", (49.409, 8.7), (49.409, 8.703), highway="proposed")
    area.street("Amselpfad", (49.452, 8.674), (49.452, 8.677))
    area.street("Postgasse", (49.425, 8.625), (49.425, 8.627))
    area.node((49.4251, 8.626), addr__city="Dossenheim", addr__housenumber="1")
    area.box(49.409, 8.68, 49.41, 8.681, name="Talerplatz", highway="pedestrian", area="yes")
    for name, lon in (("Talerplatz", 8.6801), ("Talerplatz Steig B", 8.6806), ("Heidelberg, Talerplatz", 8.681)):
        area.node((49.4089, lon), name=name, highway="bus_stop")
    area.node((49.42, 8.7), name="Zentrum", highway="bus_stop")
    area.node((49.4037, 8.6757), name="Heidelberg Hauptbahnhof", railway="station")
    area.node((49.4041, 8.6762), name="Hauptbahnhof", highway="bus_stop")
    area.node((49.395, 8.62), name="Eppelheim", highway="motorway_junction")
    area.node((49.431, 8.692), name="Finkenau", place="suburb")
    area.node((49.4094, 8.6947), name="Heidelberg", place="city")
    for at, name in enumerate(["Post", "Kirche", "Schule", "Gasthaus Adler", "Roma", "Pelikanhalle", "Stadthalle"]):
        area.house(name, 49.401, 8.69 + at / 100)
    return area


def sofia_and_sheffield():
    area = Extract()
    area.street("Цар Измислен", (42.69, 23.32), (42.692, 23.32))
    area.street("бул. Янко Съчинев", (42.68, 23.32), (42.682, 23.32), name__en="Yanko Sachinev Boulevard")
    area.street("Соколов мост", (42.685, 23.33), (42.686, 23.33), bridge="yes")
    area.street("Витоша", (42.695, 23.32), (42.696, 23.32))
    area.street("Quillmaker Road", (53.38, -1.47), (53.382, -1.47))
    area.street("Saint Oswin's Street", (53.38, -1.46), (53.382, -1.46))
    area.street("Fore Street", (53.38, -1.465), (53.382, -1.465))
    return area


@pytest.fixture(scope="session")
def own_area(tmp_path_factory):
    """A gazetteer from two extracts, a feed and a table."""
    pytest.importorskip("osmium")
    folder = tmp_path_factory.mktemp("area")
    (folder / "feed").mkdir()
    (folder / "feed" / "stops.txt").write_text(
        "stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station\n"
        '1,"Heidelberg, Talerplatz",49.4088,8.6803,0,\n'
        "2,Ulmenwinkel,49.39,8.72,1,\n3,Ulmenwinkel Ost,49.39,8.721,0,2\n4,Eingang Nord,49.39,8.72,2,2\n"
    )
    (folder / "own.csv").write_text("name,lat,lon,aliases\nRiverside Shelter,53.381,-1.466,Larkspur Hut\n")
    result = build(
        *("--osm", heidelberg_and_eppelheim().write(folder / "one.osm.pbf")),
        *("--osm", sofia_and_sheffield().write(folder / "two.osm")),
        *("--gtfs", folder / "feed", "--csv", folder / "own.csv", "-o", folder / "area.stf"),
    )
    assert result.exit_code == 0, result.exception
    return folder / "area.stf"
