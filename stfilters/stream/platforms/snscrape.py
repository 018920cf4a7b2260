"""Tweets as snscrape writes them."""

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import flat_post, platform_place, repost

KEYS = frozenset({"renderedContent", "retweetedTweet", "_type"})


def read(document: Record) -> list[Record] | None:
    is_tweet = document.get("_type") == "snscrape.modules.twitter.Tweet"
    if not (is_tweet or ("_type" not in document and type(document.get("user")) is dict)):
        return None
    post = _own_words(document)
    return [repost(post, _own_words(original)) if (original := document.get("retweetedTweet")) else post]


def _own_words(tweet: Record) -> Record:
    place = tweet.get("place")
    return flat_post(
        tweet,
        id=tweet.get("id"),
        text=fields.unescape(tweet.get("rawContent") or tweet["content"]),
        lang=tweet.get("lang"),
        created_at=tweet.get("date"),
        geo=fields.geo(tweet.get("coordinates")),
        platform_place=place and platform_place(place.get("fullName"), place.get("type"), place.get("countryCode"), []),
        profile_location=(tweet.get("user") or {}).get("location"),
    )
