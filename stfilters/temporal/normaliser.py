"""Gives a text's TIMEX spans their type, local value and interval in UTC."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from stfilters import packs
from stfilters.records import Record, Span
from stfilters.temporal import zones
from stfilters.temporal.expression import Expression
from stfilters.temporal.mentions import Mention, find_mentions
from stfilters.temporal.periods import DAY, Period, containing, shifted, whole_units
from stfilters.temporal.tense import REPORT_LENGTH, Tense
from stfilters.temporal.timeline import Days, Placed, Said, place_post, place_report
from stfilters.temporal.zones import Interval

_SECOND = timedelta(seconds=1)
_HOUR = timedelta(hours=1)
# How far behind and ahead of the post a time with no day may lie, before it is taken for another day's.
_CLOCK_WINDOW = {
    Tense.PAST: (24 * _HOUR, _HOUR / 4),
    Tense.LIKELY_PAST: (24 * _HOUR, 12 * _HOUR),
    Tense.NONE: (21 * _HOUR, 21 * _HOUR),
    Tense.FUTURE: (3 * _HOUR, 24 * _HOUR),
}


def normalise(record: Record, spans: list[Span], now: datetime | None, zone: tzinfo | None) -> list[Span]:
    """TIMEX spans for the extents in `spans`, in a post written at `now` (UTC) by an author in `zone`."""
    mentions = find_mentions(record, spans, _month_first(record["lang"], zone))
    if not mentions:
        return []
    said = tuple([(m.expression, m.tense, m.continues) for m in mentions])
    stated = [m.expression.zone and zones.stated_zone(m.expression.zone, zone, now) for m in mentions]
    clocks = [zones.zone_named(name) if name else zone for name in stated]
    place = place_report if len(record["tokens"]) > REPORT_LENGTH else place_post
    placed = place(said, tuple([now and _midnight(zones.local_time(now, clock) if clock else now) for clock in clocks]))

    anywhere = None
    timexes = []
    for at, (mention, meaning, clock) in enumerate(zip(mentions, placed, clocks, strict=True)):
        if meaning is None:
            continue
        value, period, interval = meaning.value, meaning.period, None
        if period is None:
            if now:
                value, interval = _from_the_moment(mention.expression, meaning, now, clock)
        elif clock is None:
            anywhere = anywhere or _in_any_zone(place, said, now)
            interval = _widened(anywhere[at], now, mention.tense) if meaning.floating else anywhere[at]
        else:
            if now and meaning.floating and not any(m.continues for m in mentions[at : at + 2]):
                period = _nearest_day(mention, period, zones.local_time(now, clock))
            value, interval = period.value, zones.in_utc(period.start, period.end, clock)
        timexes.append(_span(record["text"], mention, meaning.type, value, interval, stated[at]))
    return timexes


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


def _midnight(moment: datetime) -> datetime:
    return datetime(moment.year, moment.month, moment.day)


@lru_cache(maxsize=1024)
def _month_first(lang: str, zone: tzinfo | None) -> bool:
    """Whether 4/5/2015 is in April: the pack names the zones where it is, and "unknown" for an unknown one."""
    prefixes = packs.setting(lang, "month_first")
    return bool(prefixes and getattr(zone, "key", "unknown").startswith(tuple(prefixes.split(", "))))


def _in_any_zone(
    place: Callable[[tuple[Said, ...], Days], list[Placed | None]], said: tuple[Said, ...], now: datetime | None
) -> list[Interval | None]:
    """For each expression, an interval that holds it wherever the author is. "Today" itself depends on that."""
    widest: list[Interval | None] = [None] * len(said)
    for day, least, greatest in zones.possible_days(now) if now else [(None, zones.WESTMOST, zones.EASTMOST)]:
        for at, meaning in enumerate(place(said, (day,) * len(said))):
            if meaning and (period := meaning.period) and period.start.year > 1:
                start, end = period.start - greatest, period.end - least
                so_far = widest[at]
                widest[at] = (min(start, so_far[0]), max(end, so_far[1])) if so_far else (start, end)
    return widest


def _widened(interval: Interval | None, now: datetime | None, tense: Tense) -> Interval | None:
    """In an unknown zone, a time with no day may be anywhere in its window around the post."""
    if interval is None or now is None:
        return interval
    behind, ahead = _CLOCK_WINDOW[tense]
    return min(interval[0], now - behind), max(interval[1], now + ahead + _HOUR / 60)


def _nearest_day(mention: Mention, today: Period, now: datetime) -> Period:
    """Move a time with no day into its window: "struck at 23:50", posted at ten past midnight, was yesterday."""
    behind, ahead = _CLOCK_WINDOW[mention.tense]
    if mention.expression.hour == 24 and mention.tense < Tense.NONE:
        ahead = timedelta()
    move = -DAY if today.start - now > ahead else DAY if now - today.start > behind else timedelta()
    day = datetime.fromisoformat(today.value[:10]) + move
    return Period(day.isoformat()[:10] + today.value[10:], today.start + move, today.end + move, today.grain)


def _from_the_moment(
    e: Expression, meaning: Placed, now: datetime, zone: tzinfo | None
) -> tuple[str | None, Interval | None]:
    """Value and interval of what is counted from the moment of writing, and so is the same in every zone."""
    if meaning.value == "PRESENT_REF":
        return meaning.value, (now, now + _SECOND)
    with suppress(ValueError, OverflowError):
        if meaning.seconds is not None and e.length:
            moment = shifted(now, round(meaning.seconds), "second")
            grain = "second" if e.length[-1][1] == "second" else "minute"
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
