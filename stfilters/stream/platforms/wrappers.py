"""An object that only wraps a list of posts, as search results and home-made exports do."""

from stfilters.records import Record

NAME = "a list of posts"
KEYS = frozenset({"statuses", "tweets", "posts", "feed", "data", "items", "results"})
_TEXTS = frozenset({"text", "full_text", "content", "tweet"})


def members(document: Record) -> list[Record] | None:
    lists = [value for name, value in document.items() if name in KEYS and type(value) is list]
    if len(lists) != 1 or not _TEXTS.isdisjoint(document):
        return None
    return lists[0] if all(type(item) is dict for item in lists[0]) else None
