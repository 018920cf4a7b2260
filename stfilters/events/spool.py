"""Keeping any number of posts or records until all have been read. All but the latest wait in a temporary file."""

import pickle
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import IO, Generic, TypeVar

from stfilters.errors import StfiltersError

POSTS_IN_MEMORY = 50_000
RECORDS_IN_MEMORY = 10_000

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

    def copying(self, items: Iterable[T]) -> Iterator[T]:
        """Pass the items on, and add each."""
        for item in items:
            self.add(item)
            yield item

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
            self._file.seek(0, 2)
            for key, items in self._held.items():
                # In parts, so that reading one back does not double the memory.
                for start in range(0, len(items), RECORDS_IN_MEMORY):
                    self._offsets[key].append(self._file.tell())
                    pickle.dump(items[start : start + RECORDS_IN_MEMORY], self._file)
            self._file.flush()
        except OSError as error:
            cure = "point TMPDIR to a folder with free space"
            raise StfiltersError(f"cannot keep the posts in a temporary file: {error.strerror}; {cure}") from error
        self._held.clear()
        self._count = 0
