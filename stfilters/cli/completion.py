"""`stfilters completion`: click's completion scripts, for all the executables at once."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from stfilters.cli.commands import EXECUTABLES, stfilters
from stfilters.stream.output import write_lines

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
def completion(shell: str) -> None:
    """Write a script that completes commands and options on Tab.

    Example: stfilters completion bash >> ~/.bash_completion
    """
    variables = {name: f"_{name}_COMPLETE".replace("-", "_").upper() for name in ("stfilters", *EXECUTABLES)}
    write_lines(_SHELLS[shell](stfilters, {}, name, variable).source() for name, variable in variables.items())
