"""JSON that is not one object a line: arrays, indented objects, and the script that a Twitter archive wraps around one.

The objects are cut out by counting braces, not parsed. So a file of any size takes little memory. A broken object ends
where the next one starts a line at the same indent.
"""

import re
from collections.abc import Iterable, Iterator

from stfilters.stream.lines import EXCERPT, MAX_LINE, Chunk, Item, Unreadable, numbered_chunks, too_long

PREAMBLE = rb"(?:\xef\xbb\xbf)?\s*(?:[\w.]{1,100} ?= ?)?"

_IN_STRING = re.compile(rb'[^"\\{]*(?:\\.[^"\\{]*)*')
# Skips only the strings that end on their own line. The others may have lost a quote, and are read with more care.
_TO_NEXT_BRACE = re.compile(rb'[^"{}]*(?:"[^"\\\n]*(?:\\.[^"\\\n]*)*"[^"{}]*){0,1000}')
_PREAMBLE = re.compile(PREAMBLE)
_PUNCTUATION = b"[],; \t\r\n"


def split_objects(blocks: Iterable[bytes]) -> Iterator[Chunk]:
    """The outermost objects."""
    scanner = _Scanner()
    for block in blocks:
        yield from numbered_chunks(list(scanner.feed(block)))
    yield from numbered_chunks(list(scanner.finish()))


class _Scanner:
    """The input alternates between objects and the gaps around them. `_piece` is what there is of the current one."""

    def __init__(self) -> None:
        self._piece = bytearray()
        self._first_line = self._line = 1
        self._depth = 0
        self._open_arrays = 0
        self._in_string = False
        self._next_object: bytes | None = None  # A line break, this object's own indent, and a brace.
        self._held_back = b""
        self._at_start = True

    def feed(self, block: bytes) -> Iterator[tuple[int, Item]]:
        block = self._held_back + block
        # What the next block could give another meaning waits for it: an indent, or half an escape.
        whole = block.rstrip(b" \t").removesuffix(b"\n").rstrip(b"\\")
        whole = whole if len(block) - len(whole) < EXCERPT else block
        block, self._held_back = whole, block[len(whole) :]
        start = at = 0
        while at < len(block):
            was_inside = self._depth > 0
            at = self._advance(block, at)
            if was_inside and not self._depth:
                self._keep(block[start:at])
                yield from self._end_piece(is_object=True)
                start = at
            elif self._depth and (not was_inside or (self._next_object and block.endswith(self._next_object, 0, at))):
                self._keep(block[start : at - 1])
                start = at - 1
                yield from self._start_object(was_inside)
        self._keep(block[start:])

    def _start_object(self, was_inside: bool) -> Iterator[tuple[int, Item]]:
        """At a brace in a gap, or at one that starts a line as the current object did, which is then broken."""
        if not was_inside:
            indent = self._piece.rpartition(b"\n")[2]
            self._next_object = b"\n" + (b"" if indent.strip() else bytes(indent)) + b"{"
        elif not self._in_string and self._piece.rstrip().endswith((b"[", b":")):
            self._next_object = None  # This file does not indent what is nested.
            return
        self._depth, self._in_string = 1, False
        yield from self._end_piece(is_object=was_inside)

    def finish(self) -> Iterator[tuple[int, Item]]:
        self._keep(self._held_back)
        yield from self._end_piece(is_object=self._depth > 0)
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
        if sign == b'"':
            self._in_string = not self._in_string
        elif sign in (b"{", b"}") and not self._in_string:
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
