"""SIGINT, SIGTERM and SIGHUP as an exception, so that a run tidies up before it ends."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NoReturn

STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

_SECONDS_TO_TIDY_UP = 30


class Stopped(BaseException):
    """Not an `Exception`, so that nothing takes it for the fault of a record."""

    def __init__(self, number: int) -> None:
        super().__init__(f"stopped by {signal.Signals(number).name}; the output is incomplete")
        self.number = number


def raise_on_signals() -> None:
    for number in STOPPING:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _stop)


@contextmanager
def postponed() -> Iterator[None]:
    """A signal that comes during the block takes effect at its end."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOPPING)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def end_by(stopped: Stopped) -> None:
    """Die of the signal itself. A shell that saw a mere exit status would go on with its loop."""
    signal.signal(stopped.number, signal.SIG_DFL)
    signal.raise_signal(stopped.number)


def _stop(number: int, frame: FrameType | None) -> NoReturn:
    # One is enough. `timeout` and a terminal each send theirs to the process and to its group.
    for other in STOPPING:
        signal.signal(other, lambda number, frame: None)
    signal.alarm(_SECONDS_TO_TIDY_UP)  # Should a library swallow the exception, the process must still end.
    raise Stopped(number)
