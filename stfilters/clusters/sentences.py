"""The words that `train-clusters` takes from each record."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from stfilters.records import Record
from stfilters.text.forms import normal, placeholder
from stfilters.text.stage import Tokenizer, has_own_tokens

_RECORDS_AT_ONCE = 1000


def sentences(records: Iterable[Record], pretokenized: bool = False, keep_case: bool = False) -> Iterator[list[str]]:
    """A record's own tokens keep their case. Ours are put in the form that `brown-featurize` looks up."""
    tokenizer = Tokenizer()
    form = lru_cache(1 << 18)(placeholder if keep_case else _lower_case_form)
    remaining = iter(records)
    while batch := [*islice(remaining, _RECORDS_AT_ONCE)]:
        own = [_own_tokens(record, pretokenized) for record in batch]
        ours = [record for record, tokens in zip(batch, own, strict=True) if tokens is None]
        tokenizer([record for record in ours if not record.get("tokens")])
        for record, tokens in zip(batch, own, strict=True):
            yield [*map(form, record["tokens"])] if tokens is None else tokens


def _own_tokens(record: Record, pretokenized: bool) -> list[str] | None:
    if has_own_tokens(record):
        # A tab or a line break would break the paths file.
        return [placeholder(" ".join(parts)) for parts in map(str.split, record["tokens"]) if parts]
    return record["text"].split() if pretokenized else None


def _lower_case_form(token: str) -> str:
    """Taking off a "#" or lowering the case can leave a link, so the placeholder is taken again."""
    return placeholder(normal(token))
