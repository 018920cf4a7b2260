"""The author's time zone, and the step from local periods to intervals in UTC."""

from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache

from stfilters import timestamps
from stfilters.errors import StfiltersError

# The offsets between which every inhabited zone lies.
WESTMOST, EASTMOST = timedelta(hours=-12), timedelta(hours=14)
_DAY = timedelta(days=1)

Interval = tuple[datetime, datetime]  # in UTC, without tzinfo; the end is exclusive


@lru_cache(maxsize=1024)
def zone_named(name: str) -> tzinfo | None:
    """The zone with this IANA name or UTC offset; None if there is none."""
    canonical = timestamps.zone_name(name)
    return timestamps.open_zone(canonical) if canonical else None


def parse_zone(name: str) -> tzinfo:
    """The zone that a user named."""
    if (zone := zone_named(name)) is None:
        raise StfiltersError(timestamps.NO_ZONE.format(name))
    return zone


def parse_moment(text: str) -> datetime:
    """The ISO 8601 date or time that a user gave."""
    from dateutil.parser import isoparse

    try:
        return isoparse(text)
    except ValueError:
        raise StfiltersError(f"{text!r} is no ISO 8601 time; write it like 2015-05-13T14:30:00Z") from None


def zone_at(lat: float, lon: float) -> tzinfo | None:
    """The zone in force at a point."""
    from tzfpy import get_tz  # 30 MB of polygons, which most streams never need

    return zone_named(get_tz(lon, lat))


def stated_zone(choices: str, author: tzinfo | None, moment: datetime | None) -> str:
    """Of the zones that an abbreviation can mean, as in "-04:00|+03:00", the author's own, else the first."""
    names = choices.split("|")
    if author is not None and moment is not None:
        for name in names:
            if (zone := zone_named(name)) and zone.utcoffset(moment) == author.utcoffset(moment):
                return name
    return names[0]


def local_time(moment: datetime, zone: tzinfo) -> datetime:
    """What the zone's clocks show at a moment given in UTC."""
    return zone.fromutc(moment.replace(tzinfo=zone)).replace(tzinfo=None, fold=0)


@lru_cache(maxsize=1024)
def in_utc(start: datetime, end: datetime, zone: tzinfo) -> Interval | None:
    """A local period in UTC. A time that occurs twice, as the clocks go back, covers both occurrences."""
    if start.year == 1:  # East of Greenwich, it would start before the calendar does.
        return None
    last = end - timedelta(seconds=1)
    no_offset = timedelta()
    return start - (zone.utcoffset(start) or no_offset), end - min(
        zone.utcoffset(last) or no_offset, zone.utcoffset(last.replace(fold=1)) or no_offset
    )


def possible_days(moment: datetime) -> Iterator[tuple[datetime, timedelta, timedelta]]:
    """Each date that it is somewhere at this moment, with the least and greatest UTC offset at which it is."""
    west = moment + WESTMOST
    day = datetime(west.year, west.month, west.day)
    while (least := day - moment) <= EASTMOST:
        yield day, max(least, WESTMOST), min(least + _DAY, EASTMOST)
        day += _DAY
