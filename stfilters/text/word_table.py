"""Large tables of words that open without being parsed: word numbers, word classes, and sets of Brown clusters."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import repeat
from pathlib import Path

import marisa_trie
import numpy as np

from stfilters import archive, packs
from stfilters.arrays import Array
from stfilters.text.word_types import WordTypes

# Of a cluster set's file.
KIND = "clusters"
VERSION = 1


class WordTrie:
    """Numbers a set of strings from 0, in a memory-mappable trie."""

    def __init__(self, data: Array) -> None:
        self.data = data
        self._trie = marisa_trie.Trie().map(data.data)
        self.get = self._trie.get
        self.prefixes = self._trie.prefixes  # The words that a string starts with.

    @classmethod
    def build(cls, words: Iterable[str]) -> "WordTrie":
        return cls(np.frombuffer(marisa_trie.Trie(sorted(set(words))).tobytes(), np.uint8))

    def __len__(self) -> int:
        return len(self._trie)

    def items(self) -> Iterator[tuple[str, int]]:
        yield from self._trie.iteritems()

    def starts_a_word(self, start: str) -> bool:
        return next(self._trie.iterkeys(start), None) is not None

    def numbers(self, words: Iterable[str]) -> Array:
        """Each word's number, or -1."""
        return np.fromiter(map(self.get, words, repeat(-1)), np.intp)


class WordTable:
    """A read-only map from many words to a few short values, such as cluster paths or word classes."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = dict(arrays)
        self.words = WordTrie(arrays["words"])
        self._codes = arrays["codes"]
        self.values: list[str] = arrays["values"].tobytes().decode().split("\n")

    @classmethod
    def build(cls, entries: Mapping[str, str]) -> "WordTable":
        """Values may not hold line breaks."""
        words = WordTrie.build(entries)
        values = sorted(set(entries.values()))
        code = {value: number for number, value in enumerate(values)}
        codes = np.zeros(len(words), np.min_scalar_type(len(values)))
        codes[words.numbers(entries)] = [code[value] for value in entries.values()]
        return cls({"words": words.data, "codes": codes, "values": np.frombuffer("\n".join(values).encode(), np.uint8)})

    def __len__(self) -> int:
        return len(self.words)

    def get(self, word: str) -> str | None:
        number = self.words.get(word)
        return None if number is None else self.values[self._codes.item(number)]

    def codes(self, words: Iterable[str]) -> Array:
        """The position of each word's value in `values`, or -1."""
        codes = self.words.numbers(words)
        listed = codes >= 0
        codes[listed] = self._codes[codes[listed]]
        return codes

    def items(self) -> Iterator[tuple[str, str]]:
        return ((word, self.values[self._codes.item(number)]) for word, number in self.words.items())


@dataclass(frozen=True)
class ClusterSet:
    """Brown clusters. `name` ends in a digest of the content, so two sets of one name are equal, and share look-ups."""

    name: str
    table: WordTable = field(compare=False)

    @classmethod
    def build(cls, prefix: str, paths: Mapping[str, str]) -> "ClusterSet":
        digest = hashlib.sha256(repr(sorted(paths.items())).encode()).hexdigest()[:8]
        return cls(f"{prefix}-{len(set(paths.values()))}-{digest}", WordTable.build(paths))

    @classmethod
    def load(cls, path: Path) -> "ClusterSet":
        meta, arrays = archive.read(path, KIND, VERSION)
        return cls(meta["name"], WordTable(arrays))

    def save(self, path: Path) -> None:
        archive.write(path, KIND, VERSION, {"name": self.name}, self.table.arrays)

    def paths(self, types: WordTypes) -> Array:
        """The path of each word as written, or else of its normal form, or else None."""
        codes, normals = self.table.codes(types.words), types.normals
        others = [at for at in (codes < 0).nonzero()[0].tolist() if normals[at] != types.words[at]]
        codes[others] = self.table.codes(map(normals.__getitem__, others))
        paths: Array = self._paths_by_code[codes]
        return paths

    @cached_property
    def _paths_by_code(self) -> Array:
        return np.array([*self.table.values, None], object)


@cache
def shipped_clusters(lang: str) -> ClusterSet | None:
    path = packs.shipped_model(lang, "clusters")
    return ClusterSet.load(path) if path else None
