"""The start and the end of every process."""

import gc
import os
import sys
from contextlib import suppress

from stfilters.errors import BadRecord, StfiltersError
from stfilters.stream import signals
from stfilters.stream.console import say


def main(name: str | None = None) -> None:
    """Run the executable `name`, or `stfilters` itself. No failure ends in a traceback."""
    program = name or next((word for word in sys.argv[1:2] if not word.startswith("-")), "stfilters")
    try:
        signals.raise_on_signals()
        _tune_process()
        _run(name)
    except signals.Stopped as stopped:
        say(program, str(stopped))
        signals.end_by(stopped)
    except Exception as error:
        if os.environ.get("STFILTERS_DEBUG"):
            raise
        say(program, _explain(error))
        sys.exit(1)
    finally:
        gc.freeze()  # Spares the exit a last walk over every cache.


def _run(name: str | None) -> None:
    # Imported only now, so that Ctrl-C is quiet from the first moment.
    from stfilters.cli.commands import load, stfilters
    from stfilters.stream.output import ReaderGone

    command = load(name) if name else stfilters
    with suppress(ReaderGone):
        command.main(prog_name=command.name, help_option_names=["-h", "--help"], max_content_width=120)


def _tune_process() -> None:
    # The matrices are small. BLAS threads would only spin, and starting them slows numpy's import.
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Caches and stored posts hold no cycles, yet by default the collector would walk them many times.
    gc.set_threshold(1_000_000, 50, 100)


def _explain(error: Exception) -> str:
    if isinstance(error, StfiltersError | BadRecord):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"internal error ({type(error).__name__}: {error}); set STFILTERS_DEBUG=1 for a traceback to report"
