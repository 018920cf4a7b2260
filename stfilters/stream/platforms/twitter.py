"""Twitter and X, in the four shapes that a tweet has.

API_V1     tweets and stream notices. An account's archive has the same fields, and long posts apart.
API_V2     pages, stream messages, and twarc's flattened tweets. X has renamed what had "tweet" in its name, such as
           `note_tweet` to `note_post`, and both names are in use.
WEB        the GraphQL answers that X's own site is sent, and so what Zeeschuimer and 4CAT capture.
SCRAPERS   snscrape and twscrape, and the actors on Apify.
"""

from typing import Any

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import (
    Notice,
    Platform,
    added_by_users,
    api_error,
    has_object,
    lifted,
    platform_place,
    repost,
    time_of,
)
from stfilters.timestamps import offset_name, zone_name

# API v1.1.

_V1_NOTICES = frozenset(
    {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends"}
)
_V1_KEYS = _V1_NOTICES | {"id_str", "retweeted_status", "extended_tweet", "tweet", "noteTweet"}


def _v1_members(document: Record) -> list[Record] | None:
    return [] if len(document) == 1 and not _V1_NOTICES.isdisjoint(document) else None


def _read_v1(document: Record) -> Record | None:
    if type(note := document.get("noteTweet")) is dict and "noteTweetId" in note:
        text, written = fields.unescape(note["core"]["text"]), note.get("createdAt")
        return lifted(note, id=note["noteTweetId"], text=text, lang=None, created_at=time_of(written) or written)
    if type(archived := document.get("tweet")) is dict and "id_str" in archived:
        document = archived
    elif not _is_v1(document):
        return None
    post = _v1_post(document)
    return repost(post, _v1_post(original)) if (original := document.get("retweeted_status")) else post


def _is_v1(document: Record) -> bool:
    if has_object(document, "retweeted_status", "extended_tweet"):
        return True
    has_text = "text" in document or "full_text" in document
    return has_text and "id_str" in document and has_object(document, "user", "entities", "coordinates", "place")


def _v1_post(tweet: Record) -> Record:
    user = tweet["user"] if type(tweet.get("user")) is dict else {}
    zone, written = _zone(user) if user else None, tweet.get("created_at")
    return lifted(
        tweet,
        id=tweet.get("id_str") or tweet.get("id"),
        text=fields.unescape((tweet.get("extended_tweet") or tweet).get("full_text") or tweet.get("text") or ""),
        lang=tweet.get("lang"),
        created_at=time_of(written) or written or tweet.get("timestamp_ms"),
        geo=_v1_point(tweet),
        zone=zone,
        platform_place=_v1_place(tweet),
        profile_location=user.get("location"),
    )


def _zone(user: Record) -> str | None:
    """`time_zone` is mostly a label such as "Eastern Time (US & Canada)", which leaves only the offset."""
    name, offset = user.get("time_zone"), user.get("utc_offset")
    return zone_name(name) or (zone_name(offset_name(offset)) if type(offset) is int else None)


def _v1_point(tweet: Record) -> dict[str, float] | None:
    if not tweet.get("coordinates") and not tweet.get("geo"):
        return None
    match tweet:
        case {"coordinates": {"coordinates": [lon, lat]}} | {"geo": {"coordinates": [lat, lon]}}:
            return fields.point(lat, lon)
    return None


def _v1_place(tweet: Record) -> Record | None:
    if not (place := tweet.get("place")) or type(place) is not dict:
        return None
    rings = (place.get("bounding_box") or {}).get("coordinates") or [[]]
    return platform_place(place.get("full_name"), place.get("place_type"), place.get("country_code"), rings[0])


API_V1 = Platform("a tweet of API v1.1", _V1_KEYS, _V1_NOTICES, _v1_members, _read_v1)


# API v2.

_OF_A_TWEET = frozenset({"__twarc", "edit_history_tweet_ids", "referenced_tweets", "public_metrics", "note_tweet"})
_OF_A_TWEET |= {"edit_history_post_ids", "referenced_posts", "note_post"}
_OF_A_PAGE = frozenset({"data", "includes", "meta", "errors"})
_V2_KEYS = _OF_A_TWEET | _OF_A_PAGE | {"title"}


def _v2_members(page: Record) -> list[Record] | None:
    if "source_platform" in page:  # Zeeschuimer's wrapper, whose `data` may look like a tweet.
        return None
    tweets: list[Any] = found if type(found := page.get("data")) is list else [found]
    if not (tweets and type(first := tweets[0]) is dict and type(first.get("id")) is str and "text" in first):
        return _v2_notice(page)
    # Each tweet takes along what is said of them all, and `_read_v2` knows it by its `includes`.
    of_all = {} if _OF_A_PAGE.issuperset(page) else {name: page[name] for name in page if name not in _OF_A_PAGE}
    includes = _by_id(page.get("includes") or {})
    return [{**of_all, **tweet, "includes": includes} for tweet in tweets]


def _v2_notice(page: Record) -> list[Record] | None:
    match page:
        case {"meta": {"result_count": 0}}:
            return []
        case {"errors": [{"title": reason} | {"message": reason}, *_]} if not page.get("data"):
            raise api_error(reason)
        case {"title": str(reason), "type": str(kind)} if kind == "about:blank" or "/2/problems/" in kind:
            raise api_error(reason)
    return None


def _read_v2(tweet: Record) -> Record | None:
    if "text" not in tweet:
        return None
    if type(tweet.get("includes")) is not _Index and {dict, list}.isdisjoint(
        map(type, map(tweet.get, ("includes", *_OF_A_TWEET)))
    ):
        return None
    return _v2_post_or_retweet(_flatten(tweet) if tweet.get("includes") is not None else tweet)


class _Index(Record):
    """A page's `includes` by kind and id. All its tweets share one."""


def _by_id(includes: Record) -> Record:
    if type(includes) is _Index:
        return includes
    index = _Index()
    for kind in ("tweets", "users", "places"):
        items = includes.get(kind) or (kind == "tweets" and includes.get("posts")) or {}
        index[kind] = items if type(items) is dict else {item["id"]: item for item in items}
    return index


def _flatten(tweet: Record) -> Record:
    """Put what a tweet refers to into it, as `twarc2 flatten` does, so that `raw` stands on its own."""
    flat = dict(tweet)
    includes = _by_id(flat.pop("includes"))
    if author := includes["users"].get(tweet.get("author_id")):
        flat["author"] = author
    if geo := tweet.get("geo"):
        flat["geo"] = includes["places"].get(geo.get("place_id"), {}) | geo
    for name in ("referenced_tweets", "referenced_posts"):
        if references := tweet.get(name):
            flat[name] = [includes["tweets"].get(other["id"], {}) | other for other in references]
    return flat


def _v2_post_or_retweet(tweet: Record) -> Record:
    post = _v2_post(tweet)
    for other in tweet.get("referenced_tweets") or tweet.get("referenced_posts") or ():
        if other.get("type") in ("retweeted", "reposted"):
            # The original is missing if it was deleted, or not asked for.
            return repost(post, _v2_post(other if other.get("text") else other | {"text": tweet["text"]}))
    return post


def _v2_post(tweet: Record) -> Record:
    geo, written = tweet.get("geo") or {}, tweet.get("created_at")
    note = tweet.get("note_tweet") or tweet.get("note_post") or {}
    return lifted(
        tweet,
        id=tweet.get("id"),
        text=fields.unescape(note.get("text") or tweet["text"]),
        lang=tweet.get("lang"),
        created_at=time_of(written) or written or fields.time_in_tweet_id(tweet.get("id")),
        geo=geo and fields.geo(geo.get("coordinates")),
        platform_place=geo and _v2_place(geo, (geo.get("geo") or {}).get("bbox")),
        profile_location=(tweet.get("author") or {}).get("location"),
    )


def _v2_place(place: Record, box: list[float] | None) -> Record | None:
    if not place.get("full_name"):
        return None
    corners = [box[:2], box[2:]] if box else []
    return platform_place(place["full_name"], place.get("place_type"), place.get("country_code"), corners)


API_V2 = Platform("a tweet of API v2", _V2_KEYS, _OF_A_PAGE | {"title"}, _v2_members, _read_v2)


# X's own site.

_WEB_KEYS = frozenset({"legacy", "__typename", "data"})

_OF_AN_ANSWER = frozenset({"data", "errors", "extensions"})
_HOLDERS = ("tweet_results", "tweetResult", "tweet_result")


def _web_members(answer: Record) -> list[Record] | None:
    """The tweets of a timeline, a search or a conversation, which each lie at a depth of their own."""
    if type(answer.get("data")) is not dict or not _OF_AN_ANSWER.issuperset(answer):
        return None
    tweets, is_timeline = [], False
    waiting = [answer["data"]]
    while waiting:
        if type(node := waiting.pop()) is list:
            waiting.extend(reversed(node))
        elif type(node) is dict:
            if holder := next(filter(node.__contains__, _HOLDERS), None):
                held = node[holder] if type(node[holder]) is list else [node[holder]]
                tweets += [dict(item["result"]) for item in held if item and item.get("result")]
            else:
                waiting.extend(reversed(node.values()))
            is_timeline = is_timeline or bool(holder) or "instructions" in node
    return tweets if is_timeline else None


def _read_web(document: Record) -> Record | None:
    if document.get("__typename") in ("TweetTombstone", "TweetUnavailable"):
        raise Notice("not a post: a tweet that was deleted or withheld")
    tweet = _unwrapped(document)
    if type(legacy := tweet.get("legacy")) is not dict or "full_text" not in legacy or "text" in document:
        return None
    post = _web_post(tweet)
    post |= added_by_users(document)
    post["raw"] = document
    retweeted = legacy.get("retweeted_status_result")
    original = _unwrapped(retweeted.get("result") or {}) if retweeted else {}
    if original.get("legacy"):
        return repost(post, _web_post(original))
    if original_id := original.get("rest_id") or legacy.get("retweeted_status_id_str"):
        return repost(post, post | {"id": original_id, "created_at": fields.time_in_tweet_id(original_id)})
    return post


def _unwrapped(result: Record) -> Record:
    """A tweet whose reach is limited lies one level down."""
    return inner if type(inner := result.get("tweet")) is dict else result


def _web_post(tweet: Record) -> Record:
    post = _v1_post(tweet["legacy"])
    post["id"] = tweet.get("rest_id") or post["id"]
    if "note_tweet" in tweet and (text := _below(tweet, "note_tweet", "note_tweet_results", "result", "text")):
        post["text"] = fields.unescape(text)
    user = _below(tweet, "core", "user_results", "result") or tweet.get("user")
    location = _below(user, "legacy", "location") or _below(user, "location")
    if location := _below(location, "location") if type(location) is dict else location:
        post["profile_location"] = location
    return post


def _below(node: Any, *path: str) -> Any:
    for name in path:
        if type(node) is not dict:
            return None
        node = node.get(name)
    return node


WEB = Platform("a tweet from X's site", _WEB_KEYS, frozenset({"data"}), _web_members, _read_web)


# Scrapers.

_SCRAPED_KEYS = frozenset(
    {"renderedContent", "retweetedTweet", "_type", "retweetCount", "retweeted_tweet", "twitterUrl", "noResults"}
)


def _scraped_members(document: Record) -> list[Record] | None:
    return [] if document == {"noResults": True} else None


def _read_scraped(document: Record) -> Record | None:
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
    if type(author := tweet.get("author")) is dict and "userName" in author:
        return True
    return has_object(tweet, "retweeted_tweet", "retweet") or (
        tweet.get("type") == "tweet" and has_object(tweet, "author", "place")
    )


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
        geo=_v1_point(tweet),
        platform_place=_v1_place(tweet),
        profile_location=type(author) is dict and author.get("location"),
    )


SCRAPERS = Platform("a tweet from a scraper", _SCRAPED_KEYS, frozenset({"noResults"}), _scraped_members, _read_scraped)
