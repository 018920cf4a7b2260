"""Stations, quarters, rivers and qualified names, from raw text. All posts are invented."""

import pytest
from marked_posts import described, places

from stfilters import annotate
from stfilters.places.candidates import NO_HINTS, Candidates
from stfilters.places.gazetteer import open_gazetteer
from stfilters.places.ranking import Ranker, Resolver
from stfilters.places.stage import Grounder


def annotated(text, lang):
    [record] = annotate([{"text": text, "lang": lang}])
    return record


def marked(text, lang):
    return [span["text"] for span in annotated(text, lang)["spans"] if "place" in span]


@pytest.mark.parametrize(
    ("lang", "text", "spans", "admin1"),
    [
        ("en", "Storm damage in Salem, OR", ["Salem", "OR"], "Oregon"),
        ("en", "FLOODS IN BANGOR, ME", ["BANGOR", "ME"], "Maine"),
        ("en", "Fire in Aberdeen, Wash., spreads", ["Aberdeen", "Wash."], "Washington"),
        ("en", "NORMAN, Okla. (AP) -- Hail smashed cars", ["NORMAN", "Okla."], "Oklahoma"),
        ("en", "YORK, Pa. (AP) -- Hail smashed cars", ["YORK", "Pa."], "Pennsylvania"),
        ("en", "Tornado near Springfield, Ill.", ["Springfield", "Ill."], "Illinois"),
        ("en", "Huge blast in West, Texas", ["West", "Texas"], "Texas"),
        ("de", "Sturm über Frankfurt an der Oder", ["Frankfurt an der Oder"], "Brandenburg"),
        ("de", "Unfall in Neustadt a.d. Weinstraße", ["Neustadt a.d. Weinstraße"], "Rhineland-Palatinate"),
        ("de", "Glatteis in Herzberg am Hartz", ["Herzberg am Hartz"], "Lower Saxony"),
        ("de", "Brand in Oldenburg in Holstein", ["Oldenburg in Holstein"], "Schleswig-Holstein"),
        ("de", "Brand in Halle (Westf.)", ["Halle (Westf.)"], "North Rhine-Westphalia"),
        ("de", "Brand in Nienburg (Saale)", ["Nienburg (Saale)"], "Saxony-Anhalt"),
    ],
)
def test_a_qualifier_picks_the_namesake(lang, text, spans, admin1):
    found = annotated(text, lang)["location"]
    assert (marked(text, lang), found["kind"], found["admin1"]) == (spans, "city", admin1)


def test_the_half_of_a_state_s_name_is_that_state():
    found = annotated("Sturmflut in Holstein", "de")["location"]
    assert (found["kind"], found["name"]) == ("admin1", "Schleswig-Holstein")


@pytest.mark.parametrize(
    ("lang", "text", "spans"),
    [
        ("en", "SEE YOU IN PARIS, OR NOT", ["PARIS"]),
        ("en", "Thanks, OK", []),
        ("en", "wow nairobi was lovely", ["nairobi"]),
        ("de", "Die Strecke Dresden-Leipzig ist gesperrt", ["Dresden", "Leipzig"]),
        ("de", "Brand in Köln-Mülheim", ["Köln-Mülheim"]),
        ("de", "Oder steigt der Preis wieder?", []),
        ("de", "Gute Laune beim #DAX und auf der #Wiesn", []),
        ("de", "Die Sondierung zu #Jamaika ist geplatzt", []),
        ("de", "Hurrikan trifft #Jamaika", ["Jamaika"]),
        ("bg", "Надежда всяка оставете", []),
    ],
)
def test_what_is_marked(lang, text, spans):
    assert marked(text, lang) == spans


@pytest.mark.parametrize(
    ("lang", "text", "river"),
    [
        ("de", "Deichbruch an der Elbe bei Lüneburg", "Elbe"),
        ("de", "Brand in Freiburg (Elbe)", "Elbe"),
        ("de", "Die Oder steigt in Schwedt", "Oder"),
        ("en", "The Severn is rising in Worcester", "Severn"),
        ("bg", "Нивото на Марица се покачва", "Марица"),
        ("bg", "Река Янтра преля", "Янтра"),
    ],
)
def test_rivers_are_rivers(lang, text, river):
    spans = annotated(text, lang)["spans"]
    assert [span["place"]["kind"] for span in spans if span["text"].endswith(river)] == ["river"]


def test_a_village_with_a_rivers_name_can_still_be_meant():
    assert described("Brand in [Elbe], [Niedersachsen]", "de")[0] == "Elbe, city, DE"


@pytest.mark.parametrize(
    ("text", "town", "nuts"),
    [
        ("Signalstörung in Bonn Hbf", "Bonn", "DEA22"),
        ("Polizeieinsatz am S Ostkreuz", "Berlin", "DE300"),
        ("Notarzt im Bf Dachau", "Dachau", "DE217"),
        ("Weichenstörung in Stuttgart Nordbahnhof", "Stuttgart", "DE111"),
        ("Weichenstörung in Stuttgart Hbf (tief)", "Stuttgart", "DE111"),
    ],
)
def test_a_station_as_people_write_it(text, town, nuts):
    record = annotated(text, "de")
    [place] = [span["place"] for span in record["spans"] if "place" in span]
    assert (place["feature"], place["town"], place["nuts"], record["location"]["nuts"]) == ("station", town, nuts, nuts)


@pytest.mark.parametrize(
    ("text", "town"),
    [
        ("Zug steht in [Celle]", "Celle"),
        ("Zug steht zwischen [Buch] und [Karow]", "Berlin"),
        ("Zug steht in [Ehrenfeld] #kvb", "Cologne"),
        ("Zug steht am [Hbf] #mvv", "Munich"),
        ("Zug steht in [D-Benrath]", "Düsseldorf"),
    ],
)
def test_a_bare_stop_is_found_by_its_town_or_line(text, town):
    place = places(text, "de", label="SPATIAL_ENTITY")[0]
    assert (place["feature"], place["town"]) == ("station", town)


def test_a_main_station_needs_a_town():
    assert places("Zug steht am [Hbf]", "de", label="SPATIAL_ENTITY") == [None]
    assert places("Zug steht am [Hbf]", "de", Grounder(near="Kiel"), label="SPATIAL_ENTITY")[0]["name"] == "Kiel Hbf"


def test_a_town_stands_in_for_a_stop_only_in_a_traffic_post():
    [place] = places("Zug steht in [Thun]", "de", label="SPATIAL_ENTITY")
    assert (place["name"], place["exact"]) == ("Thun", False)
    assert places("Kaffee im [Thun]", "de", label="SPATIAL_ENTITY") == [None]


@pytest.mark.parametrize(
    ("name", "nuts"), [("Bonn Rathaus", "DEA22"), ("Bonn-Xyzdorf", "DEA22"), ("Großraum München", "DE21")]
)
def test_an_inexact_span_keeps_the_code_that_is_certain(name, nuts):
    [place] = places(f"[{name}]", "de")
    assert (place["exact"], place["nuts"]) == (False, nuts)


@pytest.mark.parametrize(
    ("text", "kind", "nuts"),
    [
        ("Протест в кв. Лозенец в София", "district", "BG411"),
        ("Няма ток в Люлин и Надежда", "district", "BG411"),
        ("Авария в Младост, Варна", "district", "BG331"),
        ("Сняг в Сливенска област", "admin1", "BG342"),
    ],
)
def test_bulgarian_quarters_and_provinces(text, kind, nuts):
    found = annotated(text, "bg")["location"]
    assert (found["kind"], found["nuts"]) == (kind, nuts)


def test_a_town_comes_before_its_province_and_a_foreign_namesake():
    assert described("[Firenze] and [Napoli]") == ["Florence, city, IT", "Naples, city, IT"]
    assert described("Glatteis in [Osterode]", "de") == ["Osterode am Harz, city, DE"]
    assert described("Fire in [Santa Barbara]") == ["Santa Barbara, city, US"]
    assert described("Der [DAX] fällt", "de") == [None]


@pytest.mark.parametrize(
    ("lang", "marked", "place"),
    [
        ("de", "Waldbrand bei [Santa Barbara]", "Santa Barbara, city, US"),
        ("de", "Unwetter in [Mitteldeutschland]", "Central Germany, region, DE"),
        ("de", "Sturm über dem [Bodensee]", "Lake Constance, lake, None"),
        ("de", "Die Küste [Südamerikas]", "South America, continent, None"),
        ("de", "Brand in [Neustadt a.Rbg.]", "Neustadt am Rübenberge, city, DE"),
        ("de", "Brand in [Buchholz (N.)]", "Buchholz in der Nordheide, city, DE"),
        ("de", "Brand in [Oberpfaffenhofen]", None),
        ("de", "Brand in der [Königstraße]", None),
        ("en", "Fire in [Lebanon], [VA]", "Lebanon, city, US"),
        ("en", "Tornado near [Wakita]", "Wakita, city, US"),
        ("en", "Floods in [Chatanooga]", "Chattanooga, city, US"),
        ("en", "Quake felt across [Philippi]…", "Philippines, country, PH"),
        ("en", "Quake felt across [Niger]…", "Niger, country, NE"),
    ],
)
def test_what_a_name_means(lang, marked, place):
    assert described(marked, lang)[0] == place


def test_a_ranker_that_lacks_features_still_opens(tmp_path):
    rounds = Ranker.load().rounds
    kept = [{name: one for name, one in weights.items() if "station" not in name} for weights in rounds]
    Ranker(kept).save(tmp_path / "older.stf")
    gazetteer = open_gazetteer()
    posts = [Resolver(gazetteer).alone("Bonn Hbf", "de", NO_HINTS)]
    [choice] = Ranker.load(tmp_path / "older.stf").choose(Candidates(gazetteer, posts))
    assert gazetteer.place(choice.row).name == "Bonn Hbf"


@pytest.mark.parametrize(
    ("lang", "marked", "meant"),
    [
        ("de", "Feuer in [Moria]", "Mória, city, GR"),
        ("de", "Feuer in [Radis]", "Radis, city, DE"),
        ("de", "Feuer in [Mukran]", None),
        ("de", "Feuer in [Soli]", None),
        ("en", "Storm on the [West Coast]", "West Coast, region, US"),
        ("de", "Feuer in [Breslau]", "Wrocław, city, PL"),
        ("de", "Feuer in [Kyjiw]", "Kyiv, city, UA"),
        ("en", "Fire in [Krasnodon]", "Sorokyne, city, UA"),
    ],
)
def test_an_alias_counts_unless_it_matches_by_chance(lang, marked, meant):
    assert described(marked, lang) == [meant]


def test_a_station_at_home_comes_before_a_lake_abroad():
    assert described("Demo in [Buir]", "de") == ["Bahnhof Buir, facility, DE"]


def test_a_town_with_its_qualifier_is_no_station_whatever_its_label():
    assert described("Brand in [Halle/Saale]", "de", label="SPATIAL_ENTITY") == ["Halle (Saale), city, DE"]


def test_a_winner_that_is_likelier_wrong_than_right_needs_a_wide_lead():
    assert described("Fire in [York]") == [None]
    assert described("Fire in [Santa Barbara]") == ["Santa Barbara, city, US"]


def test_generic_words_alone_are_no_airport():
    assert described("Fire at the [international airport]", label="SPATIAL_ENTITY") == [None]
