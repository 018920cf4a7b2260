"""Bluesky: the events of Jetstream, few of which are posts, and the post views of its API."""

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream.platforms.post import lifted
from stfilters.timestamps import read_timestamp

NAME = "a Bluesky object"
KEYS = frozenset({"time_us", "record", "post"})

_POSTS = "app.bsky.feed.post"


def members(event: Record) -> list[Record] | None:
    if not _is_event(event):
        return None
    commit = event.get("commit") or {}
    return [event] if commit.get("collection") == _POSTS and commit.get("operation") != "delete" else []


def read(document: Record) -> Record | None:
    if _is_event(document):
        commit = document["commit"]
        uri = f"at://{document['did']}/{_POSTS}/{commit['rkey']}"
        return _post(document, uri, commit["record"], document["time_us"])
    view = document.get("post", document)  # An item of a feed has its view under `post`.
    if "text" not in document and type(view) is dict and str(view.get("uri")).startswith("at://"):
        return _post(document, view["uri"], view["record"], view.get("indexedAt"))
    return None


def _is_event(document: Record) -> bool:
    return "did" in document and "time_us" in document and "text" not in document


def _post(raw: Record, uri: str, record: Record, received_at: object) -> Record:
    languages = record.get("langs") or []
    try:
        read_timestamp(created_at := record.get("createdAt") or record.get("created_at"))
    except BadRecord:  # The client sets it, and may set anything.
        created_at = received_at
    lang = languages[0] if len(languages) == 1 else None
    return lifted(raw, id=uri, text=record["text"], lang=lang, created_at=created_at)
