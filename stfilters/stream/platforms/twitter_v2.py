"""Twitter's API v2: pages and stream messages, and twarc's flattened tweets."""

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import Complaint, lifted, platform_place, repost

_OF_A_TWEET = frozenset({"__twarc", "edit_history_tweet_ids", "referenced_tweets", "public_metrics", "note_tweet"})
_OF_A_PAGE = frozenset({"data", "includes", "meta", "errors"})
NAME = "a tweet of API v2"
KEYS = _OF_A_TWEET | _OF_A_PAGE


def members(page: Record) -> list[Record] | None:
    if "text" in page:
        return None
    match page:
        case {"data": {"id": str(), "text": _} as tweet}:
            tweets = [tweet]
        case {"data": [{"id": str(), "text": _}, *_] as listed}:
            tweets = list(map(dict, listed))
        case {"meta": {"result_count": 0}}:
            return []
        case {"errors": [{"title": reason} | {"message": reason}, *_]} if "data" not in page:
            raise Complaint(f"the API answered {reason!s:.80}; posts may be missing")
        case _:
            return None
    # Each tweet takes along what is said of them all, and `read` knows it by its `includes`.
    of_all = {name: value for name, value in page.items() if name not in _OF_A_PAGE}
    includes = {"includes": _by_id(page.get("includes") or {})}
    return [of_all | tweet | includes for tweet in tweets]


def read(tweet: Record) -> Record | None:
    if "text" not in tweet or not any(isinstance(tweet.get(name), dict | list) for name in (*_OF_A_TWEET, "includes")):
        return None
    return _post(_flatten(tweet) if "includes" in tweet else tweet)


def _by_id(includes: Record) -> Record:
    """Each kind's list as an index. One that is an index already stays, so a page is indexed once."""
    listed = {kind: includes.get(kind, []) for kind in ("tweets", "users", "places")}
    return {
        kind: items if type(items) is dict else {item["id"]: item for item in items} for kind, items in listed.items()
    }


def _flatten(tweet: Record) -> Record:
    """Put what a tweet refers to into it, as `twarc2 flatten` does, so that `raw` stands on its own."""
    flat = dict(tweet)
    includes = _by_id(flat.pop("includes"))
    if author := includes["users"].get(tweet.get("author_id")):
        flat["author"] = author
    if geo := tweet.get("geo"):
        flat["geo"] = includes["places"].get(geo.get("place_id"), {}) | geo
    if references := tweet.get("referenced_tweets"):
        flat["referenced_tweets"] = [includes["tweets"].get(other["id"], {}) | other for other in references]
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
    return lifted(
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
