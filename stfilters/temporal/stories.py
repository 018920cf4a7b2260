"""Texts that tell of other years, as a history does. There, a date is counted from the one named before it."""

from datetime import datetime

from stfilters.temporal.expression import Expression
from stfilters.temporal.periods import Period

# Python has no years before Christ, so n BC is worked out as the year _BC_ORIGIN - n, far from any year of ours.
_BC_ORIGIN = 8001
_FIRST_BC = 5000
_TODAY = Expression(step=0, unit="day")
_NOWADAYS = Expression(ref="PRESENT_REF")
# A story names this many other years, and as many for each "yesterday" or weekday. One with its month counts three.
_MANY_YEARS = 12


def is_story(expressions: list[Expression], today: datetime | None, is_report: bool) -> bool:
    """Whether the text tells of other years, as a history does, more than of the days around its writing."""
    told = deictic = 0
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


def as_told(e: Expression) -> Expression:
    """In a history, "today" is the present age and no one day."""
    return _NOWADAYS if e == _TODAY else e


def in_era(e: Expression, focus: Period | None) -> Expression:
    """Read a story's bare "264" as a year, and move years before Christ to where they are worked out."""
    ancient = focus is not None and not 1000 <= focus.start.year < _FIRST_BC
    if ancient and isinstance(e.number, int) and not e.rank and 30 < e.number < 1000:
        e = e._replace(year=e.number, number=None)
    inherited = e.era is None and focus is not None and focus.start.year >= _FIRST_BC and (e.year or 0) < 1000
    return e._replace(year=_BC_ORIGIN - e.year) if e.year and (e.era == "BC" or inherited) else e


def value_before_christ(period: Period) -> str | None:
    """The TIMEX3 value of a period whose year `in_era` has moved; None for any other."""
    if period.start.year < _FIRST_BC:
        return None
    return f"BC{_BC_ORIGIN - int(period.value[:4]):04}{period.value[4:]}"
