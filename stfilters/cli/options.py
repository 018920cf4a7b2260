"""The options that commands share. `stream.options.Options` holds the values of those common to all that read posts.

Every command imports this module, so what only some need is imported where it is used.
"""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from stfilters.errors import StfiltersError
from stfilters.outputs import STDOUT, check_outputs, format_for, is_stream
from stfilters.stream import fields
from stfilters.stream.options import FORMATS, ON_ERROR
from stfilters.stream.readers import read_objects
from stfilters.stream.run import Run
from stfilters.timestamps import DATE_ORDERS, NO_ZONE, zone_name

if TYPE_CHECKING:
    from stfilters.events.knowledge_base import Facts
    from stfilters.events.schema import Schema
    from stfilters.projection.translation import Translator

Function = TypeVar("Function", bound=Callable[..., Any])


class InputFile(click.Path):
    """A file to read. That it is missing is found out on reading, which is status 1 rather than wrong usage."""

    def __init__(self, dir_okay: bool = False) -> None:
        super().__init__(dir_okay=dir_okay, readable=False, path_type=Path)


class OutputFile(click.Path):
    """A file to write, which may be none of the command's other files."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, readable=False, allow_dash=True, path_type=Path)


def check_files(context: click.Context) -> None:
    """Refuse a command line whose output would cost one of its files."""
    inputs, outputs = [], [("standard output", STDOUT)] if not context.params.get("output") else []
    for param in context.command.params:
        value = context.params.get(str(param.name))
        values = value if isinstance(value, tuple) else [value]
        paths = [Path(name) for name in values if isinstance(name, str | Path)]
        if isinstance(param.type, OutputFile):
            outputs += [(param.opts[-1], path) for path in paths]
        elif isinstance(param, click.Argument):
            inputs += paths or [STDOUT]
        elif isinstance(param.type, InputFile) or (param.name == "schema" and not _is_shipped_schema(value)):
            inputs += paths
    check_outputs(outputs, inputs)


def _is_shipped_schema(name: object) -> bool:
    from stfilters.events.schema import shipped_schemas

    return name in shipped_schemas()


def side_file_option(name: str, help_text: str, **settings: Any) -> Callable[[Function], Function]:
    """An option for a file beside the input, such as --gold, and one for that file's encoding: --gold-encoding."""
    file = click.option(name, type=InputFile(), help=help_text, **settings)
    encoding = click.option(
        f"{name}-encoding", metavar="NAME", callback=_encoding, help=f"The encoding of {name}.  [default: utf-8]"
    )
    return lambda function: file(encoding(function))


def common_options() -> list[click.Parameter]:
    return [
        click.Argument(["files"], nargs=-1, type=click.Path(readable=False, allow_dash=True)),
        _option("--lang", "The language of all posts, whatever they say.", metavar="CODE", callback=language_code),
        _option(
            "--format",
            f"{', '.join(FORMATS)}. With jsonl, each input line gives exactly one output line.  [default: auto]",
            type=click.Choice(FORMATS),
            default="auto",
            metavar="NAME",
        ),
        _option("--encoding", "The input's encoding.  [default: utf-8]", metavar="NAME", callback=_encoding),
        _option("--text-field", "The text's field: a name, a path such as a.b, or a column number.", metavar="FIELD"),
        _option("--id-field", "The id's field.", metavar="FIELD"),
        _option("--time-field", "The field with the time of posting, or two as DATE,TIME.", metavar="FIELD"),
        _option("--lang-field", "The language's field.", metavar="FIELD"),
        _option("--geo-field", "The coordinates' field, or two as LAT,LON.", metavar="FIELD"),
        _option("--event-field", "The field that says which event a post is about.", metavar="FIELD"),
        _option("--date-order", "Whether 01/02/2024 has the day or the month first.", type=click.Choice(DATE_ORDERS)),
        _option(
            "--timezone",
            "The zone, such as Europe/London or +02:00, of posts with no `timezone` of their own.",
            metavar="ZONE",
            callback=_zone,
        ),
        _option("--slim", "Drop `raw`, the platform's own object.", is_flag=True),
        _option("-o --output", "Write to this file, in the format that its name says.", type=OutputFile()),
        _option("--stats", "Write counts and speed to this file, as JSON.", type=OutputFile()),
        _option(
            "-j --jobs",
            "Work in N processes.  [default: one for each core on a large file, else 1]",
            type=click.IntRange(1, 256),
            metavar="N",
        ),
        _option(
            "--on-error",
            "For a bad line: write an error record, leave it out, or stop.  [default: emit]",
            type=click.Choice(ON_ERROR),
            default="emit",
        ),
        _option(
            "--max-errors",
            "End with status 3 if more than N lines were rejected.",
            type=click.IntRange(0),
            default=0,
            metavar="N",
        ),
        _option("-q --quiet", "No progress bar and no warnings.", is_flag=True),
    ]


def resume_option() -> click.Option:
    help_text = "Keep in this file how far each input was read. Do only what is new, and add it to -o."
    return _option("--resume", help_text, type=OutputFile(), callback=_state_file)


def careful_option() -> click.Option:
    return _option(
        "--careful", "Find more places with a transformer, which is slower and needs an extra.", is_flag=True
    )


def _option(names: str, help_text: str, **settings: Any) -> click.Option:
    return click.Option(names.split(), help=help_text, **settings)


def language_code(ctx: click.Context, param: click.Parameter, tag: str | None) -> str | None:
    if tag is not None and fields.language(tag) is None:
        raise click.BadParameter(f"{tag!r} is not a language code such as en, de or bg.")
    return tag and fields.language(tag)


def _zone(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    if name is not None and zone_name(name) is None:
        raise click.BadParameter(NO_ZONE.format(name))
    return zone_name(name)


def _encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except LookupError:
        raise click.BadParameter(f"{name!r} is not an encoding such as cp1252, cp1251 or utf-16.") from None
    return None if name is None or codecs.lookup(name).name.startswith("utf-8") else name


# For the commands about events.


def schema_option(function: Function) -> Function:
    from stfilters.events.schema import DEFAULT_SCHEMA

    option = click.option(
        "--schema", metavar="NAME_OR_FILE", default=DEFAULT_SCHEMA, show_default=True, help="The kind of event."
    )
    return option(function)


def _state_file(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path and is_stream(path):
        raise click.BadParameter("it is read as well as written, so it must be a plain file, or a link to one.")
    if path and not path.exists():
        format_for(path, ["state"])
    return path


min_confidence_option = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    metavar="P",
    help="Leave out an incident that is less likely than this to be real and distinct.",
)
near_option = click.option(
    "--near", metavar="PLACE", help="Favour places near this one: a name, a NUTS region, or LAT,LON."
)
gazetteer_option = click.option("--gazetteer", type=InputFile(), help="A file from `stfilters build-gazetteer`.")
nuts_version_option = click.option(
    "--nuts-version",
    type=click.Choice(["2021", "2024"]),
    default="2021",
    show_default=True,
    callback=lambda _context, _option, year: int(year),
    help="The version of the NUTS codes. That of 2024 has no United Kingdom.",
)
state_option = click.option(
    "--state",
    type=OutputFile(),
    callback=_state_file,
    help="Carry the incidents from one run to the next in this file.",
)


def read_knowledge_base(run: Run, path: Path, encoding: str | None, schema: "Schema") -> "dict[str, Facts]":
    """The events in the file of --kb."""
    from stfilters.events.knowledge_base import read_facts

    lines = read_objects(path, encoding, "--kb-encoding", run.warn)
    if not (events := read_facts(lines, schema, run.options.date_order, run.warn, str(path))):
        raise StfiltersError(f"{path} lists no event; give --kb a file with a line for each")
    return events


# For the projection commands.

to_option = click.option(
    "--to", required=True, metavar="CODE", callback=language_code, help="The target language, such as de or bg."
)
model_option = click.option(
    "--model", type=InputFile(), help="A model from `stfilters train-aligner`.  [default: the language's own]"
)
pretokenized_option = click.option("--pretokenized", is_flag=True, help="Split both texts into tokens at spaces only.")


def translator_options(function: Function) -> Function:
    """Adds the three arguments of `chosen_translator`."""
    translator = click.option("--translator", metavar="COMMAND", help="A program that translates a sentence a line.")
    mt_model = click.option(
        "--mt-model", metavar="NAME_OR_FOLDER", help="A Hugging Face translation model; needs the mt extra."
    )
    moses = click.option("--moses", is_flag=True, help="The translator reads and writes Moses-style tokens.")
    return translator(mt_model(moses(function)))


def chosen_translator(translator: str | None, mt_model: str | None, moses: bool) -> "Translator | None":
    from stfilters.projection.translation import HuggingFaceModel, Program, with_moses_tokens

    if translator and mt_model:
        raise click.UsageError("Give --translator or --mt-model, not both.")
    if moses and not translator:
        raise click.UsageError("--moses goes with --translator.")
    if translator:
        return with_moses_tokens(Program(translator)) if moses else Program(translator)
    return HuggingFaceModel(mt_model) if mt_model else None
