"""Fields that arrive under one of our names, but mean something else. They move under `raw`, so nothing is lost."""

from collections.abc import Callable
from typing import Any

from stfilters.cells import is_missing
from stfilters.records import Record
from stfilters.timestamps import is_canonical, zone_name


def is_list_of_strings(value: object) -> bool:
    return type(value) is list and all(type(item) is str for item in value)


def _never(value: object) -> bool:
    return False


# For each name that the filters use: does a value that arrives under it mean what we mean?
_OUR_MEANING: dict[str, Callable[[Any], bool]] = {
    "steps": lambda value: value == [],
    "tokens": is_list_of_strings,
    "offsets": lambda value: type(value) is list and all(type(item) is int for item in value),
    "spans": lambda value: type(value) is list and all(type(item) is dict for item in value),
    "platform_place": lambda value: type(value) is dict,
    "profile_location": lambda value: type(value) is str and not is_missing(value),
    "retweet_of": lambda value: not is_missing(value),
    "assumed_zone": lambda value: zone_name(value) is not None,
    "cluster_set": _never,
    "clusters": _never,
    "written_at": is_canonical,
    "location": _never,
    "error": _never,
}
_OUR_NAMES = frozenset(_OUR_MEANING)


def move_namesakes(record: Record) -> None:
    if _OUR_NAMES.isdisjoint(record):
        return
    for name, is_meant in _OUR_MEANING.items():
        if name in record and not is_meant(record[name]):
            set_aside(record, name)


def set_aside(record: Record, name: str) -> None:
    """Move a field under `raw`, where it is safe from the filters."""
    if is_missing(value := record.pop(name, None)):
        return
    raw = record.setdefault("raw", {})
    if type(raw) is not dict or raw.get(name, value) != value:
        raw = record["raw"] = {"raw": raw}
    raw[name] = value


def replace_field(record: Record, name: str, value: object) -> None:
    """Set a field, and keep any other value that it had."""
    if record.get(name, value) != value:
        set_aside(record, name)
    record[name] = value
