"""What the platforms' readers share: their interface, and the flat record that each returns."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream import fields
from stfilters.text.headings import Names
from stfilters.timestamps import is_canonical, read_timestamp, unix_time

# No platform has these. A user who adds one to a platform's object means it for the filters.
_ADDED_BY_USERS = ("event_id", "timezone", "tokens", "offsets", "spans", "translation")
_FRACTION = re.compile(r"(?:\.\d+)?Z")
_MONTHS = {"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * at : 3 * at + 3]: f"{at + 1:02}" for at in range(12)}


class Platform(NamedTuple):
    """One kind of object that a platform writes. Both functions return None for what is not theirs."""

    name: str  # As in "looks like ...".
    keys: frozenset[str]  # Each of its objects has at least one.
    wrapper_keys: frozenset[str]  # And so has each that `members` knows.
    # For a page or other wrapper, the objects in it; an empty list for a notice.
    members: Callable[[Record], list[Record] | None]
    # For a post, the flat record. It raises `Notice` for an item that holds no post.
    read: Callable[[Record], Record | None] | None = None


class Notice(BadRecord):
    """What is no post, and no fault of the input. Under `--format jsonl` even its line is owed an answer."""


class Complaint(Notice):
    """A notice that is worth a warning."""


def api_error(reason: object) -> Complaint:
    return Complaint(f"the API answered {reason!s:.80}; posts may be missing")


def time_of(value: object) -> str | None:
    """The time in its final form, if it is in UTC and spelled in one of the platforms' ways, which read fast."""
    if type(value) is str and not value.isdecimal():
        if _FRACTION.fullmatch(value, 19):
            whole = value[:19] + "Z"
        elif len(value) == 30 and value[19:26] == " +0000 ":  # Wed May 13 14:30:00 +0000 2015
            whole = f"{value[26:]}-{_MONTHS.get(value[4:7])}-{value[8:10]}T{value[11:19]}Z"
        else:
            return None
        return whole if is_canonical(whole) else None
    if isinstance(value, (str, int, float)) and len(str(value)) < 20 and 10**8 <= (seconds := float(value)) < 10**10:
        return unix_time(int(seconds)) + "Z"
    return None


def added_by_users(raw: Record) -> Record:
    added = {}
    for name in _ADDED_BY_USERS:
        if name in raw:
            added[name] = raw[name]
    return added


@cache
def _texts() -> Names:
    return Names({name: [name] for name in fields.text_names()})


@lru_cache(maxsize=1024)
def text_names(*keys: str) -> frozenset[str]:
    """The names of a text that these keys stand for. An object with one has a text of its own."""
    return frozenset(_texts().best(keys))


def has_object(document: Record, *names: str) -> bool:
    """Whether one of these fields holds a nested object."""
    return dict in map(type, map(document.get, names))


def lifted(
    raw: Record,
    *,
    id: object,
    text: object,
    lang: object,
    created_at: object,
    geo: object = None,
    zone: str | None = None,
    platform_place: object = None,
    profile_location: object = None,
) -> Record:
    """The standard fields, those of the others that the post has, and the platform's object under `raw`.

    `zone` is the one in the author's profile.
    """
    post = {"id": id, "lang": fields.known_language(lang), "created_at": created_at, "text": text}
    if geo:
        post["geo"] = geo
    if zone:
        post["timezone"], post["timezone_source"] = zone, "profile"
    if platform_place:
        post["platform_place"] = platform_place
    if profile_location:
        post["profile_location"] = profile_location
    if added := added_by_users(raw):
        if "timezone" in added:
            post.pop("timezone_source", None)
        post |= added
    post["raw"] = raw
    return post


def repost(post: Record, original: Record) -> Record:
    """`post` with the words of the `original`, whose time and zone are the ones that "yesterday" refers to."""
    written_at = read_timestamp(original["created_at"])[0] if original["created_at"] else None
    raw = post.pop("raw", None)  # A flat record has none.
    post.update(text=original["text"], lang=original["lang"] or post["lang"])
    post["retweet_of"] = fields.post_id(original["id"]) or fields.content_id(original["text"], written_at)
    if written_at:
        post["written_at"] = written_at
    if raw is None:
        return post
    if "timezone" not in raw:
        for name in ("timezone", "timezone_source"):
            post.pop(name, None)
            if name in original:
                post[name] = original[name]
    return post | {"raw": raw}


def platform_place(name: object, kind: object, country: object, corners: Sequence[Sequence[Any]]) -> Record:
    """The place that the author attached. `corners` are [lon, lat] pairs, and may be none."""
    place = {"name": name, "kind": kind, "country": country or None, "lat": None, "lon": None, "bbox": None}
    points = [point for lon, lat in corners if (point := fields.point(lat, lon))]
    if points:
        lats, lons = [point["lat"] for point in points], [point["lon"] for point in points]
        west, south, east, north = place["bbox"] = [min(lons), min(lats), max(lons), max(lats)]
        if east - west <= 180:  # A wider box crosses the antimeridian, and its middle is on the far side of the globe.
            place.update(lat=round((south + north) / 2, 5), lon=round((west + east) / 2, 5))
    return place
