"""Between spans and per-token tags ("B-LOCATION", "O"), in the BIO or the BIOES scheme."""

from collections.abc import Iterable, Sequence

import numpy as np

from stfilters.arrays import Array
from stfilters.records import Record, Span
from stfilters.text.tokens import tokens_under

OUTSIDE = "O"
BEFORE_CLASS = "\x1f"  # the unit separator, which no label holds


def span_label(span: Span) -> str:
    """What the CRF learns for a span: its label, joined to its class if it has one."""
    return f"{span['label']}{BEFORE_CLASS}{span['class']}" if span.get("class") else str(span["label"])


def encode(record: Record, spans: Iterable[Span], mark_ends: bool) -> list[str]:
    """A tag for each token. A span takes every token that it touches; of two that overlap, the longer wins."""
    tags = [OUTSIDE] * len(record["tokens"])
    for span in sorted(spans, key=lambda span: span["start"] - span["end"]):
        first, stop = tokens_under(record["tokens"], record["offsets"], span)
        if first < stop and all(tag == OUTSIDE for tag in tags[first:stop]):
            parts = ["B"] + ["I"] * (stop - first - 1)
            if mark_ends:
                parts[-1] = "E" if len(parts) > 1 else "S"
            tags[first:stop] = [f"{part}-{span_label(span)}" for part in parts]
    return tags


class TagSet:
    """A model's tags, the first of which is OUTSIDE."""

    def __init__(self, tags: Sequence[str]) -> None:
        self.labels = [OUTSIDE, *sorted({tag[2:] for tag in tags[1:]})]
        self.label_of = np.array([0, *(self.labels.index(tag[2:], 1) for tag in tags[1:])])
        self._opens = np.array([tag[0] in "BS" for tag in tags])
        self._closes = np.array([tag[0] in "ES" for tag in tags])

    def runs(self, tags: Array) -> tuple[Array, Array, Array]:
        """The first token, last token and label number of each span in `tags`, which start and end with OUTSIDE."""
        labels = self.label_of[tags]
        cuts = np.flatnonzero((labels[1:] != labels[:-1]) | self._opens[tags[1:]] | self._closes[tags[:-1]])
        firsts, lasts = cuts[:-1] + 1, cuts[1:]
        inside = labels[firsts] > 0
        return firsts[inside], lasts[inside], labels[firsts[inside]]
