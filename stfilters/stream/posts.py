"""Makes a flat input object into a record that stages can rely on."""

import re
from collections.abc import Callable
from typing import Any

from stfilters.errors import BadRecord
from stfilters.pipeline import ANNOTATE
from stfilters.records import Record
from stfilters.stream import columns, fields
from stfilters.stream.checks import check
from stfilters.stream.options import Options
from stfilters.timestamps import AmbiguousDate, is_canonical, read_timestamp, zone_name

_STEP_NAMES = frozenset({*ANNOTATE, "rejected"})
_NONZERO_DIGIT = re.compile("[1-9]")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[Ee]\+?\d\d|\d{16,}\.0")


def is_ours(record: Record) -> bool:
    """Whether a filter has written this record."""
    if type(steps := record.get("steps")) is not list:
        return False
    if "tokenize" in steps:
        return True
    return _strings(steps) and (not _STEP_NAMES.isdisjoint(steps) or (bool(steps) and _has_standard_fields(record)))


class Intake:
    """Checks and completes records in place. `warnings` gathers one message for each kind of doubt."""

    def __init__(self, options: Options) -> None:
        self.warnings: dict[str, str] = {}
        self._options = options
        self._names_fields = any(value for name, value in options._asdict().items() if name.endswith("_field"))

    def adopt(self, post: Record) -> Record:
        """Give a post from outside the standard fields."""
        if self._names_fields:
            for name, value in columns.named_by_user(post, self._options).items():
                if post.get(name, value) != value:
                    _set_aside(post, name)
                post[name] = value
        if found := columns.find(tuple(post)):
            self._copy_columns(post, found)
        if not _OUR_NAMES.isdisjoint(post):
            _move_namesakes(post)
        self._set_standard_fields(post)
        if not post["id"].isdigit() and _ROUNDED_ID.fullmatch(post["id"]):
            self.warnings["id"] = f"the id {post['id']} was rounded, as by a spreadsheet; export that column as text"
        post["steps"] = []
        return self._finish(post)

    def resume(self, record: Record) -> Record:
        """Take up a record from an earlier filter. A user's script may have been at it since."""
        if not _has_standard_fields(record):
            self._set_standard_fields(record)
        return self._finish(record)

    def _finish(self, record: Record) -> Record:
        if self._options.lang:
            record["lang"] = self._options.lang
        if self._options.slim:
            record.pop("raw", None)
        check(record)
        return record

    def _copy_columns(self, post: Record, found: columns.Columns) -> None:
        values = {ours: post[theirs] for ours, theirs in found.sources.items()}
        if (full := values.pop("full_text", None)) and "spans" not in post and _is_cut_short(post["text"]):
            _set_aside(post, "text")
            values["text"] = full
        lat, lon = values.pop("lat", None), values.pop("lon", None)
        if not post.get("geo") and (point := fields.point(lat, lon)):
            values["geo"] = point
        elif not post.get("geo") and all(_NONZERO_DIGIT.search(str(part)) for part in (lat, lon)):
            self.warnings["geo"] = f"{lat!s:.30}, {lon!s:.30} is not in decimal degrees; such posts have no geo"
        if "created_at" in values:
            clock = post[found.clock] if found.clock else ""
            values["created_at"] = self._time_or_none(values["created_at"], clock, values | post)
        post.update(values)
        # Columns that call themselves a tweet's hold Twitter's escapes and Twitter's ids.
        if "tweet" in found.sources.get("text", "").lower() and type(post["text"]) is str and "spans" not in post:
            post["text"] = fields.unescape(post["text"])
        if "tweet" in found.sources.get("id", "").lower() and "created_at" not in post:
            post["created_at"] = fields.time_in_tweet_id(fields.post_id(post["id"]))

    def _time_or_none(self, day: object, clock: object, post: Record) -> str | None:
        """A field that is only called something like `date` may hold anything, and must not cost the post."""
        if day in (None, ""):
            return None
        written = f"{day} {clock}" if clock and ":" not in str(day) else str(day)
        try:
            read_timestamp(written, zone_name(post.get("timezone")), self._options.date_order)
        except AmbiguousDate:
            raise
        except BadRecord as error:
            self.warnings["time"] = f"{error}, or name another field with --time-field; such posts have no created_at"
            return None
        return written

    def _set_standard_fields(self, record: Record) -> None:
        text = _text(record)
        created_at = self._created_at(record)
        identity = fields.post_id(record.get("id_str") or record.get("id"))
        lang = fields.known_language(record.get("lang"))
        geo = fields.geo(record["geo"]) if "geo" in record else None
        if identity is None:
            _set_aside(record, "id")
        if lang is None and record.get("lang") != "und":
            _set_aside(record, "lang")
        if record.get("geo") is not None and (geo is None or type(record["geo"]) is not dict or len(record["geo"]) > 2):
            _set_aside(record, "geo")
        record["id"] = identity or fields.content_id(text, created_at)
        record["lang"], record["created_at"], record["geo"] = lang, created_at, geo

    def _created_at(self, record: Record) -> str | None:
        """The time in UTC. Reading it settles the record's `timezone` too."""
        zone = None
        if "timezone" in record:
            if zone := zone_name(record["timezone"]):
                record["timezone"] = zone
            else:
                _set_aside(record, "timezone")
        if (given := record.get("created_at")) in (None, ""):
            return None
        created_at, offset = read_timestamp(given, zone, self._options.date_order)
        if offset and not zone:
            record.update(timezone=offset, timezone_source="created_at")
        return created_at


def _is_cut_short(text: object) -> bool:
    """Twitter ends such a text in an ellipsis, and perhaps a link to the rest."""
    return not text or (type(text) is str and any(word.endswith("…") for word in text.rsplit(" ", 2)[-2:]))


def _text(record: Record) -> str:
    text = record.get("text")
    if type(text) is str:
        return text
    if "text" in record:
        raise BadRecord(f"the text is {'null' if text is None else 'not a string'}")
    if "tokens" in record and _strings(record["tokens"]):
        record["text"] = text = " ".join(record["tokens"])
        return text
    raise BadRecord(f"no text field (found: {columns.list_names(record)}); name it with --text-field")


def _strings(value: object) -> bool:
    return type(value) is list and all(type(item) is str for item in value)


def _never(value: object) -> bool:
    return False


# For each name that the filters use: does a value that arrives under it mean what we mean?
_OUR_MEANING: dict[str, Callable[[Any], bool]] = {
    "steps": lambda value: value == [],
    "tokens": _strings,
    "offsets": lambda value: type(value) is list and all(type(item) is int for item in value),
    "spans": lambda value: type(value) is list and all(type(item) is dict for item in value),
    "platform_place": lambda value: type(value) is dict,
    "profile_location": lambda value: type(value) is str,
    "cluster_set": _never,
    "clusters": _never,
    "written_at": is_canonical,
    "location": _never,
    "error": _never,
}
_OUR_NAMES = frozenset(_OUR_MEANING)


def _move_namesakes(record: Record) -> None:
    for name, is_meant in _OUR_MEANING.items():
        if name in record and not is_meant(record[name]):
            _set_aside(record, name)


def _set_aside(record: Record, name: str) -> None:
    """Move a field under `raw`, where it is safe from the filters."""
    if (value := record.pop(name, None)) in (None, ""):
        return
    raw = record.setdefault("raw", {})
    if type(raw) is not dict or raw.get(name, value) != value:
        raw = record["raw"] = {"raw": raw}
    raw[name] = value


def _has_standard_fields(record: Record) -> bool:
    created_at, geo = record.get("created_at", ""), record.get("geo", "")
    return (
        type(record.get("text")) is str
        and type(record.get("id")) is str
        and (type(lang := record.get("lang", 0)) is str or lang is None)
        and (created_at is None or is_canonical(created_at))
        and (geo is None or fields.geo(geo) == geo)
    )
