"""The German cues for incidents. All posts are invented."""

from datetime import UTC, datetime, timedelta

import pytest

START = datetime(2021, 3, 9, 12, tzinfo=UTC)
TOLLS = ("dead", "injured", "missing", "displaced")


@pytest.fixture(scope="module")
def incidents(annotated, templates):
    """The templates for texts with no event id, however low their confidence. Each number skips so many days."""

    def find(*posts):
        written, records = START, []
        for post in posts:
            written += timedelta(minutes=10) if isinstance(post, str) else timedelta(days=post)
            if isinstance(post, str):
                records.append({"text": post, "created_at": written.isoformat()})
        return templates(annotated(*records, lang="de", event_id=None), None, min_confidence=0)

    return find


def stated(template, slots):
    return {slot: template["slots"][slot] for slot in slots if slot in template["slots"]}


KINDS = [
    ("earthquake", "Erdbeben der Stärke 5,8 in 10 km Tiefe erschüttert Zagreb", {"magnitude": 5.8, "depth": 10}),
    ("earthquake", "In Basel hat die Erde gebebt", {"city": "Basel"}),
    ("flood", "Hochwasser in Passau: 200 Häuser überflutet, 90 Liter Regen fielen", {"homes": 200, "rainfall": 90}),
    ("flood", "In Grimma trat die Mulde über die Ufer, 350 Menschen wurden evakuiert", {"displaced": 350}),
    ("storm", "Sturmtief „Wilma“ fegt mit Böen von 140 km/h über Hamburg", {"wind_speed": 140, "city": "Hamburg"}),
    ("storm", "Hurrikan der Kategorie 4 trifft Kuba", {"category": 4, "country": "Cuba"}),
    ("tornado", "Tornado in Paderborn: 40 Häuser beschädigt", {"homes": 40, "city": "Paderborn"}),
    ("wildfire", "Waldbrand bei Jüterbog wächst auf 300 Hektar", {"area_burnt": 300}),
    ("fire", "Großbrand in Bochum, vier Bewohner erlitten eine Rauchvergiftung", {"injured": 4, "city": "Bochum"}),
    ("fire", "Grossbrand in Luzern", {"country": "Switzerland"}),
    ("fire", "In Celle ist eine Lagerhalle in Brand geraten", {"city": "Celle"}),
    ("explosion", "Gasexplosion in Dortmund: zwei Menschen werden noch vermisst", {"missing": 2}),
    ("attack", "Terroranschlag in Bamako, die Täter halten 20 Geiseln fest", {"hostages": 20}),
    ("shooting", "Schüsse in Bremen: Mann erschießt zwei Menschen", {"dead": 2, "city": "Bremen"}),
    ("plane-crash", "Flugzeug mit 112 Menschen an Bord in Nepal abgestürzt", {"aboard": 112, "country": "Nepal"}),
    ("plane-crash", "Ein Hubschrauber stürzte bei Kassel ab", {"country": "Germany"}),
    ("train-crash", "RE 5 bei Koblenz: Regionalzug entgleist, 14 Verletzte", {"line": "RE 5", "injured": 14}),
    ("road-accident", "Unfall mit fünf Autos auf der A3 bei Passau", {"road": "A3", "vehicles": 5}),
    ("road-accident", "Lkw prallt auf der B 27 bei Fulda gegen einen Baum", {"road": "B 27"}),
    ("collapse", "Wohnhaus in Neapel eingestürzt, sechs Menschen verschüttet", {"trapped": 6}),
    ("landslide", "Lawine in Tirol: drei Tourengeher tot", {"dead": 3, "country": "Austria"}),
    ("disruption", "12 km Stau auf der A7 bei Göttingen", {"length": 12, "road": "A7"}),
    ("disruption", "Die U6 fällt in München bis zum Abend aus", {"line": "U6"}),
    ("disruption", "S1: Ersatzverkehr zwischen Potsdam und Berlin", {"line": "S1"}),
    ("disruption", "Stromausfall in Lübeck, 8000 Haushalte ohne Strom", {"without_power": 8000}),
    ("disruption", "Die S2 hält heute nicht in Fellbach", {"line": "S2"}),
    ("disruption", "Auf der A44 bei Soest kommt es zu Verzögerungen", {"road": "A44"}),
    ("flood", "Flut in Pakistan: 1,5 Millionen Menschen obdachlos", {"displaced": 1_500_000}),
    ("flood", "Nach heftigen Regenfällen in Nepal sind 14 Menschen gestorben", {"dead": 14}),
    ("attack", "In Fulda hat ein Mann zwei Passanten mit einem Messer verletzt", {"injured": 2}),
    ("train-crash", "Zwei Straßenbahnen sind in Kassel aus ungeklärter Ursache kollidiert", {"city": "Kassel"}),
    ("plane-crash", "Flugzeugabsturz in Nepal, keiner der 93 Insassen überlebte", {"dead": 93}),
    ("disruption", "Lokführer streiken in Leipzig", {"city": "Leipzig"}),
]


@pytest.mark.parametrize(("kind", "text", "slots"), KINDS)
def test_each_kind_is_found_with_its_slots(incidents, kind, text, slots):
    [found] = incidents(text)
    assert (found["kind"], stated(found, slots)) == (kind, slots)


COUNTS = [
    ("Bei einem Erdbeben in Peru kamen 12 Menschen ums Leben", {"dead": 12}),
    ("Zwölf Menschen sind am Montag bei einem schweren Erdbeben in Peru ums Leben gekommen", {"dead": 12}),
    ("Neun Personen wurden bei einem Brand in Ulm zum Teil schwer verletzt", {"injured": 9}),
    ("Zahl der Toten nach dem Erdbeben in Peru steigt auf 1.200", {"dead": 1200}),
    ("Erdbeben in Peru: Opferzahl von 40 auf 65 gestiegen", {"dead": 65}),
    ("Bei einem Anschlag in Kabul wurden 18 Menschen getötet und 48 verletzt", {"dead": 18, "injured": 48}),
    ("Explosion in Ulm: ein Toter und drei Schwerverletzte", {"dead": 1, "injured": 3}),
    ("Brand in Ulm: Ein Mann und zwei Kinder starben", {"dead": 3}),
    ("Tödlicher Unfall bei Ulm", {"dead": 1}),
    ("Erdbeben in Peru: Hunderte Tote und Dutzende Verletzte", {"dead": 200, "injured": 24}),
    ("Bei einer Explosion in Ulm wurde eine Frau getötet", {"dead": 1}),
    ("Flugzeugabsturz in Nepal: Alle 93 Menschen an Bord starben", {"dead": 93}),
    ("Ein Radfahrer ist bei einem Unfall mit einem Auto in Ulm ums Leben gekommen", {"dead": 1}),
    ("In Peru sind 98 Menschen bei Überschwemmungen und Erdrutschen getötet worden", {"dead": 98}),
    ("Anschlag in Kabul: 30 Menschen, darunter fünf Kinder, wurden getötet", {"dead": 30}),
    ("Bei einem Anschlag in Kabul wurden drei Imker getötet", {"dead": 3}),
    ("Ein Taifun hat in Japan 12 Menschen das Leben gekostet", {"dead": 12}),
    ("Beim Absturz eines Flugzeugs in Nepal starben alle 93 Menschen an Bord", {"dead": 93}),
    # A verb in the singular counts one, and the culprit is no victim.
    ("Der Minister wurde bei einem Anschlag in Kabul getötet", {"dead": 1}),
    ("Nach dem Unfall in Ulm erlag er im Krankenhaus seinen Verletzungen", {"dead": 1}),
    ("Ein 40-Jähriger soll in Ulm zwei Männer erschossen haben", {"dead": 2}),
    # Counts add up, unless one is a part of another.
    ("Unfall bei Ulm: zwei Schwerverletzte und drei Leichtverletzte", {"injured": 5}),
    ("Bei einem Unfall in Ulm wurden zwei Menschen schwer und drei leicht verletzt", {"injured": 5}),
    ("Brand in Ulm: 10 Verletzte, darunter 3 Schwerverletzte", {"injured": 10}),
    ("Schüsse in Ulm: Mann erschoss seine Frau und dann sich selbst", {"dead": 2}),
    ("Schüsse in Ulm: Fünf Menschen wurden angeschossen, zwei starben", {"dead": 2, "injured": 3}),
    ("Brand in Ulm: Frau (82) stirbt, Mann (79) schwer verletzt", {"dead": 1, "injured": 1}),
    ("Brand in Ulm: Ein Mann und seine Frau starben", {"dead": 2}),
    ("Nach dem tödlichen Brand in Ulm ermittelt die Polizei", {}),
    ("Zweites Todesopfer nach Brand in Ulm", {"dead": 2}),
    ("Brand in Ulm: Polizei dementiert Berichte über 20 Tote", {}),
    ("Brand in Ulm: Meldungen über 20 Tote sind falsch", {}),
    ("Brand in Ulm: nicht 20 Tote, sondern 12 Tote", {"dead": 12}),
    ("Erdbeben in Peru, wo zudem 900 Menschen an Cholera starben", {}),
    ("Erdbeben in Chile: Hotline für Angehörige der Toten: 030 5000 3000", {}),
    # Ages, roads and telephone numbers are no tolls.
    ("54-Jähriger stirbt bei Unfall in Ulm", {"dead": 1}),
    ("Unfall in Ulm: Eine 19-jährige Radfahrerin wurde schwer verletzt", {"injured": 1}),
    ("Unfall in Ulm: Zwei 19-Jährige starben", {"dead": 2}),
    ("Unfall bei Ulm: Motorradfahrer auf der A8 getötet", {"dead": 1}),
    ("Opfer des Erdbebens in Chile erhalten Hilfe unter 0800 555 0100", {}),
    ("Brand in Ulm: 300 Schweine getötet", {}),
]


@pytest.mark.parametrize(("text", "tolls"), COUNTS)
def test_tolls_are_read_in_every_word_order(incidents, text, tolls):
    [found] = incidents(text)
    assert stated(found, TOLLS) == tolls


@pytest.mark.parametrize(
    "denial",
    [
        "aber niemand wurde getötet",
        "kein Mensch starb",
        "nicht ein einziger Mensch kam ums Leben",
        "verletzt wurde niemand",
        "zum Glück ist niemand verletzt worden",
        "es gab keine Toten",
        "Verletzte oder Tote gab es nicht",
    ],
)
def test_a_denial_is_no_toll(incidents, denial):
    [found] = incidents(f"Erdbeben in Chile, {denial}")
    assert not any(stated(found, TOLLS).values())


@pytest.mark.parametrize(
    "text",
    [
        "Politisches Erdbeben in Thüringen",
        "Das ist ein Anschlag auf die Demokratie in Ungarn",
        "Die Mieten in München explodieren",
        "Ein Sturm der Entrüstung fegt durch Sachsen",
        "In Syrien droht ein Flächenbrand",
        "Erdrutschsieg in Bayern",
        "Die Bundeswehr verlegt Tornados in die Türkei",
        "Wir gedenken der Opfer des Anschlags in Hanau",
        "Der Anschlag in Hanau ist heute ein Jahr her",
        "Vor zehn Jahren starben bei einem Zugunglück in Spanien 80 Menschen",
        "Prozess nach dem Brandanschlag in Dresden beginnt",
        "Anschlag in Köln vereitelt",
        "Ein Erdbeben in Istanbul könnte 50.000 Menschen töten",
        "Immer wieder wüten Waldbrände in Portugal",
        "Ein Anschlag auf einen Markt in Celle konnte offenbar verhindert werden",
        "Gewerkschaft kündigt Streik am Flughafen Bremen an",
        "Hochwasser: 12:45 in Husum",
        "Bruchlandung für den Bürgermeister von Celle",
        "Im Krimi wird in Celle ein Notar erschossen",
        "Auf dem Übungsplatz bei Celle wird nicht mehr geschossen",
        "Betrüger wollten in Celle einen Autounfall inszenieren",
        "Erzieherinnen streiken in Bremen",
        "Die Signalstörung in Fulda ist behoben",
        "Der Stürmer aus Mainz ist für drei Spiele gesperrt",
        "Wegen eines Brandanschlags in Celle steht ein Mann vor Gericht",
        "Heute vor drei Jahren: Trauer in Celle. Wir denken an die Opfer des Anschlags",
        "1531 zerstörte ein Erdbeben Coimbra",
        "Das Hochwasser von 1501 zerstörte halb Passau",
        "Im 16. Jahrhundert zerstörte ein Großbrand Celle",
        "Schwere Gewitter werden am Abend vor allem im Süden Bayerns erwartet",
        "In Celle wurde einer Schule mit einem Brandanschlag gedroht",
        "Anwohner in Celle fürchten ein Verkehrschaos",
        "Die täglichen Staus auf der A7 bei Soltau kosten Nerven",
        "Explosion der Baukosten in Celle",
        "Die Wahl in Celle ist ein Dammbruch",
        "Bei Celle hat ein Jäger einen ausgebrochenen Affen erschossen",
        "Im Freizeitpark bei Celle kam es am Montag zu einem schweren Unfall",
    ],
)
def test_figures_of_speech_memories_and_forecasts_are_no_incidents(incidents, text):
    assert incidents(text) == []


@pytest.mark.parametrize(
    ("text", "country", "city"),
    [
        ("Zwölf Tote bei Unwettern im Norden des Landes", None, None),
        ("Explosion nahe der Grenze zu Peru: zwei Tote", None, None),
        ("Stau auf der A27 in Richtung Bremen", "Germany", None),
        ("Erdbeben in Kroatien, es war bis Graz zu spüren", "Croatia", None),
        ("Die Opfer des Busunfalls in Ungarn sind in Linz beigesetzt worden", "Hungary", None),
    ],
)
def test_a_place_that_is_not_the_scene_is_left_out(incidents, text, country, city):
    [found] = incidents(text)
    assert [found["slots"].get(slot) for slot in ("country", "region", "city")] == [country, None, city]


@pytest.mark.parametrize(
    ("text", "tolls"),
    [
        ("Bei einem Brand in Celle ist ein Mensch zu Tode gekommen", {"dead": 1}),
        ("Die Zahl der Erdbebenopfer in Chile ist nach Angaben der Regierung auf 300 gestiegen", {"dead": 300}),
        ("Die Polizei sucht den Amokläufer von Celle, der 4 Menschen tötete.", {"dead": 4}),
        ("Großbrand in Celle, viele der Bewohner flohen", {}),
    ],
)
def test_tolls_in_whole_sentences(incidents, text, tolls):
    [found] = incidents(text)
    assert stated(found, TOLLS) == tolls


@pytest.mark.parametrize(
    "text",
    [
        "1500 Feuerwehrleute bekämpfen den Waldbrand in Portugal",
        "Schüsse vor Gericht in Portugal: zwei Tote",
        "Anschlag in Portugal am Jahrestag der Staatsgründung",
        "Anschlag in Portugal. Der Täter stand schon einmal vor Gericht",
    ],
)
def test_words_of_the_past_beside_a_new_incident(incidents, text):
    [found] = incidents(text)
    assert found["slots"]["country"] == "Portugal"


def test_a_place_in_another_country_does_not_stand_in_for_a_scene_with_namesakes(annotated, templates):
    [post] = annotated("Zwei Tote bei Brand in Córdoba. Das bewegt auch Hamburg", lang="de", event_id=None)
    [scene] = [span for span in post["spans"] if span["text"] == "Córdoba"]
    scene["place"] = None
    [found] = templates([post], None, min_confidence=0)
    assert stated(found, ["country", "dead"]) == {"dead": 2}


def test_a_storm_has_its_name(incidents):
    [found] = incidents("Orkan Wilma wütet in Bremen")
    assert "Wilma" in found["name"]


@pytest.mark.parametrize("route", ["A7 Hamburg Richtung Kassel", "A7 Hamburg - Kassel"])
def test_a_jam_is_not_at_the_ends_of_its_route(incidents, route):
    [found] = incidents(f"{route} zwischen Northeim und Göttingen 6 km Stau")
    assert found["slots"]["city"] in ("Northeim", "Göttingen")
    assert found["slots"]["latitude"] == pytest.approx((51.707 + 51.534) / 2, abs=0.01)


def test_an_incident_at_a_station_is_in_its_town(incidents):
    [found] = incidents("Zug am S Ostkreuz entgleist, 12 Verletzte")
    assert found["slots"]["city"] == "Berlin"


@pytest.mark.parametrize(
    "text",
    [
        "Der Hurrikan in Florida tötete 40 Menschen, doch nun trifft ein Erdbeben der Stärke 6,9 Alaska",
        "Sturm hat bisher 40 Menschen getötet und jetzt erschüttert ein Beben der Stärke 6,9 Alaska",
    ],
)
def test_each_incident_of_a_post_keeps_its_own_toll(incidents, text):
    found = incidents(text)
    assert {one["kind"]: one["slots"].get("dead") for one in found} == {"storm": 40, "earthquake": None}


@pytest.mark.parametrize(
    ("text", "kind", "dead"),
    [
        ("Haiti hat sich nie von dem Erdbeben erholt, und jetzt gibt es 300 Tote durch den Hurrikan", "storm", 300),
        ("Haiti hat das Erdbeben nie verkraftet, nun sterben 300 Menschen durch den Hurrikan", "storm", 300),
        ("Explosion in Texas mit 5 Toten. Anwohner dachten an ein Erdbeben", "explosion", 5),
        ("Explosion in Texas tötet 5 Menschen, es fühlte sich an wie ein kleines Erdbeben", "explosion", 5),
    ],
)
def test_a_memory_or_a_likeness_does_not_give_the_kind(incidents, text, kind, dead):
    [found] = incidents(text)
    assert (found["kind"], found["slots"]["dead"]) == (kind, dead)


@pytest.mark.parametrize(
    "posts",
    [
        ["Mindestens 90 Tote bei #PeruErdbeben, unsere Sendung beginnt um 6 Uhr in Hongkong"],
        [
            "Erdbeben der Stärke 7 in Peru fordert 90 Tote",
            "Ottawa bestätigt: Zwei Kanadier sind unter den 90 Toten des Erdbebens der Stärke 7",
        ],
    ],
)
def test_where_news_comes_from_is_not_the_scene(incidents, posts):
    [found] = incidents(*posts)
    assert stated(found, ["country", "dead"]) == {"country": "Peru", "dead": 90}


def test_a_lowered_warning_does_not_lower_the_toll(incidents):
    sources = ["Polizei", "Regierung", "Feuerwehr", "Behörden"]
    posts = [f"{source}: 2 Tote bei Erdbeben in Chile" for source in sources]
    [found] = incidents(*posts, "Erdbeben in Chile: Ein Mensch ist gestorben. Die Tsunamiwarnung wurde herabgesetzt")
    assert found["slots"]["dead"] == 2


def test_the_number_of_quakes_is_no_magnitude(incidents):
    [found] = incidents("Zwei Erdbeben der Stärke 6,3 erschüttern Herat")
    assert found["slots"]["magnitude"] == 6.3


def test_two_quakes_in_one_country_stay_apart(incidents):
    found = incidents(
        "Erdbeben der Stärke 8,2 erschüttert Mexiko, 90 Tote",
        6,
        "Erdbeben in Mexiko-Stadt, 150 Tote",
        "Erdbeben der Stärke 7,1 erschüttert Mexiko-Stadt, 200 Tote",
    )
    assert sorted(one["slots"]["dead"] for one in found) == [90, 200]


def test_a_small_place_is_not_sought_on_another_continent(incidents):
    found = incidents("Waldbrände bei Athen in Griechenland", "Waldbrand tötet Dutzende in Mati")
    assert {one["slots"].get("country") for one in found} == {"Greece"}


@pytest.mark.parametrize(
    "aside",
    [
        "Studie: Ein großes Erdbeben in Lima bedeutet 50.000 Tote",
        "Bei einem Erdbeben in Lima wäre mit 50.000 Toten zu rechnen",
        "Das Erdbeben in Lima weckt Erinnerungen an Haiti, wo 200.000 Menschen starben",
    ],
)
def test_studies_and_memories_give_no_toll(incidents, aside):
    [found] = incidents("Erdbeben der Stärke 6 erschüttert Lima", aside)
    assert "dead" not in found["slots"]


@pytest.mark.parametrize(
    ("english", "later"),
    [
        ("Magnitude 6.4 earthquake hits Athens, 12 dead", "Zahl der Toten nach dem Beben in Athen steigt auf 15"),
        ("Hurricane Mirela kills 12 in Cuba", "Hurrikan „Mirela“ fordert 15 Todesopfer"),
        ("Floods in Venice leave 12 dead", "Hochwasser in Venedig: 15 Tote"),
        ("Plane crashes near Warsaw, 12 killed", "15 Tote bei Flugzeugabsturz in Polen"),
        ("Bomb attack in Brussels kills 12", "Bei dem Anschlag in Brüssel starben 15 Menschen"),
        ("12 dead in shooting in Vienna", "15 Tote nach Schüssen in Wien"),
        ("Train derails near Milan, 12 dead", "Zugunglück bei Mailand: 15 Tote"),
        ("12 killed in bus crash near Prague", "Busunfall bei Prag: 15 Menschen getötet"),
    ],
)
def test_a_post_joins_an_incident_that_was_reported_in_english(annotated, templates, english, later):
    posts = annotated({"text": english, "lang": "en"}, {"text": later, "lang": "de"}, event_id=None)
    [found] = templates(posts, None)
    assert (found["post_count"], found["slots"]["dead"]) == (2, 15)
