"""Events of Bluesky's Jetstream. Few of them are posts: most are likes and follows."""

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream.platforms.post import flat_post
from stfilters.timestamps import read_timestamp

KEYS = frozenset({"time_us"})

_POSTS = "app.bsky.feed.post"


def read(event: Record) -> list[Record] | None:
    if "did" not in event or "text" in event:
        return None
    commit = event.get("commit") or {}
    if commit.get("collection") != _POSTS or commit.get("operation") == "delete":
        return []
    record = commit["record"]
    languages = record.get("langs") or []
    post = flat_post(
        event,
        id=f"at://{event['did']}/{_POSTS}/{commit['rkey']}",
        text=record["text"],
        lang=languages[0] if len(languages) == 1 else None,
        created_at=_time(record.get("createdAt"), event["time_us"]),
    )
    return [post]


def _time(by_client: object, by_server: object) -> object:
    try:
        read_timestamp(by_client)
    except BadRecord:
        return by_server
    return by_client
