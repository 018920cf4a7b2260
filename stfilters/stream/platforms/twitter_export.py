"""Tweets that a tool has flattened into columns: twarc-csv, twint, rtweet, Hydrator, 4CAT, Apify, json_normalize.

These are flat records, and keep their columns. Columns are named here as `cells.bare` writes them.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from stfilters.cells import is_missing
from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import platform_place
from stfilters.timestamps import read_timestamp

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
_ORIGINAL_TEXT = "retweetedstatusextendedtweetfulltext retweetedstatusfulltext retweetedstatustext retweettext"
_ORIGINAL_TEXT += " retweetedtweettext"
_ORIGINAL_ID = "referencedtweetsretweetedid retweetedstatusidstr retweetstatusid retweetid"
_ORIGINAL_ID += " referencedpostsretweetedid retweetedtweetid"
_RETWEET_PREFIX = re.compile(r"RT @\w+:? ")


def is_export(names: Iterable[str]) -> bool:
    return any(name.startswith(_TELLTALES) and name != "retweetof" for name in names)


def improvements(post: Record, keys: Mapping[str, str]) -> Record:
    """Better values for the standard fields. `keys` gives the record's key for each bare name."""

    def cell(names: str) -> Any:
        values = (post.get(keys[name]) for name in names.split() if name in keys)
        return next((value for value in values if not is_missing(value)), None)

    found: Record = {
        "retweet_of": fields.post_id(cell(_ORIGINAL_ID)),
        "profile_location": cell("authorlocation userlocation"),
        "geo": fields.point(*reversed(_numbers(cell("geocoordinatescoordinates coordinatescoordinates"), 2))),
    }
    if name := cell("geofullname placefullname placename"):
        kind, country = cell("geoplacetype placeplacetype placetype"), cell("geocountrycode placecountrycode")
        corners = _numbers(cell("geogeobbox"), 4)
        found["platform_place"] = platform_place(name, kind, country, [corners[:2], corners[2:]])
    if written := fields.time_in_tweet_id(found["retweet_of"]):
        found["written_at"] = read_timestamp(written)[0]
    if not post.get("created_at") and "tweetid" in keys:
        found["created_at"] = fields.time_in_tweet_id(fields.post_id(cell("tweetid")))
    full_text = cell("extendedtweetfulltext fulltext") if _is_cut_short(post.get("text")) else None
    text = cell(_ORIGINAL_TEXT) or cell("notetweettext noteposttext") or full_text or post.get("text")
    if type(text) is str and "spans" not in post and "tokens" not in post:  # Those belong to the text as it stands.
        # twarc-csv, known by this column, writes a line break as backslash and n.
        found["text"] = fields.unescape(text.replace("\\n", "\n") if "referencedtweetsretweetedid" in keys else text)
        # 4CAT puts the original's whole text behind the prefix, and may not say which tweet that was.
        if "threadid" in keys and cell("isretweet") == "yes" and (prefix := _RETWEET_PREFIX.match(text)):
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
