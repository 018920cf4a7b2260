"""Standard error: messages, and a progress bar for a person who is watching."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

Task = TypeVar("Task")
Warn = Callable[[str], None]


def say(command: str, message: str) -> None:
    """One line, with no character that a terminal would obey. A closed standard error stops nothing."""
    line = "".join(char if char.isprintable() else repr(char)[1:-1] for char in f"{command}: {message}")
    with suppress(OSError, AttributeError):
        sys.stderr.write(line + "\n")
        sys.stderr.flush()


class Console:
    def __init__(self, command: str, quiet: bool) -> None:
        self._command = command
        self._quiet = quiet
        self._watched = not quiet and sys.stderr is not None and sys.stderr.isatty()
        self._bar: Any = None

    def warn(self, message: str) -> None:
        if self._quiet:
            return
        if self._bar is not None:
            self._bar.clear()
        say(self._command, message)

    def advance(self, posts: int) -> None:
        if not self._watched:
            return
        if self._bar is None:
            self._bar = _bar(desc=self._command, unit=" posts", unit_scale=True)
        self._bar.update(posts)

    def progress(self, steps: Iterable[Task], name: str, total: int | None = None) -> Iterable[Task]:
        """`steps`, with a bar of their own."""
        return _bar(iterable=steps, desc=name, total=total) if self._watched else steps

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def _bar(**settings: Any) -> Any:
    from tqdm import tqdm

    # The size is given because tqdm draws nothing on a terminal that reports none.
    return tqdm(leave=False, delay=0.5, ncols=79, nrows=24, **settings)
