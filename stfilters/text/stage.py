"""The `tokenize` stage."""

from collections.abc import Callable, Iterable

from stfilters import packs
from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.text.forms import is_in_latin_letters
from stfilters.text.token_forms import FORMS, Respelling, looked_up
from stfilters.text.tokens import tokenize


class Tokenizer:
    """Sets `tokens` and `offsets`, and `lang` where it is missing. The user's own tokens are kept.

    A post in Latin letters, of a language that has others, also gets `token_forms`: its tokens in those letters.
    `languages` limits the codes that a record without `lang` can get.
    """

    name = "tokenize"
    needs = ()
    keeps_tokens = False

    def __init__(self, languages: Iterable[str] | None = None) -> None:
        self._identify = None if languages is None else _language_identifier(languages)
        self._typed_in_latin = {lang for lang in packs.languages() if packs.shipped_model(lang, "latin")}

    def __call__(self, records: list[Record]) -> list[Record]:
        # Only this can fail. It comes first, so that a batch that is tried again holds no tokens of ours.
        given = [_offsets_of_given_tokens(r) if "tokens" in r and has_own_tokens(r) else None for r in records]
        if unlabelled := [record for record in records if not record.get("lang")]:
            self._identify = self._identify or _language_identifier()
            for record, lang in zip(unlabelled, self._identify([r["text"] for r in unlabelled]), strict=True):
                record["lang"] = lang
        for record, offsets in zip(records, given, strict=True):
            earlier = looked_up(record) if "cluster_set" in record and "tokens" in record else None
            respelling = _respelling(record) if record["lang"] in self._typed_in_latin else None
            if offsets is not None:
                record["offsets"], record["tokens_source"] = offsets, "input"
            if respelling:
                _set_forms(record, respelling, keep_tokens=offsets is not None)
            else:
                record.pop(FORMS, None)
                if offsets is None:
                    record["tokens"], record["offsets"] = tokenize(record["text"], record["lang"])
            if earlier is not None and earlier != looked_up(record):
                # These paths belong to other tokens.
                record["cluster_set"], record["clusters"] = None, [None] * len(record["tokens"])
        return records


def _respelling(record: Record) -> Respelling | None:
    if not is_in_latin_letters(record["text"]):
        return None
    from stfilters.text.latin import latin_spelling  # It brings numpy too.

    spelling = latin_spelling(record["lang"])
    return spelling.respell(record["text"]) if spelling else None


def _set_forms(record: Record, respelling: Respelling, keep_tokens: bool) -> None:
    """The respelled text is what is cut, so that "gr." and "4akam" stay whole, as "гр." and "чакам" do."""
    if keep_tokens:
        extents = map(respelling.forward, *_starts_and_ends(record["tokens"], record["offsets"]))
        record[FORMS] = [respelling.text[start:end] for start, end in extents]
    else:
        forms, offsets = tokenize(respelling.text, record["lang"])
        given = [*map(respelling.back, *_starts_and_ends(forms, offsets))]
        record["tokens"] = [record["text"][start:end] for start, end in given]
        record["offsets"], record[FORMS] = [start for start, _ in given], forms


def _starts_and_ends(tokens: list[str], offsets: list[int]) -> tuple[list[int], list[int]]:
    return offsets, [start + len(token) for token, start in zip(tokens, offsets, strict=True)]


def _language_identifier(candidates: Iterable[str] | None = None) -> Callable[[list[str]], list[str]]:
    # It brings numpy, which posts that name their language need not wait for.
    from stfilters.text.language import LanguageIdentifier

    return LanguageIdentifier(candidates)


def has_own_tokens(record: Record) -> bool:
    """Whether the record's tokens are the user's, and so to be used as given."""
    return record.get("tokens") is not None and (
        Tokenizer.name not in record.get("steps", ()) or record.get("tokens_source") == "input"
    )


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
