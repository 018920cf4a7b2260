"""The manual's examples run, and what it names exists.

Each page runs from top to bottom in a stand-in for a clone. Every line of an `sh` or indented block is run, unless
NOT_RUN gives a reason. In a `console` block, the lines after a `$` line are its exact output. A page's `python` blocks
run as one program, and its `pycon` blocks as one doctest.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from stfilters.cli.commands import COMMANDS, load
from stfilters.pipeline import ANNOTATE

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
MANUAL = [README, *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, ROOT / "examples" / "README.md", *sorted(ROOT.glob("models/**/*.md"))]

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$|((?:^    [^\n]*\n)+)", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)")
NOT_RUN = {
    "a synopsis": r"\[FILES?\b|\[--\w",
    "needs the corpora": r"\bCORPORA\b",
    "needs a network": r"--mt-model|^pip install|^make ",
    "tests/stream/test_deployment.py runs it": r"^parallel ",
    "tests/stream/test_kafka.py runs it": r"^stfilters kafka ",
    "needs a cluster": r"pyspark",
}
# Files that the pages take to be the reader's own.
READERS_FILES = {
    "dump.jsonl": (ROOT / "examples" / "dump.jsonl").read_bytes(),
    "dump.jsonl.gz": gzip.compress((ROOT / "examples" / "dump.jsonl").read_bytes()),
    "kb.jsonl": (ROOT / "examples" / "kb.jsonl").read_bytes(),
}
# Commands that have no page of their own name.
SHARED_PAGES = {
    "annotate": "filters",
    "completion": "filters",
    "brown-featurize": "tokenize",
    "group-events": "extract-event",
    "train-clusters": "train",
    "train-events": "train",
    "translate": "project-annotations",
    "align": "project-annotations",
    "train-aligner": "project-annotations",
    "review": "project-annotations",
    "convert": "export",
    "kafka": "cron",
}
# Options that only `--help` describes.
LEFT_TO_HELP = {
    "train": "--algorithm --iterations --c1 --c2",
    "train-clusters": "--keep-case --pretokenized",
    "train-events": "--strict --tune --no-aggregate --max-posts --kb-encoding",
    "score": "--schema --min-similarity",
    "review": "--answers-encoding",
    "convert": "--nuts-version",
    "report": "--nuts-version",
}


def name(page):
    return str(page.relative_to(ROOT))


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return BLOCK.sub("", text_of(page))


def blocks(page, *kinds):
    """The kind and text of each code block of these kinds. An indented block counts as `sh`."""
    found = ((kind, fenced) if fenced else ("sh", indented) for kind, fenced, indented in BLOCK.findall(text_of(page)))
    return [(kind, text) for kind, text in found if kind in kinds]


def runnable(code):
    return not any(re.search(pattern, code) for pattern in NOT_RUN.values())


def commands(page):
    """Each shell line to run, with the output that the page shows for it, if any."""
    found = []
    for kind, block in blocks(page, "sh", "console"):
        text = block.replace("\\\n", "").replace("|\n", "| ")
        if kind == "console":
            found += re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
        else:
            found += [(line.strip(), "") for line in text.splitlines()]
    return [(command, shown) for command, shown in found if runnable(command)]


def program(page, kind):
    return "".join(text for _, text in blocks(page, kind) if runnable(text))


@pytest.fixture
def clone(tmp_path):
    """A page may write files here. The code and the models are links, since they are large."""
    for folder in ("examples", "lang"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copytree(ROOT / "models", tmp_path / "models", copy_function=os.symlink)
    (tmp_path / "stfilters").symlink_to(ROOT / "stfilters")
    for file, content in READERS_FILES.items():
        (tmp_path / file).write_bytes(content)
    return tmp_path


def output_of(clone, *arguments):
    path = os.pathsep.join([str(Path(sys.executable).parent), str(ROOT / "bin"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(clone)}
    done = subprocess.run(
        arguments, cwd=clone, env=environment, input="", capture_output=True, encoding="utf-8", timeout=300
    )
    assert done.returncode == 0, f"{arguments[-1]}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.mark.skipif(not shutil.which("jq"), reason="the examples use jq")
@pytest.mark.parametrize("page", list(filter(commands, MANUAL)), ids=name)
def test_shell_examples_run_and_print_what_the_page_shows(page, clone):
    exports = ""
    for command, shown in commands(page):
        output = output_of(clone, "bash", "-o", "pipefail", "-c", exports + command.removesuffix(" | less -R"))
        exports += f"{command}\n" if command.startswith("export ") else ""
        assert output == shown or not shown, command


@pytest.mark.parametrize("page", [page for page in MANUAL if program(page, "pycon")], ids=name)
def test_python_sessions_print_what_the_page_shows(page, clone):
    (clone / "session.txt").write_text(program(page, "pycon"), encoding="utf-8")
    assert output_of(clone, sys.executable, "-X", "utf8", "-m", "doctest", "session.txt") == ""


@pytest.mark.parametrize("page", [page for page in MANUAL if blocks(page, "json")], ids=name)
def test_json_examples_are_objects(page):
    assert {type(json.loads(text)) for _, text in blocks(page, "json")} == {dict}


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_relative_links_and_their_anchors_resolve():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for path, anchor in LINK.findall(prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{name(page)}: {path}#{anchor}".rstrip("#"))
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {ROOT / path for path, _ in LINK.findall(prose(README))}
    assert [name(page) for page in MANUAL[1:] if page not in linked] == []


def page_of(command):
    return ROOT / "docs" / f"{SHARED_PAGES.get(command, command)}.md"


def options_of(command):
    return [option for option in load(command).params if option.param_type_name == "option"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_on_its_page(command):
    assert re.search(rf"(?m)(^# |`|stfilters ){command}\b", text_of(page_of(command)))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_on_its_commands_page_or_a_shared_one(command):
    steps = {"annotate": ANNOTATE, "kafka": ANNOTATE}
    pages = [command, "filters", "input", *steps.get(command, ())]
    mentioned = set(re.findall(r"-[\w-]+", "".join(text_of(page_of(page)) for page in pages)))
    mentioned |= set(LEFT_TO_HELP.get(command, "").split())
    spellings = {option.name: option.opts + option.secondary_opts for option in options_of(command)}
    assert [option for option, names in spellings.items() if mentioned.isdisjoint(names)] == []


def test_every_page_that_the_code_or_a_table_names_exists():
    files = [*ROOT.glob("lang/**/*.tsv"), *ROOT.glob("examples/*.toml"), ROOT / "models" / "manifest.toml"]
    files += [file for folder in ("stfilters", "recipes", "benchmarks") for file in (ROOT / folder).rglob("*.py")]
    named = {(name(file), page) for file in files for page in re.findall(r"\bdocs/[\w-]+\.md", text_of(file))}
    assert named
    assert sorted((file, page) for file, page in named if not (ROOT / page).exists()) == []


def exists(path):
    """Paths start at the top of the clone or of the package. `xx` is any language."""
    return any(any(base.glob(path.replace("/xx", "/*").rstrip("/"))) for base in (ROOT, ROOT / "stfilters"))


def test_the_table_of_the_papers_names_only_code_that_exists():
    paths = re.findall(r"`([\w.-]+/[\w./-]*)`", text_of(ROOT / "docs" / "papers.md"))
    assert paths
    assert [path for path in paths if not exists(path)] == []


def test_every_source_file_table_and_module_that_a_page_names_exists():
    missing = []
    for page in PAGES:
        files = re.findall(r"`((?!lang/fr/)\w+/[a-z_./-]+\.(?:py|tsv|toml))`", text_of(page))
        missing += [f"{name(page)}: {file}" for file in files if not exists(file)]
        modules = re.findall(r"python -m ((?:benchmarks|recipes)(?:\.[a-z_]+)+)", text_of(page))
        for path in (module.replace(".", "/") for module in modules):
            if not (exists(f"{path}.py") or exists(f"{path}/__main__.py")):
                missing.append(f"{name(page)}: {path}")
    assert missing == []
