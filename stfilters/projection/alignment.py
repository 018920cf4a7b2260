"""Word alignment: the `align` stage, which links the tokens of a record's text to those of its translation."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, lru_cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stfilters import packs
from stfilters.errors import BadRecord, StfiltersError
from stfilters.projection import pharaoh
from stfilters.projection.model import SIDES, AlignmentModel, Bitext, LinkScorer, Pair, WordFeaturizer
from stfilters.projection.pharaoh import WeightedLink
from stfilters.projection.sentences import (
    RangePair,
    TokenizedText,
    cut_evenly,
    paired_sentences,
)
from stfilters.projection.translation import check_translation, source_language
from stfilters.records import Record
from stfilters.temporal.reading.vocabulary import vocabulary
from stfilters.text.stage import Tokenizer

# A link stands if the geometric mean of the two directions' posteriors reaches this.
# Chosen among six thresholds on XL-WA's English-Bulgarian dev split.
_THRESHOLD = 0.2


class TextPair(NamedTuple):
    source: TokenizedText
    target: TokenizedText

    def tokens_of(self, ranges: RangePair) -> Pair:
        a, b = ranges
        return self.source.tokens[a.start : a.stop], self.target.tokens[b.start : b.stop]


class Alignment(NamedTuple):
    texts: TextPair
    links: list[WeightedLink]


class Aligner:
    """Sets `alignment` where it is missing, with `alignment_confidence` and the tokens that it counts."""

    name = "align"

    def __init__(self, to: str, model: AlignmentModel | Path | None = None, pretokenized: bool = False) -> None:
        self._to = to
        self._given_model = model
        self._pretokenized = pretokenized

    def __call__(self, records: list[Record]) -> list[Record]:
        self.align(records)
        return records

    def align(self, records: list[Record]) -> list[Alignment]:
        """Set the records' fields, and return what they now say."""
        alignments: list[Alignment] = []
        waiting: list[tuple[Alignment, RangePair]] = []
        for record in records:
            alignment = Alignment(text_pair(record, self._to, self._pretokenized), [])
            if record.get("alignment") is None:
                self._check_language(record)
                waiting += [(alignment, ranges) for ranges in sentence_pairs(record, alignment.texts)]
            else:
                alignment.links.extend(_given_links(record, alignment.texts))
            alignments.append(alignment)
        pairs = [alignment.texts.tokens_of(ranges) for alignment, ranges in waiting]
        for (alignment, (source, target)), links in zip(waiting, self._links(pairs) if pairs else (), strict=True):
            if source.start or target.start:
                links = [(source[i], target[j], confidence) for i, j, confidence in links]
            alignment.links.extend(links)
        for record, (texts, links) in zip(records, alignments, strict=True):
            if record.get("alignment") is None:
                record["alignment"] = pharaoh.written(links)
                record["alignment_confidence"] = [confidence for _, _, confidence in links]
            record["translation_lang"] = self._to
            record["text_tokens"], record["translation_tokens"] = texts.source.tokens, texts.target.tokens
        return alignments

    def _check_language(self, record: Record) -> None:
        if (lang := source_language(record)) != (expected := self._model.languages[0]):
            raise BadRecord(f"the text is in {lang}, and the aligner is for {expected}; set --lang or --model")

    def _links(self, pairs: Sequence[Pair]) -> list[list[WeightedLink]]:
        """For each pair, its links in order."""
        bitext = Bitext(pairs)
        scorer = LinkScorer(self._model, [self._featurizers[side](bitext.types[side]) for side in SIDES])
        found: list[list[WeightedLink]] = [[] for _ in pairs]
        for batch in bitext.batches():
            agreed = np.multiply(*scorer.posteriors(batch), order="C")
            cells = np.flatnonzero(agreed >= _THRESHOLD**2)
            rows, i, j = np.unravel_index(cells, agreed.shape)
            links = list(zip(i.tolist(), j.tolist(), np.sqrt(agreed.take(cells)).round(2).tolist(), strict=True))
            bounds = rows.searchsorted(np.arange(len(agreed) + 1)).tolist()
            for row, number in enumerate(batch.numbers.tolist()):
                found[number] = self._time_words.completed(links[bounds[row] : bounds[row + 1]], pairs[number][1])
        return found

    @cached_property
    def _model(self) -> AlignmentModel:
        given = self._given_model or packs.shipped_model(self._to, "aligner")
        if given is None:
            raise StfiltersError(f"no aligner to {self._to}; make one with train-aligner, and name it with --model")
        model = given if isinstance(given, AlignmentModel) else AlignmentModel.load(Path(given))
        if model.languages[1] != self._to:
            raise StfiltersError(f"this aligner is from {' to '.join(model.languages)}; change --to or --model")
        return model

    @cached_property
    def _featurizers(self) -> list[WordFeaturizer]:
        return [WordFeaturizer(self._model, side) for side in SIDES]

    @cached_property
    def _time_words(self) -> "_TimeWords":
        return _TimeWords(self._to)


def _given_links(record: Record, texts: TextPair) -> list[WeightedLink]:
    """The record's own `alignment`, checked. Its links are sure unless `alignment_confidence` has a figure for each."""
    links = pharaoh.parse(record["alignment"])
    in_source, in_target = len(texts.source.tokens), len(texts.target.tokens)
    for i, j in links:
        if i >= in_source or j >= in_target:
            raise BadRecord(
                f"link {i}-{j} is out of range: the text has {in_source} tokens and the translation {in_target}; "
                "links count from 0, and by spaces with --pretokenized"
            )
    confidences = record.get("alignment_confidence")
    if not isinstance(confidences, list) or len(confidences) != len(links):
        confidences = [1.0] * len(links)
    return [(i, j, confidence) for (i, j), confidence in zip(links, confidences, strict=True)]


# The tokens that are aligned together


# Work grows with the cube of a sentence's length, so a longer text is aligned in parts.
_LONGEST_SENTENCE = 120


def text_pair(record: Record, to: str, pretokenized: bool) -> TextPair:
    """The tokens that the record's links count: those between spaces, those it names, or else our own."""
    check_translation(record, to)
    text, translation = record["text"], record.get("translation") or ""
    if pretokenized:
        text_tokens, translation_tokens = text.split(), translation.split()
    else:
        text_tokens = record.get("text_tokens") or record.get("tokens")
        translation_tokens = record.get("translation_tokens")
    return TextPair(_words(text, source_language(record), text_tokens), _words(translation, to, translation_tokens))


def _words(text: str, lang: str, given_tokens: object) -> TokenizedText:
    if not given_tokens:
        return TokenizedText.of(text, lang)
    try:
        [record] = Tokenizer()([{"text": text, "lang": lang, "tokens": given_tokens}])
    except BadRecord:
        cure = "if you edited one, remove text_tokens, translation_tokens, alignment and segments"
        raise BadRecord(f"the tokens do not fit the text or its translation; {cure}") from None
    return TokenizedText(text, lang, record["tokens"], record["offsets"])


def sentence_pairs(record: Record, texts: TextPair) -> list[RangePair]:
    """Ranges of tokens that translate each other, in order: none empty, and none too long."""
    source, target = range(len(texts.source.tokens)), range(len(texts.target.tokens))
    if record.get("segments"):
        paired = _segments(record["segments"], texts)
    elif not (source and target):
        return []
    elif max(len(source), len(target)) > _LONGEST_SENTENCE:
        paired = paired_sentences(*texts)
    else:
        return [(source, target)]
    return [(a, b) for ranges in paired for a, b in _cut_to_length(*ranges) if a and b]


def _cut_to_length(source: range, target: range) -> list[RangePair]:
    parts = math.ceil(max(len(source), len(target)) / _LONGEST_SENTENCE)
    return list(zip(cut_evenly(source, parts), cut_evenly(target, parts), strict=True))


def _segments(segments: list[list[int]], texts: TextPair) -> list[RangePair]:
    """The tokens in each of the `segments` that `translate` wrote. The last must end where both texts do."""
    source, target = texts

    def between(words: TokenizedText, start: int, end: int) -> range:
        return range(bisect_left(words.offsets, start), bisect_left(words.offsets, end))

    try:
        _, source_end, _, target_end = segments[-1]
        if (source_end, target_end) == (len(source.text.rstrip()), len(target.text.rstrip())):
            return [(between(source, a, b), between(target, c, d)) for a, b, c, d in segments]
    except (TypeError, ValueError, LookupError):
        pass
    raise BadRecord("`segments` does not fit the text and its translation; remove it")


# Time words that one language needs and the other does without


_TIME, _NUMBER, _JOINT = "time", "number", "joint"
# The role of each kind of word in the pack's time.tsv and numbers.tsv.
_ROLES = {
    **dict.fromkeys(("oclock", "part", "day", "unit", "units", "weekday", "month"), _TIME),
    **dict.fromkeys(("number", "ordinal", "clock", "decade"), _NUMBER),
    **dict.fromkeys(("at", "on"), _JOINT),
}
# A borrowed link is this much as sure as the one it was taken from. Set by judgement, to rank it lower for review.
_TRUST = 0.8
_WORDS_KEPT = 50_000


class _TimeWords:
    """Links for one target language's time words.

    "5am" is "5 Uhr morgens", and "tonight" is "heute Abend". The two directions of the aligner agree on only one of
    those words. The pack knows the others for time words, so they take the links of the one beside them.
    """

    def __init__(self, lang: str) -> None:
        self._senses = vocabulary(lang).senses
        self._role = lru_cache(_WORDS_KEPT)(self._find_role)

    def _find_role(self, token: str) -> str | None:
        if token[0].isdigit():
            return _NUMBER
        if token == ".":  # of an ordinal, in text that was split at spaces
            return _JOINT
        senses = self._senses.get((token.lower().rstrip("."),), ())
        return next((_ROLES[kind] for sense in senses for kind, _ in sense.meanings if kind in _ROLES), None)

    def completed(self, links: list[WeightedLink], target: Sequence[str]) -> list[WeightedLink]:
        """The sorted links of one pair, with those that its unlinked time words borrow."""
        linked = set(map(itemgetter(1), links))
        loose = {j: role for j, token in enumerate(target) if j not in linked and (role := self._role(token))}
        if not loose:
            return links
        surest = {j: (i, confidence) for i, j, confidence in sorted(links, key=itemgetter(2))}

        def lends(j: int) -> bool:
            return j in surest and self._role(target[j]) in (_TIME, _NUMBER)

        for step in (1, -1):  # from the word before, then from the word after
            for j in list(loose)[::step]:
                if j not in surest and loose[j] == _TIME and lends(j - step):
                    surest[j] = surest[j - step]
        for j, role in loose.items():
            # "morgen um 11" for "11am tomorrow"
            if role == _JOINT and lends(j - 1) and lends(j + 1) and abs(surest[j - 1][0] - surest[j + 1][0]) <= 1:
                surest[j] = surest[j - 1]
        return sorted(links + [(surest[j][0], j, round(surest[j][1] * _TRUST, 2)) for j in loose if j in surest])
