"""Gives a text's TIMEX spans their type, local value and interval in UTC."""

from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo

from stfilters import packs
from stfilters.records import Record, Span
from stfilters.temporal import ranges, zones
from stfilters.temporal.anchoring import Anchor, locate
from stfilters.temporal.expression import Expression
from stfilters.temporal.mentions import Mention, find_mentions
from stfilters.temporal.periods import DAY, Period, containing, shifted, whole_units
from stfilters.temporal.tense import Tense
from stfilters.temporal.timeline import BC_ORIGIN, FIRST_BC, clock_offset, follow, is_story
from stfilters.temporal.values import open_value, timex_type
from stfilters.temporal.zones import Interval

_HOUR = timedelta(hours=1)
# How far behind and ahead of the post a time with no day may lie, before it is taken for another day's.
_CLOCK_WINDOW = {
    Tense.PAST: (24 * _HOUR, _HOUR / 4),
    Tense.LIKELY_PAST: (24 * _HOUR, 12 * _HOUR),
    Tense.NONE: (21 * _HOUR, 21 * _HOUR),
    Tense.FUTURE: (12 * _HOUR, 24 * _HOUR),
}


def normalise(record: Record, spans: list[Span], now: datetime | None, zone: tzinfo | None) -> list[Span]:
    """TIMEX spans for the extents in `spans`, in a post written at `now` (UTC) by an author in `zone`."""
    mentions = find_mentions(record, spans, _month_first(record["lang"], zone))
    stated = [m.expression.zone and zones.stated_zone(m.expression.zone, zone, now) for m in mentions]
    clocks = [zones.zone_named(name) if name else zone for name in stated]
    days = [now and _midnight(zones.local_time(now, clock) if clock else now) for clock in clocks]
    story = len(mentions) > 1 and is_story(mentions, now)
    periods = follow(mentions, days, story)
    anywhere = _in_any_zone(mentions, now, story) if zone is None and any(periods) else []

    timexes = []
    for at, (mention, period, clock) in enumerate(zip(mentions, periods, clocks, strict=True)):
        e = mention.expression
        if e.number is not None and period is None:
            continue
        if period is None:
            kind, value, interval = _without_period(e, now, clock, story)
        elif period.start.year >= FIRST_BC:
            kind, value, interval = timex_type(e), f"BC{BC_ORIGIN - int(period.value[:4]):04}{period.value[4:]}", None
        else:
            floating = now if e.hour is not None and not story and ranges.lacks_day(e) else None
            if clock is None:
                interval = _widened(anywhere[at], floating, mention.tense)
            else:
                if floating and not mention.continues and not (mentions[at + 1 :] and mentions[at + 1].continues):
                    period = _nearest_day(e, period, zones.local_time(floating, clock), mention.tense)
                interval = zones.in_utc(period.start, period.end, clock)
            kind, value = timex_type(e), period.value
        timexes.append(_span(record["text"], mention, kind, value, interval, stated[at]))
    return timexes


def _span(text: str, at: Mention, kind: str, value: str | None, interval: Interval | None, zone: str | None) -> Span:
    span: Span = {"start": at.start, "end": at.end, "text": text[at.start : at.end], "label": "TIMEX"}
    span["type"], span["value"] = kind, value
    if at.expression.mod and value:
        span["mod"] = at.expression.mod
    if at.expression.times:
        span["freq"] = f"{at.expression.times}X"
    if zone:
        span["zone"] = zone
    span["interval"] = interval and [f"{interval[0].isoformat()}Z", f"{interval[1].isoformat()}Z"]
    return span


def _midnight(moment: datetime) -> datetime:
    return datetime(moment.year, moment.month, moment.day)


def _month_first(lang: str, zone: tzinfo | None) -> bool:
    """Whether 4/5/2015 is in April: the pack names the zones where it is, and "unknown" for an unknown one."""
    prefixes = packs.setting(lang, "month_first")
    return bool(prefixes and getattr(zone, "key", "unknown").startswith(tuple(prefixes.split(", "))))


def _in_any_zone(mentions: list[Mention], now: datetime | None, story: bool) -> list[Interval | None]:
    """For each mention, an interval that holds it wherever the author is. "Today" itself depends on that."""
    widest: list[Interval | None] = [None] * len(mentions)
    for day, least, greatest in zones.possible_days(now) if now else [(None, zones.WESTMOST, zones.EASTMOST)]:
        for at, period in enumerate(follow(mentions, [day] * len(mentions), story)):
            if period and period.start.year > 1:
                start, end = period.start - greatest, period.end - least
                so_far = widest[at]
                widest[at] = (min(start, so_far[0]), max(end, so_far[1])) if so_far else (start, end)
    return widest


def _widened(interval: Interval | None, floating: datetime | None, tense: Tense) -> Interval | None:
    """In an unknown zone, a time with no day may be anywhere in its window around the post."""
    if interval is None or floating is None:
        return interval
    behind, ahead = _CLOCK_WINDOW[tense]
    return min(interval[0], floating - behind), max(interval[1], floating + ahead + _HOUR / 60)


def _nearest_day(e: Expression, today: Period, now: datetime, tense: Tense) -> Period:
    """ "Struck at 23:50", posted at ten past midnight, was yesterday."""
    behind, ahead = _CLOCK_WINDOW[tense]
    if e.hour == 24 and tense < Tense.NONE:
        ahead = timedelta()
    step = -1 if today.start - now > ahead else 1 if now - today.start > behind else 0
    return (step and locate(e, Anchor(_midnight(now) + step * DAY))) or today


def _without_period(
    e: Expression, now: datetime | None, zone: tzinfo | None, story: bool
) -> tuple[str, str | None, Interval | None]:
    """Type, value and interval of what the calendar does not place: offsets by the clock, lengths, sets."""
    if e.anaphoric and e.length and not e.is_vague:
        e = e._replace(direction=None)  # Nothing is known of "two days later" but its length.
    kind, value = timex_type(e), open_value(e)
    if now is None:
        return kind, value, None
    with suppress(ValueError, OverflowError):
        if (seconds := clock_offset(e)) is not None:
            assert e.length
            moment = shifted(now, round(seconds), "second")
            grain = "second" if e.length[-1][1] == "second" else "minute"
            exact = containing(moment, grain)
            local = containing(zones.local_time(moment, zone or timezone.utc), grain)
            return kind, local.value, (exact.start, exact.end)
        if value == "PRESENT_REF":
            return kind, value, (now, shifted(now, 1, "second"))
        if e.is_duration and e.step and not (story or e.anaphoric):
            return kind, value, _reaching_from(now, e)
    return kind, value, None


def _reaching_from(now: datetime, e: Expression) -> Interval | None:
    """ "The past 24 hours" and "the next three days" end or begin with the post."""
    assert e.length and e.step
    other = now
    for amount, unit in whole_units(e.length):
        if amount is None or unit == "weekend":
            return None
        other = shifted(other, e.step * amount, unit).replace(microsecond=0)
    return min(now, other), max(now, other)
