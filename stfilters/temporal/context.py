"""Context: what a text's time expressions take from their neighbours and their sentence, before any is tied to a date.

The ends of a range complete each other, a time of day takes the day named near it, and the verbs give a tense.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial
from itertools import islice, pairwise

from stfilters import packs
from stfilters.records import Record, Span
from stfilters.temporal.expression import NAME_FIELDS, Expression, clock_hour
from stfilters.temporal.reading.parser import read_phrase
from stfilters.temporal.reading.vocabulary import lowered, vocabulary
from stfilters.text.forms import LONGEST_WORD, ByToken

# The distances and lengths in this module are set by judgement, from how long phrases, sentences and posts are.
_LONGEST_PHRASE = 120  # code points
_NEAR = 12  # tokens between a time of day and the date that it lies on
_DATE_FIELDS = (*NAME_FIELDS, "step", "unit", "length", "direction", "anaphoric", "every")


class Tense(IntEnum):
    """A verb's form alone gives only a LIKELY one: "closed" may be a participle, and "is" need not be a plan."""

    PAST = -2
    LIKELY_PAST = -1
    NONE = 0
    LIKELY_FUTURE = 1
    FUTURE = 2


@dataclass(slots=True)
class Timex:
    """An expression in its text: code points `start` to before `end`, and tokens `first` to before `stop`."""

    start: int
    end: int
    first: int
    stop: int
    expression: Expression
    tense: Tense = Tense.NONE
    continues: bool = False  # it is the far end of a range that the timex before it opens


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
            month_first,
        )
        for reading in readings:
            a = start if reading is readings[0] else start + reading.start
            b = end if reading is readings[-1] else start + reading.end
            timexes.append(Timex(a, b, bisect_left(offsets, a), bisect_left(offsets, b), reading.expression))
    for timex in timexes:
        _read_context(timex, tokens, lang)
    if len(timexes) > 1:
        _join_ranges(timexes, text, lang)
        if _take_in_years(timexes, text):
            _join_ranges(timexes, text, lang)
        _place_times(timexes, tokens)
    return timexes


def _read_context(timex: Timex, tokens: list[str], lang: str) -> None:
    if timex.expression.dial == "written" and packs.setting(lang, "clock") != "12":
        timex.expression = timex.expression._replace(dial=None)
    expression = timex.expression
    is_fixed = expression.unit or expression.year or expression.ref or (expression.length and not expression.tentative)
    if is_fixed and not expression.names_time:
        return
    timex.tense = _tense_around(tokens, timex.first, timex.stop, lang)
    if not expression.tentative or timex.tense == Tense.FUTURE:
        return
    if timex.tense < Tense.NONE or _follows_count(tokens, timex.first, lang):
        timex.expression = expression._replace(direction=None, tentative=None)


def _join_ranges(timexes: list[Timex], text: str, lang: str) -> None:
    connectors = vocabulary(lang).connectors
    pairs = [
        (left, right, connector)
        for left, right in pairwise(timexes)
        if (connector := connectors.get(text[left.end : right.start].strip().lower()))
    ]
    # Backwards, so that the month of "3, 4 and 5 May" reaches the first item; then forwards for "May 3, 4 and 5".
    for left, right, connector in (*reversed(pairs), *pairs):
        left.expression, right.expression = complete_range(left.expression, right.expression)
        right.continues = connector in ("to", "until")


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


def _place_times(timexes: list[Timex], tokens: list[str]) -> None:
    """Put each bare time of day on the nearest day that its sentence names."""
    for at, timex in enumerate(timexes):
        if not timex.expression.lacks_day:
            continue
        if dates := [other for other in timexes[max(0, at - 3) : at + 4] if _may_lie_on(timex, other, tokens)]:
            date = min(dates, key=partial(_distance, timex))
            timex.expression = _on_day_of(timex.expression, date.expression)
            timex.tense = date.tense or timex.tense


def _may_lie_on(time: Timex, date: Timex, tokens: list[str]) -> bool:
    both_parts = time.expression.hour is None and date.expression.part
    if date is time or both_parts or not date.expression.gives_day or _distance(time, date) > _NEAR:
        return False
    return _SENTENCE_ENDS.isdisjoint(tokens[min(time.stop, date.stop) : max(time.first, date.first)])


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
    if left.number is not None and right.number is None:
        left = _counting_like(left, right)
    elif right.number is not None and left.number is None and not left.length:
        right = _counting_like(right, left)
    if left.hour is not None and right.hour is not None:
        left, right = _share_clock(left, right)
    if right.month and left.day and not left.month and left.unit is None:
        left = left._replace(month=right.month if left.day <= (right.day or 31) else (right.month - 2) % 12 + 1)
    if left.month and left.day and right.day and not right.month and right.unit is None:
        right = right._replace(month=left.month if right.day >= left.day else left.month % 12 + 1)
    if left.weekday and left.step is None and not left.day and right.weekday and right.unit == "week":
        left = left.filled_from(right, "step", "unit")  # "Monday to Wednesday next week"
    if right.year and not left.year and left.unit is None and (left.month or left.division):
        left = left._replace(year=right.year - ((left.month or 0) > (right.month or 12)))
    if right.era and (left.year or left.epoch):
        left = left.filled_from(right, "era")
    if left.every and right.weekday:
        right = right.filled_from(left, "every")
    return left, right


def _counting_like(bare: Expression, other: Expression) -> Expression:
    """Give a number that stands alone the role of the other end's number."""
    number = bare.number
    assert number is not None
    bare = bare._replace(number=None, rank=None)
    if other.length:
        return other._replace(length=((number, other.length[0][1]),), mod=bare.mod)
    hour, minute = divmod(round(number * 100), 100)  # "8.30 - 12 Uhr"
    if other.hour is not None and hour <= 24 and minute < 60:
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
    return bare._replace(number=number)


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


# Tense, by the cues in lang/xx/tense.tsv


_REACH = 25  # tokens
_CACHED_WORDS = 20_000
REPORT_LENGTH = 120  # tokens; a longer text is no post but a report, and mostly of what has happened
_SENTENCE_ENDS = frozenset({".", "!", "?", "|", ";", "!!", "!!!"})


_TENSES = {"past": Tense.PAST, "past?": Tense.LIKELY_PAST, "future": Tense.FUTURE}


class _CueTable:
    """Gives a token the name of its row in the language's table, "end" for the end of a sentence, or else ""."""

    def __init__(self, lang: str) -> None:
        entries = [(entry, cue) for cue, entries in packs.rows(lang, "tense.tsv") for entry in entries.split(", ")]
        self._words = {entry: cue for entry, cue in entries if "*" not in entry} | dict.fromkeys(_SENTENCE_ENDS, "end")
        patterns = [(re.escape(entry).replace(r"\*", r"\w{2,}"), cue) for entry, cue in entries if "*" in entry]
        self._pattern = re.compile("|".join(f"({pattern})" for pattern, _ in patterns))
        self._cue_of_group = ["", *(cue for _, cue in patterns)]
        self._capitals_mark_nouns = packs.setting(lang, "capitalised") == "nouns"

    def __call__(self, token: str) -> str:
        word = token[:LONGEST_WORD].lower().replace("’", "'")
        cue = self._words.get(word, "")
        if not (cue or (self._capitals_mark_nouns and token.istitle())) and (match := self._pattern.fullmatch(word)):
            cue = self._cue_of_group[match.lastindex or 0]
        return cue


@cache
def _cues(lang: str) -> ByToken[str]:
    return ByToken(_CueTable(lang), _CACHED_WORDS)


def _tense_around(tokens: list[str], first: int, stop: int, lang: str) -> Tense:
    """The tense of tokens[first:stop]: that of the nearest cue before them in their sentence, else behind them."""
    cue_of = _cues(lang).__getitem__
    before = tokens[max(0, first - _REACH) : first][::-1]
    lead = cue_of(before[0]) if before else ""
    if lead == "article" and first > 1:
        lead = cue_of(before[1])
    if lead == "since":
        return Tense.PAST
    cue = _nearest(map(cue_of, before))
    if lead == "until":
        return Tense.NONE if cue.startswith("past") else Tense.FUTURE
    cue = cue or _nearest(map(cue_of, tokens[stop : stop + _REACH]))
    is_report = len(tokens) > REPORT_LENGTH
    if lead == "for" and cue != "future" and not is_report:
        return Tense.LIKELY_FUTURE
    if cue in _TENSES:
        return _TENSES[cue]
    if is_report:
        return Tense.LIKELY_PAST
    is_plan = lead == "on" and "present" in map(cue_of, before)
    return Tense.LIKELY_FUTURE if is_plan else Tense.NONE


def _nearest(cues: Iterator[str]) -> str:
    """The first cue to a tense. A verb that only looks past gives way to an auxiliary beyond it: "will be closed"."""
    for cue in cues:
        if cue == "end":
            break
        if cue == "past?":
            beyond = list(islice(cues, 3))
            return "future" if "future" in beyond else "present" if "present" in beyond else cue
        if cue in _TENSES:
            return cue
    return ""


def _follows_count(tokens: list[str], first: int, lang: str) -> bool:
    """Whether the span ends a phrase that looks back: "the worst flood in 20 years", "9 fires in 7 days"."""
    if any(token[0].isdecimal() for token in tokens[max(0, first - 4) : first]):
        return True
    return "superlative" in map(_cues(lang).__getitem__, tokens[max(0, first - 8) : first])
