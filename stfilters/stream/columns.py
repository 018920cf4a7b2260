"""Finds the standard fields in a flat record that names them otherwise, as exports and spreadsheets do."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from stfilters.cells import bare
from stfilters.records import Record
from stfilters.stream.options import Options
from stfilters.stream.platforms import twitter_export

# Best first. Case, spaces and punctuation do not count.
_SYNONYMS = {
    "text": "text fulltext tweettext tweet rawcontent content posttext statustext",
    "id": "id idstr tweetid statusid postid",
    "created_at": "createdat createdutc tweetcreatedat datetime timestamp timestampms tweetdate postdate date time",
    "lang": "lang language tweetlang tweetlanguage",
    "event_id": "eventid",
    "timezone": "timezone",
    "geo": "geo",
    "coordinates": "coordinates",
    "lat": "lat latitude",
    "lon": "lon lng long longitude",
}
_OPTIONS = {
    "text": "--text-field",
    "id": "--id-field",
    "created_at": "--time-field",
    "lang": "--lang-field",
    "geo": "--geo-field",
    "event_id": "--event-field",
}
TEXT_NAMES = tuple(_SYNONYMS["text"].split())
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Columns(NamedTuple):
    """Where records with one set of keys have the fields that they lack under our names."""

    sources: dict[str, str]
    clock: str | None  # The time of day, where it stands apart from the date.
    tweet_keys: dict[str, str] | None  # If they are flattened tweets: the key for each bare name.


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
        if found and (ours not in keys or ours in ("lat", "lon", "coordinates")):
            sources[ours] = found[0]
    clock = by_bare.get("time") if bare(sources.get("created_at", "")) == "date" else None
    tweet_keys = by_bare if twitter_export.is_export(by_bare) else None
    return Columns(sources, clock, tweet_keys) if sources or tweet_keys else None


def is_known(name: str) -> bool:
    """Whether `name` stands for one of the standard fields."""
    return any(bare(name) in synonyms.split() for synonyms in _SYNONYMS.values())


def named_fields(options: Options) -> dict[str, tuple[str, list[str]]]:
    """For each of our fields that the user has named: the option, and its paths. Only `geo` may have two."""
    named = {ours: (option, getattr(options, option[2:].replace("-", "_"))) for ours, option in _OPTIONS.items()}
    return {
        ours: (option, path.split(",", 1) if ours == "geo" else [path])
        for ours, (option, path) in named.items()
        if path
    }


def value_at(record: Record, path: str) -> Any:
    """The value at a name, a column's number, or a dotted path into nested objects. KeyError if there is none."""
    if path in record:
        return record[path]
    if path.isdecimal() and 0 < int(path[:9]) <= len(record):
        return list(record.values())[int(path[:9]) - 1]
    if (key := _key_like(tuple(record), path)) is not None:
        return record[key]
    head, _, rest = path.partition(".")
    if type(record[head]) is not dict:
        raise KeyError(path)
    return value_at(record[head], rest)


def list_names(names: Iterable[str]) -> str:
    return ", ".join(name[:30] for name in list(names)[:12]) or "nothing"


@lru_cache(maxsize=256)
def _key_like(keys: tuple[str, ...], name: str) -> str | None:
    return next((key for key in keys if bare(key) == bare(name)), None)
