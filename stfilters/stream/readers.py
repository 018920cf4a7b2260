"""Reading a file in any format: telling which it is, and turning its blocks into chunks of JSON documents.

All that follows knows only JSON. `read_chunks` is for the input, and `read_objects` and `read_table` for side files,
such as gold data.
"""

import codecs
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import orjson

from stfilters.cells import bare
from stfilters.errors import BadRecord, StfiltersError, missing_extra
from stfilters.records import Record, is_error_record
from stfilters.stream import columns, documents, fields, tables
from stfilters.stream.console import Console, Warn
from stfilters.stream.options import Options
from stfilters.stream.platforms import mastodon, telegram
from stfilters.stream.sources import (
    Chunk,
    Item,
    Unreadable,
    describe,
    numbered_chunks,
    read_blocks,
    seekable,
    split_lines,
)
from stfilters.stream.tables import Header
from stfilters.text.headings import other_headings

_HEAD_SIZE = 1 << 18
_OPEN_OBJECT = re.compile(rb"\s*\{\r?\n(?!.*(?:\n[ \t]*\}|\}\r?\n))", re.DOTALL)
_NO_TEXT_COLUMN = (
    "has no text column (found: {}); name it with --text-field, or give its number if there is no header row; "
    "for plain text, use --format text"
)

_ARRAY = re.compile(documents.PREAMBLE + rb"(?:\[\s*){1,3}(?:\{|\Z|\]\s*\Z)")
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

_FIELDS = {bare(name): name for name in ("event_id", "id", "text", "translation", "alignment")}

# For a table of anything at all, such as a knowledge base. A heading that is no field of a record stays as it is.
OBJECTS = Header(("event_id", "id", "text", "event"), lambda name: _FIELDS.get(bare(name), name), complaint=None)


class Text(NamedTuple):
    """An input that is not binary, in UTF-8, once its format is known."""

    form: str
    head: bytes  # enough of its start to find a header in
    blocks: Iterator[bytes]
    first_line: int = 1  # the number of the line that the blocks start with


def read_chunks(name: str, options: Options, header: Header | None = None, warn: Warn | None = None) -> Iterator[Chunk]:
    """The documents of one file. A table is one of posts, unless `header` says otherwise.

    `warn` is told of the sheets that are left out. A command gives its own, which has its name.
    """
    return split_documents(read_blocks(name), describe(name), options, header, path=name, warn=warn)


def split_documents(
    blocks: Iterator[bytes],
    name: str,
    options: Options,
    header: Header | None = None,
    path: str | None = None,
    warn: Warn | None = None,
    enter: Callable[[Text], Text] = lambda text: text,
) -> Iterator[Chunk]:
    """`path` is the file that the blocks come from, if any. `enter` may choose which part of a text is read."""
    header = header or posts_header(options.text_field)
    start = b""
    while _may_be_binary(start) and (block := next(blocks, None)) is not None:
        start += block
    if options.format != "jsonl" and (form := _binary_format(start)):
        with seekable(path, start, blocks, name) as file:
            yield from _split_binary(file, form, name, header, warn or Console("stfilters", options.quiet).warn)
    else:
        yield from _split_text(enter(_text_of(chain([start], blocks), name, options, header)), name, header)


def _split_binary(file: IO[bytes], form: str, name: str, header: Header, warn: Warn) -> Iterator[Chunk]:
    if form == "workbook":
        from stfilters.stream.workbooks import read_workbook

        return read_workbook(file, name, header, warn)
    try:
        from stfilters.stream.parquet import read_parquet
    except ImportError:
        raise missing_extra(f"{name} is Parquet, which", "parquet") from None
    return read_parquet(file, name, header)


def _text_of(blocks: Iterator[bytes], name: str, options: Options, header: Header) -> Text:
    if options.encoding:
        blocks = _transcoded(blocks, options.encoding, name)
    if options.format == "jsonl":
        return Text("jsonl", b"", blocks)
    head, blocks = _look_ahead(blocks)
    form = options.format
    if form == "auto":
        form = _sniff(head, name, header) or _last_resort(head, header, options)
    return Text(form, head, blocks)


def _split_text(text: Text, name: str, header: Header) -> Iterator[Chunk]:
    form, head, blocks, first_line = text
    lines = split_lines(blocks, first_line)
    match form:
        case "json":
            return telegram.split_messages(blocks) if telegram.is_export(head) else documents.split_objects(blocks)
        case "events":
            return _server_sent_events(lines)
        case "text":
            return _plain_text(lines)
        case "csv" | "tsv" if head.strip():
            separators = "\t" if form == "tsv" else tables.SEPARATORS
            layout = tables.layout_of(tables.head_lines(head), name, separators, header)
            return tables.read_rows(lines, layout, header.rename)
    return lines


def posts_header(text_field: str | None) -> Header:
    if text_field and text_field.isdecimal():
        return Header((), columns.standard_name, complaint=None, of_posts=True)
    expect = [text_field] if text_field else [*fields.text_names(), "selftext"]  # The last is Reddit's.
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


def _server_sent_events(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Mastodon's HTTP stream. An event's data is one line, so it is passed on at once."""
    event = ""
    for chunk in chunks:
        found: list[tuple[int, Item]] = []
        for number, line in zip(*chunk, strict=True):
            if isinstance(line, Unreadable):
                found.append((number, line))
                continue
            if not line:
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


def _plain_text(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    for numbers, lines in chunks:
        yield Chunk(numbers, [_text_document(line) for line in lines])


def _text_document(line: Item) -> Item:
    if isinstance(line, Unreadable):
        return line
    try:
        text = documents.decode(line.removeprefix(codecs.BOM_UTF8).removesuffix(b"\r"))
    except BadRecord as error:
        return Unreadable(str(error), line)
    return orjson.dumps({"text": text}) if text.strip() else b""


def _binary_format(start: bytes) -> str | None:
    return next((form for magic, form in _BINARY.items() if start.startswith(magic)), None)


def _may_be_binary(start: bytes) -> bool:
    """Whether these few bytes could go on to be the mark of a binary format."""
    return any(magic.startswith(start) for magic in _BINARY)


def _sniff(head: bytes, name: str, header: Header) -> str | None:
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


def read_objects(
    path: Path | str, encoding: str | None = None, option: str = "--encoding", warn: Warn | None = None
) -> Iterator[Record]:
    """The objects of a side file in JSON as they are, or the rows of a table.

    `option` is the one that gives this file's encoding, for messages.
    """
    header = OBJECTS._replace(expect=(*OBJECTS.expect, *other_headings("event_id")))
    return (record for _, record in _read_side_file(str(path), Options(encoding=encoding), header, option, warn))


def read_table(
    path: Path | str,
    expect: Collection[str],
    encoding: str | None = None,
    option: str = "--encoding",
    warn: Warn | None = None,
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and cells of each row below the first that has a name in `expect`, by their headings."""
    header = Header(expect, str, f"has no column named {' or '.join(list(expect)[:3])} (found: {{}})")
    blank: dict[str, str] = {}
    for line, row in _read_side_file(str(path), Options(format="csv", encoding=encoding), header, option, warn):
        blank |= dict.fromkeys(row, "")  # Some programs end a row at its last filled cell.
        yield line, blank | row


def _read_side_file(
    name: str, options: Options, header: Header, option: str, warn: Warn | None
) -> Iterator[tuple[int, Record]]:
    """A bad line in a side file would falsify the result, so it is fatal."""
    try:
        for chunk in read_chunks(name, options, header, warn):
            for line, item in zip(*chunk, strict=True):
                try:
                    record = documents.parse(item)
                except BadRecord as error:
                    raise StfiltersError(f"{name}: line {line}: {error}") from None
                if record is not None and not is_error_record(record):
                    yield line, record
    except StfiltersError as error:
        raise StfiltersError(str(error).replace("--encoding", option)) from error
