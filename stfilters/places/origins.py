"""Where a post comes from, by what is not in its text: its point, its platform's place and its author's profile."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from stfilters.places.fields import Fields
from stfilters.places.matches import Form
from stfilters.places.platform_places import PlatformPlace, find_row
from stfilters.places.points import resolve_points
from stfilters.places.posts import Hints
from stfilters.places.resolver import Resolver
from stfilters.places.spelling import TOO_LONG, name_key
from stfilters.places.wording import wording
from stfilters.records import Record

_CACHE_SIZE = 15_000
# People write anything in a profile, so a name there has to be a sure and well-known one, or come with its region.
_PROFILE_CONFIDENCE = 0.6


class Origin(NamedTuple):
    source: str
    row: int  # -1 for a point on the open sea
    own: Fields  # the fields in which it differs from that row's place


class Origins:
    def __init__(self, resolver: Resolver, bias: Hints) -> None:
        self._resolver, self._bias = resolver, bias
        self._profiles: dict[tuple[str, str], int] = {}
        self._platform_row = lru_cache(_CACHE_SIZE)(partial(find_row, resolver))

    def attached(self, records: list[Record]) -> list[Origin | None]:
        """What each record's GPS point says or, if it has none, its platform's place."""
        origins = [None if record.get("geo") else self._platform(record) for record in records]
        if tagged := [(at, record["geo"]) for at, record in enumerate(records) if record.get("geo")]:
            lats, lons = np.array([(geo["lat"], geo["lon"]) for _, geo in tagged], float).T
            for (at, geo), spot in zip(tagged, resolve_points(self._resolver.gazetteer, lats, lons), strict=True):
                origins[at] = Origin("gps", spot.row, {"lat": geo["lat"], "lon": geo["lon"], "nuts": spot.nuts})
        return origins

    def _platform(self, record: Record) -> Origin | None:
        fields = record.get("platform_place")
        row = self._platform_row(PlatformPlace.from_fields(fields), record["lang"]) if fields else -1
        return Origin("platform", row, {}) if row >= 0 else None

    def profiles(self, records: list[Record]) -> list[int]:
        """The row of the place in each record's profile, or -1."""
        if len(self._profiles) > _CACHE_SIZE:
            self._profiles.clear()
        keys = [((record.get("profile_location") or "")[:TOO_LONG], record["lang"]) for record in records]
        new = list({key: None for key in keys if key not in self._profiles})
        posts = [self._resolver.alone(text, lang, self._bias) for text, lang in new]
        every_language = wording(None)  # A profile is often in another language than the post.
        for (text, lang), (row, form, confidence, _) in zip(new, self._resolver.choose(posts), strict=True):
            is_clear = form == Form.QUALIFIED or self._resolver.matcher.index.is_prominent(row)
            is_joke = (key := name_key(text)) in every_language.nowhere or key in every_language.fanciful
            self._profiles[text, lang] = row if confidence >= _PROFILE_CONFIDENCE and is_clear and not is_joke else -1
        return [self._profiles[key] for key in keys]
