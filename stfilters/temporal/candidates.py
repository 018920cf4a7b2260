"""Stretches of a text that the grammar can read. They are the CRF's strongest features, and its shortlist."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from stfilters.records import Record
from stfilters.temporal.atoms import PREPOSITIONS, Atom
from stfilters.temporal.draft import PARTS
from stfilters.temporal.expression import Expression
from stfilters.temporal.phrases import Reading, parse
from stfilters.temporal.ranges import share
from stfilters.temporal.runs import Runs
from stfilters.temporal.vocabulary import lowered, vocabulary

_NOUNS = ("then", "ordinal", "few", "unit", "units", "season", "decade", "year", "part", "step", "recent", "ref", "mod")
_LEADS = PREPOSITIONS | {"the", "a"}
_NO_SUPPORT = ("a", "the", "of", "comma", "then", "step")
_CLOCK_SIGNS = ("oclock", "meridiem", "clock", "half", "part", "less", "past", "fraction")
_FIGURES_TO_FIGURES = re.compile("figures (to|until) figures")
_LONGEST_RUN = 400  # code points
_MEASURED = ("number", "figures", "ordinal", "unit", "units")


class Candidate(NamedTuple):
    """Code points start to end, where a span may begin as early as `reach`."""

    start: int
    end: int
    grade: str  # "sure", or the reason for doubt
    lead: str  # the kind of word before it
    expression: Expression | None  # None where it depends on the order in which the author writes day and month
    reach: int = 0


class CandidateFinder:
    """Finds the candidates in records of one language."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._runs = Runs(lang)

    def __call__(self, records: Sequence[Record]) -> Iterator[tuple[int, list[Candidate]]]:
        """The number of each record that has candidates, and those."""
        for post, runs in groupby(self._runs(records), itemgetter(0)):
            record, found = records[post], []
            for _, first, stop in runs:
                at, behind = record["offsets"][first], record["offsets"][stop - 1] + len(record["tokens"][stop - 1])
                run = lowered(record["text"][at : min(behind, at + _LONGEST_RUN)])
                for start, end, grade, lead, expression, _ in _in_run(run, self._lang):
                    found.append(Candidate(at + start, at + end, grade, lead, expression, at))
            if found:
                yield post, found


@lru_cache(maxsize=12_000)
def _in_run(run: str, lang: str) -> tuple[Candidate, ...]:
    atoms = vocabulary(lang).atoms(run)
    readings = parse(atoms)
    ends = [atom.end for atom in atoms]
    found: list[Candidate] = []
    for at, (start, end, e) in enumerate(readings):
        first, stop = bisect_right(ends, start), bisect_right(ends, end)
        before, inside, following = atoms[:first], atoms[first:stop], atoms[stop : stop + 1]
        grade = _grade(e, inside) if e.number is None else _range_end(readings, at, atoms)
        if grade == "figures" and _FIGURES_TO_FIGURES.search(" ".join(atom.kind for atom in atoms)):
            grade = "sure"  # "5/20 to 5/25"
        if grade is None or _is_measure(e, grade, before[-2:], inside, following):
            continue
        if before and before[-1].kind == "more" and e.length and before[-1].end > before[-1].start + 1:
            start = before.pop().start  # "the whole day"
        if before and _takes_article(e, before[-1].kind, inside):
            start = before.pop().start
        lead = before[-1].kind if before else None
        if found and lead in ("at", "to", "until") and 0 < before[-1].start - found[-1].end < 3:
            lead = f"time {lead}"  # "tonight at 8", "22:00 to 2:00"
        elif lead not in _LEADS:
            lead = "other"
        has_figures = "figures" in [atom.kind for atom in inside]
        found.append(Candidate(start, end, grade, str(lead), None if has_figures else e))
    return tuple(found)


def _is_measure(e: Expression, grade: str, before: list[Atom], inside: list[Atom], behind: list[Atom]) -> bool:
    """Whether a word on either side makes this a price, a count or an age: "$2015", "2000 people", "12 years old"."""
    if behind and behind[0][:2] == ("measure", "age" if e.length else None):
        return inside[-1].kind in _MEASURED
    if not before or not inside[0].digits or (grade == "sure" and (len(inside) > 1 or len(inside[0].digits) > 5)):
        return False
    neighbour = before[0] if before[-1].kind == "to" else before[-1]
    is_phone_number = "year" in grade and len(neighbour.digits) == 3 and neighbour.digits.isdecimal()  # "555-1234"
    return is_phone_number or before[-1].kind == "measure"


def _takes_article(e: Expression, article: str, atoms: list[Atom]) -> bool:
    """TimeML's rule: a span takes the article of "the next day", but not that of "the May 5 attack"."""
    first = atoms[0].kind
    if article == "a":
        return first in ("weekday", "part", "mod") and e.day is None
    if article != "the" or e.every or (e.ref and (e.ref == "PRESENT_REF" or not atoms[0].weak)):
        return False
    if first in ("number", "few"):
        return atoms[-1].kind in ("units", "s") and atoms[-1].start > atoms[0].start
    return first in _NOUNS and not (first == "ordinal" and e.day and e.month)


def _grade(e: Expression, atoms: list[Atom]) -> str:
    """How sure it is that these atoms are a time. The names are features of the shipped models."""
    kinds = {atom.kind for atom in atoms}
    if e.year and kinds <= {"number", "mod"} and e.mod not in PARTS:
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
            shared = share(left.expression, right.expression)[right is readings[at]]
            if shared.number is None:
                return f"end {'length' if shared.length else 'date'} {between[0]}"
    return None
