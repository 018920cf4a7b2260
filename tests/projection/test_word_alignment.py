from itertools import permutations, product

import numpy as np
import pytest

from stfilters.errors import BadRecord, StfiltersError
from stfilters.projection.alignment import Aligner
from stfilters.projection.model import JUMPS, LONGEST_JUMP, AlignmentModel, forward_backward
from stfilters.projection.pharaoh import parse
from stfilters.projection.stage import Projector
from stfilters.projection.training import train_aligner
from stfilters.scoring.alignments import score_alignments

ENGLISH = "The police closed the bridge in Sheffield yesterday."
GERMAN = "Gestern sperrte die Polizei die Brücke in Sheffield."
BULGARIAN = "Вчера полицията затвори моста в Шефийлд."


def linked(record):
    return {(record["text_tokens"][i], record["translation_tokens"][j]) for i, j in parse(record["alignment"])}


def align(to, *pairs):
    return Aligner(to)([{"text": text, "translation": translation} for text, translation in pairs])


@pytest.mark.parametrize(
    ("to", "translation", "expected"),
    [("de", GERMAN, "Polizei Brücke Sheffield Gestern"), ("bg", BULGARIAN, "полицията моста Шефийлд Вчера")],
)
def test_a_shipped_model_aligns_one_pair(to, translation, expected):
    [record] = align(to, (ENGLISH, translation))
    assert linked(record) >= set(zip(["police", "bridge", "Sheffield", "yesterday"], expected.split(), strict=True))


def test_unseen_names_and_numbers_are_linked_by_their_spelling():
    [record] = align("bg", ("Zorvanek 4817 Plimbatu", "Плимбату Зорванек 4817"))
    assert record["alignment"] == "0-1 1-2 2-0"


def test_time_words_that_only_the_translation_needs_are_linked():
    [record] = align("de", ("Wake me at 5am", "Weck mich um 5 Uhr morgens"))
    assert {target for source, target in linked(record) if source in ("5", "am")} == {"5", "Uhr", "morgens"}


def test_a_result_does_not_depend_on_the_batch():
    pairs = [(ENGLISH, GERMAN), ("Thanks", "Vielen Dank"), ("", ""), (ENGLISH * 3, GERMAN * 3)]
    assert align("de", *pairs) == [align("de", pair)[0] for pair in pairs]


def test_a_long_document_is_aligned_sentence_by_sentence():
    english = [f"It rained in Zone{n}. " + "Nobody went outside that day. " * (n % 3) for n in range(200)]
    german = [f"In Zone{n} regnete es" + (". " + "Niemand ging an dem Tag hinaus. " * (n % 3)) for n in range(200)]
    german[50] = "In Zone50 regnete es, und niemand ging an dem Tag hinaus. Niemand ging an dem Tag hinaus. "
    [record] = align("de", ("".join(english), "".join(german)))
    assert linked(record) >= {(f"Zone{n}", f"Zone{n}") for n in range(200)}


@pytest.mark.parametrize(
    ("text", "translation"), [("word " * 3000, "Wort"), ("Yes. " * 500, "Ja " * 900), ("Yes", "Ja. " * 500)]
)
def test_texts_of_very_unlike_shape_still_give_valid_links(text, translation):
    [record] = align("de", (text, translation))
    assert linked(record) <= {("word", "Wort"), *product(["Yes", "."], ["Ja", "."])}


def test_forward_backward_agrees_with_summing_over_all_alignments():
    random = np.random.default_rng(0)
    fit, unaligned, jumps = random.random((1, 3, 2)), random.random((1, 3)), random.random(JUMPS)
    expected, total = np.zeros((3, 2)), 0
    for path in product([None, 1, 2], repeat=3):
        weight, state = 1, 0
        for word, to in enumerate(path):
            moves = jumps[LONGEST_JUMP + 1 - state :][:2]
            weight *= moves[to - 1] / moves.sum() * fit[0, word, to - 1] if to else unaligned[0, word]
            state = to or state
        total += weight
        expected += weight * np.array([[to == 1, to == 2] for to in path])
    assert forward_backward(fit / unaligned[:, :, None], np.array([2]), jumps)[0] == pytest.approx(expected / total)


def test_a_long_sentence_of_very_sure_links_does_not_overflow():
    odds = 1e12 * np.eye(120)[None]
    assert forward_backward(odds, np.array([120]), np.ones(JUMPS))[0] == pytest.approx(np.eye(120), abs=1e-6)


def test_an_aligner_is_learnt_for_an_invented_language_with_its_words_reversed(tmp_path):
    words = {"red": "ulo", "dog": "mip", "sees": "wah", "big": "zek", "cat": "fyn", "old": "jux"}
    pairs = [{"text": " ".join(s), "translation": " ".join(words[w] for w in s[::-1])} for s in permutations(words, 3)]
    train_aligner(pairs, "xx").save(tmp_path / "xx.stf")
    record = {"text": "old dog sees big cat", "translation": "fyn zek wah mip jux"}
    record["spans"] = [{"start": 0, "end": 7, "text": "old dog", "label": "ANIMAL"}]
    [result] = Projector("xx", model=AlignmentModel.load(tmp_path / "xx.stf"))([record])
    assert (result["original"]["alignment"], result["spans"][0]["text"]) == ("0-4 1-3 2-2 3-1 4-0", "mip jux")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"translation": None}, "no translation"),
        ({"translation": ["Ja"]}, "not a string"),
        ({"translation_lang": "bg"}, "is in bg, not de"),
        ({"lang": "fr"}, "the text is in fr"),
        ({"alignment": "0-1"}, "link 0-1 is out of range"),
        ({"alignment": [[0, 0]]}, "not a string of links"),
        ({"segments": [[0, 9, 0, 9]]}, "does not fit"),
    ],
)
def test_a_record_that_cannot_be_aligned_is_refused(fields, message):
    with pytest.raises(BadRecord, match=message):
        Aligner("de")([{"text": "Yes", "translation": "Ja", **fields}])


def test_the_error_rate_allows_possible_links():
    scores = score_alignments([{"id": 1, "alignment": "0-0 1-1 2?2"}], [{"id": 1, "alignment": "0-0 2-2 3-3"}])
    assert (scores["aer"], scores["strict"]) == (40, {"precision": 66.67, "recall": 50, "f1": 57.14})


def test_links_over_other_tokens_than_the_golds_are_not_scored():
    with pytest.raises(StfiltersError, match="--pretokenized"):
        score_alignments([{"text": ENGLISH, "alignment": "0-2"}], align("de", (ENGLISH, GERMAN)))
