"""All incidents and posts here are invented."""

import pytest

from stfilters.errors import StfiltersError
from stfilters.scoring.scorers import score, table


def listed(event_id="flood", **changes):
    right = {"kinds": ["flood", "storm"], "begins": ["2021-03-08", "2021-03-09"], "points": [[48.5, 13.4]], "km": 50}
    return {"event_id": event_id, **right, "dead": [6, 8]} | changes


def template(event_id="t", kind="flood", posts=10, **changes):
    slots = {"date": "2021-03-09", "city": "Passau", "latitude": 48.57, "longitude": 13.46, "dead": 7} | changes
    return {"event_id": event_id, "kind": kind, "post_count": posts, "slots": slots}


def shares(gold, predicted):
    scores = score(gold, predicted)
    return scores["found"], scores["tolls"], scores["sound"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, (100, 100, 100)),
        ({"kind": "storm", "date": "2021-03-08", "dead": 8}, (100, 100, 100)),
        ({"kind": "fire"}, (0, 0, 0)),
        ({"date": "2021-03-10"}, (0, 0, 0)),
        ({"date": None}, (0, 0, 0)),
        ({"latitude": 49.1}, (0, 0, 0)),
        ({"latitude": None}, (0, 0, 0)),
        ({"dead": 9}, (100, 0, 0)),
        ({"dead": None}, (100, 0, None)),
    ],
)
def test_kind_date_and_point_must_fit_and_then_the_toll(changes, expected):
    assert shares([listed()], [template(**changes)]) == expected


def test_an_absent_toll_is_zero_and_a_null_range_allows_any():
    assert shares([listed(dead=[0, 2])], [template(dead=None)]) == (100, 100, None)
    assert shares([listed(dead=None)], [template(dead=500)]) == (100, None, 100)


def test_the_match_with_most_posts_is_judged_and_a_double_is_unsound():
    assert shares([listed()], [template("a", posts=2), template("b")]) == (100, 100, 50)
    assert shares([listed()], [template("a", posts=2), template("b", dead=70)]) == (100, 0, 0)


def test_optional_and_several_incidents_count_against_only_with_a_wrong_toll():
    two = [template("a"), template("b", posts=2)]
    assert shares([listed(several=True)], two) == (100, 100, None)
    assert shares([listed(optional=True)], two) == (None, None, None)
    assert shares([listed(optional=True)], [template(dead=70)]) == (None, None, 0)


def test_updates_count_as_their_last_state():
    gone = {"slots": {}, "evidence": {}}
    lines = [template("a", dead=1), template("b"), template("c", kind="fire"), template("a")]
    lines += [{"event_id": "b", "merged_into": "a", **gone}, {"event_id": "c", "withdrawn": True, **gone}]
    assert shares([listed()], lines) == (100, 100, 100)
    kb = [{"event_id": "a", "slots": {"dead": 7}}]
    assert score(kb, lines)["records"] == {"paired": 1, "only_gold": 0, "only_predicted": 0}


def test_what_is_wrong_is_named():
    gold = [listed(), listed("blaze", kinds=["fire"]), listed("slide", kinds=["landslide"])]
    described = "event id t, kind flood, date 2021-03-09, place Passau, dead 70, post count 10"
    assert list(table(score(gold, [template(dead=70)]))) == [
        "found: 33.33",
        "tolls: 0.0",
        "sound: 0.0",
        "counts: found [1, 3], tolls [0, 3], sound [0, 1]",
        "missed: blaze, slide",
        f"wrong tolls: incident flood, range [6, 8], {described}",
        f"unsound: {described}",
    ]


@pytest.mark.parametrize(
    "fault", [{"kinds": "flood"}, {"begins": "2021-03-09"}, {"points": [48.5, 13.4]}, {"dead": 7}, {"dead": [8, 6]}]
)
def test_a_malformed_incident_is_refused(fault):
    with pytest.raises(StfiltersError, match="entry 2: the incident cannot be read; write it like"):
        score([listed(), listed(**fault)], [template()])


def posts(field, *values):
    return [{"id": at, "text": f"post {at}", field: value} for at, value in enumerate(values)]


def test_b_cubed():
    scores = score(posts("event_id", "a", "a", "a", "b", None, None), posts("event_id", "x", "x", None, "x", "y", None))
    # Over five posts, precision is (2/3 + 2/3 + 1 + 1/3 + 1) / 5, and recall (2/3 + 2/3 + 1/3 + 1 + 1) / 5.
    assert (scores["kind"], scores["b_cubed"]) == ("groups", {"precision": 73.33, "recall": 73.33, "f1": 73.33})
    assert [scores[count] for count in ("gold", "predicted", "ungrouped", "strays")] == [2, 2, 1, 1]


def test_one_group_for_all_has_full_recall():
    scores = score(posts("event_id", "a", "a", "b", "b"), posts("event_id", *"xxxx"))
    assert scores["b_cubed"] == {"precision": 50, "recall": 100, "f1": 66.67}


@pytest.mark.parametrize("noise", [{"related": False}, {"event_type": "none"}])
def test_noise_that_was_collected_with_an_event_is_not_in_it(noise):
    gold = posts("event_id", *"aaa")
    gold[2] |= noise
    assert score(gold, posts("event_id", "x", "x", None))["b_cubed"]["f1"] == 100


@pytest.mark.parametrize(
    "gold",
    [
        posts("disaster", True, True, False, False),
        posts("disaster", "1", "TRUE", "0", "no"),
        posts("event_kind", "fire", "flood", None, ""),
        posts("events", [{"type": "Accident"}], [{"type": "Merger"}, {"type": "Delay"}], [{"type": "Merger"}], []),
    ],
)
def test_whether_a_post_reports_an_incident(gold):
    scores = score(gold, posts("event_kind", "storm", None, "fire", "fire", "fire"))
    assert (scores["kind"], scores["reports"]) == ("reports", {"precision": 33.33, "recall": 50, "f1": 40})


def test_where_the_gold_has_spans_too_the_input_tells_what_to_score():
    gold = [post | {"spans": []} for post in posts("events", [{"type": "Accident"}])]
    assert score(gold, posts("event_kind", "fire"))["kind"] == "reports"
    assert score(gold, posts("spans", []))["kind"] == "spans"


def test_posts_that_were_not_grouped_are_refused():
    with pytest.raises(StfiltersError, match="run stfilters group-events before score"):
        score(posts("disaster", True), posts("spans", []))


def events(*slots):
    return [{"event_id": str(at), "slots": values} for at, values in enumerate(slots)]


def test_exact_tolls():
    gold = events({"dead": 2, "injured": 0}, {"dead": 0, "injured": 3}, {"dead": 1, "injured": 0}, {"dead": 0})
    found = events({"dead": 2.0}, {"injured": 4}, {"dead": 2, "injured": 1})
    assert score(gold, found)["exact_tolls"] == {"dead": 75, "injured": 50}


def test_fatalities_are_dead_unless_a_file_has_both():
    for gold, found in (({"fatalities": 9}, {"dead": 9}), ({"dead": 9}, {"fatalities": 9})):
        scores = score(events(gold), events(found))
        assert (scores["strict"]["f1"], list(scores["by_slot"])) == (100, ["dead"])
    assert score(events({"fatalities": 9}), events({"fatalities": 8, "dead": 9}))["strict"]["f1"] == 0
