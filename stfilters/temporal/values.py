"""TIMEX3 types, and the values of expressions that have no place in the calendar: lengths, sets and open dates."""

from datetime import datetime

from stfilters.temporal.anchoring import Anchor, locate
from stfilters.temporal.expression import CLOCK_UNITS, Expression
from stfilters.temporal.periods import duration_value, is_fixed_date
from stfilters.temporal.time_of_day import clock_hour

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
    if e.is_vague:
        return "PAST_REF" if e.direction == -1 else "FUTURE_REF"
    if e.epoch and e.era == "BC":
        return f"BC{e.epoch}"
    if e.length and not e.direction and not (e.every and (e.names_time or e.names_date_itself)):
        return duration_value(e.length)
    if e.every and e.unit:
        return duration_value(((1, e.unit),))
    relative = e.unit or e.direction or (e.step and not e.every) or (e.step == 0 and e.part)
    if relative or e.year or e.short_year is not None or e.number is not None or e.nth:
        return None
    possible = locate(e._replace(length=None, step=None), _SOME_LEAP_YEAR)
    return possible and _open_date(e, possible.value) + _open_time(e)


def _open_date(e: Expression, example: str) -> str:
    if e.month or e.division or (e.holiday and is_fixed_date(e.holiday)):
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
