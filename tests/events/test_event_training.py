"""All posts and events here are invented, as are those that the models of release 0.1.0 beside this file learnt."""

from pathlib import Path

import orjson
import pytest

from stfilters.events.schema import load_schema
from stfilters.events.slot_features import Method, marks_of, outline_of
from stfilters.events.training import PostStore, Supervisor, labelled

HERE = Path(__file__).parent
EARTHQUAKE = load_schema("earthquake")
STRICT, APPROXIMATE = Method(similarity=None, plain=True), Method(plain=True)
FLOOD = '[slots]\nhomes = { type = "number" }\nlevel = { type = "number" }\nriver = { type = "text" }\n'
RIVERS = ["Amber", "Blue Fork", "Cold Run", "Dove"]
FLOODS = {f"f{n}": {"homes": 30 + n, "level": 4.5 + n, "river": RIVERS[n % 4]} for n in range(12)}


def labels(records, facts, method):
    supervisor = Supervisor(PostStore(EARTHQUAKE, records), {"e": facts}, EARTHQUAKE, method)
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
    store = PostStore(EARTHQUAKE, annotated("A 6.9 quake rocks Peru", "Tremor in Peru of 6.9"))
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
        assert [template["slots"][slot] for slot in ("homes", "level", "river")] == [75, 3.2, "Elk Creek"]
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


def posts_about(event_id, *texts):
    return [{"event_id": event_id, "lang": "en", "created_at": "2022-05-04T18:00:00Z", "text": text} for text in texts]


def test_a_model_learns_a_wording_that_the_cues_lack_and_serves_a_raw_stream(command, tmp_path):
    def wording(count):
        return f"Earthquake in Chile: {count} coffins so far", "Earthquake in Chile: we sent 2 crews"

    (tmp_path / "kb.csv").write_text("event_id,fatalities\n" + "".join(f"q{n},{20 + 7 * n}\n" for n in range(12)))
    known = [post for n in range(12) for post in posts_about(f"q{n}", *wording(20 + 7 * n))]
    assert command("train-events", "--kb", "kb.csv", "-o", "m.stf", records=known) == (0, [], "")
    raw = posts_about(None, "A strong earthquake struck Chile", *wording(44), "Floods hit Leeds, 3 people are dead")
    _, [untrained], _ = command("extract-event", "--schema", "earthquake", records=raw)
    _, [trained], _ = command("extract-event", "--model", "m.stf", records=raw)
    assert "dead" not in untrained["slots"]
    assert (trained["kind"], trained["post_count"]) == ("earthquake", untrained["post_count"])
    assert trained["slots"] == untrained["slots"] | {"dead": 44}


def test_a_model_reads_the_posts_of_earlier_runs_from_the_state(command):
    options = "extract-event", "--model", HERE / "release-spill.stf", "--state", "state"
    assert command(*options, records=posts_about("s", "900 litres leaked in Oxford today"))[0] == 0
    _, [template], _ = command(*options, records=posts_about("s", "Its owner Elk Creek regrets it"))
    assert (template["slots"]["litres"], template["slots"]["carrier"]) == (900, "Elk Creek")


def test_a_model_of_the_release_for_a_user_s_schema_gives_what_it_gave(command):
    records = posts_about(
        "new",
        "900 litres leaked in Oxford today",
        "The tanker had set out from Swindon at dawn",
        "Its owner Elk Creek regrets it, after a shooting",
        "A flood too",
        "Yes, a flood",
    )
    _, [template], errors = command("extract-event", "--model", HERE / "release-spill.stf", records=records)
    assert (template["kind"], errors) == ("spill", "")
    expected = {"day": "2022-05-04", "town": "Oxford", "origin": "Swindon", "litres": 900, "carrier": "Elk Creek"}
    assert template["slots"] == expected


@pytest.mark.parametrize("options", [(), ("--schema", "plane-crash")])
def test_a_model_of_the_release_gives_its_fatalities_as_dead(command, options):
    records = posts_about("new", "Plane crash: 44 coffins were flown home")
    _, [template], _ = command("extract-event", "--model", HERE / "release-plane-crash.stf", *options, records=records)
    assert template["slots"] == {"date": "2022-05-04", "dead": 44}


def test_a_second_town_or_date_is_filled_by_its_own_cues_alone(template, tmp_path):
    (tmp_path / "spill.toml").write_text(
        """cues.en = ["spill"]
        [slots]
        date = { type = "date" }
        city = { type = "city" }
        bound_for = { type = "city", cues.en = ["bound for _"] }
        reopens = { type = "date", cues.en = ["reopens _"] }"""
    )
    bare = template("A spill near Oxford today", schema=tmp_path / "spill.toml")["slots"]
    texts = "Tanker bound for Swindon: spill near Oxford today", "Spill: the road reopens tomorrow"
    assert {"bound_for", "reopens"}.isdisjoint(bare)
    expected = bare | {"bound_for": "Swindon", "reopens": "2021-03-10"}
    assert template(*texts, schema=tmp_path / "spill.toml")["slots"] == expected


def test_a_crash_s_site_is_its_town(template):
    slots = template("A plane carrying 81 people from Bolivia crashes near Medellín", schema="plane-crash")["slots"]
    assert (slots["site"], slots["city"], slots["aboard"]) == ("Medellín", "Medellín", 81)


def test_a_known_event_s_id_may_look_like_one_that_grouping_makes(template):
    texts = "A plane crashed in Taiwan, 47 are dead", "The typhoon has hit Taiwan", "Typhoon winds lash Taiwan"
    assert template(*texts, schema="plane-crash", event_id="crash-20210309-061500")["slots"]["dead"] == 47
