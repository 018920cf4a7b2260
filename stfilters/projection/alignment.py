"""The `align` stage."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from stfilters import packs
from stfilters.errors import BadRecord, StfiltersError
from stfilters.projection import pharaoh
from stfilters.projection.bitext import Bitext, Pair
from stfilters.projection.model import AlignmentModel, Evidence
from stfilters.projection.pharaoh import Link
from stfilters.projection.sentences import Words
from stfilters.projection.sides import both_sides, stretches, tokens_of
from stfilters.projection.time_words import SureLink, with_time_words
from stfilters.projection.translation import source_language
from stfilters.records import Record

# A link stands if the geometric mean of the two directions' posteriors reaches this.
THRESHOLD = 0.2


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
                waiting.append((record, [*stretches(record, source, target)], source, target))
        pairs = [tokens_of(part, source, target) for _, parts, source, target in waiting for part in parts]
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


def _check_links(given: list[Link], source: Words, target: Words) -> None:
    for i, j in given:
        if i >= len(source.tokens) or j >= len(target.tokens):
            sizes = f"the text has {len(source.tokens)} tokens and the translation {len(target.tokens)}"
            raise BadRecord(
                f"link {i}-{j} is out of range: {sizes}; links count from 0, and by spaces with --pretokenized"
            )
