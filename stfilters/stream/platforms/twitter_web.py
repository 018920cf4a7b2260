"""What X's own site is sent, and so what Zeeschuimer and 4CAT capture: GraphQL answers, and the tweets in them."""

from typing import Any

from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms import twitter_v1
from stfilters.stream.platforms.post import Notice, added_by_users, repost

NAME = "a tweet from X's site"
KEYS = frozenset({"legacy", "__typename", "data"})

_OF_AN_ANSWER = frozenset({"data", "errors", "extensions"})
_HOLDERS = ("tweet_results", "tweetResult", "tweet_result")


def members(answer: Record) -> list[Record] | None:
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


def read(document: Record) -> Record | None:
    if document.get("__typename") in ("TweetTombstone", "TweetUnavailable"):
        raise Notice("not a post: a tweet that was deleted or withheld")
    tweet = _unwrapped(document)
    if type(legacy := tweet.get("legacy")) is not dict or "full_text" not in legacy or "text" in document:
        return None
    post = _own_words(tweet)
    post.update(added_by_users(document), raw=document)
    original = _unwrapped((legacy.get("retweeted_status_result") or {}).get("result") or {})
    if original.get("legacy"):
        return repost(post, _own_words(original))
    if original_id := original.get("rest_id") or legacy.get("retweeted_status_id_str"):
        return repost(post, post | {"id": original_id, "created_at": fields.time_in_tweet_id(original_id)})
    return post


def _unwrapped(result: Record) -> Record:
    """A tweet whose reach is limited lies one level down."""
    return inner if type(inner := result.get("tweet")) is dict else result


def _own_words(tweet: Record) -> Record:
    post = twitter_v1.own_words(tweet["legacy"])
    post["id"] = tweet.get("rest_id") or post["id"]
    if text := _below(tweet, "note_tweet", "note_tweet_results", "result", "text"):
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
