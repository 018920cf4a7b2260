"""`tag-space` and `stfilters train`, on invented posts."""

import json
import subprocess
import sys

import pytest

import stfilters
from stfilters.space.stage import SpaceTagger
from stfilters.tagging.model import Model


def places(text, lang="en"):
    [record] = stfilters.annotate([{"text": text, "lang": lang}], steps=["tag-space"])
    assert all(text[span["start"] : span["end"]] == span["text"] for span in record["spans"])
    return [span["text"] if span["label"] == "LOCATION" else (span["text"],) for span in record["spans"]]


def command(*arguments, records=()):
    lines = "".join(json.dumps(record) + "\n" for record in records)
    arguments = [sys.executable, "-m", "stfilters", *map(str, arguments)]
    return subprocess.run(arguments, input=lines, capture_output=True, encoding="utf-8")


def output(*arguments, records):
    result = command(*arguments, records=records)
    assert (result.returncode, result.stderr) == (0, "")
    return [json.loads(line) for line in result.stdout.splitlines()]


# A name in a tuple is a SPATIAL_ENTITY.
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Quake hit Sheffield yesterday", ["Sheffield"]),
        ("Road closed in Bangor, Maine", ["Bangor", "Maine"]),
        ("Thinking of everyone in #Nepal tonight", ["Nepal"]),
        ("so cold in canada and FINLAND", ["canada", "FINLAND"]),
        ("HUGE FIRE NEAR SAN DIEGO RIGHT NOW", ["SAN DIEGO"]),
        ("Stuck at Manchester Airport again", [("Manchester Airport",)]),
        ("London\nBerlin\n\nMadrid", ["London", "Berlin", "Madrid"]),
        ("London\rParis\u2028Berlin", ["London", "Paris", "Berlin"]),
        ("i am in london\nStation closed today", ["london"]),
        ("I live in St. Louis", ["St. Louis"]),
        ("Food needed (Jamaica Ave & Texas St)", [("Jamaica Ave",), ("Texas St",)]),
        ("Austin Convention Center will be a shelter", [("Austin Convention Center",)]),
        ("NORMAN, Okla. (AP) - A storm hit Moore, Okla. today", ["NORMAN", "Okla.", "Moore", "Okla."]),
        ("Flooding in Kendal, and water in Kendal's shoes", ["Kendal"]),
        ("M25 closed after crash", [("M25",)]),
        ("traffic on I-10 and US-59", [("I-10",), ("US-59",)]),
        ("BMW M3 crash, and my M1 MacBook shut down", []),
        ("The French team was reading on the bus", []),
        ("", []),
    ],
)
def test_english(text, expected):
    assert places(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hochwasser in Passau und Deggendorf", ["Passau", "Deggendorf"]),
        ("Im Süden Deutschlands schneit es", ["Deutschlands"]),
        ("Proteste in den Vereinigten Staaten", ["Vereinigten Staaten"]),
        ("Stau auf der A7 bei Kassel", [("A7",), "Kassel"]),
        ("Update zur #A1: Die Bergung dauert an", [("A1",)]),
        ("Unfall mit einem Audi A6 in Köln", ["Köln"]),
        ("Brand in Landau i.d. Pfalz", ["Landau i.d. Pfalz"]),
        ("Unfall in der Goethestraße", [("Goethestraße",)]),
        ("Die S3 fällt aus, sagt ein französischer Sprecher", []),
        ("ERDBEBEN IN KÖLN HEUTE FRÜH", ["KÖLN"]),
        ("Erdbeben\u00a0in\u00a0Ko\u0308ln", ["Ko\u0308ln"]),
    ],
)
def test_german(text, expected):
    assert places(text, "de") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Силно земетресение разлюля Перник и София", ["Перник", "София"]),
        ("Наводнение в Шефийлд", ["Шефийлд"]),
        ("Той замина за Съединените щати", ["Съединените щати"]),
        ("Опашки на летище София тази сутрин", [("летище София",)]),
        ("СИЛНО ЗЕМЕТРЕСЕНИЕ В ПЕРНИК", ["ПЕРНИК"]),
        ("Българският отбор загуби", []),
    ],
)
def test_bulgarian(text, expected):
    assert places(text, "bg") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Shaking again in #NewZealand", ["NewZealand"]),
        ("So sad #PrayForNepal", ["Nepal"]),
        ("so sad #prayfornepal", ["nepal"]),
        ("Awful news from Kathmandu #PrayForNepal", ["Kathmandu", "Nepal"]),
        ("Awful news from Nepal #PrayForNepal", ["Nepal"]),
        ("Please give what you can #PuertoRicoRelief", ["PuertoRico"]),
        ("Boats are needed in Kochi #KeralaFloods", ["Kochi"]),
        ("Delayed again #GlasgowAirport", [("GlasgowAirport",)]),
        ("so sad #PrayForMe\u0301xico #PrayForUK", ["Me\u0301xico", "UK"]),
        ("wow #ParisHilton #LeedsUnited #MichaelJordan #NewYorkTimes #chicagobulls", []),
        ("Stay safe #HurricaneHarvey #ReadingList #romance", []),
        ("see https://example.org/#PrayForNepal", []),
    ],
)
def test_hashtags(text, expected):
    assert places(text) == expected


def test_a_mixed_stream_is_tagged_by_each_posts_language():
    texts = ["Heavy flooding in Leeds today", "Heute gibt es Hochwasser in Passau", "Днес има наводнение в Русе"]
    records = stfilters.annotate(texts, steps=["tag-space"])
    assert [(r["lang"], r["spans"][0]["text"]) for r in records] == [("en", "Leeds"), ("de", "Passau"), ("bg", "Русе")]


def test_a_language_without_a_pack_gets_no_spans():
    assert places("Séisme à Paris", "fr") == []


def test_only_spatial_spans_are_replaced():
    given = [{"start": 0, "end": 3, "label": "PERSON"}, {"start": 4, "end": 6, "label": "LOCATION"}]
    [record] = stfilters.annotate([{"text": "Ann is in Paris", "lang": "en", "spans": given}], steps=["tag-space"])
    assert [(span["text"], span["label"]) for span in record["spans"]] == [("Ann", "PERSON"), ("Paris", "LOCATION")]


def test_tagging_a_grounded_record_again_changes_nothing():
    grounded = list(stfilters.annotate([{"text": "Quake hit Sheffield", "lang": "en"}]))
    assert grounded[0]["spans"][-1]["place"]["country"] == "GB"
    assert list(stfilters.annotate(grounded, steps=["tag-space"])) == grounded


def test_other_spans_undo_grounding():
    given = {"text": "Ann is in Paris", "lang": "en", "spans": [{"start": 0, "end": 3, "label": "LOCATION"}]}
    [record] = stfilters.annotate(stfilters.annotate([given], steps=["ground"]), steps=["tag-space"])
    assert "ground" not in record["steps"]
    assert "location" not in record


def ships(*names):
    return [
        {"text": f"we board {name} soon", "lang": "en", "spans": [{"start": 9, "end": 9 + len(name), "label": "SHIP"}]}
        for name in names
    ]


@pytest.mark.parametrize("algorithm", ["lbfgs", "pa"])
def test_a_trained_model_finds_the_users_own_label(tmp_path, algorithm):
    model = tmp_path / "ships.stf"
    output(
        "train", "--quiet", "--algorithm", algorithm, "-o", model, records=ships("Aurora", "Sea Witch", "Petrel") * 5
    )
    place = {"start": 25, "end": 29, "text": "hull", "label": "LOCATION"}
    post = {"text": "we board Kestrel soon in hull", "lang": "en", "spans": [place]}
    [record] = output("tag-space", "--model", model, records=[post])
    assert record["spans"] == [{"start": 9, "end": 16, "text": "Kestrel", "label": "SHIP"}, place]


def test_a_model_keeps_the_clusters_it_was_trained_with(tmp_path):
    paths, model = tmp_path / "paths", tmp_path / "ships.stf"
    paths.write_text("0101\taurora\t5\n0101\tkestrel\t2\n11\tsoon\t9\n")
    featurized = output("brown-featurize", "--clusters", paths, records=ships("Aurora") * 5)
    output("train", "--quiet", "-o", model, records=featurized)
    kept = Model.load(model).lexicon.clusters
    assert (kept.name, kept.table.get("Aurora"), kept.table.get("kestrel")) == (
        featurized[0]["cluster_set"],
        "0101",
        None,
    )
    output("train", "--quiet", "--clusters", paths, "-o", model, records=ships("Aurora") * 5)
    assert Model.load(model).lexicon.clusters.table.get("kestrel") == "0101"


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        ([], [], "nothing to learn from"),
        ([{"text": "no spans here"}], [], "nothing to learn from"),
        (ships("Aurora"), ["--label", "BOAT"], "no span has the label BOAT (found: SHIP)"),
    ],
)
def test_training_with_nothing_to_learn_is_refused(tmp_path, records, options, message):
    result = command("train", *options, "-o", tmp_path / "model", records=records)
    assert result.returncode == 1
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_model_is_named(tmp_path):
    model = tmp_path / "ships.stf"
    output("train", "--quiet", "-o", model, records=ships("Aurora"))
    model.write_bytes(model.read_bytes()[:-100])
    result = command("tag-space", "--model", model, records=[{"text": "x"}])
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{model} is damaged or cut off" in result.stderr


def test_a_subclass_may_change_the_tokens_before_it_tags():
    class WithoutTheFirstPlace(SpaceTagger):
        def __call__(self, records):
            for record in records:
                record.update({field: record[field][3:] for field in ("tokens", "offsets", "clusters")})
            return super().__call__(records)

    post = {"text": "Flooding in Leeds and a fire in Sheffield", "lang": "en"}
    [record] = stfilters.annotate([post], ["brown-featurize", WithoutTheFirstPlace()])
    assert [span["text"] for span in record["spans"]] == ["Sheffield"]


def test_python_refuses_an_option_that_it_would_ignore():
    with pytest.raises(TypeError, match="jobs is an option of the commands only"):
        stfilters.annotate(["Flooding in Leeds"], jobs=2)
