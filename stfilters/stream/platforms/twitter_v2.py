"""Twitter's API v2: pages and stream messages, and twarc's flattened tweets.

X has renamed what had "tweet" in its name, such as `note_tweet` to `note_post`. Both names are in use.
"""

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import api_error, lifted, platform_place, repost, time_of

_OF_A_TWEET = frozenset({"__twarc", "edit_history_tweet_ids", "referenced_tweets", "public_metrics", "note_tweet"})
_OF_A_TWEET |= {"edit_history_post_ids", "referenced_posts", "note_post"}
_OF_A_PAGE = frozenset({"data", "includes", "meta", "errors"})
NAME = "a tweet of API v2"
KEYS = _OF_A_TWEET | _OF_A_PAGE | {"title"}


def members(page: Record) -> list[Record] | None:
    if "source_platform" in page:  # Zeeschuimer's wrapper, whose `data` may look like a tweet.
        return None
    match page:
        case {"data": {"id": str(), "text": _} as tweet}:
            tweets = [tweet]
        case {"data": [{"id": str(), "text": _}, *_] as listed}:
            tweets = list(map(dict, listed))
        case {"meta": {"result_count": 0}}:
            return []
        case {"errors": [{"title": reason} | {"message": reason}, *_]} if not page.get("data"):
            raise api_error(reason)
        case {"title": str(reason), "type": str(kind)} if kind == "about:blank" or "/2/problems/" in kind:
            raise api_error(reason)
        case _:
            return None
    # Each tweet takes along what is said of them all, and `read` knows it by its `includes`.
    of_all = {name: value for name, value in page.items() if name not in _OF_A_PAGE}
    includes = {"includes": _by_id(page.get("includes") or {})}
    return [of_all | tweet | includes for tweet in tweets]


def read(tweet: Record) -> Record | None:
    if "text" not in tweet or {dict, list, _Index}.isdisjoint(map(type, map(tweet.get, ("includes", *_OF_A_TWEET)))):
        return None
    return _post(_flatten(tweet) if tweet.get("includes") is not None else tweet)


class _Index(Record):
    """A page's `includes` by kind and id. All its tweets share one."""


def _by_id(includes: Record) -> Record:
    if type(includes) is _Index:
        return includes
    listed = {kind: includes.get(kind) or [] for kind in ("tweets", "users", "places")}
    listed["tweets"] = listed["tweets"] or includes.get("posts") or []
    return _Index(
        (kind, items if type(items) is dict else {item["id"]: item for item in items}) for kind, items in listed.items()
    )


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


def _post(tweet: Record) -> Record:
    post = _own_words(tweet)
    for other in tweet.get("referenced_tweets") or tweet.get("referenced_posts") or ():
        if other.get("type") in ("retweeted", "reposted"):
            # The original is missing if it was deleted, or not asked for.
            return repost(post, _own_words(other if other.get("text") else other | {"text": tweet["text"]}))
    return post


def _own_words(tweet: Record) -> Record:
    geo, written = tweet.get("geo") or {}, tweet.get("created_at")
    note = tweet.get("note_tweet") or tweet.get("note_post") or {}
    return lifted(
        tweet,
        id=tweet.get("id"),
        text=fields.unescape(note.get("text") or tweet["text"]),
        lang=tweet.get("lang"),
        created_at=time_of(written) or written or fields.time_in_tweet_id(tweet.get("id")),
        geo=geo and fields.geo(geo.get("coordinates")),
        platform_place=geo and _place(geo, (geo.get("geo") or {}).get("bbox")),
        profile_location=(tweet.get("author") or {}).get("location"),
    )


def _place(place: Record, box: list[float] | None) -> Record | None:
    if not place.get("full_name"):
        return None
    corners = [box[:2], box[2:]] if box else []
    return platform_place(place["full_name"], place.get("place_type"), place.get("country_code"), corners)
