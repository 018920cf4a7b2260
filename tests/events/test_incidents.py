"""Which posts make one incident, where it lies, and which toll stands. All posts and incidents are invented."""

import random
import unicodedata
from datetime import datetime, timedelta

import orjson
import pytest

from stfilters.events.incident import Incident
from stfilters.events.schema import kinds_with
from stfilters.events.store import open_store
from stfilters.events.tracking import open_tracker, wanted_by

START = datetime(2021, 3, 9, 6)
DAY = 24  # hours
TAILS = "police say", "officials say", "reports say", "we hear", "says the mayor", "radio says", "says a witness"


def many(text, count, hour=0.0):
    """So many witnesses of one thing, five minutes apart."""
    return [(hour + n / 12, f"{'Update ' * (n // 7)}{TAILS[n % 7].capitalize()}: {text}") for n in range(count)]


@pytest.fixture(scope="module")
def stream(annotated):
    """Records from texts, ten minutes apart, or from (hour, text) or (hour, text, language)."""

    def records(*posts):
        timed = [(n / 6, post) if isinstance(post, str) else post for n, post in enumerate(posts)]
        stamps = [f"{(START + timedelta(hours=post[0])).isoformat(timespec='seconds')}Z" for post in timed]
        fields = zip(timed, stamps, strict=True)
        posts = [{"text": post[1], "lang": (*post, "en")[2], "created_at": stamp} for post, stamp in fields]
        return annotated(*posts, event_id=None)

    return records


@pytest.fixture(scope="module")
def incidents(stream, templates):
    """Each template's fields and slots together, earliest first."""

    def find(*posts, least=0.5):
        found = templates(stream(*posts), None, min_confidence=least)
        return sorted((one | one["slots"] for one in found), key=lambda one: one["first_post_at"])

    return find


def picked(found, *fields):
    return [tuple(one.get(field) for field in fields) for one in found]


QUAKE = "Magnitude 6.4 earthquake hits Arequipa, Peru"


@pytest.mark.parametrize(
    "post",
    [
        "The earthquake in Peru broke windows but nobody was killed",
        "Not one person was killed by the earthquake in Peru",
        "Earthquake in Peru: no one was injured",
        "Earthquake survivors in Peru can ring toll-free 800-555-0142",
        "Study: a big Peru earthquake would leave 40,000 dead",
        "Peru earthquake brings back memories of Nepal, where 9,000 died",
    ],
)
def test_what_is_no_toll(incidents, post):
    assert picked(incidents(QUAKE, post), "country", "dead", "injured") == [("Peru", None, None)]


def test_a_toll_goes_to_the_incident_of_its_clause(incidents):
    found = incidents("Storm in Cuba has killed 30 people and now a magnitude 6.6 quake hits Oregon", least=0)
    assert sorted(picked(found, "kind", "dead")) == [("earthquake", None), ("storm", 30)]


@pytest.mark.parametrize(
    ("post", "kind", "dead"),
    [
        ("Nepal never recovered from the earthquake, and now 120 killed by floods in Nepal", "flood", 120),
        ("Haiti still hasn't recovered from the earthquake and now the hurricane has killed 300", "storm", 300),
        ("Factory explosion in Ohio kills 6; it felt like a small earthquake", "explosion", 6),
    ],
)
def test_a_memory_or_a_comparison_is_not_the_kind(incidents, post, kind, dead):
    assert picked(incidents(post), "kind", "dead") == [(kind, dead)]


def test_a_place_that_is_only_named_is_not_the_scene(incidents):
    found = incidents("At least 70 killed in #ChileEarthquake, our bulletin starts 7am in Singapore", least=0)
    assert picked(found, "country", "dead") == [("Chile", 70)]


def test_a_post_from_abroad_that_repeats_the_figures_is_an_echo(incidents):
    found = incidents(
        "Magnitude 7.2 earthquake kills 83 in Chile",
        "Dublin confirms two Irish citizens are among 83 killed in the magnitude 7.2 earthquake",
    )
    assert picked(found, "country", "dead", "post_count") == [("Chile", 83, 2)]


def test_a_word_of_correction_about_something_else_lowers_no_toll(incidents):
    found = incidents(
        *many("Earthquake in Chile kills 3", 4), (2, "Chile quake: one person has died. Alert downgraded")
    )
    assert picked(found, "dead") == [(3,)]


def test_a_count_of_shocks_is_no_magnitude(incidents):
    assert picked(incidents("Two magnitude 6.1 earthquakes hit Tabriz"), "magnitude") == [(6.1,)]


def test_a_second_great_shock_is_its_own_incident(incidents):
    found = incidents(
        "Magnitude 8.0 earthquake hits Peru, 70 dead",
        (6 * DAY, "Earthquake in Lima, 130 dead"),
        (6 * DAY + 1, "Magnitude 7.0 earthquake hits Lima, 180 dead"),
    )
    assert picked(found, "magnitude", "dead") == [(8, 70), (7, 180)]


def test_talk_goes_to_the_new_shock_when_the_greater_one_is_long_past(incidents):
    found = incidents(
        *many("Magnitude 8.1 earthquake hits Peru, 70 dead", 6),
        *many("Aid reaches the victims of the earthquake in Peru", 6, 6 * DAY),
        *many("Magnitude 7.1 earthquake just hit Lima", 3, 11 * DAY),
        *many("Peru earthquake leaves 240 dead", 3, 11 * DAY + 2),
    )
    assert picked(found, "magnitude", "dead") == [(8.1, 70), (7.1, 240)]


def test_an_aftershock_does_not_take_the_toll_of_the_main_shock(incidents):
    found = incidents(
        *many("Magnitude 6.5 earthquake kills 9 in Chile", 12),
        (4 * DAY, "Magnitude 4.1 tremor hits Chile, where the earthquake killed 9"),
        least=0,
    )
    assert [one["magnitude"] for one in found if one.get("dead")] == [6.5]


def test_a_small_town_is_read_in_the_light_of_other_posts(incidents):
    [fire] = incidents("Wildfires near Athens, Greece", "Wildfire kills dozens in Mati")
    assert (fire["country"], fire["dead"]) == ("Greece", 24)


@pytest.mark.parametrize(
    ("post", "slot", "count", "is_approximate"),
    [
        ("Floods in Nepal leave hundreds dead and dozens injured", "dead", 200, True),
        ("Floods in Nepal leave hundreds dead and dozens injured", "injured", 24, True),
        ("A man was killed by a mudslide in Bergen, Norway", "dead", 1, False),
        ("Plane crashes near Omsk, all 71 on board died", "dead", 71, False),
    ],
)
def test_a_toll_in_words(incidents, post, slot, count, is_approximate):
    [found] = incidents(post)
    assert (found[slot], found["evidence"][slot].get("approximate", False)) == (count, is_approximate)


def test_one_post_does_not_beat_many_witnesses(incidents):
    found = incidents(*many("Explosion in Lyon kills 12", 20), (1, "Explosion in Lyon kills 300"))
    assert picked(found, "dead") == [(12,)]


def test_the_injured_are_not_passed_on_as_dead(incidents):
    found = incidents(*many("Explosion in Lyon, 400 injured", 8), (2, "The explosion in Lyon killed 400 people"))
    assert picked(found, "dead", "injured") == [(None, 400)]


def test_one_victim_in_one_post_is_not_the_count_of_a_large_incident(incidents):
    found = incidents(*many("Floods hit Dresden", 60), (6, "A man was injured in the floods in Dresden"))
    assert picked(found, "injured") == [(None,)]


def test_the_history_leaves_out_rumours_and_stragglers(incidents):
    tolls = [(4, 3, 0), (900, 1, 1), (11, 4, 2), (6, 1, 3), (19, 4, 5)]
    [found] = incidents(
        *(post for n, count, hour in tolls for post in many(f"Explosion in Lyon kills {n}", count, hour))
    )
    history = found["evidence"]["dead"]["history"]
    assert [step["value"] for step in history] == [4, 11, 19]
    assert [step["time"] for step in history] == sorted(step["time"] for step in history)


def test_the_history_keeps_a_figure_that_was_corrected(incidents):
    [found] = incidents(*many("Tornado in Tulsa kills 40", 5), *many("Tulsa tornado death toll revised to 17", 8, 9))
    assert [step["value"] for step in found["evidence"]["dead"]["history"]] == [40, 17]


def test_city_region_and_country_contain_one_another(incidents):
    found = incidents(
        *many("Floods hit Kerala", 6), (1, "Floods in Kochi, Kerala"), (2, "Kerala floods: aid is sent from Bhuj")
    )
    assert picked(found, "city", "region", "country") == [("Kochi", "Kerala", "India")]


def test_a_hashtag_says_which_of_two_towns_was_hit(incidents):
    found = incidents(
        *many("Explosion at a mill near Waco, Texas #westexplosion", 6),
        *many("Mill explosion in West, Texas #westexplosion", 3, 1),
    )
    assert picked(found, "city") == [("West",)]


def test_a_common_hashtag_does_not_start_with_a_town(incidents):
    assert picked(incidents(*many("#tornado kills 4", 3), least=0), "country") == [(None,)]


def test_a_storm_that_is_named_days_ahead_lies_where_it_strikes(incidents):
    found = incidents(
        "Hurricane Odile has formed far from land",
        (DAY, "Hurricane Odile passes south of Cuba"),
        *many("Hurricane Odile hits Tampa, Florida, 14 dead", 25, 4 * DAY),
    )
    assert picked(found, "name", "city", "date", "dead") == [("Odile", "Tampa", "2021-03-13", 14)]


def test_two_storms_in_one_place_stay_two(incidents):
    found = incidents(
        *many("Hurricane Odile kills 14 in Florida", 8), *many("Hurricane Bruno kills 5 in Florida", 6, DAY)
    )
    assert picked(found, "name", "dead") == [("Odile", 14), ("Bruno", 5)]


def test_a_name_that_is_cut_off_or_inflected_is_the_same_storm(incidents):
    found = incidents(
        *many("Hurricane Odile hits Florida", 4),
        (1, "Hurricane Odiles floods in Florida"),
        (2, "Florida hit by Hurricane Odi"),
    )
    assert picked(found, "name", "post_count") == [("Odile", 6)]


def test_a_storm_that_is_over_is_not_founded_again(incidents):
    found = incidents(
        *many("Hurricane Odile kills 140 in Cuba", 12), (300 * DAY, "Hurricane Odile killed 2,000 people in Cuba")
    )
    assert picked(found, "dead") == [(140,)]


def test_floods_in_two_countries_stay_two(incidents):
    found = incidents(
        *many("Floods in Austria kill 31, volunteers fill sandbags", 12),
        *many("Floods in Slovenia kill 22, volunteers fill sandbags", 6, 3),
    )
    assert picked(found, "country", "dead") == [("Austria", 31), ("Slovenia", 22)]


def test_two_shootings_in_one_town_stay_two(incidents):
    found = incidents(
        *many("Gunman kills 7 in a shooting at a brewery in Toledo, Ohio", 6),
        *many("Breaking: 2 killed in a shooting at a laundromat in Toledo, Ohio", 4, 2 * DAY),
    )
    assert picked(found, "dead") == [(7,), (2,)]


def test_later_news_of_an_incident_is_no_new_one(incidents):
    found = incidents(
        *many("Bomb attack at the velodrome in Lyon kills 4 #velodromeattack", 12),
        *many("Breaking: suspect of the Lyon velodrome bomb attack arrested #velodromeattack", 6, 4 * DAY),
    )
    assert picked(found, "post_count", "name") == [(18, "#velodromeattack")]


@pytest.mark.parametrize(
    ("place", "city"),
    [("Gdansk, Poland", "Gdańsk"), ("Marseille", "Marseille"), ("Hastings, England", "Hastings"), ("Passau", "Passau")],
)
def test_a_lone_clear_report_comes_out_beside_a_large_incident(incidents, place, city):
    large = many("Explosion at a refinery in Lyon kills 40", 30)
    found = incidents(*large, (2, f"Gas explosion in {place} kills 2"))
    assert picked(found, "city", "dead") == [("Lyon", 40), (city, 2)]


def test_a_post_with_no_place_joins_by_hashtag_or_wording_not_by_size(incidents):
    found = incidents(
        *many("Explosion at a refinery in Lyon kills 40", 30),
        *many("Explosion at a fireworks warehouse in Bremen kills 3. #weserblast", 4),
        (3, "Explosion death toll rises to 5. #weserblast"),
        (3, "11 injured in the fireworks warehouse explosion"),
    )
    assert set(picked(found, "city", "dead", "injured")) == {("Lyon", 40, None), ("Bremen", 5, 11)}


def test_a_hashtag_that_is_about_something_else_is_no_name(incidents):
    found = incidents(*many("Explosion in Lyon kills 4", 6), (1, "Explosion in Lyon #followbackteam"))
    assert picked(found, "name") == [(None,)]


@pytest.mark.parametrize(
    ("text", "lang"),
    [("Erdbeben in Peru: 31 Tote", "de"), ("31 загинали при земетресение в Перу", "bg")],
)
def test_a_post_joins_an_incident_reported_in_another_language(incidents, text, lang):
    assert picked(incidents(QUAKE, (3, text, lang)), "city", "dead", "post_count") == [("Arequipa", 31, 2)]


def test_a_storm_has_one_name_in_two_alphabets(incidents):
    found = incidents(*many("Hurricane Bruno hits Florida", 3), (3, "Ураганът Бруно взе 12 жертви", "bg"))
    assert picked(found, "name", "dead") == [("Bruno", 12)]


MIXED = [
    *many("Hurricane Odile kills 14 in Florida #OdileRelief", 8),
    *many("Magnitude 6.4 earthquake hits Arequipa at 05:50 UTC, 9 dead", 5),
    (1, "Explosion in Lyon, dozens injured"),
    (2, "Quake toll rises to 12"),
]


def test_the_order_of_the_input_makes_no_difference(stream, templates):
    records = stream(*MIXED)
    assert templates(records, None) == templates(random.Random(1).sample(records, len(records)), None)


def test_an_incident_is_dumped_whole(stream):
    with open_tracker(wanted_by()) as tracker:
        ids = [template["event_id"] for template in tracker.extract([stream(*MIXED)])]
        held = [tracker._store.get(event_id) for event_id in ids]
    assert len(held) == 3
    for incident in held:
        assert vars(Incident.load(orjson.loads(orjson.dumps(incident.dump())))) == vars(incident)


@pytest.mark.parametrize(
    ("post", "lang"),
    [
        ("Earthquake in Japan kills 9 and quake in Peru kills 77", "en"),
        ("Earthquake in Japan: 9 dead. Earthquake in Peru: 77 dead", "en"),
        ("9 Tote bei Erdbeben in Japan, 77 Tote bei Beben in Peru", "de"),
        ("9 загинали при земетресение в Япония и 77 загинали при трус в Перу", "bg"),
    ],
)
def test_one_post_can_report_two_incidents_of_one_kind(incidents, post, lang):
    assert set(picked(incidents((0, post, lang), least=0), "country", "dead")) == {("Japan", 9), ("Peru", 77)}


def test_each_storm_in_a_list_keeps_its_own_toll(incidents):
    found = incidents(
        *many("Typhoon Zelda hits Luzon in the Philippines", 4),
        *many("Hurricane Morvin hits Florida", 4),
        (2, "64 dead after Typhoon Zelda, 31 dead after Hurricane Morvin"),
    )
    assert set(picked(found, "name", "dead")) == {("Zelda", 64), ("Morvin", 31)}


def test_a_lone_figure_that_does_not_say_whose_it_is_does_not_multiply_the_toll(incidents):
    found = incidents(*many("Floods in Peru kill 40 #limafloods", 25), (9, "Floods again, but remember 1,700 died"))
    assert picked(found, "dead") == [(40,)]


def test_the_injured_of_the_first_hour_are_left_out_once_the_toll_has_outgrown_them(incidents):
    first = many("Earthquake in Peru: 4 dead and 10 injured", 3)
    assert picked(incidents(*first, *many("Earthquake in Peru: 6 dead", 3, 30)), "dead", "injured") == [(6, 10)]
    assert picked(incidents(*first, *many("Earthquake in Peru: 800 dead", 9, 30)), "dead", "injured") == [(800, None)]


def test_a_storm_has_the_strength_of_its_peak(incidents):
    found = incidents(
        *many("Hurricane Morvin hits Florida as a category 4 storm", 3),
        *many("Hurricane Morvin is now a category 1 storm over Florida", 9, 20),
    )
    assert picked(found, "category") == [(4,)]


def test_an_everyday_word_is_an_incident_only_beside_a_toll(incidents):
    assert picked(incidents("Two separate crashes near Leeds, one dead"), "kind", "dead") == [("road-accident", 1)]
    assert incidents("Two separate crashes of the app near Leeds, my phone is dead", least=0) == []


def test_a_well_known_place_that_the_tagger_missed_still_places_an_incident(stream, templates):
    [record] = stream("Strong quake rattles Crete")
    [found] = templates([record | {"spans": []}], None)
    assert found["slots"]["country"] == "Greece"


def test_a_toll_with_only_a_town_goes_to_the_incident_there(incidents):
    found = incidents(
        "Shooting in Toledo, Ohio leaves 6 dead", "Shooting in Denver leaves 15 dead", "Denver death toll now 17"
    )
    assert picked(found, "city", "dead") == [("Toledo", 6), ("Denver", 17)]


def test_an_old_front_page_is_no_news(incidents):
    assert incidents("From the archive, 3 May 1947 | Explosion in Lyon kills 300", least=0) == []


def test_a_headline_and_its_lead_are_one_report(incidents):
    post = "Quake kills 48 in Peru - Boston Herald: Boston quake kills 48 in Pe..."
    assert len(incidents(post, least=0)) == 1


@pytest.mark.parametrize(
    ("post", "lang"),
    [
        ("Boeing 737 crashes near Omsk, killing 61", "en"),
        ("Antonov An-26 crashes near Omsk, 61 dead", "en"),
        ("Боинг 737 се разби край Омск, 61 загинали", "bg"),
    ],
)
def test_a_plane_may_be_named_by_its_model(incidents, post, lang):
    assert picked(incidents((0, post, lang)), "kind", "dead") == [("plane-crash", 61)]


@pytest.mark.parametrize(
    ("post", "lang"),
    [
        ("Vigil in Toronto for the 38 killed in the train crash", "en"),
        ("Canada mourns 38 killed in train crash", "en"),
        ("Proteste in Athen nach Zugunglück mit 38 Toten", "de"),
        ("Протести в Атина заради влаковата катастрофа с 38 загинали", "bg"),
    ],
)
def test_mourning_and_protest_elsewhere_are_about_the_same_incident(incidents, post, lang):
    found = incidents("Two trains collide near Larissa, Greece, 36 dead", (10, post, lang), least=0)
    assert picked(found, "city", "dead") == [("Larissa", 38)]


def test_an_attack_on_mourners_is_an_incident(incidents):
    assert picked(incidents("Bomb at funeral in Kabul kills 30"), "city", "dead") == [("Kabul", 30)]


@pytest.mark.parametrize(
    ("post", "lang"),
    [
        ("Driver jailed for crash that killed two in Leeds", "en"),
        ("Trial opens over Lyon bridge collapse that killed 43", "en"),
        ("Mann nach Anschlag in Kassel mit 9 Toten zu lebenslanger Haft verurteilt", "de"),
        ("Осъдиха шофьора за катастрофата край Варна с 20 загинали", "bg"),
        ("Flash flood warning for Houston, Texas", "en"),
        ("Severe thunderstorm warning for Dallas, Texas until 5 PM", "en"),
        ("Ferry crash in Hong Kong kills 39", "en"),
    ],
)
def test_trials_warnings_and_other_kinds_start_no_incident(incidents, post, lang):
    assert incidents((0, post, lang), least=0) == []


@pytest.mark.parametrize(
    ("post", "lang"),
    [
        ("Peru earthquake victims envy Haiti's 200,000 dead", "en"),
        ("The last big earthquake in Peru killed 595 people", "en"),
        ("It is not true that 300 people died in the Peru earthquake", "en"),
        ("Beim letzten großen Erdbeben in Peru starben 595 Menschen", "de"),
        ("Es stimmt nicht, dass beim Erdbeben in Peru 300 Menschen starben", "de"),
        ("При предишното силно земетресение в Перу загинаха 595 души", "bg"),
        ("Не е вярно, че има 300 загинали при земетресението в Перу", "bg"),
    ],
)
def test_earlier_foreign_and_denied_tolls_are_not_its_own(incidents, post, lang):
    assert picked(incidents(QUAKE, (1, post, lang)), "country", "dead") == [("Peru", None)]


def test_two_wildfires_at_the_ends_of_one_state_stay_two(incidents):
    found = incidents(
        "Wildfire near Redding, California kills 5",
        "Wildfire near San Diego, California kills 2",
        (5, "Redding fire death toll rises to 8"),
    )
    assert picked(found, "kind", "city", "dead") == [("wildfire", "Redding", 8), ("wildfire", "San Diego", 2)]


def test_a_toll_with_no_place_brings_the_only_such_incident_up_to_date(incidents):
    assert picked(incidents("Fire in Leeds kills 2", (25, "Fire death toll hits 4")), "city", "dead") == [("Leeds", 4)]


def test_a_first_figure_of_two_posts_does_not_hold_back_a_later_leap(incidents):
    found = incidents(*many("Earthquake in Chile kills 12", 2), (7, "Chile earthquake death toll rises to 114"))
    assert picked(found, "dead") == [(114,)]


def test_a_storm_does_not_lie_in_the_town_of_its_name(incidents):
    assert picked(incidents("Hurricane Madison hits Florida, 14 dead"), "city", "region") == [(None, "Florida")]


@pytest.mark.parametrize("wording", ["jumps from 19 to 25", "rises by 6 to 25"])
def test_a_toll_that_rises_is_no_range(incidents, wording):
    [found] = incidents(f"Death toll in Nepal floods {wording}")
    assert (found["dead"], "feared" in found["evidence"]["dead"]) == (25, False)


@pytest.mark.parametrize("later", ["Nepal floods: all 30 missing found alive", "Nepal floods: no one missing"])
def test_the_missing_can_fall_to_none(incidents, later):
    assert picked(incidents("Floods in Nepal: 30 missing", (5, later)), "missing") == [(None,)]


def test_a_post_of_the_year_1_is_undated(annotated, templates):
    [found] = templates(annotated("Flood in Peru kills 7", event_id=None, created_at="0001-01-01T00:00:00Z"), None)
    assert (found["slots"]["dead"], found["first_post_at"]) == (7, None)


def test_a_wildfire_stays_one_when_most_posts_call_it_a_fire(incidents):
    found = incidents("Wildfire breaks out near Redding, California", *many("Fire in Redding kills 5", 5, 1))
    assert picked(found, "kind", "dead") == [("wildfire", 5)]


def test_a_fire_is_not_in_a_country_that_is_only_talked_of(incidents):
    found = incidents("The camp fire killed 6 people. Germany must act now", least=0)
    assert picked(found, "country", "dead") == [(None, 6)]


@pytest.mark.parametrize(
    ("post", "lang", "city"),
    [
        ("Yesterday in Leeds a house fire killed two people", "en", "Leeds"),
        ("Gestern um 6 Uhr in Kassel starben bei einem Brand zwei Menschen", "de", "Kassel"),
        ("Вчера в Пловдив избухна пожар, двама души загинаха", "bg", "Plovdiv"),
    ],
)
def test_a_town_after_a_time_is_the_scene(incidents, post, lang, city):
    assert picked(incidents((0, post, lang)), "city", "dead") == [(city, 2)]


def test_a_list_of_countries_does_not_move_a_known_toll_to_the_first(incidents):
    known = [*many("Wildfires in Portugal kill 30", 6), *many("Wildfires in Portugal kill 64", 8, 3)]
    found = incidents(*known, (5, "The wildfires in Finland, Estonia and especially Portugal have killed 30"), least=0)
    assert [(one["country"], one["dead"]) for one in found if one.get("dead")] == [("Portugal", 64)]


@pytest.mark.parametrize(
    ("text", "lang", "dead"),
    [
        ("Explosion in Leipzig: Zahl der Toten steigt auf fünf", "de", 5),
        ("Zugunglück bei München: zwölf Tote #Zugunglück", "de", 12),
        ("Земетресение в Перник: трийсет и двама загинали", "bg", 32),
    ],
)
def test_decomposed_accents_are_read_as_composed_ones(incidents, text, lang, dead):
    [plain], [decomposed] = (incidents((0, unicodedata.normalize(form, text), lang)) for form in ("NFC", "NFD"))
    assert decomposed["dead"] == dead
    assert picked([decomposed], "slots", "name", "confidence") == picked([plain], "slots", "name", "confidence")


@pytest.mark.parametrize(("kind", "town"), [("landslide", "Bergen"), ("flood", "Bergen"), ("landslide", "Hamburg")])
def test_an_incident_far_away_does_not_join_a_flood(incidents, kind, town):
    """Bavaria has a village of Bergen too."""
    wording = "schools in {} are closed after the {}, 2 dead"
    found = incidents(*many(wording.format("Passau", "flood"), 30), *many(wording.format(town, kind), 8, hour=2 * DAY))
    assert picked(found, "kind", "post_count") == [("flood", 30), (kind, 8)]


def test_a_post_with_two_reports_of_one_incident_counts_once(incidents):
    both = "Hurricane Zelda kills 4 in Cuba, Hurricane Yuri kills 9 in Jamaica"
    found = incidents(both, "Hurricane Zelda kills 4 in Cuba", least=0)
    assert sorted(one["post_count"] for one in found) == [1, 2]
    [found] = incidents(
        *many("Hurricane Zelda hits Cuba", 8), (2, "Floods kill 4 in Cuba, Hurricane Zelda kills 9 in Haiti")
    )
    assert found["post_count"] == 9


def test_a_post_that_merged_incidents_share_counts_once():
    with open_store(None, kinds_with(None), print, print) as store:
        first, second, third = incidents = [Incident(name, given=False) for name in "abc"]
        for at, incident in enumerate(incidents):
            incident.posts = 2  # the shared one, and one of its own
            store.put(incident, is_news=False)
            store.note_post(7, incident, at)
        store.count_once(7)
        store.merge(first, second)
        assert second.posts == 3
        store.merge(second, third)
        assert third.posts == 4
