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
