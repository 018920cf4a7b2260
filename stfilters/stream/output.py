"""Standard output, or a file that appears only when it is complete."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import orjson

from stfilters.errors import StfiltersError
from stfilters.records import Record
from stfilters.stream.sources import enlarge_pipe

Write = Callable[[bytes | bytearray], None]

_GATHERED = 1 << 16


class ReaderGone(Exception):
    """Whoever read the output has seen enough, as `head` does."""


@contextmanager
def open_output(path: Path | None) -> Iterator[Write]:
    """A function that writes whole lines, unbuffered."""
    if path is None or str(path) == "-":
        if sys.stdout is None:
            raise StfiltersError("cannot write to standard output: it is closed")
        with io.FileIO(sys.stdout.fileno(), "w", closefd=False) as stdout:
            enlarge_pipe(stdout)
            yield partial(_write, stdout, "standard output")
    elif path.exists() and not path.is_file():  # A device or a named pipe must not be replaced.
        with path.open("wb", buffering=0) as device:
            yield partial(_write, device, str(path))
    else:
        from stfilters.archive import atomic

        with atomic(path.resolve()) as file:
            yield partial(_write, file, str(path))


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


def _write(file: IO[bytes], name: str, lines: bytes | bytearray) -> None:
    rest = memoryview(lines)
    try:
        while rest:
            rest = rest[file.write(rest) :]
    except (BrokenPipeError, ConnectionResetError):
        raise ReaderGone from None
    except OSError as error:
        raise StfiltersError(f"cannot write to {name}: {error.strerror}") from error
