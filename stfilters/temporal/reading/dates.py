"""Rules for dates: days, weeks, months, years and decades, by name or by number."""

import re

from stfilters.temporal.reading.grammar import UNIT, Fields, RuleTable
from stfilters.temporal.reading.vocabulary import Atom

RULES = RuleTable()

_DAY = "number|ordinal"
_DOTTED_DATE = re.compile(r"(0?[1-9]|[12]\d|3[01])\.(0?[1-9]|1[012])")


def _is_day(atom: Atom) -> bool:
    return isinstance(atom.value, int) and 1 <= atom.value <= 31 and len(atom.digits) <= 2


@RULES.add(f"{_DAY} month", f"month {_DAY}")
def _day_of_month(*atoms: Atom) -> Fields | None:
    day, month = sorted(atoms, key=lambda atom: atom.kind == "month")
    return {"day": day.value, "month": month.value} if _is_day(day) else None


@RULES.add("ordinal month number", "number month number")
def _day_month_year(day: Atom, month: Atom, year: Atom) -> Fields | None:
    date = _day_of_month(day, month)
    return date | {"year": year.value} if date and is_year(year) else None


@RULES.add(f"weekday {_DAY} month", f"weekday {_DAY}", f"on {_DAY} month", "on ordinal")
def _announced_day(first: Atom, day: Atom, month: Atom | None = None) -> Fields | None:
    if not _is_day(day) or (first.kind == "weekday" and not day.digits and not month):
        return None
    return {
        "weekday": first.value if first.kind == "weekday" else None,
        "day": day.value,
        "month": month and month.value,
    }


@RULES.add("number ordinal number", "number ordinal number unit")
def _roman_month(day: Atom, month: Atom, year: Atom, *_: Atom) -> Fields | None:
    """As in "24.V.2015". A pack lists Roman numerals as doubtful ordinals."""
    fits = month.weak and month.value <= 12 and _is_day(day) and is_year(year)
    return {"day": day.value, "month": month.value, "year": year.value} if fits else None


def _dotted_date(date: Atom) -> Fields | None:
    match = _DOTTED_DATE.fullmatch(date.digits)
    return {"day": int(match[1]), "month": int(match[2])} if match else None


@RULES.add("on|weekday number")
def _announced_figures(first: Atom, date: Atom) -> Fields | None:
    """Both "am 10.10" and "Monday 21.08" are dates, though they lack the last stop; "Monday 21.30" is a time."""
    if first.value == "the" and date.digits and _is_day(date):  # "am 18", whose stop has ended the sentence
        return {"day": date.value}
    fields = _dotted_date(date)
    return fields and fields | {"weekday": first.value if first.kind == "weekday" else None}


@RULES.add("number unit")
def _figures_of_this_year(date: Atom, year: Atom) -> Fields | None:
    """As in "18.05 г."."""
    return _dotted_date(date) if year.weak and year.value == "year" and date.digits[-3:-2] == "." else None


@RULES.add("figures")
def _figures(date: Atom) -> Fields | None:
    """Day first; the phrase reader has swapped the figures where the month leads."""
    first, month, *year = date.value
    if first > 31:
        return {"year": first, "month": month, "day": year[0] if year else None} if first > 99 else None
    fields = {"day": first, "month": month}
    if year:
        fields["year" if year[0] > 99 else "short_year"] = year[0]
    return fields if 1 <= month <= 12 or (year and year[0] > 99) else None


@RULES.add("ordinal ordinal", "ordinal ordinal number")
def _spaced_figures(day: Atom, month: Atom, year: Atom | None = None) -> Fields | None:
    """As in "23. 3. 1976" and "am ersten sechsten"."""
    if day.weak or not (_is_day(day) and 1 <= month.value <= 12 and month.start <= day.end + 1):
        return None
    return None if year and not is_year(year) else {"day": day.value, "month": month.value, "year": year and year.value}


def is_year(atom: Atom) -> bool:
    return isinstance(atom.value, int) and 1000 <= atom.value <= 2199 and len(atom.digits) in (0, 4)


@RULES.add("number", "ordinal")
def _year_or_number(number: Atom) -> Fields:
    if is_year(number):
        return {"year": number.value}
    if number.digits[-3:-2] == "." and (date := _dotted_date(number)):  # "18.05", but not "18.5"
        return date | {"or_clock": date["day"] < 24 or None}
    return {"number": number.value, "rank": number.kind == "ordinal" or None}


@RULES.add("year")
def _short_year(year: Atom) -> Fields:
    return {"short_year": year.value}


@RULES.add("number number")
def _spoken_year_or_time(high: Atom, low: Atom) -> Fields | None:
    """As in "nineteen ninety-six", "eight thirty"."""
    if high.digits or low.digits or not isinstance(high.value + low.value, int) or not 10 <= low.value <= 99:
        return None
    if 17 <= high.value <= 20:
        return {"year": high.value * 100 + low.value}
    return {"hour": high.value, "minute": low.value} if high.value <= 12 and low.value < 60 else None


@RULES.add("month number number")
def _month_of_spoken_year(month: Atom, high: Atom, low: Atom) -> Fields | None:
    """In "January nineteen ninety-seven", nineteen is no day."""
    said = _spoken_year_or_time(high, low)
    return said | {"month": month.value} if said and "year" in said else None


@RULES.add("number era", f"{UNIT} number", f"{UNIT} number era", "number unit era")
def _announced_year(*atoms: Atom) -> Fields | None:
    """As in "499 BC", "the year 578"."""
    said = {"unit" if atom.kind == "units" else atom.kind: atom.value for atom in atoms}
    year = said["number"]
    if said.get("unit", "year") != "year" or not isinstance(year, int):
        return None
    return {"year": year, "era": said.get("era")} if (1 if "era" in said else 100) <= year <= 2999 else None


@RULES.add("unit number")
def _counted_day(unit: Atom, number: Atom) -> Fields | None:
    """As in "day 3"."""
    return {"nth": (number.value, unit.value)} if unit.value in ("day", "week") and _is_day(number) else None


@RULES.add(f"{UNIT} month", "month unit")
def _month_of(*atoms: Atom) -> Fields | None:
    """As in "the month of May" and "май месец"."""
    unit, month = sorted(atoms, key=lambda atom: atom.kind == "month")
    return {"month": month.value} if unit.value == "month" else None


@RULES.add("number|year s", "decade", f"number|year s {UNIT}", f"decade {UNIT}")
def _decade(decade: Atom, *rest: Atom) -> Fields | None:
    if not isinstance(decade.value, int) or decade.value % 10 or not 10 <= decade.value <= 2190:
        return None
    if rest and rest[-1].value not in (None, "year"):
        return None
    if decade.value % 100 == 0 and decade.value < 2000:  # "the 1800s", but "100s" and "1000s" count things
        return {"epoch": str(decade.value // 100)} if decade.value > 1000 else None
    return {"epoch": f"XX{decade.value // 10}" if decade.value < 100 else f"{decade.value // 10:03}"}


@RULES.add("ordinal unit|units")
def numbered_unit(nth: Atom, unit: Atom) -> Fields | None:
    """As in "the 19th century", "the third quarter", "the first week"."""
    if unit.value == "minute" and (unit.kind == "unit" or nth.value > 1):
        return {}  # "the 90th minute" of a match is no time
    if unit.value == "year" and is_year(nth):
        return {"year": nth.value}
    if unit.value == "century" and 1 <= nth.value <= 30:
        return {"epoch": f"{nth.value - 1:02}"}
    if unit.value == "millennium" and 1 <= nth.value <= 9:
        return {"epoch": str(nth.value - 1)}
    if unit.value in ("quarter", "halfyear") and 1 <= nth.value <= (4 if unit.value == "quarter" else 2):
        return {"division": f"{unit.value[0].upper()}{nth.value}"}
    return {"length": ((None, unit.value),)} if unit.kind == "units" else {"nth": (nth.value, unit.value)}


@RULES.add("week number", "ordinal week")
def _calendar_week(*atoms: Atom) -> Fields | None:
    """As in "KW 20"."""
    number = next(atom.value for atom in atoms if atom.kind != "week")
    return {"nth": (number, "week"), "grain": "year"} if number in range(1, 54) else None


@RULES.add("ordinal fraction")
def _half_of_year(nth: Atom, _: Atom) -> Fields | None:
    return {"nth": (nth.value, "halfyear")} if nth.value in (1, 2) else None


@RULES.add("weekday part s")
def _habitual(weekday: Atom, part: Atom, _: Atom) -> Fields | None:
    """The one word "montagabends" is a set, which "am Montag abends" is not."""
    return {"every": True, "weekday": weekday.value, "part": part.value} if weekday.start == part.start else None


@RULES.add("holiday unit")
def _around_holiday(holiday: Atom, unit: Atom) -> Fields | None:
    """As in "Memorial Day weekend", "Easter week"."""
    return {"holiday": holiday.value, "grain": unit.value} if unit.value in ("day", "week", "weekend") else None


@RULES.add("ordinal weekday")
def _numbered_weekday(nth: Atom, weekday: Atom) -> Fields:
    return {"nth": (nth.value, weekday.value)} if nth.value <= 5 else {"day": nth.value, "weekday": weekday.value}
