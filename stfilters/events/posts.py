"""A post cut down to what extraction needs, and a store that keeps any number of them by event."""

import pickle
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from stfilters.errors import StfiltersError

_HELD_IN_MEMORY = 50_000


class Site(NamedTuple):
    """A grounded place. `country` is an ISO code."""

    name: str
    kind: str
    lat: float
    lon: float
    country: str | None
    admin1: str | None


class Mention(NamedTuple):
    """Tokens `start` to `end` state a value, which by its type and size could fill any of `slots`.

    `cue` is the slot that the words around it point to, and `vetoed` are those that they rule out.
    """

    start: int
    end: int
    kind: str
    value: Any
    slots: tuple[str, ...]
    cue: str | None
    vetoed: tuple[str, ...]


class Post(NamedTuple):
    """`words` are the tokens as the CRF sees them, with no digit but 0 and no link or handle."""

    id: str
    created_at: str | None
    words: tuple[str, ...]
    mentions: list[Mention]


class PostStore:
    """Posts by event id. All but the latest wait in a nameless temporary file, so memory stays flat."""

    def __init__(self) -> None:
        self._held: dict[str, list[Post]] = defaultdict(list)
        self._count = 0
        self._offsets: dict[str, list[int]] = defaultdict(list)
        self._file: IO[bytes] | None = None

    def add(self, event_id: str, post: Post) -> None:
        self._held[event_id].append(post)
        self._count += 1
        if self._count == _HELD_IN_MEMORY:
            self._spill()

    def event_ids(self) -> list[str]:
        return sorted(self._held.keys() | self._offsets.keys())

    def posts(self, event_id: str) -> Iterator[Post]:
        if self._file:
            for offset in self._offsets.get(event_id, ()):
                self._file.seek(offset)
                yield from pickle.load(self._file)
        yield from self._held.get(event_id, ())

    def _spill(self) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.seek(0, 2)
            for event_id, posts in self._held.items():
                self._offsets[event_id].append(self._file.tell())
                pickle.dump(posts, self._file)
            self._file.flush()
        except OSError as error:
            cure = "point TMPDIR to a folder with free space"
            raise StfiltersError(f"cannot keep the posts in a temporary file: {error.strerror}; {cure}") from error
        self._held.clear()
        self._count = 0
