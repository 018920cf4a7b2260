"""The two kinds of command that read posts: filters, and those that need all their input."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from stfilters.cli.options import Command, common_options
from stfilters.pipeline import Pipeline
from stfilters.records import Record, Stage
from stfilters.stream.options import Options
from stfilters.stream.run import Run, open_run

TOO_MANY_REJECTED = 3


class ReadableFile(click.Path):
    """A file to read. That it is missing is found out on reading, which is status 1 rather than wrong usage."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, readable=False, path_type=Path)


ModelPath = ReadableFile


def model_path(run: Run) -> Path:
    """Where a training command is to put its model."""
    if run.options.output is None:
        raise click.UsageError("Name the model file with -o FILE.")
    return run.options.output


def whole_input_command(function: Callable[..., Iterable[Record | str] | None]) -> click.Command:
    """A command from a function that takes a `Run` and its own options, and returns the lines to write, if any."""
    command = click.command(cls=Command)(function)
    command.params += common_options()

    def callback(**values: Any) -> None:
        options = Options(**{name: values.pop(name) for name in Options._fields if name in values})
        if (
            options.stats
            and options.output
            and str(options.stats) != "-"
            and options.stats.resolve() == options.output.resolve()
        ):
            raise click.UsageError("--stats and --output name the same file.")
        with open_run(command.name or "", options) as run:
            if (lines := function(run, **values)) is not None:
                run.write(lines)
        if run.stats.bad > options.max_errors:
            raise click.exceptions.Exit(TOO_MANY_REJECTED)

    command.callback = callback
    return command


def filter_command(build: Callable[..., Stage | Sequence[Stage]]) -> click.Command:
    """A filter from a function that takes its own options and returns the stage, or several."""

    def stream(run: Run, **values: Any) -> None:
        stages = build(**values)
        run.filter(Pipeline(stages if isinstance(stages, Sequence) else [stages]))

    command = whole_input_command(wraps(build)(stream))
    command.build = build  # type: ignore[attr-defined]
    return command
