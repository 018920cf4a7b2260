import orjson
import pytest

from stfilters.events.schema import load_schema
from stfilters.events.templates.features import Method, marks_of, outline_of
from stfilters.events.templates.store import store_posts
from stfilters.events.training.labels import labelled
from stfilters.events.training.trainer import Supervisor

EARTHQUAKE = load_schema("earthquake")
STRICT, APPROXIMATE = Method(similarity=None, plain=True), Method(plain=True)
FLOOD = '[slots]\nhomes = { type = "number" }\nlevel = { type = "number" }\nriver = { type = "text" }\n'
RIVERS = ["Amber", "Blue Fork", "Cold Run", "Dove"]
FLOODS = {f"f{n}": {"homes": 30 + n, "level": 4.5 + n, "river": RIVERS[n % 4]} for n in range(12)}


def labels(records, facts, method):
    supervisor = Supervisor(store_posts(records, EARTHQUAKE), {"e": facts}, EARTHQUAKE, method)
    return [
        (span["text"], span["label"])
        for record in labelled(records, supervisor, EARTHQUAKE)
        for span in record["spans"]
        if span["label"] in EARTHQUAKE.slots
    ]


@pytest.mark.parametrize(("method", "more"), [(STRICT, []), (APPROXIMATE, [("7.1", "magnitude")])])
def test_strict_and_approximate_matching(annotated, method, more):
    facts = {"country": ["Honduras"], "countries_affected": ["Guatemala"], "magnitude": [7.3]}
    posts = annotated("Earthquake in Honduras was felt in Guatemala. It was 7.1, not 6.9")
    assert labels(posts, facts, method) == [("Honduras", "country"), ("Guatemala", "countries_affected"), *more]


def test_a_value_of_two_slots_gets_the_commoner_label(annotated):
    posts = annotated("it was a 7", "measured 7.0", "and M7.0", "7 km down")
    assert [slot for _, slot in labels(posts, {"dead": [7], "depth": [7]}, STRICT)] == ["depth"] * 4


def test_the_most_similar_slot_comes_before_the_commonest(annotated):
    posts = annotated("it was 98", "or 98 again", "no, 101")
    assert [slot for _, slot in labels(posts, {"dead": [98], "injured": [102]}, APPROXIMATE)] == [
        "dead",
        "dead",
        "injured",
    ]


def test_features_are_shared_between_places_but_not_numbers(annotated):
    store = store_posts(annotated("A 6.9 quake rocks Peru", "Tremor in Peru of 6.9"), EARTHQUAKE)
    post, summary = next(store.posts("e")), store.backgrounds["e"].summary()
    shared = set(marks_of(outline_of(post, summary, Method())))
    shared -= set(marks_of(outline_of(post, summary, Method(aggregate=False))))
    assert {post.words[at] for at, _ in shared} == {"Peru"}
    assert {"=before rocks", "=before in"} <= {feature for _, feature in shared}


def flood_posts(event_id, homes, level, river):
    texts = [f"{homes} homes are under water", f"the {river} river stands at {level} now", "we have 2 boats"]
    return [{"event_id": event_id, "lang": "en", "text": text} for text in texts]


@pytest.fixture
def train_floods(command, tmp_path):
    (tmp_path / "flood.toml").write_text(FLOOD)
    rows = [f"{event_id};{slots['homes']};{slots['level']};{slots['river']}" for event_id, slots in FLOODS.items()]
    (tmp_path / "kb.csv").write_text("\n".join(["Event ID;Homes;Level;River", *rows]).replace(".", ","))
    posts = [post for event_id, slots in FLOODS.items() for post in flood_posts(event_id, **slots)]

    def train(*options, records=posts):
        status, _, errors = command("train-events", "--schema", "flood.toml", "-o", "m.stf", *options, records=records)
        assert status == 0, errors
        _, [template], _ = command(
            "extract-event", "--model", "m.stf", records=flood_posts("new", 75, 3.2, "Elk Creek")
        )
        assert template["slots"] == {"homes": 75, "level": 3.2, "river": "Elk Creek"}
        return errors

    return train


def test_a_new_kind_of_event_is_learnt_from_a_table_or_from_labels(train_floods, tmp_path):
    assert train_floods("--kb", "kb.csv", "--write-labels", "labels.jsonl") == ""
    written = map(orjson.loads, (tmp_path / "labels.jsonl").read_bytes().splitlines())
    by_hand = [
        {"text": post["text"], "lang": "en", "spans": [span for span in post["spans"] if span["label"].islower()]}
        for post in written
    ]
    assert by_hand[0]["spans"] == [{"start": 0, "end": 2, "text": "30", "label": "homes"}]
    train_floods("--manual", records=by_hand)


def test_the_threshold_can_be_tuned(train_floods):
    assert "best first: 0.95" in train_floods("--kb", "kb.csv", "--tune")


def test_training_with_nothing_to_learn_writes_no_model(command, tmp_path):
    (tmp_path / "kb.jsonl").write_text('{"event_id": "a", "slots": {"magnitude": 6.1}}')
    records = [{"event_id": "b", "lang": "en", "text": "M6.1 quake"}]
    status, _, errors = command("train-events", "--kb", "kb.jsonl", "-o", "m.stf", records=records)
    assert (status, (tmp_path / "m.stf").exists()) == (1, False)
    assert "nothing to learn from" in errors
