"""Tweets as scrapers write them: snscrape and twscrape, and the actors on Apify."""

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms import twitter_v1
from stfilters.stream.platforms.post import has_object, lifted, platform_place, repost, time_of

NAME = "a tweet from a scraper"
KEYS = frozenset(
    {"renderedContent", "retweetedTweet", "_type", "retweetCount", "retweeted_tweet", "twitterUrl", "noResults"}
)


def members(document: Record) -> list[Record] | None:
    return [] if document == {"noResults": True} else None


def read(document: Record) -> Record | None:
    if _is_from_snscrape(document):
        own_words, original = _snscrape, document.get("retweetedTweet")
    elif _is_from_apify(document):
        own_words, original = _apify, document.get("retweeted_tweet") or document.get("retweet")
    else:
        return None
    return repost(own_words(document), own_words(original)) if original else own_words(document)


def _is_from_snscrape(tweet: Record) -> bool:
    if "_type" in tweet:
        return bool(tweet["_type"] == "snscrape.modules.twitter.Tweet")
    return ("renderedContent" in tweet or "retweetedTweet" in tweet) and has_object(tweet, "user", "retweetedTweet")


def _is_from_apify(tweet: Record) -> bool:
    if "text" not in tweet and "fullText" not in tweet:
        return False
    match tweet:
        case {"author": {"userName": _}} | {"retweeted_tweet": dict()} | {"retweet": dict()}:
            return True
    return tweet.get("type") == "tweet" and has_object(tweet, "author", "place")


def _snscrape(tweet: Record) -> Record:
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


def _apify(tweet: Record) -> Record:
    author, written = tweet.get("author"), tweet.get("createdAt") or tweet.get("created_at")
    return lifted(
        tweet,
        id=tweet.get("id"),
        # Actors differ in which of the two they cut short.
        text=fields.unescape(max(tweet.get("fullText") or "", tweet.get("text") or "", key=len)),
        lang=tweet.get("lang"),
        created_at=time_of(written) or written or fields.time_in_tweet_id(tweet.get("id")),
        geo=twitter_v1.point_of(tweet),
        platform_place=twitter_v1.place_of(tweet),
        profile_location=type(author) is dict and author.get("location"),
    )
