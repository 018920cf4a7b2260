"""The table of commands, and the start and end of every process."""

import gc
import os
import sys
from importlib import import_module
from inspect import cleandoc

import click

from stfilters import __version__
from stfilters.errors import BadRecord, StfiltersError
from stfilters.stream.console import say
from stfilters.stream.output import ReaderGone

# In the order of `stfilters --help`. Command a-b is the function a_b in the module a_b, imported when it is called.
COMMANDS = (
    "annotate",
    "tokenize",
    "brown-featurize",
    "tag-time",
    "tag-space",
    "ground",
    "extract-event",
    "score",
    "train",
    "train-events",
    "convert",
)

_version_option = click.version_option(__version__, message="stfilters %(version)s")


def load(name: str) -> click.Command:
    """The command of this name, with what all commands have."""
    identifier = name.replace("-", "_")
    command: click.Command = getattr(import_module(f"stfilters.cli.{identifier}"), identifier)
    if not any(option.name == "version" for option in command.params):
        _version_option(command)
        command.name = name
        # click's \b keeps a paragraph from being wrapped, so that the example can be copied.
        command.help = cleandoc(command.help or "").replace("\n\nExample", "\n\n\b\nExample")
    return command


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load(cmd_name) if cmd_name in COMMANDS else None


@click.group(cls=_LazyGroup)
@_version_option
def stfilters() -> None:
    """Find what happened, where and when, in tweets.

    \b
    Example: stfilters annotate dump.jsonl.gz | stfilters extract-event
    """


def main(name: str | None = None) -> None:
    """Run the executable `name`, or `stfilters` itself. No failure ends in a traceback."""
    _tune_process()
    speaker = name or next((word for word in sys.argv[1:2] if word in COMMANDS), "stfilters")
    try:
        command = load(name) if name else stfilters
        command.main(prog_name=command.name, help_option_names=["-h", "--help"], max_content_width=120)
    except ReaderGone:
        return
    except Exception as error:
        if os.environ.get("STFILTERS_DEBUG"):
            raise
        say(speaker, _explain(error))
        sys.exit(1)
    finally:
        gc.freeze()  # Spares the exit a last walk over every cache.


def _tune_process() -> None:
    # The matrices are small. BLAS threads would only spin, and starting them slows numpy's import.
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Records hold no cycles, yet by default the collector would walk each batch many times.
    gc.set_threshold(200_000, 50, 100)


def _explain(error: Exception) -> str:
    if isinstance(error, StfiltersError | BadRecord):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"internal error ({type(error).__name__}: {error}); set STFILTERS_DEBUG=1 for a traceback to report"
