import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stfilters.events import posts
from stfilters.events.extraction import extract
from stfilters.events.intake import store_posts
from stfilters.events.model import open_model
from stfilters.events.votes import Ballot

REPORTS = (
    "A magnitude 6.8 earthquake strikes Chile",
    "M6.8 earthquake hits Chile, depth 25 km",
    "First reports from Chile said magnitude 6.6",
    "thinking of you all",
)


@pytest.fixture(scope="module")
def templates():
    model = open_model()
    return lambda records: list(extract(store_posts(records, model.schema, pytest.fail), model))


def test_noisy_or_lets_several_weak_mentions_outvote_a_strong_one():
    ballot = Ballot()
    for number, (value, probability) in enumerate([(7.1, 0.7), (7.3, 0.5), (7.3, 0.6)]):
        ballot.add(value, probability, str(number))
    assert [(c.value, round(c.confidence, 6), c.posts) for c in ballot.candidates()] == [
        (7.3, 0.8, ["2", "1"]),
        (7.1, 0.7, ["0"]),
    ]


def test_a_template_with_its_evidence(annotated, templates):
    [template] = templates(annotated(*REPORTS))
    assert template["slots"].items() >= {"country": "Chile", "magnitude": 6.8}.items()
    evidence = template["evidence"]["magnitude"]
    assert (sorted(evidence["posts"]), evidence["derived"]) == (["1", "2"], False)
    assert [rival["value"] for rival in evidence["alternatives"]] == [6.6]


def test_an_event_whose_posts_state_nothing_has_an_empty_template(annotated, templates):
    records = annotated("thinking of you all", created_at=None)
    assert templates(records) == [{"event_id": "e", "slots": {}, "evidence": {}}]


def test_a_post_that_is_read_twice_counts_once(annotated, templates):
    assert templates(annotated(*REPORTS) * 2) == templates(annotated(*REPORTS))


def test_evidence_lists_at_most_twenty_posts(annotated, templates):
    [template] = templates(annotated(*(f"{'so ' * n}magnitude 6.8 earthquake" for n in range(25))))
    assert len(template["evidence"]["magnitude"]["posts"]) == 20


@settings(derandomize=True, deadline=None, max_examples=15)
@given(order=st.permutations(range(8)))
def test_the_order_of_posts_does_not_matter(annotated, templates, order):
    records = annotated(*REPORTS) + annotated(*REPORTS, event_id="other")
    assert templates([records[at] for at in order]) == templates(records)


def test_posts_that_wait_on_disk_give_the_same_templates(annotated, templates, monkeypatch):
    records = annotated(*REPORTS) + annotated(*REPORTS, event_id="other")
    expected = templates(records)
    monkeypatch.setattr(posts, "_HELD_IN_MEMORY", 3)
    assert templates(records) == expected


def test_the_command_annotates_raw_posts_and_reports_those_without_an_event(command):
    records = [{"event_id": 1, "lang": "en", "text": REPORTS[0]}, {"lang": "en", "text": REPORTS[2]}]
    status, [template], errors = command("extract-event", records=records)
    assert (status, template["event_id"], template["slots"]["magnitude"]) == (0, "1", 6.8)
    assert "left out 1 of 2 posts" in errors


def test_a_schema_of_ones_own_needs_a_model(command, tmp_path):
    (tmp_path / "flood.toml").write_text('[slots.homes]\ntype = "number"')
    status, _, errors = command("extract-event", "--schema", "flood.toml")
    assert status == 1
    assert "stfilters train-events" in errors
