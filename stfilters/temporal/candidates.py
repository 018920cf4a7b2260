"""Stretches of a text that the grammar can read. They are the CRF's strongest features, and its shortlist."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from stfilters.records import Record
from stfilters.temporal.atoms import PREPOSITIONS, Atom
from stfilters.temporal.expression import Expression
from stfilters.temporal.grades import grade_of
from stfilters.temporal.phrases import parse
from stfilters.temporal.pieces import lowered
from stfilters.temporal.runs import Runs
from stfilters.temporal.vocabulary import vocabulary
from stfilters.text.tokens import span_over

_NOUNS = ("then", "ordinal", "few", "unit", "units", "season", "decade", "year", "part", "step", "recent", "ref", "mod")
_LEADS = PREPOSITIONS | {"the", "a"}
_LONGEST_RUN = 400  # code points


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
                span = span_over(record, first, stop)
                at, run = span["start"], lowered(span["text"][:_LONGEST_RUN])
                for start, end, grade, lead, expression, _ in _in_run(run, self._lang):
                    found.append(Candidate(at + start, at + end, grade, lead, expression, at))
            if found:
                yield post, found


@lru_cache(maxsize=12_000)
def _in_run(run: str, lang: str) -> tuple[Candidate, ...]:
    """The candidates in a run of words, with offsets from its start."""
    atoms = vocabulary(lang).atoms(run)
    readings = parse(atoms)
    ends = [atom.end for atom in atoms]
    found: list[Candidate] = []
    for at, (start, end, e) in enumerate(readings):
        first, stop = bisect_right(ends, start), bisect_right(ends, end)
        if (grade := grade_of(readings, at, atoms, first, stop)) is None:
            continue
        before, inside = atoms[:first], atoms[first:stop]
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
