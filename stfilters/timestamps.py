"""Dates, times and zones in fields and cells, from the spellings that programs and spreadsheets write.

Time expressions in a post's text are another matter: see `temporal`.
"""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from typing import TypeGuard
from zoneinfo import ZoneInfo, available_timezones

from stfilters import packs
from stfilters.errors import BadRecord
from stfilters.records import Record

DATE_ORDERS = ("dmy", "mdy")
NO_ZONE = "{!r:.60} is no time zone; give an IANA name such as Europe/London, or an offset: +02:00"

_LONGEST = 80
_END_OF_DAY = (24, 0, 0)
_from_iso = datetime.fromisoformat
_EPOCH = datetime(1970, 1, 1)
# Most programs write this, and it needs no search for its parts: the day, the time of day and the zone.
_ISO = re.compile(r"(\d{4}-\d\d-\d\d)[T ]((?!24)\d\d:\d\d:\d\d)(?:\.\d{1,9})?(Z|[+-]\d\d:?\d\d)?", re.ASCII)
# Twelve digits that start with a year are a compact time: as milliseconds, they would all be in 1976.
# So are ten that spell a date and an hour: as seconds, they would be after 2030.
_UNIX_TIME = re.compile(
    r"(?!(?:19|20)(?:\d{10}|\d\d[01]\d[0-3]\d[0-2]\d)$)(?:\d{9,10}|\d{12,13}|\d{15,16}|\d{18,19})(?:\.\d+)?", re.ASCII
)
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)(?:T?(\d\d)(\d\d)?(\d\d)?)?(?!\d)")
_CLOCK = re.compile(
    r"""(?P<hour>\d (?<!\d\d) \d?) : (?P<minute>\d\d) (?: : (?P<second>\d\d) (?:[.,]\d+(?![\d./]))? )?
    (?: \s* (?P<half>[AaPp]) \.? [Mm] \b \.? )?
    (?: \s* (?P<zone> (?:UTC|GMT)?[+-]\d\d?(?::?\d\d)? | [A-Za-z]+/[\w/+-]+ | [Zz] | [A-Z]{2,4} ) \b )?""",
    re.VERBOSE,
)
_DOTTED_CLOCK = re.compile(r"(?<=\d\d)(,? \d\d?)[.h](\d\d)(?![\d.])")
_LOOSE_CLOCK = re.compile(
    r"^(\d\d?(?=[.h])|\d\d|\d(?=\d\d$))[.h]?(\d\d)(?:\.?(\d\d))?(?![\d:.-])"
)  # 20.30, 20h30, 2030, 930
_HOUR = re.compile(r"^\d\d?(?![\d:.])")
_LIKE_A_ZONE = re.compile(r"\b[A-Z]{2,4}T\b|\b(?i:[a-z][sd]t|utc|gmt)\b|^[A-Z][a-z]+/[A-Z]|^[+-]\d")
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)[/.-](\d\d?)[/.-]\d\d")
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[^\W\d_]{3,}")
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d\d?)(?::?([0-5]\d))?", re.ASCII)
# Hours east of UTC: RFC 2822's abbreviations, and those with one meaning. Others, such as IST, stand for several zones.
_ABBREVIATIONS: dict[str, float] = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2},
    **{"EET": 2, "EEST": 3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"HST": -10, "AKST": -9, "AKDT": -8, "BRT": -3, "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "MSK": 3, "TRT": 3},
    **{"PKT": 5, "NPT": 5.75, "WIB": 7, "WITA": 8, "WIT": 9, "HKT": 8, "SGT": 8, "PHT": 8, "JST": 9, "KST": 9},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_ALSO_ZONES = ("GMT", "WET", "CET", "EET", "EST", "MST")  # IANA has these too, with summer time where there is any.
# North America's, which leave open whether it is summer.
_REGIONS = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}
_SHARED_ABBREVIATIONS = ("BST", "CST", "CDT", "PST")  # Also Bangladesh's, China's, Cuba's and the Philippines'.


class AmbiguousDate(BadRecord):
    """A date that could be day first or month first."""


def is_canonical(value: object) -> TypeGuard[str]:
    """Whether `value` is written as 2015-05-13T14:30:00Z, where every third sign from the fifth is a separator."""
    try:
        return type(value) is str and value[4::3] == "--T::Z" and len(value) == 20 and bool(_from_iso(value[:-1]))
    except ValueError:
        return False


def read_timestamp(value: object, zone: str | None = None, order: str | None = None) -> tuple[str, str | None]:
    """`value` in UTC, and its offset if it was a local time. One that names no zone is in `zone`, or else in UTC."""
    return (value, None) if is_canonical(value) else scan_timestamp(str(value), zone, order)[:2]


@lru_cache(maxsize=2)  # A column's time is tried before it is taken.
def scan_timestamp(text: str, zone: str | None, order: str | None) -> tuple[str, str | None, bool, str | None]:
    """What `read_timestamp` gives; whether the text leaves its zone open; and the order that its date shows."""
    text = text.strip()
    try:
        if found := _ISO.fullmatch(text):
            written, named, rest, shown = f"{found[1]}T{found[2]}", found[3], "", None
        else:
            written, named, rest, shown = _local_time(text, order)
        local = _from_iso(written)
        clock, lacks_zone = _zone_of(named, rest, zone)
        if not (offset := clock.utcoffset(local)):
            return written + "Z", None, lacks_zone, shown
        return (local - offset).isoformat() + "Z", offset_name(int(offset.total_seconds())), lacks_zone, shown
    except AmbiguousDate:
        raise
    except (ValueError, KeyError, OverflowError, OSError):
        raise BadRecord(f"cannot read the time {text[:_LONGEST]!r}; write it as 2015-05-13T14:30:00Z") from None


def with_clock(day: object, clock: object) -> object:
    """A date with the time of day from another cell, unless it has its own. Midnight is how programs write "none"."""
    text = str(day).strip()[: _LONGEST + 1]
    if text[:9].isdigit() and _UNIX_TIME.fullmatch(text):  # pandas writes a date as its midnight in milliseconds.
        text, _, hours = unix_time(int(text.partition(".")[0])).partition("T")
        if hours != "00:00:00":
            return day
    text, own = _find_clock(text)
    if own and _time_of_day(own) != (0, 0, 0):
        return day
    written = str(clock).strip()[:_LONGEST]
    given = written if ":" in written[:3] else _LOOSE_CLOCK.sub(_with_colons, written)
    if "." in text[:10] or given[-1:].isalpha():  # Elsewhere, a lone 12 is more likely some other number.
        given = _HOUR.sub(r"\g<0>:00", given)
    found = _CLOCK.search(given)
    if not found or found["minute"] > "59" or (int(found["hour"]) > 23 and _time_of_day(found) != _END_OF_DAY):
        raise BadRecord(f"cannot read the time of day {written!r}; write it as 14:30")
    if not own:
        return f"{text} {given[found.start() :]}"
    zone = own["zone"] if own["zone"] and not found["zone"] else ""
    return f"{text[: own.start()]}{given[found.start() :]} {zone}{text[own.end() :]}".strip()


def _with_colons(clock: re.Match[str]) -> str:
    return ":".join(clock.groups("00"))


def assume_zone(record: Record, zone: str | None) -> None:
    """Read a `created_at` that named no zone again: in the record's own zone if it has one by now, else in `zone`."""
    if not (assumed := zone_name(record.get("assumed_zone"))) or not record["created_at"]:
        return
    own = None if "timezone_source" in record else zone_name(record.get("timezone"))
    if (zone := own or zone or assumed) != assumed:
        try:
            local = _from_iso(record["created_at"][:-1] + "+00:00").astimezone(open_zone(assumed))
        except OverflowError:
            return
        record["created_at"] = read_timestamp(local.isoformat()[:19], zone)[0]
        record["assumed_zone"] = zone


def read_date(text: str, order: str | None = None) -> str:
    """The day that `text` names, as 2015-05-13."""
    scan_timestamp(text, None, order)  # Refuses what is no time.
    return _local_time(text.strip(), order)[0][:10]


def order_shown(value: object) -> str | None:
    """The one of the `DATE_ORDERS` that a date such as 13/05/2015 must be in; None if it does not tell."""
    if not (found := _DAY_AND_MONTH.search(str(value))):
        return None
    return "dmy" if int(found[1]) > 12 else "mdy" if int(found[2]) > 12 else None


def zone_name(value: object) -> str | None:
    """An IANA name as that writes it, a UTC offset or an abbreviation as +02:00, and None for anything else."""
    return _zone_name(value.strip()) if isinstance(value, str) and len(value) < _LONGEST else None


@lru_cache(maxsize=256)
def is_like_a_zone(text: str) -> bool:
    """Whether it is meant as one, readable or not: "CET", "IST", "Europe/Berln", "Berlin time", "pacific"."""
    if _LIKE_A_ZONE.search(text) or zone_name(text):
        return True
    name = text.lower().replace(" ", "_").removesuffix("_time").removesuffix("_standard")
    return any(zone.endswith(f"/{name}") for zone in _zones_by_lower_case())


@lru_cache(maxsize=256)
def offset_name(seconds: int) -> str:
    return f"{'-' if seconds < 0 else '+'}{abs(seconds) // 3600:02}:{abs(seconds) // 60 % 60:02}"


def _local_time(text: str, order: str | None) -> tuple[str, str | None, str, str | None]:
    """From any spelling: the time as 2015-05-13T14:30:00, the zone named, what follows that, and `order_shown`."""
    if len(text) > _LONGEST:
        raise ValueError(text)
    if _UNIX_TIME.fullmatch(text):
        return unix_time(int(text.partition(".")[0])), "Z", "", None
    spelled, clock = _find_clock(text)
    if not clock:
        return f"{_day(spelled, order)}T00:00:00", None, "", order_shown(text)
    rest = spelled[clock.end() :]
    day = _day(f"{spelled[: clock.start()]} {rest}".strip(), order)
    if (hours := _time_of_day(clock)) == _END_OF_DAY:
        day, hours = day + timedelta(1), (0, 0, 0)
    return f"{day}T{time(*hours)}", clock["zone"], rest, order_shown(text)


def unix_time(seconds: int) -> str:
    """The time in UTC, as 2015-05-13T14:30:00."""
    while seconds >= 10**11:  # Past the year 5000, so these are milli-, micro- or nanoseconds.
        seconds //= 1000
    return (_EPOCH + timedelta(0, seconds)).isoformat()


def _find_clock(text: str) -> tuple[str, re.Match[str] | None]:
    """The text with its time of day spelled with colons, and where that stands in it."""
    if text[:8].isdigit():
        text = _COMPACT.sub(lambda found: "{}-{}-{} {}:{}:{}".format(*found.groups("00")), text)
    if "." in text or "h" in text:
        text = _DOTTED_CLOCK.sub(r"\1:\2", text)
    return text, _CLOCK.search(text) if ":" in text else None


def _time_of_day(clock: re.Match[str]) -> tuple[int, int, int]:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] in "Pp" else 0)
    return hour, int(clock["minute"]), int(clock["second"] or 0)


@lru_cache(maxsize=256)
def _zone_of(named: str | None, rest: str, usual: str | None) -> tuple[tzinfo, bool]:
    """The zone that a time is in, and whether its text leaves that open."""
    return open_zone(_zone_meant(named, rest, usual) or "UTC"), not _zone_meant(named, rest, None)


def _zone_meant(named: str | None, rest: str, usual: str | None) -> str | None:
    """The zone that follows the time of day. The record's own, `usual`, settles a name that does not say enough."""
    words = [word for word in _WORD.findall(rest) if word.lower() not in _calendar_words()]
    name = (named or " ".join(words)).upper()
    name = _local_abbreviations().get(name, name)
    if "/" in name or name in _REGIONS:
        return _zone_name(name) or name
    is_vague = name.replace(" ", "").isalpha() and (name not in _ABBREVIATIONS or name in _SHARED_ABBREVIATIONS)
    if not name or (usual and is_vague):
        return usual
    return offset_name(int(3600 * _ABBREVIATIONS[name])) if name in _ABBREVIATIONS else name


@lru_cache(maxsize=1024)
def _day(text: str, order: str | None) -> date:
    numbers = _NUMBER.findall(text)
    named = [month for word in _WORD.findall(text) if (month := _calendar_words().get(word.lower()))]
    if named:
        [month] = named
        day, year = reversed(numbers) if numbers and len(numbers[0]) == 4 else numbers
        return date(_year(year), month, int(day))
    first, second, third = numbers
    if len(first) == 4 or (order == "ymd" and len(third) < 4):  # Only a heading gives that order.
        return date(_year(first), int(second), int(third))
    order = None if order == "ymd" else order
    if order is None and len(third) == 2 and text.startswith(f"{first}-"):
        raise AmbiguousDate(f"the date {text!r} could start or end with its year; say --date-order dmy or mdy")
    if order and int(second if order == "dmy" else first) > 12:
        raise AmbiguousDate(f"the date {text!r} is not in the order {order}; correct it, or give another --date-order")
    day_first, month_first = (int(second), int(first)), (int(first), int(second))
    if order is None and day_first != month_first and 0 < min(day_first) <= max(day_first) <= 12:
        if not text.startswith(f"{first}."):  # Whoever writes dots puts the day first.
            raise AmbiguousDate(f"the date {text!r} could be day first or month first; say --date-order dmy or mdy")
        order = "dmy"
    if order is None and int(second) > 12 and text.startswith(f"{first}."):
        raise AmbiguousDate(f"the date {text!r} has dots, but its month first; say --date-order mdy")
    is_day_first = order == "dmy" if order else int(second) <= 12
    return date(_year(third), *(day_first if is_day_first else month_first))


def _year(digits: str) -> int:
    if len(digits) == 2:  # POSIX's rule.
        return int(digits) + (1900 if int(digits) >= 69 else 2000)
    if len(digits) != 4:
        raise ValueError(digits)
    return int(digits)


@cache
def _local_abbreviations() -> dict[str, str]:
    """A language's own abbreviation of a zone -> the international one."""
    entries = " ".join(packs.setting(lang, "zones") or "" for lang in packs.languages())
    return dict(re.findall(r"(\w+) *= *(\w+)", entries))


@cache
def _calendar_words() -> dict[str, int]:
    """The words that a date may hold, in any language pack. A month's gives its number, and the others 0."""
    return {
        word: int(found[1] or 0)
        for lang in packs.languages()
        for row in packs.rows(lang, "time.tsv")
        if (found := re.fullmatch(r"month:(\d+)|weekday:\d|oclock", row[0]))
        for word in _WORD.findall(row[1])
    }


@lru_cache(maxsize=1024)
def _zone_name(text: str) -> str | None:
    short = _local_abbreviations().get(text.upper(), text.upper()) if "/" not in text else text
    try:
        if short in ("Z", "UT", "UTC"):
            return "UTC"
        if short in _ABBREVIATIONS and short not in _ALSO_ZONES:
            return offset_name(int(3600 * _ABBREVIATIONS[short]))
        if _OFFSET.fullmatch(short):
            return offset_name(int((open_zone(short).utcoffset(None) or timedelta()).total_seconds()))
        return ZoneInfo(_REGIONS.get(short, text)).key
    except (ValueError, KeyError, OSError):
        return _zones_by_lower_case().get(short.lower().replace(" ", "_"))


@cache
def _zones_by_lower_case() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


@lru_cache(maxsize=1024)
def open_zone(text: str) -> tzinfo:
    """The zone behind what `zone_name` gives."""
    if text == "UTC":
        return timezone.utc
    if not (found := _OFFSET.fullmatch(text)):
        return ZoneInfo(text)
    offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    if offset > timedelta(hours=14):
        raise ValueError(text)
    return timezone(-offset if found[1] == "-" else offset)
