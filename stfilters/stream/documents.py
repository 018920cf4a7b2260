"""JSON documents: parsing one, forgiving what real dumps get wrong, and cutting out those that are not one a line."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Generator, Iterable, Iterator

import orjson

from stfilters.cells import is_missing
from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream.sources import EXCERPT, MAX_LINE, Chunk, Item, Unreadable, numbered_chunks, too_long

_REPLACEMENT = "\ufffd"
# Half an emoji, left by a tool that cut a text short: a surrogate written as UTF-8, or the start of a 4-byte sequence.
_HALF_EMOJI = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]|\xf0[\x90-\x9f][\x80-\xbf]?(?![\x80-\xbf])")

PREAMBLE = rb"(?:\xef\xbb\xbf)?\s*(?:[\w.]{1,100} ?= ?)?"

_IN_STRING = re.compile(rb'[^"\\{]*(?:\\.[^"\\{]*)*')
# Skips only the strings that end on their own line. The others may have lost a quote, and are read with more care.
_TO_NEXT_BRACE = re.compile(rb'[^"{}]*(?:"[^"\\\n]*(?:\\.[^"\\\n]*)*"[^"{}]*){0,1000}')
_PREAMBLE = re.compile(PREAMBLE)
_PUNCTUATION = b"[],; \t\r\n"


def parse(document: Item) -> Record | None:
    """The object in `document`, or None if it is blank."""
    if isinstance(document, Unreadable):
        raise BadRecord(document.reason)
    try:
        value = orjson.loads(document)
    except orjson.JSONDecodeError:
        if not (document := document.removeprefix(BOM_UTF8).strip().removesuffix(b",")):
            return None
        value = _parse_leniently(document)
    if type(value) is not dict:
        raise BadRecord('not a JSON object; a post looks like {"text": "..."}')
    if float in map(type, value.values()):
        _restore_digits(value, document)
    return value


def _restore_digits(record: Record, document: bytes) -> None:
    """orjson rounds an integer beyond 64 bits to a float. Such a field, or an id, becomes the string written."""
    names = [name for name, value in record.items() if type(value) is float and (name == "id" or abs(value) >= 2**63)]
    if names:
        written = json.loads(decode(document), parse_int=str, parse_float=str, strict=False)
        for name in written.keys() & names:
            if name == "id" or written[name].lstrip("-").isdigit():
                record[name] = written[name]


def decode(content: bytes) -> str:
    """UTF-8 as text, with U+FFFD for half an emoji."""
    try:
        return _HALF_EMOJI.sub(_REPLACEMENT.encode(), content).decode()
    except UnicodeDecodeError as error:
        raise BadRecord(
            f"not UTF-8 (byte {error.object[error.start]:#x}); name the encoding, as in --encoding cp1252"
        ) from None


def serialise(value: object) -> bytes:
    """Any Python object as a document that `parse` reads."""
    try:
        return orjson.dumps(value, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)
    except TypeError:  # A lone surrogate, an integer beyond 64 bits, or a key that is no string.
        return json.dumps(value, default=_plain, skipkeys=True).encode()


def _plain(value: object) -> object:
    """For what JSON has no type for. pandas' NaT and NA are among those, and the arrays in which it keeps lists."""
    if hasattr(value, "tolist") and getattr(getattr(value, "dtype", None), "kind", None) in ("O", "U", "b", "i", "u"):
        return value.tolist()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if is_missing(text := str(value)) else text


def _parse_leniently(document: bytes) -> object:
    """Take what strict JSON forbids and dumps hold: lone surrogates, NaN, and raw control characters in strings."""
    text = decode(document)
    try:
        value = json.loads(text, strict=False, parse_constant=lambda _: None, parse_int=_integer)
        # UTF-16 joins the halves that belong together, and its decoder replaces the others.
        mended = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return orjson.loads(mended)
    except (RecursionError, orjson.JSONDecodeError):
        raise BadRecord("JSON that is nested too deeply or holds an infinite number") from None
    except json.JSONDecodeError as error:
        if not text.startswith(("{", "[")):
            raise BadRecord("not JSON; for plain text, use --format text") from None
        cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        raise BadRecord(f"broken JSON ({cause} at column {error.pos + 1}); the line may be cut off") from None


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) <= 19 else digits


def split_objects(blocks: Iterable[bytes]) -> Iterator[Chunk]:
    """The outermost objects of arrays, indented objects, and the script that a Twitter archive wraps around an array.

    They are cut out by counting braces, not parsed. So a file of any size takes little memory. A broken object ends
    where the next one starts a line at the same indent.
    """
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
        is_untried = True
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
                if is_untried and not self._piece:
                    is_untried = False
                    start = yield from self._sound_objects(block, start)
                    at = start + 1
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

    def _sound_objects(self, block: bytes, start: int) -> Generator[tuple[int, Item], None, int]:
        """What lies between two objects' starts and is valid JSON needs no counting. Returns where the rest starts."""
        while self._next_object and (end := block.find(self._next_object, start)) >= 0:
            document = block[start:end].rstrip(b", \t\r\n")
            try:
                orjson.loads(document)
            except orjson.JSONDecodeError:
                break
            yield self._line, document if len(document) <= MAX_LINE else too_long(document)
            self._first_line = self._line = self._line + block.count(b"\n", start, end) + 1
            start = end + len(self._next_object) - 1
        return start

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
