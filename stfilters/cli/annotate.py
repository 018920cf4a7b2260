"""`stfilters annotate`: the five annotating filters in one process, with their options."""

from copy import copy
from typing import Any

import click

from stfilters.cli.commands import load
from stfilters.cli.filters import filter_command
from stfilters.pipeline import ANNOTATE
from stfilters.records import Stage
from stfilters.stream.options import Options

_FILTERS = {name: load(name) for name in ANNOTATE}


def _own_options(name: str) -> dict[str, click.Parameter]:
    """One filter's own options, by its names for them. Both taggers have `--model`, so that one is renamed."""
    options = {str(option.name): option for option in _FILTERS[name].params if option.name not in _SHARED}
    if "model" in options:
        model = options["model"] = copy(options["model"])
        kind = name.removeprefix("tag-")
        model.name, model.opts = f"{kind}_model", [f"--{kind}-model"]
    return options


_SHARED = {*Options._fields, "version"}
_OPTIONS = {name: _own_options(name) for name in ANNOTATE}


@filter_command
def annotate(**values: Any) -> list[Stage]:
    """Tokenise, tag and ground in one process.

    The output is that of tokenize | brown-featurize | tag-time | tag-space | ground, byte for byte.

    Example: stfilters annotate dump.jsonl.gz > annotated.jsonl
    """
    return [
        _FILTERS[name].build(**{own: values[str(option.name)] for own, option in options.items()})  # type: ignore[attr-defined]
        for name, options in _OPTIONS.items()
    ]


annotate.params[:0] = {option.name: option for options in _OPTIONS.values() for option in options.values()}.values()
