"""The `tokenize` stage. All posts are invented."""

from copy import deepcopy

import pytest

from stfilters.errors import BadRecord
from stfilters.text.stage import Tokenizer


def tokenized(**record):
    return Tokenizer()([record])[0]


def test_each_record_is_cut_by_the_rules_of_its_language():
    english, german = Tokenizer()([{"text": "The Rhine-Ruhr roads"}, {"text": "Stau an Rhein-Ruhr", "lang": None}])
    assert (english["lang"], english["tokens"]) == ("en", ["The", "Rhine", "-", "Ruhr", "roads"])
    assert (german["lang"], german["tokens"], german["offsets"]) == ("de", ["Stau", "an", "Rhein-Ruhr"], [0, 5, 8])


def test_the_records_own_language_is_trusted_even_without_a_pack():
    record = tokenized(text="Quake in Lima!", lang="es")
    assert (record["lang"], record["tokens"]) == ("es", ["Quake", "in", "Lima", "!"])


def test_given_tokens_are_kept_and_get_offsets():
    record = tokenized(text="to New York, to stay", tokens=["to", "New York", "to"])
    assert (record["tokens"], record["offsets"]) == (["to", "New York", "to"], [0, 3, 13])


def test_given_offsets_are_kept():
    assert tokenized(text="no no", tokens=["no"], offsets=[3])["offsets"] == [3]


@pytest.mark.parametrize("given", [{}, {"tokens": ["It's"]}])
def test_a_second_run_changes_nothing(given):
    once = tokenized(text="It's here", **given)
    assert tokenized(**deepcopy(once), steps=["tokenize"]) == once | {"steps": ["tokenize"]}


def test_an_edited_text_is_cut_again_and_loses_its_clusters():
    record = tokenized(text="Quake") | {"text": "Quake here", "cluster_set": "old", "clusters": ["01"]}
    again = tokenized(**record, steps=["tokenize", "brown-featurize"])
    assert (again["tokens"], again["cluster_set"], again["clusters"]) == (["Quake", "here"], None, [None, None])


def test_a_failed_batch_leaves_no_tokens_that_could_pass_for_the_users():
    sound = {"text": "Quake"}
    with pytest.raises(BadRecord):
        Tokenizer()([sound, {"text": "Flood", "tokens": ["Fire"]}])
    assert sound == {"text": "Quake"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"tokens": ["in", "Quake"]}, r"token 2 \('Quake'\) is not in the text after offset 8"),
        ({"tokens": ["Quake", "in"], "offsets": [0, 7]}, r"token 2 \('in'\) is not in the text at offset 7"),
        ({"tokens": ["Quake", "in"], "offsets": [0]}, "one whole number for each token"),
        ({"tokens": ["Quake", ""]}, "non-empty strings"),
    ],
)
def test_tokens_that_do_not_fit_the_text_are_refused(given, message):
    with pytest.raises(BadRecord, match=message):
        tokenized(text="Quake in Sofia", **given)
