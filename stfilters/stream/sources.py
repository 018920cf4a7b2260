"""The input before it is parsed: files and standard input as blocks of bytes, and blocks as chunks of items.

An item is what will give one JSON document, most often a line. A block, and so a chunk, is whatever has arrived.
"""

import fcntl
import io
import os
import select
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import IO, NamedTuple, cast

from stfilters.errors import StfiltersError, no_room

STDIN = "-"
_BLOCK_SIZE = 2 << 20
# A chunk is at most what the pipe holds, and the usual 64 KiB is some 60 annotated tweets. Linux allows twice this.
PIPE_SIZE = 1 << 19
# A writer that had filled the pipe needs a moment to fill it again. One that sends a post at a time is not waited for.
_REFILL_SECONDS = 0.005

_DECOMPRESSORS = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bz2",
    b"\xfd7zXZ": "lzma",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}

MAX_LINE = 64 << 20
MAX_CHUNK = 2048  # Larger chunks are hardly faster, and take more memory.
EXCERPT = 1000  # The bytes that an error record shows of what is too long.


def read_blocks(name: str, descriptor: int | None = None) -> Iterator[bytes]:
    """The uncompressed content, from the `descriptor` if the file is open. A block grows while more is at hand."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(_open(name, descriptor))
            content = stack.enter_context(_uncompressed(file))
        except OSError as error:
            raise StfiltersError(f"cannot read {describe(name)}: {error.strerror or error}") from error
        block = bytearray()
        try:
            while piece := content.read1(_BLOCK_SIZE):
                block += piece
                patience = _REFILL_SECONDS if len(piece) >= PIPE_SIZE // 2 else 0
                if len(block) >= _BLOCK_SIZE or not _has_more(file, patience):
                    yield bytes(block)
                    block.clear()
        except Exception as error:  # Each decompressor has exception types of its own.
            yield bytes(block)
            raise StfiltersError(f"{describe(name)} is cut off or damaged ({error}); fetch it again") from error
        if block:
            yield bytes(block)


def read_plain(descriptor: int, offset: int) -> Iterator[bytes]:
    """The bytes of an open file as they are, from this offset."""
    while block := os.pread(descriptor, _BLOCK_SIZE, offset):
        yield block
        offset += len(block)


def is_compressed(start: bytes) -> bool:
    return start.startswith(tuple(_DECOMPRESSORS))


@contextmanager
def seekable(path: str | None, start: bytes, blocks: Iterator[bytes], name: str) -> Iterator[IO[bytes]]:
    """For a format with its index at the end: the file itself, or a copy of what is piped in or compressed."""
    if path is not None and path != STDIN and Path(path).is_file():
        with Path(path).open("rb") as file:
            if file.read(len(start)) == start:
                file.seek(0)
                yield file
                return
    from tempfile import TemporaryFile

    with ExitStack() as stack:
        try:
            copy = stack.enter_context(TemporaryFile())
            copy.write(start)
            copy.writelines(blocks)
            copy.seek(0)
        except OSError as error:
            raise no_room(f"a copy of {name}", error.strerror or error) from error
        yield copy


def describe(name: str) -> str:
    return "standard input" if name == STDIN else name


def prepare_stream(file: io.IOBase, pipe_size: int = PIPE_SIZE) -> None:
    """Make a standard stream wait when it is empty or full, whatever the parent left it as, and enlarge its pipe."""
    with suppress(AttributeError, OSError):
        os.set_blocking(file.fileno(), True)
        # Only Linux has what follows, and only for pipes.
        if fcntl.fcntl(file.fileno(), fcntl.F_GETPIPE_SZ) < pipe_size:
            fcntl.fcntl(file.fileno(), fcntl.F_SETPIPE_SZ, pipe_size)


def _open(name: str, descriptor: int | None) -> io.BufferedReader:
    if name != STDIN:
        return io.BufferedReader(io.FileIO(name) if descriptor is None else io.FileIO(descriptor, closefd=False))
    if sys.stdin is None:
        raise OSError("it is closed")
    # With a buffer of our own, a thread that still waits for input at exit holds no lock that Python needs.
    file: io.BufferedReader = io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    prepare_stream(file)
    return file


def _uncompressed(file: io.BufferedReader) -> io.BufferedIOBase:
    """Python's own decompressors, since xopen's faster ones drop what they hold when an archive is cut off."""
    start = file.peek(6)
    for magic, module in _DECOMPRESSORS.items():
        if start.startswith(magic):
            library = import_module(module)
            # Large public dumps are made with `zstd --long=31`.
            settings = {"options": {library.DecompressionParameter.window_log_max: 31}} if "zstd" in module else {}
            return cast(io.BufferedIOBase, library.open(file, **settings))
    return file


def _has_more(file: IO[bytes], seconds: float) -> bool:
    return bool(select.select([file], [], [], seconds)[0])


class Unreadable(NamedTuple):
    """Stands in for an item that could not even be cut out of the input."""

    reason: str
    content: bytes


Item = bytes | Unreadable


class Chunk(NamedTuple):
    """Items, and the number of the line on which each starts."""

    numbers: Sequence[int]
    items: Sequence[Item]


def too_long(start: bytes) -> Unreadable:
    return Unreadable(f"longer than the limit of {MAX_LINE >> 20} MiB; split it", start[:EXCERPT])


def in_chunks(documents: Iterable[Item]) -> Iterator[Chunk]:
    """For documents that are at hand, not on their way."""
    items: list[Item] = []
    first, size = 1, 0
    for document in documents:
        items.append(document)
        size += len(document.content if isinstance(document, Unreadable) else document)
        if len(items) == MAX_CHUNK or size >= _BLOCK_SIZE:
            yield Chunk(range(first, first + len(items)), items)
            items, first, size = [], first + len(items), 0
    if items:
        yield Chunk(range(first, first + len(items)), items)


def numbered_chunks(found: Sequence[tuple[int, Item]]) -> Iterator[Chunk]:
    """For items that come with their line numbers."""
    for start in range(0, len(found), MAX_CHUNK):
        yield Chunk(*zip(*found[start : start + MAX_CHUNK], strict=True))


def split_lines(blocks: Iterable[bytes], number: int = 1) -> Iterator[Chunk]:
    """The complete lines of each block, without their line feeds. The first has this `number`."""
    for lines in _complete_lines(blocks):
        for start in range(0, len(lines), MAX_CHUNK):
            items = lines[start : start + MAX_CHUNK]
            yield Chunk(range(number, number + len(items)), items)
            number += len(items)


def _complete_lines(blocks: Iterable[bytes]) -> Iterator[list[Item]]:
    unfinished = bytearray()
    for block in blocks:
        first, *lines = block.split(b"\n")
        if len(unfinished) <= MAX_LINE:
            unfinished += first
        if lines:
            finished, unfinished = _item(unfinished), bytearray(lines.pop())
            yield [finished, *lines]
    if unfinished:
        yield [_item(unfinished)]


def _item(line: bytearray) -> Item:
    return too_long(bytes(line[:EXCERPT])) if len(line) > MAX_LINE else bytes(line)
