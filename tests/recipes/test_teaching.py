"""What a teacher is given, and what the CRFs get of its labels. The posts are invented."""

import numpy as np
import pytest

from recipes.corpora import tokenised
from recipes.event.lessons import EVENT, NO_EVENT, UNKNOWN, as_training_record
from recipes.space.lessons import TAGS, allowed_tags
from recipes.space.silver import PLACE_TAGS, places
from recipes.space.words import names_a_facility
from recipes.teacher.silver import silver, train_on_parts
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.tagger import Tagger, shipped_tagger
from stfilters.tagging.training import TrainingSettings


def post(text, **tags):
    """Each keyword is a token, with the per cent that the teacher gives its tags. The rest is O."""
    record = tokenised({"lang": "en", "text": text, "source": "en.tweets"})
    percent = np.array([[tags.get(token, {}).get(tag, 0) for tag in TAGS] for token in record["tokens"]], np.uint8)
    percent[:, 0] = 100 - percent.sum(axis=1)
    return record | {"percent": percent}


def chosen(posts, most=10):
    return silver(posts, shipped_tagger("en", "space"), PLACE_TAGS, places, {"": most}, whole=0)


@pytest.mark.parametrize(
    ("name", "is_facility"),
    [("St. Louis", False), ("Park City", False), ("Mill St.", True), ("Mill Park", True), ("Highway 9", True)],
)
def test_some_head_words_count_only_at_the_end(name, is_facility):
    assert names_a_facility(name, "en") == is_facility


def test_gold_that_cannot_tell_leaves_the_teacher_a_choice():
    spans = [{"start": 3, "end": 10, "label": "LOCATION", "unsure": True}]
    record = tokenised({"lang": "en", "text": "at Dunmoor", "spans": spans})
    first, second = ({tag for at, tag in enumerate(TAGS) if bits >> at & 1} for bits in allowed_tags(record))
    assert first == {"O", "B-PERSON", "I-PERSON", "B-OTHER", "I-OTHER"}
    assert second == {"B-LOCATION", "B-SPATIAL_ENTITY"}


def test_a_place_gets_one_label_from_all_its_tokens():
    found = post("at Dunmoor Pier", Dunmoor={"B-LOCATION": 55, "B-SPATIAL_ENTITY": 40}, Pier={"I-SPATIAL_ENTITY": 90})
    assert places(found) == [{"start": 3, "end": 15, "label": "SPATIAL_ENTITY"}]


def test_only_the_suspected_tokens_and_their_neighbours_are_learnt():
    [record] = chosen([post("we all went to Dunmoor and had some tea", Dunmoor={"B-LOCATION": 99}), post("just tea")])
    assert [record["tokens"][first:stop] for first, stop in record["parts"]] == [["to", "Dunmoor", "and"]]


def test_what_the_teacher_wavers_on_is_left_out():
    assert chosen([post("we went to Dunmoor", Dunmoor={"B-LOCATION": 50})]) == []


def test_a_frequent_word_is_thinned_out_whatever_its_label():
    place, person = post("we live in Paris now", Paris={"B-LOCATION": 99}), post("we believe in Paris now")
    assert [len(record["spans"]) for record in chosen([place, person] * 5, most=4)] == [1, 0, 1, 0]


def test_unknown_tokens_teach_a_crf_nothing():
    def lesson(text, *allowed):
        return as_training_record(tokenised({"lang": "en", "text": text, "allowed": allowed}))

    known, unknown = lesson("it exploded there", NO_EVENT, EVENT, NO_EVENT), lesson("it exploded", NO_EVENT, UNKNOWN)
    model = train_on_parts([known] * 5 + [unknown] * 50, Lexicon(), TrainingSettings(bigrams=()))
    assert [span["text"] for span in Tagger(model).tag([unknown])[0]] == ["exploded"]
