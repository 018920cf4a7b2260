"""The post's own location."""

import pytest
from marked_posts import location

import stfilters

BERLIN = {"lat": 52.45, "lon": 13.3}
LEEDS = {"name": "Leeds, England", "kind": "city", "country": "GB", "bbox": [-1.8, 53.7, -1.29, 53.95]}


def test_sources_in_their_order():
    fields = {"geo": BERLIN, "platform_place": LEEDS, "profile_location": "Sofia"}
    found = []
    for spent in [None, "geo", "platform_place"]:
        fields.pop(spent, None)
        found.append(location("Thinking of [Nepal]", **fields))
    found.append(location("Thinking", **fields))
    assert [(place["source"], place["name"]) for place in found] == [
        ("gps", "Berlin"),
        ("platform", "Leeds"),
        ("mention", "Nepal"),
        ("profile", "Sofia"),
    ]


def test_a_point_is_resolved_and_kept():
    assert location("Rain", geo=BERLIN) == {
        "source": "gps",
        "geonames_id": 2950159,
        "name": "Berlin",
        "kind": "city",
        "lat": 52.45,
        "lon": 13.3,
        "country": "DE",
        "admin1": "Berlin",
        "nuts": "DE300",
        "nuts_name": "Berlin",
        "timezone": "Europe/Berlin",
        "radius_km": 0.1,
        "relation": None,
    }


@pytest.mark.parametrize(
    "point",
    [
        {"coordinates": {"type": "Point", "coordinates": [13.3, 52.45]}},
        {"geo": {"type": "Point", "coordinates": [52.45, 13.3]}},
    ],
)
def test_twitter_writes_its_two_points_in_opposite_orders(point):
    tweet = {"id_str": "1", "text": "Rain", "lang": "en", "user": {"screen_name": "a"}, **point}
    [record] = stfilters.annotate([tweet])
    assert record["location"]["name"] == "Berlin"


@pytest.mark.parametrize(
    ("lat", "lon", "kind", "country"), [(0, -30, None, None), (-25, 127, "country", "AU"), (49.15, -97.2, "city", "CA")]
)
def test_points_far_from_towns(lat, lon, kind, country):
    found = location("Quiet here", geo={"lat": lat, "lon": lon})
    assert (found["source"], found["lon"], found["kind"], found["country"]) == ("gps", lon, kind, country)


@pytest.mark.parametrize(
    ("place", "name"),
    [
        ({"name": "Georgia, USA", "kind": "admin", "country": "US", "bbox": [-85.6, 30.4, -80.8, 35.0]}, "Georgia"),
        ({"name": "Deutschland", "kind": "country", "country": "DE", "bbox": [5.9, 47.3, 15.0, 55.1]}, "Germany"),
        ({"name": "Café Roma", "kind": "poi", "country": "GB", "lat": 53.38, "lon": -1.47}, "Sheffield"),
        ({"name": "Unheard-of Region", "kind": "admin", "country": "FR", "bbox": [0, 44, 4, 48]}, "France"),
        ({"name": "Bangor, Maine"}, "Bangor"),
        ({"name": 7, "bbox": "wide"}, None),
    ],
)
def test_a_platform_place_is_never_made_finer_than_it_is(place, name):
    assert (location("Here", platform_place=place) or {}).get("name") == name


def test_an_outer_district_belongs_to_its_city():
    assert location("At the lake", geo={"lat": 52.43, "lon": 13.14})["nuts"] == "DE300"


def test_of_the_mentions_the_finest_counts():
    assert location("[Nepal] quake: rubble in [Kathmandu]")["name"] == "Kathmandu"


@pytest.mark.parametrize(
    ("profile", "name"),
    [
        ("London", "London"),
        ("Paris, TX", "Paris"),
        ("brooklyn, ny, usa", "Brooklyn"),
        ("Chicago ❤️", "Chicago"),
        ("Toronto, CA", "Toronto"),
        ("Paradise", None),
        ("Earth", None),
        ("Home", None),
        ("überall", None),
        ("in my own little world", None),
        ("", None),
    ],
)
def test_a_profile_counts_only_if_it_clearly_names_a_place(profile, name):
    assert (location("Morning", profile_location=profile) or {}).get("name") == name
