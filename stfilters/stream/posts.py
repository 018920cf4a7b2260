"""Makes a flat input object into a record that stages can rely on."""

import re

from stfilters.cells import bare
from stfilters.errors import BadRecord
from stfilters.pipeline import ANNOTATE
from stfilters.records import REJECTED, UNDETERMINED, Record
from stfilters.stream import columns, fields, platforms
from stfilters.stream.checks import check
from stfilters.stream.namesakes import is_list_of_strings, move_namesakes, replace_field, set_aside
from stfilters.stream.options import Options
from stfilters.stream.platforms import twitter_export
from stfilters.timestamps import AmbiguousDate, is_canonical, read_timestamp, zone_name

_STEP_NAMES = frozenset({*ANNOTATE, *REJECTED})
_NONZERO_DIGIT = re.compile("[1-9]")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[Ee]\+?\d\d|\d{16,}\.0")


def is_ours(record: Record) -> bool:
    """Whether a filter has written this record."""
    if type(steps := record.get("steps")) is not list:
        return False
    if "tokenize" in steps:
        return True
    return is_list_of_strings(steps) and (
        not _STEP_NAMES.isdisjoint(steps) or (bool(steps) and _has_standard_fields(record))
    )


class Intake:
    """Checks and completes records in place."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._named = columns.named_fields(options)
        self._doubts: dict[str, str | None] = {}  # One message for each kind, or None once it is dispelled.

    def warnings(self) -> dict[str, str]:
        return {kind: message for kind, message in self._doubts.items() if message}

    def adopt_member(self, member: Record) -> Record:
        """As `adopt`, for what may be a platform's post."""
        post = platforms.flat_post(member)
        return self.adopt(post, None if post is member else member)

    def adopt(self, post: Record, original: Record | None = None) -> Record:
        """Give a post from outside the standard fields. `original` is the platform's object that it came from."""
        if self._named:
            self._take_named_fields(post, original)
        if found := columns.find(tuple(post)):
            self._copy_columns(post, found)
        move_namesakes(post)
        self._set_standard_fields(post)
        if not post["id"].isdigit() and _ROUNDED_ID.fullmatch(post["id"]):
            self._doubts["id"] = f"the id {post['id']} was rounded, as by a spreadsheet; export that column as text"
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

    def _take_named_fields(self, post: Record, original: Record | None) -> None:
        source = original or dict(post)
        for ours, (option, paths) in self._named.items():
            if original and ours == "text" and bare(paths[0]) in columns.TEXT_NAMES:
                continue  # The platform's reader has made the best of that field already.
            try:
                values = [columns.value_at(source, path) for path in paths]
            except KeyError:
                problem = f"no field {','.join(paths)!r} (found: {columns.list_names(source)}); correct {option}"
                if ours == "text":
                    raise BadRecord(problem) from None
                self._doubts.setdefault(option, problem)
            else:
                self._doubts[option] = None
                replace_field(post, ours, values[0] if len(values) == 1 else {"lat": values[0], "lon": values[1]})

    def _copy_columns(self, post: Record, found: columns.Columns) -> None:
        values = {ours: post[theirs] for ours, theirs in found.sources.items()}
        lat, lon, coordinates = (values.pop(name, None) for name in ("lat", "lon", "coordinates"))
        if "created_at" in values:
            clock = post[found.clock] if found.clock else ""
            values["created_at"] = self._time_or_none(values["created_at"], clock, values | post)
        post.update(values)
        # Beside Twitter's `coordinates`, its `geo` only looks like GeoJSON: it has the latitude first.
        if type(coordinates) is dict and "geo" not in self._named and (point := fields.geo(coordinates)):
            replace_field(post, "geo", point)
        elif not post.get("geo") and (point := fields.point(lat, lon)):
            post["geo"] = point
        elif not post.get("geo") and all(_NONZERO_DIGIT.search(str(part)) for part in (lat, lon)):
            self._doubts["geo"] = f"{lat!s:.30}, {lon!s:.30} is not in decimal degrees; such posts have no geo"
        if found.tweet_keys:
            for name, value in twitter_export.improvements(post, found.tweet_keys).items():
                if name in values:  # The column that it was copied from is still there.
                    post[name] = value
                elif name == "text" or not post.get(name):
                    replace_field(post, name, value)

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
            self._doubts["time"] = f"{error}, or name another field with --time-field; such posts have no created_at"
            return None
        return written

    def _set_standard_fields(self, record: Record) -> None:
        text = _text(record)
        created_at = self._created_at(record)
        identity = fields.post_id(record.get("id_str") or record.get("id"))
        lang = fields.known_language(record.get("lang"))
        geo = fields.geo(record["geo"]) if "geo" in record else None
        if identity is None:
            set_aside(record, "id")
        if lang is None and record.get("lang") != UNDETERMINED:
            set_aside(record, "lang")
        if record.get("geo") is not None and (geo is None or type(record["geo"]) is not dict or len(record["geo"]) > 2):
            set_aside(record, "geo")
        record["id"] = identity or fields.content_id(text, created_at)
        record["lang"], record["created_at"], record["geo"] = lang, created_at, geo

    def _created_at(self, record: Record) -> str | None:
        """The time in UTC. Reading it settles the record's `timezone` too."""
        zone = None
        if "timezone" in record:
            if zone := zone_name(record["timezone"]):
                record["timezone"] = zone
            else:
                set_aside(record, "timezone")
        if (given := record.get("created_at")) in (None, ""):
            return None
        created_at, offset = read_timestamp(given, zone, self._options.date_order)
        if offset and not zone:
            record.update(timezone=offset, timezone_source="created_at")
        return created_at


def _text(record: Record) -> str:
    text = record.get("text")
    if type(text) is str:
        return text
    if "text" in record:
        raise BadRecord(f"the text is {'null' if text is None else 'not a string'}")
    if "tokens" in record and is_list_of_strings(record["tokens"]):
        record["text"] = text = " ".join(record["tokens"])
        return text
    raise BadRecord(f"no text field (found: {columns.list_names(record)}); name it with --text-field")


def _has_standard_fields(record: Record) -> bool:
    created_at, geo = record.get("created_at", ""), record.get("geo", "")
    return (
        type(record.get("text")) is str
        and type(record.get("id")) is str
        and (type(lang := record.get("lang", 0)) is str or lang is None)
        and (created_at is None or is_canonical(created_at))
        and (geo is None or fields.geo(geo) == geo)
    )
