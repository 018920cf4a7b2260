"""Periods of the calendar, and their TIMEX3 values. All times here are the author's local ones, with no zone."""

from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter

from stfilters.temporal.expression import CLOCK_UNITS, Length

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MONTHS = {"month": 1, "quarter": 3, "halfyear": 6, "year": 12, "decade": 120, "century": 1200, "millennium": 12_000}
# The hours that each part of a day covers. A night belongs to the day on which it begins.
_DAY_PARTS = {"MO": (4, 12), "MI": (11, 14), "AF": (12, 18), "EV": (17, 24), "NI": (18, 30), "DT": (6, 20)}
# A division's first month and its number of months. Seasons are the northern ones, long enough to hold both
# their meteorological and their astronomical sense; a winter is named for the year in which it begins.
_DIVISIONS = {
    "SP": (3, 4), "SU": (6, 4), "FA": (9, 4), "WI": (12, 4),
    "Q1": (1, 3), "Q2": (4, 3), "Q3": (7, 3), "Q4": (10, 3), "H1": (1, 6), "H2": (7, 6),
}  # fmt: skip
_CODES = {
    "second": "S", "minute": "M", "hour": "H", "day": "D", "week": "W", "weekend": "WE", "month": "M", "quarter": "Q",
    "year": "Y", "decade": "DE", "century": "CE", "millennium": "L",
}  # fmt: skip
_SMALLER = {
    "minute": (60, "second"), "hour": (60, "minute"), "day": (24, "hour"), "week": (7, "day"), "month": (30, "day"),
    "quarter": (3, "month"), "halfyear": (6, "month"), "year": (12, "month"), "decade": (10, "year"),
    "century": (100, "year"), "millennium": (1000, "year"),
}  # fmt: skip
EPOCHS = {3: "decade", 2: "century", 1: "millennium"}  # by the digits of their values
_DIGITS = {epoch: digits for digits, epoch in EPOCHS.items()}
DAY = timedelta(days=1)


class Period(NamedTuple):
    """A stretch of local time; `end` is exclusive. `grain` is the unit that the value is given in."""

    value: str
    start: datetime
    end: datetime
    grain: str


def shifted(moment: datetime, amount: float, unit: str) -> datetime:
    """The moment `amount` units later. A month that lacks the day gives its last one."""
    if unit in SECONDS:
        return moment + timedelta(seconds=amount * SECONDS[unit])
    year, month = divmod(moment.year * 12 + moment.month - 1 + round(amount * _MONTHS[unit]), 12)
    first = moment.replace(year=year, month=month + 1, day=1)
    moved = first + timedelta(days=moment.day - 1)
    return moved if moved.month == first.month else moved - timedelta(days=moved.day)


@lru_cache(maxsize=1024)
def containing(moment: datetime, unit: str) -> Period:
    """The minute, day, week, month and so on in which the moment lies."""
    if unit in CLOCK_UNITS:
        start = moment if unit == "second" else moment.replace(second=0)
        grain = "second" if unit == "second" else "minute"
        return Period(start.isoformat(timespec=f"{grain}s"), start, shifted(start, 1, grain), grain)
    day = datetime(moment.year, moment.month, moment.day)
    if unit == "day":
        return Period(day.isoformat()[:10], day, day + DAY, unit)
    if unit == "week":
        year, week, weekday = day.isocalendar()
        monday = day - (weekday - 1) * DAY
        return Period(f"{year:04}-W{week:02}", monday, monday + 7 * DAY, unit)
    months = _MONTHS[unit]
    year, month = divmod((day.year * 12 + day.month - 1) // months * months, 12)
    start = datetime(max(year, 1), month + 1, 1)
    value = f"{year:04}"[: _DIGITS.get(unit, 4)]
    if months < 12:
        value += f"-{month + 1:02}" if unit == "month" else f"-{unit[0].upper()}{month // months + 1}"
    return Period(value, start, shifted(start, 1, unit), unit)


def moved(period: Period, days: int) -> Period:
    """The same time of day, or the same part of it, so many days later."""
    day = datetime.fromisoformat(period.value[:10]) + days * DAY
    return Period(
        day.isoformat()[:10] + period.value[10:], period.start + days * DAY, period.end + days * DAY, period.grain
    )


def weekend(moment: datetime) -> Period:
    """The weekend that ends the moment's week."""
    week = containing(moment, "week")
    return Period(f"{week.value}-WE", week.start + 5 * DAY, week.end, "weekend")


def division(year: int, name: str) -> Period:
    """A season, quarter or half of a year."""
    first, months = _DIVISIONS[name]
    start = datetime(year, first, 1)
    return Period(f"{year:04}-{name}", start, shifted(start, months, "month"), "division")


def part_of_day(day: datetime, part: str) -> Period:
    """The morning, evening and so on of a day."""
    start, end = (day + timedelta(hours=hour) for hour in _DAY_PARTS[part])
    return Period(f"{day.isoformat()[:10]}T{part}", start, end, "part")


def nth_weekday(period: Period, nth: int, weekday: int) -> datetime:
    """The nth Monday (1) to Sunday (7) of a period; -1 is the last."""
    if nth < 0:
        last = period.end - DAY
        return last - (last.isoweekday() - weekday) % 7 * DAY
    return period.start + ((weekday - period.start.isoweekday()) % 7 + 7 * (nth - 1)) * DAY


def is_fixed_date(rule: str) -> bool:
    """Whether a holiday's rule names the same day in every year."""
    return rule[0].isdigit() and "/" not in rule


def holiday(year: int, rule: str) -> Period:
    """A holiday by its pack's rule: "12-25", "easter-2", "orthodox+49", or "11/4/4" for November's fourth Thursday."""
    if "/" in rule:
        month, nth, weekday, *later = map(int, rule.split("/"))
        day = nth_weekday(containing(datetime(year, month, 1), "month"), nth, weekday) + sum(later) * DAY
    elif is_fixed_date(rule):
        day = datetime(year, int(rule[:2]), int(rule[3:]))
    else:
        sunday = easter(year, EASTER_ORTHODOX if rule.startswith("orthodox") else EASTER_WESTERN)
        day = (
            datetime(sunday.year, sunday.month, sunday.day)
            + int(rule.removeprefix("orthodox").removeprefix("easter") or 0) * DAY
        )
    return containing(day, "day")


def whole_units(length: Length) -> Length:
    """The length with its fractions carried into smaller units: 1.5 hours is 1 hour and 30 minutes."""
    whole: list[tuple[float | None, str]] = []
    for amount, unit in length:
        if amount is None:
            whole.append((None, "month" if unit == "halfyear" else unit))
            continue
        if unit == "halfyear":
            amount, unit = amount * 6, "month"
        if amount >= 1 or amount == 0:
            whole.append((int(amount), unit))
        if amount % 1 and unit in _SMALLER:
            factor, smaller = _SMALLER[unit]
            whole.append((round(amount % 1 * factor), smaller))
    return tuple(whole) or length


def duration_value(length: Length) -> str:
    """The TIMEX3 value of a length, such as "P2W", "PT1H30M" or "PXD"."""
    value = "P"
    for amount, unit in whole_units(length):
        if unit in CLOCK_UNITS and "T" not in value:
            value += "T"
        value += f"{'X' if amount is None else amount}{_CODES[unit]}"
    return value
