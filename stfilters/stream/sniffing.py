"""Tells a file's format from its first bytes."""

import re
from codecs import BOM_UTF8

from stfilters.errors import StfiltersError
from stfilters.stream import arrays, tables

_ARRAY = re.compile(arrays.PREAMBLE + rb"(?:\[\s*){1,3}(?:\{|\Z|\]\s*\Z)")
_INDENTED_OBJECT = re.compile(rb'\s*\{(?:[^\n]*[,\[{])?\s*?\n[ \t]+["{]')
_OBJECTS_IN_A_ROW = re.compile(rb'\s*\{[^\n]*\}\{"')
_OBJECT_LINE = re.compile(rb'^[ \t]*\{[ \t]*"', re.MULTILINE)
_NOT_TEXT = {
    re.compile(rb"PK\x03\x04"): "is a zip file or a workbook; unpack it, or save the sheet as CSV",
    re.compile(rb".{257}ustar(?:\x00|  \x00)", re.DOTALL): "is a tar file; pipe it in through tar -xOf",
    re.compile(rb".{0,15}\x00[^\x00]", re.DOTALL): "is not UTF-8 text; if it is UTF-16, say --encoding utf-16",
}


def sniff(head: bytes, name: str, header: tables.Header) -> str | None:
    """One of jsonl, json and csv, or None if it is nothing that can be recognised, such as plain text."""
    head = head.removeprefix(BOM_UTF8)
    if _ARRAY.match(head) or _INDENTED_OBJECT.match(head) or _OBJECTS_IN_A_ROW.match(head):
        return "json"
    if head.lstrip().startswith(b"{"):
        return "jsonl"
    for signature, what in _NOT_TEXT.items():
        if signature.match(head):
            raise StfiltersError(f"{name} {what}")
    layout = tables.find_header(tables.head_lines(head), tables.SEPARATORS, header.expect)
    # JSON lines may start with the tail of an object, as after `split -b`, and a table's cell may hold JSON.
    if _OBJECT_LINE.search(head) and (layout is None or re.search('[{}"]', "".join(layout.names))):
        return "jsonl"
    return "csv" if layout else None
