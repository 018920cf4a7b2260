"""The shape that docs/architecture.md describes: imports run one way, and the engine knows no language."""

import ast
from pathlib import Path

from stfilters import packs

PACKAGE = Path(__file__).parents[1] / "stfilters"
MODULES = {path.relative_to(PACKAGE): ast.parse(path.read_bytes()) for path in sorted(PACKAGE.rglob("*.py"))}

# A part may import only from the rows below its own.
LAYERS = [
    "__init__ __main__",
    "cli spark",
    "report",
    "events formats",
    "api scoring",
    "stream projection",
    "pipeline",
    "clusters temporal space places",
    "tagging",
    "text timestamps",
    "archive packs",
    "records errors",
]
DEPTH = {part: depth for depth, row in enumerate(LAYERS) for part in row.split()}


def part_of(path):
    return path.parts[0].removesuffix(".py")


def imports(tree):
    """The dotted names that a module imports, also inside its functions."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


def test_every_part_has_a_layer():
    assert set(map(part_of, MODULES)) == set(DEPTH)


def test_imports_run_one_way():
    upwards = [
        f"{path} imports {'.'.join(name)}"
        for path, tree in MODULES.items()
        for name in imports(tree)
        if name[0] == "stfilters" and name[1:] and name[1] in DEPTH.keys() - {part_of(path)}
        if DEPTH[name[1]] <= DEPTH[part_of(path)]
    ]
    assert upwards == []


def test_the_package_needs_nothing_that_is_not_installed_with_it():
    outside = {"recipes", "benchmarks", "tests", "fuzz"}
    assert [path for path, tree in MODULES.items() if any(name[0] in outside for name in imports(tree))] == []


def test_the_engine_names_no_language():
    named = [
        (str(path), node.value)
        for path, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and node.value in packs.languages()
    ]
    assert named == []
