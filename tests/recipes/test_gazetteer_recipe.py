"""What the gazetteer's recipe makes of the tiny invented sources."""

import pytest

for module in ("babel", "scipy", "shapefile", "shapely", "wordfreq"):
    pytest.importorskip(module, reason="needs the recipes extra")


@pytest.fixture(scope="module")
def gazetteer(tmp_path_factory):
    import tiny

    from recipes.gazetteer import names
    from recipes.gazetteer.sources import entries
    from stfilters.places.building.builder import Builder
    from stfilters.places.gazetteer import Gazetteer

    folder = tmp_path_factory.mktemp("tiny")
    tiny.write_corpora(folder, [f"gazetteer/{name}" for name in [*tiny.FINER_PLACES, "geonames"]])
    tiny.write_packages(folder / "packages")
    builder = Builder()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(names, "built_in", list)  # The nicknames are of places that the tiny world lacks.
        for entry in entries(folder, folder / "packages", postal_villages=True):
            builder.add(entry)
    builder.write(folder / "tiny.stf")
    return Gazetteer(folder / "tiny.stf")


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("Barana Hauptbahnhof", ("Barana (Westf) Hbf", "station", "Barana")),
        ("Bahnhof Lumfeld", ("Bahnhof Barana-Lumfeld", "station", "Barana")),
        ("Flughafen Barana", ("Barana Nesheide Airport", "airport", "Barana")),
        ("Nesheide", ("Barana Nesheide Airport", "airport", "Barana")),
        ("Barana in Westfalen", ("Barana", None, None)),
        ("Bareto a.d. Saale", ("Bareto", None, None)),
        ("Липак", ("Lipak", None, "Kamana")),
        ("Ясенец", ("Yasenets", None, "Kamana")),
    ],
)
def test_a_place_is_found_once_under_the_name_that_people_use(gazetteer, name, place):
    assert [(one.name, one.feature, one.town_name) for one in gazetteer.lookup(name)] == [place]


def test_a_settlement_has_the_id_and_point_of_geonames_and_the_code_of_the_register(gazetteer):
    [village], [unmatched] = gazetteer.lookup("Тополец"), gazetteer.lookup("Габрец")
    assert (village.geonames_id, village.lat, village.nuts, village.wikidata) == (500, 41.52, "BG111", "Q500")
    assert (unmatched.geonames_id, unmatched.lat, unmatched.admin2) == (None, 41.6, "Moruka Municipality")
    assert [town.wikidata for town in gazetteer.lookup("Kamana")] == ["Q112"]


def test_a_place_without_a_point_is_as_wide_as_what_holds_it(gazetteer):
    for name, level in (("Nesvale", "admin1"), ("Ясенец", "town")):
        [place] = gazetteer.lookup(name)
        around = gazetteer.parent(place, level)
        assert (place.lat, place.lon, place.radius_km) == (around.lat, around.lon, around.radius_km)


def test_a_postcodes_quarter_is_added_under_its_own_name_and_a_known_town_is_not(gazetteer):
    [quarter], [town] = gazetteer.lookup("Klein Quendel"), gazetteer.lookup("Bareto")
    assert (quarter.kind, quarter.lat, quarter.geonames_id, quarter.town) == ("district", 48.54, None, town.row)
