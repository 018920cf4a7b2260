"""The shape that docs/architecture.md describes: imports run one way, and the engine knows no language."""

import ast
import re
from pathlib import Path

import pytest

from stfilters import packs

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in sorted(ROOT.glob("stfilters/**/*.py"))
}

# A part may import only from the rows below its own.
LAYERS = [
    "__init__ __main__",
    "cli spark",
    "api kafka",
    "stream report",
    "selection",
    "corrections formats events",
    "scoring",
    "projection",
    "pipeline",
    "clusters temporal space places",
    "tagging annotations",
    "text timestamps",
    "archive packs",
    "arrays outputs records",
    "cells errors",
]
# The same within events/.
EVENT_LAYERS = [
    "__init__",
    "linking training",
    "tracking supervision",
    "slot_model store",
    "grouping merging",
    "fit slot_features templates",
    "confidence",
    "incident",
    "reports",
    "attribution credence",
    "reading",
    "aggregation quantities",
    "cues knowledge_base streets",
    "moments schema sites spool",
    "wording",
]
# What only these parts may import, although it lies below others too.
USERS = {
    "click": {"cli", "formats"},  # the latter for its colours
    "stfilters.stream": {"cli", "spark", "api", "kafka", "stream"},
    "stfilters.pipeline": {"cli", "spark", "api", "kafka", "stream", "selection", "formats", "projection"},
}


def imports(tree):
    """The dotted names that a module imports, also inside its functions."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def part_of(name, package):
    """The module or package directly inside `package` that a dotted name leads to, if any."""
    return name.removeprefix(f"{package}.").partition(".")[0] if name.startswith(f"{package}.") else None


@pytest.mark.parametrize(("package", "layers"), [("stfilters", LAYERS), ("stfilters.events", EVENT_LAYERS)])
def test_every_part_has_a_layer_and_imports_run_one_way(package, layers):
    depth = {part: depth for depth, row in enumerate(layers) for part in row.split()}
    parts = {module: part for module in MODULES if (part := part_of(module, package))}
    assert set(parts.values()) == set(depth)
    upwards = [
        f"{module} imports {name}"
        for module, part in parts.items()
        for name in imports(MODULES[module])
        if (other := part_of(name, package)) in depth and other != part and depth[other] <= depth[part]
    ]
    assert upwards == []


@pytest.mark.parametrize("guarded", USERS)
def test_the_engine_knows_nothing_of_click_streams_or_the_pipeline(guarded):
    trespassers = [
        module
        for module, tree in MODULES.items()
        if part_of(module, "stfilters") not in USERS[guarded]
        and any(f"{name}.".startswith(f"{guarded}.") for name in imports(tree))
    ]
    assert trespassers == []


def test_the_architecture_page_has_the_same_layers():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    rows = re.findall(r"^\| (`.*?) \|", page.partition("| parts |")[2].partition("\n\n")[0], re.MULTILINE)
    assert [" ".join(re.findall(r"`(\w+)", row)) for row in rows] == LAYERS[1:]


def test_the_package_needs_nothing_that_is_not_installed_with_it():
    outside = {"recipes", "benchmarks", "tests", "fuzz"}
    assert {name.partition(".")[0] for tree in MODULES.values() for name in imports(tree)} & outside == set()


def test_the_engine_names_no_language():
    named = [
        (module, node.value)
        for module, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and node.value in packs.languages()
    ]
    assert named == []
