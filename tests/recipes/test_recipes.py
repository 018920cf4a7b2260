"""Every recipe, run as `make models` runs it, on tiny invented inputs, in a copy of the repository with no models."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from recipes.manifest import ROOT, Manifest

pytestmark = pytest.mark.skipif(
    not (os.environ.get("STFILTERS_TEST_MT") and find_spec("wordfreq")),
    reason="downloads a model, and needs the mt and recipes extras",
)
SHIPPED = Manifest()
MODELS = list(SHIPPED.models)


class Copy:
    def __init__(self, folder):
        import tiny

        from recipes.teacher.teaching import STUDENT, TEACHER

        self.root, self._folder, self._read = folder / "repository", folder, {}
        for part in ("stfilters", "lang", "recipes"):
            shutil.copytree(ROOT / part, self.root / part)
        shutil.copytree(ROOT / "models", self.root / "models", ignore=shutil.ignore_patterns("*.stf", "*.tsv"))
        # The packs name places that the tiny world lacks. Kurdistan comes from the recipe's own table.
        kept = re.compile(rf"([a-z]+\t)?({'|'.join([*tiny.COUNTRIES, 'Kurdistan'])})\t")
        for table in [*self.root.glob("lang/*/places/names.tsv"), self.root / "models/gazetteer-names.txt"]:
            tiny.write(table, "".join(filter(kept.match, table.read_text("utf-8").splitlines(True))))
        tiny.write_corpora(folder / "corpora", SHIPPED.sources)
        tiny.write_verdicts(self.root / "recipes/credence/templates.train.tsv")
        tiny.write_event_labels(self.root / "recipes/event/labels.tsv")
        tiny.write_packages(folder / "packages")
        # transformers takes a folder of this name before the model hub's copy.
        tiny.write_pretrained(self.root / TEACHER, "xlm-roberta")
        tiny.write_pretrained(self.root / STUDENT, "bert")
        self.manifest = Manifest(self.root, folder / "corpora")

    def build(self, model):
        """Build it once, after the models before it, and return the names of the files that its recipe read."""
        if model not in self._read:
            if at := MODELS.index(model):
                self.build(MODELS[at - 1])
            # With a work folder of its own, each recipe does all its steps.
            (work := self._folder / "work" / model).mkdir(parents=True, exist_ok=True)
            self._read[model] = self.manifest.build(model, self._folder / "packages", work)
        return self._read[model]

    def stfilters(self, arguments, *records):
        self.build(MODELS[-1])
        command, lines = [sys.executable, "-m", "stfilters", *arguments.split()], "\n".join(map(json.dumps, records))
        result = subprocess.run(command, input=lines, cwd=self.root, capture_output=True, text=True)
        assert (result.returncode, result.stderr) == (0, "")
        return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")  # On a busy machine, torch's threads mostly wait for each other.
        yield Copy(tmp_path_factory.mktemp("recipes").resolve())


@pytest.mark.parametrize("model", MODELS)
def test_a_recipe_writes_its_model_and_reads_the_inputs_of_its_row_and_no_others(copy, model):
    read, manifest = copy.build(model), copy.manifest
    listed = {manifest.input_name(path) for name in SHIPPED.models[model]["inputs"] for path in manifest.files(name)}
    assert sorted(read - listed) == [], "add these to the model's inputs"
    # A pack's table, or its model of Latin spellings, is read when a text first needs it, and tiny corpora may not.
    assert sorted(name for name in listed - read if not name.startswith(("lang/", "models/bg/latin"))) == [], (
        "the recipe reads none of these"
    )
    assert manifest.changes(model) == []


@pytest.mark.parametrize(
    ("lang", "text", "event", "time"),
    [
        ("en", "A fire destroyed a house in Barana yesterday.", "destroyed", "yesterday"),
        ("de", "Ein Feuer zerstörte gestern ein Haus in Barana.", "zerstörte", "gestern"),
        ("bg", "Пожар унищожи къща в Барана вчера.", "унищожи", "вчера"),
    ],
)
def test_the_tiny_models_annotate_a_post(copy, lang, text, event, time):
    [post] = copy.stfilters("annotate", {"text": text, "created_at": "2021-03-09T12:00:00Z"})
    spans = {span["text"]: span for span in post["spans"]}
    assert post["lang"] == lang
    assert any(post["clusters"])
    assert spans[event]["label"] == "EVENT"
    assert spans[time]["value"] == "2021-03-08"
    place = spans[re.search("Barana|Барана", text)[0]]["place"]
    assert (place["geonames_id"], place["nuts"]) == (100, "DE111")


@pytest.mark.parametrize(
    ("lang", "translation", "town"), [("de", "ein Haus in Dolino", "Dolino"), ("bg", "къща в Долино", "Долино")]
)
def test_the_tiny_aligners_project_a_span(copy, lang, translation, town):
    spans = [{"start": 11, "end": 17, "label": "LOCATION"}]
    pair = {"lang": "en", "text": "a house in Dolino", "spans": spans, "translation": translation}
    [post] = copy.stfilters(f"project-annotations --to {lang}", pair)
    assert [span["text"] for span in post["spans"]] == [town]


def test_the_tiny_models_serve_to_fill_a_template(copy):
    post = {"event_id": "e", "lang": "en", "text": "Earthquake kills 23 people", "created_at": "2021-03-09"}
    [template] = copy.stfilters("extract-event", post)
    assert template["slots"]["dead"] == 23
