"""Platforms' own objects, made into flat posts.

    twitter, mastodon, bluesky, telegram, reddit   a platform each
    post                                           what they share

To add a platform, write a module with a `post.Platform`, and list that in `_PLATFORMS` below.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream.platforms import bluesky, mastodon, reddit, telegram, twitter
from stfilters.stream.platforms.post import Platform, added_by_users, api_error, text_names

_LISTS = frozenset({"statuses", "tweets", "posts", "feed", "data", "items", "results"})

_OF_AN_ERROR = frozenset({"error", "message", "error_description", "reason", "$type"})
# A wrapper may have one of these, and so may a post.
_CAPTIONS = ("message", "title")
_OF_A_POST = frozenset({"post", "record", "legacy", "selftext"})  # besides a text


def members(document: Record) -> list[Record]:
    """The objects that are to give a post each: none in a notice, many in a page, and else the document itself."""
    found: list[Record] | None = _ask("members", document)
    return [document] if found is None else found


def flat_post(member: Record) -> Record:
    """A platform's post as a flat record, and any other object as it is."""
    return _ask("read", member) or member


def _ask(question: str, document: Record) -> Any:
    for name, function in _candidates(question, *document):
        try:
            if (answer := function(document)) is not None:
                return answer
        except BadRecord:
            raise
        except (AttributeError, LookupError, TypeError, ValueError):
            raise BadRecord(f"looks like {name}, but a field is missing or of the wrong type") from None
    return None


@lru_cache(maxsize=1024)
def _candidates(question: str, *keys: str) -> list[tuple[str, Callable[[Record], Any]]]:
    """The platforms that may know an object with these keys. One with a text of its own is no wrapper or notice."""
    if question == "members" and text_names(*keys):
        return []
    return [
        (platform.name, getattr(platform, question))
        for platform in _PLATFORMS
        if getattr(platform, question)
        and not platform.keys.isdisjoint(keys)
        and (question == "read" or not platform.wrapper_keys.isdisjoint(keys))
    ]


def _unwrap(document: Record) -> list[Record] | None:
    """What belongs to no one platform: an object that only wraps posts, and an API's answer that is only an error."""
    if type(document.get("source_platform")) is str and type(document.get("data")) is dict:
        about = dict(document)  # Zeeschuimer's, laid out as 4CAT imports it.
        return [{**about.pop("data"), **added_by_users(document), "__import_meta": about}]
    match document:
        case {"error": str(error) | int(error)} if _OF_AN_ERROR.issuperset(document) and _is_error(error, document):
            raise api_error(document.get("message") or error)
    lists = [value for name, value in document.items() if name in _LISTS and type(value) is list]
    if len(lists) != 1 or not all(type(item) is dict for item in lists[0]):
        return None
    if any(map(document.get, _CAPTIONS)) and not any(
        text_names(*item) or _OF_A_POST & item.keys() for item in lists[0]
    ):
        return None
    return lists[0]


def _is_error(error: str | int, document: Record) -> bool:
    """Reddit gives the HTTP status, Bluesky a name such as RateLimitExceeded, and Mastodon a sentence alone."""
    if isinstance(error, int):
        return 400 <= error < 600
    return bool(error) and ("message" not in document or (error.isalpha() and error[0].isupper() and error != "None"))


_PLATFORMS = (
    twitter.API_V1,
    twitter.API_V2,
    twitter.WEB,
    twitter.SCRAPERS,
    mastodon.PLATFORM,
    bluesky.PLATFORM,
    telegram.PLATFORM,
    reddit.PLATFORM,
    Platform("a list of posts", _LISTS | {"error"}, _LISTS | {"error"}, _unwrap),
)
KEYS = frozenset[str]().union(*(platform.keys for platform in _PLATFORMS))
