"""Between a record's tokens and its text, and remembering what has been worked out for a token."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import Generic, TypeVar

from stfilters.records import Record, Span
from stfilters.text.forms import URL, USER

CACHED = 100_000

T = TypeVar("T")


class ByToken(dict[str, T], Generic[T]):
    """A bounded cache of a function of a token. Links and handles, which seldom recur, share one entry each."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, token: str) -> T:
        if token.startswith(("http:", "https:", "@")) and len(token) > 1:
            return self[USER if token[0] == "@" else URL]
        if len(self) == CACHED:
            self.clear()
        result = self[token] = self._function(token)
        return result


def tokens_under(record: Record, span: Span) -> tuple[int, int]:
    """The first token that the span touches, and the one after its last."""
    offsets = record["offsets"]
    return (bisect_right(offsets, span["start"]) or 1) - 1, bisect_left(offsets, span["end"])


def span_over(record: Record, first: int, stop: int) -> Span:
    """The span, as yet without a label, of the tokens from `first` to before `stop`."""
    offsets = record["offsets"]
    start, end = offsets[first], offsets[stop - 1] + len(record["tokens"][stop - 1])
    return {"start": start, "end": end, "text": record["text"][start:end]}
