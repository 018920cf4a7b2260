"""The `align` stage."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stfilters import packs
from stfilters.errors import BadRecord, StfiltersError
from stfilters.projection import pharaoh
from stfilters.projection.bitext import SIDES, Bitext, Pair
from stfilters.projection.evidence import Evidence
from stfilters.projection.model import AlignmentModel
from stfilters.projection.pharaoh import WeightedLink
from stfilters.projection.sentence_pairs import Stretch
from stfilters.projection.sides import Sides, both_sides, stretches
from stfilters.projection.time_words import TimeWords
from stfilters.projection.translation import source_language
from stfilters.projection.word_features import Describer
from stfilters.records import Record

# A link stands if the geometric mean of the two directions' posteriors reaches this.
THRESHOLD = 0.2


class Alignment(NamedTuple):
    sides: Sides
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
        waiting: list[tuple[Alignment, Stretch]] = []
        for record in records:
            alignment = Alignment(both_sides(record, self._to, self._pretokenized), [])
            if record.get("alignment") is None:
                self._check_language(record)
                waiting += [(alignment, stretch) for stretch in stretches(record, alignment.sides)]
            else:
                alignment.links.extend(_given_links(record, alignment.sides))
            alignments.append(alignment)
        pairs = [alignment.sides.tokens_of(stretch) for alignment, stretch in waiting]
        for (alignment, (source, target)), links in zip(waiting, self._links(pairs) if pairs else (), strict=True):
            if source.start or target.start:
                links = [(source[i], target[j], confidence) for i, j, confidence in links]
            alignment.links.extend(links)
        for record, (sides, links) in zip(records, alignments, strict=True):
            if record.get("alignment") is None:
                record["alignment"] = pharaoh.written(links)
                record["alignment_confidence"] = [confidence for _, _, confidence in links]
            record["translation_lang"] = self._to
            record["text_tokens"], record["translation_tokens"] = sides.source.tokens, sides.target.tokens
        return alignments

    def _check_language(self, record: Record) -> None:
        if (lang := source_language(record)) != (expected := self._model.languages[0]):
            raise BadRecord(f"the text is in {lang}, and the aligner is for {expected}; set --lang or --model")

    def _links(self, pairs: Sequence[Pair]) -> list[list[WeightedLink]]:
        """For each pair, its links in order."""
        bitext = Bitext(pairs)
        evidence = Evidence(self._model, [self._describers[side](bitext.types[side]) for side in SIDES])
        found: list[list[WeightedLink]] = [[] for _ in pairs]
        for batch in bitext.batches():
            agreed = np.multiply(*evidence.posteriors(batch), order="C")
            cells = np.flatnonzero(agreed >= THRESHOLD**2)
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
    def _describers(self) -> list[Describer]:
        return [Describer(self._model, side) for side in SIDES]

    @cached_property
    def _time_words(self) -> TimeWords:
        return TimeWords(self._to)


def _given_links(record: Record, sides: Sides) -> list[WeightedLink]:
    """The record's own `alignment`, checked. Its links are sure unless `alignment_confidence` has a figure for each."""
    links = pharaoh.parse(record["alignment"])
    in_source, in_target = len(sides.source.tokens), len(sides.target.tokens)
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
