"""Where tokens are cut. All texts are invented; expected tokens stand between spaces."""

import unicodedata

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from stfilters.text.tokens import tokenize

LANGUAGES = ["en", "de", "bg", "es"]


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(
    "token",
    [
        *("http://t.co/aB1", "https://example.org/wiki/Sofia_(city)?a=1&b=2#top", "www.example.bg", "bit.ly/3xYz"),
        *("@quake_bot", "@ana@example.social", "@ana.bsky.social", "ana.b@example.org", "#sismo", "#София", "$ACME"),
        *("👍🏽", "👨‍👩‍👧", "🇧🇬", "❤️", "1️⃣", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", ":-)", ";)", ":'(", ":D", "<3", "-_-", "^^", "->", "?!", "..."),
        *("5,000", "7.8", "-12.5", "M5.8", "7:30", "17:28:16", "10/27/2010", "13.05.2015", "2015-05-13"),
        *("2015-05-13T14:30:00Z", "U.S.", "a.m.", "z.B.", "т.г.", "AT&T", "O'Brien", "A7", "&amp;", "°C", "भूकंप"),
    ],
)
def test_stays_whole(token, lang):
    assert tokenize(f"see {token} there", lang)[0] == ["see", token, "there"]


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "Nepal's roads aren't safe, we’re told.", "Nepal 's roads are n't safe , we ’re told ."),
        ("en", "Im gonna go, DONT wait", "I m gon na go , DO NT wait"),
        ("en", "A Texas-based, anti-flood firm", "A Texas - based , anti-flood firm"),
        ("en", "6pm on the 21st, 10km off, 3-4 days", "6 pm on the 21st , 10 km off , 3 - 4 days"),
        ("en", "Dr. Li of St. Louis said no. No. 5 shut", "Dr. Li of St. Louis said no . No. 5 shut"),
        ("en", "Mag:3.5, Mw6.1 #M5.8 hit.At 5 :3", "Mag : 3.5 , Mw6.1 #M5.8 hit . At 5 :3"),
        ("en", "May 13,2015: $5,000 w/ tax", "May 13 , 2015 : $ 5,000 w/ tax"),
        ("en", "Look (http://t.co/aB1). Nowhttp://t.co/c…", "Look ( http://t.co/aB1 ) . Now http://t.co/c …"),
        ("en", "#Nepal's pain😢😢#pray#hope", "#Nepal 's pain 😢😢 #pray #hope"),
        ("de", "Am 3. Mai ca. 20km vor Baden-Baden, Gleis 3.", "Am 3. Mai ca. 20 km vor Baden-Baden , Gleis 3 ."),
        ("de", "Geht's am 13.5. für die 90er-Party?", "Geht's am 13.5. für die 90er-Party ?"),
        ("de", "Ost- und Westufer 😱😱 #Elbe-Flut", "Ost- und Westufer 😱 😱 #Elbe-Flut"),
        ("de", "Bürger:innen sagen: nein", "Bürger:innen sagen : nein"),
        ("de", "Hab' 'ne Frage an Pendler/-innen", "Hab' 'ne Frage an Pendler/-innen"),
        ("de", "FahrerInnen inBerlin, laut YouTube", "FahrerInnen in Berlin , laut YouTube"),
        ("de", "Stau in der Goethestr. bis 18Uhr", "Stau in der Goethestr. bis 18 Uhr"),
        ("bg", "На 3 май 2015г. в гр. Русе - най-силният трус.", "На 3 май 2015 г. в гр. Русе - най-силният трус ."),
        ("bg", "„10-дневен“ срок за зам.-кмета", "„ 10-дневен “ срок за зам.-кмета"),
    ],
)
def test_is_cut(lang, text, expected):
    assert tokenize(text, lang)[0] == expected.split()


def test_offsets_count_code_points_of_the_text_as_given():
    assert tokenize(" 😱 Quake in\nSofia!", "en") == (["😱", "Quake", "in", "Sofia", "!"], [1, 3, 9, 12, 17])


@pytest.mark.parametrize(
    "respell", [str.upper, lambda text: unicodedata.normalize("NFD", text), lambda text: text.replace(" ", "\xa0")]
)
@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "Dr. Zoë won't visit Curaçao's café on Oct. 21st, w/ #José at 6pm"),
        ("de", "Am 3. Mär. 2015 u.ä. Staus für 5-jährige in Köln-Süd, z.B. #Mülheim"),
        ("bg", "Най-силният трус край гр. Елхово, ул. Й. Йовков"),
    ],
)
def test_capitals_decomposed_accents_and_no_break_spaces_are_cut_like_clean_text(lang, text, respell):
    assert tokenize(respell(text), lang)[0] == [*map(respell, tokenize(text, lang)[0])]


PIECES = st.sampled_from([*"aZя1.,:;-'/@#&*()<>_ \n\u0301😀\u200d", "http://", "www.", "n't", ".com", "gonna", "St."])


@seed(1)
@settings(max_examples=500, deadline=None)
@given(st.text() | st.lists(PIECES).map("".join), st.sampled_from(LANGUAGES))
def test_tokens_are_slices_that_hold_all_but_white_space(text, lang):
    tokens, offsets = tokenize(text, lang)
    assert [text[start : start + len(token)] for token, start in zip(tokens, offsets, strict=True)] == tokens
    assert "".join(tokens) == "".join(text.split())
    assert offsets == sorted(set(offsets))


@pytest.mark.parametrize("unit", ["a", " ", "a-", "a.", "a@", "1,", "1.", "-=", "http://(", "a'", "a*", "<", "_", "é"])
def test_a_long_run_of_one_thing_is_no_trouble(unit):
    """A rule that takes quadratic time would need many minutes here."""
    text = unit * (200_000 // len(unit)) + "\0"
    assert "".join(tokenize(text, "en")[0]) == text.strip()
