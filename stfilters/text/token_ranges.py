"""Between a span's code points and the tokens under it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from stfilters.records import Record, Span


def tokens_under(tokens: Sequence[str], offsets: Sequence[int], span: Span) -> tuple[int, int]:
    """The first token that the span touches, and the one after its last."""
    first = bisect_right(offsets, span["start"])
    if first and offsets[first - 1] + len(tokens[first - 1]) > span["start"]:
        first -= 1
    return first, bisect_left(offsets, span["end"])


def span_over(record: Record, first: int, stop: int) -> Span:
    """The span, as yet without a label, of the tokens from `first` to before `stop`."""
    offsets = record["offsets"]
    start, end = offsets[first], offsets[stop - 1] + len(record["tokens"][stop - 1])
    return {"start": start, "end": end, "text": record["text"][start:end]}
