"""Stretches of a text that the grammar can read. They are the CRF's strongest features, and its shortlist."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from stfilters.records import Record
from stfilters.temporal.atoms import PREPOSITIONS, Atom
from stfilters.temporal.expression import Expression
from stfilters.temporal.phrases import Reading, parse
from stfilters.temporal.ranges import share
from stfilters.temporal.runs import Runs
from stfilters.temporal.vocabulary import vocabulary

_NOUNS = ("then", "ordinal", "few", "unit", "units", "season", "decade", "year", "part", "step", "ref", "mod")
_MEASURED = ("number", "figures", "ordinal", "unit", "units")


class Candidate(NamedTuple):
    """Code points start to end. `grade` is "sure", or the reason for doubt; `lead` is the kind of word before it."""

    start: int
    end: int
    grade: str
    lead: str


class CandidateFinder:
    """Finds the candidates in records of one language."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._runs = Runs(lang)

    def __call__(self, record: Record) -> list[Candidate]:
        text, tokens, offsets = record["text"], record["tokens"], record["offsets"]
        found = []
        for first, last in self._runs(tokens):
            at = offsets[first]
            for start, end, grade, lead in _in_run(text[at : offsets[last - 1] + len(tokens[last - 1])], self._lang):
                found.append(Candidate(at + start, at + end, grade, lead))
        return found


@lru_cache(maxsize=50_000)
def _in_run(run: str, lang: str) -> tuple[Candidate, ...]:
    atoms = vocabulary(lang).atoms(run)
    readings = parse(atoms)
    found: list[Candidate] = []
    for at, reading in enumerate(readings):
        before = [atom for atom in atoms if atom.end <= reading.start]
        inside = [atom for atom in atoms if reading.start < atom.end <= reading.end]
        behind = next((atom for atom in atoms if atom.start >= reading.end), None)
        bare = reading.expression.number is not None
        grade = _range_end(readings, at, atoms) if bare else _grade(reading.expression, inside)
        measured = (
            behind and behind.kind == "measure" and behind.value == ("age" if reading.expression.length else None)
        )
        if grade is None or (measured and inside[-1].kind in _MEASURED):
            continue
        if before and before[-1].kind == "measure" and inside[0].digits and grade != "sure":
            continue
        start = reading.start
        article = -2 if before and before[-1].kind == "more" else -1  # "the whole day"
        if len(before) >= -article and _takes_article(reading.expression, before[article].kind, inside):
            start = before[article].start
            del before[article:]
        lead = before[-1].kind if before and before[-1].kind in PREPOSITIONS | {"the", "a"} else "other"
        if found and before and before[-1].kind in ("at", "to", "until") and 0 < before[-1].start - found[-1].end < 3:
            lead = "time " + before[-1].kind  # "tonight at 8", "22:00 to 2:00"
        found.append(Candidate(start, reading.end, grade, lead))
    return tuple(found)


def _takes_article(e: Expression, article: str, atoms: list[Atom]) -> bool:
    """The article of "the next day" is the expression's; that of "the May 5 attack" or "the 3-day trip" is not."""
    first = atoms[0].kind
    if article == "a":
        return first in ("weekday", "part", "mod") and e.day is None
    if article != "the" or e.every or e.ref == "PRESENT_REF":
        return False
    if first == "number":
        return atoms[-1].kind in ("units", "s")
    return first in _NOUNS and not (first == "ordinal" and e.day and e.month)


def _grade(e: Expression, atoms: list[Atom]) -> str:
    if len(atoms) == 1:
        atom = atoms[0]
        if atom.kind == "figures":
            return "sure" if len(atom.value) == 3 else "figures"
        if atom.kind in ("number", "ordinal"):
            return (
                "hour"
                if e.hour is not None
                else "day"
                if not e.year
                else "year"
                if 1900 < e.year < 2050
                else "old year"
            )
        if atom.weak:
            return f"weak {atom.kind}"
        plain = atom.kind in ("day", "weekday", "month", "holiday") or (
            atom.kind == "clock" and len(atom.digits) not in (4, 5)
        )
        return "sure" if plain else atom.kind
    if not e.step and all(
        atom.weak or atom.kind in ("a", "the", "of", "comma", "mod", "then", "step") for atom in atoms
    ):
        return "weak"
    if e.epoch and e.epoch.startswith("XX") and atoms[-1].kind == "s" and atoms[-2].kind == "number":
        return "decade"
    if any(atom.weak and atom.kind in ("unit", "units", "oclock") for atom in atoms) and not e.direction:
        return "weak unit"
    if e.is_duration and atoms[0].kind == "ordinal":
        return "nth"
    if atoms[-1].kind == "number" and not (e.month or e.year or e.names_time):
        return "numbered"
    if e.hour is not None and not any(
        atom.digits or atom.kind in ("oclock", "meridiem", "clock", "half", "part") for atom in atoms
    ):
        return "spoken hour"
    return "sure"


def _range_end(readings: list[Reading], at: int, atoms: list[Atom]) -> str | None:
    """A number alone is a candidate where a connector ties it to an expression that can tell what it counts."""
    for left, right in pairwise(readings[max(0, at - 1) : at + 2]):
        between = [atom.kind for atom in atoms if left.end <= atom.start < right.start and atom.kind != "the"]
        if between in (["to"], ["until"], ["and"], ["or"]):
            shared = share(left.expression, right.expression)[right is readings[at]]
            if shared.number is None:
                return f"end {'length' if shared.length else 'date'} {between[0]}"
    return None
