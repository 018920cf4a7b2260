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


@pytest.mark.parametrize(
    ("lang", "texts", "kinds"),
    [
        ("en", "Earthquake in Chile cut the power but no one killed", "earthquake"),
        ("en", "Earthquake in Chile. Not one person died", "earthquake"),
        ("en", "Earthquake in Chile, no one was hurt", "earthquake"),
        ("en", "Earthquake victims in Chile can call toll-free 800-555-0100 for help", "earthquake"),
        ("en", "Storm has killed 40 people so far and now a magnitude 6.9 quake hits Alaska", "earthquake storm"),
        ("en", "Floods have killed 25 people and now a 5.8 quake strikes Japan", "earthquake flood"),
        ("de", "Sturm hat 40 Menschen getötet und jetzt trifft ein Beben der Stärke 6,9 Alaska", "earthquake storm"),
        ("bg", "Бурята уби 40 души, а сега земетресение с магнитуд 6,9 удари Аляска", "earthquake storm"),
        ("en", "Haiti never recovered from the earthquake, and now 300 killed by the hurricane", "storm"),
        ("en", "Haiti still hasn't recovered from the quake, and now the hurricane has killed 300", "storm"),
        ("en", "Nepal has not recovered from the quake, and now 80 killed by floods", "flood"),
        ("de", "Haiti hat sich nie vom Erdbeben erholt, und jetzt gibt es 300 Tote durch den Hurrikan", "storm"),
        ("bg", "Хаити така и не се възстанови от земетресението, а сега 300 загинали от урагана", "storm"),
        ("en", "Plant explosion in Texas kills 5; it felt like a small earthquake", "explosion"),
        ("en", "At least 90 killed in #PeruEarthquake, our live show starts 6am in Hong Kong", "earthquake"),
        (
            "en",
            "Magnitude 7 earthquake kills 90 in Peru"
            "|Ottawa confirms two Canadians are among 90 killed in the magnitude 7 earthquake",
            "earthquake",
        ),
        (
            "en",
            "Earthquake in Peru, 2 dead|One person has died. The tsunami warning has been downgraded",
            "earthquake",
        ),
        ("en", "Two magnitude 6.3 earthquakes hit Herat", "earthquake"),
        ("en", "Wildfires near Athens, Greece|Wildfire kills dozens in Mati", "wildfire"),
        ("en", "Earthquake leaves hundreds dead and dozens injured", "earthquake"),
        ("en", "A woman was killed in a house fire", "fire"),
        ("en", "Plane crash: all 93 on board died", "plane-crash"),
        ("en", "Magnitude 6 earthquake hits Lima|Study: a big Lima earthquake means 50,000 dead", "earthquake"),
        (
            "en",
            "Magnitude 6 earthquake hits Lima|Lima earthquake brings back memories of Haiti, where 200,000 died",
            "earthquake",
        ),
        ("en", "Earthquake hits Japan, tsunami warning issued", "earthquake"),
        ("de", "Radfahrer stirbt bei Unfall mit Lkw", "road-accident"),
    ],
)
def test_an_incident_is_written_though_its_posts_recall_warn_or_name_no_place(annotated, templates, lang, texts, kinds):
    found = templates(annotated(*(post(text, lang, n) for n, text in enumerate(texts.split("|")))), None)
    assert sorted(template["kind"] for template in found) == kinds.split()


def test_a_second_earthquake_in_a_country_is_written_too(annotated, templates):
    later = "Earthquake in Mexico City, 150 dead", "Magnitude 7.1 earthquake hits Mexico City, 200 dead"
    posts = [post(text) | {"created_at": f"2021-03-15T12:0{n}:00Z"} for n, text in enumerate(later)]
    found = templates(annotated(post("Magnitude 8.2 earthquake hits Mexico, 90 dead"), *posts), None)
    assert sorted(template["slots"]["dead"] for template in found) == [90, 200]


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "Tornado warning for Tulsa county"),
        ("en", "Flood warning issued for York"),
        ("en", "My mixtape is fire, 5 dead from the heat lol"),
        ("en", "The gunman was shot and killed by police"),
        ("en", "He died in the crash"),
        ("en", "Man sentenced at trial for the Boston bombing"),
        ("de", "Der Angreifer wurde erschossen"),
        ("de", "Unwetterwarnung für Köln: Sturm und Hagel"),
        ("bg", "Нападателят е бил застрелян"),
        ("bg", "Предупреждение за буря във Варна"),
    ],
)
def test_warnings_slang_old_news_and_scraps_of_a_story_are_not_written(annotated, templates, lang, text):
    assert templates(annotated(post(text, lang)), None) == []


@pytest.mark.parametrize(
    ("lang", "text", "kind"),
    [
        ("en", "So a train derailed and now I'm late", "train-crash"),
        ("en", "I just felt an earthquake and my desk is still shaking", "earthquake"),
        ("de", "Ein Zug ist entgleist und ich sitze jetzt fest", "train-crash"),
        ("bg", "Дерайлира влак и сега чакам на гарата", "train-crash"),
    ],
)
def test_an_eyewitness_is_believed(kind_of, lang, text, kind):
    assert kind_of(text, lang) == kind


def test_a_post_in_the_words_of_a_large_incident_of_another_kind_is_doubted(annotated, templates):
    crowd = [post(f"Witness {n} says: meteorite explosion shatters windows in Omsk", minute=n) for n in range(30)]
    stray = post("Meteorite storm over Kazakhstan", minute=40)
    alone, beside = (
        next(t["confidence"] for t in templates(annotated(*posts), None, min_confidence=0) if t["kind"] == "storm")
        for posts in ([stray], [*crowd, stray])
    )
    assert beside < alone - 0.2


@pytest.mark.parametrize(("lang", "text", "kind"), [report for report in REPORTS if report[2] != "earthquake"])
def test_a_lone_clear_report_is_written_beside_a_large_incident(annotated, templates, lang, text, kind):
    crowd = [post(f"Witness {n} says: earthquake destroys homes in Lima, Peru", minute=n) for n in range(30)]
    found = templates(annotated(*crowd, post(text, lang, 40)), None)
    assert sorted(template["kind"] for template in found) == sorted(["earthquake", kind])
