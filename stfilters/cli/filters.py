"""The two kinds of command that read posts: filters, and those that need all their input."""

from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from stfilters.cli.options import careful_option, check_files, common_options, resume_option
from stfilters.pipeline import Pipeline, stage_for
from stfilters.records import Record, Stage
from stfilters.stream.options import Options
from stfilters.stream.run import Run, open_run

TOO_MANY_REJECTED = 3
# What `-o` may name in place of JSON lines: the keys of `formats.TABLES`, which a filter's start has no time to import.
EXPORTS = ("csv-wide", "geojson", "xlsx", "parquet")
# The filters whose result is in fields that a table leaves out otherwise.
_ALSO_EXPORTED = {"tokenize": ("tokens",), "brown-featurize": ("tokens", "clusters")}
# The commands that may run `tag-space`, and so have `--careful`.
_TAGGING_PLACES = (
    *("select", "tag-space", "ground", "annotate", "project-annotations"),
    *("extract-event", "group-events", "train-events", "report", "convert"),
)


def model_path(run: Run) -> Path:
    """Where a training command is to put its model."""
    if run.options.output is None:
        raise click.UsageError("Name the model file with -o FILE.")
    run.output_format("model")
    return run.options.output


def own_grounding(gazetteer: Path | None, near: str | None) -> list[Stage]:
    """With either option, `ground` runs anew, also on the posts that it has seen."""
    return [stage_for(("ground", {"gazetteer": gazetteer, "near": near}))] if gazetteer or near else []


class PostsCommand(click.Command):
    """It has the common options, and its function gets their values in a `Run`."""

    def __init__(self, function: Callable[..., Iterable[Record | str] | None], can_resume: bool = False) -> None:
        declared = click.command(function)
        self._function, self.own_options = function, declared.params
        params = [*declared.params, *[careful_option()] * (declared.name in _TAGGING_PLACES), *common_options()]
        params += [resume_option()] * can_resume
        super().__init__(declared.name, callback=self._run, params=params, help=declared.help)

    def _run(self, **values: Any) -> None:
        options = Options(**{name: values.pop(name) for name in Options._fields if name in values})
        check_files(click.get_current_context())
        if options.resume and "state" in values and not values["state"]:
            raise click.UsageError("--resume needs --state here, or each run would forget the incidents before it.")
        if options.careful:  # A missing extra shows before any file is made.
            stage_for("tag-space", careful=True)
        with open_run(self.name or "", options) as run:
            if (lines := self._function(run, **values)) is not None:
                run.write(lines)
        if run.stats.bad > options.max_errors:
            raise click.exceptions.Exit(TOO_MANY_REJECTED)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The command's own options first, and the common ones apart."""
        all_options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        common = {option.name for option in [*common_options(), resume_option()]}
        for title, is_common in (("Options", False), ("Common options", True)):
            options = [option for option in all_options if (option.name in common) == is_common]
            with formatter.section(title):
                formatter.write_dl([row for option in options if (row := option.get_help_record(ctx))])


class FilterCommand(PostsCommand):
    """It runs what `build` returns over the posts as they come."""

    def __init__(self, build: Callable[..., Stage | list[Stage]]) -> None:
        @wraps(build)
        def stream(run: Run, **values: Any) -> None:
            run.output_format("jsonl", exports=EXPORTS)
            if run.export:
                run.export.layout.also = _ALSO_EXPORTED.get(str(self.name), ())
            run.filter(Pipeline(self.stages(**values), careful=run.options.careful))

        super().__init__(stream, can_resume=True)
        self._build = build

    def stages(self, **values: Any) -> list[Stage]:
        built = self._build(**values)
        return built if isinstance(built, list) else [built]


def whole_input_command(function: Callable[..., Iterable[Record | str] | None]) -> PostsCommand:
    """A command from a function that takes a `Run` and its own options, and returns the lines to write, if any."""
    return PostsCommand(function)


def resumable_command(function: Callable[..., None]) -> PostsCommand:
    """The same with `--resume`, for a function that calls `Run.sift`, or that commits through `Run.committer`."""
    return PostsCommand(function, can_resume=True)


def filter_command(build: Callable[..., Stage | list[Stage]]) -> FilterCommand:
    """A filter from a function that takes its own options and returns the stage, or several."""
    return FilterCommand(build)
