"""JSON that is not one object a line: arrays, indented objects, and the script that a Twitter archive wraps around one.

The objects are cut out by counting braces, not parsed. So a file of any size takes little memory, and a broken object
costs no other.
"""

import re
from collections.abc import Iterable, Iterator

from stfilters.stream.lines import EXCERPT, MAX_BATCH, MAX_LINE, Batch, Item, Unreadable, too_long

PREAMBLE = rb"(?:\xef\xbb\xbf)?\s*(?:[\w.]{1,100} ?= ?)?"

# A line break ends a string, so that a lost quote does not turn the rest of the file inside out.
_STRING_BODY = rb'[^"\\\n]*(?:\\.[^"\\\n]*)*'
_IN_STRING = re.compile(_STRING_BODY)
_TO_NEXT_BRACE = re.compile(rb'[^"{}]*(?:"' + _STRING_BODY + rb'"[^"{}]*){0,1000}')
_PREAMBLE = re.compile(PREAMBLE)
_PUNCTUATION = b"[],; \t\r\n"


def split_objects(blocks: Iterable[bytes]) -> Iterator[Batch]:
    """The outermost objects."""
    scanner = _Scanner()
    for block in blocks:
        yield from _batches(list(scanner.feed(block)))
    yield from _batches(list(scanner.finish()))


def _batches(found: list[tuple[int, Item]]) -> Iterator[Batch]:
    for start in range(0, len(found), MAX_BATCH):
        yield Batch(*zip(*found[start : start + MAX_BATCH], strict=True))


class _Scanner:
    """The input alternates between objects and the gaps around them. `_piece` is what there is of the current one."""

    def __init__(self) -> None:
        self._piece = bytearray()
        self._first_line = self._line = 1
        self._depth = 0
        self._open_arrays = 0
        self._in_string = False
        self._held_back = b""
        self._at_start = True

    def feed(self, block: bytes) -> Iterator[tuple[int, Item]]:
        block, self._held_back = self._held_back + block, b""
        start = at = 0
        while at < len(block):
            was_inside = self._depth > 0
            at = self._advance(block, at)
            if was_inside != (self._depth > 0):
                end = at if was_inside else at - 1
                self._keep(block[start:end])
                yield from self._end_piece(was_inside)
                start = end
        self._keep(block[start : len(block) - len(self._held_back)])

    def finish(self) -> Iterator[tuple[int, Item]]:
        yield from self._end_piece(self._depth > 0)
        if self._open_arrays > 0 and not self._depth:
            yield self._line, Unreadable("the array is never closed; the file may be cut off", b"")

    def _advance(self, block: bytes, at: int) -> int:
        """Go just past the next character that changes the state, or to the end of the block."""
        if not self._depth:
            if (at := block.find(b"{", at)) < 0:
                return len(block)
        elif found := (_IN_STRING if self._in_string else _TO_NEXT_BRACE).match(block, at):
            at = found.end()
        sign = block[at : at + 1]
        if sign == b"\\":
            self._held_back = sign if at + 1 == len(block) else b""
        elif sign in (b'"', b"\n"):
            self._in_string = not self._in_string
        elif sign:
            self._depth += 1 if sign == b"{" else -1
        return at + len(sign)

    def _keep(self, content: bytes) -> None:
        self._line += content.count(b"\n")
        if len(self._piece) <= MAX_LINE:
            self._piece += content

    def _end_piece(self, is_object: bool) -> Iterator[tuple[int, Item]]:
        piece, line = self._piece, self._first_line
        self._piece, self._first_line = bytearray(), self._line
        if len(piece) > MAX_LINE:
            yield line, too_long(bytes(piece[:EXCERPT]))
        elif is_object:
            yield line, bytes(piece)
        else:
            self._open_arrays += piece.count(b"[") - piece.count(b"]")
            preamble = _PREAMBLE.match(piece)
            if stray := piece[preamble.end() if preamble and self._at_start else 0 :].strip(_PUNCTUATION):
                yield line + piece[: piece.find(stray)].count(b"\n"), Unreadable("not a JSON object", bytes(stray))
        self._at_start = False
