"""Belief in a post, and confidence in an incident. All posts are invented, and the model learnt from none."""

import pytest

from stfilters.events.tracking import MIN_CONFIDENCE, open_tracker


def post(text, lang="en", minute=0):
    stamp = f"2021-03-09T{10 + minute // 60}:{minute % 60:02}:00Z"
    return {"text": text, "lang": lang, "event_id": None, "created_at": stamp}


@pytest.fixture
def kind_of(annotated):
    def find(text, lang):
        with open_tracker() as tracker:
            [record] = tracker.assign([annotated(post(text, lang))], is_all=True)
        return record["event_kind"]

    return find


REPORTS = [
    ("en", "Two people hurt in a house fire in Derby this morning", "fire"),
    ("en", "Collision on the A12 northbound near Colchester, one lane closed", "road-accident"),
    ("en", "Sinkhole opens under a road in Norwich, police say", "collapse"),
    ("en", "A man was shot outside a bar in Toledo on Monday night", "shooting"),
    ("en", "Magnitude 4.2 earthquake strikes near Fresno", "earthquake"),
    ("en", "Flash floods hit Hereford, homes evacuated", "flood"),
    ("de", "Zwei Verletzte bei Wohnungsbrand in Kassel", "fire"),
    ("de", "Unfall auf der A2 bei Bielefeld, die Fahrbahn ist gesperrt", "road-accident"),
    ("bg", "Двама души пострадаха при пожар в Габрово", "fire"),
    ("bg", "Земетресение с магнитуд 4,1 разлюля Пловдив", "earthquake"),
]
TALK = [
    ("en", "Tornado mountain bike for sale in Leeds, barely used"),
    ("en", "Had a blast shooting with my girls in Miami lol"),
    ("en", "Now playing: Hurricane by The Denver Lights"),
    ("en", "My inbox in Boston is about to explode haha"),
    ("en", "Bitcoin explosion in China has investors worried about prices"),
    ("de", "Die Preise für Aktien in Frankfurt sind explodiert"),
    ("bg", "Изборите в София са катастрофа за партията"),
]


@pytest.mark.parametrize(("lang", "text", "kind"), REPORTS)
def test_a_lone_clear_report_is_believed_and_written(annotated, templates, kind_of, lang, text, kind):
    assert kind_of(text, lang) == kind
    assert [template["kind"] for template in templates(annotated(post(text, lang)), None)] == [kind]


@pytest.mark.parametrize(("lang", "text"), TALK)
def test_adverts_jokes_and_figures_of_speech_are_no_incidents(annotated, templates, kind_of, lang, text):
    assert kind_of(text, lang) is None
    assert templates(annotated(post(text, lang)), None) == []


@pytest.fixture
def beside_a_wildfire(annotated, templates):
    """The confidence of a post's template: on its own, and while many report a fire far away in the same country."""
    crowd = [post(f"Witness {n} says: wildfire destroys homes in Redding, California", minute=n) for n in range(60)]

    def confidences(text, region):
        for posts in ([], crowd):
            found = templates(annotated(*posts, post(text, minute=90)), None, min_confidence=0)
            [own] = [template for template in found if template["slots"]["region"] == region]
            yield own["confidence"]
        assert max(template["confidence"] for template in found) > 0.9

    return confidences


def test_a_vague_post_beside_a_large_incident_may_be_a_fragment_of_it(beside_a_wildfire):
    alone, beside = beside_a_wildfire("Benefit concert for victims of the wildfire in Atlanta, Georgia", "Georgia")
    assert beside < MIN_CONFIDENCE < alone


def test_a_small_incident_with_its_own_town_and_toll_loses_nothing_by_a_large_one(beside_a_wildfire):
    alone, beside = beside_a_wildfire("Two people killed in a house fire in Atlanta, Georgia", "Georgia")
    assert beside == alone > MIN_CONFIDENCE
