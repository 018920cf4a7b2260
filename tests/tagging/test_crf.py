"""The CRF layer, on invented posts."""

import pickle
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stfilters.errors import BadRecord, StfiltersError
from stfilters.tagging.lexicon import POSITIONS, Lexicon, PhraseTable
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.tags import TagSet, encode
from stfilters.tagging.training import Attributes, TrainingSettings, compile_weights, fit, train
from stfilters.text import word_types
from stfilters.text.word_table import ClusterSet, WordTable

PLACES = ["Leeds", "York", "New York", "Bad Neuenahr Ahrweiler", "#Sofia", "Köln"]
STOPS = ["Mill Road", "Central Station"]
FILLERS = [
    "flood",
    "near",
    "in",
    "until",
    "the",
    "10:30",
    "@someone",
    "http://t.co/x",
    "New",
    "!",
    "a\nb",
    "😱",
    "FIRE",
]
LEXICON = Lexicon(
    clusters=ClusterSet.build("toy", {"leeds": "00110", "york": "00111", "hull": "001101", "flood": "10", "in": "110"}),
    published=ClusterSet.build("other", {"York": "01", "near": "1"}),
    signals={"in": {"temporal": 0.2, "spatial": 0.6}, "until": {"temporal": 0.8}, "at": {"spatial": 0.5}},
    tables={"case": WordTable.build({"leeds": "title", "flood": "lower common", "in": "lower", "the": "lower"})},
    phrases={"places": PhraseTable.build({("york",): "city", ("new", "york"): "city big", ("hull",): "city"})},
    stem_length=4,
)


def post(*parts):
    """A record from words and (name, label) pairs."""
    record = {"text": "", "tokens": [], "offsets": [], "spans": []}
    for part in parts:
        name, label = part if isinstance(part, tuple) else (part, None)
        if label:
            start = len(record["text"])
            record["spans"].append({"start": start, "end": start + len(name), "text": name, "label": label})
        for token in name.split(" "):
            record["tokens"].append(token)
            record["offsets"].append(len(record["text"]))
            record["text"] += token + " "
    return record


def random_posts(count):
    choices = FILLERS * 2 + [(name, "LOCATION") for name in PLACES] + [(name, "SPATIAL_ENTITY") for name in STOPS]
    rng = random.Random(1)
    return [post(*rng.choices(choices, k=rng.randrange(9))) for _ in range(count)]


def marks_of(records):
    names = ["short", "long word", "=own"]
    return [[(i, names[len(token) % 3]) for i, token in enumerate(r["tokens"]) if i % 2] * 2 for r in records]


@pytest.fixture(scope="module")
def model():
    return train(random_posts(200), LEXICON, TrainingSettings(iterations=30))


@pytest.fixture(
    scope="module", params=[TrainingSettings(iterations=8, mark_ends=True), TrainingSettings("pa", iterations=3)]
)
def both_decoders(request, tmp_path_factory):
    records, path = random_posts(150), tmp_path_factory.mktemp("crf") / "model"
    attributes = Attributes(records, LEXICON, marks_of(records))
    tags = fit(attributes, [encode(r, r["spans"], request.param.mark_ends) for r in records], request.param, path)
    compile_weights(attributes, tags, path).save(path.with_suffix(".stf"))
    reference = pycrfsuite.Tagger()
    reference.open(str(path))
    return attributes, reference, Tagger(Model.load(path.with_suffix(".stf")))


WORDS = st.sampled_from([*FILLERS, *PLACES, *STOPS, "Hull", "at"]) | st.text("abÖЯ9#@.", min_size=1, max_size=6)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=12), min_size=1, max_size=5))
def test_decoder_agrees_with_crfsuite(both_decoders, posts):
    trained, reference, tagger = both_decoders
    records = [post(*words) for words in posts]
    marks = marks_of(records)
    found = zip(tagger.tag(records, marks), tagger.marginals(records, marks), strict=True)
    sequences = Attributes(records, LEXICON, marks, named_as=trained).sequences()
    tags = tagger.model.tags
    for record, items, (spans, marginals) in zip(records, sequences, found, strict=True):
        best = np.array([0, *map(int, reference.tag(items)), 0])
        assert [(span["end"], span["label"]) for span in spans] == [
            (record["offsets"][last - 1] + len(record["tokens"][last - 1]), tagger.labels[label])
            for _, last, label in zip(*TagSet(tags).runs(best), strict=True)
        ]
        for column, label in enumerate(tagger.labels):
            of_label = [str(number) for number, tag in enumerate(tags) if (tag[2:] or tag) == label]
            expected = [sum(reference.marginal(tag, i) for tag in of_label) for i in range(len(items))]
            assert marginals[:, column] == pytest.approx(expected, abs=1e-4)


def test_finds_spans_and_leaves_out_the_hash(model):
    assert Tagger(model).tag([post("flood", "in", "#Sofia", "near", "Mill Road"), post()]) == [
        [
            {"start": 10, "end": 15, "text": "Sofia", "label": "LOCATION"},
            {"start": 21, "end": 30, "text": "Mill Road", "label": "SPATIAL_ENTITY"},
        ],
        [],
    ]


def test_capitals_and_decomposed_accents_tag_as_their_clean_forms(model):
    posts = [post("flood", "in", "Köln"), post("FLOOD", "IN", "KÖLN"), post("flood", "in", "Ko\u0308ln")]
    clean, capitals, decomposed = Tagger(model).marginals(posts)
    assert clean.tolist() == capitals.tolist() == decomposed.tolist()


def test_result_depends_neither_on_the_batch_nor_on_the_cache(model, monkeypatch):
    records = random_posts(60)
    together = Tagger(model).tag(records, confidence=True)
    monkeypatch.setattr(word_types, "MOST_TYPES", 5)
    tagger = Tagger(model)
    assert [tagger.tag([record], confidence=True)[0] for record in records] == together


def test_taggers_that_share_word_types_need_not_keep_in_step(model, monkeypatch):
    records = random_posts(60)
    alone = Tagger(model).tag(records)
    monkeypatch.setattr(word_types, "MOST_TYPES", 12)
    every, some = Tagger(model), Tagger(model)
    for at, record in enumerate(records):
        assert every.tag([record]) == [alone[at]]
        assert at % 3 or some.tag([record]) == [alone[at]]


def test_a_bad_record_does_not_spoil_the_cache(model):
    tagger = Tagger(model)
    with pytest.raises(TypeError):
        tagger.tag([post("flood", "in", "Leeds"), {"tokens": ["fire", 7]}])
    assert [span["text"] for span in tagger.tag([post("flood", "in", "Leeds")])[0]] == ["Leeds"]


def test_a_class_is_learnt_with_its_label():
    record = post("they", ("said", "EVENT"), "so")
    record["spans"][0]["class"] = "REPORTING"
    assert Tagger(train([record] * 20, Lexicon())).tag([record]) == [record["spans"]]


@pytest.mark.parametrize("label", ["geo:city", "O", "a --> b: 1", "Ort und Stelle"])
def test_any_label_comes_back_as_given(label):
    record = post("in", ("New York", label), "now")
    assert Tagger(train([record] * 20, Lexicon())).tag([record]) == [record["spans"]]


def test_partial_clusters_defer_to_the_records_own(model):
    tagger = Tagger(replace(model, lexicon=replace(LEXICON, partial=True)))
    plain = post("flood", "in", "Zzz")
    own = plain | {"cluster_set": LEXICON.clusters.name, "clusters": ["10", "110", "00110"]}
    place = [m[2, 1] for m in tagger.marginals([plain, own | {"cluster_set": "another"}, own])]
    assert place[0] == place[1] < place[2]


@pytest.mark.parametrize("records", [[], [post()], [post("no", "spans")]])
def test_an_empty_training_set_is_refused(records):
    with pytest.raises(StfiltersError, match="nothing to learn from"):
        train(records, Lexicon())


def test_models_hold_no_handles_links_addresses_or_phone_numbers(tmp_path):
    private = ["@quakefan", "https://example.org/secret", "someone@example.org", "0114-496-0123"]
    train([post(word, ("Leeds", "LOCATION"), word) for word in private * 9], Lexicon()).save(tmp_path / "model")
    stored = (tmp_path / "model").read_bytes()
    assert b"leeds" in stored
    assert not any(part in stored for part in [b"quakefan", b"example", b"secret", b"0123"])


def test_longest_phrase_wins():
    table = PhraseTable.build({("new", "york"): "state", ("new", "york", "city"): "town", ("york",): "minster"})
    matches = table.match(table.words.numbers(["new", "york", "city", "x", "york", "new", "york", "new", "."]))
    assert [f"{POSITIONS[m % 4]}-{table.values[m // 4]}" if m else "" for m in matches] == [
        *("B-town", "I-town", "E-town", "", "S-minster", "B-state", "E-state", "", "")
    ]
    assert [table.get(words) for words in (["new", "york"], ["new"], ["york", "new", "york"])] == ["state", None, None]


def test_a_pickled_tagger_works_in_another_process(model):
    program = "import pickle, sys; tagger, posts = pickle.load(sys.stdin.buffer); print(tagger.tag(posts))"
    tagger, posts = Tagger(model), [post("flood", "in", "Leeds")]
    there = subprocess.run([sys.executable, "-c", program], input=pickle.dumps((tagger, posts)), capture_output=True)
    assert there.stdout.decode().strip() == str(tagger.tag(posts))


def test_half_a_surrogate_pair_is_refused_with_its_cure(model):
    with pytest.raises(BadRecord, match="half a surrogate pair"):
        Tagger(model).tag([post("fire", "a\ud800b"), post("flood", "in", "Leeds")])
