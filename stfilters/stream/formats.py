"""File formats. A reader turns blocks of bytes into batches of JSON documents, so all that follows knows only JSON."""

import codecs
import re
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from typing import NamedTuple

import orjson

from stfilters.errors import BadRecord, StfiltersError
from stfilters.stream import arrays, columns, tables
from stfilters.stream.documents import decode
from stfilters.stream.lines import Batch, Item, Unreadable, split_lines
from stfilters.stream.options import Options
from stfilters.stream.sources import describe, read_blocks

# As "auto", for a command whose usual input is plain text: what is not clearly a dump is taken for that.
TEXT_TOO = "auto or text"

_SIGNATURE = 16
_HEAD_SIZE = 1 << 18
_ARRAY = re.compile(arrays.PREAMBLE + rb"\[\s*(?:\{|\Z|\]\s*\Z)")
_INDENTED_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{(?:[^\n]*[,\[{])?\s*?\n[ \t]+["{]')
_OBJECT_LINE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*\{[ \t]*"', re.MULTILINE)
_ZIP = b"PK\x03\x04"


class Header(NamedTuple):
    """How to treat a table's header: the names by which it is known, and what each name becomes."""

    expect: Collection[str]
    rename: Callable[[str], str]
    required: bool


OBJECTS = Header(("event_id", "id", "text"), columns.snake_case, required=False)


def posts_header(options: Options) -> Header:
    return Header([options.text_field] if options.text_field else columns.TEXT_NAMES, columns.standard_name, True)


class _Source(NamedTuple):
    name: str
    head: bytes  # The start of the first block. Nothing is decided on more, so that nothing waits for more.
    blocks: Iterator[bytes]
    options: Options
    header: Header


def read_batches(name: str, options: Options, header: Header | None = None) -> Iterator[Batch]:
    """The documents of one file. A table is one of posts, unless `header` says otherwise."""
    return split_documents(read_blocks(name), describe(name), options, header)


def split_documents(
    blocks: Iterator[bytes], name: str, options: Options, header: Header | None = None
) -> Iterator[Batch]:
    if options.encoding:
        blocks = _transcoded(blocks, options.encoding, name)
    if options.format == "jsonl":
        return split_lines(blocks)
    first = _first_block(blocks)
    blocks = chain([first], blocks)
    if b"\n" not in first and b"\r" in first.rstrip():  # As "CSV (Macintosh)" ends its lines.
        first, blocks = first.replace(b"\r", b"\n"), (block.replace(b"\r", b"\n") for block in blocks)
    source = _Source(name, first[:_HEAD_SIZE], blocks, options, header or posts_header(options))
    return _READERS[options.format](source)


def _first_block(blocks: Iterator[bytes]) -> bytes:
    """Enough to tell the format by, and no more than a program that waits for its answer has written."""
    first = b""
    for block in blocks:
        first += block
        if b"\n" in first.lstrip() or len(first) > _HEAD_SIZE:
            break
    return first


def _transcoded(blocks: Iterator[bytes], encoding: str, name: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(blocks, encoding):
            yield text.encode(errors="surrogatepass")
    except UnicodeError as error:
        raise StfiltersError(f"{name} is not in {encoding} ({error}); correct --encoding") from error


def _any_format(source: _Source) -> Iterator[Batch]:
    if _ARRAY.match(source.head) or _INDENTED_OBJECT.match(source.head):
        return _json(source)
    if source.head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
        return split_lines(source.blocks)
    if source.head.startswith(_ZIP):
        raise StfiltersError(f"{source.name} is a zip file or a workbook; unpack it, or save the sheet as CSV")
    lines, has_objects = _head_lines(source.head), _OBJECT_LINE.search(source.head)
    if b"\0" in source.head[:_SIGNATURE] and not has_objects:
        raise StfiltersError(f"{source.name} is not UTF-8 text; if it is UTF-16, say --encoding utf-16")
    header = tables.find_header(lines, tables.SEPARATORS, source.header.expect)
    if source.options.format == TEXT_TOO and not has_objects and not (header and header.header_line == 1):
        return _plain_text(source)
    if has_objects:  # The first line may be the tail of an object, as after `split -b`.
        is_table = header is not None and not any(char in "".join(header.names) for char in '{}"')
    else:
        is_table = bool(header or (len(lines) > 1 and tables.find_grid(lines, tables.SEPARATORS)))
    return _table(source) if is_table else split_lines(source.blocks)


def _json(source: _Source) -> Iterator[Batch]:
    return arrays.split_objects(source.blocks)


def _table(source: _Source) -> Iterator[Batch]:
    separators = "\t" if source.options.format == "tsv" else tables.SEPARATORS
    lines = _head_lines(source.head)
    if not any(map(str.strip, lines)):
        return iter(())
    layout = _layout(lines, separators, source)
    return tables.read_rows(split_lines(source.blocks), layout, source.header.rename)


def _layout(lines: list[str], separators: str, source: _Source) -> tables.Layout:
    is_numbered = (source.options.text_field or "").isdecimal()
    if not is_numbered and (layout := tables.find_header(lines, separators, source.header.expect)):
        return layout
    grid = tables.find_grid(lines, separators)
    if is_numbered:
        return tables.Layout(grid.separator, [""] * len(grid.names), 0) if grid else tables.Layout("\t", [""], 0)
    if grid and not source.header.required:
        return grid
    found = columns.list_names(grid.names if grid else lines[:1])
    if source.header.expect is not columns.TEXT_NAMES:
        raise StfiltersError(f"{source.name} has no column named {' or '.join(source.header.expect)} (found: {found})")
    raise StfiltersError(
        f"{source.name} has no text column (found: {found}); name it with --text-field, "
        "or give its number if there is no header row; for plain text, use --format text"
    )


def _head_lines(head: bytes) -> list[str]:
    return [tables.as_text(line) for line in head.rstrip().split(b"\n")[: tables.HEAD_ROWS]]


def _plain_text(source: _Source) -> Iterator[Batch]:
    for numbers, lines in split_lines(source.blocks):
        yield Batch(numbers, [_text_document(line) for line in lines])


def _text_document(line: Item) -> Item:
    if isinstance(line, Unreadable):
        return line
    try:
        text = decode(line.removeprefix(codecs.BOM_UTF8).removesuffix(b"\r"))
    except BadRecord as error:
        return Unreadable(str(error), line)
    return orjson.dumps({"text": text}) if text.strip() else b""


_READERS = {
    "auto": _any_format,
    TEXT_TOO: _any_format,
    "json": _json,
    "csv": _table,
    "tsv": _table,
    "text": _plain_text,
}
