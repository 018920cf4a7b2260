"""`--jobs`: batches go to forked workers in turn, and their outcomes come back in the same turn.

The standard pools do not fit. They wait for the next input before they hand over a finished result, and can hang
when a worker is killed while it writes. Here each worker has a pipe of its own, whose end is its death notice.
"""

import multiprocessing
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from itertools import cycle
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from stfilters.errors import StfiltersError
from stfilters.stream.signals import STOPPING

Task = TypeVar("Task")
Result = TypeVar("Result")
# The worker whose result is next, or why there is none.
Turn = int | Exception | None


def ordered_map(work: Callable[[Task], Result], tasks: Iterator[Task], jobs: int) -> Generator[Result, None, None]:
    """`map(work, tasks)` on `jobs` processes. Each result is yielded as soon as it and all before it are done."""
    if "fork" not in multiprocessing.get_all_start_methods():
        raise StfiltersError("--jobs needs a system that can fork; leave it out")
    context = multiprocessing.get_context("fork")
    pipes: list[Connection] = []
    workers = []
    try:
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            pipes.append(ours)
            worker = context.Process(target=_serve, args=(work, theirs, pipes), daemon=True)
            worker.start()
            workers.append(worker)
            theirs.close()
        turns: SimpleQueue[Turn] = SimpleQueue()
        Thread(target=_feed, args=(tasks, pipes, turns), daemon=True).start()
        while (turn := _next_turn(turns, workers)) is not None:
            if isinstance(turn, Exception):
                raise turn
            try:
                result = pipes[turn].recv()
            except (EOFError, OSError):
                workers[turn].join()
                raise StfiltersError(_obituary(workers[turn].exitcode)) from None
            if isinstance(result, Exception):
                raise result
            yield result
    finally:
        for worker in workers:
            worker.kill()
            worker.join()


def _next_turn(turns: "SimpleQueue[Turn]", workers: Sequence[BaseProcess]) -> Turn:
    """While no input comes, see to it that a worker's death does not go unnoticed."""
    while True:
        with suppress(Empty):
            return turns.get(timeout=0.5)
        for worker in workers:
            if not worker.is_alive():
                return StfiltersError(_obituary(worker.exitcode))


def _feed(tasks: Iterator[Any], pipes: list[Connection], turns: "SimpleQueue[Turn]") -> None:
    """Sending blocks while the worker is busy, which keeps the input that is read ahead small."""
    signal.pthread_sigmask(signal.SIG_BLOCK, STOPPING)  # They must wake the main thread.
    try:
        for turn, task in zip(cycle(range(len(pipes))), tasks):
            turns.put(turn)
            pipes[turn].send(task)
    except Exception as error:
        turns.put(error)
    turns.put(None)


def _serve(work: Callable[[Any], Any], pipe: Connection, inherited: list[Connection]) -> None:
    for other in inherited:
        other.close()
    # Ctrl-C reaches the whole process group, and the parent speaks for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    with suppress(EOFError, OSError):
        while True:
            task = pipe.recv()
            try:
                result = work(task)
            except Exception as error:
                result = error
            pipe.send(result)


def _obituary(exit_code: int | None) -> str:
    how = f"was killed by signal {-exit_code}" if exit_code and exit_code < 0 else f"ended with status {exit_code}"
    return f"a worker {how}, so the output is incomplete; if memory ran out, use fewer --jobs"
