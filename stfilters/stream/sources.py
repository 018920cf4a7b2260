"""Files and standard input, as blocks of whatever bytes have arrived."""

import io
import select
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import IO, cast

from stfilters.errors import StfiltersError

STDIN = "-"
BLOCK_SIZE = 1 << 20


def read_blocks(name: str) -> Iterator[bytes]:
    """The uncompressed content. A block grows while more is at hand, and is never held back to wait for more."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(_open(name))
            content = stack.enter_context(_uncompressed(file))
        except OSError as error:
            raise StfiltersError(f"cannot read {describe(name)}: {error.strerror or error}") from error
        block = bytearray()
        try:
            while piece := content.read1(BLOCK_SIZE):
                block += piece
                if len(block) >= BLOCK_SIZE or not _has_more(file):
                    yield bytes(block)
                    block.clear()
        except Exception as error:  # Each decompressor has exception types of its own.
            yield bytes(block)
            raise StfiltersError(f"{describe(name)} is cut off or damaged ({error}); fetch it again") from error
        if block:
            yield bytes(block)


def describe(name: str) -> str:
    return "standard input" if name == STDIN else name


def enlarge_pipe(file: IO[bytes]) -> None:
    """A batch is at most what the pipe holds, and the usual 64 KiB is only some 60 annotated tweets."""
    with suppress(ImportError, AttributeError, OSError):  # Only Linux allows it, and only for pipes.
        import fcntl

        fcntl.fcntl(file.fileno(), fcntl.F_SETPIPE_SZ, BLOCK_SIZE)


def _open(name: str) -> io.BufferedReader:
    if name != STDIN:
        return io.BufferedReader(io.FileIO(name))
    if sys.stdin is None:
        raise OSError("it is closed")
    # With a buffer of our own, a thread that still waits for input at exit holds no lock that Python needs.
    file: io.BufferedReader = io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    enlarge_pipe(file)
    return file


def _uncompressed(file: io.BufferedReader) -> io.BufferedReader:
    if file.peek(1).startswith(b"{"):  # The usual case is spared the import.
        return file
    from xopen import xopen

    return cast(io.BufferedReader, xopen(file, "rb", threads=0))


def _has_more(file: IO[bytes]) -> bool:
    try:
        return bool(select.select([file], [], [], 0)[0])
    except (OSError, ValueError):  # Windows can only ask this of sockets.
        return False
