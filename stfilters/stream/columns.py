"""Finds the standard fields in a flat record that names them otherwise, as exports and spreadsheets do."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream.options import Options

# Best first. Case, spaces and punctuation do not count.
_SYNONYMS = {
    "text": "text fulltext tweettext tweet rawcontent content posttext statustext",
    "id": "id idstr tweetid statusid postid",
    "created_at": "createdat createdutc tweetcreatedat datetime timestamp timestampms tweetdate postdate date time",
    "lang": "lang language tweetlang tweetlanguage",
    "event_id": "eventid",
    "timezone": "timezone",
    "geo": "geo",
    "lat": "lat latitude",
    "lon": "lon lng long longitude",
}
TEXT_NAMES = tuple(_SYNONYMS["text"].split())
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Columns(NamedTuple):
    """Where records with one set of keys have the fields that they lack under our names."""

    sources: dict[str, str]
    clock: str | None  # The time of day, where it stands apart from the date.


def bare(name: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", name).lower()


def snake_case(name: str) -> str:
    return _NOT_ALPHANUMERIC.sub("_", name).strip("_").lower()


def standard_name(name: str) -> str:
    """`created_at` for "Created At", and any name that is not one of ours as it is."""
    return next((ours for ours in _SYNONYMS if bare(ours) == bare(name)), name)


@lru_cache(maxsize=256)
def find(keys: tuple[str, ...]) -> Columns | None:
    by_bare = {bare(key): key for key in reversed(keys)}
    sources = {}
    for ours, synonyms in _SYNONYMS.items():
        found = [by_bare[name] for name in synonyms.split() if name in by_bare]
        if found and (ours not in keys or ours in ("lat", "lon")):
            sources[ours] = found[0]
    if "text" in keys and (full := by_bare.get("extendedtweetfulltext") or by_bare.get("fulltext")):
        sources["full_text"] = full
    if not sources:
        return None
    return Columns(sources, by_bare.get("time") if bare(sources.get("created_at", "")) == "date" else None)


def named_by_user(record: Record, options: Options) -> Record:
    """The values of the fields that `--text-field` and its like name, by our names for them."""
    paths = {
        "text": options.text_field,
        "id": options.id_field,
        "created_at": options.time_field,
        "lang": options.lang_field,
        "event_id": options.event_field,
    }
    values = {ours: _field(record, path) for ours, path in paths.items() if path}
    if options.geo_field:
        parts = [_field(record, path) for path in options.geo_field.split(",", 1)]
        values["geo"] = dict(zip(("lat", "lon"), parts, strict=True)) if len(parts) == 2 else parts[0]
    if options.text_field and values["text"] is None:
        raise BadRecord(f"no field {options.text_field!r} (found: {list_names(record)}); correct --text-field")
    return values


def list_names(names: Any) -> str:
    return ", ".join(name[:30] for name in list(names)[:12]) or "nothing"


def _field(record: Record, path: str) -> Any:
    """The value at a name, a column's number, or a dotted path into nested objects."""
    if path in record:
        return record[path]
    if path.isdecimal():
        return next((value for at, value in enumerate(record.values(), 1) if str(at) == path), None)
    if (key := _key_like(tuple(record), path)) is not None:
        return record[key]
    head, _, rest = path.partition(".")
    return _field(record[head], rest) if rest and type(record.get(head)) is dict else None


@lru_cache(maxsize=256)
def _key_like(keys: tuple[str, ...], name: str) -> str | None:
    return next((key for key in keys if bare(key) == bare(name)), None)
