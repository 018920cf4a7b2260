"""The value of each standard field, from the forms in which it arrives. One that means something else gives None."""

import re
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from stfilters import packs

_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_]\w+)*", re.ASCII)
# ISO 639's codes for "undetermined", "none" and "several", and Twitter's for posts of only tags, links or media.
_NO_LANGUAGE = frozenset({"und", "zxx", "mul", "unk", "qam", "qct", "qht", "qme", "qst"})


def post_id(value: object) -> str | None:
    if type(value) is str:
        return value or None
    return str(value) if type(value) is int else None


def content_id(text: str, created_at: str | None) -> str:
    """An id for a post that has none. Unlike a line number, it is the same however the input is split or sorted."""
    return "text-" + blake2b(f"{created_at} {text}".encode(), digest_size=8).hexdigest()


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
    code = language(tag[:40]) if isinstance(tag, str) else None
    return None if code in _NO_LANGUAGE else code


def point(lat: Any, lon: Any) -> dict[str, float] | None:
    try:
        lat, lon = float(lat), float(lon)
    except (TypeError, ValueError):
        return None
    # Clients without a fix report 0, 0, which is open sea.
    return {"lat": lat, "lon": lon} if abs(lat) <= 90 and abs(lon) <= 180 and (lat or lon) else None


def geo(value: object) -> dict[str, float] | None:
    """From named coordinates or a GeoJSON point."""
    match value:
        case {"lat": lat, "lon": lon} | {"lat": lat, "lng": lon} | {"latitude": lat, "longitude": lon}:
            return point(lat, lon)
        case {"type": "Point", "coordinates": [lon, lat, *_]}:
            return point(lat, lon)
    return None
