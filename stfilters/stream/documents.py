"""From the bytes of one JSON document to an object, forgiving what real dumps get wrong."""

import json
import re
from codecs import BOM_UTF8

import orjson

from stfilters.cells import is_missing
from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.stream.lines import Item, Unreadable

_REPLACEMENT = "\ufffd"
# Half an emoji, left by a tool that cut a text short: a surrogate written as UTF-8, or the start of a 4-byte sequence.
_HALF_EMOJI = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]|\xf0[\x90-\x9f][\x80-\xbf]?(?![\x80-\xbf])")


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


def _plain(value: object) -> str | None:
    """For what JSON has no type for. pandas' NaT and NA are among those."""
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
