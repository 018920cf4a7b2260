"""The stage as a whole: events, users' models, and what holds for any text."""

import json
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import stfilters
from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.tagging.custom import train_tagger
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.training import TrainingSettings, train
from stfilters.temporal.placing.normaliser import normalise
from stfilters.temporal.reading.vocabulary import read_number, spellings
from stfilters.temporal.stage import TimeTagger
from stfilters.text.stage import Tokenizer


def tag(*posts, stage="tag-time"):
    return list(stfilters.annotate([{"lang": "en", **post} for post in posts], steps=[stage]))


def test_events_have_classes():
    [record] = tag({"text": "Police said they watched the shooting and tried to help before the fire started"})
    classes = {span["text"]: span["class"] for span in record["spans"]}
    wanted = {"said": "REPORTING", "watched": "PERCEPTION", "shooting": "OCCURRENCE", "tried": "I_ACTION"}
    assert classes.items() >= (wanted | {"started": "ASPECTUAL"}).items()


def test_other_spans_stay_and_a_second_run_changes_nothing():
    place = {"start": 0, "end": 5, "text": "Leeds", "label": "LOCATION"}
    [once] = tag({"text": "Leeds flooded today", "spans": [place], "created_at": "2015-05-13T14:30:00Z"})
    assert [span["label"] for span in once["spans"]] == ["LOCATION", "EVENT", "TIMEX"]
    assert tag(deepcopy(once)) == [once]


def test_the_first_century_has_a_value_but_no_interval():
    [record] = tag({"text": "Die Mauer stammt aus dem 1. Jahrhundert", "lang": "de"})
    assert [(span["value"], span["interval"]) for span in record["spans"] if span["label"] == "TIMEX"] == [("00", None)]


def test_a_language_with_no_pack_gets_no_spans():
    assert tag({"text": "Séisme hier à 20:30", "lang": "fr"})[0]["spans"] == []


def _model(label, text="zzz on 5 May 2015"):
    example = {"text": text, "lang": "en", "spans": [{"start": 7, "end": 12, "label": label}]}
    return replace(train(Tokenizer()([example]) * 20, Lexicon(), TrainingSettings(c1=0, c2=0.01)), languages=("en",))


def test_a_users_model_sets_the_extents_and_the_other_label_is_still_found():
    post = {"text": "It crashed on 5 May 2015", "created_at": "2015-05-13T14:30:00Z"}
    [record] = tag(post, stage=TimeTagger(_model("TIMEX")))
    assert [(span["text"], span.get("value")) for span in record["spans"]] == [
        ("crashed", None),
        ("5 May", "2015-05-05"),
    ]


def test_a_users_span_that_the_pack_cannot_read_is_kept_without_a_value():
    [record] = tag({"text": "zzz on Purim 2015"}, stage=TimeTagger(_model("TIMEX", "zzz on Purim 2015")))
    assert [(span["text"], span["value"]) for span in record["spans"] if span["label"] == "TIMEX"] == [("Purim", None)]


def test_a_users_event_keeps_the_class_that_its_word_had():
    spans = [{"start": 3, "end": 8, "label": "EVENT", "class": "I_STATE"}]
    examples = stfilters.annotate(
        [{"text": "We hoped so", "lang": "en", "spans": spans}] * 20, steps=["brown-featurize"]
    )
    [record] = tag({"text": "We hoped so"}, stage=TimeTagger(train_tagger(examples)))
    assert [(span["text"], span["class"]) for span in record["spans"]] == [("hoped", "I_STATE")]


def test_a_model_for_places_is_refused():
    with pytest.raises(StfiltersError, match="give it to tag-space"):
        TimeTagger(_model("LOCATION"))


def test_the_command():
    command = [sys.executable, "-m", "stfilters", "tag-time", "--lang", "en", "--reference-time", "2015-05-13"]
    done = subprocess.run([*command, "--timezone", "+09:00"], input=b'{"text": "Rain today"}', capture_output=True)
    assert json.loads(done.stdout)["spans"][-1]["interval"] == ["2015-05-12T15:00:00Z", "2015-05-13T15:00:00Z"]
    done = subprocess.run([*command, "--timezone", "Berlin"], input=b"", capture_output=True)
    assert done.returncode == 2
    assert b"IANA name" in done.stderr


@pytest.mark.parametrize(
    ("words", "number"),
    [("twenty-four", 24), ("two hundred and five", 205), ("2.5 million", 2_500_000), ("1,200", 1200), ("May", None)],
)
def test_numbers(words, number):
    assert read_number(words, "en") == number


DIGITS = ["0", "1", "5", "12", "24", "31", "99", "2015", "9999", "10:30", "25:61", "3.5", "1/2", "13.5.", "31.02.2015"]
DIGITS += ["0000-00-00", "999999999999", "-", ",", ".", "'", "+2", "٣"]


def _word_salad(lang):
    rows = [row for table in ("time.tsv", "numbers.tsv") for row in spellings(packs.rows(lang, table))]
    by_kind = {}
    for meaning, words, _ in rows:
        by_kind.setdefault(meaning.partition(":")[0], []).extend(word.rstrip("?") for word in words)
    words = st.one_of(*map(st.sampled_from, by_kind.values()), *[st.sampled_from(DIGITS)] * 8)
    return st.tuples(st.just(lang), st.lists(words, min_size=1, max_size=7).map(" ".join))


@seed(0)
@settings(max_examples=600, deadline=None)
@given(
    st.one_of(*(_word_salad(lang) for lang in packs.languages() if packs.rows(lang, "time.tsv"))),
    st.sampled_from([None, "2016-02-29T23:30:00Z", "0001-01-01T00:00:00Z", "9999-12-31T23:00:00Z"]),
)
def test_any_time_words_give_well_formed_spans(post, created_at):
    lang, text = post
    [record] = tag({"text": text, "lang": lang, "created_at": created_at})
    assert "error" not in record
    whole = normalise(record, [{"start": 0, "end": len(text)}], None, None)
    for spans in (record["spans"], whole):
        ends = [0] + [span["end"] for span in spans]
        for span, previous_end in zip(spans, ends, strict=False):
            assert previous_end <= span["start"] < span["end"]
            assert text[span["start"] : span["end"]] == span["text"]
            assert not span.get("interval") or span["interval"][0] <= span["interval"][1]


@pytest.mark.parametrize(
    ("lang", "text"), [("en", "Timeline\n1984\nThe mill burnt."), ("de", "Es gab 90 Gefangene.\n\n1984\n\nDer Krieg")]
)
def test_a_year_on_a_line_of_its_own_is_a_time(timexes, lang, text):
    assert [span["value"] for span in timexes(text, lang)] == ["1984"]
