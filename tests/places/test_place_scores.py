"""Scoring places against invented gold."""

import pytest

from stfilters.errors import StfiltersError
from stfilters.scoring.scorers import score

TEXT = "#Aa Bb Cc Dd Ee Ff"


def span(start, **fields):
    return {"start": start, "end": start + 2, "label": "LOCATION", **fields}


def answer(start, geonames_id, lat):
    return span(start, place={"geonames_id": geonames_id, "lat": lat, "lon": 0})


GOLD = {
    "id": "1",
    "text": TEXT,
    "spans": [
        span(1, geonameid=1, lat=0, lon=0) | {"start": 0},
        span(4, geonames_id=2, lat=10, lon=0),
        answer(7, 3, 20),
        span(10, geonameid=4, lat=30, lon=0),
        span(13),
    ],
}


def test_each_measure():
    spans = [
        answer(1, 1, 5),
        answer(4, 9, 11),
        answer(7, 9, 22),
        span(10, place=None),
        answer(13, 9, 0),
        answer(16, 9, 0),
    ]
    assert score([GOLD], [{"id": "1", "text": TEXT, "spans": spans, "location": None}]) == {
        "kind": "places",
        "accuracy": 50,
        "exact_id": 25,
        "within_161_km": 25,
        "precision_of_answers": 66.67,
        "end_to_end": {"precision": 50, "recall": 50, "f1": 50},
        "gold": 4,
        "predicted": 4,
        "records": {"paired": 1, "only_gold": 0, "only_predicted": 0},
    }


def test_a_gold_record_with_no_prediction_is_missed():
    assert score([GOLD], [])["accuracy"] == 0


def test_predictions_that_were_not_grounded_are_refused():
    with pytest.raises(StfiltersError, match="run ground"):
        score([GOLD], [GOLD])


def test_a_point_without_a_longitude_is_refused():
    with pytest.raises(StfiltersError, match="id 1: a place must be like"):
        score([{"id": "1", "spans": [span(0, lat=3)]}], [])
