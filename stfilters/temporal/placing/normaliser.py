"""Gives a text's TIMEX spans their type, local value and interval in UTC."""

from contextlib import suppress
from datetime import datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache

from stfilters import packs
from stfilters.records import Record, Span
from stfilters.temporal import zones
from stfilters.temporal.context import Timex, read_timexes
from stfilters.temporal.expression import Expression
from stfilters.temporal.placing.narrative import fill_years
from stfilters.temporal.placing.periods import DAY, Period, containing, moved, shifted, whole_units
from stfilters.temporal.placing.timeline import InContext, Placement, anchor_all
from stfilters.temporal.tense import REPORT_LENGTH, Tense
from stfilters.temporal.zones import Interval

_MIDNIGHT = time()
_SECOND = timedelta(seconds=1)


def normalise(record: Record, spans: list[Span], now: datetime | None, zone: tzinfo | None) -> list[Span]:
    """TIMEX spans for the extents in `spans`, in a post written at `now` (UTC) by an author in `zone`."""
    timexes = read_timexes(record, spans, _month_first(record["lang"], zone))
    is_report = len(record["tokens"]) > REPORT_LENGTH
    # The minute of writing says nothing of a report's times, and midnight in UTC stands for a date with no time.
    minute = None if is_report or not now or now.time() == _MIDNIGHT else now
    stated_zones, clocks, days = [], [], []
    today = _day_of(None, now, minute, zone)
    for timex in timexes:
        stated = timex.expression.zone and zones.stated_zone(timex.expression.zone, zone, now)
        stated_zones.append(stated)
        clocks.append(clock := zones.zone_named(stated) if stated else zone)
        days.append(_day_of(timex, now, minute, clock) if stated or timex.expression.part else today)
    if is_report:
        fill_years(timexes, tuple(days), record["text"])
    expressions = tuple([timex.in_context for timex in timexes])

    anywhere = None
    normalised = []
    for at, placement in enumerate(anchor_all(expressions, tuple(days), is_report)):
        if placement is None:
            continue
        timex, clock, period = timexes[at], clocks[at], placement.period
        if period is None:
            value, interval = _from_the_moment(timex.expression, placement, now, clock)
        elif clock is None:
            anywhere = anywhere or _in_any_zone(expressions, now, is_report)
            value, interval = placement.value, anywhere[at]
            if interval and minute and timex.expression.names_time:
                interval = _widened(timex.expression, timex.tense, interval, minute, placement.floating)
        else:
            if minute and timex.expression.hour is not None and not any(t.continues for t in timexes[at : at + 2]):
                period = _fitted(timex, period, placement.floating, zones.local_time(minute, clock))
            value, interval = period.value, zones.in_utc(period.start, period.end, clock)
        normalised.append(_span(record["text"], timex, placement.type, value, interval, stated_zones[at]))
    return normalised


def _fitted(timex: Timex, period: Period, floating: bool, now: datetime) -> Period:
    """A time of day in the half of the day, and on the day, that suit the local minute of writing."""
    period = _other_half(timex.expression, timex.tense, period, now)
    return _nearest_day(timex.expression, timex.tense, period, now) if floating else period


def _day_of(timex: Timex | None, now: datetime | None, minute: datetime | None, zone: tzinfo | None) -> datetime | None:
    """The author's "today", as this expression means it, if one is given."""
    if now is None:
        return None
    local = zones.local_time(now, zone) if zone else now
    if timex and zone and minute and _is_still_last_night(timex.expression, timex.tense, local):
        local -= DAY
    return datetime(local.year, local.month, local.day)


def _span(text: str, at: Timex, kind: str, value: str | None, interval: Interval | None, zone: str | None) -> Span:
    start, end, e = at.start, at.end, at.expression
    span: Span = {"start": start, "end": end, "text": text[start:end], "label": "TIMEX", "type": kind, "value": value}
    if e.mod and value:
        span["mod"] = e.mod
    if e.times:
        span["freq"] = f"{e.times}X"
    if zone:
        span["zone"] = zone
    span["interval"] = interval and [_stamp(interval[0]), _stamp(interval[1])]
    return span


@lru_cache(maxsize=1024)
def _stamp(moment: datetime) -> str:
    return f"{moment.isoformat()}Z"


@lru_cache(maxsize=1024)
def _month_first(lang: str, zone: tzinfo | None) -> bool:
    """Whether 4/5/2015 is in April: the pack names the zones where it is, and "unknown" for an unknown one."""
    prefixes = packs.setting(lang, "month_first")
    return bool(prefixes and getattr(zone, "key", "unknown").startswith(tuple(prefixes.split(", "))))


def _in_any_zone(expressions: tuple[InContext, ...], now: datetime | None, is_report: bool) -> list[Interval | None]:
    """For each expression, an interval that holds it wherever the author is. "Today" itself depends on that."""
    widest: list[Interval | None] = [None] * len(expressions)
    for day, least, greatest in zones.possible_days(now) if now else [(None, zones.WESTMOST, zones.EASTMOST)]:
        for at, placement in enumerate(anchor_all(expressions, (day,) * len(expressions), is_report)):
            if placement and (period := placement.period) and period.start.year > 1:
                start, end = period.start - greatest, period.end - least
                so_far = widest[at]
                widest[at] = (min(start, so_far[0]), max(end, so_far[1])) if so_far else (start, end)
    return widest


def _from_the_moment(
    e: Expression, placement: Placement, now: datetime | None, zone: tzinfo | None
) -> tuple[str | None, Interval | None]:
    """Value and interval of what is counted from the moment of writing, and so is the same in every zone."""
    if now is None:
        return placement.value, None
    if placement.value == "PRESENT_REF":
        return placement.value, (now, now + _SECOND)
    with suppress(ValueError, OverflowError):
        if placement.seconds is not None and e.length:
            moment = shifted(now, round(placement.seconds), "second")
            grain = "second" if e.smallest_unit == "second" else "minute"
            exact = containing(moment, grain)
            return containing(zones.local_time(moment, zone or timezone.utc), grain).value, (exact.start, exact.end)
        if placement.rolling:
            return placement.value, _reaching_from(now, e)
    return placement.value, None


def _reaching_from(now: datetime, e: Expression) -> Interval | None:
    """A length such as "the past 24 hours" or "the next three days", which ends or begins with the post."""
    assert e.length and e.step
    other = now
    for amount, unit in whole_units(e.length):
        if amount is None or unit == "weekend":
            return None
        other = shifted(other, e.step * amount, unit).replace(microsecond=0)
    return min(now, other), max(now, other)


# What a time of day leaves unsaid: which half of the day it is in, and which day


_HOUR = timedelta(hours=1)
_HALF_DAY = DAY / 2
# How far behind and ahead of the post a time with no day may lie, before it is taken for another day's.
# Set by judgement, as are the hours below: the surer the tense, the less room there is on its other side.
_WINDOW = {
    Tense.PAST: (DAY, _HOUR / 4),
    Tense.LIKELY_PAST: (DAY, _HALF_DAY),
    Tense.NONE: (21 * _HOUR, 21 * _HOUR),
    Tense.LIKELY_FUTURE: (_HALF_DAY, DAY),
    Tense.FUTURE: (3 * _HOUR, DAY),
}
_END_OF_NIGHT = 4  # o'clock
_JUST_NOW = 3 * _HOUR


def _is_still_last_night(e: Expression, tense: Tense, now: datetime) -> bool:
    """Whether "tonight" or "this evening", said in the small hours, is the one that began yesterday."""
    return now.hour < _END_OF_NIGHT and _may_be_last_night(e, tense)


def _may_be_last_night(e: Expression, tense: Tense) -> bool:
    if e.part == "NI" and not e.names_date and e.step is None:
        return tense >= Tense.NONE  # In the past tense, it is last night at any hour.
    latest = {"NI": Tense.NONE, "EV": Tense.LIKELY_PAST}.get(e.part or "")
    return latest is not None and e.step == 0 and tense <= latest and not (e.anaphoric or e.weekday)


def _other_half(e: Expression, tense: Tense, period: Period, now: datetime) -> Period:
    """Today's "at 5" in the half of the day that fits the tense. `now` is local."""
    if not e.either_half or period.start.date() != now.date() or period.start.hour % 12 == 0:
        return period
    other = period.start + (_HALF_DAY if period.start.hour < 12 else -_HALF_DAY)
    if tense < Tense.NONE:
        fits = other <= now and (period.start > now or (other > period.start and now - other < _JUST_NOW))
    else:
        fits = tense == Tense.FUTURE and period.start < now <= other
    return containing(other, "minute") if fits else period


def _nearest_day(e: Expression, tense: Tense, today: Period, now: datetime) -> Period:
    """Move a time with no day into its window: "struck at 23:50", posted at ten past midnight, was yesterday."""
    behind, ahead = _WINDOW[Tense.LIKELY_PAST if e.zone and tense == Tense.NONE else tense]  # as bulletins write
    if e.hour == 24 and tense < Tense.NONE:
        ahead = timedelta()
    return moved(today, -1 if today.start - now > ahead else 1 if now - today.start > behind else 0)


def _widened(e: Expression, tense: Tense, interval: Interval, now: datetime, floating: bool) -> Interval:
    """In an unknown zone, make room for whatever the functions above might have chosen. `now` is in UTC."""
    start, end = interval
    if floating:
        behind, ahead = _WINDOW[tense]
        start, end = min(start, now - behind), max(end, now + ahead + _HOUR / 60)
    elif e.either_half:
        start, end = start - _HALF_DAY, end + _HALF_DAY
    return (min(start, now - _HALF_DAY) if _may_be_last_night(e, tense) else start), end
