"""Finding the place that an author attached to a post, from its name, kind, country and bounding box."""

from typing import Any, NamedTuple

import numpy as np

from stfilters.places.entries import LEVELS
from stfilters.places.matches import TOWNS, Form
from stfilters.places.points import resolve_points
from stfilters.places.resolver import Resolver
from stfilters.places.spelling import TOO_LONG

_BOX_MARGIN_DEGREES = 0.2
_TOWN_BOX_DEGREES = 1.0
# Our kinds that each of Twitter's may be, the likeliest first.
_KINDS = {"admin": LEVELS[1:], "city": (*TOWNS, "admin2"), "neighborhood": TOWNS[::-1]}


class PlatformPlace(NamedTuple):
    name: str
    kind: str
    country: str
    box: tuple[float, ...]  # west, south, east and north, or empty

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "PlatformPlace":
        """A user's own record may hold anything here. What is not as expected counts as not given."""
        name, kind, country = (_text(fields.get(field)) for field in ("name", "kind", "country"))
        box = _box(fields.get("bbox")) or _box([fields.get("lon"), fields.get("lat")] * 2)
        return cls(name, kind, country.upper(), box)

    def holds(self, lat: float, lon: float) -> bool:
        west, south, east, north = self.box
        return max(west - lon, lon - east, south - lat, lat - north) <= _BOX_MARGIN_DEGREES


def find_row(resolver: Resolver, attached: PlatformPlace, lang: str) -> int:
    """The place of that name within the box; failing that the town at a small box, or else the country; or -1."""
    gazetteer, box = resolver.gazetteer, attached.box
    if attached.kind not in ("country", "poi") and (row := _named(resolver, attached, lang)) >= 0:
        return row
    if box and attached.kind != "country" and max(box[2] - box[0], box[3] - box[1]) <= _TOWN_BOX_DEGREES:
        lon, lat = np.reshape(box, (2, 2, 1)).mean(0)
        row = resolve_points(gazetteer, lat, lon)[0].row
        if row >= 0 and attached.country in ("", gazetteer.place(row).country):
            return row
    return int(gazetteer.meta["countries"].get(attached.country, -1))


def _named(resolver: Resolver, attached: PlatformPlace, lang: str) -> int:
    # A box settles which namesake is meant, so that the region after the comma need not be understood.
    matches = resolver.matcher.matches(attached.name.partition(",")[0] if attached.box else attached.name, lang)
    fitting = [
        (matches[place.row][0] >= Form.PART, kinds.index(place.kind), -place.population, place.row)
        for place in map(resolver.gazetteer.place, matches)
        if place.kind in (kinds := _KINDS.get(attached.kind, (place.kind,)))
        and attached.country in ("", place.country)
        and (not attached.box or attached.holds(place.lat, place.lon))
    ]
    return min(fitting)[-1] if fitting and (attached.box or len(fitting) == 1) else -1


def _text(value: Any) -> str:
    return value[:TOO_LONG] if isinstance(value, str) else ""


def _box(values: Any) -> tuple[float, ...]:
    if isinstance(values, list) and len(values) == 4 and all(type(value) in (int, float) for value in values):
        west, south, east, north = values
        if -180 <= west <= east <= 180 and -90 <= south <= north <= 90:
            return west, south, east, north
    return ()
