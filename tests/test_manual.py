"""The manual's examples run, and its links lead somewhere.

Each page runs from top to bottom in a folder of its own. A shell line is run if it needs nothing of the reader's: its
input is `echo`, `printf`, a file in examples/, or a file that an earlier line wrote. In a `console` block, the lines
after a `$` line are its exact output. A page's `python` blocks run as one program.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from stfilters.cli.commands import EXECUTABLES

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, *sorted(ROOT.glob("models/**/*.md"))]
ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(ROOT / "bin"), os.environ["PATH"]]),
    "PYTHONPATH": str(ROOT),
}

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$|((?:^    [^\n]*\n)+)", re.MULTILINE | re.DOTALL)
OURS = re.compile(rf"(?:^|\| )(?:stfilters|{'|'.join(EXECUTABLES)})(?: |$)|^printf ")
FILE = re.compile(r"(>|-o|--state|--write-labels)? ([\w./-]+\.(?:jsonl|gz|csv|txt|conll|paths|stf|state|toml))(?!\S)")
# These need a network or a cluster.
OUT_OF_REACH = ("--mt-model", "pyspark")
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)")


def name(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    """The kind and text of each code block. An indented block counts as shell."""
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(kind, fenced) if fenced else ("sh", indented) for kind, fenced, indented in found]


def commands(page):
    """Each shell line, with the output that the page shows for it, if any."""
    for kind, block in blocks(page):
        text = block.replace("\\\n", "").replace("|\n", "| ")
        if kind == "console":
            yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
        elif kind == "sh":
            yield from ((line, "") for line in map(str.strip, text.splitlines()) if OURS.search(line))


def can_run(command, folder):
    inputs = [path for writes, path in FILE.findall(command) if not writes]
    return (
        (inputs or command.startswith(("echo ", "printf ")))
        and all(path.startswith("examples/") or (folder / path).exists() for path in inputs)
        and not any(word in command for word in OUT_OF_REACH)
    )


def output_of(folder, *arguments):
    done = subprocess.run(
        arguments, cwd=folder, env=ENVIRONMENT, input="", capture_output=True, encoding="utf-8", timeout=300
    )
    assert done.returncode == 0, f"{arguments[-1]}\n{done.stderr}"
    return done.stdout


@pytest.mark.skipif(not shutil.which("jq"), reason="the examples use jq")
@pytest.mark.parametrize("page", [page for page in MANUAL if any(commands(page))], ids=name)
def test_shell_examples_run_and_print_what_the_page_shows(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    ran = False
    for command, shown in commands(page):
        if can_run(command, tmp_path):
            output = output_of(tmp_path, "bash", "-o", "pipefail", "-c", command.removesuffix(" | less -R"))
            assert output == shown or not shown, command
            ran = True
    if not ran:
        pytest.skip("its examples need the reader's own files")


def program(page):
    code = [text for kind, text in blocks(page) if kind == "python"]
    return "".join(text for text in code if not any(word in text for word in OUT_OF_REACH))


@pytest.mark.parametrize("page", list(filter(program, MANUAL)), ids=name)
def test_python_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    output_of(tmp_path, sys.executable, "-c", program(page))


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_relative_links_and_their_anchors_resolve():
    broken = []
    for page in PAGES:
        for path, anchor in LINK.findall(prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{name(page)}: {path}#{anchor}".rstrip("#"))
    assert not broken, "\n".join(broken)
