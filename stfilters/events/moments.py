"""Dates, times of day and durations, from the values of TIMEX spans. Instants are seconds since 1970, in UTC."""

import re
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any, NamedTuple

from stfilters.records import Record, Span, is_known_time, time_of_writing
from stfilters.scoring.similarity import DAY, SlotType, canonical

_VALUE = re.compile(r"(?P<day>(?:1[6-9]|2[0-2])\d\d-\d\d-\d\d)(?P<clock>T(?:[01]\d|2[0-3]):\d\d(?::\d\d)?)?")
_FIGURES = re.compile(r"(?P<hour>\d\d?)(?:[:.h]?(?P<minute>\d\d)(?::\d\d)?)?\D*$")
_YEAR = re.compile(r"\d{4}(?!\d)")
_LONG_AGO = 60 * DAY
_EPOCH = datetime(1970, 1, 1)
HOUR = 3600
# Clocks disagree a little, so a post can seem to come before what it reports.
SKEW = 120


class Clock(NamedTuple):
    """A date and time of day as written, and the instant that it is, unless that depends on the event's zone.

    `counted` is true of "5 min ago", which is counted back from the post and is less exact than a reading.
    """

    local: float
    instant: float | None
    counted: bool = False

    def resolve(self, zone: tzinfo | None, written: float | None) -> float | None:
        """The instant, for an event in this zone and a post that was `written` then."""
        if self.instant is not None or zone is None:
            return self.instant
        offset = zone.utcoffset(_EPOCH + timedelta(seconds=self.local)) or timedelta()
        instant = self.local - offset.total_seconds()
        if written is None or abs(written - self.local) > DAY:
            return instant
        # With no date beside it, the clock time got its date in another zone. Its last occurrence is meant.
        overdue = latest(written) + SKEW - instant
        if overdue < 0:
            return instant - DAY
        return instant + DAY if overdue > DAY and written % DAY else instant

    def date(self, zone: tzinfo | None, written: float | None) -> str:
        """In UTC where the instant is known, and else as it was written."""
        instant = self.resolve(zone, written)
        return date_of(self.local if instant is None else instant)


def seconds(stamp: str) -> float:
    return (datetime.fromisoformat(stamp[:19]) - _EPOCH).total_seconds()


def written_at(record: Record) -> float | None:
    stamp = time_of_writing(record)
    return seconds(stamp) if stamp and is_known_time(stamp) else None


def is_bare_date(time: float) -> bool:
    """Whether a time is what `latest` makes of a date."""
    return time % DAY == DAY - 1


def latest(written: float) -> float:
    """The latest that a post can have been written. Midnight sharp is what a bare date becomes."""
    return written if written % DAY else written + DAY - 1


def date_of(instant: float) -> str:
    return _moment(instant).date().isoformat()


def stamp_of(instant: float) -> str:
    return _moment(instant).isoformat() + "Z"


def time_of(instant: float) -> str:
    return _moment(instant).time().isoformat()


def _moment(instant: float) -> datetime:
    return _EPOCH + timedelta(seconds=round(instant))


def is_long_past(span: Span, written: float | None) -> bool:
    """Whether it names a year, or a date with its year, that ended months before the post."""
    value = span.get("value") or ""
    if written is None or not (year := _YEAR.match(value)) or not (year[0] == value or year[0] in span["text"]):
        return False
    month = value[: len("2010-02")]  # or only the year
    return month < date_of(max(written - _LONG_AGO, 0))[: len(month)]


def read(span: Span, local: bool, written: float | None, secondhand: bool) -> tuple[str, Any] | None:
    """A TIMEX span's kind and value: a date as text, a `Clock`, or seconds. None if it is too vague for a slot.

    `local` says that it is the time at the event's place; `secondhand`, that `written` is only a retweet's time.
    """
    kind, value = _parse(span.get("type"), span.get("value") or "")
    if kind != "time":
        return (kind, value) if kind else None
    reading = _reading(span["text"], value)
    if reading and not reading["minute"]:
        return "date", date_of(value)  # "At 4 am" is rounded too much to give a time of day.
    start, end = map(seconds, span["interval"]) if span.get("interval") else (0, DAY)
    # A long interval means that the author's zone is unknown.
    if end - start > HOUR or (local and not span.get("zone")):
        return kind, Clock(value, None)
    if span.get("zone") or written is None or reading:
        return kind, Clock(value, start)
    # What is left is counted back from the post. "3 hours ago" is too round for a time of day.
    age = written - start
    if secondhand or (age >= HOUR and age % HOUR < 60):
        return "date", date_of(start)
    return kind, Clock(value, start, counted=True)


@lru_cache(maxsize=10_000)
def _parse(timex_type: str | None, value: str) -> tuple[str | None, Any]:
    if timex_type == "DURATION":
        length = canonical(SlotType("duration"), value)
        return None if isinstance(length, str) else "duration", length
    try:
        if match := _VALUE.match(value):
            instant = seconds(match[0])
            return ("time", instant) if match["clock"] else ("date", match["day"])
    except ValueError:
        pass
    return None, None


def _reading(text: str, local: float) -> re.Match[str] | None:
    """The hour and minutes, if the text gives those themselves rather than how long ago they were."""
    hour, minute = divmod(int(local % DAY) // 60, 60)
    if not (figures := _FIGURES.search(text)):
        return None
    return figures if int(figures["hour"]) % 12 == hour % 12 and int(figures["minute"] or 0) == minute else None
