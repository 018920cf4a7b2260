"""Chunks of input items, and the commonest way to make them: one item a line."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from stfilters.stream.sources import BLOCK_SIZE

MAX_LINE = 64 << 20
MAX_CHUNK = 2048  # Larger chunks are hardly faster, and take more memory.
EXCERPT = 1000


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


def in_chunks(documents: Iterable[bytes]) -> Iterator[Chunk]:
    """For documents that are at hand, not on their way."""
    items: list[bytes] = []
    first, size = 1, 0
    for document in documents:
        items.append(document)
        size += len(document)
        if len(items) == MAX_CHUNK or size >= BLOCK_SIZE:
            yield Chunk(range(first, first + len(items)), items)
            items, first, size = [], first + len(items), 0
    if items:
        yield Chunk(range(first, first + len(items)), items)


def numbered_chunks(found: Sequence[tuple[int, Item]]) -> Iterator[Chunk]:
    """For items that come with their line numbers."""
    for start in range(0, len(found), MAX_CHUNK):
        yield Chunk(*zip(*found[start : start + MAX_CHUNK], strict=True))


def split_lines(blocks: Iterable[bytes]) -> Iterator[Chunk]:
    """The complete lines of each block, without their line feeds."""
    number = 1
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
