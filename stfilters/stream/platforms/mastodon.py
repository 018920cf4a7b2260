"""Mastodon: statuses, the events of its streaming API, and the outbox.json of an account's archive."""

import html
import re

import orjson

from stfilters.records import Record
from stfilters.stream.platforms.post import lifted, repost

NAME = "a Mastodon status"
KEYS = frozenset({"content", "payload", "orderedItems"})

_ADDRESSES = frozenset({"uri", "account", "attributedTo"})

# The server has sanitised the markup, so a "<" always opens a tag.
_PARAGRAPH_END = re.compile(r"</(?:p|blockquote|pre|ul|ol|h\d)>\s*")
_LINE_END = re.compile(r"<br ?/?>|</li>")
_TAG = re.compile(r"<[^<>]*>")


def members(document: Record) -> list[Record] | None:
    match document:
        case {"orderedItems": list(activities)}:  # A boost has only a link as its object.
            return [activity["object"] for activity in activities if type(activity["object"]) is dict]
        case {"event": str(event), "payload": str(status)} if "text" not in document:
            return [dict(orjson.loads(status))] if event in ("update", "status.update") else []
    return None


def read(document: Record) -> Record | None:
    is_markup = str(document.get("content")).startswith(("<p>", "<p ")) and not _ADDRESSES.isdisjoint(document)
    if "content" not in document or not (is_markup or "spoiler_text" in document or "reblog" in document):
        return None
    post = _own_words(document)
    return repost(post, _own_words(original)) if type(original := document.get("reblog")) is dict else post


def _own_words(status: Record) -> Record:
    is_archived = status.get("type") in ("Note", "Question")
    # A content warning is the author's own words too, and often says what the post is about.
    parts = status.get("summary" if is_archived else "spoiler_text"), _plain_text(status["content"])
    return lifted(
        status,
        id=status.get("id"),
        text="\n\n".join(filter(None, parts)),
        lang=status.get("language") or next(iter(status.get("contentMap") or ()), None),
        created_at=status.get("created_at") or status.get("published"),
    )


def _plain_text(markup: str) -> str:
    """Other tags leave no space, since links and hashtags are split over several."""
    with_breaks = _LINE_END.sub("\n", _PARAGRAPH_END.sub("\n\n", markup))
    return html.unescape(_TAG.sub("", with_breaks)).strip()
