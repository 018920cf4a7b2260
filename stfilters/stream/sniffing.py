"""Tells a file's format from its first bytes."""

import re
from codecs import BOM_UTF8

from stfilters.errors import StfiltersError
from stfilters.stream import arrays, tables

_ARRAY = re.compile(arrays.PREAMBLE + rb"(?:\[\s*){1,3}(?:\{|\Z|\]\s*\Z)")
_INDENTED_OBJECT = re.compile(rb'\s*\{(?:[^\n]*[,\[{])?\s*?\n[ \t]+["{]')
_OBJECTS_IN_A_ROW = re.compile(rb'\s*\{[^\n]*\}\{"')
_OBJECT_LINE = re.compile(rb'^[ \t]*\{[ \t]*"', re.MULTILINE)
# Server-sent events: a field or a comment on each line.
_EVENT_STREAM = re.compile(rb'\s*(?::\)|:thump|event: ?[\w.]+\r?$|data: ?\{")', re.MULTILINE)
_EVENT_LINE = re.compile(r"(?:event|data|id|retry)?:|\s*$")
# A zip file, as .xlsx and .ods are; the container of .xls; and Parquet, whose name a text could start with too.
_BINARY = {b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook", b"PAR1\x15": "parquet"}
_NOT_TEXT = {
    re.compile(rb".{257}ustar(?:\x00|  \x00)", re.DOTALL): "is a tar file; pipe it in through tar -xOf",
    re.compile(rb".{0,15}\x00[^\x00]", re.DOTALL): "is not UTF-8 text; if it is UTF-16, say --encoding utf-16",
}


def binary_format(start: bytes) -> str | None:
    return next((form for magic, form in _BINARY.items() if start.startswith(magic)), None)


def may_be_binary(start: bytes) -> bool:
    """Whether these few bytes could go on to be the mark of a binary format."""
    return any(magic.startswith(start) for magic in _BINARY)


def sniff(head: bytes, name: str, header: tables.Header) -> str | None:
    """One of jsonl, json, events and csv, or None if it is nothing that can be recognised, such as plain text."""
    head = head.removeprefix(BOM_UTF8)
    if _ARRAY.match(head) or _INDENTED_OBJECT.match(head) or _OBJECTS_IN_A_ROW.match(head):
        return "json"
    if head.lstrip().startswith(b"{"):
        return "jsonl"
    if _EVENT_STREAM.match(head) and all(map(_EVENT_LINE.match, tables.head_lines(head.rpartition(b"\n")[0])[:3])):
        return "events"
    for signature, what in _NOT_TEXT.items():
        if signature.match(head):
            raise StfiltersError(f"{name} {what}")
    layout = tables.find_header(tables.head_lines(head), tables.SEPARATORS, header.expect)
    # JSON lines may start with the tail of an object, as after `split -b`, and a table's cell may hold JSON.
    if _OBJECT_LINE.search(head) and (layout is None or re.search('[{}"]', "".join(layout.names))):
        return "jsonl"
    return "csv" if layout else None
