"""The stage, on invented posts and the shipped gazetteer. Square brackets mark the spans that it is given."""

import copy
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stfilters.places.stage import Grounder

GROUND = Grounder()


def post(marked, lang="en", label="LOCATION", **fields):
    text, spans = "", []
    for number, part in enumerate(re.split(r"[\[\]]", marked)):
        if number % 2:
            spans.append({"start": len(text), "end": len(text) + len(part), "text": part, "label": label})
        text += part
    return {"lang": lang, "text": text, "spans": spans, **fields}


def places(marked, lang="en", ground=GROUND, **fields):
    [record] = ground([post(marked, lang, **fields)])
    return [span["place"] for span in record["spans"]]


def described(marked, lang="en", ground=GROUND, **fields):
    found = places(marked, lang, ground, **fields)
    return [place and f"{place['name']}, {place['kind']}, {place['country']}" for place in found]


def location(marked, lang="en", **fields):
    return GROUND([post(marked, lang, **fields)])[0]["location"]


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
        "nuts": None,
        "uri": "https://sws.geonames.org/2638077/",
        "dbpedia": None,
        "wikidata": None,
    }


def test_a_region_is_linked_where_a_source_states_the_link():
    [place] = places("Floods in [Bavaria]")
    assert (place["dbpedia"], place["wikidata"]) == ("http://dbpedia.org/resource/Bavaria", "Q980")


@pytest.mark.parametrize(
    ("marked", "lang", "expected"),
    [
        ("Fog over [Berlin]", "en", "Berlin, city, DE"),
        ("Hail in [Oklahoma]", "en", "Oklahoma, admin1, US"),
        ("Gales across the [UK]", "en", "United Kingdom, country, GB"),
        ("rain in [portugal]", "en", "Portugal, country, PT"),
        ("Traffic in #[NewOrleans]", "en", "New Orleans, city, US"),
        ("Stau in [Köln]", "de", "Cologne, city, DE"),
        ("Streik in [Mailand]", "de", "Milan, city, IT"),
        ("Сняг в [Пловдив]", "bg", "Plovdiv, city, BG"),
        ("Избори в [САЩ]", "bg", "United States, country, US"),
        ("Lost in [Xyzzyville]", "en", None),
    ],
)
def test_a_name_alone(marked, lang, expected):
    assert described(marked, lang) == [expected]


@pytest.mark.parametrize(
    ("marked", "regions"),
    [
        ("Storm in [Paris], [Texas]", ["Texas", "Texas"]),
        ("Storm in [Athens], [Georgia]", ["Georgia", "Georgia"]),
        ("[Portland], [ME] or [Portland], [OR]?", ["Maine", "Maine", "Oregon", "Oregon"]),
        ("[Springfield] is shut. Avoid [Springfield], [Ohio]", ["Ohio", "Ohio", "Ohio"]),
        ("Drove from [Toronto] to [London] in [Ontario]", ["Ontario", "Ontario", "Ontario"]),
    ],
)
def test_other_mentions_choose_among_namesakes(marked, regions):
    assert [place["admin1"] for place in places(marked)] == regions


def test_other_spans_are_left_alone():
    [record] = GROUND([post("See you in [March]", label="TIMEX")])
    assert record["spans"] == [{"start": 11, "end": 16, "text": "March", "label": "TIMEX"}]
    assert record["location"] is None


def test_the_location_is_the_finest_mention():
    found = location("[Nepal] quake: rubble in [Kathmandu]")
    assert (found["source"], found["name"], found["country"]) == ("mention", "Kathmandu", "NP")


def test_a_gps_point_comes_before_the_mentions():
    found = location("Thinking of [Nepal]", geo={"lat": 52.45, "lon": 13.3})
    assert (found["source"], found["name"], found["lat"], found["lon"]) == ("gps", "Berlin", 52.45, 13.3)


def test_a_point_on_the_open_sea_has_no_town():
    found = location("Waves", geo={"lat": 0, "lon": -30})
    assert (found["source"], found["lon"], found["geonames_id"], found["country"]) == ("gps", -30, None, None)


def test_changing_a_result_does_not_change_the_next():
    places("[Leeds]")[0]["name"] = "changed"
    assert places("[Leeds]")[0]["name"] == "Leeds"


NAMES = st.sampled_from(["Paris", "Texas", "London", "Georgia", "LA", "Köln", "София", "Springfield", "?", "Nowhere X"])
POSTS = st.builds(
    lambda names, gap, lang: post(gap.join(f"[{name}]" for name in names), lang),
    st.lists(NAMES, max_size=5),
    st.sampled_from([", ", " and "]),
    st.sampled_from(["en", "de", "bg", "fr"]),
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(POSTS, max_size=6))
def test_neither_the_batch_nor_a_second_run_changes_a_result(records):
    alone = [Grounder()([record])[0] for record in copy.deepcopy(records)]
    assert Grounder()(records) == alone
    assert Grounder()(records) == alone
