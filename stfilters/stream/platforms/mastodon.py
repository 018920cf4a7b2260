"""Mastodon: statuses, threads, the events of its streaming API, and the outbox.json of an account's archive."""

import html
import re

import orjson

from stfilters.records import Record
from stfilters.stream.platforms.post import Platform, lifted, repost, time_of

_KEYS = frozenset({"content", "payload", "orderedItems", "descendants", "stream"})

# The events of the streaming API that bring no new status.
NOTICES = frozenset({"delete", "notification", "notifications_merged", "filters_changed", "conversation"})
NOTICES |= {"announcement", "announcement.reaction", "announcement.delete", "encrypted_message"}

_ADDRESSES = frozenset({"uri", "account", "attributedTo"})

# The server has sanitised the markup, so a "<" always opens a tag.
_PARAGRAPH_END = re.compile(r"</(?:p|blockquote|pre|ul|ol|h\d)>\s*")
_LINE_END = re.compile(r"<br ?/?>|</li>")
# For clients that cannot show a quoted post, the server adds "RE:" and a link to it. Other servers use a span.
_QUOTE_FALLBACK = re.compile(
    r"<p [^<>]*quote-inline[^<>]*>.{0,2000}?</p>"
    r"|<span [^<>]*quote-inline[^<>]*>(?:[^<]|<br ?/?>){0,300}(?:<a .{0,2000}?</a>\s*)?</span>",
    re.DOTALL,
)
_TAG = re.compile(r"<[^<>]*>")


def _members(document: Record) -> list[Record] | None:
    match document:
        case {"orderedItems": list(activities)}:  # A boost has only a link as its object.
            return [activity["object"] for activity in activities if type(activity["object"]) is dict]
        case {"ancestors": list(above), "descendants": list(below)}:
            return list(map(dict, above + below))
        case {"event": str(event), "payload": str(status)}:
            return [dict(orjson.loads(status))] if event in ("update", "status.update") else []
        case {"event": str(event), "stream": list()} if event in NOTICES:
            return []
    return None


def _read(document: Record) -> Record | None:
    if "content" not in document or not ("spoiler_text" in document or "reblog" in document or _has_markup(document)):
        return None
    post = _own_words(document)
    return repost(post, _own_words(original)) if type(original := document.get("reblog")) is dict else post


def _has_markup(document: Record) -> bool:
    return str(document["content"]).startswith(("<p>", "<p ")) and not _ADDRESSES.isdisjoint(document)


def _own_words(status: Record) -> Record:
    is_archived = status.get("type") in ("Note", "Question")
    # A content warning is the author's own words too, and often says what the post is about.
    parts = status.get("summary" if is_archived else "spoiler_text"), _plain_text(status["content"])
    written = status.get("created_at") or status.get("published")
    return lifted(
        status,
        id=status.get("id"),
        text="\n\n".join(filter(None, parts)),
        lang=status.get("language") or next(iter(status.get("contentMap") or ()), None),
        created_at=time_of(written) or written,
    )


def _plain_text(markup: str) -> str:
    """Other tags leave no space, since links and hashtags are split over several."""
    if "quote-inline" in markup:
        markup = _QUOTE_FALLBACK.sub("", markup)
    text = markup.removeprefix("<p>").removesuffix("</p>")  # Many statuses have no other tag.
    if "<" in text:
        text = _TAG.sub("", _LINE_END.sub("\n", _PARAGRAPH_END.sub("\n\n", markup)))
    return html.unescape(text).strip()


PLATFORM = Platform("a Mastodon status", _KEYS, frozenset({"orderedItems", "descendants", "event"}), _members, _read)
