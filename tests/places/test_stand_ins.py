"""A town stands in for a street or building that the gazetteer lacks. All posts are invented."""

import pytest
from marked_posts import GROUND, location, places, post


@pytest.mark.parametrize(
    ("lang", "label", "marked", "town"),
    [
        ("en", "LOCATION", "Crash on [Quillmaker Road], [Leeds]", "Leeds"),
        ("en", "LOCATION", "Smoke at [Larkspur Prison] tonight, sirens all over [Sheffield]", "Sheffield"),
        ("en", "LOCATION", "Fire at [Quillmaker Hospital] in [Leeds], crews come from [York]", "Leeds"),
        ("en", "SPATIAL_ENTITY", "Fire at [Dhaka Quillmakers College]", "Dhaka"),
        ("en", "SPATIAL_ENTITY", "Lockdown at [UCLA]", "Los Angeles"),
        ("de", "SPATIAL_ENTITY", "Feuer in [Anfield]", "Liverpool"),
        ("bg", "LOCATION", "Пожар на [ул. Измислена] в [Пловдив]", "Plovdiv"),
    ],
)
def test_the_town_stands_in(lang, label, marked, town):
    place = places(marked, lang, label=label)[0]
    assert (place["name"], place["exact"]) == (town, False)


@pytest.mark.parametrize(
    "marked",
    [
        "Crash on [Quillmaker Road]",
        "Crash on [Leeds Road]",
        "Crash on [Quillmaker Road] in [Texas]",
        "Crash on [Quillmaker Road] hurts man from [Leeds]",
        "Crash on [Quillmaker Road] heading towards [Leeds]",
        "[Quillmaker Road] shut, and rain in [Leeds] and [Bristol]",
        "[Quillmaker Road] shut for the [Xyzwick] fair, say police in [Leeds]",
        "Floods in [Xyzwick], [Leeds]",
    ],
)
def test_no_town_stands_in_where_the_post_leaves_it_open(marked):
    assert places(marked)[0] is None


def test_the_location_stays_that_of_the_town():
    assert location("Crash on [Quillmaker Road], [Leeds]") == location("Crash in [Leeds]")


def test_posts_that_read_alike_share_no_fields():
    one, other = GROUND([post("Rain in [Leeds]"), post("Snow in [Leeds]")])
    one["location"]["name"] = one["spans"][0]["place"]["name"] = "changed"
    assert [other["location"]["name"], other["spans"][0]["place"]["name"]] == ["Leeds", "Leeds"]
    assert location("Hail in [Leeds]")["name"] == "Leeds"


@pytest.mark.parametrize(
    ("lang", "marked", "name"),
    [
        ("de", "Brand am [Marienplatz] in [Stuttgart]", "Stuttgart"),
        ("de", "Brand am [Marienplatz] in [München]", "Bahnhof München Marienplatz"),
        ("de", "Brand in der [Friedrichstraße] in [Berlin]", "Bahnhof Berlin-Friedrichstraße"),
        ("de", "Brand in der [Friedrichstraße], viel Rauch in [Düsseldorf]", "Düsseldorf"),
        ("de", "Brand in der [Friedrichstraße]", None),
        ("de", "Brand im [Olympiastadion]", None),
        ("de", "Demo auf dem [Alexanderplatz]", "Bahnhof Alexanderplatz"),
        ("en", "Fire at [London Bridge], [Lake Havasu City]", "Lake Havasu City"),
        ("en", "Fire at [Central Park] in [Plymouth]", None),
        ("en", "We saw [Big Ben], [Paris] and [Rome]", "London"),
        ("en", "Fire at [Birmingham Road School]", None),
        ("en", "Fire at [Georgetown Quillmakers College]", None),
    ],
)
def test_a_street_or_building_is_no_namesake_in_another_town(lang, marked, name):
    record = post(marked, lang)
    record["spans"][0]["label"] = "SPATIAL_ENTITY"
    place = GROUND([record])[0]["spans"][0]["place"]
    assert (place and place["name"]) == name


def test_a_square_is_no_namesake_far_from_the_posts_point():
    assert places("Brand am [Marienplatz]", "de", label="SPATIAL_ENTITY", geo={"lat": 48.78, "lon": 9.18}) == [None]


def test_a_street_in_a_town_has_its_nuts_code_and_one_near_it_a_coarser():
    assert places("Brand in der [Quendel Straße] in [Kassel]", "de")[0]["nuts"] == "DE731"
    assert places("Brand in der [Quendel Straße] bei [Kassel]", "de")[0]["nuts"] == "DE"
