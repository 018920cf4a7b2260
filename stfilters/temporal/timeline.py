"""Following a text through its mentions: each is counted from the day of writing or from a date named before it."""

from datetime import datetime

from stfilters.temporal import ranges
from stfilters.temporal.anchoring import Anchor, locate
from stfilters.temporal.expression import CLOCK_UNITS, Expression
from stfilters.temporal.mentions import Mention
from stfilters.temporal.periods import DAY, SECONDS, Period, containing, shifted
from stfilters.temporal.tense import Tense

# Python has no years before Christ, so n BC is worked out as the year BC_ORIGIN - n, far from any year of ours.
BC_ORIGIN = 8001
FIRST_BC = 5000
_COARSE = ("decade", "century", "millennium")


def is_story(mentions: list[Mention], today: datetime | None) -> bool:
    """Whether the text tells of other years, as a history does, more than of the days around its writing."""
    told = deictic = 0
    for mention in mentions:
        e = mention.expression
        if e.year and (today is None or e.era or e.year != today.year):
            told += 3 if e.month else 1
        elif (e.weekday and not e.day) or (e.step is not None and not e.anaphoric and e.unit in ("day", "week")):
            deictic += 1
    opens_with_date = bool(mentions[0].expression.year and mentions[0].expression.month)
    return told > 12 * deictic and (told >= 12 or opens_with_date)


def clock_offset(e: Expression) -> float | None:
    """The seconds that an offset such as "6 min ago" moves by; None for any other expression."""
    if not (e.length and e.direction) or e.names_date_itself or e.length[-1][1] not in CLOCK_UNITS:
        return None
    if any(amount is None or unit not in SECONDS for amount, unit in e.length):
        return None
    return e.direction * sum((amount or 0) * SECONDS[unit] for amount, unit in e.length)


def follow(mentions: list[Mention], days: list[datetime | None], story: bool) -> list[Period | None]:
    """The period of each mention, if it has one. `days` holds the day of writing, as each mention's zone has it."""
    found: list[Period | None] = []
    focus: Period | None = None
    for mention, today in zip(mentions, days, strict=True):
        e = mention.expression
        if e.ref or e.every or e.is_duration or e.is_vague:
            found.append(None)
            continue
        if story or e.era:
            e = _in_era(e, focus)
        before = found[-1] if mention.continues and found else None
        period = _far_end(e, before) if before else None
        period = period or _period(e, mention.tense, today, focus, story)
        if before and period and e.hour is not None and before.start - DAY < period.start < before.start:
            period = locate(_time_only(e), Anchor(containing(before.start, "day").end))  # "22:00 to 2:00"
        found.append(period)
        # A bare year inside the story's own says nothing new, and the day reached so far is kept.
        if period and period.grain not in _COARSE:
            idle = focus and period.grain == "year" and period.start.year == focus.start.year
            focus = focus if idle else period
    return found


def _time_only(e: Expression) -> Expression:
    return Expression(hour=e.hour, minute=e.minute, second=e.second, meridiem=e.meridiem)


def _in_era(e: Expression, focus: Period | None) -> Expression:
    """Read a story's bare "264" as a year, and move years before Christ to where they are worked out."""
    ancient = focus is not None and not 1000 <= focus.start.year < FIRST_BC
    if ancient and isinstance(e.number, int) and not e.rank and 30 < e.number < 1000:
        e = e._replace(year=e.number, number=None)
    inherited = e.era is None and focus is not None and focus.start.year >= FIRST_BC and (e.year or 0) < 1000
    return e._replace(year=BC_ORIGIN - e.year) if e.year and (e.era == "BC" or inherited) else e


def _far_end(e: Expression, near_end: Period) -> Period | None:
    """The first such day or month from the range's beginning on: "28 December to 3 January"."""
    if e.step is None and not (e.year or e.short_year or e.length or e.unit) and e.number is None and e.names_date:
        return locate(e, Anchor(containing(near_end.start, "day").start, Tense.FUTURE))
    return None


def _period(e: Expression, tense: Tense, today: datetime | None, focus: Period | None, story: bool) -> Period | None:
    if e.number is not None or (e.epoch and e.era == "BC"):
        return None
    if (seconds := clock_offset(e)) is not None:
        if e.anaphoric and focus and focus.grain in ("minute", "second") and abs(seconds) < 1e8:
            return containing(shifted(focus.start, seconds, "second"), "minute")
        return None
    if not story and e.anaphoric and e.direction == -1 and e.length and e.length[0][1] == "year":
        return locate(e, Anchor(today))  # In news, "a year earlier" compares with the present.
    deictic = not e.anaphoric and (e.unit == "day" or (e.direction is not None and not e.tentative))
    if focus and (e.anaphoric or (story and not deictic)) and (story or _can_follow(e, focus)):
        if not story or _can_follow(e, focus) or e.month or e.division or e.holiday:
            return locate(e, Anchor(containing(focus.start, "day").start, narrated=True))
        return None
    return None if e.anaphoric and e.length else locate(e, Anchor(today, tense))


def _can_follow(e: Expression, focus: Period) -> bool:
    """Whether the date named before is exact enough: there is no "next day" after "1941"."""
    unit = e.length[-1][1] if e.length else e.unit
    if unit in ("day", "week") or e.weekday or ranges.lacks_day(e) or (e.part and not e.names_date):
        return focus.grain in ("day", "part", "minute", "second", "weekend") or focus.grain == unit
    return focus.grain != "year" or (unit != "month" and not (e.day and not e.month))
