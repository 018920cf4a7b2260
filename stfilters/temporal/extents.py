"""The shipped TIMEX taggers: a CRF that decides on the grammar's candidates, and on where they begin and end."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from stfilters.records import Record, Span
from stfilters.tagging.features import REACH
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import Tagger
from stfilters.temporal.candidates import Candidate, CandidateFinder

# A span may reach a word beyond its candidate, and the CRF sees REACH words from there.
_MARGIN = REACH + 1


def excerpt(record: Record, candidates: list[Candidate]) -> tuple[Record, list[tuple[int, str]]]:
    """The tokens around a record's candidates, which is all that the CRF needs to see, and their features."""
    offsets = record["offsets"]
    begin = max(0, bisect_right(offsets, candidates[0].start) - 1 - _MARGIN)
    stop = bisect_left(offsets, candidates[-1].end) + _MARGIN
    offsets = offsets[begin:stop]
    marks = []
    for start, end, grade, lead, _, _ in candidates:
        first, last = bisect_right(offsets, start) - 1, bisect_left(offsets, end)
        marks += [(first, f"begins {grade}"), (first, f"=begins {grade} after {lead}")]
        marks += [(token, f"inside {grade}") for token in range(first + 1, last)]
    return {"text": record["text"], "tokens": record["tokens"][begin:stop], "offsets": offsets}, marks


class ExtentTagger:
    """Finds where the time expressions of one language stand. A post with no candidate never reaches the CRF."""

    def __init__(self, model: Model, lang: str) -> None:
        self._tagger = Tagger(model)
        self._candidates = CandidateFinder(lang)

    def tag(self, records: Sequence[Record]) -> list[list[Span]]:
        found: list[list[Span]] = [[] for _ in records]
        if shortlist := self._candidates(records).items():
            excerpts, marks = zip(*(excerpt(records[at], candidates) for at, candidates in shortlist), strict=True)
            for (at, candidates), spans in zip(shortlist, self._tagger.tag(excerpts, marks), strict=True):
                found[at] = _on_candidates(records[at], spans, candidates)
        return found


def _on_candidates(record: Record, spans: list[Span], candidates: list[Candidate]) -> list[Span]:
    """The spans that touch a candidate, less any words around it that the grammar could make nothing of."""
    starts, ends = [candidate.start for candidate in candidates], [candidate.end for candidate in candidates]
    offsets = record["offsets"]
    kept = []
    for span in spans:
        if touched := candidates[bisect_right(ends, span["start"]) : bisect_left(starts, span["end"])]:
            last = bisect_left(offsets, touched[-1].end) - 1
            stop = offsets[last] + len(record["tokens"][last])
            start, end = max(span["start"], touched[0].reach), min(span["end"], stop)
            # A span that is just its candidate, but for an abbreviation's stop, has been read already.
            is_same = start == touched[0].start and end - touched[0].end in (0, 1)
            read = touched[0].expression if is_same else None
            kept.append({"start": start, "end": end, "expression": read})
    return kept
