"""The `tokenize` stage."""

from collections.abc import Iterable
from functools import cached_property

from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.text.language import LanguageIdentifier
from stfilters.text.tokens import tokenize


class Tokenizer:
    """Sets `tokens` and `offsets`, and `lang` where it is missing. Tokens that a record already has are kept.

    `languages` limits the codes that a record without `lang` can get.
    """

    name = "tokenize"

    def __init__(self, languages: Iterable[str] | None = None) -> None:
        if languages is not None:
            self._identify = LanguageIdentifier(languages)

    @cached_property
    def _identify(self) -> LanguageIdentifier:
        return LanguageIdentifier()

    def __call__(self, records: list[Record]) -> list[Record]:
        if unlabelled := [record for record in records if not record.get("lang")]:
            for record, lang in zip(unlabelled, self._identify([r["text"] for r in unlabelled]), strict=True):
                record["lang"] = lang
        for record in records:
            if record.get("tokens") is None:
                record["tokens"], record["offsets"] = tokenize(record["text"], record["lang"])
            else:
                record["offsets"] = _offsets_of_given_tokens(record)
        return records


def _offsets_of_given_tokens(record: Record) -> list[int]:
    """The record's own offsets, checked, or else the first place of each token after the one before."""
    text, tokens, given = record["text"], record["tokens"], record.get("offsets")
    if not isinstance(tokens, list) or not all(isinstance(token, str) and token for token in tokens):
        raise BadRecord("tokens is not a list of non-empty strings; remove the field to have the text tokenised")
    if given is not None and not (isinstance(given, list) and [*map(type, given)] == [int] * len(tokens)):
        raise BadRecord("offsets does not hold one whole number for each token; remove it to have it worked out")
    offsets = []
    end = 0
    for number, token in enumerate(tokens):
        start = text.find(token, end) if given is None else given[number]
        if start < end or not text.startswith(token, start):
            where = f"after offset {end}" if given is None or start < end else f"at offset {start}"
            raise BadRecord(
                f"token {number + 1} ({token[:40]!r}) is not in the text {where}; "
                "correct it, or remove tokens and offsets to have the text tokenised"
            )
        offsets.append(start)
        end = start + len(token)
    return offsets
