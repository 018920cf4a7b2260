"""A text that was seen lately is not worked on again, and nothing in the output shows it. All posts are invented."""

import pickle

import pytest

import stfilters
from stfilters.clusters.stage import BrownFeaturizer
from stfilters.space.stage import SpaceTagger
from stfilters.temporal.stage import TimeTagger
from stfilters.text import recent
from stfilters.text.recent import Recent, by_text
from stfilters.text.stage import Tokenizer

TEXT = "Quake hit Sheffield yesterday"


def asked_for(memory, *batches):
    """The texts that had to be worked on, batch by batch."""
    asked = []

    def find(records):
        asked[-1] += [record["text"] for record in records]
        return [record["text"].split() for record in records]

    for texts in batches:
        asked.append([])
        assert list(memory.results([{"text": text} for text in texts], find)) == [text.split() for text in texts]
    return asked


def test_each_text_is_worked_on_once():
    assert asked_for(Recent(by_text, list), "abab", "bca", "a") == [["a", "b"], ["c"], []]


def test_nothing_is_kept_until_texts_recur():
    assert asked_for(Recent(by_text, list), "abc", "a", "a") == [["a", "b", "c"], ["a"], []]


def test_the_memory_is_bounded_and_is_not_pickled(monkeypatch):
    memory = Recent(by_text, list)
    assert asked_for(memory, "aa", "aa") == [["a"], []]
    assert asked_for(pickle.loads(pickle.dumps(memory)), "aa") == [["a"]]
    monkeypatch.setattr(recent, "MOST_CHARACTERS", 100)
    assert asked_for(memory, "bbcc", "aa") == [["b", "c"], ["a"]]


def test_a_failure_leaves_no_wrong_result():
    def fail(records):
        yield records[0]["text"].split()
        raise ValueError

    memory = Recent(by_text, list)
    with pytest.raises(ValueError):
        memory.results([{"text": text} for text in "abab"], fail)
    assert asked_for(memory, "ba") == [["b"]]


def annotated(posts):
    return stfilters.annotate(posts, steps=[Tokenizer(), BrownFeaturizer(), TimeTagger(), SpaceTagger(), "ground"])


def test_a_copy_gets_what_it_would_get_alone():
    posts = [
        {"text": TEXT, "lang": "en", "created_at": "2015-05-13T14:30:00Z"},
        {"text": TEXT, "lang": "en", "created_at": "2019-01-01T03:00:00Z", "timezone": "America/Chicago"},
        {"text": TEXT, "lang": "en", "geo": {"lat": 34.76, "lon": -87.7}},
        {"text": TEXT, "lang": "en", "tokens": ["Quake hit", "Sheffield yesterday"]},
        {"text": TEXT, "lang": "en", "spans": [{"start": 0, "end": 5, "label": "TOPIC"}]},
        {"text": TEXT, "lang": "de"},
        {"text": TEXT},
        {"text": "Vchera imashe zemetresenie v Pernik", "lang": "bg"},
    ]
    alone = [annotated([post])[0] for post in posts]
    assert [span["value"] for post in alone[:2] for span in post["spans"][-1:]] == ["2015-05-12", "2018-12-30"]
    assert annotated(posts * 3) == alone * 3


def test_copies_share_nothing_that_a_caller_could_change():
    steps = [Tokenizer(), TimeTagger(), SpaceTagger()]
    first, second = stfilters.annotate([TEXT] * 2, lang="en", steps=steps)
    expected = pickle.loads(pickle.dumps(second))
    for span in first["spans"]:
        span.clear()
    for field in ("tokens", "offsets", "spans"):
        first[field].clear()
    assert [second, *stfilters.annotate([TEXT], lang="en", steps=steps)] == [expected] * 2
