"""Files and standard input, as blocks of whatever bytes have arrived."""

import fcntl
import io
import os
import select
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import IO, cast

from stfilters.errors import StfiltersError

STDIN = "-"
BLOCK_SIZE = 2 << 20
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


def read_blocks(name: str) -> Iterator[bytes]:
    """The uncompressed content. A block grows while more is at hand."""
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
                patience = _REFILL_SECONDS if len(piece) >= PIPE_SIZE // 2 else 0
                if len(block) >= BLOCK_SIZE or not _has_more(file, patience):
                    yield bytes(block)
                    block.clear()
        except Exception as error:  # Each decompressor has exception types of its own.
            yield bytes(block)
            raise StfiltersError(f"{describe(name)} is cut off or damaged ({error}); fetch it again") from error
        if block:
            yield bytes(block)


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
            cure = "set TMPDIR to a folder with room for it"
            raise StfiltersError(f"cannot keep a copy of {name}: {error.strerror or error}; {cure}") from error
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


def _open(name: str) -> io.BufferedReader:
    if name != STDIN:
        return io.BufferedReader(io.FileIO(name))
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
