"""Gives a text's TIMEX spans their type, local value and interval in UTC."""

from contextlib import suppress
from datetime import datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from operator import attrgetter

from stfilters import packs
from stfilters.records import Record, Span
from stfilters.temporal import time_of_day, zones
from stfilters.temporal.expression import Expression
from stfilters.temporal.mentions import Mention, find_mentions
from stfilters.temporal.periods import DAY, Period, containing, shifted, whole_units
from stfilters.temporal.tense import REPORT_LENGTH
from stfilters.temporal.timeline import Placed, Said, anchor_all
from stfilters.temporal.zones import Interval

_SAID = attrgetter("expression", "tense", "continues")
_MIDNIGHT = time()
_SECOND = timedelta(seconds=1)


def normalise(record: Record, spans: list[Span], now: datetime | None, zone: tzinfo | None) -> list[Span]:
    """TIMEX spans for the extents in `spans`, in a post written at `now` (UTC) by an author in `zone`."""
    mentions = find_mentions(record, spans, _month_first(record["lang"], zone))
    is_report = len(record["tokens"]) > REPORT_LENGTH
    # The minute of writing says nothing of a report's times, and midnight in UTC stands for a date with no time.
    minute = None if is_report or not now or now.time() == _MIDNIGHT else now
    stated_zones, clocks, days = [], [], []
    for mention in mentions:
        stated = mention.expression.zone and zones.stated_zone(mention.expression.zone, zone, now)
        stated_zones.append(stated)
        clocks.append(clock := zones.zone_named(stated) if stated else zone)
        days.append(_day_of(mention, now, minute, clock))
    said = tuple(map(_SAID, mentions))

    anywhere = None
    timexes = []
    for at, meaning in enumerate(anchor_all(said, tuple(days), is_report)):
        if meaning is None:
            continue
        mention, clock, period = mentions[at], clocks[at], meaning.period
        if period is None:
            value, interval = _from_the_moment(mention.expression, meaning, now, clock)
        elif clock is None:
            anywhere = anywhere or _in_any_zone(said, now, is_report)
            value, interval = meaning.value, anywhere[at]
            if interval and minute and mention.expression.names_time:
                interval = time_of_day.widened(mention.expression, mention.tense, interval, minute, meaning.floating)
        else:
            if minute and mention.expression.hour is not None and not any(m.continues for m in mentions[at : at + 2]):
                period = _fitted(mention, period, meaning.floating, zones.local_time(minute, clock))
            value, interval = period.value, zones.in_utc(period.start, period.end, clock)
        timexes.append(_span(record["text"], mention, meaning.type, value, interval, stated_zones[at]))
    return timexes


def _fitted(mention: Mention, period: Period, floating: bool, now: datetime) -> Period:
    """A time of day in the half of the day, and on the day, that suit the local minute of writing."""
    period = time_of_day.other_half(mention.expression, mention.tense, period, now)
    return time_of_day.nearest_day(mention.expression, mention.tense, period, now) if floating else period


def _day_of(mention: Mention, now: datetime | None, minute: datetime | None, zone: tzinfo | None) -> datetime | None:
    """The author's "today", as this expression means it."""
    if now is None:
        return None
    local = zones.local_time(now, zone) if zone else now
    if zone and minute and time_of_day.is_still_last_night(mention.expression, mention.tense, local):
        local -= DAY
    return datetime(local.year, local.month, local.day)


def _span(text: str, at: Mention, kind: str, value: str | None, interval: Interval | None, zone: str | None) -> Span:
    start, end, e = at.start, at.end, at.expression
    span: Span = {"start": start, "end": end, "text": text[start:end], "label": "TIMEX", "type": kind, "value": value}
    if e.mod and value:
        span["mod"] = e.mod
    if e.times:
        span["freq"] = f"{e.times}X"
    if zone:
        span["zone"] = zone
    span["interval"] = interval and [f"{interval[0].isoformat()}Z", f"{interval[1].isoformat()}Z"]
    return span


@lru_cache(maxsize=1024)
def _month_first(lang: str, zone: tzinfo | None) -> bool:
    """Whether 4/5/2015 is in April: the pack names the zones where it is, and "unknown" for an unknown one."""
    prefixes = packs.setting(lang, "month_first")
    return bool(prefixes and getattr(zone, "key", "unknown").startswith(tuple(prefixes.split(", "))))


def _in_any_zone(said: tuple[Said, ...], now: datetime | None, is_report: bool) -> list[Interval | None]:
    """For each expression, an interval that holds it wherever the author is. "Today" itself depends on that."""
    widest: list[Interval | None] = [None] * len(said)
    for day, least, greatest in zones.possible_days(now) if now else [(None, zones.WESTMOST, zones.EASTMOST)]:
        for at, meaning in enumerate(anchor_all(said, (day,) * len(said), is_report)):
            if meaning and (period := meaning.period) and period.start.year > 1:
                start, end = period.start - greatest, period.end - least
                so_far = widest[at]
                widest[at] = (min(start, so_far[0]), max(end, so_far[1])) if so_far else (start, end)
    return widest


def _from_the_moment(
    e: Expression, meaning: Placed, now: datetime | None, zone: tzinfo | None
) -> tuple[str | None, Interval | None]:
    """Value and interval of what is counted from the moment of writing, and so is the same in every zone."""
    if now is None:
        return meaning.value, None
    if meaning.value == "PRESENT_REF":
        return meaning.value, (now, now + _SECOND)
    with suppress(ValueError, OverflowError):
        if meaning.seconds is not None and e.length:
            moment = shifted(now, round(meaning.seconds), "second")
            grain = "second" if e.smallest_unit == "second" else "minute"
            exact = containing(moment, grain)
            return containing(zones.local_time(moment, zone or timezone.utc), grain).value, (exact.start, exact.end)
        if meaning.rolling:
            return meaning.value, _reaching_from(now, e)
    return meaning.value, None


def _reaching_from(now: datetime, e: Expression) -> Interval | None:
    """A length such as "the past 24 hours" or "the next three days", which ends or begins with the post."""
    assert e.length and e.step
    other = now
    for amount, unit in whole_units(e.length):
        if amount is None or unit == "weekend":
            return None
        other = shifted(other, e.step * amount, unit).replace(microsecond=0)
    return min(now, other), max(now, other)
