"""What commands share: the common options, and the two ways to read posts."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from stfilters.pipeline import Pipeline
from stfilters.records import Record, Stage
from stfilters.stream import fields
from stfilters.stream.options import FORMATS, ON_ERROR, Options
from stfilters.stream.run import Run

TOO_MANY_REJECTED = 3


class ReadableFile(click.Path):
    """A file to read. That it is missing is found out on reading, which is status 1 rather than wrong usage."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, readable=False, path_type=Path)


ModelPath = ReadableFile


def _language(ctx: click.Context, param: click.Parameter, tag: str | None) -> str | None:
    if tag is not None and fields.language(tag) is None:
        raise click.BadParameter(f"{tag!r} is not a language code such as en, de or bg.")
    return tag and fields.language(tag)


def _common_options() -> list[click.Parameter]:
    def option(*names: str, **settings: Any) -> click.Option:
        return click.Option(names, **settings)

    return [
        click.Argument(["files"], nargs=-1, type=click.Path(readable=False, allow_dash=True)),
        option("--lang", metavar="CODE", callback=_language, help="The language of all posts, whatever they say."),
        option(
            "--format",
            type=click.Choice(FORMATS),
            default="auto",
            help="The input's format. With jsonl, each input line gives exactly one output line.  [default: auto]",
        ),
        option("--slim", is_flag=True, help="Drop `raw`, the platform's own object."),
        option(
            "-o",
            "--output",
            type=click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path),
            help="Write to this file, which appears only once it is complete.",
        ),
        option("-j", "--jobs", type=click.IntRange(1, 256), default=1, metavar="N", help="Work in N processes."),
        option(
            "--on-error",
            type=click.Choice(ON_ERROR),
            default="emit",
            help="For a bad line: write an error record, leave it out, or stop.  [default: emit]",
        ),
        option(
            "--max-errors",
            type=click.IntRange(0),
            default=0,
            metavar="N",
            help="End with status 3 if more than N lines were rejected.",
        ),
        option("-q", "--quiet", is_flag=True, help="No progress bar and no warnings."),
    ]


def whole_input_command(function: Callable[..., Iterable[Record | str] | None]) -> click.Command:
    """A command from a function that takes a `Run` and its own options, and returns the lines to write, if any."""
    command = click.command()(function)
    command.params += _common_options()

    def callback(**values: Any) -> None:
        options = Options(**{name: values.pop(name) for name in Options._fields})
        with Run(command.name or "", options) as run:
            if (lines := function(run, **values)) is not None:
                run.write(lines)
        if run.rejected > options.max_errors:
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
