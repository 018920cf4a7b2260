"""File formats. A reader turns blocks of bytes into batches of JSON documents, so all that follows knows only JSON."""

import codecs
from collections.abc import Iterator
from itertools import chain

import orjson

from stfilters.errors import BadRecord, StfiltersError
from stfilters.stream import arrays, columns, tables
from stfilters.stream.documents import decode
from stfilters.stream.lines import Batch, Item, Unreadable, split_lines
from stfilters.stream.options import Options
from stfilters.stream.sniffing import sniff
from stfilters.stream.sources import describe, read_blocks
from stfilters.stream.tables import Header

_HEAD_SIZE = 1 << 18
_NO_TEXT_COLUMN = (
    "has no text column (found: {}); name it with --text-field, or give its number if there is no header row; "
    "for plain text, use --format text"
)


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
    head, blocks = _look_ahead(blocks)
    header = header or posts_header(options.text_field)
    form = options.format
    if form == "auto":
        form = sniff(head, name, header) or _last_resort(head, header, options)
    match form:
        case "json":
            return arrays.split_objects(blocks)
        case "text":
            return _plain_text(blocks)
        case "csv" | "tsv" if head.strip():
            separators = "\t" if form == "tsv" else tables.SEPARATORS
            return tables.read_rows(
                split_lines(blocks), tables.layout_of(head, name, separators, header), header.rename
            )
    return split_lines(blocks)


def posts_header(text_field: str | None) -> Header:
    if text_field and text_field.isdecimal():
        return Header((), columns.standard_name, complaint=None)
    return Header([text_field] if text_field else columns.TEXT_NAMES, columns.standard_name, _NO_TEXT_COLUMN)


def _last_resort(head: bytes, header: Header, options: Options) -> str:
    """A table with no header that we know is worth one message. Anything else gets one a line."""
    if options.plain_text:
        return "text"
    lines = tables.head_lines(head)
    return "csv" if not header.expect or (len(lines) > 1 and tables.find_grid(lines, tables.SEPARATORS)) else "jsonl"


def _look_ahead(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The start of the input, and all of it. No more is awaited than a line, whose writer may want its answer."""
    first = b""
    for block in blocks:
        first += block
        if b"\n" in first.lstrip() or len(first) > _HEAD_SIZE:
            break
    if b"\n" not in first and b"\r" in first.rstrip():  # As "CSV (Macintosh)" ends its lines.
        first, blocks = first.replace(b"\r", b"\n"), (block.replace(b"\r", b"\n") for block in blocks)
    return first[:_HEAD_SIZE], chain([first], blocks)


def _transcoded(blocks: Iterator[bytes], encoding: str, name: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(blocks, encoding):
            yield text.encode(errors="surrogatepass")
    except UnicodeError as error:
        raise StfiltersError(f"{name} is not in {encoding} ({error}); correct --encoding") from error


def _plain_text(blocks: Iterator[bytes]) -> Iterator[Batch]:
    for numbers, lines in split_lines(blocks):
        yield Batch(numbers, [_text_document(line) for line in lines])


def _text_document(line: Item) -> Item:
    if isinstance(line, Unreadable):
        return line
    try:
        text = decode(line.removeprefix(codecs.BOM_UTF8).removesuffix(b"\r"))
    except BadRecord as error:
        return Unreadable(str(error), line)
    return orjson.dumps({"text": text}) if text.strip() else b""
