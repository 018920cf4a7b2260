"""Line breaks, which are no tokens, yet in a post end a name as a full stop does."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from itertools import pairwise

from stfilters.records import Record, Span
from stfilters.tagging.batch import Stretch
from stfilters.tagging.tagger import Tagger

_BREAK = re.compile("[\n\r\u2028]")


def tag_by_line(tagger: Tagger, records: list[Record]) -> Iterator[list[Span]]:
    """Each record's spans, from tagging its lines apart."""
    lines: list[Stretch] = []
    for post, record in enumerate(records):
        text, length = record["text"], len(record["tokens"])
        if "\n" in text or "\r" in text or "\u2028" in text:  # Much quicker than a search for _BREAK.
            cuts = _cuts(record, tagger.model.lexicon.signals)
            lines += [(post, first, stop) for first, stop in pairwise([0, *cuts, length])]
        else:
            lines.append((post, 0, length))
    return tagger.spans(records, stretches=lines if len(lines) > len(records) else None)


def _cuts(record: Record, signals: Container[str]) -> list[int]:
    """The tokens that start a line. After a signal word the sentence goes on: "in" says something of the next word."""
    tokens, offsets = record["tokens"], record["offsets"]
    breaks = {bisect_left(offsets, match.start()) for match in _BREAK.finditer(record["text"])}
    return sorted(at for at in breaks if 0 < at < len(tokens) and tokens[at - 1] not in signals)
