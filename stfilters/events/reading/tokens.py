"""Remembering what has been worked out for a token."""

from collections.abc import Callable
from typing import Generic, TypeVar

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
