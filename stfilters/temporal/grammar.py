"""Rules that give short runs of atoms their meaning: each returns the Expression fields that its atoms set.

A rule that returns None declines, and the next one is tried. Longer patterns are tried first.
"""

import re
from collections.abc import Callable
from itertools import product
from typing import Any

from stfilters.temporal.atoms import Atom
from stfilters.temporal.expression import CLOCK_UNITS, Length

Fields = dict[str, Any]
Rule = Callable[..., Fields | None]
RULES: dict[tuple[str, ...], list[Rule]] = {}

_CLOCK_DIGITS = re.compile(r"(\d\d?)[.,]?(\d\d)")
_AMOUNT = "number|a|few|fraction"
_UNIT = "unit|units"
_DAY = "number|ordinal"
_HOUR = "number|clock|figures"


def rule(*patterns: str) -> Callable[[Rule], Rule]:
    """Register a function for runs of atoms of these kinds; "a|b" allows either kind."""

    def register(function: Rule) -> Rule:
        for pattern in patterns:
            for kinds in product(*(slot.split("|") for slot in pattern.split())):
                RULES.setdefault(kinds, []).append(function)
        return function

    return register


# Words that mean the same wherever they stand


@rule("weekday", "month", "part", "holiday", "zone", "mod", "ref", "era", "step")
def _own_field(atom: Atom) -> Fields:
    return {atom.kind: atom.value}


@rule("season", "division")
def _division(atom: Atom) -> Fields:
    return {"division": atom.value}


@rule("every", "eve")
def _flag(atom: Atom) -> Fields:
    return {atom.kind: True}


@rule("link")
def _about(link: Atom) -> Fields:
    return {"mod": link.value if link.value != "the" else None}


@rule("then")
def _anaphor(_: Atom) -> Fields:
    return {"anaphoric": True}


@rule("day")
def _deictic_day(day: Atom) -> Fields:
    return {"step": day.value, "unit": "day"}


# Dates


def _is_day(atom: Atom) -> bool:
    return isinstance(atom.value, int) and 1 <= atom.value <= 31 and len(atom.digits) <= 2


@rule(f"{_DAY} month", f"month {_DAY}")
def _day_of_month(*atoms: Atom) -> Fields | None:
    day, month = sorted(atoms, key=lambda atom: atom.kind == "month")
    return {"day": day.value, "month": month.value} if _is_day(day) else None


@rule("ordinal month number", "number month number")
def _day_month_year(day: Atom, month: Atom, year: Atom) -> Fields | None:
    date = _day_of_month(day, month)
    return date | {"year": year.value} if date and _is_year(year) else None


@rule(f"weekday {_DAY} month", f"weekday {_DAY}", f"on {_DAY} month", "on ordinal")
def _announced_day(first: Atom, day: Atom, month: Atom | None = None) -> Fields | None:
    if not _is_day(day) or (first.kind == "weekday" and not day.digits and not month):
        return None
    return {
        "weekday": first.value if first.kind == "weekday" else None,
        "day": day.value,
        "month": month and month.value,
    }


@rule("on|weekday number")
def _announced_figures(first: Atom, date: Atom) -> Fields | None:
    """ "am 10.10" and "Monday 21.08" are dates, though they lack the last stop; "Monday 21.30" is a time."""
    if not (match := re.fullmatch(r"(\d\d?)\.(0?[1-9]|1[012])", date.digits)) or not 1 <= int(match[1]) <= 31:
        return None
    return {"weekday": first.value if first.kind == "weekday" else None, "day": int(match[1]), "month": int(match[2])}


@rule("figures")
def _figures(date: Atom) -> Fields | None:
    """Day first; the phrase reader has swapped the figures where the month leads."""
    first, month, *year = date.value
    if first > 31:
        return {"year": first, "month": month, "day": year[0]} if year and first > 99 else None
    fields = {"day": first, "month": month}
    if year:
        fields["year" if year[0] > 99 else "short_year"] = year[0]
    return fields if 1 <= month <= 12 or (year and year[0] > 99) else None


@rule("ordinal ordinal", "ordinal ordinal number")
def _spaced_figures(day: Atom, month: Atom, year: Atom | None = None) -> Fields | None:
    """ "23. 3. 1976"."""
    if not (day.digits and month.digits and _is_day(day) and 1 <= month.value <= 12 and month.start <= day.end + 1):
        return None
    return (
        None if year and not _is_year(year) else {"day": day.value, "month": month.value, "year": year and year.value}
    )


def _is_year(atom: Atom) -> bool:
    return isinstance(atom.value, int) and 1000 <= atom.value <= 2199 and len(atom.digits) in (0, 4)


@rule("number", "ordinal")
def _year_or_number(number: Atom) -> Fields:
    if _is_year(number):
        return {"year": number.value}
    return {"number": number.value, "rank": number.kind == "ordinal" or None}


@rule("year")
def _short_year(year: Atom) -> Fields:
    return {"short_year": year.value}


@rule("number number")
def _spoken_year_or_time(high: Atom, low: Atom) -> Fields | None:
    """ "nineteen ninety-six", "eight thirty"."""
    if high.digits or low.digits or not isinstance(high.value + low.value, int) or not 10 <= low.value <= 99:
        return None
    if 17 <= high.value <= 20:
        return {"year": high.value * 100 + low.value}
    return {"hour": high.value, "minute": low.value} if high.value <= 12 and low.value < 60 else None


@rule("number era", f"{_UNIT} number", f"{_UNIT} number era", "number unit era")
def _announced_year(*atoms: Atom) -> Fields | None:
    """ "499 BC", "the year 578"."""
    said = {"unit" if atom.kind == "units" else atom.kind: atom.value for atom in atoms}
    year = said["number"]
    if said.get("unit", "year") != "year" or not isinstance(year, int):
        return None
    return {"year": year, "era": said.get("era")} if (1 if "era" in said else 100) <= year <= 2999 else None


@rule("unit number")
def _counted_day(unit: Atom, number: Atom) -> Fields | None:
    """ "day 3"."""
    return {"nth": (number.value, unit.value)} if unit.value in ("day", "week") and _is_day(number) else None


@rule(f"{_UNIT} month")
def _month_of(unit: Atom, month: Atom) -> Fields | None:
    return {"month": month.value} if unit.value == "month" else None


@rule("number|year s", "decade", f"number|year s {_UNIT}", f"decade {_UNIT}")
def _decade(decade: Atom, *rest: Atom) -> Fields | None:
    if not isinstance(decade.value, int) or decade.value % 10 or not 10 <= decade.value <= 2190:
        return None
    if rest and rest[-1].value not in (None, "year"):
        return None
    if decade.value % 100 == 0 and decade.value < 2000:  # "the 1800s", but "100s" and "1000s" count things
        return {"epoch": str(decade.value // 100)} if decade.value > 1000 else None
    return {"epoch": f"XX{decade.value // 10}" if decade.value < 100 else f"{decade.value // 10:03}"}


@rule("number s ago")
def _seconds_ago(amount: Atom, _: Atom, ago: Atom) -> Fields:
    return {"length": ((amount.value, "second"),), "direction": ago.value}


@rule("ordinal unit|units")
def _numbered_unit(nth: Atom, unit: Atom) -> Fields | None:
    """ "the 19th century", "the third quarter", "the first week"."""
    if unit.value == "year" and _is_year(nth):
        return {"year": nth.value}
    if unit.value == "century" and 1 <= nth.value <= 30:
        return {"epoch": f"{nth.value - 1:02}"}
    if unit.value == "millennium" and 1 <= nth.value <= 9:
        return {"epoch": str(nth.value - 1)}
    if unit.value in ("quarter", "halfyear") and 1 <= nth.value <= (4 if unit.value == "quarter" else 2):
        return {"division": f"{unit.value[0].upper()}{nth.value}"}
    return {"length": ((None, unit.value),)} if unit.kind == "units" else {"nth": (nth.value, unit.value)}


@rule("ordinal number|few units")
def _first_few(first: Atom, amount: Atom, unit: Atom) -> Fields | None:
    """ "the first nine months"."""
    return {"length": _length(amount, unit)} if first.value == 1 and not first.digits else None


@rule("week number", "ordinal week")
def _calendar_week(*atoms: Atom) -> Fields | None:
    """ "KW 20"."""
    number = next(atom.value for atom in atoms if atom.kind != "week")
    return {"nth": (number, "week"), "grain": "year"} if number in range(1, 54) else None


@rule("ordinal fraction")
def _half_of_year(nth: Atom, _: Atom) -> Fields | None:
    return {"nth": (nth.value, "halfyear")} if nth.value in (1, 2) else None


@rule("ordinal weekday")
def _numbered_weekday(nth: Atom, weekday: Atom) -> Fields:
    return {"nth": (nth.value, weekday.value)} if nth.value <= 5 else {"day": nth.value, "weekday": weekday.value}


# Times of day


def _clock(atom: Atom) -> Fields | None:
    """Read "8", "8:10", "8.10" or "0810" as a time. An impossible "25:70" is read too, and then gets no value."""
    if atom.kind == "clock":
        return dict(zip(("hour", "minute", "second"), map(int, atom.value.split(":")), strict=False))
    if match := _CLOCK_DIGITS.fullmatch(atom.digits):
        hour, minute = int(match[1]), int(match[2])
        return {"hour": hour, "minute": minute} if hour <= 24 and minute < 60 else None
    if atom.kind == "number" and atom.value <= 24 and atom.value % 1 in ((0,) if atom.digits else (0, 0.5)):
        return {"hour": int(atom.value), "minute": int(atom.value % 1 * 60)}
    return None


@rule("clock", f"{_HOUR} oclock|meridiem|zone|part", f"{_HOUR} oclock meridiem", "clock zone oclock")
def _time_of_day(time: Atom, *marks: Atom) -> Fields | None:
    if marks and marks[0].kind == "part" and time.kind == "number" and not time.digits and time.value == 1:
        return None  # "one morning"
    clock = _clock(time)
    return clock and clock | {mark.kind: mark.value for mark in marks if mark.kind != "oclock"}


@rule("at number", "at number oclock", "at number meridiem", "at number oclock meridiem")
def _announced_time(at: Atom, time: Atom, *marks: Atom) -> Fields | None:
    clock = None if 1900 <= time.value < 2050 and not marks else _time_of_day(time, *marks)
    if clock and not marks and isinstance(time.value, int) and time.value <= 24:
        clock["minute"] = None  # Only the hour is said, as people do of the afternoon's.
    return clock and clock | {"mod": at.value}


@rule("at|since|until number unit|units", "at|since|until number unit|units part", "number unit|units part")
def _hour_word_as_oclock(*atoms: Atom) -> Fields | None:
    """A weak word for "hours" tells the time too: "um 18h", "в 8 часа". But "от 2 часа" is "for two hours"."""
    said = {"unit" if atom.kind == "units" else atom.kind: atom for atom in atoms}
    time, unit = said["number"], said["unit"]
    if unit.value != "hour" or not unit.weak or ({"at", "part"}.isdisjoint(said) and not 6 <= time.value < 24):
        return None
    clock = _clock(time)
    return clock and clock | {"part": said["part"].value if "part" in said else None}


@rule("number less number", "at number less number")
def _hour_less_minutes(*atoms: Atom) -> Fields | None:
    """ "осем без десет"."""
    hour, less, minutes = atoms[-3:]
    return _around_the_hour(minutes, less._replace(kind="short"), hour)


@rule(f"{_HOUR} in|ahead part", "at number in|ahead part", "number oclock in|ahead part")
def _time_in_part_of_day(*atoms: Atom) -> Fields | None:
    """ "8 in the morning"."""
    clock = _clock(atoms[atoms[0].kind == "at"])
    return clock and clock | {"part": atoms[-1].value}


@rule("number clock")
def _twelve_noon(twelve: Atom, noon: Atom) -> Fields | None:
    return _clock(noon) if twelve.value == 12 and not noon.digits else None


@rule("number oclock|unit|units number", "at number oclock|unit|units number")
def _hour_then_minutes(*atoms: Atom) -> Fields | None:
    """ "4 Uhr 45", "20h30"."""
    hour, word, minute = atoms[-3:]
    if word.kind != "oclock" and not (word.value == "hour" and word.weak and word.end == minute.start):
        return None
    if hour.value not in range(25) or minute.value not in range(60) or len(minute.digits) not in (0, 2):
        return None
    return {"hour": hour.value, "minute": minute.value}


@rule(f"number {_UNIT}")
def _hours_on_the_clock(time: Atom, unit: Atom) -> Fields | None:
    """ "1400 hrs" and "18.30 часа" are no lengths."""
    return _clock(time) if unit.value == "hour" and re.fullmatch(r"\d\d?\.[0-5]\d|\d{4}", time.digits) else None


@rule("half number", "number past|short|before|after number|clock", "number before|after half number")
@rule("number units past|short|before|after number|clock")
def _around_the_hour(*atoms: Atom) -> Fields | None:
    """ "halb acht", "ten past six", "fünf vor halb acht". A "half" atom's value is its minutes from the named hour."""
    clock = _clock(atoms[-1])
    if not clock or clock["minute"] or any(atom.kind == "units" and atom.value != "minute" for atom in atoms):
        return None
    minutes = sum(atom.value for atom in atoms if atom.kind == "half")
    if atoms[0].kind == "number":
        if atoms[0].value not in range(1, 31):
            return None
        minutes += atoms[0].value * (-1 if any(atom.kind in ("short", "before") for atom in atoms) else 1)
    hour, minute = divmod(clock["hour"] * 60 + minutes, 60)
    return {"hour": hour % 24 or (12 if clock["hour"] == 1 else 0), "minute": minute}


@rule("meridiem")
def _stray_meridiem(mark: Atom) -> Fields:
    return {"meridiem": mark.value}


# Lengths, and steps through the calendar


def _length(amount: Atom, unit: Atom) -> Length:
    return ((1 if amount.kind == "a" else amount.value, unit.value),)


@rule(f"{_AMOUNT} {_UNIT}")
def _duration(amount: Atom, unit: Atom) -> Fields | None:
    if unit.value == "weekend":
        return {"weekend": True}
    if unit.kind == "unit" and unit.value == "century" and amount.digits.isdecimal() and amount.value > 1:
        return _numbered_unit(amount, unit)  # "20 век"
    if unit.kind == "unit" and (
        _is_year(amount) or (unit.weak and unit.value == "year" and amount.value in range(120, 1000))
    ):
        return {"year": amount.value} if unit.value == "year" else None
    return {"length": _length(amount, unit)}


@rule(f"fraction a {_UNIT}", f"a fraction|few {_UNIT}", f"a fraction a {_UNIT}")
def _duration_with_article(*atoms: Atom) -> Fields | None:
    """ "half an hour", "a few days"."""
    return _duration(next(atom for atom in atoms if atom.kind != "a"), atoms[-1])


@rule(f"number|a {_UNIT} and a fraction", f"number|a {_UNIT} and fraction", "unit and fraction")
def _duration_and_a_half(*atoms: Atom) -> Fields:
    whole = atoms[0].value if atoms[0].kind == "number" else 1
    return {"length": ((whole + atoms[-1].value, atoms[atoms[0].kind != "unit"].value),)}


@rule("figures unit|units")
def _fraction_in_digits(fraction: Atom, unit: Atom) -> Fields | None:
    return {"length": ((0.5, unit.value),)} if fraction.digits == "1/2" else None


@rule(_UNIT)
def _bare_unit(unit: Atom) -> Fields:
    if unit.value == "weekend":
        return {"weekend": True, "every": unit.kind == "units" or None}
    return {"length": ((1 if unit.kind == "unit" else None, unit.value),)}


@rule("step unit")
def _step_through(step: Atom, unit: Atom) -> Fields:
    if unit.value == "weekend":
        return {"step": step.value, "weekend": True, "unit": "week" if step.value > 0 else None}
    if unit.value in CLOCK_UNITS:
        return {"ref": "PRESENT_REF"} if step.value == 0 else {"step": step.value, "length": ((1, unit.value),)}
    if unit.value == "day":  # "Yesterday" has a word of its own, so "the next day" counts from another day.
        return {"step": 0 if step.value < 0 and step.weak else step.value, "unit": "day", "anaphoric": True}
    return {"step": step.value, "unit": unit.value}


@rule("recent", "recent unit")
def _reaching_back(_: Atom, unit: Atom | None = None) -> Fields:
    """ "The past month" ends today, which "last month" does not."""
    if unit and unit.value == "weekend":
        return {"step": -1, "weekend": True}
    return {"step": -1, "length": unit and ((1, unit.value),)}


@rule("number|few times")
def _frequency(count: Atom, _: Atom) -> Fields:
    return {"every": True, "times": count.value}


@rule("ago")
def _ago(ago: Atom) -> Fields:
    return {"direction": ago.value}


@rule("ahead", "in")
def _within(_: Atom) -> Fields:
    return {"direction": 1, "tentative": True}


@rule("before", "after")
def _before_or_after(word: Atom) -> Fields:
    return {"direction": -1 if word.kind == "before" else 1}
