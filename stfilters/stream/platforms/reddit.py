"""Reddit: comments and submissions from Pushshift's dumps or the API, and the API's listings.

These are flat records already, and may be the rows of a table. So they keep their fields, and gain a `text`.
"""

from stfilters.cells import is_missing
from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.platforms.post import Notice, Platform, repost, text_names, time_of

_KEYS = frozenset({"subreddit", "subreddit_id", "selftext", "kind"})

_GONE = frozenset({"[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]", "[ Removed by moderator ]"})


def _members(document: Record) -> list[Record] | None:
    """The comments and submissions in a listing, each followed by its replies."""
    if document.get("kind") not in ("Listing", "t1", "t3", "more") or type(document.get("data")) is not dict:
        return None
    posts, waiting = [], [document]
    while waiting:
        thing = waiting.pop()
        if thing["kind"] == "Listing":
            waiting.extend(reversed(thing["data"]["children"]))
        elif thing["kind"] != "more":  # That one only names replies that were not fetched.
            posts.append(post := dict(thing["data"]))
            if replies := post.pop("replies", None):
                waiting.append(replies)
    return posts


def _read(document: Record) -> Record | None:
    is_reddits = "subreddit" in document or "subreddit_id" in document or "selftext" in document
    # A user's own text field, tokens or spans belong to a text that is not ours to change.
    is_prepared = text_names(*document) - {"body"} or "tokens" in document or "spans" in document
    if not is_reddits or is_prepared or (text := _text(document)) is None:
        return None
    post = document | {"text": text}
    if "created_at" not in document and (created_at := time_of(document.get("created_utc"))):
        post["created_at"] = created_at
    match document.get("crosspost_parent_list"):
        # Under another title, a crosspost has words of its own.
        case [dict(parent)] if parent.get("title") == document.get("title") and parent["title"] not in _GONE:
            original = {"id": parent.get("id"), "text": _text(parent), "created_at": parent.get("created_utc")}
            return repost(post | {"lang": post.get("lang")}, original | {"lang": None})
    return post


def _text(post: Record) -> str | None:
    title, body = post.get("title"), post.get("selftext") or post.get("body")
    parts = [part for part in (title, body) if type(part) is str]
    if len(parts) == 2:  # A table has a column for what a comment or a link lacks.
        parts = [part for part in parts if not is_missing(part)] or parts[1:]
    words = [part for part in parts if part not in _GONE]
    if parts and not words:
        raise Notice("not a post: one that was deleted or removed")
    return fields.unescape("\n\n".join(words)) if parts else None


PLATFORM = Platform("a post from Reddit", _KEYS, frozenset({"kind"}), _members, _read)
