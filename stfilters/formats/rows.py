"""Posts, spans and templates as flat rows, for the formats that have columns. Each row has every column."""

import re
from collections.abc import Iterator

from stfilters.formats.highlights import meaning
from stfilters.formats.results import PLACE_FIELDS, items, part
from stfilters.records import SPATIAL_LABELS, Record, Span

# In characters. Each span's row repeats the text, so a text of any length would make the file grow with its square.
_LONGEST_WHOLE_TEXT, _CONTEXT = 1000, 150
_SPACE = re.compile(r"\s+")
_TO_LAST_SPACE = re.compile(r".*(?=\s)", re.DOTALL)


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
    return {f"place_{name}": place.get(name) for name in (*PLACE_FIELDS, "lat", "lon")}


def _listed(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values))
