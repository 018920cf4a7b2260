"""Makes a flat input object into a record that stages can rely on."""

from collections.abc import Callable
from typing import Any

from stfilters.errors import BadRecord
from stfilters.records import Record, span_order
from stfilters.stream import fields
from stfilters.stream.options import Options
from stfilters.stream.timestamps import is_canonical, read_timestamp, zone_name

MAX_TEXT = 1_000_000


def is_ours(record: Record) -> bool:
    """Whether a filter has written this record."""
    steps = record.get("steps")
    return type(steps) is list and ("tokenize" in steps or (bool(steps) and _strings(steps)))


def adopt(post: Record, options: Options) -> Record:
    """Give a post from outside the standard fields."""
    if not _OUR_NAMES.isdisjoint(post):
        _move_namesakes(post)
    _set_standard_fields(post)
    post["steps"] = []
    return _checked(post, options)


def resume(record: Record, options: Options) -> Record:
    """Take up a record from an earlier filter. A user's script may have been at it since."""
    if not _has_standard_fields(record):
        _set_standard_fields(record)
    return _checked(record, options)


def _checked(record: Record, options: Options) -> Record:
    """Check what the stages will rely on, and apply the options that every filter has."""
    if len(record["text"]) > MAX_TEXT:
        raise BadRecord(f"the text has {len(record['text']):,} characters, and the limit is {MAX_TEXT:,}; split it")
    if options.lang:
        record["lang"] = options.lang
    if "tokenize" in record["steps"]:
        _check_tokens(record)
    if "spans" in record:
        _check_spans(record)
    if options.slim:
        record.pop("raw", None)
    return record


def _strings(value: object) -> bool:
    return type(value) is list and all(type(item) is str for item in value)


def _never(value: object) -> bool:
    return False


# For each name that the filters use: does a value that arrives under it mean what we mean?
_OUR_MEANING: dict[str, Callable[[Any], bool]] = {
    "steps": lambda value: value == [],
    "tokens": _strings,
    "offsets": lambda value: type(value) is list and all(type(item) is int for item in value),
    "spans": lambda value: type(value) is list and all(type(item) is dict for item in value),
    "platform_place": lambda value: type(value) is dict,
    "profile_location": lambda value: type(value) is str,
    "cluster_set": _never,
    "clusters": _never,
    "written_at": is_canonical,
    "location": _never,
    "error": _never,
}
_OUR_NAMES = frozenset(_OUR_MEANING)


def _move_namesakes(record: Record) -> None:
    for name, is_meant in _OUR_MEANING.items():
        if name in record and not is_meant(record[name]):
            _set_aside(record, name)


def _set_aside(record: Record, name: str) -> None:
    """Move a field under `raw`, where it is safe from the filters."""
    if (value := record.pop(name, None)) in (None, ""):
        return
    raw = record.setdefault("raw", {})
    if type(raw) is not dict or raw.get(name, value) != value:
        raw = record["raw"] = {"raw": raw}
    raw[name] = value


def _has_standard_fields(record: Record) -> bool:
    created_at = record.get("created_at", "")
    return (
        type(record.get("text")) is str
        and type(record.get("id")) is str
        and (type(lang := record.get("lang", 0)) is str or lang is None)
        and (created_at is None or (type(created_at) is str and len(created_at) == 20 and created_at[-1] == "Z"))
        and "geo" in record
    )


def _set_standard_fields(record: Record) -> None:
    text = _text(record)
    zone = None
    if "timezone" in record:
        if zone := zone_name(record["timezone"]):
            record["timezone"] = zone
        else:
            _set_aside(record, "timezone")
    given = record.get("created_at")
    created_at, offset = (None, None) if given in (None, "") else read_timestamp(given, zone)
    if offset and not zone:
        record.update(timezone=offset, timezone_source="created_at")
    identity = fields.post_id(record.get("id_str") or record.get("id"))
    lang = fields.known_language(record.get("lang"))
    geo = fields.geo(record["geo"]) if "geo" in record else None
    if identity is None:
        _set_aside(record, "id")
    if lang is None and record.get("lang") != "und":
        _set_aside(record, "lang")
    if record.get("geo") is not None and (geo is None or len(record["geo"]) > len(geo)):
        _set_aside(record, "geo")
    record["id"] = identity or fields.content_id(text, created_at)
    record["lang"], record["created_at"], record["geo"] = lang, created_at, geo


def _text(record: Record) -> str:
    text = record.get("text")
    if type(text) is str:
        return text
    if "text" in record:
        raise BadRecord(f"the text is {'null' if text is None else 'not a string'}")
    found = ", ".join(name[:40] for name in list(record)[:12]) or "nothing"
    raise BadRecord(f'no text field (found: {found}); name it "text"')


def _check_tokens(record: Record) -> None:
    """The later stages take the tokens on trust, so they must still be those of this text."""
    tokens, offsets = record.get("tokens"), record.get("offsets")
    if record["lang"] is None or (tokens is None and offsets is None):
        record["steps"] = [step for step in record["steps"] if step != "tokenize"]
        return
    try:
        fit = (
            type(tokens) is list
            and type(offsets) is list
            and len(tokens) == len(offsets)
            and all(map(record["text"].startswith, tokens, offsets))
            and offsets == sorted(offsets)
            and (not offsets or offsets[0] >= 0)
        )
    except TypeError:
        fit = False
    if not fit:
        raise BadRecord("tokens and offsets do not fit the text; delete both, and it will be tokenised again")


def _check_spans(record: Record) -> None:
    text, spans = record["text"], record["spans"]
    if type(spans) is not list:
        raise BadRecord("spans is not a list")
    for span in spans:
        try:
            start, end, label = span_order(span)
        except (KeyError, TypeError):
            raise BadRecord("a span needs a start, an end and a label") from None
        if not (type(start) is int and type(end) is int and type(label) is str and 0 <= start < end <= len(text)):
            raise BadRecord(f"span {start!r:.20}-{end!r:.20} needs a label, and offsets from 0 to {len(text)}")
        if span.setdefault("text", covered := text[start:end]) != covered:
            found = f"span {start}-{end} says {span['text']!r:.60}, but the text there is {covered!r:.60}"
            raise BadRecord(f"{found}; offsets count code points, and the end is exclusive")
    if len(spans) > 1:
        spans.sort(key=span_order)
