"""Keeping any number of posts or records until all have been read. All but the latest wait in a temporary file."""

import os
import pickle
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import merge
from typing import IO, Any, Generic, TypeVar

import orjson

from stfilters.errors import no_room
from stfilters.records import Record

POSTS_IN_MEMORY = 30_000
_ITEMS_A_PART = 500
_RECORD_BYTES_IN_MEMORY = 1 << 24

T = TypeVar("T")


class Spool(Generic[T]):
    """Lists of items by key. The file has no name, so only this process can read or write it."""

    def __init__(self, in_memory: int) -> None:
        self._in_memory = in_memory
        self._held: dict[Hashable, list[T]] = defaultdict(list)
        self._count = 0
        self._offsets: dict[Hashable, list[int]] = defaultdict(list)
        self._file: IO[bytes] | None = None

    def add(self, item: T, key: Hashable = None) -> None:
        self._held[key].append(item)
        self._count += 1
        if self._count >= self._in_memory:
            self._spill()

    def items(self, key: Hashable = None) -> Iterator[T]:
        """In the order in which they were added."""
        if self._file:
            for offset in self._offsets.get(key, ()):
                self._file.seek(offset)
                yield from pickle.load(self._file)
        yield from self._held.get(key, ())

    def _spill(self) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.seek(0, os.SEEK_END)
            for key, items in self._held.items():
                # In parts, so that reading one back does not double the memory.
                for start in range(0, len(items), _ITEMS_A_PART):
                    self._offsets[key].append(self._file.tell())
                    pickle.dump(items[start : start + _ITEMS_A_PART], self._file)
            self._file.flush()
        except OSError as error:
            raise no_room("the posts", error.strerror) from error
        self._held.clear()
        self._count = 0


class Sorter(Generic[T]):
    """Sorted runs wait on disk, and are merged."""

    def __init__(self, order: Callable[[T], Any]) -> None:
        self._order = order
        self._runs: Spool[T] = Spool(POSTS_IN_MEMORY)
        self._count = 0
        self._latest: list[T] = []

    def add(self, post: T) -> None:
        self._latest.append(post)
        if len(self._latest) == POSTS_IN_MEMORY:
            for held in sorted(self._latest, key=self._order):
                self._runs.add(held, self._count)
            self._count += 1
            self._latest.clear()

    def __iter__(self) -> Iterator[T]:
        runs = *map(self._runs.items, range(self._count)), sorted(self._latest, key=self._order)
        return iter(merge(*runs, key=self._order))


class RecordSpool:
    """Whole records, in order. As JSON they take a fraction of the memory, and of the time that pickling would."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_RECORD_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, record: Record) -> None:
        try:
            self._file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        except OSError as error:
            raise no_room("the posts", error.strerror) from error

    def copying(self, records: Iterable[Record]) -> Iterator[Record]:
        """Pass the records on, and add each."""
        for record in records:
            self.add(record)
            yield record

    def __iter__(self) -> Iterator[Record]:
        self._file.seek(0)
        yield from map(orjson.loads, self._file)
