import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from stfilters.errors import StfiltersError
from stfilters.scoring.spans import score_spans

TEXT = "Quake hit #Sheffield and New York station late on Monday, 9 pm"


def span(words, label="LOCATION", **attributes):
    start = TEXT.index(words)
    return {"start": start, "end": start + len(words), "text": words, "label": label, **attributes}


def post(*spans, id="1"):
    return {"id": id, "text": TEXT, "spans": list(spans)}


def test_a_partial_span_counts_by_overlap_only():
    gold = [post(span("Sheffield"), span("New York"))]
    predicted = [post(span("Quake"), span("Sheffield"), span("York"))]
    scores = score_spans(gold, predicted)
    assert scores["strict"] == {"precision": 33.33, "recall": 50.0, "f1": 40.0}
    assert scores["overlap"] == {"precision": 66.67, "recall": 100.0, "f1": 80.0}


def test_a_gold_span_is_matched_once():
    scores = score_spans([post(span("New York"))], [post(span("New"), span("York"))])
    assert scores["overlap"] == {"precision": 50.0, "recall": 100.0, "f1": 66.67}


def test_a_leading_hash_is_ignored():
    assert score_spans([post(span("#Sheffield"))], [post(span("Sheffield"))])["strict"]["f1"] == 100


def test_labels_must_agree_unless_merged():
    gold = [post(span("Sheffield"), span("station", "SPATIAL_ENTITY"))]
    predicted = [post(span("Sheffield"), span("station"))]
    by_label = score_spans(gold, predicted)["by_label"]
    assert by_label["LOCATION"]["strict"] == {"precision": 50.0, "recall": 100.0, "f1": 66.67}
    assert by_label["SPATIAL_ENTITY"]["strict"]["f1"] == 0
    assert score_spans(gold, predicted, merge={"SPATIAL_ENTITY": "LOCATION"})["strict"]["f1"] == 100


def test_labels_that_the_gold_never_uses_are_not_scored_unless_asked_for():
    gold, predicted = [post(span("Sheffield"))], [post(span("hit", "EVENT"), span("Sheffield"))]
    scores = score_spans(gold, predicted)
    assert (scores["strict"]["f1"], scores["unscored_labels"]) == (100, {"EVENT": 1})
    assert score_spans(gold, predicted, labels=["LOCATION", "EVENT"])["strict"]["precision"] == 50


def test_a_value_needs_only_an_overlapping_span():
    gold = [post(span("Monday", "TIMEX", value="2015-05-11"), span("9 pm", "TIMEX", value="T21"))]
    predicted = [post(span("on Monday", "TIMEX", value="2015-05-11"), span("9 pm", "TIMEX"))]
    assert score_spans(gold, predicted)["value"] == {"precision": 50.0, "recall": 50.0, "f1": 50.0}


def test_a_gold_time_without_a_value_does_not_count_for_values():
    gold = [post(span("Monday", "TIMEX", value="2015-05-11"), span("9 pm", "TIMEX"))]
    predicted = [post(*(span(words, "TIMEX", value="2015-05-11") for words in ("Monday", "9 pm")))]
    assert score_spans(gold, predicted)["value"]["f1"] == 100
    assert "value" not in score_spans([post(span("9 pm", "TIMEX"))], predicted)


@pytest.mark.parametrize("extra", [[], [span("York station")]])
def test_a_neutral_span_counts_neither_for_nor_against(extra):
    gold = [post(span("Sheffield"), span("station", route=True))]
    scores = score_spans(gold, [post(span("Sheffield"), *extra)], neutral=lambda s: "route" in s)
    assert scores["strict"]["f1"] == 100


def test_records_pair_by_id_and_one_without_a_prediction_is_missed():
    gold = [post(span("Sheffield"), id=1), post(span("New York"), id=2)]
    scores = score_spans(gold, [post(span("Quake"), id="3"), post(span("New York"), id="2")])
    assert scores["strict"] == {"precision": 100.0, "recall": 50.0, "f1": 66.67}
    assert scores["records"] == {"paired": 1, "only_gold": 1, "only_predicted": 1}


def test_offsets_into_another_text_are_refused():
    with pytest.raises(StfiltersError, match=r"id 1: .* different texts"):
        score_spans([post(span("Sheffield"))], [{"id": "1", "text": "Other", "spans": []}])


SPANS = st.lists(st.sampled_from([*TEXT.split(), "New York", "on Monday"]).map(span), max_size=6)


@seed(1)
@given(SPANS, SPANS)
def test_swapping_the_sides_swaps_precision_and_recall(a, b):
    forward, backward = score_spans([post(*a)], [post(*b)]), score_spans([post(*b)], [post(*a)])
    assert forward["strict"]["f1"] <= forward["overlap"]["f1"]
    assert forward["overlap"]["precision"] == backward["overlap"]["recall"]


def test_gold_without_ids_pairs_by_text():
    gold = [{"text": "Other", "spans": []}, {"text": TEXT, "spans": [span("Sheffield")]}]
    assert score_spans(gold, [post(span("Sheffield"), id="made up")])["strict"]["f1"] == 100


def test_gold_spans_that_a_tagger_only_passed_through_earn_nothing():
    gold = [post(span("Sheffield"), span("New York"), span("Monday", "TIMEX"))]
    tagged = post(span("Sheffield"), span("Monday", "TIMEX")) | {"lang": "en", "steps": ["tokenize", "tag-space"]}
    scores = score_spans(gold, [tagged])
    assert (scores["strict"]["recall"], scores["unscored_labels"]) == (50, {"TIMEX": 1})


def test_gold_spans_left_in_a_language_without_a_model_are_misses():
    untagged = post(span("Sheffield")) | {"lang": "fi", "steps": ["tokenize", "tag-space"]}
    assert score_spans([post(span("Sheffield"))], [untagged])["strict"]["recall"] == 0


@pytest.mark.parametrize("spans", [[[0, 5, "LOCATION"]], [{"start": "0", "end": 5, "label": "X"}], "Quake"])
def test_spans_of_another_shape_are_refused(spans):
    with pytest.raises(StfiltersError, match="id 1: `spans` must be a list like"):
        score_spans([post()], [post() | {"spans": spans}])
