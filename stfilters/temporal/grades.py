"""How sure it is that what the grammar has read is a time. The grades' names are features of the shipped models."""

import re
from itertools import pairwise

from stfilters.temporal.atoms import Atom
from stfilters.temporal.draft import PORTION_MODS
from stfilters.temporal.expression import Expression
from stfilters.temporal.phrases import Reading
from stfilters.temporal.ranges import share

_NO_SUPPORT = ("a", "the", "of", "comma", "then", "step")
_CLOCK_SIGNS = ("oclock", "meridiem", "clock", "half", "part", "less", "past", "fraction")
_FIGURES_TO_FIGURES = re.compile("figures (to|until) figures")
_MEASURED = ("number", "figures", "ordinal", "unit", "units")


def grade_of(readings: list[Reading], at: int, atoms: list[Atom], first: int, stop: int) -> str | None:
    """The grade of reading `at`, which is atoms `first` to `stop`: "sure", a reason for doubt, or None for no time."""
    e, inside = readings[at].expression, atoms[first:stop]
    grade = _grade(e, inside) if e.number is None else _range_end(readings, at, atoms)
    if grade == "figures" and _FIGURES_TO_FIGURES.search(" ".join(atom.kind for atom in atoms)):
        grade = "sure"  # "5/20 to 5/25"
    if grade is None or _is_measure(e, grade, atoms[max(0, first - 2) : first], inside, atoms[stop : stop + 1]):
        return None
    return grade


def _grade(e: Expression, atoms: list[Atom]) -> str:
    kinds = {atom.kind for atom in atoms}
    if e.year and kinds <= {"number", "mod"} and e.mod not in PORTION_MODS:
        return f"{'year' if 1900 < e.year < 2050 else 'old year'}{' round' if e.mod or e.year % 50 == 0 else ''}"
    if len(atoms) == 1:
        return _grade_alone(e, atoms[0])
    if not e.step and all(atom.weak or atom.kind in _NO_SUPPORT for atom in atoms):
        return "weak"
    first, last = atoms[0].kind, atoms[-1].kind
    if e.epoch and e.epoch.startswith("XX") and kinds == {"number", "s"}:
        return "decade"  # "in the 80s" may be a temperature
    if any(atom.weak and atom.kind in ("unit", "units", "oclock") for atom in atoms) and not (e.direction or e.year):
        return "weak unit"
    if e.is_duration and (first, last) == ("ordinal", "unit"):
        return "nth"
    if last == "number" and not (e.month or e.year or e.names_time or e.nth):
        return "numbered"
    if e.hour is not None and kinds.isdisjoint(_CLOCK_SIGNS) and not any(atom.digits for atom in atoms):
        return "spoken hour"
    return "sure"


def _grade_alone(e: Expression, atom: Atom) -> str:
    if atom.kind == "figures":
        return "figures" if len(atom.value) == 2 and "/" in atom.digits else "sure"
    if atom.kind in ("number", "ordinal"):
        if "." in atom.digits or (atom.digits.startswith("0") and e.hour is not None):
            return "clock" if e.hour is not None else "sure"
        return "hour" if e.hour is not None else "year" if e.year else "day"
    if atom.weak:
        return f"weak {atom.kind}"
    if atom.kind == "clock":  # "3:16" may be a score or a verse
        return "clock" if atom.digits.count(":") == 1 else "sure"
    return "sure" if atom.kind in ("day", "weekday", "month", "holiday", "division") else atom.kind


def _range_end(readings: list[Reading], at: int, atoms: list[Atom]) -> str | None:
    """A number alone is a candidate where a connector ties it to an expression that can tell what it counts."""
    for left, right in pairwise(readings[max(0, at - 1) : at + 2]):
        between = [atom.kind for atom in atoms if left.end <= atom.start < right.start and atom.kind != "the"]
        if between in (["to"], ["until"], ["and"], ["or"]):
            new_left, new_right = share(left.expression, right.expression)
            shared = new_right if right is readings[at] else new_left
            if shared.number is None:
                return f"end {'length' if shared.length else 'date'} {between[0]}"
    return None


def _is_measure(e: Expression, grade: str, before: list[Atom], inside: list[Atom], behind: list[Atom]) -> bool:
    """Whether a word on either side makes this a price, a count or an age: "$2015", "2000 people", "12 years old"."""
    if behind and behind[0][:2] == ("measure", "age" if e.length else None):
        return inside[-1].kind in _MEASURED
    if not before or not inside[0].digits or (grade == "sure" and (len(inside) > 1 or len(inside[0].digits) > 5)):
        return False
    neighbour = before[0] if before[-1].kind == "to" else before[-1]
    is_phone_number = "year" in grade and len(neighbour.digits) == 3 and neighbour.digits.isdecimal()  # "555-1234"
    return is_phone_number or before[-1].kind == "measure"
