"""Finding and placing the user's own streets, stops and buildings, in invented posts. conftest.py has the area."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from stfilters import annotate
from stfilters.pipeline import ANNOTATE

ROOT = Path(__file__).parents[2]
EPPELHEIM, HAMBURG = {"lat": 49.401, "lon": 8.64}, {"lat": 53.55, "lon": 10.0}


@pytest.fixture
def grounded(own_area):
    def run(text, lang="de", near=None, **fields):
        steps = [*ANNOTATE[:-1]] * ("spans" not in fields) + [("ground", {"gazetteer": own_area, "near": near})]
        return annotate([{"text": text, "lang": lang, **fields}], steps)[0]

    return run


def fine(record):
    places = (span.get("place") for span in record["spans"])
    return [place for place in places if place and place["kind"] in ("street", "facility")]


@pytest.mark.parametrize(
    ("lang", "text", "name"),
    [
        ("de", "Unfall in der Quendelstr. 12a", "Quendelstraße"),
        ("de", "quendelstrasse gesperrt", "Quendelstraße"),
        ("de", "Stau #Quendelstraße", "Quendelstraße"),
        ("de", "Stau in der Quendel Straße", "Quendelstraße"),
        ("de", "Brand in der St. Ottilia Str", "Sankt-Ottilia-Straße"),
        ("de", "Wasser auf der Hohen Brücke", "Hohe Brücke"),
        ("de", "Feuer am Gruenen Anger 3", "Grüner Anger"),
        ("de", "Feuer im Wiesengründle", "Im Wiesengründle"),
        ("de", "Sperrung des Talerplatzes", "Talerplatz"),
        ("de", "Rauch in der Pelikanhalle", "Pelikanhalle"),
        ("de", "Rauch im Restaurant Adler", "Gasthaus Adler"),
        ("de", "Rauch in der Kirche in Heidelberg", "Kirche"),
        ("de", "Warte an der Haltestelle Zentrum", "Zentrum"),
        ("de", "Stau an der Ausfahrt Eppelheim", "Eppelheim"),
        ("en", "Crash on Quendelstrasse", "Quendelstraße"),
        ("en", "Crash at 12 Quillmaker Rd.", "Quillmaker Road"),
        ("en", "#quillmakerroad is shut", "Quillmaker Road"),
        ("en", "Fire in St Oswins St", "Saint Oswin's Street"),
        ("en", "Fire in Fore St", "Fore Street"),
        ("en", "beds free at riverside shelter", "Riverside Shelter"),
        ("en", "Go to the #LarkspurHut", "Riverside Shelter"),
        ("bg", "Пожар на ул. „Цар Измислен“ №5", "Цар Измислен"),
        ("bg", "катастрофа на булевард янко съчинев", "бул. Янко Съчинев"),
        ("bg", "Задръстване по бул.Съчинев", "бул. Янко Съчинев"),
        ("bg", "Протест на Соколовия мост", "Соколов мост"),
        ("bg", "Пожар на ул. Витоша", "Витоша"),
        ("en", "Crash on Yanko Sachinev Blvd", "бул. Янко Съчинев"),
    ],
)
def test_a_name_is_found_however_it_is_written(grounded, lang, text, name):
    record = grounded(text, lang)
    assert [place["name"] for place in fine(record)] == [name]
    assert record["location"]["name"] == name
    assert all(text[span["start"] : span["end"]] == span["text"] for span in record["spans"])


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("de", "Nach der Schule zur Post, dann in die Kirche im Zentrum"),
        ("de", "In Heidelberg ist die Post langsam"),
        ("de", "Da bist du auf dem Holzweg"),
        ("de", "Der Adler ist gelandet"),
        ("de", "Wir fliegen nach Roma"),
        ("de", "Ich wohne in Eppelheim"),
        ("de", "Unfall in der Karl-Quendel-Straße"),
        ("de", "Unfall in der Oberen Quendelstraße"),
        ("de", "Unfall in der Adler Straße"),
        ("de", "@quendelstrasse https://example.org/quendelstrasse"),
        ("en", "A walk in the forest"),
        ("bg", "Сняг на Витоша"),
    ],
)
@pytest.mark.parametrize("near", [None, "Heidelberg, Germany"])
def test_other_words_and_names_are_not_the_areas(grounded, lang, text, near):
    assert fine(grounded(text, lang, near)) == []


@pytest.mark.parametrize(
    ("text", "fields", "town"),
    [
        ("Unfall im Zeisigweg", {}, None),
        ("Unfall im Zeisigweg in Eppelheim", {}, "Eppelheim"),
        ("unfall im zeisigweg 4, heidelberg", {}, "Heidelberg"),
        ("Unfall im Eppelheimer Zeisigweg", {}, "Eppelheim"),
        ("Unfall im Zeisigweg, zwei Verletzte #Eppelheim", {}, "Eppelheim"),
        ("Unfall im Zeisigweg", {"geo": EPPELHEIM}, "Eppelheim"),
        ("Unfall im Zeisigweg", {"near": "Eppelheim"}, "Eppelheim"),
        ("Unfall im Zeisigweg in Heidelberg", {"geo": EPPELHEIM, "near": "Eppelheim"}, "Heidelberg"),
        ("Unfall im Zeisigweg Richtung Eppelheim", {}, None),
        ("Unfall in der Schulstraße in Heidelberg", {}, None),
        ("Unfall in der Quendelstraße", {"geo": EPPELHEIM}, "Heidelberg"),
        ("Unfall in der Quendelstraße", {"geo": HAMBURG}, None),
        ("Unfall in der Quendelstraße", {"near": "Hamburg"}, None),
        ("Unfall in der Quendelstraße in Köln", {"near": "Heidelberg, Germany"}, None),
        ("Unfall in der Quendelstraße in Eppelheim", {}, None),
        ("Unfall in der Kölner Quendelstraße", {}, None),
        ("Köln: Schwerer Unfall in der Quendelstraße", {}, None),
        ("Besuch aus Köln, wir sind in der Quendelstraße", {}, "Heidelberg"),
    ],
)
def test_a_street_is_looked_for_in_the_posts_town(grounded, text, fields, town):
    assert [place["town"] for place in fine(grounded(text, **fields))] == [town] * bool(town)


def test_a_quarter_picks_one_of_two_streets_in_a_town(grounded):
    record = grounded("Unfall in der Schulstraße in Finkenau")
    assert [(span["text"], span["place"]["lat"]) for span in record["spans"] if "place" in span] == [
        ("Schulstraße", 49.43),
        ("Finkenau", 49.431),
    ]


@pytest.mark.parametrize(("text", "feature"), [("Demo am Talerplatz", "square"), ("Haltestelle Talerplatz", "stop")])
def test_a_cue_parts_a_stop_from_its_square(grounded, text, feature):
    assert [place["feature"] for place in fine(grounded(text))] == [feature]


def test_a_town_with_its_generic_word_is_no_building(grounded):
    assert grounded("Hochwasser in der Stadt #Halle")["location"]["name"] == "Halle (Saale)"
    assert grounded("Brand in der Stadthalle in Heidelberg")["location"]["name"] == "Stadthalle"


def test_the_users_own_spans_are_placed_and_none_is_added(grounded):
    text = "Eppelheim, Zeisigweg 3 und Quendelstraße"
    [span] = grounded(text, spans=[{"start": 0, "end": 22, "label": "SPATIAL_ENTITY"}])["spans"]
    assert (span["end"], span["place"]["name"], span["place"]["town"]) == (22, "Zeisigweg", "Eppelheim")


def test_grounding_twice_changes_nothing(grounded, own_area):
    record = grounded("unfall quendelstr. heidelberg, rauch im restaurant adler")
    assert len(fine(record)) == 2
    assert annotate([record], [("ground", {"gazetteer": own_area})]) == [record]


def run(command, posts, *options):
    lines = "".join(json.dumps(post) + "\n" for post in posts)
    arguments = [sys.executable, "-m", "stfilters", command, *map(str, options)]
    done = subprocess.run(arguments, input=lines, capture_output=True, text=True, check=True, cwd=ROOT)
    return list(map(json.loads, done.stdout.splitlines()))


def fire(*streets):
    return [
        {"id": str(at), "text": f"Großbrand in der {street} in Heidelberg, {at + 2} Verletzte", "lang": "de"}
        | {"created_at": f"2020-03-01T10:0{at}:00Z"}
        for at, street in enumerate(streets)
    ]


def test_an_incident_is_placed_in_the_street_that_its_posts_agree_on(own_area, tmp_path):
    posts = annotate(fire("Quendelstraße", "Randgasse", "Quendelstr."))  # grounded already, without the area
    options = "--gazetteer", own_area, "--state", tmp_path / "fires.state"
    [undecided] = run("extract-event", posts[:2], *options)
    assert "street" not in undecided
    [template] = run("extract-event", posts[2:], *options)
    street, slots = template["street"], template["slots"]
    assert (street["name"], street["witnesses"], slots["city"]) == ("Quendelstraße", 2, "Heidelberg")
    assert (slots["latitude"], slots["longitude"]) == (street["lat"], street["lon"])


def test_group_events_takes_the_area_too(own_area):
    [record] = run("group-events", fire("Quendelstraße"), "--gazetteer", own_area)
    assert record["event_id"].startswith("fire-20200301-heidelberg")
    assert record["location"]["name"] == "Quendelstraße"


def test_a_crossing_tells_which_of_two_streets_is_meant(grounded):
    assert fine(grounded("Unfall in der Schulstraße in Heidelberg")) == []
    record = grounded("Unfall Schulstraße Ecke Kiebitzgasse")
    assert [(place["name"], round(place["lat"], 2)) for place in fine(record)] == [
        ("Schulstraße", 49.37),
        ("Kiebitzgasse", 49.37),
    ]
    assert record["location"]["relation"] == "crossing"
