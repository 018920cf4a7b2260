"""The value of each standard field, from the forms in which it arrives. One that means something else gives None."""

import re
from functools import cache, lru_cache
from hashlib import blake2b
from typing import Any

from stfilters import packs
from stfilters.cells import bare, is_missing
from stfilters.records import MADE_ID
from stfilters.text.headings import SIGNS, other_headings
from stfilters.timestamps import offset_name, zone_name

_TEXT_NAMES = ("text", "fulltext", "tweettext", "tweet", "rawcontent", "content", "posttext", "statustext", "body")
_TWITTER_EPOCH = 1_288_834_974_657
# Digits in the quotes that keep a spreadsheet from rounding them, or written as a float that is still exact.
_DRESSED_ID = re.compile(r"""(?:'|=")(\d+)['"]?|(\d{1,15})\.0""")
# In square brackets it could be GeoJSON, which has lon first. "53,1" is one number.
_POINT = re.compile(
    r"\(? ?(-?\d+\.\d+|-?\d+(?=, |;)|-?\d+,\d+(?=;)) ?[,; ] ?(-?\d+(?:\.\d+)?|(?:(?<=;)|(?<=; ))-?\d+,\d+) ?\)?"
)
_NO_ORIGINAL = frozenset({"0", "-1", "false", "no", "true", "yes"})
_BARE_OFFSET = re.compile(r"(?![+-][01]\d{3}$)[+-]?\d{1,5}(?:\.\d+)?", re.ASCII)  # but not -0900
_WELL_KNOWN_POINT = re.compile(r"POINT ?\( *(\S+) +([^\s)]+) *\)", re.IGNORECASE)
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_]\w+)*", re.ASCII)
# ISO 639's codes for "undetermined", "none" and "several", and Twitter's for posts of only tags, links or media.
_NO_LANGUAGE = frozenset({"und", "zxx", "mul", "unk", "qam", "qct", "qht", "qme", "qst"})


@cache
def text_names() -> tuple[str, ...]:
    """What a post's text may be called, best first, as `cells.bare` writes names."""
    return (*_TEXT_NAMES, *map(bare, other_headings("text")))


def post_id(value: object) -> str | None:
    if type(value) is not str:
        return str(value) if type(value) is int else None
    if value.isdigit():
        return value
    if found := _DRESSED_ID.fullmatch(value):
        return found[1] or found[2]
    return None if is_missing(value) else value


def original_id(value: object) -> str | None:
    """The id of a retweet's original. For other posts, a table may have 0 or False there."""
    found = post_id(value)
    return None if found is None or found.lower() in _NO_ORIGINAL else found


def offset(text: str, unit: float | None) -> str | None:
    """An offset from UTC. A bare number is in a `unit` of so many seconds, or else in hours or Twitter's seconds."""
    if not _BARE_OFFSET.fullmatch(text):
        return zone_name(text)
    number = float(text)
    seconds = number * (unit or (3600 if abs(number) <= 14 else 1))
    # -300 may be five hours in minutes, or three that have lost a zero.
    return zone_name(offset_name(int(seconds))) if seconds % 900 == 0 and not 0 < abs(seconds) < 3600 else None


def time_in_tweet_id(tweet_id: object) -> str | None:
    """Since November 2010, a tweet's id has begun with its time in milliseconds."""
    if not (isinstance(tweet_id, str) and tweet_id.isdecimal() and 15 <= len(tweet_id) <= 19):
        return None
    return str((int(tweet_id) >> 22) + _TWITTER_EPOCH)


def unescape(text: str) -> str:
    """Undo the three escapes that Twitter applies. html.unescape would also turn a link's `&copy=1` into `©=1`."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def content_id(text: str, created_at: str | None) -> str:
    """An id for a post that has none. Unlike a line number, it is the same however the input is split or sorted."""
    return MADE_ID + blake2b(f"{created_at} {text}".encode(), digest_size=8).hexdigest()


@lru_cache(maxsize=512)
def language(tag: str) -> str | None:
    """The code in a tag such as `de-AT`, `DE`, or a pack's name for its language."""
    tag = tag.strip().lower()
    for code in packs.languages():
        if tag in f"{packs.setting(code, 'name')} {packs.setting(code, 'aliases') or ''}".lower().split():
            return code
    found = _LANGUAGE_TAG.fullmatch(tag)
    return found[1] if found else None


def known_language(tag: object) -> str | None:
    return _known_language(tag[:40]) if isinstance(tag, str) else None


@lru_cache(maxsize=512)
def _known_language(tag: str) -> str | None:
    return None if is_missing(tag) or (code := language(tag)) in _NO_LANGUAGE else code


def _degrees(value: Any) -> float:
    try:
        return float(value)
    except ValueError:
        return float(value.translate(SIGNS))


def point(lat: Any, lon: Any) -> dict[str, float] | None:
    if lat is None or lon is None:
        return None
    try:
        lat, lon = _degrees(lat), _degrees(lon)
    except (TypeError, ValueError):
        return None
    # Clients without a fix report 0, 0, which is open sea.
    return {"lat": lat, "lon": lon} if abs(lat) <= 90 and abs(lon) <= 180 and (lat or lon) else None


def geo(value: object, longitude_first: bool = False) -> dict[str, float] | None:
    """From named coordinates, a point in GeoJSON or WKT, or a cell such as "42.7, 23.3"."""
    if value is None:
        return None
    match value:
        case {"lat": lat, "lon": lon} | {"lat": lat, "lng": lon} | {"latitude": lat, "longitude": lon}:
            return point(lat, lon)
        case {"type": "Point", "coordinates": [lon, lat, *_]}:
            return point(lat, lon)
        case str() if len(value) < 80 and (found := _POINT.fullmatch(value)):
            return point(*found.groups()[:: -1 if longitude_first else 1])
        case str() if len(value) < 80 and (found := _WELL_KNOWN_POINT.fullmatch(value)):
            return point(found[2], found[1])
    return None
