"""What a time of day leaves unsaid: which half of the day it is in, and which day, given the minute of writing."""

from datetime import datetime, timedelta

from stfilters.temporal.expression import NAME_FIELDS, Expression
from stfilters.temporal.periods import DAY, Period, containing
from stfilters.temporal.tense import Tense
from stfilters.temporal.zones import Interval

_DATE_FIELDS = (*NAME_FIELDS, "step", "unit", "length", "direction", "anaphoric", "every")
_HOUR = timedelta(hours=1)
_HALF_DAY = DAY / 2
# How far behind and ahead of the post a time with no day may lie, before it is taken for another day's.
_WINDOW = {
    Tense.PAST: (DAY, _HOUR / 4),
    Tense.LIKELY_PAST: (DAY, _HALF_DAY),
    Tense.NONE: (21 * _HOUR, 21 * _HOUR),
    Tense.LIKELY_FUTURE: (_HALF_DAY, DAY),
    Tense.FUTURE: (3 * _HOUR, DAY),
}
_END_OF_NIGHT = 4  # o'clock
_JUST_NOW = 3 * _HOUR


def clock_hour(e: Expression) -> int:
    """The hour on the 24-hour clock, as far as the words tell it."""
    hour = e.hour or 0
    if e.meridiem:
        return hour % 12 + 12 * (e.meridiem == "pm") if hour <= 12 else hour
    if e.part == "NI":
        return hour + 12 if 6 <= hour <= 12 else hour
    if e.part in ("AF", "EV"):
        return hour + 12 if hour < 12 else hour
    is_waking_hour = e.part == "MI" or e.either_half  # "see you at 3"
    return hour + 12 if is_waking_hour and 1 <= hour <= 6 else hour


def on_day_of(time: Expression, date: Expression) -> Expression:
    """The time of day, on the other expression's day: "tonight at 8" is 20:00."""
    if time.hour is not None and date.hour is None:
        time = time.filled_from(date, "part", "eve")
    return time.filled_from(date, *_DATE_FIELDS)


def is_still_last_night(e: Expression, tense: Tense, now: datetime) -> bool:
    """Whether "tonight" or "this evening", said in the small hours, is the one that began yesterday."""
    return now.hour < _END_OF_NIGHT and _may_be_last_night(e, tense)


def _may_be_last_night(e: Expression, tense: Tense) -> bool:
    if e.part == "NI" and not e.names_date and e.step is None:
        return tense >= Tense.NONE  # In the past tense, it is last night at any hour.
    latest = {"NI": Tense.NONE, "EV": Tense.LIKELY_PAST}.get(e.part or "")
    return latest is not None and e.step == 0 and tense <= latest and not (e.anaphoric or e.weekday)


def other_half(e: Expression, tense: Tense, period: Period, now: datetime) -> Period:
    """Today's "at 5" in the half of the day that fits the tense. `now` is local."""
    if not e.either_half or period.start.date() != now.date() or period.start.hour % 12 == 0:
        return period
    other = period.start + (_HALF_DAY if period.start.hour < 12 else -_HALF_DAY)
    if tense < Tense.NONE:
        fits = other <= now and (period.start > now or (other > period.start and now - other < _JUST_NOW))
    else:
        fits = tense == Tense.FUTURE and period.start < now <= other
    return containing(other, "minute") if fits else period


def nearest_day(e: Expression, tense: Tense, today: Period, now: datetime) -> Period:
    """Move a time with no day into its window: "struck at 23:50", posted at ten past midnight, was yesterday."""
    behind, ahead = _WINDOW[Tense.LIKELY_PAST if e.zone and tense == Tense.NONE else tense]  # as bulletins write
    if e.hour == 24 and tense < Tense.NONE:
        ahead = timedelta()
    move = -DAY if today.start - now > ahead else DAY if now - today.start > behind else timedelta()
    day = datetime.fromisoformat(today.value[:10]) + move
    return Period(day.isoformat()[:10] + today.value[10:], today.start + move, today.end + move, today.grain)


def widened(e: Expression, tense: Tense, interval: Interval, now: datetime, floating: bool) -> Interval:
    """In an unknown zone, make room for whatever the functions above might have chosen. `now` is in UTC."""
    start, end = interval
    if floating:
        behind, ahead = _WINDOW[tense]
        start, end = min(start, now - behind), max(end, now + ahead + _HOUR / 60)
    elif e.either_half:
        start, end = start - _HALF_DAY, end + _HALF_DAY
    return (min(start, now - _HALF_DAY) if _may_be_last_night(e, tense) else start), end
