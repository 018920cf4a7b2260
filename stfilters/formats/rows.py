"""Posts, spans and templates as flat rows, for the formats that have columns. Each row has every column."""

from collections.abc import Iterator
from typing import Any

from stfilters.formats.highlights import meaning
from stfilters.records import SPATIAL_LABELS, Record, is_template

_PLACE_FIELDS = ("name", "kind", "admin1", "country", "nuts", "geonames_id", "lat", "lon")


def post_row(post: Record) -> Record:
    """The place columns are the post's own `location`. The last three sum up its spans."""
    location, spans = part(post, "location"), post.get("spans", ())
    return {
        **_post_columns(post),
        "location_source": location.get("source"),
        **_place_columns(location),
        "places": _listed([meaning(span) or span["text"] for span in spans if span["label"] in SPATIAL_LABELS]),
        "times": _listed([meaning(span) or span["text"] for span in spans if span["label"] == "TIMEX"]),
        "events": _listed([span["text"] for span in spans if span["label"] == "EVENT"]),
    }


def span_rows(post: Record) -> Iterator[Record]:
    for span in post.get("spans", ()):
        place, interval = part(span, "place"), span.get("interval")
        first, last = interval if type(interval) is list and len(interval) == 2 else (None, None)
        yield {
            **_post_columns(post),
            "span": span["text"],
            **{name: span.get(name) for name in ("start", "end", "label", "class", "type", "value")},
            "interval_start": first,
            "interval_end": last,
            **_place_columns(place),
            "confidence": place.get("confidence"),
        }


def slot_rows(template: Record) -> Iterator[Record]:
    """A line of a knowledge base has no evidence, so its rows have only values."""
    for name, value in template["slots"].items():
        evidence = part(part(template, "evidence"), name)
        yield {
            "event_id": template.get("event_id"),
            "slot": name,
            "value": value,
            "confidence": evidence.get("confidence"),
            "derived": evidence.get("derived"),
            "posts": [str(post) for post in _items(evidence, "posts")],
            "alternatives": [rival.get("value") for rival in _items(evidence, "alternatives") if type(rival) is dict],
        }


def point(record: Record) -> tuple[float, float] | None:
    """The latitude and longitude of a post's `location`, or those among a template's slots."""
    lat: Any
    lon: Any
    if is_template(record):
        lat, lon = record["slots"].get("latitude"), record["slots"].get("longitude")
    else:
        location = part(record, "location")
        lat, lon = location.get("lat"), location.get("lon")
    are_numbers = type(lat) in (float, int) and type(lon) in (float, int)
    return (lat, lon) if are_numbers and abs(lat) <= 90 and abs(lon) <= 180 else None


def part(record: Record, name: str) -> Record:
    """A nested object. It is empty where the field is null, or where a user's script has made it something else."""
    value = record.get(name)
    return value if type(value) is dict else {}


def _items(record: Record, name: str) -> list[Any]:
    value = record.get(name)
    return value if type(value) is list else []


def _post_columns(post: Record) -> Record:
    return {name: post.get(name) for name in ("id", "created_at", "lang", "event_id", "text")}


def _place_columns(place: Record) -> Record:
    return {"place" if name == "name" else name: place.get(name) for name in _PLACE_FIELDS}


def _listed(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values))
