"""Standard output, which never ends in half a line, or a file that appears only when it is complete."""

import io
import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import orjson

from stfilters.atomic import atomic
from stfilters.errors import StfiltersError
from stfilters.records import Record
from stfilters.stream.signals import Stopped
from stfilters.stream.sources import PIPE_SIZE, prepare_stream

Write = Callable[[bytes | bytearray], object]

_GATHERED = 1 << 16
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_SECONDS_TO_FINISH_A_LINE = 2


class ReaderGone(Exception):
    """Whoever read the output has seen enough, as `head` does."""


@contextmanager
def open_output(path: Path | None) -> Iterator[Write]:
    """A function that writes whole lines. A file is compressed if its name says so."""
    with ExitStack() as stack:
        if path is None or str(path) == "-":
            if sys.stdout is None:
                raise StfiltersError("cannot write to standard output: it is closed")
            stdout = stack.enter_context(io.FileIO(sys.stdout.fileno(), "w", closefd=False))
            prepare_stream(stdout)
            yield partial(_write, stdout, "standard output")
        elif _is_special(path):
            yield partial(_write, stack.enter_context(io.FileIO(path, "a")), str(path))
        else:
            file = stack.enter_context(atomic(path.resolve()))
            if path.suffix in _COMPRESSED:
                from xopen import xopen

                file = stack.enter_context(xopen(file, "wb", threads=0, format=path.suffix[1:]))
            yield file.write


def write_lines(lines: Iterable[Record | str], path: Path | None = None) -> None:
    """Write records as JSON lines, and strings as they are."""
    with open_output(path) as write:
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


def _is_special(path: Path) -> bool:
    """A device, a named pipe, or a name for a file that is open already. None of these may be replaced."""
    return (path.exists() and not path.is_file()) or str(path.parent) in ("/dev", "/dev/fd", "/proc/self/fd")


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
