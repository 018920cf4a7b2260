"""What a span means, in the page's English.

>>> in_words({"label": "TIMEX", "type": "TIME", "value": "2013-11-29TNI"})
'night of 29 Nov 2013'
"""

import re
from contextlib import suppress
from datetime import date

from stfilters.formats.rows import full_name, part
from stfilters.places.gazetteer import open_gazetteer
from stfilters.records import Span

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_DAYS_OF_WEEK = dict(zip("1234567", _DAYS, strict=True)) | {"WE": "weekend", "WD": "weekday"}
_PARTS_OF_DAY = {"MO": "morning", "MI": "midday", "AF": "afternoon", "EV": "evening", "NI": "night", "DT": "daytime"}
_PARTS_OF_YEAR = {
    **{"SP": "spring", "SU": "summer", "FA": "autumn", "WI": "winter", "H1": "first half of", "H2": "second half of"},
    **{f"Q{n}": f"{nth} quarter of" for n, nth in enumerate(("first", "second", "third", "fourth"), 1)},
    **{f"{n:02}": month for n, month in enumerate(_MONTHS, 1)},
}
_VAGUE = {"PRESENT_REF": "the time of writing", "PAST_REF": "some time before", "FUTURE_REF": "some time later"}
# Before and after the "T" of a duration.
_UNITS = (
    {"L": "millennium", "CE": "century", "DE": "decade", "Y": "year", "Q": "quarter", "M": "month"}
    | {"WE": "weekend", "W": "week", "D": "day"},
    {"H": "hour", "M": "minute", "S": "second"},
)
_PLURALS = {"millennium": "millennia", "century": "centuries"}
_MODIFIERS = {
    "START": "early part of",
    "MID": "middle of",
    "END": "late part of",
    "APPROX": "about",
    "MORE_THAN": "more than",
    "LESS_THAN": "less than",
    "EQUAL_OR_MORE": "at least",
    "EQUAL_OR_LESS": "at most",
}
_CLASSES = {
    "OCCURRENCE": "something that happens",
    "REPORTING": "someone says something",
    "PERCEPTION": "someone sees, hears or feels something",
    "ASPECTUAL": "something begins, goes on or ends",
    "I_ACTION": "an action that aims at another",
}
_AMOUNT = re.compile(r"([\d.]+|X)([A-Z]E?)")
_DATE = re.compile(r"(?P<year>\d{4}|XXXX)(?:-(?P<part>W\w\w|\w\w)(?:-(?P<day>\w\w?))?)?(?:T(?P<time>[\w:]+))?")


def in_words(span: Span) -> str:
    """Empty if the span has no place, value or class. What is not understood is given as it stands."""
    if place := part(span, "place"):
        country = open_gazetteer().country(str(place.get("country")))
        return full_name(place | {"country": country.name} if country else place)
    if not (value := str(span.get("value") or "")):
        return _CLASSES.get(name := str(span.get("class") or ""), name)
    is_set = span.get("type") == "SET"
    with suppress(KeyError, ValueError):
        words = _VAGUE.get(value) or (_duration(value, is_set) if value[0] == "P" else _date(value, is_set))
        if is_set:
            words = f"every {words}"
        if times := str(span.get("freq") or "").removesuffix("X"):
            words = f"{'once' if times == '1' else f'{times} times'} {words}"
        zone = span.get("zone") and f"({span['zone']})"
        return " ".join(filter(None, (_MODIFIERS.get(str(span.get("mod"))), words, zone)))
    return value


def _duration(value: str, is_set: bool) -> str:
    halves = zip(value[1:].split("T"), _UNITS, strict=False)
    amounts = [(number, units[unit]) for half, units in halves for number, unit in _AMOUNT.findall(half)]
    if _AMOUNT.sub("", value) not in ("P", "PT") or not amounts:
        raise ValueError(value)
    if is_set and [number for number, _ in amounts] == ["1"]:
        return amounts[0][1]
    words = (f"{number} {unit if number == '1' else _PLURALS.get(unit, unit + 's')}" for number, unit in amounts)
    return " ".join(words).replace("X", "few" if is_set else "some")


def _date(value: str, is_set: bool) -> str:
    if value.startswith("BC"):
        return f"{int(value[2:])} BC"
    if value.isdecimal() and len(value) < 4:
        first = int(value.ljust(4, "0"))
        return f"the {first}s" if len(value) == 3 else f"the years {first} to {value.ljust(4, '9')}"
    if not (match := _DATE.fullmatch(value)):
        raise ValueError(value)
    day = _day(match["year"].strip("X"), match["part"] or "XX", match["day"] or "XX")
    if not (time := match["time"]):
        return day or "day"
    if time in _PARTS_OF_DAY:
        words = (day, _PARTS_OF_DAY[time]) if is_set else (_PARTS_OF_DAY[time], day and f"of {day}")
        return " ".join(filter(None, words))
    return f"{day or 'day'} at {time}" if day or is_set else time


def _day(year: str, part: str, day: str) -> str:
    """Empty if nothing is known of it."""
    if part == "WXX":
        return _DAYS_OF_WEEK[day]
    if part[0] == "W" and part != "WI":
        weekday = {"XX": 1, "WD": 1, "WE": 6}.get(day) or int(day)
        first = date.fromisocalendar(int(year), int(part[1:]), weekday)
        stretch = {"XX": "week from ", "WD": "weekdays from ", "WE": "weekend of "}.get(day, "")
        return f"{stretch}{first.day} {_MONTHS[first.month - 1]} {first.year}"
    if part == "XX":
        return year if day == "XX" else f"month on day {int(day)}"
    return " ".join(filter(None, (day.lstrip("X0"), _PARTS_OF_YEAR[part], year))).removesuffix(" of")
