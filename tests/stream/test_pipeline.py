"""Prerequisites, `steps`, and records at fault."""

import pytest

from stfilters import pipeline
from stfilters.clusters.stage import BrownFeaturizer
from stfilters.errors import BadRecord, StfiltersError
from stfilters.pipeline import ANNOTATE, Pipeline
from stfilters.records import by_language
from stfilters.text.word_types import padded_tokens

PLACE = {"start": 0, "end": 5, "text": "Leeds", "label": "LOCATION"}


class Probe:
    """A stage that only notes that it ran, and raises what a record tells it to."""

    def __init__(self, name):
        self.name = name

    def __call__(self, records):
        for record in records:
            if "raise" in record:
                raise record["raise"]
            if self.name.startswith("tag-"):
                record.setdefault("spans", [])
        return [record | {"last": self.name} for record in records]


@pytest.fixture(autouse=True)
def probes(monkeypatch):
    monkeypatch.setattr(pipeline, "default_stage", Probe)


@pytest.mark.parametrize(
    ("record", "steps"),
    [
        ({}, ["tokenize", "brown-featurize", "tag-space", "ground"]),
        (
            {"steps": ["tokenize", "tag-time"], "spans": []},
            ["tokenize", "tag-time", "brown-featurize", "tag-space", "ground"],
        ),
        ({"steps": ["tokenize", "tag-space", "ground"]}, ["tokenize", "tag-space", "ground"]),
        ({"spans": [PLACE]}, ["tokenize", "ground"]),
        ({"spans": []}, ["tokenize", "ground"]),
        ({"steps": ["tokenize"], "spans": [PLACE]}, ["tokenize", "ground"]),
        ({"steps": ["tokenize", "tag-time"], "spans": [PLACE]}, ["tokenize", "tag-time", "ground"]),
    ],
)
def test_ground_first_runs_what_it_lacks_but_uses_given_spans(record, steps):
    assert Pipeline([Probe("ground")]).run([record])[0]["steps"] == steps


def test_a_tagger_that_is_named_always_runs():
    [record] = Pipeline([Probe("tag-space")]).run(
        [{"spans": [PLACE], "steps": ["tokenize", "brown-featurize", "tag-space"]}]
    )
    assert record["last"] == "tag-space"


def test_each_record_of_a_batch_gets_only_what_it_lacks():
    raw, done = Pipeline(needs=ANNOTATE).run([{}, {"steps": list(ANNOTATE)}])
    assert raw["steps"] == done["steps"] == list(ANNOTATE)
    assert "last" not in done


def test_a_record_at_fault_costs_only_itself():
    records = [{"id": 0}, {"raise": BadRecord("no good")}, {"id": 2}, {"id": 3}, {"raise": KeyError("x")}]
    results = Pipeline([Probe("tag-time")]).run(records)
    assert [result["id"] if isinstance(result, dict) else str(result) for result in results] == [
        0,
        "no good",
        2,
        3,
        "tokenize failed on this record (KeyError: 'x')",
    ]


def test_a_failure_of_the_whole_run_is_not_blamed_on_a_record():
    with pytest.raises(StfiltersError, match="damaged"):
        Pipeline([Probe("tokenize")]).run([{"raise": StfiltersError("the model is damaged")}])


class Watcher(BrownFeaturizer):
    """One of our stages, subclassed in another module, that keeps the numbered tokens which it read."""

    keeps_tokens = True

    def __call__(self, records):
        self.read = padded_tokens(by_language(records)["en"])
        return super().__call__(records)


class Splitter:
    """A stage that retokenises, and declares nothing."""

    name = "split"

    def __call__(self, records):
        for record in records:
            record["tokens"] = record["text"].replace("-", " ").split()
        return records


class SubclassedSplitter(Splitter, BrownFeaturizer):
    """Its base class keeps the tokens, but its own `__call__` does not."""


class Moved(BrownFeaturizer):
    """The same stage in another module."""


def tokenised():
    return {"text": "flood-hit town", "lang": "en", "tokens": ["flood-hit", "town"], "steps": ["tokenize"]}


def test_moved_and_subclassed_stages_share_the_cache_of_a_batch():
    first, second = Watcher(), Watcher()
    Pipeline([first, Moved(), second]).run([tokenised()])
    assert first.read is second.read


@pytest.mark.parametrize("splitter", [Splitter, SubclassedSplitter])
def test_no_cache_outlasts_a_stage_that_retokenises(splitter):
    first, second = Watcher(), Watcher()
    [record] = Pipeline([first, splitter(), second]).run([tokenised()])
    assert (first.read.lengths.tolist(), second.read.lengths.tolist(), len(record["clusters"])) == ([2], [3], 3)


def test_a_stage_of_ones_own_gets_the_steps_that_it_declares():
    stage = Probe("mine")
    assert Pipeline([stage]).run([{}])[0]["steps"] == ["mine"]
    stage.needs = ("brown-featurize",)
    assert Pipeline([stage]).run([{}])[0]["steps"] == ["tokenize", "brown-featurize", "mine"]
