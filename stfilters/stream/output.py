"""Lines of output. A stream gets each at once, and never ends in half a line."""

import io
import os
import select
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import cast

import orjson

from stfilters import outputs
from stfilters.errors import StfiltersError
from stfilters.records import Record
from stfilters.stream.signals import Stopped
from stfilters.stream.sources import PIPE_SIZE, prepare_stream

Write = Callable[[bytes | bytearray], object]

_GATHERED = 1 << 16
_SECONDS_TO_FINISH_A_LINE = 2


class ReaderGone(Exception):
    """Whoever read the output has seen enough, as `head` does."""


@contextmanager
def line_writer(path: Path | None, in_place: bool = False) -> Iterator[Write]:
    """A function that writes whole lines to the file, or else to standard output."""
    path = path or outputs.STDOUT
    with outputs.open_output(path, in_place=in_place) as file:
        if not (in_place or outputs.is_stream(path)) or outputs.compression(path):
            yield file.write
            return
        stream = cast(io.FileIO, cast(io.BufferedWriter, file).raw)
        prepare_stream(stream)
        yield partial(_write, stream, outputs.describe(path))


def write_lines(lines: Iterable[Record | str], path: Path | None = None) -> None:
    """Write records as JSON lines, and strings as they are."""
    with line_writer(path) as write:
        for chunk in encode_lines(lines):
            write(chunk)


def encode_lines(lines: Iterable[Record | str]) -> Iterator[bytes]:
    chunk = bytearray()
    for line in lines:
        chunk += line.encode() if isinstance(line, str) else orjson.dumps(line)
        chunk += b"\n"
        if len(chunk) >= _GATHERED:
            yield bytes(chunk)
            chunk.clear()
    if chunk:
        yield bytes(chunk)


def _write(file: io.FileIO, name: str, lines: bytes | bytearray) -> None:
    counts: list[int] = []
    try:
        while (written := sum(counts)) < len(lines):
            # A signal's handler could run between a call and the assignment of its result. `extend` stores it first.
            counts.extend(map(file.write, [memoryview(lines)[written:]]))
    except Stopped:
        _finish_line(file, lines, sum(counts))
        raise
    except (BrokenPipeError, ConnectionResetError):
        raise ReaderGone from None
    except OSError as error:
        _withdraw_line(file, lines, sum(counts))
        raise StfiltersError(f"cannot write to {name}: {error.strerror}") from error


def _finish_line(file: io.FileIO, lines: bytes | bytearray, written: int) -> None:
    """The pipe was full. A larger one takes the rest of the line even if nobody is reading."""
    rest = lines[written : lines.find(b"\n", written - 1) + 1] if written else b""
    prepare_stream(file, 2 * PIPE_SIZE)
    with suppress(OSError):
        while rest and select.select([], [file], [], _SECONDS_TO_FINISH_A_LINE)[1]:
            rest = rest[file.write(rest[: select.PIPE_BUF]) :]


def _withdraw_line(file: io.FileIO, lines: bytes | bytearray, written: int) -> None:
    """The disk is full, so cut the file back to the end of its last whole line."""
    with suppress(OSError):
        if (end := file.tell()) == os.fstat(file.fileno()).st_size:
            file.truncate(file.seek(end - (written - lines.rfind(b"\n", 0, written) - 1)))
