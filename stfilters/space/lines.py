"""Line breaks, which are no tokens, yet in a post end a name as a full stop does."""

import re
from bisect import bisect_left
from collections.abc import Container
from itertools import pairwise

from stfilters.records import Record, Span
from stfilters.tagging.tagger import Tagger

_BREAK = re.compile("[\n\r\u2028]")


def tag_by_line(tagger: Tagger, records: list[Record]) -> list[list[Span]]:
    """Each record's spans, from tagging its lines apart."""
    signals = tagger.model.lexicon.signals
    broken = [(at, _lines(record, signals)) for at, record in enumerate(records) if _is_broken(record["text"])]
    firsts, further = records.copy(), []
    for at, lines in broken:
        firsts[at] = lines[0]
        further += [(at, line) for line in lines[1:]]
    found = tagger.tag(firsts + [line for _, line in further])
    for (at, _), spans in zip(further, found[len(records) :], strict=True):
        found[at] += spans
    return found[: len(records)]


def _is_broken(text: str) -> bool:
    return "\n" in text or "\r" in text or "\u2028" in text  # Much quicker than a search for _BREAK.


def _lines(record: Record, signals: Container[str]) -> list[Record]:
    """After a signal word the sentence goes on: "in" still says something of the next line's first word."""
    tokens, offsets = record["tokens"], record["offsets"]
    breaks = {bisect_left(offsets, match.start()) for match in _BREAK.finditer(record["text"])}
    cuts = sorted(at for at in breaks if 0 < at < len(tokens) and tokens[at - 1] not in signals)
    per_token = [field for field in ("tokens", "offsets", "clusters") if field in record]
    return [
        record | {field: record[field][start:end] for field in per_token}
        for start, end in pairwise([0, *cuts, len(tokens)])
    ]
