"""Large tables of words that open without being parsed."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat

import marisa_trie
import numpy as np

from stfilters.arrays import Array


class Vocabulary:
    """Numbers a set of strings from 0, in a memory-mappable trie."""

    def __init__(self, data: Array) -> None:
        self.data = data
        self._trie = marisa_trie.Trie().map(data.data)
        self.get = self._trie.get
        self.prefixes = self._trie.prefixes  # The words that a string starts with.

    @classmethod
    def build(cls, words: Iterable[str]) -> "Vocabulary":
        return cls(np.frombuffer(marisa_trie.Trie(sorted(set(words))).tobytes(), np.uint8))

    def __len__(self) -> int:
        return len(self._trie)

    def items(self) -> Iterator[tuple[str, int]]:
        yield from self._trie.iteritems()

    def numbers(self, words: Iterable[str]) -> Array:
        """Each word's number, or -1."""
        return np.fromiter(map(self.get, words, repeat(-1)), np.intp)


class WordTable:
    """A read-only map from many words to a few short values, such as cluster paths or word classes."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = dict(arrays)
        self.words = Vocabulary(arrays["words"])
        self._codes = arrays["codes"]
        self.values: list[str] = arrays["values"].tobytes().decode().split("\n")

    @classmethod
    def build(cls, entries: Mapping[str, str]) -> "WordTable":
        """Values may not hold line breaks."""
        words = Vocabulary.build(entries)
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
