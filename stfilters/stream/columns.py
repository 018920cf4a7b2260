"""Finds the standard fields in a flat record that names them otherwise, as exports and spreadsheets do."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from stfilters.cells import bare, match_columns, split_heading
from stfilters.records import Record
from stfilters.stream.options import Options
from stfilters.stream.platforms import twitter_export
from stfilters.timestamps import zone_name

# What each field may be called, best first, as `match_columns` compares names.
_SYNONYMS = {
    ours: names.split()
    for ours, names in {
        "text": "text fulltext tweettext tweet rawcontent content posttext statustext body",
        "id": "id idstr tweetid statusid postid",
        "created_at": "created_at createdutc createdatutc tweetcreatedat unixtimestamp datetime datetimeutc timestamp "
        "timestamputc timestampms tweetdate postdate date dateutc time timeutc",
        "clock": "time timeutc timeofday",
        "lang": "lang language tweetlang tweetlanguage languageguess",
        "event_id": "event_id",
        "timezone": "timezone",
        "geo": "geo",
        "coordinates": "coordinates",
        "point": "longlat lonlat lnglat latlong latlon latlng",
        "lat": "lat latitude",
        "lon": "lon lng long longitude",
    }.items()
}
PARTS = ("clock", "coordinates", "point", "lat", "lon")  # These are no fields of a record, but go into one.
_OPTIONS = {
    "text": "--text-field",
    "id": "--id-field",
    "created_at": "--time-field",
    "lang": "--lang-field",
    "geo": "--geo-field",
    "event_id": "--event-field",
}
TEXT_NAMES = tuple(_SYNONYMS["text"])
_ABBREVIATION = re.compile("[A-Z]{2,4}T")


class Columns(NamedTuple):
    """Where records with one set of keys have the fields that they lack under our names."""

    sources: dict[str, str]
    tweet_keys: dict[str, str] | None  # If they are flattened tweets: the key for each bare name.


def standard_name(name: str) -> str:
    """`created_at` for "Created At", and any name that is not one of ours as it is."""
    return next((ours for ours in _SYNONYMS if bare(ours) == bare(name) and ours not in PARTS), name)


@lru_cache(maxsize=256)
def find(keys: tuple[str, ...]) -> Columns | None:
    sources = {ours: key for ours, key in match_columns(keys, _SYNONYMS).items() if key != ours or ours in PARTS}
    by_bare = {bare(key): key for key in reversed(keys)}
    tweet_keys = by_bare if twitter_export.is_export(by_bare) else None
    return Columns(sources, tweet_keys) if sources or tweet_keys else None


def is_known(name: str) -> bool:
    """Whether `name` stands for one of the standard fields."""
    return bool(match_columns([name], _SYNONYMS))


@lru_cache(maxsize=256)
def zone_in(heading: str) -> str | None:
    """The zone, readable or not, that a column of times says it is in: "Time (CET)", `created_utc`."""
    note = split_heading(heading)[1]
    if note and (zone_name(note) or _ABBREVIATION.fullmatch(note)):
        return note
    return "UTC" if bare(heading).endswith(("utc", "gmt")) else None


def has_longitude_first(heading: str) -> bool:
    return bare(heading).startswith(("lon", "lng")) and "lat" in bare(heading)


def named_fields(options: Options) -> dict[str, tuple[str, list[str]]]:
    """For each of our fields that the user has named: the option, and its paths. A point and a time may have two."""
    named = {ours: (option, getattr(options, option[2:].replace("-", "_"))) for ours, option in _OPTIONS.items()}
    return {
        ours: (option, path.split(",", 1) if ours in ("geo", "created_at") else [path])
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
    return match_columns(keys, {name: [name]}).get(name)
