"""Following a text through its expressions: each is counted from the day of writing or from a date named before it.

The first is the rule in posts and news. The second is the rule in a narrative, which tells of other years.
"""

from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from stfilters.temporal.expression import CLOCK_UNITS, Expression
from stfilters.temporal.placing.anchoring import Anchor, locate, open_value, timex_type
from stfilters.temporal.placing.periods import DAY, EPOCHS, SECONDS, Period, containing, moved, shifted
from stfilters.temporal.tense import Tense

_ASIDE = 3  # A bare year that is further from a narrative's date than this is named in passing.

# An expression, its tense, and for the far end of a range, how many expressions back the near end is.
InContext = tuple[Expression, Tense, int]
# The day of writing for each expression, since one that names a zone goes by that zone's day.
Days = tuple[datetime | None, ...]


class Placement(NamedTuple):
    """What an expression means on a given day. What depends on the very minute of writing is still open."""

    type: str
    value: str | None
    period: Period | None = None
    floating: bool = False  # a time of day that was put on the day of writing for want of another
    seconds: float | None = None  # an offset from the minute of writing
    rolling: bool = False  # a length that begins or ends at that minute


def anchor_all(expressions: tuple[InContext, ...], days: Days, is_report: bool) -> list[Placement | None]:
    """What each expression of a text means. A number that turned out to be no time gives None."""
    return _anchor_all(expressions, days, is_report=True) if is_report else _anchor_post(expressions, days)


def _anchor_all(expressions: tuple[InContext, ...], days: Days, is_report: bool) -> list[Placement | None]:
    narrative = is_narrative([e for e, _, _ in expressions], days, is_report)
    if narrative:
        expressions = tuple((_today_as_era(e), tense, continues) for e, tense, continues in expressions)
    periods = _follow(expressions, days, narrative)
    return [_placement(e, period, narrative) for (e, _, _), period in zip(expressions, periods, strict=True)]


@lru_cache(maxsize=8192)
def _anchor_post(expressions: tuple[InContext, ...], days: Days) -> list[Placement | None]:
    """On any one day, a stream says "today" and "last night" over and over."""
    return _anchor_all(expressions, days, is_report=False)


def _placement(e: Expression, period: Period | None, narrative: bool) -> Placement | None:
    if period is None:
        if e.number is not None:
            return None
        if e.anaphoric and e.length and not (narrative and e.is_vague and e.direction == 1):
            e = e._replace(direction=None)  # Nothing is known of "two days later" but its length.
        rolling = bool(e.is_duration and e.step and not (narrative or e.anaphoric))
        return Placement(timex_type(e), open_value(e), seconds=_clock_offset(e), rolling=rolling)
    if ancient := _value_before_christ(period):
        return Placement(timex_type(e), ancient)
    return Placement(timex_type(e), period.value, period, e.hour is not None and e.lacks_day and not narrative)


def _clock_offset(e: Expression) -> float | None:
    """The seconds that an offset such as "6 min ago" moves by; None for any other expression."""
    if not (e.length and e.direction) or e.names_date_itself or e.smallest_unit not in CLOCK_UNITS:
        return None
    if any(amount is None or unit not in SECONDS for amount, unit in e.length):
        return None
    return e.direction * sum((amount or 0) * SECONDS[unit] for amount, unit in e.length)


def _follow(expressions: tuple[InContext, ...], days: Days, narrative: bool) -> list[Period | None]:
    """The period of each expression, if it has one."""
    found: list[Period | None] = []
    focus: Period | None = None  # the date named last
    narrative_date: Period | None = None  # the date that a narrative has reached
    quarter: Period | None = None  # the quarter that a report of results is about
    for (e, tense, continues), today in zip(expressions, days, strict=True):
        if e.ref or e.every or e.is_duration or e.is_vague:
            found.append(None)
            continue
        if narrative or e.era:
            e = _in_era(e, focus)
        if quarter and (compared := _by_quarter(e, quarter)):
            found.append(compared)
            continue
        is_same_day = found and (last := found[-1]) and last.grain in ("day", "part", "minute") and not continues
        if is_same_day and e.lacks_day and e.hour is None and e.part != "NI":
            e = e._replace(anaphoric=True)  # "He came on Monday. In the evening, he left."
        before = found[-continues] if continues else None
        near = expressions[len(found) - continues][0]
        period = _far_end(e, before) if before and not (e.is_weekday_only and near.month and not near.weekday) else None
        period = period or _period(
            e, tense, today, narrative_date if narrative and not e.anaphoric else focus, narrative
        )
        if before and period and period.end <= before.start:
            period = _in_order(e, period, before, expressions, found)
        found.append(period)
        if period and "-Q" in period.value and not (quarter and e.year):
            quarter = period
        if period and period.grain not in EPOCHS.values():
            focus = period if _moves(focus, period, None) else focus
            narrative_date = period if _moves(narrative_date, period, _ASIDE) else narrative_date
    return found


def _by_quarter(e: Expression, quarter: Period) -> Period | None:
    """Once a quarter is named, "the quarter" is that one, and "a year earlier" the same one of the year before."""
    if e.unit == "quarter" and e.step == 0:
        return quarter
    if e.length == ((1, "year"),) and e.direction == -1 and not e.names_date_itself and quarter.start.year > 1:
        return containing(shifted(quarter.start, -1, "year"), "quarter")
    return None


def _moves(reached: Period | None, named: Period, limit: int | None) -> bool:
    """Whether a text goes on from the date just named. The year that it is in says nothing new."""
    if reached is None or named.grain != "year":
        return True
    years = abs(named.start.year - reached.start.year)
    return years > 0 and (limit is None or years <= limit or reached.grain == "year")


def _far_end(e: Expression, near_end: Period) -> Period | None:
    """The first such day or month from the range's beginning on: "28 December to 3 January"."""
    if not e.is_loose:
        return None
    day = containing(near_end.start, "day").start
    period = locate(e, Anchor(day, Tense.FUTURE))
    is_too_early = period and period.end <= day
    if is_too_early or (period and e.is_weekday_only and period == near_end):  # "Friday to Friday"
        return locate(e._replace(step=1), Anchor(day)) if not (e.day and e.month) else _next_year(e, day)
    return period


def _next_year(e: Expression, day: datetime) -> Period | None:
    return locate(e._replace(year=day.year + ((e.month, e.day) < (day.month, day.day))), Anchor(day))


def _in_order(
    e: Expression, far: Period, near: Period, expressions: tuple[InContext, ...], found: list[Period | None]
) -> Period:
    """The far end of a range that came out before its near end. If it is fixed, the near end in `found` gives way."""
    if e.is_loose and far.start < containing(near.start, "day").start and (first := _far_end(e, near)):
        far = first
    if far.end > near.start:
        return far
    if far.grain in ("minute", "second", "part") and far.start > near.start - DAY:  # "22:00 to 2:00"
        return moved(far, 1)
    for at in range(max(0, len(found) - 3), len(found)):  # "from Friday until today"
        early, period = expressions[at][0], found[at]
        if early.is_loose and period and period.start <= near.start < containing(period.end - DAY / 1440, "day").end:
            found[at] = locate(early, Anchor(containing(far.start, "day").start, Tense.PAST)) or period
    return far


def _period(
    e: Expression, tense: Tense, today: datetime | None, focus: Period | None, narrative: bool
) -> Period | None:
    if e.number is not None or (e.epoch and e.era == "BC"):
        return None
    if (seconds := _clock_offset(e)) is not None:
        if e.anaphoric and focus and focus.grain in ("minute", "second") and abs(seconds) < 1e8:
            return containing(shifted(focus.start, seconds, "second"), "minute")
        return None
    if not narrative and e.anaphoric and e.direction == -1 and e.length and e.length[0][1] == "year":
        return locate(e, Anchor(today))  # In news, "a year earlier" compares with the present.
    deictic = not e.anaphoric and (e.unit == "day" or (e.direction is not None and not e.tentative))
    if focus and (e.anaphoric or (narrative and not deictic)) and (narrative or _can_follow(e, focus)):
        if not narrative or _can_follow(e, focus) or e.month or e.division or e.holiday:
            return locate(e, Anchor(containing(focus.start, "day").start, narrated=True))
        return None
    return None if e.anaphoric and e.length else locate(e, Anchor(today, tense))


def _can_follow(e: Expression, focus: Period) -> bool:
    """Whether the date named before is exact enough: there is no "next day" after "1941"."""
    unit = e.smallest_unit or e.unit
    if unit in ("day", "week") or e.weekday or e.lacks_day or (e.part and not e.names_date):
        return focus.grain in ("day", "part", "minute", "second", "weekend") or focus.grain == unit
    return focus.grain != "year" or (unit != "month" and not (e.day and not e.month))


# Narratives


# Python has no years before Christ, so n BC is worked out as the year _BC_ORIGIN - n, far from any year of ours.
_BC_ORIGIN = 8001
_FIRST_BC = 5000
_TODAY = Expression(step=0, unit="day")
_NOWADAYS = Expression(ref="PRESENT_REF")
# A narrative names this many other years, and as many for each "yesterday" or weekday. One with its month counts three.
# Set by judgement, high enough that news with a few earlier dates is no narrative.
_MANY_YEARS = 12


def is_narrative(expressions: list[Expression], days: Days, is_report: bool) -> bool:
    """Whether the text tells of other years, as a history does, more than of the days around its writing."""
    if len(expressions) < 2 or not any(e.year for e in expressions):
        return False
    today, told, deictic = days[0], 0, 0
    for e in expressions:
        if e.year and (today is None or e.era or e.year != today.year):
            told += 3 if e.month else 1
        elif (e.weekday and not e.day) or (e.unit in ("day", "week") and not e.anaphoric):
            deictic += not (is_report and e == _TODAY)
    # A short text is one too if it opens with a full date and goes on within the next months.
    first, *others = expressions
    months = [e.month - (first.month or 0) for e in others if e.month and not e.year]
    goes_on = bool(first.year and first.day) and all(gap % 12 <= 3 for gap in months[:1])
    return told > _MANY_YEARS * deictic and (told >= _MANY_YEARS or goes_on)


def _today_as_era(e: Expression) -> Expression:
    """In a history, "today" is the present age and no one day."""
    return _NOWADAYS if e == _TODAY else e


def _in_era(e: Expression, focus: Period | None) -> Expression:
    """Read a narrative's bare "264" as a year, and move years before Christ to where they are worked out."""
    ancient = focus is not None and not 1000 <= focus.start.year < _FIRST_BC
    if ancient and isinstance(e.number, int) and not e.rank and 30 < e.number < 1000:
        e = e._replace(year=e.number, number=None)
    inherited = e.era is None and focus is not None and focus.start.year >= _FIRST_BC and (e.year or 0) < 1000
    return e._replace(year=_BC_ORIGIN - e.year) if e.year and (e.era == "BC" or inherited) else e


def _value_before_christ(period: Period) -> str | None:
    """The TIMEX3 value of a period whose year `_in_era` has moved; None for any other."""
    if period.start.year < _FIRST_BC:
        return None
    return f"BC{_BC_ORIGIN - int(period.value[:4]):04}{period.value[4:]}"
