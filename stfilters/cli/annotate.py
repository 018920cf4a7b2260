"""`stfilters annotate`: the five annotating filters in one process, with their options."""

from copy import copy
from typing import Any

import click

from stfilters.cli.brown_featurize import brown_featurize
from stfilters.cli.filters import FilterCommand, filter_command
from stfilters.cli.ground import ground
from stfilters.cli.tag_space import tag_space
from stfilters.cli.tag_time import tag_time
from stfilters.cli.tokenize import tokenize
from stfilters.records import Stage

_FILTERS = (tokenize, brown_featurize, tag_time, tag_space, ground)
# Both taggers have `--model`, so here each has a name of its own.
_RENAMED = {(tag_time, "model"): "time_model", (tag_space, "model"): "space_model"}


@filter_command
def annotate(**values: Any) -> list[Stage]:
    """Tokenise, tag and ground in one process.

    The output is that of tokenize | brown-featurize | tag-time | tag-space | ground, byte for byte.

    Example: stfilters annotate dump.jsonl.gz > annotated.jsonl
    """
    stages = []
    for command in _FILTERS:
        names = [str(option.name) for option in command.own_options]
        stages += command.stages(**{name: values[_RENAMED.get((command, name), name)] for name in names})
    return stages


def _borrowed(command: FilterCommand, option: click.Parameter) -> click.Parameter:
    if name := _RENAMED.get((command, str(option.name))):
        option = copy(option)
        option.name, option.opts = name, ["--" + name.replace("_", "-")]
    return option


annotate.params[:0] = [_borrowed(command, option) for command in _FILTERS for option in command.own_options]
