"""Keep the shipped models in step with models/manifest.toml: python -m recipes.manifest COMMAND

A model's row holds a hash of each of its inputs, and of the model itself. The model is stale when one of them differs.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).parents[1]
# An input's name starts with this if it lies in the corpus folder, and not in the repository.
CORPUS = "corpora/"
# python -c _AUDITED LOG MODULE ARGUMENTS... runs the module, and lists in LOG the files that it opens to read.
_AUDITED = """\
import os, runpy, sys

def note(event, arguments):
    if event == "open" and isinstance(arguments[0], (str, os.PathLike)) and not arguments[2] & os.O_WRONLY:
        print(os.path.abspath(arguments[0]), file=log)

log = open(sys.argv.pop(1), "w", buffering=1, encoding="utf-8")
sys.addaudithook(note)
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
"""


def contents(path: Path) -> bytes:
    """What a recipe gets from the file: a table's comments, blank lines and line endings make no difference."""
    if path.suffix == ".toml":
        return json.dumps(tomllib.loads(path.read_text("utf-8")), default=str).encode()
    if path.suffix in (".tsv", ".txt"):
        lines = path.read_text("utf-8-sig").split("\n")
        return "\n".join(line for line in lines if line.strip("# \t") and not line.startswith("# ")).encode()
    return path.read_bytes()


def digest(paths: Iterable[Path]) -> str:
    """The first 16 digits of a SHA-256 over the files' own, or "" if there are no files."""
    hashes = b"".join(hashlib.sha256(contents(path)).digest() for path in paths)
    return hashlib.sha256(hashes).hexdigest()[:16] if hashes else ""


@dataclass
class Manifest:
    """Without `corpora`, the hashes of corpus files are neither checked nor renewed."""

    root: Path = ROOT
    corpora: Path | None = None

    def __post_init__(self) -> None:
        self.path = self.root / "models" / "manifest.toml"
        self._read()

    def _read(self) -> None:
        try:
            document = tomllib.loads(self.path.read_text("utf-8"))
        except tomllib.TOMLDecodeError as error:
            raise click.ClickException(f"{self.path}: {error}") from None
        self.models: dict[str, dict[str, Any]] = document["models"]
        self.sources: dict[str, list[str]] = document["sources"]

    def files(self, pattern: str) -> list[Path]:
        """An input's files. A corpus that has no entry under `sources` is no part of any model."""
        if not pattern.startswith(CORPUS):
            return sorted(self.root.glob(pattern))
        return [path for name, path in self._corpus_files(pattern) if self._has_source(name)]

    def _corpus_files(self, pattern: str) -> list[tuple[Path, Path]]:
        if not (self.corpora and pattern.startswith(CORPUS)):
            return []
        paths = sorted(self.corpora.glob(pattern.removeprefix(CORPUS)))
        return [(path.relative_to(self.corpora), path) for path in paths]

    def _has_source(self, name: Path) -> bool:
        return str(name) in self.sources or str(name.parent) in self.sources

    def _hashes(self, model: str) -> dict[str, str]:
        patterns = (name for name in self.models[model]["inputs"] if self.corpora or not name.startswith(CORPUS))
        return {pattern: digest(self.files(pattern)) for pattern in patterns}

    def _own_hash(self, model: str) -> str:
        return digest(self.files(f"models/{model}"))

    def changes(self, model: str) -> list[str]:
        """The inputs that are not as the row says, and the model itself if it is not. Empty if it is up to date."""
        row, own = self.models[model], self._own_hash(model)
        changed = [name for name, now in self._hashes(model).items() if not now or now != row["inputs"][name]]
        return changed if own and own == row.get("hash") else [*changed, f"models/{model}"]

    def build(self, model: str, packages: Path, work: Path) -> set[str]:
        """Run the model's recipe, renew its row, and return what it read. Any file that the row lacks is added."""
        self._check_inputs(model)
        patterns = self.models[model]["inputs"]
        self._check_sources(model, patterns)
        folders = {"corpora": self.corpora, "packages": packages, "work": work}
        command = [word.format_map(folders) for word in shlex.split(self.models[model]["recipe"])]
        log = work / "opened"
        # A user's own tables and models have no hash in the row.
        environment = os.environ | {"STFILTERS_PATH": ""}
        if status := subprocess.call([sys.executable, "-c", _AUDITED, log, *command], cwd=self.root, env=environment):
            raise click.ClickException(f"{model}: python -m {shlex.join(command)} ended with status {status}")
        read = {name for line in set(log.read_text("utf-8").splitlines()) if (name := self.input_name(Path(line)))}
        further = sorted(read - {self.input_name(path) for pattern in patterns for path in self.files(pattern)})
        self._check_sources(model, further)
        patterns.update(dict.fromkeys(further, ""))
        self.renew(model, built=True)
        return read

    def input_name(self, path: Path) -> str:
        """What a row would call this file; "" for code and for what lies elsewhere."""
        if not path.is_file() or path.suffix == ".py" or "__pycache__" in path.parts:
            return ""
        if self.corpora and path.is_relative_to(self.corpora):
            return f"{CORPUS}{path.relative_to(self.corpora)}"
        ours = any(path.is_relative_to(self.root / folder) for folder in ("lang", "models", "recipes", "stfilters"))
        return str(path.relative_to(self.root)) if ours else ""

    def _check_sources(self, model: str, patterns: Iterable[str]) -> None:
        for pattern in patterns:
            if unlisted := [name for name, _ in self._corpus_files(pattern) if not self._has_source(name)]:
                raise click.ClickException(f"{model} reads {unlisted[0]}; add it to [sources] in {self.path}")

    def _check_inputs(self, model: str) -> None:
        if missing := [name for name, now in self._hashes(model).items() if not now]:
            raise click.ClickException(f"{model} needs {missing[0]}; supply it, or correct its name in {self.path}")

    def renew(self, model: str, built: bool = False) -> None:
        """Write today's hashes into the row. It is marked `renewed` until the model is next built."""
        import tomlkit  # It keeps the file's comments.

        self._check_inputs(model)
        if not (own := self._own_hash(model)):
            raise click.ClickException(f"there is no models/{model}; its recipe has to write it: make models")
        document = tomlkit.parse(self.path.read_text("utf-8"))
        row = document["models"][model]
        row["hash"], row["renewed"] = own, not built
        row["inputs"].update(self._hashes(model))
        if built:
            row.pop("note", None)
        self.path.write_text(tomlkit.dumps(document), "utf-8")
        self._read()

    def in_order(self, models: Sequence[str]) -> list[str]:
        """These models, or all if none is named. The manifest lists each after those that it reads."""
        if unknown := [model for model in models if model not in self.models]:
            raise click.ClickException(f"{self.path} has no {unknown[0]}; name one of {', '.join(self.models)}")
        return [model for model in self.models if model in models or not models]


_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--corpora", type=_FOLDER, help="Check the corpus files too.")
def status(corpora: Path | None) -> None:
    """List the stale models, each with what has changed. The exit status is 1 if there are any."""
    manifest = Manifest(corpora=corpora)
    stale = {model: changes for model in manifest.models if (changes := manifest.changes(model))}
    for model, changes in stale.items():
        click.echo(f"{model}: {' '.join(changes)}")
    sys.exit(bool(stale))


@main.command()
@click.option("--corpora", type=_FOLDER, required=True)
@click.option("--packages", type=Path, default=ROOT / "build/packages", help="Where fetched packages are kept.")
@click.option("--force", is_flag=True, help="Build up-to-date models too, as after a change to the code.")
@click.argument("models", nargs=-1)
def build(corpora: Path, packages: Path, force: bool, models: tuple[str, ...]) -> None:
    """Build the stale models, or the stale ones among MODELS, and renew their rows."""
    manifest = Manifest(corpora=corpora)
    # Recipes share the teacher and the translations within a run. Those of an earlier run may be stale themselves.
    with TemporaryDirectory() as work:
        for model in manifest.in_order(models):
            if force or manifest.changes(model):
                click.echo(f"Building {model} ...", err=True)
                manifest.build(model, packages.resolve(), Path(work))


@main.command()
@click.option("--corpora", type=_FOLDER, help="Renew the hashes of corpus files too.")
@click.argument("models", nargs=-1, required=True)
def renew(corpora: Path | None, models: tuple[str, ...]) -> None:
    """Declare MODELS up to date without building them: for when a build would not change their output."""
    manifest = Manifest(corpora=corpora)
    for model in manifest.in_order(models):
        if manifest.changes(model):
            manifest.renew(model)


if __name__ == "__main__":
    main()
