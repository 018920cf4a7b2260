"""How far each input has been read, and reading on from there.

A file is known by the items that it starts with, so it is recognised under another name, as a copy, or compressed.
To spare reading those again, a file that has not changed is passed over, and a large one of lines that has grown is
entered at the last item that was read.
"""

import fnmatch
import os
import stat
import time
from collections import defaultdict, deque
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import orjson

from stfilters.errors import StfiltersError
from stfilters.stream.console import Warn
from stfilters.stream.options import Options
from stfilters.stream.platforms import telegram
from stfilters.stream.readers import Text, split_documents
from stfilters.stream.sources import MAX_LINE, Chunk, Item, Unreadable, is_compressed, read_blocks, read_plain
from stfilters.stream.tables import Header

# A file that has not changed for so many seconds is taken as finished, whatever it ends in. Set by judgement: a
# collector that writes through a buffer can leave half a line for hours.
_SETTLED = 24 * 3600
# Up to so many bytes, all that was read is compared again. It takes less time than a start, and shows any edit.
_COMPARED = 4 << 20


class Bookmark(NamedTuple):
    """Resume files hold these fields, so they belong to that format."""

    number: int  # A bookmark takes the place of an earlier one with its number.
    name: str  # the absolute path by which the user gave the file
    inode: int
    first: int  # the checksum of the first item
    items: int = 0  # how many have been read
    checksum: int = 0  # of all those
    last: int = 0  # the checksum of the last of them
    line: int = 0  # on which that starts
    offset: int | None = None  # of that line, if the file can be entered there
    size: int = 0
    changed: int = 0  # the file's time of change, in nanoseconds
    is_at_end: bool = False  # of the file as it was at that size and time
    is_settled: bool = False


class _Unfinished(Exception):
    """Ends the blocks of a file that may still grow. The readers then leave out what is only begun."""


def _checksum(items: Iterable[Item], before: int = 0) -> int:
    contents = [item.content if isinstance(item, Unreadable) else item for item in items]
    return crc32(b"\n".join([*contents, b""]).replace(b"\r", b""), before)


class _Source:
    """One open file, which can be read several times over, whatever becomes of its name."""

    def __init__(self, name: str, descriptor: int, options: Options, header: Header | None, warn: Warn) -> None:
        self.name, self.status = name, os.fstat(descriptor)
        self.is_settled = _is_settled(self.status)
        self.ends_half_written = False  # known once its end has been reached
        self.may_be_whole = False  # though it ends so: a table or a text cannot show that its last line is complete
        self._descriptor, self._options, self._header, self._warn = descriptor, options, header, warn
        self._blocks: deque[tuple[int, int, bytes]] = deque()  # the latest, with the line and offset of their starts

    def chunks(self, start: Bookmark | None = None, is_quiet: bool = False) -> Generator[Chunk, None, None]:
        """Its whole items, from the beginning or from the last that the bookmark has."""
        self._blocks.clear()
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        blocks = read_blocks(self.name, self._descriptor)
        warn = (lambda message: None) if is_quiet else self._warn
        try:
            chunks = split_documents(
                blocks, self.name, self._options, self._header, self.name, warn, lambda text: self._entered(text, start)
            )
            yield from (chunk for chunk in chunks if chunk.items)
        except _Unfinished:
            pass
        except StfiltersError as error:
            if self.is_settled or not isinstance(error.__cause__, EOFError):
                raise
            self.ends_half_written, self.may_be_whole = True, False  # An archive that is still being written.

    @cached_property
    def first(self) -> int | None:
        """The checksum of its first item, if it has a whole one."""
        with closing(self.chunks(is_quiet=True)) as chunks:
            return next((_checksum(chunk.items[:1]) for chunk in chunks), None)

    def offset_of(self, line: int) -> int | None:
        """For the lines of the chunks as they come."""
        blocks = self._blocks
        while len(blocks) > 1 and blocks[1][0] < line:
            blocks.popleft()
        if not blocks:
            return None
        first_line, offset, block = blocks[0]
        return offset + len(block) - len(block.split(b"\n", line - first_line)[-1])

    def _entered(self, text: Text, start: Bookmark | None) -> Text:
        self.may_be_whole = text.form not in ("json", "jsonl")
        is_unknown = text.form == "jsonl" and text.head and b"{" not in text.head and text.head.count(b"\n") < 2
        if not self.is_settled and (is_unknown or (b"\n" not in text.head and text.form not in ("json", "jsonl"))):
            self.ends_half_written = True  # It may be half a header, or the title above one.
            raise _Unfinished
        own_start = os.pread(self._descriptor, max(len(text.head), 8), 0)
        is_plain = own_start.startswith(text.head) and not (self._options.encoding or is_compressed(own_start))
        if is_plain and text.form != "json":
            line, offset = (start.line, start.offset or 0) if start else (1, 0)
            blocks = self._noted(read_plain(self._descriptor, offset), line, offset)
            text = text._replace(blocks=blocks, first_line=line)
        return text if self.is_settled else text._replace(blocks=self._open_ended(text))

    def _noted(self, blocks: Iterator[bytes], line: int, offset: int) -> Iterator[bytes]:
        for block in blocks:
            self._blocks.append((line, offset, block))
            yield block
            line, offset = line + block.count(b"\n"), offset + len(block)

    def _open_ended(self, text: Text) -> Iterator[bytes]:
        last_line, end = bytearray(), b""
        for block in text.blocks:
            yield block
            _, line_break, rest = block.rpartition(b"\n")
            if line_break:
                last_line.clear()
            last_line += rest if len(last_line) <= MAX_LINE else b""
            end = (end + block[-16:])[-16:]
        if text.form == "json" and telegram.is_export(text.head) and end.rstrip().endswith(b"\n}"):
            return  # Its reader looks ahead, and must find the end.
        if text.form == "jsonl" and _is_whole_object(last_line):
            yield b"\n"  # Nothing more can belong to it.
        else:
            self.ends_half_written = bool(last_line) and not (text.form == "json" and end.endswith((b"]", b"}")))
        raise _Unfinished


def _is_settled(status: os.stat_result) -> bool:
    return time.time() - status.st_mtime > _SETTLED


def _is_whole_object(line: bytearray) -> bool:
    try:
        return type(orjson.loads(line.removeprefix(b"\xef\xbb\xbf"))) is dict
    except orjson.JSONDecodeError:
        return False


Unread = Iterator[tuple[str, Chunk, Bookmark]]


class Bookmarks:
    """All that a job has read. `ours` are the files that it writes."""

    def __init__(self, marks: Iterable[Bookmark], ours: Collection[Path], warn: Warn) -> None:
        self._marks: dict[int, Bookmark] = {}
        self._numbers: dict[object, set[int]] = defaultdict(set)  # by name, inode and first item
        self._ours = {str(path.resolve()) for path in ours}
        self._warn = warn
        self._listing = cache(_listing)
        for mark in marks:
            self._keep(mark)

    def unread(self, names: Iterable[str], options: Options, header: Header | None) -> Unread:
        """Each new chunk with its file's name, and the bookmark that holds once it is done. A file's last is empty."""

        @contextmanager
        def opened(name: str) -> Iterator[_Source]:
            try:
                descriptor = os.open(name, os.O_RDONLY)
            except OSError as error:
                raise StfiltersError(f"cannot read {name}: {error.strerror}") from error
            try:
                yield _Source(name, descriptor, options, header, self._warn)
            finally:
                os.close(descriptor)

        def rest_of_rotated(path: str, source: _Source | None) -> Unread:
            for earlier in self._rotated(path, source):
                with opened(earlier) as other:
                    if self._starts_like_one_read(other, path):
                        yield from self._read_on(other, path, may_be_new=False)

        is_first_run = not self._marks
        for name in names:
            path = str(Path(name).absolute())
            if self._is_spent_pattern(path):
                continue
            if self._with("name", path) and not Path(name).exists():  # It was rotated, and the next is yet to come.
                yield from rest_of_rotated(path, None)
                continue
            with opened(name) as source:
                yield from rest_of_rotated(path, source)
                if not self._is_read(source.status):
                    yield from self._read_on(source, path, may_be_new=True)
                # In later runs, it would be mailed whenever a collector's buffer ends within a line.
                if is_first_run and source.ends_half_written and source.may_be_whole:
                    self._warn(f"{name} does not end in a line break, so its last line waits for one, or for a day")

    def _is_spent_pattern(self, path: str) -> bool:
        """A shell passes on `dumps/*` as it is if no file fits. That is no slip if the folder is empty, or some did."""
        folder, pattern = os.path.split(path)
        if not any(sign in pattern for sign in "*?["):
            return False
        try:
            names = [file.name for file in Path(folder).iterdir() if not file.name.startswith(".")]
        except OSError:
            return False
        if Path(path).exists() or fnmatch.filter(names, pattern):  # It is a file's name, or the user has quoted it.
            return False
        return not names or any(fnmatch.fnmatch(mark.name, path) for mark in self._marks.values())

    def _keep(self, mark: Bookmark) -> Bookmark:
        self._marks[mark.number] = mark
        for field in ("name", "inode", "first"):
            self._numbers[field, getattr(mark, field)].add(mark.number)
        return mark

    def _with(self, field: str, value: object) -> list[Bookmark]:
        marks = (self._marks[number] for number in sorted(self._numbers.get((field, value), ())))
        return [mark for mark in marks if getattr(mark, field) == value]

    def _is_read(self, status: os.stat_result) -> bool:
        now = status.st_size, status.st_mtime_ns, True, _is_settled(status)
        marks = self._with("inode", status.st_ino)
        return any((mark.size, mark.changed, mark.is_at_end, mark.is_settled) == now for mark in marks)

    def _rotated(self, path: str, source: _Source | None) -> list[str]:
        """The files beside this one that may once have had its name, and have changed since. The oldest is first."""
        if not (marks := self._with("name", path)):
            return []
        own = source.status.st_ino if source else None
        others = {mark.inode for mark in marks} - {own}
        latest = max((mark for mark in marks if mark.inode == own), default=marks[-1])
        has_moved_on = not source or (not self._is_read(source.status) and source.first != latest.first)
        if not (has_moved_on or others):
            return []
        stem = Path(path).name.partition(".")[0]
        return [
            name
            for name, status in self._listing(Path(path).resolve().parent)
            if status.st_ino in others
            or (has_moved_on and status.st_mtime_ns >= latest.changed and Path(name).name.startswith(stem))
            if status.st_ino != own and name not in self._ours and not self._is_read(status)
        ]

    def _starts_like_one_read(self, source: _Source, path: str) -> bool:
        with suppress(StfiltersError):  # It may be any file at all.
            return any(mark.name == path for mark in self._with("first", source.first))
        return False

    def _read_on(self, source: _Source, path: str, may_be_new: bool) -> Unread:
        if (first := source.first) is None:
            return
        status = source.status
        alike = sorted(self._with("first", first), key=lambda mark: (-mark.items, mark.inode != status.st_ino))
        mark = Bookmark(len(self._marks), path, status.st_ino, first)
        for known in alike:
            if (chunks := _entered_at(source, known) or _read_past(source, known)) is not None:
                is_same_file = known.inode == status.st_ino or (may_be_new and known.name == path)
                mark = known._replace(number=(known if is_same_file else mark).number, name=path, inode=status.st_ino)
                break
            if source.ends_half_written:  # It is shorter so far, as a copy is that is still being made.
                return
        else:
            if not may_be_new:
                return
            if alike:
                cause = "starts like a file that was read before, but is shorter or differs"
                self._warn(f"{source.name} {cause}, so it is read from its start; some posts may come twice")
            chunks = source.chunks()
        mark = mark._replace(size=status.st_size, changed=status.st_mtime_ns, is_at_end=False, is_settled=False)
        for chunk in chunks:
            line = chunk.numbers[-1]
            mark = mark._replace(
                items=mark.items + len(chunk.items),
                checksum=_checksum(chunk.items, mark.checksum),
                last=_checksum(chunk.items[-1:]),
                line=line,
                offset=source.offset_of(line),
            )
            yield source.name, chunk, self._keep(mark)
        yield source.name, Chunk([], []), self._keep(mark._replace(is_at_end=True, is_settled=source.is_settled))


def _listing(folder: Path) -> list[tuple[str, os.stat_result]]:
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if stat.S_ISREG((status := entry.stat(follow_symlinks=False)).st_mode) and os.access(entry, os.R_OK):
                    found.append((entry.path, status))
    return sorted(found, key=lambda one: one[1].st_mtime_ns)


def _entered_at(source: _Source, mark: Bookmark) -> Iterator[Chunk] | None:
    """What follows the bookmark, if this is its own file, is large, and its last item is still in its place."""
    status = source.status
    is_rewritten = status.st_size < mark.size or (status.st_size == mark.size and status.st_mtime_ns != mark.changed)
    if mark.inode != status.st_ino or (mark.offset or 0) <= _COMPARED or is_rewritten:
        return None
    for chunk in (chunks := source.chunks(mark)):
        is_there = (chunk.numbers[0], _checksum(chunk.items[:1])) == (mark.line, mark.last)
        return _after(1, chunk, chunks) if is_there else None
    return None


def _read_past(source: _Source, mark: Bookmark) -> Iterator[Chunk] | None:
    """What follows the bookmark, if the file starts with all the items that it has."""
    left, checksum = mark.items, 0
    for chunk in (chunks := source.chunks()):
        checksum = _checksum(chunk.items[:left], checksum)
        source.offset_of(chunk.numbers[0])  # The blocks before it can go.
        if left <= len(chunk.items):
            source.ends_half_written = False
            return _after(left, chunk, chunks) if checksum == mark.checksum else None
        left -= len(chunk.items)
    return None


def _after(count: int, chunk: Chunk, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    rest = Chunk(chunk.numbers[count:], chunk.items[count:])
    return chain([rest] if rest.items else [], chunks)
