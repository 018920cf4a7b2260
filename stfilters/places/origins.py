"""Where a post comes from, by what is not in its text: its point, its platform's place and its author's profile."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from stfilters.places.entries import LEVELS
from stfilters.places.fields import Fields
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.matches import Form
from stfilters.places.matching import Matcher
from stfilters.places.points import resolve_points
from stfilters.places.posts import Hints, Mention, Post
from stfilters.places.ranking import Choice
from stfilters.places.spelling import TOO_LONG, name_key
from stfilters.places.wording import wording
from stfilters.records import Record

_CACHE_SIZE = 30_000
# People write anything in a profile, so a name there has to be a sure and well-known one, or come with its region.
_PROFILE_CONFIDENCE = 0.6
_BOX_MARGIN_DEGREES = 0.2
_TOWN_BOX_DEGREES = 1.0
_PLATFORM_KINDS = {"admin": LEVELS[1:], "city": ("city", "district", "admin2"), "neighborhood": ("district", "city")}


class Origin(NamedTuple):
    source: str
    row: int  # -1 for a point on the open sea
    own: Fields  # the fields in which it differs from that row's place


class Origins:
    def __init__(self, gazetteer: Gazetteer, matcher: Matcher, choose: Callable[[list[Post]], list[Choice]]) -> None:
        self._gazetteer, self._matcher, self._choose = gazetteer, matcher, choose
        self._profiles: dict[tuple[str, str], int] = {}
        self._platform_row = lru_cache(_CACHE_SIZE)(self._find_platform_row)

    def attached(self, records: list[Record]) -> list[Origin | None]:
        """What each record's GPS point says or, if it has none, its platform's place."""
        origins = [None if record.get("geo") else self._platform(record) for record in records]
        if tagged := [(at, record["geo"]) for at, record in enumerate(records) if record.get("geo")]:
            lats, lons = np.array([(geo["lat"], geo["lon"]) for _, geo in tagged], float).T
            for (at, geo), spot in zip(tagged, resolve_points(self._gazetteer, lats, lons), strict=True):
                origins[at] = Origin("gps", spot.row, {"lat": geo["lat"], "lon": geo["lon"], "nuts": spot.nuts})
        return origins

    def profiles(self, records: list[Record], hints: Hints) -> list[int]:
        """The row of the place in each record's profile, or -1."""
        if len(self._profiles) > _CACHE_SIZE:
            self._profiles.clear()
        keys = [(_text(record.get("profile_location")), record["lang"]) for record in records]
        if new := list({key: None for key in keys if key not in self._profiles}):
            posts = [Post(lang, [Mention(self._profile_candidates(text, lang))], [0], hints) for text, lang in new]
            for key, (row, form, confidence) in zip(new, self._choose(posts), strict=True):
                sure = confidence >= _PROFILE_CONFIDENCE and (
                    form == Form.QUALIFIED or self._matcher.index.is_prominent(row)
                )
                self._profiles[key] = row if sure else -1
        return [self._profiles[key] for key in keys]

    def _profile_candidates(self, text: str, lang: str) -> bytes:
        # A profile is often in another language than the post.
        return b"" if name_key(text) in wording(None).nowhere else self._matcher.candidates(text, lang, False)

    def _platform(self, record: Record) -> Origin | None:
        if not (place := record.get("platform_place")):
            return None
        name, kind, country = (_text(place.get(field)) for field in ("name", "kind", "country"))
        box = _box(place.get("bbox")) or _box([place.get("lon"), place.get("lat")] * 2)
        row = self._platform_row(name, kind, country.upper(), box, record["lang"])
        return Origin("platform", row, {}) if row >= 0 else None

    def _find_platform_row(self, name: str, kind: str, country: str, box: tuple[float, ...], lang: str) -> int:
        """The place of that name within the box; failing that the town at a small box, or else the country."""
        if kind not in ("country", "poi"):
            # A box settles which namesake is meant, so that the region after the comma need not be understood.
            matches = self._matcher.matches(name.partition(",")[0] if box else name, lang)
            fitting = [
                (how[0] >= Form.PART, -place.population, place.row)
                for place, how in zip(map(self._gazetteer.place, matches), matches.values(), strict=True)
                if place.kind in _PLATFORM_KINDS.get(kind, (place.kind,))
                and country in ("", place.country)
                and (not box or _holds(box, place.lat, place.lon))
            ]
            if fitting and (box or len(fitting) == 1):
                return min(fitting)[-1]
        if box and kind != "country" and max(box[2] - box[0], box[3] - box[1]) <= _TOWN_BOX_DEGREES:
            lon, lat = np.reshape(box, (2, 2, 1)).mean(0)
            row = resolve_points(self._gazetteer, lat, lon)[0].row
            if row >= 0 and country in ("", self._gazetteer.place(row).country):
                return row
        return int(self._gazetteer.meta["countries"].get(country, -1))


def _text(value: Any) -> str:
    return value[:TOO_LONG] if isinstance(value, str) else ""


def _box(values: Any) -> tuple[float, ...]:
    """West, south, east and north, or nothing if the values are not that."""
    if isinstance(values, list) and len(values) == 4 and all(type(value) in (int, float) for value in values):
        west, south, east, north = values
        if -180 <= west <= east <= 180 and -90 <= south <= north <= 90:
            return west, south, east, north
    return ()


def _holds(box: tuple[float, ...], lat: float, lon: float) -> bool:
    west, south, east, north = box
    return max(west - lon, lon - east, south - lat, lat - north) <= _BOX_MARGIN_DEGREES
