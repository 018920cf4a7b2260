"""The shipped TIMEX taggers: a CRF that decides on the grammar's candidates, and on where they begin and end."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import repeat
from operator import attrgetter

from stfilters.records import Record, Span
from stfilters.tagging.features import REACH
from stfilters.tagging.tagger import Tagger
from stfilters.temporal.candidates import Candidate, CandidateFinder

# A span may reach a word beyond its candidate, and the CRF sees REACH words from there.
_MARGIN = REACH + 1
_START, _END = attrgetter("start"), attrgetter("end")


def excerpt(offsets: list[int], candidates: list[Candidate]) -> tuple[int, int, list[tuple[int, str]]]:
    """The first token that the CRF needs to see of a post, the one behind the last, and the marks of the candidates."""
    begin = max(0, bisect_right(offsets, candidates[0].start) - 1 - _MARGIN)
    marks: list[tuple[int, str]] = []
    for start, end, grade, lead, _, _ in candidates:
        first, stop = bisect_right(offsets, start) - 1 - begin, bisect_left(offsets, end) - begin
        marks += (first, f"begins {grade}"), (first, f"=begins {grade} after {lead}")
        if stop > first + 1:
            marks += zip(range(first + 1, stop), repeat(f"inside {grade}"))
    return begin, min(begin + stop + _MARGIN, len(offsets)), marks


class ExtentTagger:
    """Finds where the time expressions of one language stand. A post with no candidate never reaches the CRF."""

    def __init__(self, tagger: Tagger, lang: str) -> None:
        self._tagger = tagger
        self._candidates = CandidateFinder(lang)

    def spans(self, records: Sequence[Record]) -> Iterator[list[Span]]:
        """For each record: where its expressions start and end, and what they say, if that has been read."""
        shortlist, stretches, marks = {}, [], []
        for at, candidates in self._candidates(records):
            first, stop, own_marks = excerpt(records[at]["offsets"], candidates)
            shortlist[at] = candidates
            stretches.append((at, first, stop))
            marks.append(own_marks)
        for at, spans in enumerate(self._tagger.spans(records, marks, stretches=stretches)):
            yield spans and _on_candidates(records[at], spans, shortlist[at])


def _on_candidates(record: Record, spans: list[Span], candidates: list[Candidate]) -> list[Span]:
    """The spans that touch a candidate, less any words around it that the grammar could make nothing of."""
    offsets = record["offsets"]
    kept = []
    for span in spans:
        first, stop = (
            bisect_right(candidates, span["start"], key=_END),
            bisect_left(candidates, span["end"], key=_START),
        )
        if first < stop:
            touched = candidates[first]
            last_token = bisect_left(offsets, candidates[stop - 1].end) - 1
            start = max(span["start"], touched.reach)
            end = min(span["end"], offsets[last_token] + len(record["tokens"][last_token]))
            # A span that is just its candidate, but for an abbreviation's stop, has been read already.
            is_same = start == touched.start and end - touched.end in (0, 1)
            kept.append({"start": start, "end": end, "expression": touched.expression if is_same else None})
    return kept
