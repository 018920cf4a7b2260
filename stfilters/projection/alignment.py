"""The `align` stage."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from stfilters import packs
from stfilters.errors import BadRecord, StfiltersError
from stfilters.projection import pharaoh
from stfilters.projection.bitext import Bitext, Pair
from stfilters.projection.model import AlignmentModel, Evidence
from stfilters.projection.pharaoh import Link
from stfilters.projection.sentences import Words, cut_evenly, paired_sentences
from stfilters.projection.time_words import SureLink, with_time_words
from stfilters.projection.training import train_model
from stfilters.projection.translation import has_translation, source_language
from stfilters.records import Record
from stfilters.text.stage import Tokenizer

# A link stands if the geometric mean of the two directions' posteriors reaches this.
THRESHOLD = 0.2
# Work grows with the cube of a sentence's length, so a longer text is aligned in parts.
LONGEST_PART = 120


class Aligner:
    """Sets `alignment` where it is missing, with `alignment_confidence` and the tokens that it counts."""

    name = "align"

    def __init__(self, to: str, model: AlignmentModel | Path | None = None, pretokenized: bool = False) -> None:
        self._to = to
        self._given = model
        self._pretokenized = pretokenized

    @cached_property
    def _model(self) -> AlignmentModel:
        given = self._given or packs.shipped_model(self._to, "aligner")
        if given is None:
            raise StfiltersError(f"no aligner to {self._to}; make one with train-aligner, and name it with --model")
        model = given if isinstance(given, AlignmentModel) else AlignmentModel.load(Path(given))
        if model.languages[1] != self._to:
            raise StfiltersError(f"this aligner is from {' to '.join(model.languages)}; change --to or --model")
        return model

    def __call__(self, records: list[Record]) -> list[Record]:
        sides = [both_sides(record, self._to, self._pretokenized) for record in records]
        waiting = []
        for record, (source, target) in zip(records, sides, strict=True):
            if record.get("alignment") is not None:
                _check_links(pharaoh.parse(record["alignment"]), source, target)
            elif source_language(record) != (expected := self._model.languages[0]):
                raise BadRecord(
                    f"the text is in {record['lang']}, and the aligner is for {expected}; set --lang or --model"
                )
            else:
                waiting.append((record, [*_parts(record, source, target)], source, target))
        pairs = [_tokens(part, source, target) for _, parts, source, target in waiting for part in parts]
        results = iter(links(self._model, pairs) if pairs else ())
        for record, parts, _, _ in waiting:
            found = [(a.start + i, b.start + j, sure) for a, b in parts for i, j, sure in next(results)]
            record["alignment"] = pharaoh.written((i, j) for i, j, _ in found)
            record["alignment_confidence"] = [sure for _, _, sure in found]
        for record, (source, target) in zip(records, sides, strict=True):
            record.update(translation_lang=self._to, text_tokens=source.tokens, translation_tokens=target.tokens)
        return records


def links(model: AlignmentModel, pairs: Sequence[Pair]) -> list[list[SureLink]]:
    """For each pair, its links in order."""
    bitext = Bitext(pairs)
    evidence = Evidence(model, bitext)
    found: list[list[SureLink]] = [[] for _ in pairs]
    for batch in bitext.batches():
        agreed = np.multiply(*evidence.posteriors(batch))
        rows, i, j = chosen = np.nonzero(agreed >= THRESHOLD**2)
        flat = list(zip(i.tolist(), j.tolist(), np.sqrt(agreed[chosen]).round(2).tolist(), strict=True))
        bounds = rows.searchsorted(np.arange(len(agreed) + 1)).tolist()
        for row, number in enumerate(batch.numbers.tolist()):
            found[number] = with_time_words(flat[bounds[row] : bounds[row + 1]], pairs[number][1], model.languages[1])
    return found


def train_aligner(
    records: Iterable[Record], to: str, pretokenized: bool = False, dictionary: Sequence[Pair] = ()
) -> AlignmentModel:
    """A model from records that have a `translation`, all from one language."""
    pairs: list[Pair] = []
    sources = set()
    for record in records:
        try:
            sides = both_sides(record, to, pretokenized)
            pairs += [_tokens(part, *sides) for part in _parts(record, *sides)]
        except BadRecord as error:
            raise StfiltersError(f"id {record.get('id')}: {error}") from None
        sources.add(source_language(record))
    if len(sources) > 1:
        raise StfiltersError(f"the texts are in {', '.join(sorted(sources))}; train on one language, or set --lang")
    return train_model((min(sources, default=""), to), pairs, dictionary)


def both_sides(record: Record, to: str, pretokenized: bool) -> tuple[Words, Words]:
    """The tokens that the record's links count: those it names, or else our own."""
    if not has_translation(record, to):
        raise BadRecord("no translation; give the record one, or run `stfilters translate` first")
    text, translation = record["text"], record.get("translation") or ""
    if pretokenized:
        return _located(text, text.split()), _located(translation, translation.split())
    given, given_target = record.get("text_tokens") or record.get("tokens"), record.get("translation_tokens")
    return (
        _located(text, given) if given else Words.of(text, source_language(record)),
        _located(translation, given_target) if given_target else Words.of(translation, to),
    )


def _located(text: str, tokens: list[str]) -> Words:
    [record] = Tokenizer()([{"text": text, "lang": "und", "tokens": tokens}])
    return Words(text, tokens, record["offsets"])


def _check_links(given: list[Link], source: Words, target: Words) -> None:
    for i, j in given:
        if i >= len(source.tokens) or j >= len(target.tokens):
            sizes = f"the text has {len(source.tokens)} tokens and the translation {len(target.tokens)}"
            raise BadRecord(
                f"link {i}-{j} is out of range: {sizes}; links count from 0, and by spaces with --pretokenized"
            )


def _parts(record: Record, source: Words, target: Words) -> Iterator[tuple[range, range]]:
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


def _tokens(part: tuple[range, range], source: Words, target: Words) -> Pair:
    return source.tokens[part[0].start : part[0].stop], target.tokens[part[1].start : part[1].stop]
