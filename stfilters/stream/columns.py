"""Finds the standard fields in a flat record that names them otherwise, as exports and spreadsheets do.

Tweets that a tool has flattened (twarc-csv, twint, rtweet, Hydrator, 4CAT, Apify, json_normalize) are such records
too. They keep their columns, and `tweet_fields` finds the whole text, the place and the original among them.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from stfilters.cells import bare, is_missing, match_columns, split_heading
from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.options import Options
from stfilters.stream.platforms.post import platform_place
from stfilters.timestamps import read_timestamp, zone_name

# What each field may be called, best first, as `match_columns` compares names.
_SYNONYMS = {
    ours: names.split()
    for ours, names in {
        "text": " ".join(fields.TEXT_NAMES),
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
_PARTS = ("clock", "coordinates", "point", "lat", "lon")  # These are no fields of a record, but go into one.
_OPTIONS = {
    "text": "--text-field",
    "id": "--id-field",
    "created_at": "--time-field",
    "lang": "--lang-field",
    "geo": "--geo-field",
    "event_id": "--event-field",
}
_ABBREVIATION = re.compile("[A-Z]{2,4}T")

# The columns of flattened tweets, as `cells.bare` writes them.
_TELLTALES = (
    "tweet",
    "retweet",
    "referencedtweets",
    "referencedposts",
    "extendedtweet",
    "notetweet",
    "notepost",
    "idstr",
    "fulltext",
)
_TWEET_COLUMNS = {
    "original_text": "retweetedstatusextendedtweetfulltext retweetedstatusfulltext retweetedstatustext retweettext "
    "retweetedtweettext",
    "original_id": "referencedtweetsretweetedid retweetedstatusidstr retweetstatusid retweetid "
    "referencedpostsretweetedid retweetedtweetid",
    "note_text": "notetweettext noteposttext",
    "full_text": "extendedtweetfulltext fulltext",
    "tweet_id": "tweetid",
    "profile": "authorlocation userlocation",
    "point": "geocoordinatescoordinates coordinatescoordinates",
    "place": "geofullname placefullname placename",
    "place_kind": "geoplacetype placeplacetype placetype",
    "country": "geocountrycode placecountrycode",
    "box": "geogeobbox",
    "is_retweet": "isretweet",
    "of_twarc": "referencedtweetsretweetedid",
    "of_4cat": "threadid",
}
_RETWEET_PREFIX = re.compile(r"RT @\w+:? ")


class Columns(NamedTuple):
    """Where records with one set of keys have the fields that they lack under our names."""

    sources: dict[str, str]
    copies: list[tuple[str, str]]  # Those of the sources that are fields,
    parts: list[Any]  # and the key of each of the `_PARTS`, or None.
    tweet_keys: dict[str, list[str]] | None  # If they are flattened tweets: those of `_TWEET_COLUMNS` that they have.


def standard_name(name: str) -> str:
    """`created_at` for "Created At", and any name that is not one of ours as it is."""
    return next((ours for ours in _SYNONYMS if bare(ours) == bare(name) and ours not in _PARTS), name)


@lru_cache(maxsize=256)
def find(keys: tuple[str, ...]) -> Columns | None:
    sources = {ours: key for ours, key in match_columns(keys, _SYNONYMS).items() if key != ours or ours in _PARTS}
    by_bare = {bare(key): key for key in reversed(keys)}
    tweet_keys = _tweet_keys(by_bare) if _are_flattened_tweets(by_bare) else None
    if not sources and tweet_keys is None:
        return None
    copies = [(ours, key) for ours, key in sources.items() if ours not in _PARTS]
    return Columns(sources, copies, [sources.get(part) for part in _PARTS], tweet_keys)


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


def _are_flattened_tweets(names: Iterable[str]) -> bool:
    return any(name.startswith(_TELLTALES) and name != "retweetof" for name in names)


def _tweet_keys(by_bare: Mapping[str, str]) -> dict[str, list[str]]:
    found = {
        role: [by_bare[name] for name in names.split() if name in by_bare] for role, names in _TWEET_COLUMNS.items()
    }
    return {role: keys for role, keys in found.items() if keys}


def tweet_fields(post: Record, keys: Mapping[str, list[str]]) -> Record:
    """Better values for the standard fields of a flattened tweet. `keys` are its `Columns.tweet_keys`."""
    cells: Record = {}
    for role, names in keys.items():
        for key in names:
            if (value := post.get(key)) != "" and not is_missing(value):
                cells[role] = value
                break
    cell = cells.get
    found: Record = {"retweet_of": fields.post_id(cell("original_id")), "profile_location": cell("profile")}
    if "point" in cells:
        found["geo"] = fields.point(*reversed(_numbers(cell("point"), 2)))
    if name := cell("place"):
        corners = _numbers(cell("box"), 4)
        found["platform_place"] = platform_place(name, cell("place_kind"), cell("country"), [corners[:2], corners[2:]])
    if written := fields.time_in_tweet_id(found["retweet_of"]):
        found["written_at"] = read_timestamp(written)[0]
    if not post.get("created_at") and "tweet_id" in keys:
        found["created_at"] = fields.time_in_tweet_id(fields.post_id(cell("tweet_id")))
    full_text = cell("full_text") if "full_text" in cells and _is_cut_short(post.get("text")) else None
    text = cell("original_text") or cell("note_text") or full_text or post.get("text")
    if type(text) is str and "spans" not in post and "tokens" not in post:  # Those belong to the text as it stands.
        # twarc-csv writes a line break as backslash and n.
        found["text"] = fields.unescape(text.replace("\\n", "\n") if "of_twarc" in keys else text)
        # 4CAT puts the original's whole text behind the prefix, and may not say which tweet that was.
        if "of_4cat" in keys and cell("is_retweet") == "yes" and (prefix := _RETWEET_PREFIX.match(text)):
            found["text"] = found["text"][prefix.end() :]
            found["retweet_of"] = found["retweet_of"] or fields.content_id(found["text"], None)
    return {name: value for name, value in found.items() if value}


def _is_cut_short(text: object) -> bool:
    """Twitter ends such a text in an ellipsis, and perhaps a link to the rest."""
    return not text or (type(text) is str and any(word.endswith("…") for word in text.rsplit(" ", 2)[-2:]))


def _numbers(value: object, count: int) -> list[Any]:
    """A list, which in a table is written as JSON."""
    try:
        value = orjson.loads(value) if isinstance(value, str) else value
    except orjson.JSONDecodeError:
        value = None
    return value if isinstance(value, list) and len(value) == count else [None] * count
