"""The table of commands."""

from functools import cache
from importlib import import_module
from inspect import cleandoc

import click

from stfilters import __version__

# In the order of `stfilters --help`. Command a-b is the function a_b in the module a_b, imported when it is called.
COMMANDS = (
    "annotate",
    "tokenize",
    "brown-featurize",
    "tag-time",
    "tag-space",
    "ground",
    "extract-event",
    "select",
    "score",
    "train",
    "train-clusters",
    "train-events",
    "group-events",
    "build-gazetteer",
    "completion",
    "project-annotations",
    "translate",
    "align",
    "train-aligner",
    "review",
    "convert",
    "report",
    "kafka",
)
# Those that are also executables of their own, in bin/.
EXECUTABLES = (
    "tokenize",
    "brown-featurize",
    "tag-time",
    "tag-space",
    "ground",
    "project-annotations",
    "extract-event",
    "score",
)

_version_option = click.version_option(__version__, message="stfilters %(version)s")


@cache
def load(name: str) -> click.Command:
    """The command of this name, with what all commands have."""
    identifier = name.replace("-", "_")
    command: click.Command = getattr(import_module(f"stfilters.cli.{identifier}"), identifier)
    command.name = name
    # click's \b keeps a paragraph from being wrapped, so that the example can be copied.
    command.help = cleandoc(command.help or "").replace("\n\nExample", "\n\n\b\nExample")
    return _version_option(command)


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
