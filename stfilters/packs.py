"""Language packs and shipped models: where they are, and how a pack's tables are read."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
# Installed, the data lies inside the package; in a checkout, beside it.
_DATA = _PACKAGE if (_PACKAGE / "lang").is_dir() else _PACKAGE.parent
LANG = _DATA / "lang"
MODELS = _DATA / "models"


@cache
def languages() -> tuple[str, ...]:
    """The codes of the languages that have a pack."""
    return tuple(sorted(path.parent.name for path in LANG.glob("*/pack.tsv")))


def rows(lang: str, name: str) -> list[list[str]]:
    """The tab-separated rows of one table, less blank lines and "# " comments. A missing table is empty."""
    path = LANG / lang / name
    if lang not in languages() or not path.is_file():
        return []
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [line.split("\t") for line in lines if line.strip("# \t") and not line.startswith("# ")]


@cache
def _settings(lang: str) -> dict[str, str]:
    return {row[0]: row[1] for row in rows(lang, "pack.tsv")}


def setting(lang: str, key: str) -> str | None:
    """One value from the language's pack.tsv."""
    return _settings(lang).get(key) if lang in languages() else None


def shipped_model(lang: str, name: str) -> Path | None:
    """The language's own model of this name, if it has one."""
    path = MODELS / lang / f"{name}.stf"
    return path if lang in languages() and path.is_file() else None
