"""Rules for durations, frequencies and steps through the calendar: "half an hour", "3 days ago", "next week"."""

from stfilters.temporal.expression import CLOCK_UNITS, Length
from stfilters.temporal.reading.dates import is_year, numbered_unit
from stfilters.temporal.reading.grammar import UNIT, Fields, RuleTable
from stfilters.temporal.reading.senses import FIRST_WAKING_HOUR
from stfilters.temporal.reading.vocabulary import Atom

RULES = RuleTable()

_AMOUNT = "number|a|few|fraction"


def _length(amount: Atom, unit: Atom) -> Length:
    return ((1 if amount.kind == "a" else amount.value, unit.value),)


@RULES.add(f"{_AMOUNT} {UNIT}")
def _duration(amount: Atom, unit: Atom) -> Fields | None:
    if unit.value == "weekend":
        return {"weekend": True}
    if unit.kind == "unit" and unit.value == "century" and amount.digits.isdecimal() and amount.value > 1:
        return numbered_unit(amount, unit)  # "20 век"
    too_old_for_an_age = unit.weak and amount.value in range(120, 1000)  # "681 г."
    if unit.kind == "unit" and (is_year(amount) or (unit.value == "year" and too_old_for_an_age)):
        return {"year": amount.value} if unit.value == "year" else None
    return {"length": _length(amount, unit)}


@RULES.add("ordinal number|few units")
def _first_few(first: Atom, amount: Atom, unit: Atom) -> Fields | None:
    """As in "the first nine months"."""
    return {"length": _length(amount, unit)} if first.value == 1 and not first.digits else None


@RULES.add(f"fraction a {UNIT}", f"a fraction|few {UNIT}", f"a fraction a {UNIT}")
def _duration_with_article(*atoms: Atom) -> Fields | None:
    """As in "half an hour", "a few days"."""
    return _duration(next(atom for atom in atoms if atom.kind != "a"), atoms[-1])


@RULES.add(f"number|a {UNIT} and a fraction", f"number|a {UNIT} and fraction", "unit and fraction")
def _duration_and_a_half(*atoms: Atom) -> Fields:
    whole = atoms[0].value if atoms[0].kind == "number" else 1
    unit = atoms[0] if atoms[0].kind == "unit" else atoms[1]
    return {"length": ((whole + atoms[-1].value, unit.value),)}


@RULES.add("before number units")
def _hours_ago_or_before_the_hour(_: Atom, amount: Atom, unit: Atom) -> Fields | None:
    """As in "преди 18 ч.", which the tense decides."""
    if unit.value != "hour" or not unit.weak or amount.value not in range(FIRST_WAKING_HOUR, 24):
        return None
    return {"length": _length(amount, unit), "direction": -1, "or_clock": True}


@RULES.add(UNIT)
def _bare_unit(unit: Atom) -> Fields:
    if unit.value == "weekend":
        return {"weekend": True, "every": unit.kind == "units" or None}
    return {"length": ((1 if unit.kind == "unit" else None, unit.value),)}


@RULES.add("step unit")
def _step_through(step: Atom, unit: Atom) -> Fields:
    if unit.value == "weekend":
        return {"step": step.value, "weekend": True, "unit": "week" if step.value > 0 else None}
    if unit.value in CLOCK_UNITS:
        return {"ref": "PRESENT_REF"} if step.value == 0 else {"step": step.value, "length": ((1, unit.value),)}
    if unit.value == "day":  # "Yesterday" and "tomorrow" have words of their own.
        return {"step": max(step.value, 0), "unit": "day", "anaphoric": True}
    return {"step": step.value, "unit": unit.value}


@RULES.add("then step unit")
def _day_before(_: Atom, step: Atom, unit: Atom) -> Fields | None:
    """As in "the previous day", which steps back where "the last day" does not."""
    return {"step": step.value, "unit": "day", "anaphoric": True} if unit.value == "day" else None


@RULES.add("every number|ordinal weekday")
def _fortnightly(_: Atom, nth: Atom, __: Atom) -> Fields | None:
    """As in "every other Tuesday"."""
    return {"every": True, "length": ((2, "week"),)} if nth.value == 2 else None


@RULES.add("number every weekday ago")
def _weekdays_away(count: Atom, _: Atom, weekday: Atom, ago: Atom) -> Fields | None:
    """As in "two Sundays ago"."""
    return {"step": count.value * ago.value, "weekday": weekday.value} if count.value in (2, 3, 4) else None


@RULES.add("number step units", "number then step units")
def _counted_steps(amount: Atom, *rest: Atom) -> Fields | None:
    """As in "den beiden folgenden Tagen"."""
    *then, step, unit = rest
    fields = {"length": _length(amount, unit), "step": step.value, "anaphoric": bool(then) or None}
    return fields if step.value and not amount.digits else None


@RULES.add("recent", "recent unit")
def _reaching_back(_: Atom, unit: Atom | None = None) -> Fields:
    """Here "the past month" ends today, which "last month" does not."""
    if unit and unit.value == "weekend":
        return {"step": -1, "weekend": True}
    return {"step": -1, "length": unit and ((1, unit.value),)}


@RULES.add("number|few times")
def _frequency(count: Atom, _: Atom) -> Fields:
    return {"every": True, "times": count.value}


@RULES.add("number s ago")
def _seconds_ago(amount: Atom, _: Atom, ago: Atom) -> Fields:
    return {"length": ((amount.value, "second"),), "direction": ago.value}


@RULES.add("ago")
def _ago(ago: Atom) -> Fields:
    return {"direction": ago.value}


@RULES.add("ahead", "in")
def _within(_: Atom) -> Fields:
    return {"direction": 1, "tentative": True}


@RULES.add("before", "after")
def _before_or_after(word: Atom) -> Fields:
    return {"direction": -1 if word.kind == "before" else 1}
