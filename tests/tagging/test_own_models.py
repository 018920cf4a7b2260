"""Models from `stfilters train`, on invented posts."""

import os
import resource
import subprocess
import sys
from dataclasses import replace

import orjson
import pytest

import stfilters
from stfilters import packs
from stfilters.space.stage import SpaceTagger
from stfilters.tagging.custom import train_tagger
from stfilters.tagging.model import Model
from stfilters.temporal.stage import TimeTagger

ENGLISH = {"lang": "en", "text": "Heavy snow in Sheffield yesterday"}


def labelled(lang, before, label):
    return [
        {"lang": lang, "text": f"{before} {name}", "spans": [{"start": at, "end": at + len(name), "label": label}]}
        for name in ("Алфа", "Бета", "Гама", "Делта")
        for at in [len(before) + 1]
    ]


def trained(records):
    return train_tagger(stfilters.annotate(records, steps=["brown-featurize"]))


def spans(post, stage):
    [record] = stfilters.annotate([dict(post)], steps=[stage])
    return [(span["text"], span["label"]) for span in record["spans"]]


@pytest.mark.parametrize("lists_languages", [True, False])
@pytest.mark.parametrize(("stage", "label"), [(SpaceTagger, "LOCATION"), (SpaceTagger, "SHIP"), (TimeTagger, "TIMEX")])
def test_other_languages_keep_their_shipped_model(tmp_path, stage, label, lists_languages):
    model = trained(labelled("bg", "видях го край", label) * 3)
    replace(model, languages=model.languages if lists_languages else None).save(tmp_path / "bg.stf")
    given = stage(tmp_path / "bg.stf")
    assert spans(ENGLISH, given) == spans(ENGLISH, stage()) != []
    assert ("Бета", label) in spans({"lang": "bg", "text": "видях го край Бета"}, given)


def test_a_stray_post_adds_no_language():
    records = labelled("bg", "край", "LOCATION") * 5 + labelled("de", "bei", "LOCATION") + [ENGLISH | {"spans": []}]
    assert trained(records).languages == ("bg", "de")


def test_a_file_that_lists_no_languages_shows_them_in_its_signal_words():
    for lang in packs.languages():
        model = replace(Model.load(packs.shipped_model(lang, "space")), languages=None)
        assert [code for code in (*packs.languages(), "fr") if model.serves(code)] == [lang]
    french = replace(trained(labelled("fr", "on a vu", "LOCATION")), languages=None)
    assert [code for code in ("en", "fr") if french.serves(code)] == ["fr"]


@pytest.mark.parametrize("room", [10, 5000, 9000])
def test_a_temporary_file_that_is_cut_off_gives_a_message(tmp_path, room):
    done = subprocess.run(
        [sys.executable, "-m", "stfilters", "train", "--c1", "0", "-o", tmp_path / "model.stf"],
        input=b"\n".join(map(orjson.dumps, labelled("bg", "видях го вчера край", "LOCATION"))),
        capture_output=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1
    assert done.stderr.endswith(b"point TMPDIR to a folder with free space\n")
    assert list(tmp_path.iterdir()) == []
