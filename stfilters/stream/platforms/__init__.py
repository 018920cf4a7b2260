"""Platforms' own objects. Each has a small module that tells its objects from others and lifts out the posts.

A reader returns None for an object that is not its own, and an empty list for a notice. To add a platform, write
`read`, and `KEYS` of which each of its objects has at least one, and list the module in `_READERS`.
"""

from collections.abc import Callable

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream.platforms import bluesky, mastodon, snscrape, twitter_v1, twitter_v2

_READERS: list[tuple[frozenset[str], Callable[[Record], list[Record] | None]]] = [
    (platform.KEYS, platform.read) for platform in (twitter_v1, twitter_v2, snscrape, mastodon, bluesky)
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
