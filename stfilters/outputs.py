"""Every file that is written, be it records, a page, a model or a state: its name, its format and its opening."""

import fcntl
import io
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from stfilters.errors import StfiltersError

STDOUT = Path("-")

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
# The formats that a file with this ending may hold. Any other ending promises nothing.
_ENDINGS = {
    **dict.fromkeys((".jsonl", ".ndjson"), ("jsonl", "state")),
    ".json": ("jsonl", "geojson", "state"),
    ".geojson": ("geojson",),
    ".csv": ("csv-wide", "csv", "csv-spans"),
    ".xlsx": ("xlsx",),
    ".parquet": ("parquet",),
    ".tsv": ("conll", "paths"),
    **dict.fromkeys((".conll", ".bio", ".iob", ".iob2"), ("conll",)),
    **dict.fromkeys((".tml", ".xml"), ("timeml",)),
    **dict.fromkeys((".html", ".htm"), ("html",)),
    ".stf": ("model",),
    **dict.fromkeys((".xls", ".ods", ".feather", ".arrow", ".kml", ".shp", ".gpkg"), ()),
    **dict.fromkeys((".pdf", ".png", ".docx", ".zip", ".tar", ".tgz", ".7z", ".lz4"), ()),
}
_USUAL_ENDING = {form: ending for ending, forms in reversed(_ENDINGS.items()) for form in forms} | {
    "conll": ".conll",
    "geojson": ".geojson",
    "paths": ".paths",
    "state": ".state",
}
_NEVER_COMPRESSED = ("model", "state", "xlsx", "parquet")  # They are opened in place.
_DESCRIPTOR_FOLDERS = ("/dev", "/dev/fd", "/proc/self/fd")
_MOST_LINKS = 40


def format_for(path: Path | None, formats: Sequence[str]) -> str:
    """The first of the `formats` that the file's name allows. A name that promises none of them is refused."""
    if path is None:
        return formats[0]
    packed = compression(path)
    ending = (path.with_suffix("") if packed else path).suffix.lower()
    allowed = [form for form in formats if form in _ENDINGS.get(ending, formats)]
    if not allowed:
        usual = " or ".join(dict.fromkeys(_USUAL_ENDING.get(form, ".txt") for form in formats))
        raise StfiltersError(f"{path}: this output cannot be written as {ending}; end the name in {usual}")
    if packed and allowed[0] in _NEVER_COMPRESSED:
        raise StfiltersError(f"{path}: such a file cannot be compressed; leave out {path.suffix}")
    return allowed[0]


def check_outputs(outputs: Iterable[tuple[str, Path]], inputs: Iterable[Path]) -> None:
    """Refuse, before any work, an output that is an input, is another output, or cannot be made.

    Each output comes with the option that names it. `-` is standard output there, and standard input among the inputs.
    """
    read = {_identity(path, 0) for path in inputs if path == STDOUT or path.exists()}
    written: dict[object, tuple[str, Path]] = {}
    for option, path in outputs:
        if (identity := _identity(path, 1)) is None:
            continue
        if identity in read:
            raise StfiltersError(f"{describe(path)} is also an input, which would be lost; write to another file")
        other, other_path = written.setdefault(identity, (option, path))
        if other != option and not (is_stream(path) and is_stream(other_path)):
            raise StfiltersError(f"{other} and {option} are the same file, {path}; give each its own")
        if not is_stream(path) and not os.access(folder := _target(path).parent, os.W_OK | os.X_OK):
            cause = "Permission denied" if folder.is_dir() else "No such file or directory"
            raise StfiltersError(f"cannot write {path}: {cause}")


def is_stream(path: Path) -> bool:
    """Standard output, a device, a named pipe, or a name for a file that is open already: what is never replaced."""
    if path == STDOUT or (path.exists() and not path.is_file()):
        return True
    for _ in range(_MOST_LINKS):
        if str(path.parent) in _DESCRIPTOR_FOLDERS or not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return str(path.parent) in _DESCRIPTOR_FOLDERS


@contextmanager
def open_output(path: Path, packed: bool = True, in_place: bool = False) -> Iterator[BinaryIO]:
    """A file to write, compressed if its name says so and it may be `packed`.

    A stream is written into. Any other file, or the one that a link leads to, appears only once it is complete,
    unless it is written `in_place`.
    """
    try:
        with ExitStack() as stack:
            if is_stream(path):
                file = stack.enter_context(_open_stream(path))
            else:
                file = stack.enter_context(path.open("wb") if in_place else _replacing(_target(path)))
            if packed and (form := compression(path)):
                from xopen import xopen

                file = stack.enter_context(xopen(file, "wb", threads=0, format=form))
            yield file
    except OSError as error:
        raise StfiltersError(f"cannot write {describe(path)}: {error.strerror}") from error


def _open_stream(path: Path) -> BinaryIO:
    if path != STDOUT:
        return io.BufferedWriter(io.FileIO(path, "a"))
    if sys.stdout is None:
        raise StfiltersError("cannot write to standard output: it is closed")
    return io.BufferedWriter(io.FileIO(sys.stdout.fileno(), "w", closefd=False))


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _target(path: Path) -> Path:
    """Where the links lead, whether or not a file is there yet."""
    if (target := Path(os.path.realpath(path))).is_symlink():
        raise StfiltersError(f"cannot write {path}: its links go round in a circle")
    return target


def _identity(path: Path, descriptor: int) -> object:
    """What is equal for all names of one plain file. None for anything else, which keeps nothing that could be lost."""
    try:
        status = os.fstat(descriptor) if path == STDOUT else path.stat()
    except OSError:
        return None if path == STDOUT else _target(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def compression(path: Path) -> str | None:
    return path.suffix[1:].lower() if path.suffix.lower() in _COMPRESSED else None


def describe(path: Path) -> str:
    return "standard output" if path == STDOUT else str(path)


@contextmanager
def locked(path: Path, warn: Callable[[str], None]) -> Iterator[None]:
    """Runs that carry this file forward take turns. The lock is on a file beside it."""
    with ExitStack() as stack:
        try:
            target = path.resolve()
            lock = stack.enter_context(target.with_name(f".{target.name}.lock").open("ab"))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                warn(f"another run is using {path}; waiting for it to end")
                fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError as error:
            raise StfiltersError(f"cannot lock {path}: {error.strerror}; name a file in a writable folder") from error
        yield
