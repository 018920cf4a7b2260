"""File formats. A reader turns blocks of bytes into batches of JSON documents, so all that follows knows only JSON."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator

import orjson

from stfilters.errors import BadRecord
from stfilters.stream.documents import decode
from stfilters.stream.lines import Batch, Item, Unreadable, split_lines
from stfilters.stream.options import Options
from stfilters.stream.sources import read_blocks

Reader = Callable[[Iterator[bytes], Options], Iterator[Batch]]


def read_batches(name: str, options: Options) -> Iterator[Batch]:
    """The documents of one file."""
    return _READERS[options.format](read_blocks(name), options)


def _json_lines(blocks: Iterator[bytes], options: Options) -> Iterator[Batch]:
    return split_lines(blocks)


def _plain_text(blocks: Iterator[bytes], options: Options) -> Iterator[Batch]:
    for numbers, lines in split_lines(blocks):
        yield Batch(numbers, [_text_document(line) for line in lines])


def _text_document(line: Item) -> Item:
    if isinstance(line, Unreadable):
        return line
    try:
        text = decode(line.removeprefix(BOM_UTF8).removesuffix(b"\r"))
    except BadRecord as error:
        return Unreadable(str(error), line)
    return orjson.dumps({"text": text}) if text.strip() else b""


_READERS: dict[str, Reader] = {"auto": _json_lines, "jsonl": _json_lines, "text": _plain_text}
