"""Bluesky: the events of Jetstream, few of which are posts, and its API's post views, threads and records."""

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream.platforms.post import Notice, Platform, api_error, lifted, time_of
from stfilters.timestamps import read_timestamp

_KEYS = frozenset({"time_us", "record", "post", "$type", "payload", "value", "records", "thread"})

_POSTS = "app.bsky.feed.post"
_EVENT = "network.bsky.jetstream.subscribeEvents#"


def _members(document: Record) -> list[Record] | None:
    if (records := document.get("records")) is not None and type(records) is list:
        is_listing = all(map(_has_uri, records)) if records else document.keys() <= {"records", "cursor"}
        return records if is_listing else None
    if type(thread := document.get("thread")) is list:  # getPostThreadV2 lays a thread out flat.
        if thread and all(map(_has_uri, thread)):
            return [item["value"]["post"] for item in thread if item["value"].get("post")]
    elif type(thread) is dict and (_has_uri(thread.get("post")) or _has_uri(thread)):
        return _thread(thread)
    return None


def _read(document: Record) -> Record | None:
    if "text" in document:
        return None
    if "did" in document and "time_us" in document:
        return _commit(document, document["did"], document.get("commit") or {}, document["time_us"])
    event = document.get("payload", document)  # Jetstream's second version, in its frame or taken out of it.
    if type(event) is dict and str(kind := event.get("$type")).startswith(_EVENT):
        if kind == _EVENT + "info":
            raise api_error(event["name"])
        return _commit(document, event.get("did"), event, event.get("time"))
    view = document.get("post", document)  # An item of a feed has its view under `post`.
    if not _has_uri(view):
        return None
    if "record" not in view and type(view.get("value")) is dict:
        if f"/{_POSTS}/" not in view["uri"]:
            raise Notice("not a post: a record of another kind")
        return _post(document, view["uri"], view["value"], None)
    return _post(document, view["uri"], view["record"], view.get("indexedAt")) if "record" in view else None


def _has_uri(item: object) -> bool:
    return type(item) is dict and str(item.get("uri")).startswith("at://")


def _thread(anchor: Record) -> list[Record]:
    """From the first post down, each followed by its replies. One that is deleted or blocked has no `post`."""
    nodes, waiting = [], [anchor]
    while anchor := anchor.get("parent") or {}:
        nodes.append(anchor)
    nodes.reverse()
    while waiting:
        nodes.append(node := waiting.pop())
        waiting.extend(reversed(node.get("replies") or ()))
    return [dict(node["post"]) for node in nodes if node.get("post")]


def _commit(raw: Record, did: object, commit: Record, received_at: object) -> Record:
    if commit.get("collection") != _POSTS or commit.get("operation") == "delete":
        raise Notice("not a post: a platform's notice")
    return _post(raw, f"at://{did}/{_POSTS}/{commit['rkey']}", commit["record"], received_at)


def _post(raw: Record, uri: str, record: Record, received_at: object) -> Record:
    languages = record.get("langs") or []
    created_at = record.get("createdAt") or record.get("created_at")
    try:
        created_at = time_of(created_at) or (read_timestamp(created_at) and created_at)
    except BadRecord:  # The client sets it, and may set anything.
        created_at = received_at
    lang = languages[0] if len(languages) == 1 else None
    return lifted(raw, id=uri, text=record["text"], lang=lang, created_at=created_at)


PLATFORM = Platform("a Bluesky object", _KEYS, frozenset({"records", "thread"}), _members, _read)
