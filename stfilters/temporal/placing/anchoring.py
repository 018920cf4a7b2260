"""The calendar logic: which period one expression means, said on a given day in a given tense.

What has no place in the calendar, as a duration, a set or a date with no year, gets an open value instead.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from stfilters.temporal.expression import CLOCK_UNITS, Expression, clock_hour
from stfilters.temporal.placing import periods
from stfilters.temporal.placing.periods import DAY, Period, containing, shifted
from stfilters.temporal.tense import Tense

# How far into a cycle of years the wanted month or date may lie ahead, in days, when no word says "last" or "next".
# A verb's ending is only a hint ("road closed on 20 May" may be a notice), so it leaves some room.
# Set by judgement: with no tense, about half a cycle, so that the nearest one wins.
_YEAR_AHEAD = {Tense.PAST: 0, Tense.LIKELY_PAST: 100, Tense.NONE: 190, Tense.LIKELY_FUTURE: 250, Tense.FUTURE: 300}
_MONTH_AHEAD = {Tense.PAST: 0, Tense.LIKELY_PAST: 3, Tense.NONE: 18, Tense.LIKELY_FUTURE: 25, Tense.FUTURE: 31}
# "Friday the 13th" goes against a likely tense if it is this many times nearer there; for a sure one, squared.
_AGAINST_TENSE = 6
_WEEK_AHEAD = {Tense.PAST: 0, Tense.LIKELY_PAST: 0, Tense.NONE: 3, Tense.LIKELY_FUTURE: 6, Tense.FUTURE: 6}


class Anchor(NamedTuple):
    """What an expression is counted from."""

    day: datetime | None
    tense: Tense = Tense.NONE
    narrated: bool = False  # the day is one that the text named, and the text goes on from there


class _Unanchored(Exception):
    """The expression is relative, and there is nothing to count from."""


@lru_cache(maxsize=4096)
def locate(expression: Expression, anchor: Anchor) -> Period | None:
    """The period meant, or None for an impossible date or a relative one with no day to count from."""
    with suppress(_Unanchored, ValueError, OverflowError):
        period = _date(expression, anchor)
        return _time_within(period, expression) if expression.names_time and period.grain == "day" else period
    return None


def _today(anchor: Anchor) -> datetime:
    if anchor.day is None:
        raise _Unanchored
    return anchor.day


def _date(e: Expression, anchor: Anchor) -> Period:
    if e.length and e.direction:
        return _offset(e, anchor)
    frame = _frame(e, anchor)
    period = _named(e, frame, anchor) or frame or containing(_day_of_time(e, anchor), "day")
    if e.nth:
        return _nth_within(period, *e.nth)
    if period.grain == "day" and e.grain in ("week", "weekend"):
        if e.grain == "week":
            return containing(period.start, "week")
        return periods.weekend(period.start - 2 * DAY)  # The weekend of a Monday or Tuesday is the one before it.
    return period


def _offset(e: Expression, anchor: Anchor) -> Period:
    """As in "3 days ago", or "3 days before Easter"."""
    assert e.length and e.direction
    # "A week on Friday" counts from a Friday; "Friday in a week" is the Friday of the week reached.
    from_weekday = e.anaphoric or e.step is not None or e.day
    origin = e._replace(length=None, direction=None, weekday=e.weekday if from_weekday else None)
    day = start = _date(origin, anchor).start if origin.names_date else _today(anchor)
    for amount, unit in periods.whole_units(e.length):
        day = shifted(day, e.direction * (amount or 0), unit)
    if e.weekday and not origin.weekday:
        found = _weekday_of(containing(day, "week"), e.weekday)
        # "Monday in a week" lies beyond the coming Monday.
        return found if abs(found.start - start) >= 7 * DAY else containing(found.start + 7 * e.direction * DAY, "day")
    # Weeks counted from a named day give a day; "two weeks ago" is not that exact.
    exact = e.names_time or origin.unit == "day" or (unit == "week" and bool(e.anaphoric or origin.names_date))
    return containing(
        day,
        "day" if exact or unit in ("hour", "minute", "second") else "year" if unit in periods.EPOCHS.values() else unit,
    )


def _frame(e: Expression, anchor: Anchor) -> Period | None:
    """The year, epoch or stepped-to unit within which the rest of the expression lies."""
    if e.year is not None:
        return containing(datetime(e.year, 1, 1), "year")
    if e.short_year is not None:
        return containing(datetime(_full_year(e.short_year, anchor, ahead=20), 1, 1), "year")
    if e.epoch is not None:
        if e.epoch.startswith("XX"):
            return containing(datetime(_full_year(int(e.epoch[2]) * 10, anchor, ahead=9), 1, 1), "decade")
        return containing(datetime(int(e.epoch.ljust(4, "0")) or 1, 1, 1), periods.EPOCHS[len(e.epoch)])
    if e.unit is not None:
        return containing(shifted(_today(anchor), e.step or 0, e.unit), e.unit)
    return None


def _full_year(last_digits: int, anchor: Anchor, ahead: int) -> int:
    latest = 2068 if anchor.day is None else anchor.day.year + ahead  # 2068 is POSIX's pivot
    return latest - (latest - last_digits) % 100


def _named(e: Expression, frame: Period | None, anchor: Anchor) -> Period | None:
    """The period that a month, day, weekday or holiday names, in the frame or else around the anchor."""
    if yearly := _yearly(e):
        if frame:
            return yearly(frame.start.year) if frame.grain != "day" or e.day else frame
        return _choose_year(yearly, e, anchor)
    if e.day is not None:
        if frame and frame.grain == "month":
            return containing(frame.start.replace(day=e.day), "day")
        return _choose_month(e, anchor)
    if e.weekday or e.weekend:
        if frame and frame.grain == "week":
            return _weekday_of(frame, e.weekday)
        return frame or _choose_week(e, anchor)
    return None


def _yearly(e: Expression) -> Callable[[int], Period] | None:
    """For a name that recurs each year, the function from a year to its period."""
    month, day, name, rule = e.month, e.day, e.division, e.holiday
    if month is not None:
        return lambda year: containing(
            datetime(year, month, 1 if day is None else day), "month" if day is None else "day"
        )
    if name:
        return lambda year: periods.division(year, name)
    if rule:
        return lambda year: periods.holiday(year, rule)
    return None


def _existing(build: Callable[[int], Period], numbers: range) -> list[Period]:
    found = []
    for number in numbers:
        with suppress(ValueError):
            found.append(build(number))
    if not found:
        raise ValueError("no such date")
    return found


def _choose(candidates: list[Period], today: datetime, step: int | None, ahead: int) -> Period:
    """Among successive periods: the one before or after today's, or the last that starts within `ahead` days."""
    if step:
        side = (
            [p for p in candidates if p.end <= today][::-1] if step < 0 else [p for p in candidates if p.start > today]
        )
        if len(side) < abs(step):
            raise ValueError("no such date")
        return side[abs(step) - 1]
    current = [p for p in candidates if p.start <= today < p.end]
    return (current or [p for p in candidates if (p.start - today).days <= ahead] or candidates[:1])[-1]


def _matching_weekday(candidates: list[Period], e: Expression) -> list[Period]:
    return [p for p in candidates if p.start.isoweekday() == e.weekday] or candidates


def _choose_year(yearly: Callable[[int], Period], e: Expression, anchor: Anchor) -> Period:
    today = _today(anchor)
    candidates = _matching_weekday(_existing(yearly, range(today.year - 2, today.year + 2)), e)
    if anchor.narrated and not e.step:
        return yearly(today.year + (today.month == 12 and e.month == 1))
    if e.step == 0 and e.division != "WI":
        ahead = (datetime(today.year, 12, 31) - today).days + (90 if anchor.tense > Tense.LIKELY_PAST else 0)
    elif (e.division or "").startswith("Q"):  # Results are told after their quarter, forecasts one quarter before.
        ahead = _YEAR_AHEAD[Tense.NONE] if anchor.tense >= Tense.NONE else 0
    else:
        ahead = _YEAR_AHEAD[anchor.tense]
    chosen = _choose(candidates, today, None if e.day else e.step, ahead)
    if e.division == "WI" and today.month <= 3:  # In January, "this winter" goes by the new year.
        return chosen._replace(value=f"{chosen.start.year + 1}-WI")
    return chosen


def _choose_month(e: Expression, anchor: Anchor) -> Period:
    today = _today(anchor)

    def monthly(offset: int) -> Period:
        return containing(shifted(today, offset, "month").replace(day=e.day or 0), "day")

    if anchor.narrated:
        return monthly(0)
    if e.weekday:  # A day of the month falls on each weekday within 20 months.
        side = e.step or anchor.tense
        return min(
            _matching_weekday(_existing(monthly, range(-10, 11)), e),
            key=lambda day: (
                abs(gap := (day.start - today).days) * (_AGAINST_TENSE ** abs(side) if gap * side < 0 else 1)
            ),
        )
    candidates = _existing(monthly, range(-2, 3))
    return _choose(candidates, today, e.step, _MONTH_AHEAD[anchor.tense])


def _choose_week(e: Expression, anchor: Anchor) -> Period:
    today = _today(anchor)
    reach = abs(e.step or 0) + 1
    candidates = [_weekday_of(containing(today + 7 * n * DAY, "week"), e.weekday) for n in range(-reach, reach + 1)]
    undecided = anchor.tense == Tense.NONE and (e.step == 0 or e.weekend or anchor.narrated)
    ahead = _WEEK_AHEAD[Tense.FUTURE if undecided else anchor.tense]
    return _choose(candidates, today, e.step, ahead)


def _weekday_of(week: Period, weekday: int | None) -> Period:
    return containing(week.start + (weekday - 1) * DAY, "day") if weekday else periods.weekend(week.start)


def _nth_within(period: Period, nth: int, what: str | int) -> Period:
    if isinstance(what, int):
        found = containing(periods.nth_weekday(period, nth, what), "day")
    elif what == "halfyear":
        return periods.division(period.start.year, f"H{nth}") if period.grain == "year" else period
    elif what == "weekend":
        return periods.weekend(periods.nth_weekday(period, nth, 6))
    elif what == "week":  # A week belongs to the month or year that has its Thursday (ISO 8601).
        return containing(periods.nth_weekday(period, nth, 4), "week")
    else:
        found = containing(period.end - DAY if nth < 0 else shifted(period.start, nth - 1, what), what)
    if not period.start <= found.start < period.end:
        raise ValueError("no such date")
    return found


def _day_of_time(e: Expression, anchor: Anchor) -> datetime:
    """The day of a time that names none: "last night" and "the next morning" step by days."""
    past_night = e.part == "NI" and anchor.tense < Tense.NONE  # "it rained overnight"
    unsaid_step = -1 if past_night else 0
    return _today(anchor) + (unsaid_step if e.step is None else e.step) * DAY


def _time_within(day: Period, e: Expression) -> Period:
    start = day.start - DAY if e.eve else day.start
    if e.hour is None:
        return periods.part_of_day(start, e.part or "DT")
    hour, minute = clock_hour(e), e.minute or 0
    if e.part == "NI" and hour < 6 and (e.eve or e.day is None):
        start += DAY  # "last night at 2" is today
    if hour == 24:
        moment = start + DAY + timedelta(minutes=minute)
        period = containing(moment, "minute")
        return period if minute else period._replace(value=f"{start.isoformat()[:10]}T24:00")
    moment = start.replace(hour=hour, minute=minute, second=e.second or 0)
    return containing(moment, "minute" if e.second is None else "second")


# TIMEX3 types, and open values


_SOME_LEAP_YEAR = Anchor(datetime(2000, 6, 1))


def timex_type(e: Expression) -> str:
    """DATE, TIME, DURATION or SET."""
    if e.every:
        return "SET"
    if e.is_duration:
        return "DURATION"
    by_the_clock = e.smallest_unit in CLOCK_UNITS and not e.is_vague
    return "TIME" if e.names_time or by_the_clock else "DATE"


def open_value(e: Expression) -> str | None:
    """The value as far as the words alone give it, such as "XXXX-04-30"; None if they give none."""
    if e.ref:
        return e.ref
    if e.workdays:
        return "XXXX-WXX-WD" + _open_time(e)
    if e.is_vague:
        return "PAST_REF" if e.direction == -1 else "FUTURE_REF"
    if e.epoch and e.era == "BC":
        return f"BC{e.epoch}"
    if e.length and not e.direction and not (e.every and (e.names_time or e.names_date_itself)):
        return periods.duration_value(e.length)
    if e.every and e.unit:
        return periods.duration_value(((1, e.unit),))
    relative = e.unit or e.direction or (e.step and not e.every) or (e.step == 0 and e.part)
    if relative or e.year or e.short_year is not None or e.number is not None or e.nth:
        return None
    possible = locate(e._replace(length=None, step=None), _SOME_LEAP_YEAR)
    return possible and _open_date(e, possible.value) + _open_time(e)


def _open_date(e: Expression, example: str) -> str:
    if e.month or e.division or (e.holiday and periods.is_fixed_date(e.holiday)):
        return "XXXX" + example[4:10]
    if e.day:
        return f"XXXX-XX-{e.day:02}"
    if e.weekday or e.weekend:
        return f"XXXX-WXX-{e.weekday or 'WE'}"
    return "XXXX-XX-XX"


def _open_time(e: Expression) -> str:
    if e.hour is None:
        return f"T{e.part}" if e.part else ""
    return f"T{clock_hour(e):02}:{e.minute or 0:02}" + ("" if e.second is None else f":{e.second:02}")
