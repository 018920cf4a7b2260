"""Platforms' own objects. Each has a small module that tells its objects from others and lifts out the posts.

A reader returns None for an object that is not its own, and an empty list for a notice. To add a platform, write
`read` and list it in `_READERS`, with keys of which its objects have at least one.
"""

from collections.abc import Callable

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream.platforms import twitter_v1

_READERS: list[tuple[frozenset[str], Callable[[Record], list[Record] | None]]] = [
    (twitter_v1.KEYS, twitter_v1.read),
]
_KEYS = frozenset().union(*(keys for keys, _ in _READERS))


def lift_posts(document: Record) -> list[Record] | None:
    """The posts in `document`: none in a notice, and many in a page. None if it is no platform's object."""
    if not _KEYS.isdisjoint(document):
        try:
            for keys, read in _READERS:
                if not keys.isdisjoint(document) and (posts := read(document)) is not None:
                    return posts
        except BadRecord:
            raise
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            platform = read.__module__.rpartition(".")[2]
            raise BadRecord(f"looks like a {platform} object, but a field is missing or odd ({error})") from None
    return None
