"""What the filters found, as it is shown: flat rows of posts, spans and slots, and a text cut at its spans.

Each row has every column. A user's script may have changed the records, so nothing nested is taken on trust.
"""

import re
from collections.abc import Iterator
from typing import Any

from stfilters.records import SPATIAL_LABELS, Record, Span, is_template

# In characters. Each span's row repeats the text, so a text of any length would make the file grow with its square.
_LONGEST_WHOLE_TEXT, _CONTEXT = 1000, 150
_SPACE = re.compile(r"\s+")
_TO_LAST_SPACE = re.compile(r".*(?=\s)", re.DOTALL)

# What tells one place from another, besides its point.
PLACE_FIELDS = ("name", "kind", "admin1", "country", "nuts", "geonames_id")
QUALIFIERS = ("at_least", "approximate", "feared")  # in the evidence for a toll
_PLACE_COLUMNS = [(f"place_{name}", name) for name in (*PLACE_FIELDS, "lat", "lon")]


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
        place = part(span, "place")
        first, last, *_ = *items(span, "interval"), None, None
        text_start, text = _context(post["text"], span)
        yield {
            **_post_columns(post),
            "text": text,
            "span": span["text"],
            **{name: span.get(name) for name in ("start", "end", "label", "class", "type", "value")},
            "interval_start": first,
            "interval_end": last,
            **_place_columns(place),
            "place_confidence": place.get("confidence"),
            "text_start": text_start,
        }


def _context(text: str, span: Span) -> tuple[int, str]:
    """A post's whole text, or of an article the words around the span, with the offset at which they start."""
    if len(text) <= _LONGEST_WHOLE_TEXT:
        return 0, text
    start, end = max(span["start"] - _CONTEXT, 0), span["end"] + _CONTEXT
    if start and (space := _SPACE.search(text, start - 1, span["start"])):
        start = space.end()
    if end < len(text) and (words := _TO_LAST_SPACE.match(text, span["end"], end + 1)):
        end = words.end()
    return start, text[start:end]


def incident_columns(template: Record) -> Record:
    """What a template says beside its slots. A line of a knowledge base may say none of it."""
    return {
        "kind": template.get("kind"),
        "name": template.get("name"),
        "event_confidence": template.get("confidence"),
        **{name: template.get(name) for name in ("post_count", "first_post_at", "last_post_at")},
        "summary": part(template, "summary").get("text"),
    }


def slot_rows(template: Record) -> Iterator[Record]:
    """A line of a knowledge base has no evidence, so its rows have only values."""
    for name, value in template["slots"].items():
        evidence = part(part(template, "evidence"), name)
        yield {
            "event_id": template.get("event_id"),
            "slot": name,
            "value": value,
            **{name: evidence.get(name) for name in ("confidence", "witnesses", "derived", "derived_from")},
            "posts": [str(post) for post in items(evidence, "posts")],
            "alternatives": [rival.get("value") for rival in items(evidence, "alternatives") if type(rival) is dict],
        }


def _post_columns(post: Record) -> Record:
    return {name: post.get(name) for name in ("id", "created_at", "lang", "event_id", "text")}


def _place_columns(place: Record) -> Record:
    """The prefix keeps a reader of the file from taking a mentioned place's `lat` and `lon` for the author's own."""
    return {column: place.get(name) for column, name in _PLACE_COLUMNS}


def _listed(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values))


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


def pieces(text: str, spans: list[Span]) -> Iterator[tuple[str, Span | None]]:
    """All of the text, each stretch with its span or None. Of spans that overlap, the earlier and longer one shows."""
    done = 0
    for span in sorted(spans, key=lambda span: (span["start"], -span["end"], span["label"] == "EVENT")):
        start, end = max(span["start"], done), min(span["end"], len(text))
        if start < end:
            if done < start:
                yield text[done:start], None
            yield text[start:end], span
            done = end
    if done < len(text):
        yield text[done:], None


def meaning(span: Span) -> str:
    """A place's full name, a time's value or an event's class; empty if the span has none."""
    if type(place := span.get("place")) is dict:
        return full_name(place)
    return str(span.get("value") or span.get("class") or "")


def full_name(place: Record) -> str:
    """Such as "Sheffield, England, GB"."""
    parts = (place.get("name"), place.get("admin1"), place.get("country"))
    return ", ".join(dict.fromkeys(str(part) for part in parts if part))
