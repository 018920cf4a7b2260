"""Records with `token_forms`: posts that are written in other letters than their language's own.

Stages see such a record as if its author had written the forms: `text`, `tokens`, `offsets` and spans are all those of
the respelled text. So nothing after `tokenize` has to know of it.

    >>> record = {"text": "v Shumen", "tokens": ["v", "Shumen"], "offsets": [0, 2], "token_forms": ["в", "Шумен"]}
    >>> as_read(record)["text"]
    'в Шумен'
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import TypeVar

from stfilters.records import Record, Span
from stfilters.text.forms import composed

FORMS = "token_forms"

S = TypeVar("S")


class Respelling:
    """A `text` in which some words are replaced, and the way between its offsets and those of the text as `given`."""

    def __init__(self, given: str, words: Iterable[tuple[int, str, str]]) -> None:
        """Each of the `words` is an offset, what stands there, and what replaces it. They are in order."""
        self.given = given
        # Where each piece starts. Kept and replaced pieces take turns.
        self._before, self._after = [0], [0]
        pieces: list[str] = []
        for start, word, form in words:
            if word != form and start >= self._before[-1]:
                kept = given[self._before[-1] : start]
                pieces += kept, form
                at = self._after[-1] + len(kept)
                self._before += start, start + len(word)
                self._after += at, at + len(form)
        self.text = "".join(pieces) + given[self._before[-1] :]

    def forward(self, start: int, end: int) -> tuple[int, int]:
        """Where this stretch of the given text is in the respelled one."""
        return _moved(start, end, self._before, self._after)

    def back(self, start: int, end: int) -> tuple[int, int]:
        return _moved(start, end, self._after, self._before)


def _moved(start: int, end: int, source: list[int], target: list[int]) -> tuple[int, int]:
    """Inside a replaced word, letters are counted from its start. No stretch becomes empty."""

    def move(offset: int) -> int:
        piece = bisect_right(source, offset) - 1
        moved = target[piece] + offset - source[piece]
        return min(moved, target[piece + 1] - 1) if piece % 2 else moved

    return move(start), max(move(end), move(start) + 1)


def looked_up(record: Record) -> list[str]:
    """The tokens of `as_read`, for less work."""
    tokens: list[str] = record.get(FORMS) or record["tokens"]
    return tokens


def as_read(record: Record) -> Record:
    """The record as stages see it. That is a copy if it has forms, and else the record itself."""
    return _view(record)[0] if FORMS in record else record


def as_composed(record: Record) -> Record:
    """`as_read`, with its tokens `composed`, for code that compares tokens with words as they are."""
    if composed(record["text"]) == record["text"]:
        return as_read(record)
    return as_read(record | {FORMS: list(map(composed, looked_up(record)))})


def _view(record: Record) -> tuple[Record, Respelling]:
    tokens, offsets = record["tokens"], record["offsets"]
    respelling = Respelling(record["text"], zip(offsets, tokens, record[FORMS], strict=True))
    starts = [respelling.forward(offset, offset)[0] for offset in offsets]
    view = record | {"text": respelling.text, "tokens": record[FORMS], "offsets": starts}
    if record.get("spans"):
        view["spans"] = [span | _extent(span, respelling.forward, respelling.text) for span in record["spans"]]
    return view, respelling


def _extent(span: Span, move: Callable[[int, int], tuple[int, int]], text: str) -> Span:
    start, end = move(span["start"], span["end"])
    return {"start": start, "end": end, "text": text[start:end]}


@contextmanager
def _respelled(record: Record) -> Iterator[None]:
    """The record itself is changed, and changed back, so that it keeps its place in a `Batch`."""
    given = {field: record[field] for field in ("text", "tokens", "offsets")}
    view, respelling = _view(record)
    # A user's span may end inside a word, and could not be found again from its new offsets.
    pairs = [*zip(view.get("spans") or (), record.get("spans") or (), strict=True)]
    earlier = {id(seen): {key: span[key] for key in ("start", "end", "text") if key in span} for seen, span in pairs}
    record.update(view)
    try:
        yield
    finally:
        record.update(given)
        for span in record.get("spans") or ():
            span.update(earlier.get(id(span)) or _extent(span, respelling.back, respelling.given))


def reads_forms(call: Callable[[S, list[Record]], list[Record]]) -> Callable[[S, list[Record]], list[Record]]:
    """For the `__call__` of a stage that changes its records in place: it sees each of them `as_read`."""

    @wraps(call)
    def respelling_call(stage: S, records: list[Record]) -> list[Record]:
        with ExitStack() as stack:
            for record in [record for record in records if FORMS in record]:
                stack.enter_context(_respelled(record))
            return call(stage, records)

    return respelling_call
