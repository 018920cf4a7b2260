import csv
import io
import json
import os
import shlex
import subprocess
import sys

import pytest

from stfilters import packs
from stfilters.errors import StfiltersError
from stfilters.projection.translation import Translation, default_source

PAIR = {
    "id": "1",
    "text": "The police closed the bridge in Munich yesterday.",
    "translation": "Gestern sperrte die Polizei die Brücke in München.",
    "spans": [
        {"start": 22, "end": 28, "label": "SPATIAL_ENTITY"},
        {"start": 32, "end": 38, "label": "LOCATION"},
        {"start": 39, "end": 48, "label": "TIMEX", "value": "2021-06-13"},
    ],
}


def run(*arguments, stdin):
    text = stdin if isinstance(stdin, str) else "".join(json.dumps(record) + "\n" for record in stdin)
    command = [sys.executable, "-m", "stfilters", *map(str, arguments)]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8")


def python(code):
    return shlex.join([sys.executable, "-X", "utf8", "-c", f"import sys; {code}"])


SHOUT = python("print(sys.stdin.read().upper(), end='')")


@pytest.fixture(scope="module")
def projected():
    return run("project-annotations", "--to", "de", stdin=[PAIR]).stdout


def test_the_result_is_a_german_record_that_holds_the_english_one(projected):
    record = json.loads(projected)
    assert (record["lang"], record["text"], record["original"]["text"]) == ("de", PAIR["translation"], PAIR["text"])
    assert [span["text"] for span in record["spans"]] == ["Gestern", "Brücke", "München"]
    assert (record["spans"][0]["value"], record["steps"]) == ("2021-06-13", ["project-annotations"])


def test_projecting_twice_changes_nothing(projected):
    assert run("project-annotations", "--to", "de", "--lang", "en", stdin=projected).stdout == projected


def test_aligning_first_gives_the_same_spans(projected):
    aligned = run("align", "--to", "de", stdin=[PAIR]).stdout
    record = json.loads(run("project-annotations", "--to", "de", stdin=aligned).stdout)
    assert record["spans"] == json.loads(projected)["spans"]


def test_projections_are_scored_against_translation_spans(projected, tmp_path):
    gold = PAIR | {"translation_spans": [{"start": 42, "end": 49, "label": "LOCATION"}]}
    (tmp_path / "gold.jsonl").write_text(json.dumps(gold))
    scores = json.loads(run("score", "--gold", tmp_path / "gold.jsonl", stdin=projected).stdout)
    assert (scores["kind"], scores["strict"]["f1"]) == ("projections", 100)


def test_a_document_is_translated_sentence_by_sentence_and_stays_text():
    text = 'Dr. Lee said "go."  It cost $HOME;\u2028really\nso!\n\n42'
    given = [{"text": text}, {"text": "Hello", "translation": "Hallo"}]
    first, second = map(
        json.loads, run("translate", "--to", "de", "--translator", SHOUT, stdin=given).stdout.split("\n")[:2]
    )
    assert [(text[a:b], first["translation"][c:d]) for a, b, c, d in first["segments"]] == [
        ('Dr. Lee said "go."', 'DR. LEE SAID "GO."'),
        ("It cost $HOME;\u2028really\nso!", "IT COST $HOME; REALLY SO!"),
        ("42", "42"),
    ]
    assert second["translation"] == "Hallo"


@pytest.mark.parametrize("quoted", ["„Go.“", "‘Go.’", "»Go.«", "[Go.]"])
def test_a_sentence_ends_after_any_closing_mark(quoted):
    translate = Translation("de", lambda sentences, source, target: sentences)
    assert translate([{"text": f"{quoted} We went."}])[0]["segments"] == [[0, 5, 0, 5], [6, 14, 6, 14]]


def test_a_moses_system_gets_tokens_and_its_answer_is_put_together():
    counting = python("line = input(); print(len(line.split()), line)")
    result = run(
        "translate", "--to", "de", "--moses", "--translator", counting, stdin=[{"text": "Rain & wind, #storm."}]
    )
    assert json.loads(result.stdout)["translation"] == "6 Rain & wind, #storm."


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (python("print(input())"), "was given 2 lines and wrote 1"),
        (python("sys.exit('no licence')"), "ended with status 1: no licence"),
        (python("sys.stdout.buffer.write(bytes([228, 10, 228, 10]))"), "did not write UTF-8"),
        (python("input(); print(input()); print()"), "wrote an empty line"),
        ("./no-such-translator", "cannot run the translator"),
    ],
)
def test_a_failing_translator_gives_an_error_and_no_output(command, message):
    result = run("translate", "--to", "de", "--translator", command, stdin=[{"text": "One"}, {"text": "Two"}])
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_bare_text_is_taken_for_english_and_tagged():
    result = run(
        "project-annotations", "--to", "de", stdin=[{"text": "Hotel in Berlin", "translation": "Hotel in Berlin"}]
    )
    record = json.loads(result.stdout)
    assert (record["original"]["lang"], "Berlin" in [span["text"] for span in record["spans"]]) == ("en", True)


def test_a_copied_pack_cannot_silently_become_the_default_source(monkeypatch):
    monkeypatch.setattr(packs, "setting", lambda lang, key: "yes")
    default_source.cache_clear()
    with pytest.raises(StfiltersError, match="keep that row in exactly one"):
        default_source()


def questions(records):
    return list(csv.DictReader(io.StringIO(run("review", stdin=records).stdout.lstrip("\ufeff"))))


def test_questions_are_in_the_target_language_least_confident_first():
    spans = [
        {"start": 3, "end": 8, "label": "TIMEX", "confidence": 0.9},
        {"start": 11, "end": 16, "label": "LOCATION", "confidence": 0.4},
    ]
    rows = questions([{"lang": "bg", "text": "=1 Вчера в София", "spans": spans}])
    assert [row["text"] for row in rows] == ["'=1 Вчера в [[София]]", "'=1 [[Вчера]] в София"]
    assert (rows[0]["choices"], "място" in rows[0]["question"]) == ("да / не / не знам", True)


def test_a_span_goes_only_when_most_judges_are_sure_that_it_is_wrong(projected, tmp_path):
    ids = {row["label"]: row["question_id"] for row in questions(projected)}
    answers = {"TIMEX": ["Nein", "no", "ja"], "LOCATION": ["nein", "unsicher", ""], "SPATIAL_ENTITY": ["", "", ""]}
    rows = [f"{ids[label]};{answer}\n" for label, given in answers.items() for answer in given]
    (tmp_path / "answers.csv").write_text("Question ID;Answer\n" + "".join(rows))
    reviewed = run("review", "--answers", tmp_path / "answers.csv", stdin=projected).stdout
    record = json.loads(reviewed)
    assert [span["text"] for span in record["spans"]] == ["Brücke", "München"]
    assert [(span["text"], span["reason"]) for span in record["dropped_spans"]] == [("Gestern", "review")]
    assert run("review", "--answers", tmp_path / "answers.csv", stdin=reviewed).stdout == reviewed
    (tmp_path / "again.csv").write_text(f"Input.question_id,Answer.answer\n{ids['TIMEX']},yes\n")
    again = json.loads(run("review", "--answers", tmp_path / "again.csv", stdin=reviewed).stdout)
    assert (len(again["spans"]), again["dropped_spans"]) == (3, [])


def test_posts_that_share_an_id_get_a_question_each():
    spans = [{"start": 0, "end": 5, "label": "LOCATION"}]
    assert len(questions([{"id": "1", "text": text, "spans": spans} for text in ("Paris Hilton", "Paris brennt")])) == 2


def test_answers_about_other_records_are_reported(projected, tmp_path):
    (tmp_path / "answers.csv").write_text("question_id,answer\nq1,no\n")
    assert "match no span" in run("review", "-j", "2", "--answers", tmp_path / "answers.csv", stdin=projected).stderr


def test_an_answer_that_cannot_be_read_is_named(projected, tmp_path):
    (tmp_path / "answers.csv").write_text("question_id,answer\nq1,jein\n")
    result = run("review", "--answers", tmp_path / "answers.csv", stdin=projected)
    assert (result.returncode, result.stdout) == (1, "")
    assert "line 2: cannot read the answer 'jein'" in result.stderr


@pytest.mark.skipif(not os.environ.get("STFILTERS_TEST_MT"), reason="downloads a model, and needs the mt extra")
def test_a_hugging_face_model_translates_a_document_for_projection():
    spans = [{"start": 24, "end": 30, "label": "LOCATION"}]
    record = {"text": "It is raining. I fly to Munich tomorrow.", "spans": spans}
    result = run("project-annotations", "--to", "de", "--mt-model", "google-t5/t5-small", stdin=[record])
    assert ([span["text"] for span in json.loads(result.stdout)["spans"]], result.stderr) == (["München"], "")
