"""Mastodon statuses."""

import html
import re

from stfilters.records import Record
from stfilters.stream.platforms.post import flat_post, repost

KEYS = frozenset({"spoiler_text", "reblog", "account"})

# The server has sanitised the markup, so a "<" always opens a tag.
_PARAGRAPH_END = re.compile(r"</(?:p|blockquote|pre|ul|ol|h\d)>\s*")
_LINE_END = re.compile(r"<br ?/?>|</li>")
_TAG = re.compile(r"<[^<>]*>")


def read(document: Record) -> list[Record] | None:
    is_status = type(document.get("account")) is dict or "spoiler_text" in document or "reblog" in document
    if not is_status or "content" not in document:
        return None
    post = _own_words(document)
    return [repost(post, _own_words(original)) if type(original := document.get("reblog")) is dict else post]


def _own_words(status: Record) -> Record:
    # A content warning is the author's own words too, and often says what the post is about.
    parts = status.get("spoiler_text"), _plain_text(status["content"])
    return flat_post(
        status,
        id=status.get("id"),
        text="\n\n".join(filter(None, parts)),
        lang=status.get("language"),
        created_at=status.get("created_at"),
    )


def _plain_text(markup: str) -> str:
    """Other tags leave no space, since links and hashtags are split over several."""
    with_breaks = _LINE_END.sub("\n", _PARAGRAPH_END.sub("\n\n", markup))
    return html.unescape(_TAG.sub("", with_breaks)).strip()
