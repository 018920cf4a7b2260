"""What the filters found, read from records that a user's script may have changed since."""

from typing import Any

from stfilters.records import Record, is_template

# What tells one place from another, besides its point.
PLACE_FIELDS = ("name", "kind", "admin1", "country", "nuts", "geonames_id")


def part(record: Record, name: str) -> Record:
    """A nested object, which is empty where the field holds none."""
    value = record.get(name)
    return value if type(value) is dict else {}


def items(record: Record, name: str) -> list[Any]:
    value = record.get(name)
    return value if type(value) is list else []


def point(record: Record) -> tuple[float, float] | None:
    """The latitude and longitude of a post's `location`, or those among a template's slots."""
    try:
        if is_template(record):
            lat, lon = float(record["slots"]["latitude"]), float(record["slots"]["longitude"])
        elif location := record.get("location"):
            lat, lon = float(location["lat"]), float(location["lon"])
        else:
            return None
    except (KeyError, TypeError, ValueError):
        return None
    return (lat, lon) if abs(lat) <= 90 and abs(lon) <= 180 else None
