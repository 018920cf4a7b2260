"""Line breaks, which are no tokens, yet in a post end a name as a full stop does."""

import re
from bisect import bisect_left
from itertools import pairwise

from stfilters.records import Record, Span
from stfilters.tagging.tagger import Tagger

_BREAK = re.compile("\n")


def tag_by_line(tagger: Tagger, records: list[Record]) -> list[list[Span]]:
    """Each record's spans, from tagging its lines apart."""
    broken = [(at, _lines(record)) for at, record in enumerate(records) if "\n" in record["text"]]
    firsts, further = records.copy(), []
    for at, lines in broken:
        firsts[at] = lines[0]
        further += [(at, line) for line in lines[1:]]
    found = tagger.tag(firsts + [line for _, line in further])
    for (at, _), spans in zip(further, found[len(records) :], strict=True):
        found[at] += spans
    return found[: len(records)]


def _lines(record: Record) -> list[Record]:
    """After a word in lower case the sentence goes on: "in" still says something of the next line's first word."""
    tokens, offsets = record["tokens"], record["offsets"]
    breaks = {bisect_left(offsets, match.start()) for match in _BREAK.finditer(record["text"])}
    cuts = sorted(
        at for at in breaks if 0 < at < len(tokens) and not (tokens[at - 1].isalpha() and tokens[at - 1].islower())
    )
    per_token = [field for field in ("tokens", "offsets", "clusters") if field in record]
    return [
        record | {field: record[field][start:end] for field in per_token}
        for start, end in pairwise([0, *cuts, len(tokens)])
    ]
