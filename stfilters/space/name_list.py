"""A user's list of names that are always a place, and of names that never are. docs/tag-space.md gives its form."""

import csv
import re
from collections import defaultdict
from pathlib import Path

from stfilters.cells import bare
from stfilters.errors import StfiltersError
from stfilters.records import SPATIAL_LABELS, Record, Span
from stfilters.text.headings import other_headings
from stfilters.text.nicknames import Nickname, NicknameFinder, as_hashtag

_NEVER = ""
_LABELS = {"always": "LOCATION", "never": _NEVER, **{label.lower(): label for label in SPATIAL_LABELS}}
_VERDICT = rf"(?P<verdict>{'|'.join(_LABELS)})(?: an? place)?"
_VERDICT_CELL = re.compile(_VERDICT, re.IGNORECASE)
_HEADING = re.compile(rf'[#\["\s]*{_VERDICT}[\]":,;\s]*', re.IGNORECASE)
_IN_ONE_CELL = (
    re.compile(rf"{_VERDICT}\s*:\s*(?P<name>.+)", re.IGNORECASE),
    # One space is enough only before a word in lower case, so that "Secret Location" is a name.
    re.compile(rf"(?P<name>.+?)(?:\s*:\s*|\s+[-–]\s+|\s\s+|(?-i: (?=always|never))){_VERDICT}", re.IGNORECASE),
)
# Word processors make a dash of the hyphen, and spreadsheets need an apostrophe before it.
_SIGNED = re.compile(r"'?(?P<sign>[-–—−+!])(?P<space>\s*)(?P<name>.+)")
_COMMENT = re.compile(r"(?:^|\s)#(?:[\s#]|$).*|^sep=.*")  # or a spreadsheet's note of its delimiter
_QUOTED = re.compile(r'"[^"]*"')
_COLUMN_BREAK = re.compile(r"[\t;]|,(?! )")  # but not the comma of "Portland, Maine"
_FAILED_FORMULA = "#NAME?"
_WORD = re.compile(r"\w+")


class NameList:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        by_label: dict[str, list[Nickname]] = defaultdict(list)
        self._labels: dict[str, str] = {}
        for number, name, label in _entries(path, encoding):
            if self._labels.setdefault(as_hashtag(name), label) != label:
                raise StfiltersError(f"{path}: line {number}: {name!r} has another verdict above; keep one of the two")
            by_label[label].append(Nickname("", "", "name", name))
        self._finders = {label: NicknameFinder(names, label) for label, names in by_label.items() if label != _NEVER}

    def applied(self, record: Record, spans: list[Span]) -> list[Span]:
        """The record's spatial `spans`, less those that are never a place, and with those that always are."""
        kept = [span for span in spans if self._labels.get(as_hashtag(span["text"])) != _NEVER]
        for finder in self._finders.values():
            finder.add(record, kept)
        return kept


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
    entries: list[tuple[int, str, str]] = []
    usual, column = None, None
    for number, written in enumerate(lines, 1):
        if heading := _HEADING.fullmatch(written):
            usual = heading["verdict"]
        elif _WORD.search(line := _COMMENT.sub("", written).rstrip(",;\t ")):
            try:
                cells = _cells(line)
                may_be_header = column is None and (not entries or _has_columns(line))
                if may_be_header and (column := _name_column(cells)) is not None:
                    continue
                name, verdict = _entry(line, cells, column, usual)
            except (ValueError, csv.Error) as error:
                raise StfiltersError(f"{path}: line {number}: {written.strip()[:60]!r}: {error}") from None
            entries.append((number, " ".join(name.lstrip("#").split()), _LABELS[verdict.lower()]))
    return entries


def _cells(line: str) -> list[str]:
    delimiter = next((sign for sign in "\t;" if sign in _QUOTED.sub("", line.strip())), ",")
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _has_columns(line: str) -> bool:
    return bool(_COLUMN_BREAK.search(_QUOTED.sub("", line.strip())))


def _name_column(cells: list[str]) -> int | None:
    """If the cells are a header."""
    if {"always", "never"}.intersection(map(str.lower, cells)):
        return None
    headings = {bare(heading) for heading in ("name", *other_headings("name"))}
    return next((at for at, cell in enumerate(cells) if bare(cell) in headings), None)


def _entry(line: str, cells: list[str], column: int | None, usual: str | None) -> tuple[str, str]:
    """A line's name and verdict. `column` is that of the names if a header says so, and `usual` a heading's verdict."""
    verdicts = {at: found["verdict"] for at, cell in enumerate(cells) if (found := _VERDICT_CELL.fullmatch(cell))}
    names = [cell for at, cell in enumerate(cells) if cell and at not in verdicts]
    if not _has_columns(line) and (column is None or not verdicts):
        names = [", ".join([cell for cell in cells[: min(verdicts, default=None)] if cell] or names)]
    elif verdicts and column is not None:
        names = cells[column : column + 1]
    if not any(names) or len(verdicts) > 1 or (len(names) > 1 and not verdicts):
        raise ValueError("give each line one name, and always or never beside it; a name with a comma needs quotes")
    return _with_verdict(names[0], next(iter(verdicts.values()), usual))


def _with_verdict(cell: str, given: str | None) -> tuple[str, str]:
    """What the cell itself says comes before the verdict that is `given` beside or above it."""
    if cell == _FAILED_FORMULA:
        raise ValueError("a spreadsheet took this name for a formula; write it again, with never in the next column")
    if found := next(filter(None, (form.fullmatch(cell) for form in _IN_ONE_CELL)), None):
        return found["name"].strip('"'), found["verdict"]
    if not (signed := _SIGNED.fullmatch(cell)):
        return cell, given or "always"
    if signed["sign"] in "+!" or not signed["space"]:
        return signed["name"], "always" if signed["sign"] == "+" else "never"
    if not given:
        raise ValueError("this dash may be a bullet or mean never; remove the space, or put always or never above it")
    return signed["name"], given
