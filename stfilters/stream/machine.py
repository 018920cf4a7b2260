"""How many workers to start when the user has not said: by the size of the input, and by what the machine allows."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from stfilters.stream.sources import STDIN, is_compressed

LARGE_INPUT = 4 << 20  # bytes
_PACKED_TO = 4  # Text is compressed to a quarter, or less.
MOST_WORKERS = 8  # One process reads and writes for them all.
PROCESS_MEMORY = 400_000_000  # bytes, at most
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def default_jobs(names: Sequence[str]) -> int:
    """One for each usable core, if these inputs are large files. With their parent, they fit in half of the memory."""
    if _size(names) < LARGE_INPUT:
        return 1
    return max(1, min(usable_cores(), usable_memory() // 2 // PROCESS_MEMORY - 1, MOST_WORKERS))


def _size(names: Sequence[str]) -> int:
    """Roughly, once uncompressed. A pipe has none: in a pipe of filters, each already has a process of its own."""
    size = 0
    for name in names:
        source = 0 if name == STDIN else name
        with suppress(OSError):  # Reading it will give the message.
            if stat.S_ISREG((facts := os.stat(source)).st_mode):  # noqa: PTH116
                with open(source, "rb", closefd=name != STDIN) as file:
                    size += facts.st_size * (_PACKED_TO if is_compressed(os.pread(file.fileno(), 6, 0)) else 1)
    return size


def usable_cores() -> int:
    """Those that this process may run on, or the whole cores of its container's quota."""
    cores = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    quotas = (*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"))
    return min(cores + [max(quota // period, 1) for quota, period in quotas])


def usable_memory() -> int:
    """The machine's, or its container's limit, in bytes."""
    limits = (*_limits("", "memory.max"), *_limits("", "memory.high"), *_limits("memory", "memory.limit_in_bytes"))
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *(limit for (limit,) in limits)])


def _limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files of our control group, and of each above it. In version 2, the `controller` is ""."""
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                for folder in (_CGROUPS / controller / group for group in (own, *own.parents)):
                    with suppress(OSError):
                        words = " ".join((folder / name).read_text() for name in names).split()
                        if words and all(map(str.isdecimal, words)):  # No limit is "max" or -1.
                            yield list(map(int, words))
