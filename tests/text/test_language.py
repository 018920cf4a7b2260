"""Telling a post's language. All texts are invented."""

import unicodedata

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from stfilters.errors import StfiltersError
from stfilters.text import language
from stfilters.text.language import UNIT, LanguageIdentifier, LanguageModel

POSTS = {
    "Tornado survivor finds dog during TV interview": "en",
    "Stay safe, Αθήνα, we are thinking of you": "en",
    "𝐅𝐥𝐨𝐨𝐝 𝐰𝐚𝐫𝐧𝐢𝐧𝐠 𝐭𝐨𝐧𝐢𝐠𝐡𝐭": "en",
    "HOCHWASSER IN KÖLN HEUTE FRÜH": "de",
    "RT @the_weather_today: Schon wieder Stau http://example.org/the/road/is/closed": "de",
    unicodedata.normalize("NFD", "Schöne Grüße"): "de",
    "СИЛЕН ТРУС В ПЕРНИК ТАЗИ СУТРИН": "bg",
    "Новият iPhone вече е тук": "bg",
    "Сегодня утром было землетрясение": "ru",
    "Утрово имаше силен земјотрес": "mk",
    "Сьогодні вранці був землетрус": "uk",
    "#PrayForNepal": "en",
    "Хайде, Ани! Good luck and have fun tonight, ние сме с теб": "bg",
    # A name does not decide between two languages with packs.
    "Explosion in Leipzig kills 5": "en",
    "Explosion in Düsseldorf kills two": "en",
    "Explosion in Leipzig": "de",
    "Erdbeben in Sheffield gemeldet": "de",
    # A few words go to a language with a pack if it is about as likely, and not otherwise.
    "пожар в завода": "bg",
    "без вода до 17ч": "bg",
    "Stau A7": "de",
    "Floods hit Jakarta": "en",
    "Quake hits Lima": "en",
    "пожар на заводе": "ru",
    "Gempa di Jakarta": "id",
    "Brand i Malmö": "sv",
    "Fuerte sismo en Lima": "es",
    "Tetemeko kubwa la ardhi limetokea leo asubuhi": "sw",
    "今日は地震がありました": "ja",
    "@ana http://t.co/aB1 😱 &amp; 7:30": "und",
    "": "und",
}
identify = LanguageIdentifier()


@pytest.mark.parametrize(("text", "lang"), POSTS.items())
def test_a_post_gets_its_language(text, lang):
    assert identify([text]) == [lang]


def test_a_post_in_latin_letters_is_in_no_language_of_another_script():
    assert identify(["#prayfornepal"])[0] not in {"ja", "zh", "ko", "th", "ru", "el"}


def test_the_choice_can_be_limited():
    assert LanguageIdentifier(["en", "bg"])(["Сегодня утром было землетрясение", "42"]) == ["bg", "und"]


def test_an_unknown_candidate_is_named():
    with pytest.raises(StfiltersError, match="cannot identify the language 'xx'; choose from af, am"):
        LanguageIdentifier(["en", "xx"])


@seed(1)
@settings(deadline=None)
@given(st.lists(st.text() | st.sampled_from([*POSTS]), max_size=8))
def test_the_answer_does_not_depend_on_the_batch(texts):
    assert LanguageIdentifier()(texts) == [identify([text])[0] for text in texts]


def test_the_answer_survives_a_full_cache(monkeypatch):
    monkeypatch.setattr(language, "_CACHED_WORDS", 10)
    forgetful = LanguageIdentifier()
    assert {text: forgetful([text])[0] for text in POSTS} == POSTS


def test_the_compiled_table_agrees_with_langid():
    langid = pytest.importorskip("langid.langid")
    source = langid.LanguageIdentifier.from_modelstring(langid.model)
    words = ["earthquake", "überschwemmung", "земетресение", "地震"]
    for word, costs in zip(words, LanguageModel().ngram_costs([word.encode() for word in words]), strict=True):
        scores = source.instance2fv(f" {word} ") @ source.nb_ptc
        assert costs / UNIT == pytest.approx(scores.max() - scores, abs=2)
