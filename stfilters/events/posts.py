"""A post cut down to what extraction needs."""

from dataclasses import dataclass
from datetime import tzinfo
from functools import lru_cache
from typing import Any, NamedTuple

from stfilters.places.geometry import distance_km
from stfilters.temporal.zones import zone_named

# Among a mention's `vetoed`: it is about an event that is long past, forecast or figurative.
ANOTHER_EVENT = "<another event>"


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


@dataclass(slots=True)
class Mention:
    """The record's tokens from `start` to `end` state a value, which by its type and size could fill any of `slots`."""

    start: int
    end: int
    kind: str  # a slot type
    value: Any  # a `Site` for a place, a `moments.Clock` for a time, and text for a date
    slots: tuple[str, ...]
    cue: str | None = None  # the slot that the words around it point to
    vetoed: tuple[str, ...] = ()  # the slots that they rule out
    at: int = 0  # where its first token stands in the post's `words`

    def __reduce__(self) -> tuple[Any, ...]:
        """For the spool: a slotted class is otherwise pickled field by field, by name."""
        return Mention, (self.start, self.end, self.kind, self.value, self.slots, self.cue, self.vetoed, self.at)


class Post(NamedTuple):
    id: str  # as evidence cites it; other posts may have it too
    key: int  # its `post_key`
    time: float | None  # when it was written, in seconds since 1970
    witness: int  # the same for a post and its retweets; 0 if it has no `words`, and so nothing to attest
    signs: tuple[str, ...]  # those of `schema.SIGNS` that it has
    # The tokens in and around the mentions as the CRF sees them, with no digit but 0 and no link or handle.
    words: tuple[str, ...]
    mentions: list[Mention]
    # Where the schema has text slots, which any tokens can fill: all of them, each with the space after it.
    pieces: tuple[str, ...] = ()


@lru_cache(maxsize=50_000)
def distance(one: Site, other: Site) -> float:
    return float(distance_km(one.lat, one.lon, other.lat, other.lon))
