"""Word types, numbered as they are first seen, so that what depends on a word alone is worked out once.

All stages share one table for each language, and with it the cost of each new word. A stage keeps what it has worked
out in a column of that table. `padded_tokens` gives a batch's tokens as one array of those numbers, padded so that a
window around a token is a slice.
"""

import mmap
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain, repeat
from threading import RLock
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np

from stfilters import packs
from stfilters.arrays import Array, spread
from stfilters.errors import BadRecord
from stfilters.records import Record, per_batch
from stfilters.text.forms import placeholder, placeholder_normal

_EDGE = "<edge>"  # the word before a post's first token and after its last
PADDING = 2  # edges between two posts

MOST_TYPES = 120_000  # in the tables of all languages together
_SELECTIONS = 6

# Between a `placeholder` and the cluster path that its record gives it. Together they are a type of their own.
WITH_PATH = "\ud801"
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")  # No trie can be asked for one.

# Works out one value for each of some types.
Compute = Callable[["WordTypes"], Array]


def look_up(numbers: dict[str, int], words: Sequence[str]) -> Array:
    """Each word's number, or -1."""
    return np.fromiter(map(numbers.get, words, repeat(-1)), np.intp, len(words))


class _TypeColumn(NamedTuple):
    is_known: Array
    values: Array


class TypeTable:
    """The number of each token's type, and columns of values by that number. A type is a token's `placeholder`."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.given_paths: dict[int, str] = {}
        self._numbers: dict[str, int] = {}
        self._columns: WeakKeyDictionary[object, _TypeColumn] = WeakKeyDictionary()
        self._selections: dict[bytes, WordTypes] = {}
        self._lock = RLock()

    def numbers(self, posts: Sequence[Sequence[str]]) -> Array:
        """The number of each token's type, for all posts in one array. New types are added."""
        tokens = [*chain.from_iterable(posts)]
        with self._lock:
            numbers = look_up(self._numbers, tokens)
            if len(unknown := (numbers < 0).nonzero()[0]):
                numbers[unknown] = self._number_unknown([*map(tokens.__getitem__, unknown.tolist())])
            return numbers

    def _number_unknown(self, tokens: list[str]) -> list[int]:
        """Only types are kept, so that a stream's endless links and handles take no room."""
        forms = {token: token if WITH_PATH in token else placeholder(token) for token in dict.fromkeys(tokens)}
        numbers = self._numbers
        new = sorted({form for form in forms.values() if form not in numbers})  # Tries answer sooner in this order.
        if _HALF_A_PAIR.search("".join(new).replace(WITH_PATH, "")):
            raise BadRecord("a token holds half a surrogate pair; replace it with U+FFFD, as the filters do")
        for word in new:
            numbers[word] = len(self.words)
            if WITH_PATH in word:
                word, _, self.given_paths[len(self.words)] = word.partition(WITH_PATH)
            self.words.append(word or " ")
        return [numbers[forms[token]] for token in tokens]

    def values(self, owner: object, compute: Compute, numbers: Array) -> Array:
        """The value of each of these types in `owner`'s column. `compute` is asked for those that it lacks."""
        with self._lock:
            column = self._columns.get(owner)
            if column is not None and len(column.is_known) < len(self.words):
                column = self._columns[owner] = _TypeColumn(*map(self._lengthened, column))
            missing = numbers if column is None else numbers[~column.is_known[numbers]]
            if column is None or len(missing):
                types = self._select(missing)
                values = compute(types)
                if column is None:
                    column = self._columns[owner] = _TypeColumn(*map(self._lengthened, (np.zeros(0, bool), values[:0])))
                column.values.put(types.numbers, values)
                column.is_known[types.numbers] = True
            return column.values.take(numbers)

    def _select(self, numbers: Array) -> "WordTypes":
        """Each of these types once. One column after another lacks the same ones, so the last few answers are kept."""
        if (types := self._selections.get(key := numbers.tobytes())) is None:
            if len(self._selections) > _SELECTIONS:
                self._selections.clear()
            types = WordTypes(proxy(self), sorted(set(numbers.tolist())))  # A cycle would delay freeing.
            self._selections[key] = self._selections[types.numbers.tobytes()] = types
        return types

    def _lengthened(self, array: Array) -> Array:
        """With room for a full table. Of a mapping, only the pages in use cost memory, and all are given back."""
        length = len(self.words) + MOST_TYPES
        if array.dtype.hasobject:
            longer = np.empty(length, object)
        else:
            longer = np.frombuffer(mmap.mmap(-1, length * array.itemsize, access=mmap.ACCESS_COPY), array.dtype)
        longer[: len(array)] = array
        return longer


class WordTypes:
    """Some of a table's types, in the forms that look-ups start from."""

    def __init__(self, table: TypeTable, numbers: list[int]) -> None:
        self._table = table
        self.numbers = np.array(numbers, np.intp)
        self.words = list(map(table.words.__getitem__, numbers))

    @cached_property
    def normals(self) -> list[str]:
        return list(map(placeholder_normal, self.words))

    def given_paths(self, otherwise: Iterable[str | None]) -> list[str | None]:
        """The cluster path that came with each word, if one did."""
        return list(map(self._table.given_paths.get, self.numbers.tolist(), otherwise))

    def shared(self, compute: Compute, owner: object = None) -> Array:
        """`compute`'s values, from a column that all who ask share. The function owns it, unless `owner` does."""
        return self._table.values(owner or compute, compute, self.numbers)


_TABLES: dict[str | None, TypeTable] = {}


def _table_for(lang: str | None) -> TypeTable:
    """Any table would do for any post, but the language's own knows most. When room runs out, the fullest goes."""
    sizes = {name: len(table.words) for name, table in list(_TABLES.items())}
    if sum(sizes.values()) > MOST_TYPES:
        _TABLES.pop(max(sizes, key=sizes.__getitem__), None)
    name = lang if lang in packs.languages() else None
    return _TABLES.get(name) or _TABLES.setdefault(name, TypeTable())


class PaddedTokens(NamedTuple):
    """`types` holds: edge, edge, first post, edge, edge, second post, ... edge, edge."""

    table: TypeTable
    types: Array
    starts: Array  # of each post
    lengths: Array

    def values(self, owner: object, compute: Compute) -> Array:
        """Each token's value in `owner`'s column."""
        return self.table.values(owner, compute, self.types)

    def cut(self, posts: Array, firsts: Array, stops: Array) -> "PaddedTokens":
        """The same for tokens `firsts` to `stops` of these `posts`, each stretch as if it were a post."""
        lengths = stops - firsts
        starts = _padded_starts(lengths)
        part, positions = spread(starts, starts + lengths)
        types = self.types[:1].repeat(len(part) + PADDING * (len(lengths) + 1))
        types[positions] = self.types[positions + (self.starts[posts] + firsts - starts)[part]]
        return PaddedTokens(self.table, types, starts, lengths)


@per_batch
def padded_tokens(records: Sequence[Record]) -> PaddedTokens:
    """The records' tokens, numbered. Stages that read one `Batch` get the same arrays: do not change them."""
    table = _table_for(records[0].get("lang") if records else None)
    parts = [[_EDGE] * PADDING] * (2 * len(records) + 1)
    parts[1::2] = posts = [record["tokens"] for record in records]
    lengths = np.fromiter(map(len, posts), np.intp, len(posts))
    return PaddedTokens(table, table.numbers(parts), _padded_starts(lengths), lengths)


def _padded_starts(lengths: Array) -> Array:
    starts: Array = (lengths + PADDING).cumsum() - lengths
    return starts
