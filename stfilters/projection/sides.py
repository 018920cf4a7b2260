"""A record's text and its translation as tokens, and the stretches of them that are aligned together."""

from bisect import bisect_left
from collections.abc import Iterator

from stfilters.errors import BadRecord
from stfilters.projection.bitext import Pair
from stfilters.projection.sentences import Words, cut_evenly, paired_sentences
from stfilters.projection.translation import check_translation, source_language
from stfilters.records import Record
from stfilters.text.stage import Tokenizer

# Work grows with the cube of a sentence's length, so a longer text is aligned in parts.
LONGEST_PART = 120


def both_sides(record: Record, to: str, pretokenized: bool) -> tuple[Words, Words]:
    """The tokens that the record's links count: those it names, or else our own."""
    check_translation(record, to)
    text, translation = record["text"], record.get("translation") or ""
    given = [record.get("text_tokens") or record.get("tokens"), record.get("translation_tokens")]
    source, target = (
        _located(own, lang, own.split() if pretokenized else tokens) if pretokenized or tokens else Words.of(own, lang)
        for own, lang, tokens in zip((text, translation), (source_language(record), to), given, strict=True)
    )
    return source, target


def _located(text: str, lang: str, tokens: object) -> Words:
    try:
        [record] = Tokenizer()([{"text": text, "lang": lang, "tokens": tokens}])
    except BadRecord:
        stale = "text_tokens, translation_tokens, alignment and segments"
        raise BadRecord(
            f"the tokens do not fit the text or its translation; if you edited one, remove {stale}"
        ) from None
    return Words(text, lang, record["tokens"], record["offsets"])


def stretches(record: Record, source: Words, target: Words) -> Iterator[tuple[range, range]]:
    """Stretches of tokens that translate each other, in order: none empty, and none too long."""
    parts = [(range(len(source.tokens)), range(len(target.tokens)))]
    if record.get("segments"):
        parts = _segments(record["segments"], source, target)
    elif all(parts[0]) and max(map(len, parts[0])) > LONGEST_PART:
        parts = [*paired_sentences(source, target)][::-1]
    for a, b in parts:
        pieces = -(-max(len(a), len(b)) // LONGEST_PART)
        yield from filter(
            all, [(a, b)] if pieces == 1 else zip(cut_evenly(a, pieces), cut_evenly(b, pieces), strict=True)
        )


def _segments(segments: list[list[int]], source: Words, target: Words) -> list[tuple[range, range]]:
    def between(words: Words, start: int, end: int) -> range:
        return range(bisect_left(words.offsets, start), bisect_left(words.offsets, end))

    try:
        if segments[-1][1::2] == [len(source.text.rstrip()), len(target.text.rstrip())]:
            return [(between(source, a, b), between(target, c, d)) for a, b, c, d in segments]
    except (TypeError, ValueError, LookupError):
        pass
    raise BadRecord("`segments` does not fit the text and its translation; remove it")


def tokens_of(part: tuple[range, range], source: Words, target: Words) -> Pair:
    return source.tokens[part[0].start : part[0].stop], target.tokens[part[1].start : part[1].stop]
