"""Remembering what has been worked out for a token."""

from collections.abc import Callable
from typing import Generic, TypeVar

from stfilters.text.forms import LONGEST_WORD, URL, USER

CACHED = 100_000

T = TypeVar("T")


class ByToken(dict[str, T], Generic[T]):
    """A bounded cache of a function of a token. Links and handles, which seldom recur, share one entry each."""

    def __init__(self, function: Callable[[str], T], size: int = CACHED) -> None:
        self._function, self._size = function, size

    def __missing__(self, token: str) -> T:
        if token.startswith(("http:", "https:", "@")) and len(token) > 1:
            return self[USER if token[0] == "@" else URL]
        if len(token) > LONGEST_WORD:  # It would hold memory, and hardly come again.
            return self._function(token)
        if len(self) == self._size:
            self.clear()
        result = self[token] = self._function(token)
        return result
