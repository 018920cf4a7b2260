"""Paths files, as Liang's `wcluster` writes them: `path<TAB>word<TAB>count`, one word a line."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

from stfilters import archive
from stfilters.errors import StfiltersError
from stfilters.text.forms import placeholder
from stfilters.text.word_table import ClusterSet

# The separator is whatever follows the path: a tab, or what a spreadsheet put in its place.
_PATH = re.compile(r'"?[01]+"?([\t ,;])')
_HEADING_LINES = 5


class PathEntry(NamedTuple):
    path: str
    word: str
    frequency: int

    def __str__(self) -> str:
        return f"{self.path}\t{self.word}\t{self.frequency}"


def open_clusters(file: Path) -> ClusterSet:
    """A paths file, compressed or not, or a compiled set such as the shipped ones."""
    return ClusterSet.load(file) if archive.is_archive(file) else cluster_set("paths", read_paths(file))


def cluster_set(prefix: str, entries: Iterable[PathEntry]) -> ClusterSet:
    """Words that share a placeholder, as all links do, get the path of the most frequent of them."""
    paths: dict[str, str] = {}
    for entry in sorted(entries, key=lambda entry: -entry.frequency):
        paths.setdefault(placeholder(entry.word), entry.path)
    return ClusterSet.build(prefix, paths)


def read_paths(file: Path) -> list[PathEntry]:
    """The count may be missing. Blank lines and a heading are passed over."""
    entries: list[PathEntry] = []
    for number, line in enumerate(_lines(file), 1):
        if entry := _entry(line):
            entries.append(entry)
        elif line.strip(",;") and (entries or number > _HEADING_LINES or _PATH.match(line)):
            raise StfiltersError(
                f"{file}: line {number}: expected a path of 0s and 1s, a word and a count, with tabs between them, "
                f"but found {line[:60]!r}"
            )
    if not entries:
        raise StfiltersError(f"{file} holds no clusters; each line should be path<TAB>word<TAB>count")
    return entries


def _entry(line: str) -> PathEntry | None:
    if not (start := _PATH.match(line)):
        return None
    separator = start[1]
    # In the standard form, a quotation mark is a word like any other.
    quoted = separator in ",;" or line[0] == '"'
    fields = next(csv.reader([line], delimiter=separator)) if quoted else line.split(separator)
    match [field.strip() for field in fields if field.strip()]:
        case [path, word]:
            return PathEntry(path, word, 0)
        case [path, word, count] if count.isdecimal():
            return PathEntry(path, word, int(count))
    return None


def _lines(file: Path) -> Iterator[str]:
    try:
        with xopen(file, "rt", encoding="utf-8-sig", threads=0) as lines:
            yield from (line.strip("\t \n") for line in lines)
    except UnicodeDecodeError as error:
        raise StfiltersError(f"{file} is not UTF-8 text; save it again in that encoding") from error
    except Exception as error:  # Each decompressor has errors of its own.
        raise StfiltersError(f"cannot read {file}: {error}") from error
