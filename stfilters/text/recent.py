"""What a stage has found in the texts that it saw lately, so that a retweet or a copy costs a look-up."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import itemgetter
from typing import Any, Generic, TypeVar

from stfilters.records import Batch, Record, Span, per_batch

T = TypeVar("T")
Keys = Callable[[Sequence[Record]], Sequence[Hashable]]

# Of the texts whose results are kept: some 6,000 tweets, for which all stages together hold about 25 MB.
MOST_CHARACTERS = 1_000_000
_OF_AN_ENTRY = 50  # characters, for what it takes beside its text
_MOST_SEEN = 16_000  # texts
# With fewer repeats, keeping every result costs more than it saves. Measured on English tweets.
_LEAST_SHARE = 0.1

_text = itemgetter("text")


def by_text(records: Sequence[Record]) -> list[Hashable]:
    return [(record.get("lang"), record["text"]) for record in records]


@per_batch
def by_tokens(records: Sequence[Record]) -> list[Hashable]:
    """A user may have cut the same text in another way."""
    return [(record["lang"], record["text"], *record["tokens"], *record["offsets"]) for record in records]


def copied(spans: list[Span]) -> list[Span]:
    return [*map(dict.copy, spans)]


class Recent(Generic[T]):
    """Results by `keys`, which must hold all that a result depends on. Each record gets a `copy`, and may change it.

    >>> lengths = Recent(by_text, int)
    >>> list(lengths.results([{"text": "Flood"}, {"text": "Flood"}], lambda new: [len(r["text"]) for r in new]))
    [5, 5]
    """

    def __init__(self, keys: Keys, copy: Callable[[T], T]) -> None:
        self._keys, self._copy = keys, copy
        self._seen: set[int] = set()  # The hashes of texts. They only tell whether it pays to keep results.
        self._results: dict[Hashable, T] = {}
        self._characters = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another process, as Spark makes, starts empty."""
        return Recent, (self._keys, self._copy)

    def results(self, records: Sequence[Record], find: Callable[[Sequence[Record]], Iterable[T]]) -> Iterable[T]:
        """What `find(records)` gives. Where texts recur, it is given only the first record of each new one."""
        if not self._has_repeats(records):
            return find(records)
        if self._characters > MOST_CHARACTERS:
            self._results, self._characters = {}, 0
        results, keys = self._results, self._keys(records)
        new: dict[Hashable, int] = {}
        for at, key in enumerate(keys):
            if key not in results:
                new.setdefault(key, at)
        if new:
            part = (records if isinstance(records, Batch) else Batch(records)).part(tuple(new.values()))
            self._characters += sum(map(len, map(_text, part))) + _OF_AN_ENTRY * len(part)
            results.update(zip(new, find(part), strict=True))
        return map(self._copy, map(results.__getitem__, keys))

    def _has_repeats(self, records: Sequence[Record]) -> bool:
        if len(self._seen) > _MOST_SEEN:
            self._seen = set()
        seen, before = self._seen, len(self._seen)
        seen.update(map(hash, map(_text, records)))
        return len(seen) - before < (1 - _LEAST_SHARE) * len(records)
