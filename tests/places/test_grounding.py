"""The stage, on invented posts and the shipped gazetteer."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marked_posts import GROUND, described, places, post

from stfilters.errors import StfiltersError
from stfilters.places.stage import Grounder


def test_a_town_gets_every_field():
    [place] = places("Quake hit [Sheffield] yesterday")
    assert 0.8 < place.pop("confidence") <= 1
    assert place == {
        "geonames_id": 2638077,
        "name": "Sheffield",
        "kind": "city",
        "lat": 53.383,
        "lon": -1.466,
        "country": "GB",
        "admin1": "England",
        "admin2": "Sheffield",
        "nuts": "UKE32",
        "nuts_name": "Sheffield",
        "timezone": "Europe/London",
        "uri": "https://sws.geonames.org/2638077/",
        "dbpedia": None,
        "wikidata": None,
        "feature": None,
        "town": None,
        "osm": None,
        "radius_km": 8.42,
        "exact": True,
        "route_end": False,
    }


def test_a_region_is_linked_where_a_source_states_the_link():
    [place] = places("Floods in [Bavaria]")
    assert (place["dbpedia"], place["wikidata"]) == ("http://dbpedia.org/resource/Bavaria", "Q980")


@pytest.mark.parametrize(
    ("name", "nuts"),
    [
        ("Munich", "DE212"),
        ("Bavaria", "DE2"),
        ("Germany", "DE"),
        ("London", "UKI"),
        ("Varna", "BG331"),
        ("Merseyside", "UKD7"),
        ("Ohio", None),
    ],
)
def test_nuts_is_the_finest_code_that_holds_the_whole_place(name, nuts):
    assert places(f"[{name}]")[0]["nuts"] == nuts


@pytest.mark.parametrize(
    ("marked", "regions"),
    [
        ("Storm in [Paris], [Texas]", ["Texas", "Texas"]),
        ("Storm in [Athens], [Georgia]", ["Georgia", "Georgia"]),
        ("[Portland], [ME] or [Portland], [OR]?", ["Maine", "Maine", "Oregon", "Oregon"]),
        ("[Springfield] is shut. Avoid [Springfield], [Ohio]", ["Ohio", "Ohio", "Ohio"]),
        ("[New York], [New York]", ["New York", "New York"]),
        ("Snow in [Oregon], [Wisconsin], [Ohio]", ["Oregon", "Wisconsin", "Ohio"]),
        (
            "[Paris], [Texas] and [London], [Ontario] and [Tbilisi], [Georgia]",
            [*["Texas"] * 2, *["Ontario"] * 2, "Tbilisi", None],
        ),
        ("Drove from [Toronto] to [London] in [Ontario]", ["Ontario", "Ontario", "Ontario"]),
    ],
)
def test_other_mentions_choose_among_namesakes(marked, regions):
    assert [place["admin1"] for place in places(marked)] == regions


def test_other_spans_are_left_alone():
    [record] = GROUND([post("See you in [March]", label="TIMEX")])
    assert record["spans"] == [{"start": 11, "end": 16, "text": "March", "label": "TIMEX"}]
    assert record["location"] is None


@pytest.mark.parametrize(
    "hint",
    [
        {"geo": {"lat": 33.45, "lon": -86.8}},
        {"profile_location": "Hoover, AL"},
        {
            "platform_place": {
                "name": "Alabama, USA",
                "kind": "admin",
                "country": "US",
                "bbox": [-88.5, 30.1, -84.9, 35],
            }
        },
        {"ground": Grounder(near="Tuscaloosa")},
        {"ground": Grounder(near="33.2,-87.5")},
        {"ground": Grounder(countries=["us"])},
    ],
)
def test_where_a_post_comes_from_chooses_among_namesakes(hint):
    assert described("Storm over [Birmingham]") == ["Birmingham, city, GB"]
    assert described("Storm over [Birmingham] and [Japan]", **hint) == ["Birmingham, city, US", "Japan, country, JP"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"near": "Xyzzyville"}, "has no 'Xyzzyville'"),
        ({"near": "Springfield"}, "ambiguous; add its region"),
        ({"near": "151.2,-33.9"}, "latitude first"),
        ({"countries": ["DE,XY"]}, "'XY' is no country"),
    ],
)
def test_a_bias_that_is_not_clear_is_refused(options, message):
    with pytest.raises(StfiltersError, match=message):
        Grounder(**options)


def test_a_facility_does_not_become_the_town_it_is_named_for():
    assert places("Coffee at [Roma], [Sahara] or [Café Paris]", label="SPATIAL_ENTITY") == [None] * 3
    assert described("Protest at the [White House]", label="SPATIAL_ENTITY") == ["White House, facility, US"]


def test_a_region_that_rules_out_every_candidate():
    assert described("A farm near [Paris], [Kenya]") == [None, "Kenya, country, KE"]
    assert described("Attacks in [Paris], [Kenya] and [Mali]")[0] == "Paris, city, FR"


def test_an_unsure_place_is_null():
    assert places("Back in [Springfield]") == [None]
    assert places("Back in [Birmingham]", ground=Grounder(min_confidence=0.95)) == [None]


def test_two_villages_of_one_name_are_no_matter_for_a_coin():
    assert places("Пожар в [Богдан]", "bg") == [None]
    assert places("Пожар в [Богдан], област [Пловдив]", "bg")[0]["nuts"] == "BG421"


def test_a_text_of_many_places_is_ranked_in_pieces():
    unknown = " and ".join(f"[Xq{number}]" for number in range(450))
    found = places(f"[Leeds] and {unknown} and [Bangor], [Maine]")
    assert [place["admin1"] for place in found if place] == ["England", "Maine", "Maine"]


def test_changing_a_result_does_not_change_the_next():
    places("[Leeds]")[0]["name"] = "changed"
    assert places("[Leeds]")[0]["name"] == "Leeds"


NAMES = st.sampled_from(
    ["Paris", "Texas", "London", "Georgia", "LA", "Köln", "София", "Springfield", "?", "Nowhere X"]
) | st.text(", -/(aZя", min_size=1)
POSTS = st.builds(
    lambda names, gap, lang, home: post(gap.join(f"[{name}]" for name in names), lang, profile_location=home),
    st.lists(NAMES, max_size=5),
    st.sampled_from([", ", " and "]),
    st.sampled_from(["en", "de", "bg", "fr"]),
    NAMES,
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(POSTS, max_size=6))
def test_neither_the_batch_nor_a_second_run_changes_a_result(records):
    alone = [Grounder()([record])[0] for record in copy.deepcopy(records)]
    assert Grounder()(records) == alone
    assert Grounder()(records) == alone
