"""Posts with their spans in colour, and templates, for a person at a terminal."""

import os
import re
from collections.abc import Iterable, Iterator

import click
import orjson

from stfilters.formats.rows import full_name, incident_columns, meaning, part, pieces, point, slot_rows
from stfilters.records import Record, Span, is_template

_COLOURS = {"LOCATION": "cyan", "SPATIAL_ENTITY": "green", "TIMEX": "yellow", "EVENT": "magenta"}
_OTHER_COLOUR = "red"
# Control characters, which a terminal would obey, and the marks that make it reorder a line.
_OBEYED = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_POSTS_NAMED = 3


def write(records: Iterable[Record]) -> Iterator[str]:
    """All that colour says is also said in words, so nothing is lost under NO_COLOR."""
    plain = bool(os.environ.get("NO_COLOR"))
    for record in records:
        lines = "\n".join(_template(record) if is_template(record) else _post(record)) + "\n"
        yield click.unstyle(lines) if plain else lines


def _post(post: Record) -> Iterator[str]:
    spans = post.get("spans", [])
    heading = (post.get("created_at"), post.get("lang"), post.get("id"), _location(post))
    yield click.style(_shown("  ".join(filter(None, heading))), dim=True)
    yield "".join(_painted(text, span) for text, span in pieces(post["text"], spans))
    for span in spans:
        words = f"{span['text']:<22} {meaning(span)} {part(span, 'place').get('nuts') or ''}".rstrip()
        yield "    " + _painted(f"{span['label']:<15}", span) + " " + _shown(words)


def _location(post: Record) -> str | None:
    if not (where := point(post)):
        return None
    location = post["location"]
    return f"{full_name(location)} ({where[0]:.2f}, {where[1]:.2f}, by {location.get('source')})".lstrip()


def _template(template: Record) -> Iterator[str]:
    yield click.style(_shown(f"event {template.get('event_id')}"), bold=True)
    about = incident_columns(template)
    posts, confidence = about["post_count"], about["event_confidence"]
    counts = posts and f"{posts} post{'s' * (posts != 1)}", confidence is not None and f"confidence {confidence}"
    if heading := ", ".join(str(words) for words in (about["kind"], about["name"], *counts) if words):
        yield _shown(f"    {heading}")
    if about["summary"]:
        yield click.style(_shown(f"    “{about['summary']}”"), dim=True)
    for row in slot_rows(template):
        value = row["value"] if isinstance(row["value"], str) else orjson.dumps(row["value"]).decode()
        posts = ", ".join(row["posts"][:_POSTS_NAMED]) + ", …" * (len(row["posts"]) > _POSTS_NAMED)
        origin = f"{'derived from' if row['derived'] else 'stated in'} {posts}" if posts else ""
        yield _shown(f"    {row['slot']:<20} {value:<17} ") + click.style(_shown(origin), dim=True)


def _painted(text: str, span: Span | None) -> str:
    if span is None:
        return _shown(text)
    return click.style(_shown(text), fg=_COLOURS.get(span["label"], _OTHER_COLOUR), bold=True)


def _shown(text: str) -> str:
    """A line break is shown as \\n, and an escape character as \\x1b."""
    return _OBEYED.sub(lambda found: repr(found[0])[1:-1], text)
