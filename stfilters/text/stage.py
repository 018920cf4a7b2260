"""The `tokenize` stage."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from stfilters import packs
from stfilters.errors import BadRecord
from stfilters.records import Record
from stfilters.text.forms import is_in_latin_letters
from stfilters.text.recent import Recent, by_text
from stfilters.text.token_forms import FORMS, Respelling, looked_up
from stfilters.text.tokens import tokenize

_Cut = tuple[list[str], list[int], list[str] | None]  # tokens, offsets, and any forms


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
        self._recent_languages = Recent[str](by_text, str)
        self._recent_cuts = Recent(by_text, _copied)

    def __call__(self, records: list[Record]) -> list[Record]:
        # Only this can fail. It comes first, so that a batch that is tried again holds no tokens of ours.
        given = [_offsets_of_given_tokens(r) if "tokens" in r and has_own_tokens(r) else None for r in records]
        if unlabelled := [record for record in records if not record.get("lang")]:
            for record, lang in zip(
                unlabelled, self._recent_languages.results(unlabelled, self._languages), strict=True
            ):
                record["lang"] = lang
        uncut = [record for record, offsets in zip(records, given, strict=True) if offsets is None]
        cuts = iter(self._recent_cuts.results(uncut, partial(map, self._cut)))
        for record, offsets in zip(records, given, strict=True):
            earlier = looked_up(record) if "cluster_set" in record and "tokens" in record else None
            if offsets is None:
                record["tokens"], record["offsets"], forms = next(cuts)
            else:
                record["offsets"], record["tokens_source"] = offsets, "input"
                forms = self._forms_of_given_tokens(record)
            if forms is None:
                record.pop(FORMS, None)
            else:
                record[FORMS] = forms
            if earlier is not None and earlier != looked_up(record):
                # These paths belong to other tokens.
                record["cluster_set"], record["clusters"] = None, [None] * len(record["tokens"])
        return records

    def _languages(self, records: Sequence[Record]) -> list[str]:
        self._identify = self._identify or _language_identifier()
        return self._identify([record["text"] for record in records])

    def _cut(self, record: Record) -> _Cut:
        """The respelled text is what is cut, so that "gr." and "4akam" stay whole, as "гр." and "чакам" do."""
        text, lang = record["text"], record["lang"]
        if not (respelling := lang in self._typed_in_latin and _respelling(text, lang)):
            return *tokenize(text, lang), None
        forms, offsets = tokenize(respelling.text, lang)
        given = [*map(respelling.back, *_starts_and_ends(forms, offsets))]
        return [text[start:end] for start, end in given], [start for start, _ in given], forms

    def _forms_of_given_tokens(self, record: Record) -> list[str] | None:
        if not (respelling := record["lang"] in self._typed_in_latin and _respelling(record["text"], record["lang"])):
            return None
        extents = map(respelling.forward, *_starts_and_ends(record["tokens"], record["offsets"]))
        return [respelling.text[start:end] for start, end in extents]


def _copied(cut: _Cut) -> _Cut:
    tokens, offsets, forms = cut
    return tokens.copy(), offsets.copy(), None if forms is None else forms.copy()


def _respelling(text: str, lang: str) -> Respelling | None:
    if not is_in_latin_letters(text):
        return None
    from stfilters.text.latin import latin_spelling  # It brings numpy too.

    spelling = latin_spelling(lang)
    return spelling.respell(text) if spelling else None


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
