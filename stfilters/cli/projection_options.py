"""The options that the projection commands share."""

import click

from stfilters.cli.options import Function, InputFile, language_code
from stfilters.projection.translators import HuggingFaceModel, Program, Translator, with_moses_tokens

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


def chosen_translator(translator: str | None, mt_model: str | None, moses: bool) -> Translator | None:
    if translator and mt_model:
        raise click.UsageError("Give --translator or --mt-model, not both.")
    if moses and not translator:
        raise click.UsageError("--moses goes with --translator.")
    if translator:
        return with_moses_tokens(Program(translator)) if moses else Program(translator)
    return HuggingFaceModel(mt_model) if mt_model else None
