"""Judges' files as spreadsheets and Mechanical Turk write them. All are invented."""

import csv
import json
import subprocess
import sys

import pytest

from stfilters.errors import StfiltersError
from stfilters.projection.review import questions, votes


def count(*lines):
    warnings = []
    counted = votes((("here", row) for row in csv.DictReader(lines)), warnings.append)
    return dict(counted.get("q1", {})), warnings


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("Answer.no.on,Answer.unsure.on,Answer.yes.on", "false,false,true", {"yes": 1}),
        ("Answer.choice.no,Answer.choice.not sure,Answer.choice.yes", "TRUE,FALSE,FALSE", {"no": 1}),
        ("Answer.ja.on,Answer.nein.on,Answer.unsicher.on", "FALSCH,FALSCH,WAHR", {"unsure": 1}),
        ("Answer.yes,Answer.no", ",on", {"no": 1}),
        ("Answer.yes,Answer.no", ",no", {"no": 1}),
        ("Answer.yes.on,Answer.no.on", "false,false", {}),
        ("Answer.verdict.label,Answer.comment", "No,nice task", {"no": 1}),
        ("Answer.taskAnswers", '"[{""no"":{""on"":false},""yes"":{""on"":true}}]"', {"yes": 1}),
        ("answer_j,answer_n", "true,true", {"yes": 2}),
        ("Answer 1,Answer 2,Answer 3,Answer 4", "NA,n.a.,?,no", {"unsure": 1, "no": 1}),
    ],
)
def test_a_judge_has_one_vote(columns, cells, expected):
    assert count(f"Input.question_id,Input.answer,{columns}", f"q1,,{cells}") == (expected, [])


def test_rejected_assignments_do_not_vote():
    rows = ["Submitted,q1,yes,", "Rejected,q1,no,", "Submitted,q1,gibberish,too fast"]
    counted = count("AssignmentStatus,Input.question_id,Answer.answer,Reject", *rows)
    assert counted == ({"yes": 1}, ["left out 2 rejected assignments"])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["question_id,Answer.yes.on", "q1,perhaps"], "under Answer.yes.on"),
        (["question_id,answer", "NA,no"], "no question_id"),
    ],
)
def test_what_is_no_vote_is_refused(lines, message):
    with pytest.raises(StfiltersError, match=message):
        count(*lines)


def test_the_answers_have_their_own_encoding(tmp_path):
    span = {"start": 0, "end": 5, "text": "Вчера", "label": "TIMEX"}
    record = {"id": "1", "lang": "bg", "text": "Вчера валя.", "spans": [span]}
    [question] = questions([record])
    (tmp_path / "a.csv").write_text(f"question_id,answer\n{question['question_id']},да\n", "cp1251")
    command = [sys.executable, "-m", "stfilters", "review", "--answers", "a.csv", "--answers-encoding", "cp1251"]
    done = subprocess.run(
        command, input=json.dumps(record, ensure_ascii=False).encode(), capture_output=True, cwd=tmp_path
    )
    assert json.loads(done.stdout)["spans"][0]["votes"] == {"yes": 1, "no": 0, "unsure": 0}
