"""Bulgarian in Latin letters. All texts are invented."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import stfilters
from stfilters.errors import StfiltersError
from stfilters.pipeline import ANNOTATE
from stfilters.tagging.custom import labelled
from stfilters.text.language import LanguageIdentifier
from stfilters.text.stage import Tokenizer
from stfilters.text.token_forms import as_read

WRITTEN = "2021-03-09T12:00:00Z"
FIRE = "Вчера в 18:30 часа в Шумен избухна пожар, двама души загинаха и 5 са ранени"
FIRE_IN_LATIN = [
    "Vchera v 18:30 chasa v Shumen izbuhna pozhar, dvama dushi zaginaha i 5 sa raneni",
    "V4era v 18:30 4asa v 6umen izbuhna pojar, dvama du6i zaginaha i 5 sa raneni",
    "Wchera w 18:30 chasa w Shumen izbuxna pozhar, dwama dushi zaginaxa i 5 sa raneni",
]
identify = LanguageIdentifier()


def annotated(text, steps=ANNOTATE, **fields):
    return stfilters.annotate([{"id": "1", "text": text, "created_at": WRITTEN, **fields}], steps)[0]


def run(command, lines):
    result = subprocess.run(
        [sys.executable, "-m", "stfilters", *command.split()], input=lines, capture_output=True, text=True, check=True
    )
    return result.stdout


def post(text):
    return json.dumps({"id": "1", "text": text, "created_at": WRITTEN}) + "\n"


@pytest.mark.parametrize("text", [*FIRE_IN_LATIN, "Pozhar v Plovdiv", "zemetresenie v sofiq", "NAVODNENIE VUV VARNA"])
def test_it_is_identified(text):
    assert identify([text]) == LanguageIdentifier(["en", "de", "bg"])([text]) == ["bg"]
    assert LanguageIdentifier(["en", "de"])([text]) != ["bg"]


@pytest.mark.parametrize(
    "text",
    [
        "Jucer je u Splitu bio veliki pozar",
        "Juce je u Nisu bio veliki pozar",
        "Vceraj je bil v Mariboru velik pozar",
        "Vcera byl v Praze velky pozar",
        "Wczoraj w Krakowie byl duzy pozar",
        "Vcera vo Skopje imase golem pozar",
        "Vchera v Moskve byl bolshoy pozhar",
        "Dje ne Tirane kishte nje zjarr te madh",
        "S E A S I D E",
    ],
)
def test_its_neighbours_are_not_taken_for_it(text):
    assert identify([text]) != ["bg"]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Patyat kam Tarnovo shte bade zatvoren", "Пътят към Търново ще бъде затворен"),
        ("Putqt kum Turnovo 6te bude zatvoren", "Пътят към Търново ще бъде затворен"),
        ("Pytqt kym Tyrnowo shte byde zatworen", "Пътят към Търново ще бъде затворен"),
        ("Moiat priatel ot Bulgaria otsastva prez iuli", "Моят приятел от България отсъства през юли"),
        ("6te doida na 6ti mai 2021g. sled 4km po A4", "ще дойда на 6ти май 2021г. след 4км по A4"),
        ("POZHAR V SHUMEN", "ПОЖАР В ШУМЕН"),
        (
            "RT @ana: vij tova :D #pozhar http://t.co/aB1 i na novini.bg ili ana@example.org",
            "RT @ana: виж това :D #pozhar http://t.co/aB1 и на novini.bg или ana@example.org",
        ),
        ("Kupih si iPhone i gledah Game of Thrones v Köln", "Купих си iPhone и гледах Game of Thrones в Köln"),
    ],
)
def test_the_likeliest_reading_is_chosen(text, read):
    assert as_read(Tokenizer()([{"text": text, "lang": "bg"}])[0])["text"] == read


@pytest.mark.parametrize("text", ["I love this song so much", "Новият iPhone e tuk", "http://t.co/aB1 12", ""])
def test_other_posts_that_are_said_to_be_bulgarian_get_no_forms(text):
    assert "token_forms" not in annotated(text, lang="bg")


def test_it_is_cut_as_the_cyrillic_is():
    record = annotated("4akam v gr. Ruse", ["tokenize"], lang="bg")
    assert record["tokens"] == ["4akam", "v", "gr.", "Ruse"]
    assert record["offsets"] == [0, 6, 8, 12]
    assert record["token_forms"] == ["чакам", "в", "гр.", "Русе"]


@pytest.mark.parametrize("text", FIRE_IN_LATIN)
def test_it_gets_what_the_cyrillic_gets_at_its_own_offsets(text):
    record, cyrillic = annotated(text), annotated(FIRE)
    extent = dict.fromkeys(("start", "end", "text"))
    assert [span | extent for span in record["spans"]] == [span | extent for span in cyrillic["spans"]]
    assert (record["text"], record["clusters"]) == (text, cyrillic["clusters"])
    assert record["location"]["name"] == "Shumen"
    assert [text[span["start"] : span["end"]] for span in record["spans"]] == [s["text"] for s in record["spans"]]
    assert [span["text"] for span in record["spans"] if span["label"] == "LOCATION"] == [text.split()[5]]


def test_the_pipe_gives_what_annotate_gives():
    piped = lines = "".join(map(post, [*FIRE_IN_LATIN, FIRE, "A fire in Leeds"]))
    for step in ANNOTATE:
        piped = run(step, piped)
    assert piped == run("annotate", lines) == run("annotate", piped)


def test_it_gives_the_incident_that_the_cyrillic_gives():
    latin, cyrillic = (json.loads(run("extract-event", post(text))) for text in (FIRE_IN_LATIN[1], FIRE))
    assert (latin["slots"], latin["confidence"]) == (cyrillic["slots"], cyrillic["confidence"])
    assert (latin["kind"], latin["slots"]["country"], latin["slots"]["dead"]) == ("fire", "Bulgaria", 2)
    assert latin["summary"]["text"] == FIRE_IN_LATIN[1]


def test_your_own_tokens_and_spans_are_kept():
    own = {"start": 15, "end": 18, "text": "hum", "label": "PART"}
    record = annotated("Imashe pozhar Shumen", lang="bg", tokens=["Imashe pozhar", "Shumen"], spans=[own])
    assert (record["tokens"], record["token_forms"]) == (["Imashe pozhar", "Shumen"], ["Имаше пожар", "Шумен"])
    assert own in record["spans"]


def test_a_record_that_was_stored_without_forms_gets_them_when_it_is_tokenised_again():
    stored = annotated(FIRE_IN_LATIN[0], ["brown-featurize"])
    del stored["token_forms"]
    assert "token_forms" not in stfilters.annotate([stored], ["ground"])[0]
    assert stfilters.annotate([stored])[0]["location"]["name"] == "Shumen"


def test_forms_go_when_the_language_changes():
    [record] = stfilters.annotate([annotated(FIRE_IN_LATIN[0], ["brown-featurize"])], ["tokenize"], lang="en")
    assert ("token_forms" in record, record["cluster_set"]) == (False, None)


def test_forms_that_do_not_fit_are_refused():
    record = annotated(FIRE_IN_LATIN[0], ["tokenize"]) | {"token_forms": ["вчера"]}
    with pytest.raises(StfiltersError, match="token_forms does not hold one string for each token"):
        stfilters.annotate([record], ["tag-time"], on_error="fail")


def test_a_tagger_learns_from_the_forms():
    [example] = labelled([annotated("Vchera imashe pozhar v Shumen", ["tag-space"])])
    assert example["tokens"][-1] == "Шумен"
    assert example["spans"] == [{"start": 20, "end": 25, "text": "Шумен", "label": "LOCATION"}]


@seed(1)
@settings(deadline=None)
@given(
    st.lists(st.sampled_from([*"x46 .-#'\n", "sht", "ya", " Shumen ", " vchera ", "taxi", "12"]) | st.text(max_size=2))
)
def test_tokens_and_spans_are_slices_of_the_text_as_given(pieces):
    record = annotated("shte otida utre v " + "".join(pieces), lang="bg")
    text, tokens = record["text"], record["tokens"]
    assert "".join(tokens) == "".join(text.split())
    assert all(map(text.startswith, tokens, record["offsets"]))
    assert len(record.get("token_forms", tokens)) == len(tokens)
    assert all(text[span["start"] : span["end"]] == span["text"] for span in record["spans"])
