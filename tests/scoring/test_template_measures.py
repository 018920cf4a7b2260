"""The expected figures are worked out from equations 1 to 3 of the Diamonds paper."""

import pytest

from stfilters.events.schema import load_schema
from stfilters.scoring.templates import TemplateSettings, score_templates

TYPES = load_schema("earthquake").slot_types


def event(event_id="a", confidences=(), **slots):
    evidence = {slot: {"confidence": level} for slot, level in zip(slots, confidences, strict=False)}
    return {"event_id": event_id, "slots": slots, "evidence": evidence}


def scores(gold, predicted, **settings):
    return score_templates(gold, predicted, TYPES, TemplateSettings(slots=list(TYPES), **settings))


GOLD = [event(magnitude=8.0, dead=100, longitude=-80, time="23:58:00", depth=10)]
# Similarities: 0.95, 0.5, 0.9 and 1, and 0 for a slot that the gold lacks.
PREDICTED = [
    event(confidences=(0.9, 0.8, 0.8, 0.3, 0.3), magnitude=7.6, dead=50, longitude=-88, time="00:02:00", injured=4)
]


def test_lenient_credit_is_the_sum_of_similarities():
    found = scores([*GOLD, event("b", dead=1)], PREDICTED)
    assert found["lenient"] == {"precision": 67.0, "recall": 55.83, "f1": 60.91}  # 3.35 of 5, and of 6
    assert found["strict"]["f1"] == 0


def test_min_similarity_drops_the_credit_below_it():
    assert scores(GOLD, PREDICTED, min_similarity=0.95)["lenient"]["f1"] == 39.0  # 0.95 + 1 of 5


def test_precision_and_recall_at_each_confidence():
    points = [(p["confidence"], p["precision"], p["recall"]) for p in scores(GOLD, PREDICTED, curve=True)["curve"]]
    assert points == [(0.9, 95.0, 19.0), (0.8, 78.33, 47.0), (0.3, 67.0, 67.0)]


@pytest.mark.parametrize(
    ("slot", "predicted", "gold", "strict", "lenient"),
    [
        ("region", "Guerrero State", "Guerrero", 100, 100),
        ("region", "Province of Nowhere", "Nowhere", 100, 100),
        ("country", "#Chile", "Chile", 100, 100),
        ("country", "Burma", "Myanmar", 100, 100),
        ("country", "Belize", "Guatemala", 0, 100),
        ("country", "Peru", "Guatemala", 0, 0),
        ("city", "Plovdiv", "Sofia", 0, 0),
    ],
)
def test_names_of_places(slot, predicted, gold, strict, lenient):
    found = scores([event(**{slot: gold})], [event(**{slot: predicted})])
    assert (found["strict"]["f1"], found["lenient"]["f1"]) == (strict, lenient)


def test_a_name_means_the_place_in_the_gold_event():
    gold = [event(country="United States", latitude=42.4, longitude=-71.1, city="Cambridge")]
    assert scores(gold, [event(city="Boston")])["by_slot"]["city"]["lenient"]["f1"] == 100


def test_the_last_template_of_an_event_counts():
    assert scores([event(dead=9)], [event(dead=4), event(dead=9)])["strict"]["f1"] == 100


def test_the_paired_bootstrap():
    gold = [event("a", dead=1), event("b", dead=1)]
    # One event in two gains. A sample gains twice as much if it draws that event twice, which it does 1 time in 4.
    found = scores(gold, gold, against=[event("a", dead=1), event("b", dead=9)])["against"]["lenient"]
    assert found == {"f1": 50.0, "gain": 50.0, "interval": [0.0, 100.0], "p": pytest.approx(0.25, abs=0.02)}
    assert scores(gold, gold, against=gold)["against"]["strict"]["p"] == 1
