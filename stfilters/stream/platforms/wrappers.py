"""What belongs to no one platform: an object that only wraps posts, and an API's answer that is only an error."""

from stfilters.cells import bare
from stfilters.records import Record
from stfilters.stream.platforms.post import TEXTS, added_by_users, api_error

NAME = "a list of posts"
_LISTS = frozenset({"statuses", "tweets", "posts", "feed", "data", "items", "results"})
KEYS = _LISTS | {"error"}

_OF_AN_ERROR = frozenset({"error", "message", "error_description", "reason", "$type"})
# A wrapper may have one of these, and so may a post.
_CAPTIONS = ("message", "title")
_OF_A_POST = TEXTS | {"post", "record", "legacy", "selftext"}


def members(document: Record) -> list[Record] | None:
    match document:
        case {"source_platform": str(), "data": dict(captured)}:  # Zeeschuimer's, laid out as 4CAT imports it.
            about = {name: value for name, value in document.items() if name != "data"}
            return [captured | added_by_users(document) | {"__import_meta": about}]
        case {"error": str(error) | int(error)} if _OF_AN_ERROR.issuperset(document) and _is_error(error, document):
            raise api_error(document.get("message") or error)
    lists = [value for name, value in document.items() if name in _LISTS and type(value) is list]
    if len(lists) != 1 or not all(type(item) is dict for item in lists[0]):
        return None
    if any(map(document.get, _CAPTIONS)) and not any(bare(name) in _OF_A_POST for item in lists[0] for name in item):
        return None
    return lists[0]


def _is_error(error: str | int, document: Record) -> bool:
    """Reddit gives the HTTP status, Bluesky a name such as RateLimitExceeded, and Mastodon a sentence alone."""
    if isinstance(error, int):
        return 400 <= error < 600
    return bool(error) and ("message" not in document or (error.isalpha() and error[0].isupper() and error != "None"))
