"""Word types, numbered as they are first seen, so that what depends on a word alone is worked out once.

The stages that read every token of a language share one numbering, and with it the cost of each new word.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from threading import Lock
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from stfilters.archive import Array
from stfilters.text.cluster_set import ClusterSet
from stfilters.text.forms import LONGEST_WORD, placeholder

MOST_TYPES = 100_000
MOST_TOKENS = 200_000  # Links and handles are many tokens of few types.
_FAIR_SHARE = 1 / 3  # of the room, which a language may always have

EDGE = "<edge>"  # the word before a post's first token and after its last
PADDING = 2  # edges between two posts

# A token, or a token with the cluster path that its record gives it.
Key = str | tuple[str, str | None]
T = TypeVar("T")


class WordTypes:
    """Distinct tokens, each already a `placeholder`, in the forms that look-ups start from."""

    def __init__(self, keys: Sequence[Key]) -> None:
        self.keys = keys
        self.words = [(key if isinstance(key, str) else key[0]) or " " for key in keys]
        self.normals = [word.lower().lstrip("#") or word for word in self.words]
        self._columns: dict[object, Any] = {}

    def each(self, function: Callable[[str], T]) -> list[T]:
        """The function's value for each word, worked out once for all who ask."""
        if function not in self._columns:
            self._columns[function] = list(map(function, self.words))
        return cast(list[T], self._columns[function])

    def paths(self, clusters: ClusterSet) -> list[str | None]:
        if clusters.name not in self._columns:
            self._columns[clusters.name] = list(map(clusters.path, self.words, self.normals))
        return cast(list[str | None], self._columns[clusters.name])


class Row(NamedTuple):
    """A batch's type numbers, padded: edge, edge, first post, edge, edge, second post, ... edge, edge."""

    types: Array
    starts: Array  # of each post
    lengths: Array


class TypeNumbers(dict[Key, int]):
    """Token -> the number of its type. Links and handles share their placeholder's number."""

    def __init__(self) -> None:
        self.types: list[Key] = []
        self._latest = (0, WordTypes([]))
        self._latest_row: tuple[list[list[str]], Row] | None = None

    def __missing__(self, key: Key) -> int:
        if not isinstance(key, tuple) and (form := placeholder(key)) != key:
            number = self[form]
            if len(key) <= LONGEST_WORD:
                self[key] = number
            return number
        number = self[key] = len(self.types)
        self.types.append(key)
        return number

    def row(self, posts: list[list[str]]) -> Row:
        """The posts' tokens, numbered. Stages that read one batch in turn get the same arrays: do not change them."""
        if self._latest_row is None or self._latest_row[0] != posts:
            parts = [[EDGE] * PADDING] * (2 * len(posts) + 1)
            parts[1::2] = posts
            types = np.fromiter(map(self.__getitem__, chain.from_iterable(parts)), np.int64)
            lengths = np.fromiter(map(len, posts), np.int64, len(posts))
            self._latest_row = list(map(list, posts)), Row(types, np.cumsum(lengths + PADDING) - lengths, lengths)
        return self._latest_row[1]

    def since(self, known: int) -> WordTypes:
        """The types from number `known` on. Stages that keep in step get the same object."""
        start, types = self._latest
        if (start, start + len(types.keys)) != (known, len(self.types)):
            self._latest = known, WordTypes(self.types[known:])
        return self._latest[1]


class Numbering:
    """Holds the current `TypeNumbers`, and starts afresh when it is full. Those in one `group` share the room."""

    def __init__(self, group: list["Numbering"] | None = None) -> None:
        self._group = [] if group is None else group
        self._numbers = TypeNumbers()
        self._lock = Lock()
        self._round = 0
        self._group.append(self)

    def _fill(self) -> float:
        return max(len(self._numbers.types) / MOST_TYPES, len(self._numbers) / MOST_TOKENS)

    @contextmanager
    def use(self) -> Iterator[tuple[int, TypeNumbers]]:
        """For one thread at a time. What was stored by type in another round is void."""
        with self._lock:
            if self._fill() > _FAIR_SHARE and sum(member._fill() for member in self._group) > 1:
                self._numbers = TypeNumbers()
                self._round += 1
            yield self._round, self._numbers


_LANGUAGES: list[Numbering] = []


@cache
def shared_numbering(lang: str) -> Numbering:
    return Numbering(_LANGUAGES)
