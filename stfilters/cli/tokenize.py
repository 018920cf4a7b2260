import click

from stfilters.cli.filters import filter_command
from stfilters.records import Stage
from stfilters.text.stage import Tokenizer


@filter_command
@click.option(
    "--languages",
    metavar="CODES",
    help="Choose only among these, such as en,de,bg, for a post that names no language.  [default: all 97]",
)
def tokenize(languages: str | None) -> Stage:
    """Read a dump, and give each post its language and tokens.

    Example: zcat dump.jsonl.gz | tokenize | jq -c .tokens
    """
    return Tokenizer(None if languages is None else languages.lower().replace(",", " ").split())
