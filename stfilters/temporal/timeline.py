"""Following a text through its mentions: each is counted from the day of writing or from a date named before it."""

from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from stfilters.temporal import stories
from stfilters.temporal.anchoring import Anchor, locate
from stfilters.temporal.expression import CLOCK_UNITS, Expression
from stfilters.temporal.periods import DAY, EPOCHS, SECONDS, Period, containing, shifted
from stfilters.temporal.tense import Tense
from stfilters.temporal.values import open_value, timex_type

_ASIDE = 3  # A bare year that is further from a story's date than this is named in passing.

# An expression, its tense, and whether it is the far end of a range that the one before it opens.
Said = tuple[Expression, Tense, bool]
# The day of writing for each expression, since one that names a zone goes by that zone's day.
Days = tuple[datetime | None, ...]


class Placed(NamedTuple):
    """What an expression means on a given day. What depends on the very minute of writing is still open."""

    type: str
    value: str | None
    period: Period | None = None
    floating: bool = False  # a time of day that was put on the day of writing for want of another
    seconds: float | None = None  # an offset from the minute of writing
    rolling: bool = False  # a length that begins or ends at that minute


def anchor_all(said: tuple[Said, ...], days: Days, is_report: bool) -> list[Placed | None]:
    """What each expression of a text means. A number that turned out to be no time gives None."""
    return _anchor_all(said, days, is_report=True) if is_report else _anchor_post(said, days)


def _anchor_all(said: tuple[Said, ...], days: Days, is_report: bool) -> list[Placed | None]:
    story = len(said) > 1 and stories.is_story([e for e, _, _ in said], days[0], is_report)
    if story:
        said = tuple((stories.as_told(e), tense, continues) for e, tense, continues in said)
    periods = _follow(said, days, story)
    return [_placed(e, period, story) for (e, _, _), period in zip(said, periods, strict=True)]


@lru_cache(maxsize=8192)
def _anchor_post(said: tuple[Said, ...], days: Days) -> list[Placed | None]:
    """On any one day, a stream says "today" and "last night" over and over."""
    return _anchor_all(said, days, is_report=False)


def _placed(e: Expression, period: Period | None, story: bool) -> Placed | None:
    if period is None:
        if e.number is not None:
            return None
        if e.anaphoric and e.length and not e.is_vague:
            e = e._replace(direction=None)  # Nothing is known of "two days later" but its length.
        rolling = bool(e.is_duration and e.step and not (story or e.anaphoric))
        return Placed(timex_type(e), open_value(e), seconds=_clock_offset(e), rolling=rolling)
    if ancient := stories.value_before_christ(period):
        return Placed(timex_type(e), ancient)
    return Placed(timex_type(e), period.value, period, e.hour is not None and e.lacks_day and not story)


def _clock_offset(e: Expression) -> float | None:
    """The seconds that an offset such as "6 min ago" moves by; None for any other expression."""
    if not (e.length and e.direction) or e.names_date_itself or e.smallest_unit not in CLOCK_UNITS:
        return None
    if any(amount is None or unit not in SECONDS for amount, unit in e.length):
        return None
    return e.direction * sum((amount or 0) * SECONDS[unit] for amount, unit in e.length)


def _follow(said: tuple[Said, ...], days: Days, story: bool) -> list[Period | None]:
    """The period of each expression, if it has one."""
    found: list[Period | None] = []
    focus: Period | None = None  # the date named last
    thread: Period | None = None  # the date that a story has reached
    for (e, tense, continues), today in zip(said, days, strict=True):
        if e.ref or e.every or e.is_duration or e.is_vague:
            found.append(None)
            continue
        if story or e.era:
            e = stories.in_era(e, focus)
        before = found[-1] if continues and found else None
        period = _far_end(e, before) if before else None
        period = period or _period(e, tense, today, thread if story and not e.anaphoric else focus, story)
        if before and period and e.hour is not None and before.start - DAY < period.start < before.start:
            period = locate(_time_only(e), Anchor(containing(before.start, "day").end))  # "22:00 to 2:00"
        found.append(period)
        if period and period.grain not in EPOCHS.values():
            focus = period if _moves(focus, period, None) else focus
            thread = period if _moves(thread, period, _ASIDE) else thread
    return found


def _moves(reached: Period | None, named: Period, limit: int | None) -> bool:
    """Whether a text goes on from the date just named. The year that it is in says nothing new."""
    if reached is None or named.grain != "year":
        return True
    years = abs(named.start.year - reached.start.year)
    return years > 0 and (limit is None or years <= limit or reached.grain == "year")


def _time_only(e: Expression) -> Expression:
    return Expression(hour=e.hour, minute=e.minute, second=e.second, meridiem=e.meridiem)


def _far_end(e: Expression, near_end: Period) -> Period | None:
    """The first such day or month from the range's beginning on: "28 December to 3 January"."""
    if e.step is None and not (e.year or e.short_year or e.length or e.unit) and e.number is None and e.names_date:
        return locate(e, Anchor(containing(near_end.start, "day").start, Tense.FUTURE))
    return None


def _period(e: Expression, tense: Tense, today: datetime | None, focus: Period | None, story: bool) -> Period | None:
    if e.number is not None or (e.epoch and e.era == "BC"):
        return None
    if (seconds := _clock_offset(e)) is not None:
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
    unit = e.smallest_unit or e.unit
    if unit in ("day", "week") or e.weekday or e.lacks_day or (e.part and not e.names_date):
        return focus.grain in ("day", "part", "minute", "second", "weekend") or focus.grain == unit
    return focus.grain != "year" or (unit != "month" and not (e.day and not e.month))
