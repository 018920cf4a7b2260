"""A user's list of names that are always a place, and of names that never are. docs/tag-space.md gives its form."""

import re
from collections import defaultdict
from pathlib import Path

from stfilters.errors import StfiltersError
from stfilters.records import SPATIAL_LABELS, Record, Span
from stfilters.text.forms import fold
from stfilters.text.nicknames import Nickname, NicknameFinder

_NEVER = ""
_LABELS = {"always": "LOCATION", "never": _NEVER, **{label.lower(): label for label in SPATIAL_LABELS}}
_VERDICT = rf"(?P<verdict>{'|'.join(_LABELS)})(?: an? place)?"
_HEADING = re.compile(rf"[#\[\s]*{_VERDICT}[\]:,;\s]*", re.IGNORECASE)
_ENTRIES = (
    re.compile(rf'"?{_VERDICT}"?\s*[\t:,;]\s*(?P<name>.+)', re.IGNORECASE),
    re.compile(rf'(?P<name>.+?)\s*[\t,;]\s*"?{_VERDICT}"?', re.IGNORECASE),
    re.compile(r"(?P<verdict>[-+!])(?P<name>\S.*)"),
)
_SIGNS = {"+": "always", "-": "never", "!": "never"}
_WORD = re.compile(r"\w+")


class NameList:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        by_label: dict[str, list[Nickname]] = defaultdict(list)
        self._labels: dict[str, str] = {}
        for number, name, label in _entries(path, encoding):
            if self._labels.setdefault(_key(name), label) != label:
                raise StfiltersError(f"{path}: line {number}: {name!r} has another verdict above; keep one of the two")
            by_label[label].append(Nickname("", "", "name", name))
        self._finders = {label: NicknameFinder(names, label) for label, names in by_label.items() if label != _NEVER}

    def applied(self, record: Record, spans: list[Span]) -> list[Span]:
        """The record's spatial `spans`, less those that are never a place, and with those that always are."""
        kept = [span for span in spans if self._labels.get(_key(span["text"])) != _NEVER]
        for finder in self._finders.values():
            finder.add(record, kept)
        return kept


def _key(name: str) -> str:
    return "".join(_WORD.findall(fold(name)))


def _entries(path: Path, encoding: str | None) -> list[tuple[int, str, str]]:
    """Each name, with its line and its label."""
    try:
        lines = path.read_text(encoding or "utf-8-sig").splitlines()
    except OSError as error:
        raise StfiltersError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise StfiltersError(
            f"{path} is not in {encoding or 'UTF-8'}; name its encoding with --names-encoding"
        ) from error
    entries, usual = [], "always"
    for number, line in enumerate((line.strip().rstrip(",;\t") for line in lines), 1):
        if heading := _HEADING.fullmatch(line):
            usual = heading["verdict"]
        elif _WORD.search(line) and not line.startswith(("# ", "##")):
            found = next(filter(None, (entry.fullmatch(line) for entry in _ENTRIES)), None)
            name, verdict = (found["name"], found["verdict"]) if found else (line, usual)
            label = _LABELS[_SIGNS.get(verdict, verdict.lower())]
            entries.append((number, name.removeprefix("- ").strip('"# '), label))
    return entries
