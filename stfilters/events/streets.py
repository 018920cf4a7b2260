"""An incident's street, stop or building, where its posts agree on one."""

from collections.abc import Mapping

import orjson

from stfilters.events.schema import Schema
from stfilters.events.sites import Location
from stfilters.places.geometry import distance_km
from stfilters.records import Record

_FIELDS = ("name", "kind", "feature", "town", "lat", "lon", "radius_km", "osm")
_WIDEST_KM = 100  # A kind of incident with a larger radius, such as a flood, happens in no one street.
_AXES = {"latitude": "lat", "longitude": "lon"}


def street_of(place: Record) -> str:
    """A span's `place` as a key that can be counted and stored; "" unless it is something small in a town."""
    is_small = place.get("kind") in ("street", "facility") and place.get("feature") != "airport"
    if not (is_small and place.get("town") and place.get("exact")):
        return ""
    return orjson.dumps({field: place.get(field) for field in _FIELDS}).decode()


def add_street(template: Record, witnesses: Mapping[str, float], location: Location, schema: Schema) -> Record:
    """Give the template the street that is named more often than all others together, and its point."""
    leading = max(witnesses, key=witnesses.__getitem__, default=None)
    if not leading or 2 * witnesses[leading] <= sum(witnesses.values()) or schema.radius > _WIDEST_KM:
        return template
    street, site = orjson.loads(leading), location.point
    if not site or distance_km(site.lat, site.lon, street["lat"], street["lon"]) > schema.radius:
        return template
    for name, evidence in template["evidence"].items():
        if evidence["derived"] and (axis := _AXES.get(schema.slots[name].derived or "")):
            template["slots"][name], evidence["derived_from"] = street[axis], street["name"]
    return template | {"street": street | {"witnesses": round(witnesses[leading])}}
