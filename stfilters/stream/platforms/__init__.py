"""Platforms' own objects, made into flat posts.

A platform's module has a `NAME`, `KEYS` of which each of its objects has at least one, and one or both of:

    members(document)   for a page or other wrapper, the objects in it; an empty list for a notice
    read(document)      for a post, the flat record

Both return None for what is not theirs. To add a platform, write such a module and list it in `_PLATFORMS`.
"""

from typing import Any

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream.platforms import bluesky, mastodon, snscrape, twitter_v1, twitter_v2, wrappers

_PLATFORMS = (twitter_v1, twitter_v2, snscrape, mastodon, bluesky, wrappers)
KEYS = frozenset[str]().union(*(platform.KEYS for platform in _PLATFORMS))


def members(document: Record) -> list[Record]:
    """The objects that are to give a post each: none in a notice, many in a page, and else the document itself."""
    found: list[Record] | None = _ask("members", document)
    return [document] if found is None else found


def flat_post(member: Record) -> Record:
    """A platform's post as a flat record, and any other object as it is."""
    return _ask("read", member) or member


def _ask(question: str, document: Record) -> Any:
    for platform in _PLATFORMS:
        try:
            if document.keys().isdisjoint(platform.KEYS) or not hasattr(platform, question):
                continue
            if (answer := getattr(platform, question)(document)) is not None:
                return answer
        except BadRecord:
            raise
        except (AttributeError, LookupError, TypeError, ValueError):
            raise BadRecord(f"looks like {platform.NAME}, but a field is missing or of the wrong type") from None
    return None
