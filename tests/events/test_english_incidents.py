"""The English cues for incidents. All posts are invented."""

from datetime import datetime, timedelta, timezone

import pytest

START = datetime(2021, 3, 9, 12, tzinfo=timezone.utc)
TOLLS = ("dead", "injured", "missing", "displaced")


@pytest.fixture(scope="module")
def incidents(annotated, templates):
    """The templates for texts that are ten minutes apart, however low their confidence."""

    def find(*texts, event_id=None):
        times = (START + timedelta(minutes=10 * n) for n in range(len(texts)))
        records = [{"text": text, "created_at": time.isoformat()} for text, time in zip(texts, times, strict=True)]
        return templates(annotated(*records, event_id=event_id), None, min_confidence=0)

    return find


def stated(template, slots):
    return {slot: template["slots"][slot] for slot in slots if slot in template["slots"]}


KINDS = [
    ("earthquake", "Magnitude 5.8 quake at a depth of 10 km shakes Zagreb", {"magnitude": 5.8, "depth": 10}),
    ("flood", "Floods in Carlisle: 200 homes inundated after 4 inches of rain", {"homes": 200, "rainfall": 101.6}),
    ("flood", "A levee has breached near Memphis, 350 people told to leave", {"displaced": 350}),
    ("flood", "Cloudburst in Shimla, six villagers are missing", {"missing": 6}),
    ("storm", "Typhoon Odile hits Taiwan packing 100 mph, moving at 40 mph", {"wind_speed": 160.9}),
    ("storm", "Category 4 hurricane makes landfall in Cuba with gusts of 240 km/h", {"category": 4, "wind_speed": 240}),
    ("tornado", "Tornado with 150 mph winds destroys 40 homes in Wichita", {"homes": 40, "wind_speed": 241.4}),
    ("wildfire", "Wildfire near Redding has burned 1,000 acres", {"area_burnt": 404.686}),
    ("wildfire", "Crews battle a 300-hectare blaze near Valencia", {"area_burnt": 300}),
    ("fire", "Warehouse fire in Leeds, four workers treated for smoke inhalation", {"injured": 4, "city": "Leeds"}),
    ("fire", "12 killed in nightclub #fire in Recife", {"dead": 12, "city": "Recife"}),
    ("explosion", "Twin Blasts Leave 3 Dead In Lahore", {"dead": 3, "city": "Lahore"}),
    ("attack", "Militants storm a hotel in Bamako and are holding 20 people hostage", {"hostages": 20}),
    ("attack", "A man blew himself up in Maiduguri, killing nine", {"dead": 9}),
    ("shooting", "Five protesters were shot in Tulsa", {"injured": 5, "city": "Tulsa"}),
    ("plane-crash", "Plane with 112 people on board crashes in Nepal", {"aboard": 112, "country": "Nepal"}),
    (
        "plane-crash",
        "Borealis Airways Flight 41, a Boeing 737, crashes in Peru",
        {"operator": "Borealis Airways", "flight_number": "41", "aircraft_type": "Boeing 737"},
    ),
    ("plane-crash", "Air ambulance crashes near Reno, killing four", {"dead": 4}),
    ("train-crash", "Train derails on the Hudson Line in Yonkers, 14 hurt", {"line": "Hudson Line", "injured": 14}),
    ("train-crash", "Bus collides with a freight train in Ottawa", {"city": "Ottawa"}),
    ("train-crash", "Train carrying 238 passengers derails in Ottawa", {"aboard": 238}),
    ("disruption", "1.5M customers without power in Florida", {"without_power": 1_500_000}),
    ("fire", "Fire takes 3 lives in Dayton", {"dead": 3}),
    ("road-accident", "Crash sends three to hospital in Dayton", {"injured": 3}),
    ("road-accident", "Five-car crash on the M62 near Leeds", {"road": "M62", "vehicles": 5}),
    ("road-accident", "Truck overturns on I-95 in Richmond, Virginia", {"road": "I-95"}),
    ("collapse", "Apartment block collapses in Naples, six people trapped", {"trapped": 6}),
    ("collapse", "Mine accident in Zambia: 30 miners stuck underground", {"trapped": 30}),
    ("landslide", "Mudslide buries 12 homes in Medellin", {"homes": 12}),
    ("landslide", "Avalanche in Austria kills three skiers", {"dead": 3, "country": "Austria"}),
    ("disruption", "Ten-mile queue on the M25 near Watford", {"length": 16.1, "road": "M25"}),
    ("disruption", "M4 closed in both directions near Swindon", {"road": "M4"}),
    ("disruption", "Severe delays on the Central line in London", {"line": "Central line"}),
    ("disruption", "Power cut in Leeds leaves 8,000 homes in the dark", {"without_power": 8000}),
]


@pytest.mark.parametrize(("kind", "text", "slots"), KINDS)
def test_each_kind_is_found_with_its_slots(incidents, kind, text, slots):
    [found] = incidents(text)
    assert (found["kind"], stated(found, slots)) == (kind, slots)


COUNTS = [
    ("More than 100 people had just been killed by the earthquake in Peru", {"dead": 100}),
    ("Explosion in Lyon: 11 hotel porters were injured", {"injured": 11}),
    ("Four men attending a party were injured by an explosion in Lyon", {"injured": 4}),
    ("Six people -- including a child -- were hurt in an explosion in Lyon", {"injured": 6}),
    ("Explosion in Lyon leaves 20 students and six educators dead", {"dead": 26}),
    ("Four Swiss civilians and a soldier were killed by an explosion in Lyon", {"dead": 5}),
    ("Explosion in Lyon: six were killed, including the owner, and four were hurt", {"dead": 6, "injured": 4}),
    ("Explosion in Lyon killed 70 people and injured hundreds", {"dead": 70, "injured": 200}),
    ("Three are dead and a fourth is wounded after an explosion in Lyon", {"dead": 3, "injured": 1}),
    ("Explosion in Lyon killed 60 to 70 people", {"dead": 70}),
    ("Three men, ages 25, 26 and 33, were injured by an explosion in Lyon", {"injured": 3}),
    ("Six people, three men and three women, were hurt by an explosion in Lyon", {"injured": 6}),
    ("Explosion in Lyon kills two. Five were taken to hospital", {"dead": 2, "injured": 5}),
    ("Explosion in Lyon killed Mayor Anne Roux and three others", {"dead": 4}),
    ("Dozens may be dead in an explosion in Lyon", {"dead": 24}),
    ("A third person has died after the explosion in Lyon", {"dead": 3}),
    ("The hurricane in Cuba caused 14 direct deaths", {"dead": 14}),
    ("Floods in Kenya force 5,000 people from their homes", {"displaced": 5000}),
    ("Floods in Kenya: 2 million people moved to higher ground", {"displaced": 2_000_000}),
    ("Landslide in Peru: 17 road builders are still unaccounted for", {"missing": 17}),
    # Those who were hit, less those who died.
    ("Seven shot, two fatally, in Tulsa", {"dead": 2, "injured": 5}),
    ("One man is dead after six people were shot in Tulsa", {"dead": 1, "injured": 5}),
    ("One dead and six shot in Tulsa", {"dead": 1, "injured": 6}),
    ("Quadruple shooting in Tulsa leaves one dead", {"dead": 1, "injured": 3}),
    ("A boy fatally shot himself in Tulsa", {"dead": 1}),
    ("A man shot and killed three people in Tulsa before shooting himself", {"dead": 4}),
    ("The gunman who killed Tom Reyes in Tulsa also wounded two others", {"injured": 2}),
]


@pytest.mark.parametrize(("text", "tolls"), COUNTS)
def test_tolls_are_read_in_every_wording(incidents, text, tolls):
    [found] = incidents(text)
    assert stated(found, TOLLS) == tolls


@pytest.mark.parametrize(
    "rest",
    [
        "no one was killed",
        "there was no loss of life",
        "officials deny reports of 40 dead",
        "rumours that 40 people died are false",
        "the toll could reach 500",
        "it could have killed 500",
        "it is worse than the one in Turin, which killed 300",
        "300 pigs were killed",
        "40 prize racing horses were killed",
        "damage toll tops $20 million",
        "for the injured call 0100 555",
        "the blast on April 15 killed nobody",
        "300 homes evacuated",
        "we pray for all who died",
        "900 people are killed at work every year",
    ],
)
def test_other_figures_are_no_toll(incidents, rest):
    [found] = incidents(f"Explosion in Lyon: {rest}")
    assert stated(found, TOLLS) == {}


def test_a_sum_over_separate_incidents_is_no_toll(incidents):
    [found] = incidents("Two dead and nine hurt in separate shootings in Tulsa. Four were wounded at a bar")
    assert stated(found, TOLLS) == {"injured": 4}


@pytest.mark.parametrize(
    ("text", "qualifiers"),
    [
        ("No fewer than 40 killed", {"at_least"}),
        ("About 40 killed", {"approximate"}),
        ("Between 30 & 40 killed", {"feared"}),
        ("Death toll goes up to 40", set()),
        ("40 killed", set()),
    ],
)
def test_a_toll_says_what_kind_of_figure_it_is(incidents, text, qualifiers):
    [found] = incidents(f"{text} in an explosion in Lyon")
    assert found["slots"]["dead"] == 40
    assert found["evidence"]["dead"].keys() & {"at_least", "approximate", "feared"} == qualifiers


@pytest.mark.parametrize(
    ("texts", "tolls"),
    [
        (["Five people were shot in Tulsa", "One has died after the Tulsa shooting"], {"dead": 1, "injured": 4}),
        (["A girl was shot in Tulsa", "The girl died after the Tulsa shooting"], {"dead": 1}),
        (["Five injured in Tulsa shooting", "One dead in Tulsa shooting"], {"dead": 1, "injured": 5}),
        (["A girl was hurt in the Tulsa fire", "A man died in the Tulsa fire"], {"dead": 1, "injured": 1}),
        (["7 hurt in Tulsa shooting", "Tulsa shooting: 6 hurt", "Six were wounded in Tulsa"], {"injured": 6}),
        (["Tulsa shooting: 6 hurt", "Six were wounded in Tulsa", "7 hurt in Tulsa shooting"], {"injured": 7}),
    ],
)
def test_the_injured_are_reckoned_over_all_posts(incidents, texts, tolls):
    [found] = incidents(*texts, event_id="e")
    assert stated(found, TOLLS) == tolls


@pytest.mark.parametrize(
    ("later", "dead"),
    [
        ("There are no survivors", 48),
        ("Only eight passengers survived", 40),
        ("Three survivors tell their story", None),
    ],
)
def test_a_planes_dead_follow_from_a_full_count_of_survivors(incidents, later, dead):
    [found] = incidents("Plane carrying 48 people crashes in Nepal", f"{later} in the Nepal plane crash")
    assert found["slots"].get("dead") == dead
    assert not dead or found["evidence"]["dead"]["derived_from"] == "aboard - survivors"


def test_an_article_follows_one_storm_through_several_countries(incidents):
    article = "On Monday a storm hit Cuba. The storm struck Mexico with winds of 90 mph. "
    article += "It moved slowly, and it rained for most of the day. " * 8
    [found] = incidents(f"{article}In all, the storm killed 14 people.", event_id="e")
    assert stated(found, ("dead", "wind_speed")) == {"dead": 14, "wind_speed": 144.8}


def test_those_aboard_are_passengers_and_crew(incidents):
    [found] = incidents("Plane with 56 passengers and 10 crew crashes in Nepal")
    assert stated(found, ("aboard", "passengers", "crew")) == {"aboard": 66, "passengers": 56, "crew": 10}


@pytest.mark.parametrize(
    "text",
    [
        "Political earthquake in Bavaria",
        "Mayor Blasts Critics In Denver",
        "Arctic blast heads for Chicago",
        "Labour wins by a landslide in Leeds",
        "Avalanche warning for Tyrol",
        "Tornadoes are possible in Kansas tonight",
        "The collapse of the talks in Geneva",
        "Lisbon is flooded with tourists' complaints",
        "He had a heart attack in Boston",
        "Shooting a music video in Atlanta",
        "The senator from Ohio shot himself in the foot again",
        "Scandal could derail the campaign in Iowa",
        "In 2006, 12 miners were killed by an explosion in Poland",
        "An earthquake in Istanbul could kill 50,000 people",
        "Police foil bomb attack in Berlin",
        "Drinking a Denver Blast!",
        "Sipping a Hurricane in New Orleans",
        "New in Portland: Avalanche Amber Ale, at the corner pub",
    ],
)
def test_figures_of_speech_memories_and_forecasts_are_no_incidents(incidents, text):
    assert incidents(text) == []
