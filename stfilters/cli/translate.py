from typing import Any

from stfilters.cli.filters import filter_command
from stfilters.cli.options import chosen_translator, to_option, translator_options
from stfilters.projection.translation import Translation
from stfilters.records import Stage


@filter_command
@to_option
@translator_options
def translate(to: str, **choice: Any) -> Stage:
    """Add a `translation` to each record that has none.

    Example: stfilters translate --to de --mt-model Helsinki-NLP/opus-mt-en-de gold.jsonl
    """
    return Translation(to, chosen_translator(**choice))
