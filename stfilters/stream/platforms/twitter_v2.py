"""Twitter's API v2: pages and stream messages, twarc's flattened tweets, and the rows of twarc-csv."""

import orjson

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import flat_post, platform_place, repost

_OF_A_TWEET = frozenset({"__twarc", "edit_history_tweet_ids", "referenced_tweets", "public_metrics", "note_tweet"})
_OF_A_PAGE = frozenset({"data", "includes", "meta", "errors"})
_RETWEETED_COLUMN = "referenced_tweets.retweeted.id"
KEYS = _OF_A_TWEET | _OF_A_PAGE | {_RETWEETED_COLUMN}


def read(document: Record) -> list[Record] | None:
    if "text" not in document:
        return _page(document)
    if _RETWEETED_COLUMN in document:
        return [_row(document)]
    if any(isinstance(document.get(name), dict | list) for name in _OF_A_TWEET):
        return [_post(document)]
    return None


def _page(page: Record) -> list[Record] | None:
    if "data" not in page:  # No results, or the stream's word that it will disconnect.
        return [] if page.keys() <= _OF_A_PAGE | {"__twarc"} else None
    tweets = page["data"] if type(page["data"]) is list else [page["data"]]
    if tweets and not any(type(tweet) is dict and "text" in tweet for tweet in tweets):
        return None
    included = page.get("includes") or {}
    index = {kind: {item["id"]: item for item in included.get(kind, ())} for kind in ("tweets", "users", "places")}
    of_all = {name: value for name, value in page.items() if name not in _OF_A_PAGE}
    return [_post(of_all | _flatten(tweet, index)) for tweet in tweets]


def _flatten(tweet: Record, index: dict[str, dict[str, Record]]) -> Record:
    """Put what a tweet refers to into it, as `twarc2 flatten` does, so that `raw` stands on its own."""
    flat = dict(tweet)
    if author := index["users"].get(tweet.get("author_id", "")):
        flat["author"] = author
    if geo := tweet.get("geo"):
        flat["geo"] = index["places"].get(geo.get("place_id"), {}) | geo
    if references := tweet.get("referenced_tweets"):
        flat["referenced_tweets"] = [index["tweets"].get(other["id"], {}) | other for other in references]
    return flat


def _post(tweet: Record) -> Record:
    post = _own_words(tweet)
    for other in tweet.get("referenced_tweets") or ():
        if other.get("type") == "retweeted":
            # The original is missing if it was deleted, or not asked for.
            return repost(post, _own_words(other if "text" in other else {"text": tweet["text"]} | other))
    return post


def _own_words(tweet: Record) -> Record:
    geo = tweet.get("geo") or {}
    return flat_post(
        tweet,
        id=tweet.get("id"),
        text=fields.unescape((tweet.get("note_tweet") or tweet)["text"]),
        lang=tweet.get("lang"),
        created_at=tweet.get("created_at") or fields.time_in_tweet_id(tweet.get("id")),
        geo=fields.geo(geo.get("coordinates")),
        platform_place=_place(geo, (geo.get("geo") or {}).get("bbox")),
        profile_location=(tweet.get("author") or {}).get("location"),
    )


def _place(place: Record, box: list[float] | None) -> Record | None:
    if not place.get("full_name"):
        return None
    corners = [box[:2], box[2:]] if box else []
    return platform_place(place["full_name"], place.get("place_type"), place.get("country_code"), corners)


def _row(row: Record) -> Record:
    """A flat record, so it keeps its columns. twarc-csv has put in a retweet's original text already."""
    place = {name.removeprefix("geo."): value for name, value in row.items() if name.startswith("geo.") and value}
    lifted = {
        "text": fields.unescape(row["text"].replace("\\n", "\n")),
        "geo": fields.geo({"type": "Point", "coordinates": orjson.loads(place.get("coordinates.coordinates", "0"))}),
        "platform_place": _place(place, orjson.loads(place.get("geo.bbox", "null"))),
        "profile_location": row.get("author.location"),
        "retweet_of": fields.post_id(row[_RETWEETED_COLUMN]),
    }
    return row | {name: value for name, value in lifted.items() if value}
