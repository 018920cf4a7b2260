from stfilters.scoring.similarity import SlotType
from stfilters.scoring.templates import score_templates


def event(event_id="a", **slots):
    return {"event_id": event_id, "slots": slots}


def test_a_near_value_earns_its_similarity_but_only_leniently():
    gold = [event(dead=10, country="Chile", date="2015-09-16", depth=22)]
    scores = score_templates(gold, [event(dead=8, country="Chile")])
    assert scores["strict"] == {"precision": 50.0, "recall": 25.0, "f1": 33.33}
    assert scores["lenient"] == {"precision": 90.0, "recall": 45.0, "f1": 60.0}
    assert scores["by_slot"]["dead"]["lenient"]["f1"] == 80


def test_slots_and_events_that_the_gold_lacks_are_false_positives():
    scores = score_templates([event(dead=3), event("b", depth=1)], [event(dead=3, depth=5), event("c", dead=1)])
    assert scores["strict"] == {"precision": 33.33, "recall": 50.0, "f1": 40.0}
    assert scores["records"] == {"paired": 1, "only_gold": 1, "only_predicted": 1}


def test_null_is_no_value_but_zero_is_one():
    scores = score_templates([event(dead=0, injured=None)], [event(dead=0, missing=None, countries=[])])
    assert (scores["strict"]["f1"], list(scores["by_slot"])) == (100, ["dead"])


def test_each_of_several_gold_values_is_credited_once():
    scores = score_templates(
        [event(affected=["Belize", "Peru"])],
        [event(affected=["Guatemala", "Belize"])],
        {"affected": SlotType("country")},
    )
    assert scores["lenient"] == {"precision": 50.0, "recall": 50.0, "f1": 50.0}
