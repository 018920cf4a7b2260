"""File formats. A reader turns blocks of bytes into chunks of JSON documents, so all that follows knows only JSON."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

import orjson

from stfilters.errors import BadRecord, StfiltersError
from stfilters.stream import arrays, columns, tables
from stfilters.stream.console import Console
from stfilters.stream.documents import decode
from stfilters.stream.lines import Chunk, Item, Unreadable, numbered_chunks, split_lines
from stfilters.stream.options import Options
from stfilters.stream.platforms import mastodon, telegram
from stfilters.stream.sniffing import binary_format, may_be_binary, sniff
from stfilters.stream.sources import describe, read_blocks, seekable
from stfilters.stream.tables import Header

_HEAD_SIZE = 1 << 18
_OPEN_OBJECT = re.compile(rb"\s*\{\r?\n(?!.*(?:\n[ \t]*\}|\}\r?\n))", re.DOTALL)
_NO_TEXT_COLUMN = (
    "has no text column (found: {}); name it with --text-field, or give its number if there is no header row; "
    "for plain text, use --format text"
)


def read_chunks(name: str, options: Options, header: Header | None = None) -> Iterator[Chunk]:
    """The documents of one file. A table is one of posts, unless `header` says otherwise."""
    return split_documents(read_blocks(name), describe(name), options, header, path=name)


def split_documents(
    blocks: Iterator[bytes], name: str, options: Options, header: Header | None = None, path: str | None = None
) -> Iterator[Chunk]:
    """`path` is the file that the blocks come from, if any."""
    header = header or posts_header(options.text_field)
    start = b""
    while may_be_binary(start) and (block := next(blocks, None)) is not None:
        start += block
    if options.format != "jsonl" and (form := binary_format(start)):
        with seekable(path, start, blocks, name) as file:
            yield from _split_binary(file, form, name, options, header)
    else:
        yield from _split_text(chain([start], blocks), name, options, header)


def _split_binary(file: IO[bytes], form: str, name: str, options: Options, header: Header) -> Iterator[Chunk]:
    if form == "workbook":
        from stfilters.stream.workbooks import read_workbook

        return read_workbook(file, name, header, Console("stfilters", options.quiet).warn)
    try:
        from stfilters.stream.parquet import read_parquet
    except ImportError:
        raise StfiltersError(f"{name} is Parquet, which needs pyarrow; run: pip install 'stfilters[parquet]'") from None
    return read_parquet(file, name, header)


def _split_text(blocks: Iterator[bytes], name: str, options: Options, header: Header) -> Iterator[Chunk]:
    if options.encoding:
        blocks = _transcoded(blocks, options.encoding, name)
    if options.format == "jsonl":
        return split_lines(blocks)
    head, blocks = _look_ahead(blocks)
    form = options.format
    if form == "auto":
        form = sniff(head, name, header) or _last_resort(head, header, options)
    match form:
        case "json":
            return telegram.split_messages(blocks) if telegram.is_export(head) else arrays.split_objects(blocks)
        case "events":
            return _server_sent_events(blocks)
        case "text":
            return _plain_text(blocks)
        case "csv" | "tsv" if head.strip():
            separators = "\t" if form == "tsv" else tables.SEPARATORS
            layout = tables.layout_of(tables.head_lines(head), name, separators, header)
            return tables.read_rows(split_lines(blocks), layout, header.rename)
    return split_lines(blocks)


def posts_header(text_field: str | None) -> Header:
    if text_field and text_field.isdecimal():
        return Header((), columns.standard_name, complaint=None, of_posts=True)
    expect = [text_field] if text_field else [*columns.TEXT_NAMES, "selftext"]  # The last is Reddit's.
    return Header(expect, columns.standard_name, _NO_TEXT_COLUMN, of_posts=True)


def _last_resort(head: bytes, header: Header, options: Options) -> str:
    """A table with no header that we know is worth one message. Anything else gets one a line."""
    if options.plain_text:
        return "text"
    lines = tables.head_lines(head)
    return "csv" if not header.expect or (len(lines) > 1 and tables.find_grid(lines, tables.SEPARATORS)) else "jsonl"


def _look_ahead(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The start of the input, and all of it. No more is awaited than a line or an object, which may want its answer."""
    first = b""
    for block in blocks:
        first += block
        if (b"\n" in first.lstrip() and not _OPEN_OBJECT.match(first)) or len(first) > _HEAD_SIZE:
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


def _server_sent_events(blocks: Iterator[bytes]) -> Iterator[Chunk]:
    """Mastodon's HTTP stream. An event's data is one line, so it is passed on at once."""
    event = ""
    for chunk in split_lines(blocks):
        found: list[tuple[int, Item]] = []
        for number, line in zip(*chunk, strict=True):
            if isinstance(line, Unreadable):
                found.append((number, line))
                continue
            field, _, value = line.removeprefix(codecs.BOM_UTF8).partition(b":")
            if field == b"data":
                found.append((number, b"" if event in mastodon.NOTICES else value))
                event = ""
            elif field == b"event":
                event = value.strip().decode(errors="replace")
            elif field.strip() not in (b"", b"id", b"retry"):
                found.append((number, line))
        yield from numbered_chunks(found)


def _plain_text(blocks: Iterator[bytes]) -> Iterator[Chunk]:
    for numbers, lines in split_lines(blocks):
        yield Chunk(numbers, [_text_document(line) for line in lines])


def _text_document(line: Item) -> Item:
    if isinstance(line, Unreadable):
        return line
    try:
        text = decode(line.removeprefix(codecs.BOM_UTF8).removesuffix(b"\r"))
    except BadRecord as error:
        return Unreadable(str(error), line)
    return orjson.dumps({"text": text}) if text.strip() else b""
