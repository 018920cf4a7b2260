"""`--jobs`: each chunk goes to whichever forked worker is free, and the outcomes come back in the order of the chunks.

The standard pools do not fit. They wait for the next input before they hand over a finished result, and can hang
when a worker is killed while it writes. Here each worker has a pipe of its own, whose end is its death notice.
"""

import multiprocessing
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import Empty, Queue, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from stfilters.errors import StfiltersError
from stfilters.stream.signals import STOPPING

Task = TypeVar("Task")
Result = TypeVar("Result")
# Where one task's result will be put, or the exception that is to be raised in its place.
Future = SimpleQueue[Any]

_TASKS_AHEAD = 2  # for each worker, which bounds the memory of what waits to be done or written
_SECONDS_BETWEEN_CHECKS = 0.5


def ordered_map(work: Callable[[Task], Result], tasks: Iterator[Task], jobs: int) -> Generator[Result, None, None]:
    """`map(work, tasks)` on `jobs` processes. Each result is yielded as soon as it and all before it are done."""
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
        waiting: SimpleQueue[tuple[Task, Future]] = SimpleQueue()
        futures: Queue[Future | None] = Queue(_TASKS_AHEAD * jobs)
        _start_thread(_feed, tasks, waiting, futures)
        for pipe, worker in zip(pipes, workers, strict=True):
            _start_thread(_attend, pipe, worker, waiting)
        while (future := _next_future(futures, workers)) is not None:
            if isinstance(result := future.get(), Exception):
                raise result
            yield result
    finally:
        for worker in workers:
            worker.kill()
            worker.join()


def _start_thread(function: Callable[..., None], *arguments: object) -> None:
    def run() -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, STOPPING)  # They must wake the main thread.
        function(*arguments)

    Thread(target=run, daemon=True).start()


def _next_future(futures: "Queue[Future | None]", workers: Sequence[BaseProcess]) -> Future | None:
    """While no input comes, see to it that a worker's death does not go unnoticed."""
    while True:
        with suppress(Empty):
            return futures.get(timeout=_SECONDS_BETWEEN_CHECKS)
        for worker in workers:
            if not worker.is_alive():
                raise _death_of(worker)


def _feed(tasks: Iterator[Task], waiting: "SimpleQueue[tuple[Task, Future]]", futures: "Queue[Future | None]") -> None:
    try:
        for task in tasks:
            futures.put(future := Future())
            waiting.put((task, future))
    except Exception as error:
        futures.put(future := Future())
        future.put(error)
    futures.put(None)


def _attend(pipe: Connection, worker: BaseProcess, waiting: "SimpleQueue[tuple[Any, Future]]") -> None:
    """Keep one worker busy."""
    while True:
        task, future = waiting.get()
        try:
            pipe.send(task)
            future.put(pipe.recv())
        except (EOFError, OSError):
            worker.join()
            future.put(_death_of(worker))
        except Exception as error:
            future.put(error)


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


def _death_of(worker: BaseProcess) -> StfiltersError:
    code = worker.exitcode
    how = f"was killed by signal {-code}" if code and code < 0 else f"ended with status {code}"
    return StfiltersError(f"a worker {how}, so the output is incomplete; if memory ran out, use fewer --jobs")
