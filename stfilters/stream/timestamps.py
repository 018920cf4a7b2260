"""A post's time, from the spellings that dumps use to UTC."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import TypeGuard
from zoneinfo import ZoneInfo

from stfilters.errors import BadRecord

_from_iso = datetime.fromisoformat
_EPOCH = re.compile(r"(?:\d{9,10}|\d{12,13}|\d{15,16}|\d{18,19})(?:\.\d+)?")
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)?)? ?(\S*)")
_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d):(\d\d):(\d\d) (\S+) (\d{4})")
# Fixed by the API (and RFC 2822), whatever the post's language.
_MONTHS = {name: at for at, name in enumerate("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1)}  # noqa: SIM905
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d\d?)(?::?([0-5]\d))?", re.ASCII)


def is_canonical(value: object) -> TypeGuard[str]:
    try:
        return type(value) is str and value[4::3] == "--T::Z" and len(value) == 20 and bool(_from_iso(value[:-1]))
    except ValueError:
        return False


def read_timestamp(value: object, zone: str | None = None) -> tuple[str, str | None]:
    """`value` as 2015-05-13T14:30:00Z, and its offset if it was local. With no zone, it is in `zone`, or else UTC."""
    if is_canonical(value):
        return value, None
    try:
        moment = _moment(str(value).strip(), zone)
        offset = moment.utcoffset()
        utc = moment.astimezone(timezone.utc).isoformat()[:19] + "Z"
        return utc, offset_name(int(offset.total_seconds())) if offset else None
    except (ValueError, KeyError, OverflowError):
        raise BadRecord(f"cannot read the time {str(value)[:40]!r}; write it as 2015-05-13T14:30:00Z") from None


def _moment(text: str, zone: str | None) -> datetime:
    if _EPOCH.fullmatch(text):
        seconds = float(text)
        while seconds >= 1e11:  # Past the year 5000, so these are milli-, micro- or nanoseconds.
            seconds /= 1000
        return datetime.fromtimestamp(int(seconds), timezone.utc)
    if found := _TWITTER.fullmatch(text):
        name, day, hour, minute, second, own_zone, year = found.groups()
        month = str(_MONTHS[name])
    elif found := _ISO.fullmatch(text):
        year, month, day, hour, minute, second, own_zone = found.groups()
    else:
        raise ValueError(text)
    clock = int(hour or 0), int(minute or 0), int(second or 0)
    return datetime(int(year), int(month), int(day), *clock, tzinfo=_zone(own_zone or zone or "UTC"))


def zone_name(value: object) -> str | None:
    """An IANA name as it is, a UTC offset as +02:00, and None for anything else."""
    return _zone_name(value.strip()) if isinstance(value, str) and len(value) < 64 else None


def offset_name(seconds: int) -> str:
    return f"{'-' if seconds < 0 else '+'}{abs(seconds) // 3600:02}:{abs(seconds) // 60 % 60:02}"


@lru_cache(maxsize=1024)
def _zone_name(text: str) -> str | None:
    try:
        zone = _zone(text)
    except (ValueError, KeyError, OSError):
        return None
    if isinstance(zone, timezone):
        return "UTC" if text in ("Z", "UTC") else offset_name(int(zone.utcoffset(None).total_seconds()))
    return text


@lru_cache(maxsize=1024)
def _zone(text: str) -> tzinfo:
    if text in ("Z", "UTC"):
        return timezone.utc
    if not (found := _OFFSET.fullmatch(text)):
        return ZoneInfo(text)
    offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    if offset > timedelta(hours=14):
        raise ValueError(text)
    return timezone(-offset if found[1] == "-" else offset)
