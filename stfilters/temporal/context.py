"""Context: what a text's time expressions take from their neighbours and their sentence, before any is tied to a date.

The ends of a range complete each other, a time of day takes the day named near it, and the verbs give a tense.
"""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise

from stfilters import packs
from stfilters.records import Record, Span
from stfilters.temporal.expression import NAME_FIELDS, Expression, clock_hour
from stfilters.temporal.reading.parser import read_phrase
from stfilters.temporal.reading.vocabulary import lowered, vocabulary
from stfilters.temporal.tense import REPORT_LENGTH, SENTENCE_ENDS, Tense, follows_count, tense_around

# The distances and lengths in this module are set by judgement, from how long phrases, sentences and posts are.
_LONGEST_PHRASE = 120  # code points
_NEAR = 12  # tokens between a time of day and the date that it lies on
_DATE_FIELDS = (*NAME_FIELDS, "step", "unit", "length", "direction", "anaphoric", "every", "workdays")
_RANGE = ("to", "until")
# What a word or comma that parts a time from a date weighs, and the other end of its range, in tokens.
_PARTED, _BEYOND_RANGE = 3, 2
_FIGURES = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)(?!\d)")


@dataclass(slots=True)
class Timex:
    """An expression in its text: code points `start` to before `end`, and tokens `first` to before `stop`."""

    start: int
    end: int
    first: int
    stop: int
    expression: Expression
    tense: Tense = Tense.NONE
    connector: str | None = None  # what ties it to the timex before: "to", "and" and so on
    continues: int = 0  # for the far end of a range, how many timexes back the near end is

    @property
    def in_context(self) -> tuple[Expression, Tense, int]:
        """All that its place in the calendar depends on, as a key for caches."""
        return self.expression, self.tense, self.continues


def read_timexes(record: Record, spans: list[Span], month_first: bool) -> list[Timex]:
    """Read the tagger's spans. A span that holds both ends of a range gives two timexes, an unreadable one none."""
    text, tokens, offsets, lang = record["text"], record["tokens"], record["offsets"], record["lang"]
    words = vocabulary(lang)
    timexes = []
    for span in spans:
        start, end = span["start"], span["end"]
        first = bisect_left(offsets, start)
        if span.get("expression"):
            timexes.append(Timex(start, end, first, bisect_left(offsets, end), span["expression"]))
            continue
        lead = tokens[first - 1].lower() if first else ""
        readings = read_phrase(
            lowered(text[start : min(end, start + _LONGEST_PHRASE)]),
            lead if lead in words.leads else "",
            lang,
            _order_shown(spans, text, month_first) if "/" in text[start:end] else month_first,
        )
        for reading in readings:
            a = start if reading is readings[0] else start + reading.start
            b = end if reading is readings[-1] else start + reading.end
            timexes.append(Timex(a, b, bisect_left(offsets, a), bisect_left(offsets, b), reading.expression))
    for at, timex in enumerate(timexes):
        _read_context(timex, timexes[at - 1] if at else None, record)
    if len(timexes) > 1:
        _join_ranges(timexes, record)
        if _take_in_years(timexes, text):
            _join_ranges(timexes, record)
        _place_weekdays(timexes, text, lang)
        _place_times(timexes, record)
    return timexes


def _order_shown(spans: list[Span], text: str, month_first: bool) -> bool:
    """Whether the month comes first in this text: one "5/20" settles it for "5/6" too."""
    for span in spans:
        for first, second in _FIGURES.findall(text, span["start"], span["end"]):
            if (int(first) > 12) != (int(second) > 12):
                return int(second) > 12
    return month_first


def _read_context(timex: Timex, previous: Timex | None, record: Record) -> None:
    tokens, lang = record["tokens"], record["lang"]
    if timex.expression.dial == "written" and packs.setting(lang, "clock") != "12":
        timex.expression = timex.expression._replace(dial=None)
    e = timex.expression
    is_fixed = e.unit or e.year or e.ref or (e.length and not (e.tentative or e.or_clock))
    if is_fixed and not e.names_time:
        return
    timex.tense = tense_around(tokens, timex.first, timex.stop, lang, e)
    if e.or_clock and e.length:
        follows_day = previous and previous.stop == timex.first and previous.expression.gives_day
        if (follows_day or timex.tense == Tense.FUTURE) and timex.first + 1 < timex.stop:
            timex.first += 1  # The word for "before" is a preposition now.
            timex.start = record["offsets"][timex.first]
            timex.expression = Expression(hour=int(e.length[0][0] or 0), minute=0)
    elif e.tentative and timex.tense != Tense.FUTURE:
        looks_back = timex.tense < Tense.NONE or follows_count(tokens, timex.first, lang)
        if looks_back:
            timex.expression = e._replace(direction=None, tentative=None)


@lru_cache(maxsize=1024)
def _connector(between: str, lang: str) -> str | None:
    """The kind of word that ties two timexes with this text between them, as "bis" does in ", bis etwa"."""
    words = vocabulary(lang)
    if exact := words.connectors.get(between.strip().lower()):
        return exact
    first, *others = between.lower().strip(" ,.)]").split() or [""]
    kind = words.connectors.get(first)
    return kind if len(others) <= 2 and (kind == "until" or words.leads.issuperset(others)) else None


def _join_ranges(timexes: list[Timex], record: Record) -> None:
    text, lang = record["text"], record["lang"]
    pairs = []
    for at, (left, right) in enumerate(pairwise(timexes)):
        right.connector = _connector(text[left.end : right.start], lang) if _distance(left, right) <= 4 else None
        if right.connector == "and" and _is_between(timexes, at, record):
            right.connector = "to"
        if right.connector:
            pairs.append((left, right))
        if right.connector in (None, "comma") and _distance(left, right) <= 2:
            for one, other in ((left, right), (right, left)):  # With a time of its own, "20.04" is a date.
                if one.expression.or_clock and other.expression.hour is not None:
                    one.expression = one.expression._replace(or_clock=None)
    # Backwards, so that the month of "3, 4 and 5 May" reaches the first item; then forwards for "May 3, 4 and 5".
    for left, right in (*reversed(pairs), *pairs):
        left.expression, right.expression = complete_range(left.expression, right.expression)
        right.continues = int(_goes_on(left, right))


def _goes_on(left: Timex, right: Timex) -> bool:
    """Whether the second is counted on from the first, as it is not in "a revision Friday to December's figures"."""
    near, far = left.expression, right.expression
    if not near.is_weekday_only:
        return right.connector in _RANGE
    if right.connector == "and" and far.is_weekday_only:
        looks_back = right.tense < Tense.NONE and ((near.weekday or 0) - (far.weekday or 0)) % 7 == 1
        return not looks_back  # "said Friday and Thursday"
    return right.connector in _RANGE and not (far.month and not far.day and right.tense < Tense.NONE)


def _is_between(timexes: list[Timex], at: int, record: Record) -> bool:
    """Whether "between" leads up to this timex, or to the time and date that go with it."""
    openers = vocabulary(record["lang"]).range_openers
    for timex in timexes[max(0, at - 2) : at + 1][::-1]:
        if _distance(timex, timexes[at]) > _NEAR // 2:
            break
        if any(token.lower() in openers for token in record["tokens"][max(0, timex.first - 2) : timex.first]):
            return True
        if timex.connector not in (None, "comma"):
            break
    return False


def _take_in_years(timexes: list[Timex], text: str) -> bool:
    """Join the year of "March 3-5, 2012" to the 5, now that this is known to be a day. Says whether there was one."""
    kept = timexes[:1]
    for timex in timexes[1:]:
        date, year = kept[-1], timex.expression.year
        follows = text[date.end : timex.start].strip() in ("", ",")
        if (
            follows
            and date.expression.day
            and date.expression.year in (None, year)
            and timex.expression == Expression(year)
        ):
            date.end, date.stop, date.expression = timex.end, timex.stop, date.expression._replace(year=year)
        else:
            kept.append(timex)
    changed = len(kept) < len(timexes)
    timexes[:] = kept
    return changed


def _place_weekdays(timexes: list[Timex], text: str, lang: str) -> None:
    """A weekday lies on the date in brackets beside it, or in the week named next to it."""
    for at in range(1, len(timexes)):
        left, right = timexes[at - 1], timexes[at]
        if right.first - left.stop > 2 or not (left.expression.weekday or right.expression.weekday):
            continue
        between = text[left.end : right.start].lower().replace(", (", "(").strip()
        is_bracket = between.startswith(("(", "[")) and (len(between) == 1 or between[1:] in vocabulary(lang).leads)
        if not (is_bracket or between in ("", ",", ":") or (between in vocabulary(lang).leads and not right.connector)):
            continue
        pairs = [(left, right)]
        inner = timexes[at + 1 : at + 2]
        if (
            is_bracket
            and left.connector
            and inner
            and inner[0].connector
            and ")" not in text[right.end : inner[0].start]
        ):
            pairs = [(timexes[at - 2], right), (left, inner[0])]  # "Friday to Sunday (29 to 31 May)"
        for one, other in pairs:
            weekday, date = (one, other) if one.expression.is_weekday_only else (other, one)
            if weekday.expression.is_weekday_only:
                _put_on(weekday, date, is_apposed=is_bracket or between == ":")


def _put_on(weekday: Timex, date: Timex, is_apposed: bool) -> None:
    e = date.expression
    if e.weekday or e.every or e.is_duration or e.is_vague:
        return
    is_week = (e.smallest_unit or e.unit) == "week" and not (e.weekend or e.nth) and weekday.expression.step is None
    if is_week or (is_apposed and (e.day or e.holiday or e.unit == "day")):
        number = weekday.expression.weekday
        own_step = weekday.expression.step if e.day and not e.month else None
        weekday.expression = weekday.expression._replace(step=own_step).filled_from(e, *_DATE_FIELDS)
        if e.day:
            date.expression = e._replace(weekday=number).filled_from(weekday.expression, "step")
        weekday.tense = date.tense = weekday.tense or date.tense


def _place_times(timexes: list[Timex], record: Record) -> None:
    """Put each bare time of day on the nearest day that its sentence names, or else the sentence before."""
    day_of: dict[int, int] = {}  # positions in `timexes`
    for at, timex in enumerate(timexes):
        if timex.expression.lacks_day:
            nearby = range(max(0, at - 3), min(at + 4, len(timexes)))
            if dates := [other for other in nearby if _may_lie_on(timex, timexes[other], record["tokens"])]:
                day_of[at] = min(dates, key=partial(_remoteness, timexes, record, at))
            elif at and timex.connector and at - 1 in day_of:
                day_of[at] = day_of[at - 1]
            elif at and _is_hour_of(timex, timexes[at - 1], len(record["tokens"]) > REPORT_LENGTH):
                day_of[at] = at - 1
    if not day_of:
        return
    for at, timex in enumerate(timexes):
        if timex.connector in _RANGE:
            _join_dated_ends(timexes, day_of, at, record["text"])
    for at, day in day_of.items():
        time, date = timexes[at], timexes[day]
        time.expression = _on_day_of(time.expression, date.expression)
        time.tense = date.tense or time.tense


def _may_lie_on(time: Timex, date: Timex, tokens: list[str]) -> bool:
    both_parts = time.expression.hour is None and date.expression.part
    if date is time or both_parts or not date.expression.gives_day or _distance(time, date) > _NEAR:
        return False
    between = _tokens_between(time, date, tokens)
    if date.expression.month and between[:1] == ["."] and "".join(between[1:2]).islower():
        del between[0]  # the last stop of "на 18.05. от 10 ч."
    return SENTENCE_ENDS.isdisjoint(between)


def _is_hour_of(time: Timex, date: Timex, is_report: bool) -> bool:
    """As in "Match on Saturday. Kick-off at 3pm.", but not in "Quake on Monday. Briefing at 3pm."."""
    e = date.expression
    if time.expression.hour is None or e.hour is not None or not e.gives_day or _distance(date, time) > 2 * _NEAR:
        return False
    side = e.step or date.tense
    if side < 0:
        return time.tense == Tense.PAST or (is_report and time.tense < Tense.NONE)
    return time.tense >= Tense.NONE and not is_report


def _remoteness(timexes: list[Timex], record: Record, time: int, date: int) -> int:
    """How far a date is from a time: in "8pm on Friday to 6am on Monday", Friday is further from 6am than Monday."""
    mate = time + (1 if date > time else -1)
    if mate != date and timexes[mate].expression.lacks_day and timexes[max(time, mate)].connector:
        return _remoteness(timexes, record, mate, date) + _BEYOND_RANGE
    connectors = vocabulary(record["lang"]).connectors
    between = _tokens_between(timexes[time], timexes[date], record["tokens"])
    return sum((token != ")") + _PARTED * (token.lower() in connectors) for token in between)


def _join_dated_ends(timexes: list[Timex], day_of: dict[int, int], far: int, text: str) -> None:
    """Make one range of two ends that are each a time and a day, in either order."""
    near = far - 1
    near_day, far_day = day_of.get(near, near), day_of.get(far, far)
    near_time, far_time = (
        next((at for at in (end, end + side) if day_of.get(at) == day and timexes[day].expression.hour is None), end)
        for end, day, side in ((near, near_day, -1), (far, far_day, 1))
    )
    if near_day == far_day:
        start, end, date = timexes[near].expression, timexes[far_time].expression, timexes[far_day].expression
        is_dash = not any(map(str.isalpha, text[timexes[near].end : timexes[far].start]))
        ends_on_it = far_day >= far and date.part != "NI" and (date.unit == "day" or (far_day == far and not is_dash))
        if ends_on_it and start.hour is not None and end.hour is not None and clock_hour(start) > clock_hour(end):
            timexes[near].expression = start._replace(eve=True)  # "from 10pm to 6am tomorrow"
    elif near_day <= near and far_day >= far:
        first, last = timexes[near_day], timexes[far_day]
        first.expression, last.expression = complete_range(first.expression, last.expression)
        for at in {far, far_day, far_time}:
            timexes[at].continues = at - min(near_time, near)


def _tokens_between(one: Timex, other: Timex, tokens: list[str]) -> list[str]:
    return tokens[min(one.stop, other.stop) : max(one.first, other.first)]


def _distance(one: Timex, other: Timex) -> int:
    """How many tokens part two timexes."""
    return max(one.first, other.first) - min(one.stop, other.stop)


def _on_day_of(time: Expression, date: Expression) -> Expression:
    """The time of day, on the other expression's day: "tonight at 8" is 20:00."""
    if time.hour is not None and date.hour is None:
        time = time.filled_from(date, "part", "eve")
    return time.filled_from(date, *_DATE_FIELDS)


# Ranges and lists


def complete_range(left: Expression, right: Expression) -> tuple[Expression, Expression]:
    """Complete both ends of a range or list: "10 to 12 May 2015", "8-10 pm", "two or three weeks"."""
    left, right = _clock_like(left, right), _clock_like(right, left)
    if left.number is not None and right.number is None:
        left = _counting_like(left, right)
    elif right.number is not None and left.number is None and not left.length:
        right = _counting_like(right, left)
    if left.hour is not None and right.hour is not None and not (left.gives_day and right.gives_day):
        left, right = _share_clock(left, right)
    if right.month and left.day and not left.month and left.unit is None:
        left = left._replace(month=right.month if left.day <= (right.day or 31) else (right.month - 2) % 12 + 1)
    if left.month and left.day and right.day and not right.month and right.unit is None:
        right = right._replace(month=left.month if right.day >= left.day else left.month % 12 + 1)
    if left.weekday and left.step is None and not left.day and right.weekday and right.unit == "week":
        left = left.filled_from(right, "step", "unit")  # "Monday to Wednesday next week"
    if right.year and not left.year and left.unit is None and (left.month or left.division):
        is_later = (left.month or 0, left.day or 0) > (right.month or 12, right.day or 31)
        left = left._replace(year=right.year - is_later)
    if right.era and (left.year or left.epoch):
        left = left.filled_from(right, "era")
    if left.every and right.weekday:
        right = right.filled_from(left, "every")
    return left, right


def _clock_like(end: Expression, other: Expression) -> Expression:
    """The "18.05" of "18.05 - 19.30 Uhr" is a time."""
    is_time = (other.hour is not None and not (other.day or other.weekday)) or isinstance(other.number, float)
    return Expression(hour=end.day, minute=end.month) if end.or_clock and end.day and is_time else end


def _counting_like(bare: Expression, other: Expression) -> Expression:
    """Give a number that stands alone the role of the other end's number."""
    number = bare.number
    assert number is not None
    is_rank, bare = bare.rank, bare._replace(number=None, rank=None)
    if other.length:
        return other._replace(length=((number, other.length[0][1]),), mod=bare.mod)
    hour, minute = divmod(round(number * 100), 100)  # "8.30 - 12 Uhr"
    if other.hour is not None and not is_rank and hour <= 24 and minute < 60:
        return bare._replace(hour=hour, minute=minute, dial=other.dial if hour < 12 else None)
    if isinstance(number, int):
        if other.day and number <= 31:
            return bare._replace(day=number)
        if other.year and other.era:
            return bare._replace(year=number)
        if other.year and 0 < (number - other.year) % 100 <= 30 and number < 100:  # "1912/13"
            return bare._replace(year=other.year + (number - other.year) % 100)
        if other.epoch and len(other.epoch) == 2 and 1 <= number <= 30:
            return bare._replace(epoch=f"{number - 1:02}")
    return bare._replace(number=number, rank=is_rank)


def _share_clock(left: Expression, right: Expression) -> tuple[Expression, Expression]:
    assert left.hour is not None and right.hour is not None
    first, last = left.hour, right.hour
    crosses_twelve = first % 12 > last % 12
    opposite = {"am": "pm", "pm": "am"}
    if right.meridiem and not left.meridiem and first <= 12:
        left = left._replace(meridiem=opposite[right.meridiem] if crosses_twelve else right.meridiem)
    elif left.meridiem and not right.meridiem and last <= 12:
        right = right._replace(meridiem=opposite[left.meridiem] if crosses_twelve else left.meridiem)
    elif right.part and not crosses_twelve:
        left = left.filled_from(right, "part")
    elif max(first, last) > 12:  # "22:00 to 2:00" is on the 24-hour clock
        left, right = left._replace(dial=None), right._replace(dial=None)
    elif right.either_half:  # "from 9 to 5"
        right = right._replace(meridiem="pm" if clock_hour(left) > last else "am")
    return left.filled_from(right, "zone"), right.filled_from(left, "zone")
