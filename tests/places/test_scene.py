"""Where a post says that it happened. All posts are invented."""

import pytest
from marked_posts import GROUND, location, places, post

from stfilters import annotate
from stfilters.pipeline import ANNOTATE
from stfilters.places.gazetteer import open_gazetteer
from stfilters.places.geometry import bearing_to, distance_km, moved
from stfilters.places.stage import Grounder


def km(one, other):
    return distance_km(one["lat"], one["lon"], other["lat"], other["lon"])


@pytest.mark.parametrize(
    ("lang", "marked"),
    [
        ("de", "A7 [Hamburg] Richtung [Kassel] zwischen [Northeim] und [Nörten-Hardenberg] 4 km Stau"),
        ("de", "Autobahn [Hannover] - [Kassel] zw. AS [Northeim] u. der Ausfahrt [Göttingen] gesperrt"),
        ("de", "Zug nach [Berlin]: Sperrung #[Gifhorn] <> #[Wolfsburg]"),
        ("de", "Züge nach [Köln] halten nicht von [Remagen] (6:50) bis [Sinzig]"),
        ("en", "Motorway towards [London] shut between [Rugby] and [Daventry]"),
        ("bg", "Катастрофа на пътя [София] - [Бургас] между гр. [Чирпан] и [Първомай]"),
    ],
)
def test_a_post_between_two_places_lies_in_their_middle(lang, marked):
    *ends, one, other = places(marked, lang)
    found = location(marked, lang)
    assert (found["source"], found["relation"]) == ("mention", "between")
    assert km(found, one) == pytest.approx(km(found, other), abs=0.1) == pytest.approx(found["radius_km"], abs=0.1)
    assert [place["route_end"] for place in (*ends, one, other)] == [True] * len(ends) + [False, False]


def test_each_end_of_a_stretch_may_have_its_region():
    found = location("Crash between [Moore], [Oklahoma] and [Norman], [Oklahoma]")
    assert (found["relation"], found["admin1"], round(found["lat"], 1)) == ("between", "Oklahoma", 35.3)


def test_with_one_end_unknown_the_post_is_around_the_other():
    marked = "Stau zwischen [Xyzdorf] und [Lohmar]"
    found, town = location(marked, "de"), places(marked, "de")[1]
    assert (found["lat"], found["radius_km"]) == (town["lat"], pytest.approx(town["radius_km"] + 5, abs=0.01))


def test_a_long_stretch_has_only_its_region_and_yields_to_a_place_on_it():
    found = location("Züge zwischen [Nürnberg] und [München] umgeleitet", "de")
    assert (found["name"], found["relation"], found["nuts"]) in [
        ("Bavaria", "between", "DE2"),
        ("Germany", "between", "DE"),
    ]
    assert (
        location("Unfall in [Ingolstadt]: Züge zwischen [Nürnberg] und [München] umgeleitet", "de")["name"]
        == "Ingolstadt"
    )


@pytest.mark.parametrize(
    "marked",
    [
        "Talks between [France] and [Spain]",
        "Great match between [Leeds] and [Sheffield]",
        "Love between [Oslo] and [Rome]",
    ],
)
def test_two_parties_are_no_stretch(marked):
    assert location(marked)["relation"] is None


@pytest.mark.parametrize(
    ("lang", "marked", "distance", "bearing"),
    [
        ("en", "M5.1 - 36km NNW of [Pokhara], [Nepal]", 36, 337.5),
        ("en", "Crash 5 miles north of [Nottingham]", 8.05, 0),
        ("en", "Quake 12.5 km (8 miles) south-east of the town of [Amatrice]", 12.5, 135),
        ("en", "Quake 120 km SW of [Padang]", 120, 225),
        ("de", "Waldbrand 7,5 km westlich von [Kassel]", 7.5, 270),
        ("de", "Beben 30 Kilometer nordöstlich der Stadt [Zagreb]", 30, 45),
        ("bg", "Трус на 20 км югоизточно от гр. [Пловдив]", 20, 135),
        ("bg", "Пожар на 9 километра на север от [Сливен]", 9, 0),
    ],
)
def test_a_distance_and_a_bearing_move_the_point(lang, marked, distance, bearing):
    found, town = location(marked, lang), places(marked, lang)[0]
    assert (found["relation"], found["country"]) == ("offset", town["country"])
    assert km(found, town) == pytest.approx(distance, abs=0.1)
    heading = bearing_to(town["lat"], town["lon"], found["lat"], found["lon"])
    assert (heading - bearing + 180) % 360 == pytest.approx(180, abs=1)


def test_a_distance_alone_widens_the_radius():
    found, [town] = location("Brand 10 km von [Kassel]", "de"), places("Brand 10 km von [Kassel]", "de")
    assert (km(found, town), found["radius_km"]) == (0, pytest.approx(town["radius_km"] + 10, abs=0.01))


@pytest.mark.parametrize(
    ("marked", "name"),
    [
        ("Quake hits [Amatrice], 100 km northeast of [Rome]", "Amatrice"),
        ("Quake 80 km east of [Japan]", "Japan"),
        ("Somewhere north of [Nottingham]", "Nottingham"),
        ("Ran 0 km north of [Nottingham]", "Nottingham"),
        ("It is 9,000 miles east of [Nottingham]", "Nottingham"),
        ("Man from [Sheffield] hurt in [Nepal]", "Nepal"),
        ("Sending aid to [Nepal]", "Nepal"),
    ],
)
def test_a_named_place_stays_where_nothing_better_is_measured(marked, name):
    assert (location(marked)["name"], location(marked)["relation"]) == (name, None)


def test_a_point_moves_across_the_date_line():
    assert moved(0, 179.9, 90, 111.2) == pytest.approx((0, -179.1), abs=0.01)


@pytest.mark.parametrize(
    ("lang", "marked"),
    [
        ("de", "Stau auf der Autobahn [Hamburg] Richtung [Hannover]"),
        ("de", "Zug von [Hamburg] nach [München] entgleist"),
        ("en", "Storm heading towards [Tampa], [Florida]"),
        ("en", "Flight from [Paris] to [Cairo] is missing"),
        ("bg", "Задръстване на магистралата в посока [Бургас]"),
    ],
)
def test_a_destination_or_a_routes_end_is_no_location(lang, marked):
    assert location(marked, lang) is None
    assert all(place["route_end"] for place in places(marked, lang))
    assert location(marked, lang, profile_location="Leipzig")["source"] == "profile"


@pytest.mark.parametrize(
    ("marked", "name"),
    [
        ("Stau bei [Siegburg] Richtung [Köln]", "Siegburg"),
        ("[Wiesbaden] (ots) - Verkehrsunfall in Höhe [Idstein]", "Idstein"),
        ("Zug [Celle] (13:40) → [Hannover] fällt aus", "Celle"),
        ("#S6 Ausfall [Celle] (18:40) → [Hannover]", "Celle"),
        ("Stellwerksausfall in [Buxtehude], dazu Weichenstörung in [Altona]", "Buxtehude"),
        ("Zug [Koblenz] <> [Mainz]: Sperrung zwischen [Bingen] und [Bacharach]", "Trechtingshausen"),
        ("Schon wieder Verspätung #hvv", "Hamburg"),
        ("Weichenstörung #SBahnStgt", "Stuttgart"),
    ],
)
def test_the_scene_of_a_traffic_post(marked, name):
    assert location(marked, "de")["name"] == name


def test_trains_that_fail_on_a_long_stretch_do_so_at_its_first_station():
    marked = "Der Zug fällt zwischen [Wesel] und [Emmerich] aus"
    found, (first, last) = location(marked, "de"), places(marked, "de")
    assert (found["name"], found["relation"], km(found, first)) == ("Wesel", None, 0)
    assert found["radius_km"] == pytest.approx(km(first, last), abs=0.1)
    assert location("Der Zug fällt zwischen [Remagen] und [Sinzig] aus", "de")["relation"] == "between"


def test_an_exit_lies_along_its_road():
    marked = "Autobahn [Karlsruhe] Richtung [Basel] zwischen [Neuenburg] und [Bad Bellingen]"
    assert places(marked, "de")[2]["admin1"] == "Baden-Württemberg"
    assert places("Autobahn [Berlin] Richtung [Rostock] in Höhe [Lissabon]", "de")[2] is None
    assert places(marked, "de", Grounder(min_confidence=1.01)) == [None] * 4


def test_two_streets_give_their_crossing(own_area):
    steps = [*ANNOTATE[:-1], ("ground", {"gazetteer": own_area})]
    texts = [
        "Unfall am Grünen Anger Ecke Sankt-Ottilia-Straße",
        "Unfall am Grünen Anger / Sankt-Ottilia-Straße in Heidelberg",
    ]
    for record in annotate([{"text": text, "lang": "de"} for text in texts], steps):
        found = record["location"]
        assert (found["relation"], found["name"], found["lat"]) == (
            "crossing",
            "Heidelberg",
            pytest.approx(49.4055, abs=3e-4),
        )
    [apart] = annotate([{"text": "Sperrung Quendelstraße und Amselpfad", "lang": "de"}], steps)
    assert (apart["location"]["name"], apart["location"]["relation"]) == ("Quendelstraße", None)


def test_every_location_has_a_radius():
    leeds = open_gazetteer().lookup("Leeds", "city")[0]
    records = [
        post("Rain", geo={"lat": 53.8, "lon": -1.55}),
        post(
            "Rain", platform_place={"name": "Leeds", "kind": "city", "country": "GB", "bbox": [-1.8, 53.7, -1.3, 53.9]}
        ),
        post("Rain in [Leeds]"),
        post("Rain", profile_location="Leeds"),
    ]
    assert [record["location"]["radius_km"] for record in GROUND(records)] == [0.1, *[leeds.radius_km] * 3]


@pytest.mark.parametrize(
    ("lang", "words", "figures"),
    [
        ("en", "Fire ten miles east of [Leeds]", "Fire 10 miles east of [Leeds]"),
        ("de", "Brand fünf Kilometer nördlich von [Kassel]", "Brand 5 Kilometer nördlich von [Kassel]"),
        ("bg", "Пожар на пет километра северно от [Сливен]", "Пожар на 5 километра северно от [Сливен]"),
    ],
)
def test_a_distance_may_be_a_word(lang, words, figures):
    assert location(words, lang) == location(figures, lang)
    assert location(words, lang)["relation"] == "offset"


def test_the_last_word_of_a_longer_number_is_no_distance():
    assert location("Fire twenty-five miles east of [Leeds]")["relation"] is None
