"""Twitter's API v1.1: tweets, search results and stream notices. An account's archive has the same fields."""

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import flat_post, platform_place, repost
from stfilters.timestamps import offset_name, zone_name

_NOTICES = frozenset(
    {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends"}
)
KEYS = _NOTICES | {"id_str", "retweeted_status", "extended_tweet", "statuses", "tweet"}


def read(document: Record) -> list[Record] | None:
    if len(document) == 1 and not _NOTICES.isdisjoint(document):
        return []
    if _is_tweet(document):
        return [_post(document)]
    if type(tweet := document.get("tweet")) is dict and "id_str" in tweet:
        return [_post(tweet)]
    if "search_metadata" in document or (len(document) == 1 and type(document.get("statuses")) is list):
        return [_post(tweet) for tweet in document["statuses"]]
    return None


def _is_tweet(document: Record) -> bool:
    if any(type(document.get(name)) is dict for name in ("retweeted_status", "extended_tweet")):
        return True
    nested = any(type(document.get(name)) is dict for name in ("user", "entities"))
    return nested and "id_str" in document and ("text" in document or "full_text" in document)


def _post(tweet: Record) -> Record:
    post = _own_words(tweet)
    if original := tweet.get("retweeted_status"):
        return repost(post, _own_words(original))
    return post


def _own_words(tweet: Record) -> Record:
    user = tweet["user"] if type(tweet.get("user")) is dict else {}
    zone = _zone(user)
    return flat_post(
        tweet,
        id=tweet.get("id_str") or tweet.get("id"),
        text=fields.unescape((tweet.get("extended_tweet") or tweet).get("full_text") or tweet.get("text", "")),
        lang=tweet.get("lang"),
        created_at=tweet.get("created_at"),
        geo=_geo(tweet),
        timezone=zone,
        timezone_source=zone and "profile",
        platform_place=_place(tweet.get("place")),
        profile_location=user.get("location"),
    )


def _zone(user: Record) -> str | None:
    """`time_zone` is mostly a label such as "Eastern Time (US & Canada)", which leaves only the offset."""
    name, offset = user.get("time_zone"), user.get("utc_offset")
    return zone_name(name) or (zone_name(offset_name(offset)) if type(offset) is int else None)


def _geo(tweet: Record) -> dict[str, float] | None:
    match tweet:
        case {"coordinates": {"coordinates": [lon, lat]}} | {"geo": {"coordinates": [lat, lon]}}:
            return fields.point(lat, lon)
    return None


def _place(place: object) -> Record | None:
    if not isinstance(place, dict) or not place:
        return None
    rings = (place.get("bounding_box") or {}).get("coordinates") or [[]]
    return platform_place(place.get("full_name"), place.get("place_type"), place.get("country_code"), rings[0])
