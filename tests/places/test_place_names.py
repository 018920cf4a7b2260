"""How a name is found, whatever its spelling and form."""

import pytest
from marked_posts import described, places


@pytest.mark.parametrize(
    ("lang", "name", "expected"),
    [
        # A large place beats a small namesake.
        ("en", "Berlin", "Berlin, city, DE"),
        ("en", "Oklahoma", "Oklahoma, admin1, US"),
        ("en", "Washington", "Washington, city, US"),
        ("en", "Ottawa", "Ottawa, city, CA"),
        ("de", "Halle", "Halle (Saale), city, DE"),
        ("de", "Frankfurt", "Frankfurt am Main, city, DE"),
        # Translations
        ("de", "Mailand", "Milan, city, IT"),
        ("de", "Ostsee", "Baltic Sea, sea, None"),
        ("bg", "Пловдив", "Plovdiv, city, BG"),
        ("bg", "Черно море", "Black Sea, sea, None"),
        # Short forms
        ("en", "UK", "United Kingdom, country, GB"),
        ("en", "NYC", "New York City, city, US"),
        ("en", "Calif.", "California, admin1, US"),
        ("en", "La.", "Louisiana, admin1, US"),
        ("en", "L.A.", "Los Angeles, city, US"),
        ("de", "NRW", "North Rhine-Westphalia, admin1, DE"),
        ("bg", "САЩ", "United States, country, US"),
        # Case, accents, hashtags and misspellings
        ("en", "portugal", "Portugal, country, PT"),
        ("en", "NORWAY", "Norway, country, NO"),
        ("en", "SaoPaulo", "São Paulo, city, BR"),
        ("en", "St Cloud, MN", "Saint Cloud, city, US"),
        ("de", "Koeln", "Cologne, city, DE"),
        ("de", "Baden-Wuerttemberg", "Baden-Württemberg, admin1, DE"),
        ("en", "Kerela", "Kerala, admin1, IN"),
        # Endings and articles
        ("de", "Hamburgs", "Hamburg, city, DE"),
        ("de", "Schwarzen Meeres", "Black Sea, sea, None"),
        ("bg", "Балканите", "Balkans, region, None"),
        ("bg", "Дунава", "Danube, river, None"),
        ("bg", "Средиземното море", "Mediterranean Sea, sea, None"),
        ("en", "the Philippines", "Philippines, country, PH"),
        # Demonyms and adjectives
        ("en", "Syrian", "Syria, country, SY"),
        ("en", "Texans", "Texas, admin1, US"),
        ("de", "Kölner", "Cologne, city, DE"),
        ("de", "französischen", "France, country, FR"),
        ("bg", "българската", "Bulgaria, country, BG"),
        # Another script
        ("bg", "Шефийлд", "Sheffield, city, GB"),
        ("bg", "Нотингам", "Nottingham, city, GB"),
        ("bg", "Крайстчърч", "Christchurch, city, NZ"),
        ("bg", "Своге", "Svoge, city, BG"),
        # Generic words
        ("en", "Broward County", "Broward County, admin2, US"),
        ("en", "Bohol province", "Bohol, admin2, PH"),
        ("en", "Mississippi River", "Mississippi, river, US"),
        ("en", "Mt Everest", "Mount Everest, mountain, None"),
        ("bg", "област Варна", "Varna, admin1, BG"),
        ("bg", "гр. Русе", "Ruse, city, BG"),
        ("de", "Kreis Kassel", "Landkreis Kassel, region, DE"),
        ("bg", "с. Калотина", "Kalotina, city, BG"),
        # Informal regions and nature
        ("en", "Bay Area", "San Francisco Bay Area, region, US"),
        ("en", "West Africa", "Western Africa, region, None"),
        ("en", "Africa", "Africa, continent, None"),
        ("en", "Sumatra", "Sumatra, island, ID"),
        ("en", "Alps", "Alps, mountain, None"),
        # A town and its region in one span
        ("en", "Paris, Texas", "Paris, city, US"),
        ("en", "Portland ME", "Portland, city, US"),
        ("de", "Hamburg-Altona", "Altona, district, DE"),
        # No place, although some village is called so
        ("en", "Coast", None),
        ("en", "Earth", None),
        ("en", "Xyzzyville", None),
        ("de", "DDR", None),  # also the code of an airport in Tibet
        ("de", "Kirow-Straße", None),
    ],
)
def test_a_name_alone(lang, name, expected):
    assert described(f"[{name}]", lang) == [expected]


@pytest.mark.parametrize(
    ("lang", "name", "whole"),
    [
        ("en", "northern Italy", "Italy"),
        ("en", "West Texas", "Texas"),
        ("de", "Leipzig-Erfundenau", "Leipzig"),
        ("en", "western KY", "Kentucky"),
        ("en", "downtown Houston", "Houston"),
        ("en", "Donetsk zoo", "Donetsk"),
        ("de", "Ostukraine", "Ukraine"),
        ("bg", "Северна България", "Bulgaria"),
    ],
)
def test_a_part_gets_the_whole_and_is_marked(lang, name, whole):
    [place] = places(f"[{name}]", lang)
    assert (place["name"], place["exact"]) == (whole, False)


@pytest.mark.parametrize(
    ("lang", "marked", "kind"),
    [
        ("en", "Fires in [Washington] state", "admin1"),
        ("en", "A [Washington] statement", "city"),
        ("de", "Stau im Landkreis [Leipzig]", "region"),
        ("bg", "Сняг в област [Русе]", "admin1"),
    ],
)
def test_a_generic_word_just_outside_the_span_counts(lang, marked, kind):
    assert places(marked, lang)[0]["kind"] == kind


def test_what_is_only_near_a_town_gets_a_coarser_nuts_code():
    assert places("[Messe München]", "de")[0]["nuts"] == "DE21"


def test_a_name_that_only_looks_like_a_part():
    [place] = places("[West Virginia]")
    assert (place["name"], place["exact"]) == ("West Virginia", True)
