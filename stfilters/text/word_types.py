"""Word types, numbered as they are first seen, so that what depends on a word alone is worked out once.

All stages share one table for each language, and with it the cost of each new word.
"""

import mmap
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain, compress
from operator import eq
from threading import RLock
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np

from stfilters import packs
from stfilters.archive import Array
from stfilters.records import Record, notes_on
from stfilters.text.forms import placeholder, placeholder_normal
from stfilters.text.key_index import ABSENT, KeyIndex, hashes

# The room that the tables of all languages have together.
MOST_TYPES = 120_000

EDGE = "<edge>"  # the word before a post's first token and after its last
PADDING = 2  # edges between two posts

# A token, or a token with the cluster path that its record gives it.
Key = str | tuple[str, str | None]
# Works out one value for each of some types.
Compute = Callable[["WordTypes"], Array]


class _Column(NamedTuple):
    is_known: Array
    values: Array


class TypeTable:
    """The number of each token's type, and columns of values by that number. All links are one type, as are handles."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.given_paths: dict[int, str | None] = {}
        self._index = KeyIndex()
        self._columns: WeakKeyDictionary[object, _Column] = WeakKeyDictionary()
        self._latest = WordTypes(self, np.zeros(0, np.intp))
        self._lock = RLock()

    def numbers(self, tokens: list[Key]) -> Array:
        """The number of each token's type. New types are added."""
        with self._lock:
            keys = hashes(tokens)
            numbers = self._index.find(keys)
            if len(unknown := (numbers == ABSENT).nonzero()[0]):
                keys, firsts, repeats = np.unique(keys[unknown], return_index=True, return_inverse=True)
                new = list(map(tokens.__getitem__, unknown[firsts].tolist()))
                numbers[unknown] = self._add(new, keys)[repeats]
            return numbers

    def _add(self, tokens: list[Key], keys: Array) -> Array:
        """A token is a new type if it is its own `placeholder`, and else belongs to that one's type."""
        forms = [token if isinstance(token, tuple) else placeholder(token) for token in tokens]
        is_type = np.fromiter(map(eq, forms, tokens), bool, len(tokens))
        numbers: Array = is_type.cumsum() + (len(self.words) - 1)
        for word in compress(tokens, is_type.tolist()):
            if isinstance(word, tuple):
                word, self.given_paths[len(self.words)] = word
            self.words.append(word or " ")
        self._index.add(keys[is_type], numbers[is_type])
        if not is_type.all():
            numbers[~is_type] = self.numbers([*compress(forms, (~is_type).tolist())])
        return numbers

    def values(self, owner: object, compute: Compute, numbers: Array) -> Array:
        """The value of each of these types in `owner`'s column. `compute` is asked for those that it lacks."""
        with self._lock:
            column = self._columns.get(owner)
            if column is not None and len(column.is_known) < len(self.words):
                column = self._columns[owner] = _Column(*map(self._lengthened, column))
            missing = numbers if column is None else numbers[~column.is_known[numbers]]
            if column is None or len(missing):
                types = self._select(missing)
                values = compute(types)
                if column is None:
                    column = self._columns[owner] = _Column(*map(self._lengthened, (np.zeros(0, bool), values[:0])))
                column.values[types.numbers], column.is_known[types.numbers] = values, True
            return column.values.take(numbers)

    def _select(self, numbers: Array) -> "WordTypes":
        """Each of these types once. One column after another mostly lacks the same ones."""
        ordered = np.sort(numbers)
        distinct = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
        if not np.array_equal(distinct, self._latest.numbers):
            self._latest = WordTypes(self, distinct)
        return self._latest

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

    def __init__(self, table: TypeTable, numbers: Array) -> None:
        self._table, self.numbers = proxy(table), numbers  # Without a cycle, a table that is dropped is freed at once.
        self.words = list(map(table.words.__getitem__, numbers.tolist()))

    @cached_property
    def normals(self) -> list[str]:
        return list(map(placeholder_normal, self.words))

    def given_paths(self, otherwise: Iterable[str | None]) -> list[str | None]:
        """The cluster path that came with each word, if one did."""
        return list(map(self._table.given_paths.get, self.numbers.tolist(), otherwise))

    def shared(self, compute: Compute, owner: object = None) -> Array:
        """`compute`'s values, from a column that all who ask share. The function owns it, unless `owner` does."""
        values: Array = self._table.values(owner or compute, compute, self.numbers)
        return values


class Row(NamedTuple):
    """A batch's type numbers, padded: edge, edge, first post, edge, edge, second post, ... edge, edge."""

    table: TypeTable
    types: Array
    starts: Array  # of each post
    lengths: Array

    def values(self, owner: object, compute: Compute) -> Array:
        """Each token's value in `owner`'s column."""
        return self.table.values(owner, compute, self.types)


def row_of(records: Sequence[Record]) -> Row:
    """The records' tokens, numbered. Stages that read one `Cohort` get the same arrays: do not change them."""
    notes: dict[object, Row] = notes_on(records)
    if Row not in notes:
        table = _table_for(records[0].get("lang") if records else None)
        parts = [[EDGE] * PADDING] * (2 * len(records) + 1)
        parts[1::2] = posts = [record["tokens"] for record in records]
        lengths = np.fromiter(map(len, posts), np.intp, len(posts))
        notes[Row] = Row(table, table.numbers([*chain.from_iterable(parts)]), padded_starts(lengths), lengths)
    return notes[Row]


def padded_starts(lengths: Array) -> Array:
    """Where posts of these lengths start in a `Row`."""
    starts: Array = (lengths + PADDING).cumsum() - lengths
    return starts


_TABLES: dict[str | None, TypeTable] = {}


def _table_for(lang: str | None) -> TypeTable:
    """Any table would do for any post, but the language's own knows most. When room runs out, the fullest goes."""
    sizes = {name: len(table.words) for name, table in list(_TABLES.items())}
    if sum(sizes.values()) > MOST_TYPES:
        _TABLES.pop(max(sizes, key=sizes.__getitem__), None)
    name = lang if lang in packs.languages() else None
    return _TABLES.get(name) or _TABLES.setdefault(name, TypeTable())
