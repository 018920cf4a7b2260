"""Tweets that a tool has flattened into columns: twarc-csv, twint, rtweet, Hydrator, pandas.json_normalize.

These are flat records, and keep their columns. Columns are named here as `columns.bare` writes them.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import platform_place

_TELLTALES = ("tweet", "retweet", "referencedtweets", "extendedtweet", "idstr", "fulltext")
_ORIGINAL_TEXT = "retweetedstatusextendedtweetfulltext retweetedstatusfulltext retweetedstatustext retweettext"
_ORIGINAL_ID = "referencedtweetsretweetedid retweetedstatusidstr retweetstatusid retweetid"


def is_export(names: Iterable[str]) -> bool:
    return any(name.startswith(_TELLTALES) and name != "retweetof" for name in names)


def improvements(post: Record, keys: Mapping[str, str]) -> Record:
    """Better values for the standard fields. `keys` gives the record's key for each bare name."""

    def cell(names: str) -> Any:
        values = (post.get(keys[name]) for name in names.split() if name in keys)
        return next((value for value in values if value not in (None, "", "NA")), None)

    found = {
        "retweet_of": fields.post_id(cell(_ORIGINAL_ID)),
        "profile_location": cell("authorlocation userlocation"),
        "geo": fields.point(*reversed(_numbers(cell("geocoordinatescoordinates coordinatescoordinates"), 2))),
        "platform_place": _place(cell("geofullname"), cell("geoplacetype"), cell("geocountrycode"), cell("geogeobbox")),
    }
    if not post.get("created_at") and "tweetid" in keys:
        found["created_at"] = fields.time_in_tweet_id(fields.post_id(cell("tweetid")))
    full_text = cell("extendedtweetfulltext fulltext") if _is_cut_short(post.get("text")) else None
    text = cell(_ORIGINAL_TEXT) or full_text or post.get("text")
    if type(text) is str and "spans" not in post and "tokens" not in post:  # Those belong to the text as it stands.
        # twarc-csv, known by this column, writes a line break as backslash and n.
        found["text"] = fields.unescape(text.replace("\\n", "\n") if "referencedtweetsretweetedid" in keys else text)
    return {name: value for name, value in found.items() if value}


def _is_cut_short(text: object) -> bool:
    """Twitter ends such a text in an ellipsis, and perhaps a link to the rest."""
    return not text or (type(text) is str and any(word.endswith("…") for word in text.rsplit(" ", 2)[-2:]))


def _place(name: object, kind: object, country: object, box: object) -> Record | None:
    corners = _numbers(box, 4)
    return platform_place(name, kind, country, [corners[:2], corners[2:]]) if name else None


def _numbers(value: object, count: int) -> list[Any]:
    """A list, which in a table is written as JSON."""
    try:
        value = orjson.loads(value) if isinstance(value, str) else value
    except orjson.JSONDecodeError:
        value = None
    return value if isinstance(value, list) and len(value) == count else [None] * count
