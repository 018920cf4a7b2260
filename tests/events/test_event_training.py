import orjson

from stfilters.events.mentions import PostReader
from stfilters.events.schema import load_schema
from stfilters.events.supervision import label_posts

EARTHQUAKE = load_schema("earthquake")
FLOOD = '[slots]\nhomes = { type = "number" }\nlevel = { type = "number" }\n'


def labels(records, facts):
    posts = [PostReader(EARTHQUAKE, "en").read(record) for record in records]
    found = label_posts([(post, facts) for post in posts], EARTHQUAKE)
    return [
        [(" ".join(record["tokens"][start:end]), slot) for start, end, slot in labelled]
        for record, labelled in zip(records, found, strict=True)
    ]


def test_only_values_that_the_knowledge_base_has_are_labelled(annotated):
    facts = {"country": ["Honduras"], "countries_affected": ["Guatemala"], "magnitude": [7.3]}
    posts = annotated("A 7.1 earthquake in Honduras was felt in Guatemala")
    assert labels(posts, facts) == [[("Honduras", "country"), ("Guatemala", "countries_affected")]]


def test_a_value_of_two_slots_gets_the_commoner_label(annotated):
    posts = annotated("it was a 7", "measured 7.0", "and M7.0", "7 km down")
    found = labels(posts, {"dead": [7], "depth": [7]})
    assert [slot for labelled in found for _, slot in labelled] == ["depth"] * 4


def test_a_new_kind_of_event_is_learnt_from_its_knowledge_base(command, tmp_path):
    def posts(event_id, homes, level):
        texts = [f"{homes} homes are under water", f"the river stands at {level} now", "we have 2 boats"]
        return [{"event_id": event_id, "lang": "en", "text": text} for text in texts]

    known = {f"f{n}": {"homes": 30 + n, "level": 4.5 + n} for n in range(12)}
    (tmp_path / "flood.toml").write_text(FLOOD)
    (tmp_path / "kb.jsonl").write_bytes(b"\n".join(orjson.dumps({"event_id": e, "slots": s}) for e, s in known.items()))
    training = [post for event_id, slots in known.items() for post in posts(event_id, **slots)]

    trained = command("train-events", "--schema", "flood.toml", "--kb", "kb.jsonl", "-o", "m.stf", records=training)
    assert trained == (0, [], "")
    _, [template], _ = command("extract-event", "--model", "m.stf", records=posts("new", 75, 3.2))
    assert template["slots"] == {"homes": 75, "level": 3.2}


def test_training_with_nothing_to_learn_writes_no_model(command, tmp_path):
    (tmp_path / "kb.jsonl").write_text('{"event_id": "a", "slots": {"magnitude": 6.1}}')
    records = [{"event_id": "b", "lang": "en", "text": "M6.1 quake"}]
    status, _, errors = command("train-events", "--kb", "kb.jsonl", "-o", "m.stf", records=records)
    assert (status, (tmp_path / "m.stf").exists()) == (1, False)
    assert "nothing to learn from" in errors
