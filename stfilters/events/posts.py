"""A post cut down to what extraction needs."""

import re
from collections.abc import Callable
from datetime import tzinfo
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from stfilters.places.geodesy import distance_km
from stfilters.temporal.zones import zone_named
from stfilters.text.forms import URL, USER

CACHED = 100_000
# Among a mention's `vetoed`: it is about an event that is long past, forecast or figurative.
ANOTHER_EVENT = "<another event>"

_LINK = re.compile(r"https?:\S*")
_CREDIT = re.compile(r" (?:\S{1,4} )?@\w+\W?$")  # "via @name"
# Short enough to survive in a retweet that was cut off at 140 characters.
_WITNESS_LENGTH = 90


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


class Site(NamedTuple):
    """A grounded place. `kind` is "country", "region" or "city", and `country` an ISO code."""

    name: str
    kind: str
    lat: float
    lon: float
    country: str | None
    admin1: str | None
    timezone: str | None

    @property
    def zone(self) -> tzinfo | None:
        return zone_named(self.timezone) if self.timezone else None


class Mention(NamedTuple):
    """Tokens `start` to `end` state a value, which by its type and size could fill any of `slots`.

    `cue` is the slot that the words around it point to, and `vetoed` are those that they rule out.
    Its first token stands at `at` in the post's `words`.
    """

    start: int
    end: int
    kind: str
    value: Any
    slots: tuple[str, ...]
    cue: str | None
    vetoed: tuple[str, ...]
    at: int


class Post(NamedTuple):
    id: str
    time: float | None  # when it was written, in seconds since 1970
    witness: int  # the same for a post and its retweets
    signs: tuple[str, ...]  # those of `schema.SIGNS` that it has
    # The tokens in and around the mentions as the CRF sees them, with no digit but 0 and no link or handle.
    words: tuple[str, ...]
    mentions: list[Mention]
    # Where the schema has text slots, which any tokens can fill: all of them, each with the space after it.
    pieces: tuple[str, ...] = ()


@lru_cache(maxsize=50_000)
def distance(one: Site, other: Site) -> float:
    return float(distance_km(one.lat, one.lon, other.lat, other.lon))


def quoted(text: str) -> str | None:
    """What follows the last "RT @name:", if there is one."""
    _, mark, rest = text.rpartition("RT @")
    return rest.partition(" ")[2].lstrip(": ") if mark else None


def witness_of(text: str) -> int:
    wording = (_LINK.sub("", text) if "http" in text else text).strip()
    if 0 < wording.rfind("@") < _WITNESS_LENGTH + 6:
        wording = _CREDIT.sub("", wording)
    return hash(wording[:_WITNESS_LENGTH].rstrip())
