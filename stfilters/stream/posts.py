"""Makes a flat input object into a record that stages can rely on.

It gets the standard fields, and is checked. A field that is in the way moves under `raw`, so nothing is lost.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import orjson

from stfilters import timestamps
from stfilters.cells import bare, is_missing
from stfilters.errors import BadRecord
from stfilters.pipeline import ANNOTATE
from stfilters.records import REJECTED, UNDETERMINED, Record, event_name, span_order
from stfilters.stream import columns, fields, platforms
from stfilters.stream.columns import TimeNote
from stfilters.stream.options import Options
from stfilters.stream.platforms.post import Complaint
from stfilters.text import headings
from stfilters.text.token_forms import FORMS
from stfilters.timestamps import AmbiguousDate, is_canonical, scan_timestamp, zone_name

_ALL_STEPS = frozenset(ANNOTATE)
_STEP_NAMES = _ALL_STEPS.union(REJECTED)
_NO_NOTE = TimeNote()
_NONZERO_DIGIT = re.compile("[1-9]")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+[Ee]\+?|[Ee]\+)\d\d|\d{16,}\.0")


def is_ours(record: Record) -> bool:
    """Whether a filter has written this record."""
    if type(steps := record.get("steps")) is not list:
        return False
    if "tokenize" in steps:
        return True
    return _is_list_of_strings(steps) and (
        not _STEP_NAMES.isdisjoint(steps) or (bool(steps) and _has_standard_fields(record))
    )


def is_resumable(record: Record) -> bool:
    """Whether a filter has written this post, and no field of it has to be set aside."""
    return is_ours(record) and _has_standard_fields(record)


class Normaliser:
    """Checks and completes records in place. Where no stage will see them, it `trusts_annotated` ones' spans."""

    def __init__(self, options: Options, trusts_annotated: bool = False) -> None:
        self._trusts_annotated = trusts_annotated
        self._options = options
        self._named = columns.named_fields(options)
        self._doubts: dict[str, str | None] = {}  # One message for each kind, or None once it is dispelled.
        self._date_orders: dict[str, object] = {}  # The first date that showed each order.

    def warnings(self) -> dict[str, str]:
        return {kind: message for kind, message in self._doubts.items() if message}

    def adopt_member(self, member: Record) -> Record:
        """As `adopt`, for what may be a platform's post."""
        post = platforms.flat_post(member)
        return self.adopt(post, None if post is member else member)

    def adopt(self, post: Record, original: Record | None = None) -> Record:
        """Give a post from outside the standard fields. `original` is the platform's object that it came from."""
        note = self._take_named_fields(post, original) if self._named else _NO_NOTE
        if found := columns.find(keys := tuple(post)):
            note = self._copy_columns(post, found, note)
        _set_clashing_fields_aside(post, tuple(post) if found else keys)
        self._set_standard_fields(post, note)
        if not post["text"] and headings.is_total(label := str(next(iter(post.values())))):
            raise Complaint(f'left out, as a row of totals: "{label:.60}"')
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
        # Once the times in the text have been counted from it, only `tag-time` itself may move the time of posting.
        if "assumed_zone" in record and "tag-time" not in record["steps"]:
            timestamps.assume_zone(record, self._options.timezone)
        if self._options.slim:
            record.pop("raw", None)
        if not (self._trusts_annotated and _ALL_STEPS.issubset(record["steps"])):
            _check(record)
        return record

    def _take_named_fields(self, post: Record, original: Record | None) -> TimeNote:
        source, note = original or dict(post), _NO_NOTE
        for ours, (option, paths) in self._named.items():
            # A platform's reader has made the best of its text. But a `body` is asked for to leave Reddit's title out.
            if original and ours == "text" and (name := bare(paths[0])) in fields.text_names() and name != "body":
                continue
            try:
                keys, values = zip(*[columns.cell_at(source, path) for path in paths], strict=True)
            except KeyError:
                problem = f"no field {','.join(paths)!r} (found: {columns.list_names(source)}); correct {option}"
                if ours == "text":
                    raise BadRecord(problem) from None
                self._doubts.setdefault(option, problem)
            else:
                self._doubts[option] = None
                value = self._named_value(ours, keys, values)
                if original and ours == "text" and type(value) is str and fields.unescape(value) in str(post["text"]):
                    value = fields.unescape(value)  # As the platform's reader did.
                _replace_field(post, ours, value)
                if ours == "created_at":
                    note = columns.time_note(*keys)
        return note

    def _named_value(self, ours: str, keys: tuple[str, ...], values: tuple[object, ...]) -> object:
        if ours == "created_at" and len(values) > 1:
            return self._with_clock(*values)
        if ours != "geo" or all(map(is_missing, values)):
            return values[0]
        if len(values) > 1:
            return self._point(values[0], values[1], keys[0], keys[1])
        point = self._pair(values[0], keys[0])
        return values[0] if type(values[0]) is dict else point  # An object may hold more.

    def _point(self, lat: object, lon: object, lat_heading: str, lon_heading: str) -> object:
        try:
            north, east = columns.degree_sizes(lat_heading, lon_heading)
            if north == east == 1 and (point := fields.point(lat, lon)):
                return point
            if is_missing(lat) or is_missing(lon):
                return None
            degrees = headings.degrees(str(lat), "north", north), headings.degrees(str(lon), "east", east)
        except BadRecord as error:
            self._doubts["geo"] = f"{error}; such posts have no geo"
            return None
        if (point := fields.point(*degrees)) is None:
            self._note_no_point(f"{lat!s:.30}, {lon!s:.30}")
        return point

    def _pair(self, value: object, heading: str) -> object:
        """The point in a cell that is known to hold one."""
        try:
            longitude_first = columns.has_longitude_first(heading)
        except BadRecord as error:
            self._doubts["geo"] = f"{error}; such posts have no geo"
            return None
        if longitude_first is not None and type(value) in (str, list):  # The heading settles what brackets leave open.
            value = str(value).strip("[]")
        if (point := fields.geo(value, bool(longitude_first))) is None:
            self._note_no_point(value)
        return point

    def _note_no_point(self, value: object, *, is_unordered: bool = False) -> None:
        if _NONZERO_DIGIT.search(text := str(value)):
            is_unordered = is_unordered or text.startswith("[")
            cause = "may have either degree first, so call it lat_lon or lon_lat"
            self._doubts["geo"] = (
                f"{text:.60} {cause if is_unordered else 'is not in decimal degrees'}; such posts have no geo"
            )

    def _copy_columns(self, post: Record, found: columns.Columns, note: TimeNote) -> TimeNote:
        """Returns what the headings say of the post's time. `note` is that of a field that the user has named."""
        for ours, message in found.rivals:
            if ours == "text":
                raise BadRecord(message)
            if columns.PART_OF.get(ours) not in self._named:
                self._doubts[f"rivals for {ours}"] = message
        values = {ours: post[theirs] for ours, theirs in found.copies}
        if found.times:
            note = self._copy_time(post, values, found, note)
        elif found.zone:
            self._copy_zone(post, values, found.zone)
        post.update(values)
        if found.point_keys:
            self._copy_point(post, found.point_keys, found.tweet_keys is not None)
        if found.tweet_keys is not None:
            for name, value in columns.tweet_fields(post, found.tweet_keys).items():
                if name in values:  # The column that it was copied from is still there.
                    post[name] = value
                elif name == "text" or is_missing(post.get(name)):
                    _replace_field(post, name, value)
        return note

    def _copy_zone(self, post: Record, values: Record, key: str) -> str | None:
        """A column that is only called something like `zone` may hold anything. Returns what to say if it does."""
        if is_missing(given := post[key]):
            return None
        if zone := columns.zone_in_cell(key, str(given)):
            values["timezone"] = zone
            return None
        return f'{given!r:.60} in the column "{key}" is no known time zone'

    def _copy_time(self, post: Record, values: Record, found: columns.Columns, note: TimeNote) -> TimeNote:
        key, clock_key = found.times[0], found.clock
        if (clock_key or len(found.times) > 1) and is_missing(post[key]) and "created_at" not in self._named:
            key = next((other for other in (*found.times, clock_key or key) if not is_missing(post.get(other))), key)
        day = post[key]
        if clock_key and (timed := self._with_clock(day, post[clock_key])) is not day:
            day, both = timed, columns.time_note(key, clock_key)
            note = both if note is _NO_NOTE else TimeNote(both.zone or note.zone, both.doubt or note.doubt, note.order)
        elif key != "created_at":
            note = columns.time_note(key)
        if found.zone and (doubt := self._copy_zone(post, values, found.zone)):
            note = note._replace(doubt=doubt)
        if key == "created_at":
            post[key] = day
        else:
            values["created_at"] = self._time_or_none(day, post.get("timezone", values.get("timezone")), note.order)
        return note

    def _copy_point(self, post: Record, keys: list[Any], is_tweet: bool) -> None:
        coordinates_key, pair_key, lat_key, lon_key = keys
        coordinates = post.get(coordinates_key)
        # Beside Twitter's `coordinates`, its `geo` only looks like GeoJSON: it has the latitude first.
        if type(coordinates) is dict and "geo" not in self._named and (point := fields.geo(coordinates)):
            _replace_field(post, "geo", point)
        if pair_key and is_missing(post.get("geo")) and not is_missing(post[pair_key]):
            post["geo"] = self._pair(post[pair_key], pair_key)
        if lat_key and lon_key and is_missing(post.get("geo")):
            post["geo"] = self._point(post[lat_key], post[lon_key], lat_key, lon_key)
        if type(coordinates) in (str, list) and is_missing(post.get("geo")) and not is_missing(coordinates):
            if not is_tweet:
                post["geo"] = self._pair(coordinates, coordinates_key)
            else:  # Some tools that flatten tweets keep Twitter's order, which has the longitude first.
                self._note_no_point(coordinates, is_unordered=True)

    def _with_clock(self, day: object, clock: object) -> object:
        if is_missing(clock) or is_missing(day) or clock == day:
            return day
        try:
            return timestamps.with_clock(day, clock)
        except BadRecord as error:
            self._doubts["clock"] = f"{error}; such posts have only their date"
            return day

    def _time_or_none(self, given: object, zone: object, order: str | None) -> str | None:
        """A field that is only called something like `date` may hold anything, and must not cost the post."""
        if is_missing(given):
            return None
        written = str(given)
        try:
            scan_timestamp(written, zone_name(zone), self._options.date_order or order)
        except AmbiguousDate:
            raise
        except BadRecord as error:
            self._doubts["time"] = f"{error}, or name another field with --time-field; such posts have no created_at"
            return None
        return written

    def _set_standard_fields(self, record: Record, note: TimeNote = _NO_NOTE) -> None:
        text = _text(record)
        created_at = self._created_at(record, note)
        identity = fields.post_id(record.get("id_str")) or fields.post_id(record.get("id"))
        lang = fields.known_language(record.get("lang"))
        geo = fields.geo(record["geo"]) if "geo" in record else None
        if identity is None:
            _set_aside(record, "id")
        if lang is None and record.get("lang") != UNDETERMINED:
            _set_aside(record, "lang")
        if record.get("geo") is not None and (geo is None or type(record["geo"]) is not dict or len(record["geo"]) > 2):
            if geo is None and type(record["geo"]) in (str, list):
                self._note_no_point(record["geo"])
            _set_aside(record, "geo")
        if "event_id" in record:
            if is_missing(event_id := record["event_id"]):
                record["event_id"] = None
            elif type(event_id) is float or (type(event_id) is str and event_id[-2:] == ".0"):
                record["event_id"] = event_name(event_id)
        record["id"] = identity or fields.content_id(text, created_at)
        record["lang"], record["created_at"], record["geo"] = lang, created_at, geo

    def _created_at(self, record: Record, note: TimeNote) -> str | None:
        """The time in UTC. Reading it settles the record's `timezone` too."""
        zone, unreadable = self._own_zone(record)
        given = record.get("created_at")
        if is_canonical(given):
            return given
        if is_missing(given):
            return None
        if column_zone := note.zone:
            unreadable = None if zone_name(column_zone) else column_zone
        local = zone_name(column_zone) if column_zone else zone
        created_at, offset, lacks_zone, order = scan_timestamp(
            str(given), local, self._options.date_order or note.order
        )
        if order:
            self._note_date_order(order, given)
        if lacks_zone and not local:
            if unreadable and not self._options.timezone:
                raise BadRecord(f"{timestamps.NO_ZONE.format(unreadable)}, or --timezone for all such posts")
            if note.doubt and not self._options.timezone:
                self._doubts["note"] = f"{note.doubt}, so such times are taken as UTC; if they are not, give --timezone"
            record["assumed_zone"] = "UTC"
        elif offset and not zone:
            record.update(timezone=offset, timezone_source="created_at")
        return created_at

    def _own_zone(self, record: Record) -> tuple[str | None, object]:
        """The record's `timezone`, or else what stood there and could not be read."""
        if "timezone" not in record:
            return None, None
        if zone := zone_name(given := record["timezone"]):
            record["timezone"] = zone
            return zone, None
        _set_aside(record, "timezone")
        if is_missing(given):
            return None, None
        self._doubts.setdefault("zone", f"{timestamps.NO_ZONE.format(given)}; such posts have no timezone")
        return None, given

    def _note_date_order(self, order: str, given: object) -> None:
        if order not in self._date_orders:
            self._date_orders[order] = given
            if len(self._date_orders) > 1:
                self._doubts["order"] = (
                    "the dates are mixed: {dmy!r} has the day first, and {mdy!r} the month; a spreadsheet may have "
                    "turned some round, so check the column".format(**self._date_orders)
                )


def _text(record: Record) -> str:
    text = record.get("text")
    if type(text) is str:
        return text
    if "text" in record:
        raise BadRecord(f"the text is {'null' if text is None else 'not a string'}")
    if "tokens" in record and _is_list_of_strings(record["tokens"]):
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


def _is_list_of_strings(value: object) -> bool:
    return type(value) is list and all(type(item) is str for item in value)


def _never(value: object) -> bool:
    return False


# For each name that the filters use: does a value that arrives under it mean what we mean?
_OUR_MEANING: dict[str, Callable[[Any], bool]] = {
    "steps": lambda value: value == [],
    "tokens": _is_list_of_strings,
    "offsets": lambda value: type(value) is list and all(type(item) is int for item in value),
    "spans": lambda value: type(value) is list and all(type(item) is dict for item in value),
    "platform_place": lambda value: type(value) is dict,
    "profile_location": lambda value: type(value) is str and not is_missing(value),
    "retweet_of": lambda value: bool(value) and not is_missing(value) and fields.original_id(str(value)) is not None,
    "assumed_zone": lambda value: zone_name(value) is not None,
    "cluster_set": _never,
    "clusters": _never,
    FORMS: _never,
    "written_at": is_canonical,
    "location": _never,
    "error": _never,
}


@lru_cache(maxsize=256)
def _meanings(keys: tuple[str, ...]) -> list[tuple[str, Callable[[Any], bool]]]:
    return [(name, is_meant) for name, is_meant in _OUR_MEANING.items() if name in keys]


def _set_clashing_fields_aside(record: Record, keys: tuple[str, ...]) -> None:
    """For fields that arrive under one of our names, but mean something else."""
    for name, is_meant in _meanings(keys):
        if not is_meant(record[name]):
            _set_aside(record, name)


def _set_aside(record: Record, name: str) -> None:
    """Move a field under `raw`, where it is safe from the filters."""
    if is_missing(value := record.pop(name, None)):
        return
    raw = record.setdefault("raw", {})
    if type(raw) is not dict or raw.get(name, value) != value:
        raw = record["raw"] = {"raw": raw}
    raw[name] = value


def _replace_field(record: Record, name: str, value: object) -> None:
    """Set a field, and keep any other value that it had."""
    if record.get(name, value) != value:
        _set_aside(record, name)
    record[name] = value


MAX_TEXT = 1_000_000


def _check(record: Record) -> None:
    """What the stages take on trust: a text within the limit, and tokens and spans that fit it."""
    if len(record["text"]) > MAX_TEXT:
        raise BadRecord(f"the text has {len(record['text']):,} characters, and the limit is {MAX_TEXT:,}; split it")
    if "tokenize" in record["steps"]:
        _check_tokens(record)
    if "spans" in record:
        _check_spans(record)


def check_depth(record: Record) -> None:
    """orjson reads deeper nesting than it writes. A command that reads all its input first would find out too late."""
    try:
        orjson.dumps([[[record]]])  # A report puts a slot's value three levels deeper.
    except orjson.JSONEncodeError:
        raise BadRecord("JSON that is nested too deeply to be written again; remove that field") from None


def _check_tokens(record: Record) -> None:
    """The later stages take the tokens on trust, so they must still be those of this text."""
    tokens, offsets = record.get("tokens"), record.get("offsets")
    if record["lang"] is None or (tokens is None and offsets is None):
        record["steps"] = [step for step in record["steps"] if step != "tokenize"]
        return
    try:
        fit = (
            type(tokens) is list
            and type(offsets) is list
            and len(tokens) == len(offsets)
            and all(map(record["text"].startswith, tokens, offsets))
            and offsets == sorted(offsets)
            and (not offsets or offsets[0] >= 0)
            # `false` equals 0, so what was found for such a record would be given to its sound copies too.
            and bool not in map(type, offsets[: bisect_right(offsets, 1)])
            and (_ends_with_last_token(record["text"], tokens, offsets) or record.get("tokens_source") == "input")
        )
    except TypeError:
        fit = False
    if not fit:
        raise BadRecord("tokens and offsets do not fit the text; delete both, and it will be tokenised again")
    if FORMS in record and not _has_a_form_for_each_token(record):
        raise BadRecord(f"{FORMS} does not hold one string for each token; correct it, or delete it")


def _ends_with_last_token(text: str, tokens: list[str], offsets: list[int]) -> bool:
    """Words that were added to the text leave each token in its place, and no stage would read them."""
    return len(text.rstrip()) <= (offsets[-1] + len(tokens[-1]) if tokens else 0)


def _has_a_form_for_each_token(record: Record) -> bool:
    return _is_list_of_strings(forms := record[FORMS]) and len(forms) == len(record["tokens"]) and all(forms)


def _check_spans(record: Record) -> None:
    text, spans = record["text"], record["spans"]
    if type(spans) is not list:
        raise BadRecord("spans is not a list")
    for span in spans:
        try:
            start, end, label = span_order(span)
        except (KeyError, TypeError):
            raise BadRecord("a span needs a start, an end and a label") from None
        if not (type(start) is int and type(end) is int and type(label) is str and 0 <= start < end <= len(text)):
            raise BadRecord(f"span {start!r:.20}-{end!r:.20} needs a label, and offsets from 0 to {len(text)}")
        if span.setdefault("text", covered := text[start:end]) != covered:
            found = f"span {start}-{end} says {span['text']!r:.60}, but the text there is {covered!r:.60}"
            raise BadRecord(f"{found}; offsets count code points, and the end is exclusive")
    if len(spans) > 1:
        spans.sort(key=span_order)
