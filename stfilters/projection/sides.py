"""A record's text and its translation as tokens, and the stretches of them that are aligned together."""

import math
from bisect import bisect_left
from typing import NamedTuple

from stfilters.errors import BadRecord
from stfilters.projection.bitext import Pair
from stfilters.projection.sentence_pairs import Stretch, paired_sentences
from stfilters.projection.sentences import Words, cut_evenly
from stfilters.projection.translation import check_translation, source_language
from stfilters.records import Record
from stfilters.text.stage import Tokenizer

# Work grows with the cube of a sentence's length, so a longer text is aligned in parts.
_LONGEST_STRETCH = 120


class Sides(NamedTuple):
    source: Words
    target: Words

    def tokens_of(self, stretch: Stretch) -> Pair:
        a, b = stretch
        return self.source.tokens[a.start : a.stop], self.target.tokens[b.start : b.stop]


def both_sides(record: Record, to: str, pretokenized: bool) -> Sides:
    """The tokens that the record's links count: those between spaces, those it names, or else our own."""
    check_translation(record, to)
    text, translation = record["text"], record.get("translation") or ""
    if pretokenized:
        text_tokens, translation_tokens = text.split(), translation.split()
    else:
        text_tokens = record.get("text_tokens") or record.get("tokens")
        translation_tokens = record.get("translation_tokens")
    return Sides(_words(text, source_language(record), text_tokens), _words(translation, to, translation_tokens))


def _words(text: str, lang: str, given_tokens: object) -> Words:
    if not given_tokens:
        return Words.of(text, lang)
    try:
        [record] = Tokenizer()([{"text": text, "lang": lang, "tokens": given_tokens}])
    except BadRecord:
        cure = "if you edited one, remove text_tokens, translation_tokens, alignment and segments"
        raise BadRecord(f"the tokens do not fit the text or its translation; {cure}") from None
    return Words(text, lang, record["tokens"], record["offsets"])


def stretches(record: Record, sides: Sides) -> list[Stretch]:
    """Stretches of tokens that translate each other, in order: none empty, and none too long."""
    source, target = range(len(sides.source.tokens)), range(len(sides.target.tokens))
    if record.get("segments"):
        paired = _segments(record["segments"], sides)
    elif not (source and target):
        return []
    elif max(len(source), len(target)) > _LONGEST_STRETCH:
        paired = paired_sentences(*sides)
    else:
        return [(source, target)]
    return [(a, b) for stretch in paired for a, b in _cut_to_length(*stretch) if a and b]


def _cut_to_length(source: range, target: range) -> list[Stretch]:
    parts = math.ceil(max(len(source), len(target)) / _LONGEST_STRETCH)
    return list(zip(cut_evenly(source, parts), cut_evenly(target, parts), strict=True))


def _segments(segments: list[list[int]], sides: Sides) -> list[Stretch]:
    """The tokens in each of the `segments` that `translate` wrote. The last must end where both texts do."""
    source, target = sides

    def between(words: Words, start: int, end: int) -> range:
        return range(bisect_left(words.offsets, start), bisect_left(words.offsets, end))

    try:
        _, source_end, _, target_end = segments[-1]
        if (source_end, target_end) == (len(source.text.rstrip()), len(target.text.rstrip())):
            return [(between(source, a, b), between(target, c, d)) for a, b, c, d in segments]
    except (TypeError, ValueError, LookupError):
        pass
    raise BadRecord("`segments` does not fit the text and its translation; remove it")
