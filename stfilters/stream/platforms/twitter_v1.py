"""Twitter's API v1.1: tweets and stream notices. An account's archive has the same fields, and long posts apart."""

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import has_object, lifted, platform_place, repost, time_of
from stfilters.timestamps import offset_name, zone_name

_NOTICES = frozenset(
    {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends"}
)
NAME = "a tweet of API v1.1"
KEYS = _NOTICES | {"id_str", "retweeted_status", "extended_tweet", "tweet", "noteTweet"}


def members(document: Record) -> list[Record] | None:
    return [] if len(document) == 1 and not _NOTICES.isdisjoint(document) else None


def read(document: Record) -> Record | None:
    if type(note := document.get("noteTweet")) is dict and "noteTweetId" in note:
        text, written = fields.unescape(note["core"]["text"]), note.get("createdAt")
        return lifted(note, id=note["noteTweetId"], text=text, lang=None, created_at=time_of(written) or written)
    if type(archived := document.get("tweet")) is dict and "id_str" in archived:
        document = archived
    elif not _is_tweet(document):
        return None
    post = own_words(document)
    return repost(post, own_words(original)) if (original := document.get("retweeted_status")) else post


def _is_tweet(document: Record) -> bool:
    if has_object(document, "retweeted_status", "extended_tweet"):
        return True
    has_text = "text" in document or "full_text" in document
    return has_text and "id_str" in document and has_object(document, "user", "entities", "coordinates", "place")


def own_words(tweet: Record) -> Record:
    user = tweet["user"] if type(tweet.get("user")) is dict else {}
    zone, written = _zone(user) if user else None, tweet.get("created_at")
    return lifted(
        tweet,
        id=tweet.get("id_str") or tweet.get("id"),
        text=fields.unescape((tweet.get("extended_tweet") or tweet).get("full_text") or tweet.get("text") or ""),
        lang=tweet.get("lang"),
        created_at=time_of(written) or written or tweet.get("timestamp_ms"),
        geo=point_of(tweet),
        timezone=zone,
        timezone_source=zone and "profile",
        platform_place=place_of(tweet),
        profile_location=user.get("location"),
    )


def _zone(user: Record) -> str | None:
    """`time_zone` is mostly a label such as "Eastern Time (US & Canada)", which leaves only the offset."""
    name, offset = user.get("time_zone"), user.get("utc_offset")
    return zone_name(name) or (zone_name(offset_name(offset)) if type(offset) is int else None)


def point_of(tweet: Record) -> dict[str, float] | None:
    if not tweet.get("coordinates") and not tweet.get("geo"):
        return None
    match tweet:
        case {"coordinates": {"coordinates": [lon, lat]}} | {"geo": {"coordinates": [lat, lon]}}:
            return fields.point(lat, lon)
    return None


def place_of(tweet: Record) -> Record | None:
    if not isinstance(place := tweet.get("place"), dict) or not place:
        return None
    rings = (place.get("bounding_box") or {}).get("coordinates") or [[]]
    return platform_place(place.get("full_name"), place.get("place_type"), place.get("country_code"), rings[0])
