"""Tweets as snscrape writes them."""

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import has_object, lifted, platform_place, repost

NAME = "a tweet from snscrape"
KEYS = frozenset({"renderedContent", "retweetedTweet", "_type"})


def read(document: Record) -> Record | None:
    is_nested = has_object(document, "user", "retweetedTweet")
    if not (document["_type"] == "snscrape.modules.twitter.Tweet" if "_type" in document else is_nested):
        return None
    post = _own_words(document)
    return repost(post, _own_words(original)) if (original := document.get("retweetedTweet")) else post


def _own_words(tweet: Record) -> Record:
    place = tweet.get("place")
    return lifted(
        tweet,
        id=tweet.get("id"),
        text=fields.unescape(tweet.get("rawContent") or tweet["content"]),
        lang=tweet.get("lang"),
        created_at=tweet.get("date"),
        geo=fields.geo(tweet.get("coordinates")),
        platform_place=place and platform_place(place.get("fullName"), place.get("type"), place.get("countryCode"), []),
        profile_location=(tweet.get("user") or {}).get("location"),
    )
