"""Finds the standard fields in a flat record that names them otherwise, as exports and spreadsheets do.

Tweets that a tool has flattened (twarc-csv, twint, rtweet, Hydrator, 4CAT, Apify, json_normalize) are such records
too. They keep their columns, and `tweet_fields` finds the whole text, the place and the original among them.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

import orjson

from stfilters.cells import bare, is_missing
from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream import fields
from stfilters.stream.options import Options
from stfilters.stream.platforms.post import platform_place
from stfilters.text import headings
from stfilters.text.headings import HeadingMatch
from stfilters.timestamps import is_like_a_zone, read_timestamp, zone_name

# What each field may be called, best first, before the names that the packs have for it.
_SYNONYMS = {
    ours: names.split()
    for ours, names in {
        "text": "text",
        "id": "id idstr tweetid statusid postid",
        "created_at": "created_at createdutc tweetcreatedat unixtimestamp datetime timestamp timestampms tweetdate "
        "postdate date",
        "clock": "time",
        "lang": "lang language tweetlang tweetlanguage languageguess",
        "event_id": "event_id",
        "timezone": "timezone",
        "geo": "geo",
        "coordinates": "coordinates",
        "point": "longlat lonlat lnglat latlong latlon latlng",
        "lat": "lat latitude",
        "lon": "lon lng long longitude",
    }.items()
}
_IN_PACKS = {
    "lang": "lang",
    "created_at": "date",
    "clock": "time",
    "timezone": "timezone",
    "lat": "latitude",
    "lon": "longitude",
}
# These are no fields of a record, but go into one.
PART_OF = {"clock": "created_at", "coordinates": "geo", "point": "geo", "lat": "geo", "lon": "geo"}
_UNITS = {"lat": "north", "lon": "east"}
_OPTIONS = {
    "text": "--text-field",
    "id": "--id-field",
    "created_at": "--time-field",
    "lang": "--lang-field",
    "geo": "--geo-field",
    "event_id": "--event-field",
}
_PAIR = re.compile("(lon|lng)[a-z]*lat|lat[a-z]*(?:lon|lng)")

# The columns of flattened tweets, as `cells.bare` writes them.
_TELLTALES = (
    "tweet",
    "retweet",
    "referencedtweets",
    "referencedposts",
    "extendedtweet",
    "notetweet",
    "notepost",
    "idstr",
    "fulltext",
)
_TWEET_COLUMNS = {
    "original_text": "retweetedstatusextendedtweetfulltext retweetedstatusfulltext retweetedstatustext retweettext "
    "retweetedtweettext",
    "original_id": "referencedtweetsretweetedid retweetedstatusidstr retweetstatusid retweetid "
    "referencedpostsretweetedid retweetedtweetid",
    "note_text": "notetweettext noteposttext",
    "full_text": "extendedtweetfulltext fulltext",
    "tweet_id": "tweetid",
    "profile": "authorlocation userlocation",
    "point": "geocoordinatescoordinates coordinatescoordinates",
    "place": "geofullname placefullname placename",
    "place_kind": "geoplacetype placeplacetype placetype",
    "country": "geocountrycode placecountrycode",
    "box": "geogeobbox",
    "is_retweet": "isretweet",
    "of_twarc": "referencedtweetsretweetedid",
    "of_4cat": "threadid",
}
_RETWEET_PREFIX = re.compile(r"RT @\w+:? ")


class Columns(NamedTuple):
    """Where records with one set of keys have the fields that they lack under our names."""

    copies: list[tuple[str, str]]  # Each field that is taken as it stands, and its key.
    point_keys: list[Any]  # The key of each part of `geo` in `PART_OF`, or None. Empty if there is no such key.
    clock: str | None  # The key of the time of day.
    times: list[str]  # The keys that may give `created_at`, best first.
    zone: str | None  # The key that gives `timezone` by another name.
    rivals: list[tuple[str, str]]  # Each field that is left unread because two keys have an equal claim, and why.
    tweet_keys: dict[str, list[str]] | None  # If they are flattened tweets: those of `_TWEET_COLUMNS` that they have.


class TimeNote(NamedTuple):
    """What a heading says of its times."""

    zone: str | None = None  # Readable or not.
    doubt: str | None = None  # What to say of a note that names no zone, if a time then has no zone.
    order: str | None = None


def standard_name(name: str) -> str:
    """`created_at` for "Created At", and any name that is not one of ours as it is."""
    return next((ours for ours in _SYNONYMS if bare(ours) == bare(name) and ours not in PART_OF), name)


@cache
def _names() -> headings.Names:
    of_event = headings.other_headings("<of_event>")
    called = _SYNONYMS | {"text": list(fields.text_names())}
    for ours, key in _IN_PACKS.items():
        called[ours] = [*called[ours], *(name for name in headings.other_headings(key) if name not in of_event)]
    return headings.Names(called, _is_unit_or_zone)


def _is_unit_or_zone(field: str, note: str) -> bool:
    if field in ("created_at", "clock"):
        return headings.is_layout(note) or headings.is_local(note) or is_like_a_zone(headings.zone_note(note))
    return field in _UNITS and bool(headings.unit_size(_UNITS[field], note))


@lru_cache(maxsize=256)
def find(keys: tuple[str, ...]) -> Columns | None:
    matches = _names().by_field(keys)
    _put_local_times_last(matches)
    rivals = {ours: _rivalry(ours, found) for ours, found in matches.items() if _are_rivals(found)}
    sources = {ours: found[0].heading for ours, found in matches.items() if ours not in rivals}
    if "created_at" in sources:
        times = [best.heading for at, best in enumerate(matches["created_at"]) if not (at and best.is_remark)]
    else:  # With no date beside it, a column `time` holds both.
        times = [sources.pop("clock")] if "clock" in sources and "created_at" not in rivals else []
    sources.pop("created_at", None)
    zone = sources.pop("timezone") if "timezone" in sources and matches["timezone"][0].rank else None
    sources = {ours: key for ours, key in sources.items() if key != ours or ours in PART_OF}
    by_bare = {bare(key): key for key in reversed(keys)}
    tweet_keys = _tweet_keys(by_bare) if _are_flattened_tweets(by_bare) else None
    if not (sources or zone or rivals) and times in ([], ["created_at"]) and tweet_keys is None:
        return None
    copies = [(ours, key) for ours, key in sources.items() if ours not in PART_OF]
    point = [sources.get(part) for part, whole in PART_OF.items() if whole == "geo"]
    return Columns(
        copies, point if any(point) else [], sources.get("clock"), times, zone, [*rivals.items()], tweet_keys
    )


def _put_local_times_last(matches: dict[str, list[HeadingMatch]]) -> None:
    """Of "Time (local)" and "Time (UTC)", only the second says when. But a local date needs the local time of day."""

    def is_local(match: HeadingMatch) -> bool:
        return headings.is_local(match.note or "")

    days = matches.get("created_at", [])
    days.sort(key=lambda day: (day.is_remark, day.rank, is_local(day)))
    on_local_day = bool(days) and is_local(days[0])
    matches.get("clock", []).sort(key=lambda clock: (clock.is_remark, clock.rank, is_local(clock) != on_local_day))


def _are_rivals(matches: list[HeadingMatch]) -> bool:
    return matches[0].is_remark and len(matches) > 1


def _rivalry(ours: str, matches: list[HeadingMatch]) -> str:
    option = _OPTIONS.get(PART_OF.get(ours, ours))
    cure = f"name one with {option}" if option else "rename all but one"
    return f"the columns {headings.quoted(match.heading for match in matches)} could each be the {ours}; {cure}"


def is_known(name: str) -> bool:
    """Whether `name` stands for one of the standard fields."""
    return bool(_names().matches(name))


def _note(heading: str, field: str) -> str | None:
    """The note of a column that is known to hold this field, whatever its name."""
    if (matches := _names().matches(heading)) and matches[0].note is None:
        return "UTC" if bare(heading).endswith("utc") else None
    notes = ((note, is_bracketed) for _, note, is_bracketed in headings.readings(heading) if note)
    return next((note for note, is_bracketed in notes if is_bracketed or _is_unit_or_zone(field, note)), None)


@lru_cache(maxsize=256)
def time_note(day: str, clock: str | None = None) -> TimeNote:
    """From the headings of a date and of its time of day: "Time (CET)", `created_utc`, "Date (DD/MM/YYYY)"."""
    notes = {heading: _note(heading, "created_at") for heading in (clock, day) if heading}
    order = headings.date_order(notes.get(day))
    rests = {key: rest for key, note in notes.items() if (rest := headings.zone_note(note))}
    for heading, rest in rests.items():
        if headings.is_local(rest):
            return TimeNote(None, f'the column "{heading}" does not say where its times are local', order)
        if zone := next(filter(is_like_a_zone, [rest, *rests.values()]), None):
            return TimeNote(zone, None, order)
        return TimeNote(None, f'"{rest}" in the heading "{heading}" is no known time zone', order)
    return TimeNote(order=order)


@lru_cache(maxsize=256)
def zone_in_cell(heading: str, cell: str) -> str | None:
    """The zone, readable or not, in a column such as `tz`, `zone` or `UTC offset`, which may hold other things."""
    if "offset" in heading.lower():
        return fields.offset(cell, headings.unit_size(headings.SECONDS, headings.split_heading(heading)[1] or ""))
    if (bare(heading), bare(cell)) == ("zone", "west"):  # More likely a part of town than Lisbon's summer time.
        return None
    return cell if zone_name(cell) or ("/" in cell and is_like_a_zone(cell)) else None


@lru_cache(maxsize=256)
def degree_sizes(lat: str, lon: str) -> tuple[float, float]:
    """From the headings of a latitude and a longitude: -1 for south and west. BadRecord for an unknown note."""
    return (
        headings.column_scale(lat, _note(lat, "lat"), _UNITS["lat"]),
        headings.column_scale(lon, _note(lon, "lon"), _UNITS["lon"]),
    )


@lru_cache(maxsize=256)
def has_longitude_first(heading: str) -> bool | None:
    """For a column of pairs; None if it does not say. BadRecord for a note that is neither an order nor degrees."""
    note = headings.split_heading(heading)[1]
    if note and not _PAIR.search(bare(note)) and headings.unit_size(_UNITS["lat"], note) != 1:
        raise BadRecord(f'the column "{heading}" is in "{note}", which is no known unit for it; give it in degrees')
    return bool(found[1]) if (found := _PAIR.search(bare(heading))) else None


def named_fields(options: Options) -> dict[str, tuple[str, list[str]]]:
    """For each of our fields that the user has named: the option, and its paths. A point and a time may have two."""
    named = {ours: (option, getattr(options, option[2:].replace("-", "_"))) for ours, option in _OPTIONS.items()}
    return {
        ours: (option, path.split(",", 1) if ours in ("geo", "created_at") else [path])
        for ours, (option, path) in named.items()
        if path
    }


def cell_at(record: Record, path: str) -> tuple[str, Any]:
    """The key and value at a name, a column's number, or a dotted path into nested objects. KeyError if none."""
    if path in record:
        return path, record[path]
    if path.isdecimal() and 0 < int(path[:9]) <= len(record):
        return list(record.items())[int(path[:9]) - 1]
    if (key := _key_like(tuple(record), path)) is not None:
        return key, record[key]
    head, _, rest = path.partition(".")
    if type(record[head]) is not dict:
        raise KeyError(path)
    return cell_at(record[head], rest)


def list_names(names: Iterable[str]) -> str:
    return ", ".join(name[:30] for name in list(names)[:12]) or "nothing"


@lru_cache(maxsize=256)
def _key_like(keys: tuple[str, ...], name: str) -> str | None:
    found = headings.Names({name: [name]}).by_field(keys).get(name)
    return found[0].heading if found and not _are_rivals(found) else None


def _are_flattened_tweets(names: Iterable[str]) -> bool:
    return any(name.startswith(_TELLTALES) and name != "retweetof" for name in names)


def _tweet_keys(by_bare: Mapping[str, str]) -> dict[str, list[str]]:
    found = {
        role: [by_bare[name] for name in names.split() if name in by_bare] for role, names in _TWEET_COLUMNS.items()
    }
    return {role: keys for role, keys in found.items() if keys}


def tweet_fields(post: Record, keys: Mapping[str, list[str]]) -> Record:
    """Better values for the standard fields of a flattened tweet. `keys` are its `Columns.tweet_keys`."""
    cells: Record = {}
    for role, names in keys.items():
        for key in names:
            if (value := post.get(key)) != "" and not is_missing(value):
                cells[role] = value
                break
    cell = cells.get
    found: Record = {"retweet_of": fields.original_id(cell("original_id")), "profile_location": cell("profile")}
    if "point" in cells:
        found["geo"] = fields.point(*reversed(_numbers(cell("point"), 2)))
    if name := cell("place"):
        corners = _numbers(cell("box"), 4)
        found["platform_place"] = platform_place(name, cell("place_kind"), cell("country"), [corners[:2], corners[2:]])
    if written := fields.time_in_tweet_id(found["retweet_of"]):
        found["written_at"] = read_timestamp(written)[0]
    if not post.get("created_at") and "tweet_id" in keys:
        found["created_at"] = fields.time_in_tweet_id(fields.post_id(cell("tweet_id")))
    full_text = cell("full_text") if "full_text" in cells and _is_cut_short(post.get("text")) else None
    text = cell("original_text") or cell("note_text") or full_text or post.get("text")
    if type(text) is str and "spans" not in post and "tokens" not in post:  # Those belong to the text as it stands.
        # twarc-csv writes a line break as backslash and n.
        found["text"] = fields.unescape(text.replace("\\n", "\n") if "of_twarc" in keys else text)
        # 4CAT puts the original's whole text behind the prefix, and may not say which tweet that was.
        if "of_4cat" in keys and cell("is_retweet") == "yes" and (prefix := _RETWEET_PREFIX.match(text)):
            found["text"] = found["text"][prefix.end() :]
            found["retweet_of"] = found["retweet_of"] or fields.content_id(found["text"], None)
    return {name: value for name, value in found.items() if value}


def _is_cut_short(text: object) -> bool:
    """Twitter ends such a text in an ellipsis, and perhaps a link to the rest."""
    return not text or (type(text) is str and any(word.endswith("…") for word in text.rsplit(" ", 2)[-2:]))


def _numbers(value: object, count: int) -> list[Any]:
    """A list, which in a table is written as JSON."""
    try:
        value = orjson.loads(value) if isinstance(value, str) else value
    except orjson.JSONDecodeError:
        value = None
    return value if isinstance(value, list) and len(value) == count else [None] * count
