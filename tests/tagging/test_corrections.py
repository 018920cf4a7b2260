"""`stfilters train --from` and `tag-space --names`, on invented posts."""

import re
import subprocess
import sys

import numpy as np
import orjson
import pytest

import stfilters
from stfilters.corrections import correct
from stfilters.errors import StfiltersError
from stfilters.space.stage import SpaceTagger
from stfilters.tagging.custom import train_tagger
from stfilters.tagging.model import load_model
from stfilters.tagging.tagger import Tagger, shipped_tagger
from stfilters.temporal.stage import TimeTagger

FRAMES = {
    "en": ("we are off to {} again", "so many people at {} tonight", "{} was packed", "back from {} at last"),
    "de": ("wir fahren wieder nach {}", "so viele Leute in {} heute", "{} war voll", "endlich zurück aus {}"),
    "bg": ("пак отиваме в {}", "толкова хора в {} днес", "{} беше пълно", "най-после сме обратно от {}"),
}
# A nickname that the shipped model misses, a name that it takes for a place, and an ordinary place.
NAMES = {"en": ("the wibbles", "Paris", "Leeds"), "de": ("kiezi", "Jamaika", "Köln"), "bg": ("мазето", "Париж", "Русе")}


def marked(lang, text, label="LOCATION", **attributes):
    """The spans stand in square brackets."""
    found = enumerate(re.finditer(r"\[.*?\]", text))
    spans = [{"start": m.start() - 2 * n, "end": m.end() - 2 * n - 2, "label": label, **attributes} for n, m in found]
    return {"lang": lang, "text": re.sub(r"[][]", "", text), "spans": spans}


def corrections(lang):
    missed, wrong, right = NAMES[lang]
    return [marked(lang, frame.format(name)) for frame in FRAMES[lang] for name in (f"[{missed}]", wrong, f"[{right}]")]


def featurized(records):
    return stfilters.annotate(records, steps=["brown-featurize"])


def found(stage, lang, text):
    [record] = stfilters.annotate([{"lang": lang, "text": text}], steps=[stage])
    return [span["text"] for span in record["spans"]]


@pytest.fixture(scope="module")
def corrected(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "mine.stf"
    correct(featurized(corrections("en") + corrections("bg")), "space").save(path)
    return path


@pytest.mark.parametrize(("lang", "other"), [("en", "Floods in Glasgow"), ("bg", "Наводнение във Варна")])
def test_corrections_are_learnt_and_the_rest_is_kept(corrected, lang, other):
    stage = SpaceTagger(corrected)
    for record in corrections(lang):
        assert found(stage, lang, record["text"]) == [record["text"][s["start"] : s["end"]] for s in record["spans"]]
    assert found(SpaceTagger(), lang, corrections(lang)[0]["text"]) == []
    assert found(stage, lang, other) == found(SpaceTagger(), lang, other) != []


def test_the_rules_of_the_shipped_model_still_apply(corrected):
    assert found(SpaceTagger(corrected), "en", "Thinking of you all #PrayForNepal") == ["Nepal"]


def test_another_language_is_left_as_it_was(corrected):
    assert set(load_model(corrected)) == {("en", "space"), ("bg", "space")}
    assert found(SpaceTagger(corrected), "de", "Stau in Köln") == ["Köln"]


def test_a_corrected_model_can_be_corrected_again(corrected):
    stage = SpaceTagger(correct(featurized(corrections("de")), load_model(corrected)))
    assert found(stage, "de", "wir fahren wieder nach kiezi") == ["kiezi"]
    assert found(stage, "bg", "пак отиваме в мазето") == ["мазето"]


def test_a_model_trained_from_nothing_can_be_corrected():
    ships = [marked("en", frame.format(f"[{name}]"), "SHIP") for frame in FRAMES["en"] for name in ("Aurora", "Vega")]
    first = train_tagger(featurized(ships))
    assert found(SpaceTagger(first), "en", "moored beside old tub") == []
    more = [marked("en", f"{word} beside [old tub]", "SHIP") for word in ("moored", "sailing", "anchored")]
    assert found(SpaceTagger(correct(featurized(more), first)), "en", "moored beside old tub") == ["old tub"]


def test_a_model_that_has_nothing_to_learn_scores_as_before():
    """New words are added to its tables, which must not disturb the rows of its bigrams."""
    records = featurized([marked("en", "zzyx qwfp xvkj")])
    tuned = correct(records, "space")["en", "space"]
    posts = featurized([{"lang": "en", "text": "Flights from New York to San Francisco Airport are late"}])
    [before], [after] = (tagger.marginals(posts) for tagger in (shipped_tagger("en", "space"), Tagger(tuned)))
    assert np.allclose(before, after, atol=0.01)


@pytest.mark.parametrize(("labels", "spans"), [((), ["Leeds"]), (["LOCATION"], ["Birch Lane School", "Leeds"])])
def test_only_the_labels_that_are_named_are_corrected(labels, spans):
    posts = [marked("en", f"Stuck at Birch Lane School on the way to [{town}]") for town in ("Leeds", "York", "Hull")]
    assert found(SpaceTagger(correct(featurized(posts), "space", labels)), "en", posts[0]["text"]) == spans


def test_times_and_events_are_corrected_with_their_classes():
    events = [marked("en", f"the [kerfuffle] at {n} gates", "EVENT", **{"class": "STATE"}) for n in range(2, 9)]
    events.append(marked("en", "a [quake] with no class", "EVENT"))
    times = [marked("en", f"{word} reads Today with me", "TIMEX") for word in ("Ann", "She", "Nobody")]
    model = correct(featurized([*events, *times, marked("en", "See you [tomorrow]", "TIMEX")]), "time")
    [record] = stfilters.annotate([{"lang": "en", "text": "the kerfuffle at 4 gates"}], steps=[TimeTagger(model)])
    assert [(span["text"], span["class"]) for span in record["spans"]] == [("kerfuffle", "STATE")]
    assert "Today" in found(TimeTagger(), "en", "She reads Today with me")
    assert "Today" not in found(TimeTagger(model), "en", "She reads Today with me")
    assert found(TimeTagger(model), "en", "until next Friday") == ["next Friday"]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([marked("en", "beds at [the hall]", "SHELTER")], "label SHELTER, only LOCATION, SPATIAL_ENTITY"),
        ([marked("en", "in Leeds [today]", "TIMEX")], "have TIMEX spans, and none of the model's"),
        ([marked("fr", "il neige à [Lyon]")], "no space model for the language fr"),
        ([{"lang": "en", "text": "no labels"}], "nothing to learn from"),
    ],
)
def test_what_cannot_be_corrected_is_refused(records, message):
    with pytest.raises(StfiltersError, match=message):
        correct(featurized(records), "space")


def run(folder, *arguments):
    command = [sys.executable, "-m", "stfilters", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize("base", [(), ("--from", "space")])
def test_train_says_how_its_model_compares_with_the_shipped_one(tmp_path, base):
    words = [
        "so",
        "and",
        "well",
        "oh",
        "now",
        "yes",
        "but",
        "then",
        "look",
        "hey",
        "wow",
        "right",
        "okay",
        "sure",
        "anyway",
    ]
    posts = [marked("en", f"{word} {frame.format('[the wibbles]')}") for word in words for frame in FRAMES["en"]]
    (tmp_path / "posts.jsonl").write_bytes(b"\n".join(map(orjson.dumps, posts)))
    done = run(tmp_path, "train", *base, "posts.jsonl", "-o", "mine.stf")
    assert re.search(r"held-out posts .* the new model 100.0, the shipped model 0.0\n", done.stderr)
    assert "the wibbles" in run(tmp_path, "tag-space", "--model", "mine.stf", "posts.jsonl").stdout


@pytest.mark.parametrize(
    "listing",
    [
        "the wibbles\nGlumton, North\n-Paris\n",
        "\ufeff# mine\r\n+the wibbles\r\n\r\nGlumton, North\r\n!#paris\r\n",
        "Always a place:\n- the wibbles\n- Glumton, North\n\n# Never a place\nPARIS\n",
        'the wibbles;always\n"Glumton, North";LOCATION\nParis;Never\n',
        "never\tParis\nalways\tthe wibbles\nalways: Glumton, North\n",
        '"Name"\n"the\xa0wibbles"\n"Glumton, North"\n"-Paris"\n',
        "the  wibbles # our park\nGlumton, North\n–Paris # the heiress\n",
        "the wibbles\nGlumton, North, always, a hamlet\n'-Paris\n",
        "the wibbles always\nGlumton, North - always\nParis: never\n",
        'the wibbles,always,our park\n"Glumton, North",,\nParis,never,a person\n',
        "sep=;\nOrte;;\nKreis;Ortsname;Urteil\n;the wibbles;always\n;Glumton, North;always\nLeeds;Paris;never\n",
    ],
)
def test_a_list_of_names_in_any_of_its_forms(tmp_path, listing):
    (path := tmp_path / "names.txt").write_bytes(listing.encode())
    stage, text = (
        SpaceTagger(names=path),
        "From Paris to The Wibbles via Glumton, North. Name it. Then on to Leeds #Paris",
    )
    assert found(stage, "en", text) == ["The Wibbles", "Glumton, North", "Leeds"]
    assert found(stage, "fr", "à the wibbles") == ["the wibbles"]


def test_a_name_with_two_verdicts_or_in_another_encoding_is_refused(tmp_path):
    (tmp_path / "two.txt").write_text("Paris\n-paris\n")
    (tmp_path / "old.txt").write_bytes("Kölle\n".encode("cp1252"))
    (tmp_path / "post.jsonl").write_text('{"lang": "de", "text": "Kölle alaaf"}', "utf-8")
    assert "line 2" in run(tmp_path, "tag-space", "--names", "two.txt").stderr
    assert "--names-encoding" in run(tmp_path, "tag-space", "--names", "old.txt").stderr
    done = run(tmp_path, "annotate", "--names", "old.txt", "--names-encoding", "cp1252", "post.jsonl")
    assert '"text":"Kölle","label":"LOCATION"' in done.stdout


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        ("the Rec\n- Paris\n", "line 2: .* may be a bullet"),
        ("name,is a place\nParis,no\n", "line 2: .* always or never beside it"),
        ("always;never\nthe Rec;Paris\n", "line 1: .* one name"),
        ("the Rec,Wob Green\n", "line 1: .* one name"),
        ("the Rec\n#NAME?\n", "line 2: .* formula"),
    ],
)
def test_a_line_of_the_list_that_may_mean_its_opposite_is_refused(tmp_path, listing, message):
    (tmp_path / "names.txt").write_text(listing)
    with pytest.raises(StfiltersError, match=message):
        SpaceTagger(names=tmp_path / "names.txt")


@pytest.mark.parametrize("listing", ["mazeto\n-Sofia\n", "мазето\n-София\n"])
def test_the_list_holds_for_bulgarian_in_latin_letters_in_either_script(tmp_path, listing):
    (tmp_path / "names.txt").write_text(listing, "utf-8")
    text = "navodnenie v mazeto dnes, otivam v Sofia i posle v Plovdiv"
    assert found(SpaceTagger(), "bg", text) == ["Sofia", "Plovdiv"]
    assert found(SpaceTagger(names=tmp_path / "names.txt"), "bg", text) == ["mazeto", "Plovdiv"]


def test_a_listed_name_is_found_however_its_words_are_parted(tmp_path):
    (tmp_path / "names.txt").write_text("the wibbles\n")
    text = "the  wibbles, the\xa0wibbles, #the_wibbles, but not the\nwibbles"
    expected = ["the  wibbles", "the\xa0wibbles", "the_wibbles"]
    assert found(SpaceTagger(names=tmp_path / "names.txt"), "fr", text) == expected


def test_places_alone_do_not_teach_that_there_are_no_times():
    with pytest.raises(StfiltersError, match="have LOCATION spans, and none of the model's"):
        correct(featurized([marked("en", "Quake hit [Leeds] today")]), "time")


def test_a_post_without_spans_in_another_language_is_not_taken_to_be_labelled_for_events():
    posts = [marked("en", "Quake hit Leeds [today]", "TIMEX"), marked("de", "Die Erde bebte")]
    assert set(correct(featurized(posts), "time")) == {("en", "timex"), ("de", "timex")}


def test_posts_that_only_show_what_is_no_place_are_learnt_also_beside_a_folder_called_space(tmp_path):
    (tmp_path / "space").mkdir()
    posts = [marked("en", frame.format("Paris") + " [today]", "TIMEX") for frame in FRAMES["en"]]
    (tmp_path / "posts.jsonl").write_bytes(b"\n".join(map(orjson.dumps, posts)))
    done = run(tmp_path, "train", "--from", "space", "--label", "LOCATION", "posts.jsonl", "-o", "mine.stf")
    assert done.returncode == 0, done.stderr
    assert found(SpaceTagger(tmp_path / "mine.stf"), "en", posts[1]["text"]) == []


def test_a_few_posts_are_compared_too_and_those_that_are_left_out_are_named(tmp_path):
    posts = [marked("en", frame.format("[the wibbles]")) for frame in FRAMES["en"]] + [marked("fr", "à [Lyon]")]
    (tmp_path / "posts.jsonl").write_bytes(b"\n".join(map(orjson.dumps, posts)))
    said = run(tmp_path, "train", "--from", "space", "posts.jsonl", "-o", "mine.stf").stderr
    assert "left out the posts in languages that have no such model (fr: 1)" in said
    assert "on 4 training posts with 4 spans, strict F1: the new model 100.0, the shipped model 0.0; too few" in said
