"""The shipped models against their manifest, and the manifest's commands on a toy repository."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from recipes.manifest import CORPUS, ROOT, Manifest

CORPORA = ROOT / os.environ.get("CORPORA", "../shared/corpora")
SHIPPED = Manifest(corpora=CORPORA if CORPORA.is_dir() else None)


@pytest.mark.parametrize("model", SHIPPED.models)
def test_a_shipped_model_is_up_to_date(model):
    cure = f"run `make models`, or if its output stays the same, `python -m recipes.manifest renew {model}`"
    assert SHIPPED.changes(model) == [], f"{model} is stale: {cure}; see docs/architecture.md"


def test_every_shipped_model_has_a_row_a_licence_and_a_card():
    folder = ROOT / "models"
    assert {str(path.relative_to(folder)) for path in folder.rglob("*.[st][ts][fv]")} == set(SHIPPED.models)
    for model, row in SHIPPED.models.items():
        assert row["licence"]
        assert (folder / model).with_suffix(".md").is_file()


def test_a_model_stands_after_those_that_it_reads():
    earlier = set()
    for model, row in SHIPPED.models.items():
        read = {path for name in row["inputs"] if name.startswith("models/") for path in SHIPPED.files(name)}
        assert {path for path in read if path.suffix != ".txt"} <= earlier, model
        earlier.add(ROOT / "models" / model)


def test_every_corpus_has_a_source_with_a_commit_or_version():
    names = {name.removeprefix(CORPUS) for row in SHIPPED.models.values() for name in row["inputs"] if CORPUS in name}
    files = {name for name in names if "*" not in name}
    assert [name for name in files if SHIPPED.sources.keys().isdisjoint({name, str(Path(name).parent)})] == []
    pinned = re.compile(r"[\w.-]+/[\w.-]+@[0-9a-f]{7,40}|.+ \d+(\.\d+)+")
    assert [name for name, found in SHIPPED.sources.items() if not (found and all(map(pinned.fullmatch, found)))] == []


TOY_MANIFEST = """\
# A comment that stays.
[models."first.stf"]
recipe = "join models/first.stf lang/words.tsv {corpora}/text/a/train.txt"
note = "Dropped by a build."

[models."first.stf".inputs]
"lang/*.tsv" = ""
"corpora/text/*/train.txt" = ""

[models."second.stf"]
recipe = "join models/second.stf models/first.stf schema.toml"

[models."second.stf".inputs]
"models/first.stf" = ""
"schema.toml" = ""

[sources]
"text/a" = ["someone/something@0000000"]
"""
TOY_RECIPE = """\
import sys
from pathlib import Path
Path(sys.argv[1]).write_text("".join(Path(name).read_text().lower() for name in sys.argv[2:]))
"""


class Toy:
    """A repository with two models, each of which is its inputs in lower case."""

    def __init__(self, root):
        self.root = root
        self.write("models/manifest.toml", TOY_MANIFEST)
        self.write("join.py", TOY_RECIPE)
        self.write("lang/words.tsv", "a\tone\n")
        self.write("schema.toml", "slots = 1\n")
        self.write("data/text/a/train.txt", "text\n")
        self.write("recipes/__init__.py", "")
        shutil.copy(ROOT / "recipes/manifest.py", root / "recipes")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def run(self, arguments):
        command = [sys.executable, "-m", "recipes.manifest", *arguments.split()]
        result = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        return result.returncode, result.stdout + result.stderr

    def build(self, arguments=""):
        status, output = self.run(f"build --corpora data {arguments}")
        assert status == 0, output
        return re.findall(r"Building (\w+)", output)


@pytest.fixture
def toy(tmp_path):
    toy = Toy(tmp_path)
    assert toy.build() == ["first", "second"]
    return toy


def test_a_build_goes_by_contents_and_reaches_the_models_downstream(toy):
    toy.write("lang/words.tsv", "a\tone\n")
    assert toy.build() == []
    toy.write("lang/words.tsv", "a\ttwo\n")
    assert toy.run("status") == (1, "first.stf: lang/*.tsv\n")
    assert toy.build() == ["first", "second"]
    assert (toy.root / "models/second.stf").read_text() == "a\ttwo\ntext\nslots = 1\n"
    toy.write("lang/words.tsv", "A\tTWO\n")
    assert toy.build() == ["first"]
    assert toy.build("--force second.stf") == ["second"]
    assert toy.run("status --corpora data") == (0, "")


def test_comments_and_blank_lines_make_nothing_stale(toy):
    toy.write("lang/words.tsv", "# Numbers.\n#\n\na\tone\r\n")
    toy.write("schema.toml", "# A schema.\nslots = 1  # few\n")
    assert toy.run("status") == (0, "")


def test_a_new_table_and_a_replaced_model_are_noticed(toy):
    toy.write("lang/more.tsv", "b\tthree\n")
    toy.write("models/second.stf", "something else")
    assert toy.run("status") == (1, "first.stf: lang/*.tsv\nsecond.stf: models/second.stf\n")


def test_renewing_marks_the_row_and_leaves_the_model_and_unseen_corpora_alone(toy):
    assert "note" not in Manifest(toy.root).models["first.stf"]
    toy.write("lang/words.tsv", "a\ttwo\n")
    toy.write("data/text/a/train.txt", "other text\n")
    assert toy.run("renew first.stf second.stf") == toy.run("status") == (0, "")
    assert toy.run("status --corpora data") == (1, "first.stf: corpora/text/*/train.txt\n")
    assert (toy.root / "models/first.stf").read_text() == "a\tone\ntext\n"
    assert [row["renewed"] for row in Manifest(toy.root).models.values()] == [True, False]
    assert (toy.root / "models/manifest.toml").read_text().startswith("# A comment that stays.")


def test_a_build_adds_to_the_row_what_else_the_recipe_read(toy):
    toy.write("recipes/more.tsv", "b\tthree\n")
    toy.write("join.py", TOY_RECIPE + "Path('recipes/more.tsv').read_text()")
    toy.build("--force second.stf")
    toy.write("recipes/more.tsv", "b\tfour\n")
    assert toy.run("status") == (1, "second.stf: recipes/more.tsv\n")


def test_a_corpus_with_no_source_makes_nothing_stale_and_gets_into_no_model(toy):
    toy.write("data/text/b/train.txt", "more text\n")
    assert toy.build() == []
    status, output = toy.run("build --corpora data --force")
    assert status == 1
    assert "first.stf reads text/b/train.txt; add it to [sources]" in output


def test_a_failed_recipe_or_a_missing_input_leaves_the_rows_stale(toy):
    toy.write("join.py", "raise SystemExit(3)")
    toy.write("lang/words.tsv", "a\ttwo\n")
    assert "ended with status 3" in toy.run("build --corpora data")[1]
    (toy.root / "schema.toml").unlink()
    assert "second.stf needs schema.toml" in toy.run("renew second.stf")[1]
    assert "has no third.stf" in toy.run("renew third.stf")[1]
    assert toy.run("status") == (1, "first.stf: lang/*.tsv\nsecond.stf: schema.toml\n")
