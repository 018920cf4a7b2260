"""Finding spans with a trained model."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from stfilters import packs
from stfilters.arrays import Array
from stfilters.records import Record, Span
from stfilters.tagging.batch import Marks, Stretch, TokenBatch
from stfilters.tagging.emissions import Emissions
from stfilters.tagging.lattice import Lattice
from stfilters.tagging.model import Model
from stfilters.tagging.tags import BEFORE_CLASS, TagSet
from stfilters.text.padded import padded_tokens
from stfilters.text.token_ranges import span_over

# Large enough to hide numpy's cost per call, small enough to bound the memory of its arrays.
STRETCHES_AT_ONCE = 2048


class Tagger:
    """Tags records that have `text`, `tokens` and `offsets`, and does not change them."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._tags = TagSet(model.tags)
        self.labels = self._tags.labels
        self._plain_labels, _, self._classes = zip(
            *(label.partition(BEFORE_CLASS) for label in self.labels), strict=True
        )
        self._emissions = Emissions(model)
        self.serves = cache(model.serves)

    def __reduce__(self) -> tuple[type["Tagger"], tuple[Model]]:
        """Its indexes hold only in this process, so a copy for another, as Spark makes, builds its own."""
        return Tagger, (self.model,)

    def tag(self, records: Sequence[Record], marks: Marks | None = None, confidence: bool = False) -> list[list[Span]]:
        """Each record's spans, in order. A `confidence` is the label's marginal, averaged over the span's tokens."""
        return list(self.spans(records, marks, confidence))

    def spans(
        self,
        records: Sequence[Record],
        marks: Marks | None = None,
        confidence: bool = False,
        stretches: Sequence[Stretch] | None = None,
    ) -> Iterator[list[Span]]:
        """As `tag`, a record at a time, so that the caller finds each one still in the CPU cache.

        With `stretches`, which are in order, only those are read.
        """
        lattices = self._lattices(records, marks, stretches)
        found = chain.from_iterable(self._decode(batch, lattice, confidence) for batch, lattice in lattices)
        done = 0
        spans: list[Span] = []
        for post, first, last, label, marginal in found:
            while done < post:
                yield spans
                done, spans = done + 1, []
            spans.append(span := span_over(records[post], first, last + 1))
            if span["text"][0] == "#" and len(span["text"]) > 1:
                span["start"], span["text"] = span["start"] + 1, span["text"][1:]
            span["label"] = self._plain_labels[label]
            if kind := self._classes[label]:
                span["class"] = kind
            if confidence:
                span["confidence"] = marginal
        for _ in range(done, len(records)):
            yield spans
            spans = []

    def _decode(
        self, batch: TokenBatch, lattice: Lattice, confidence: bool
    ) -> Iterator[tuple[int, int, int, int, float]]:
        """For each span: its record's number, its first and last token, its label's number, and its confidence."""
        firsts, lasts, labels = self._tags.runs(lattice.best_labels())
        confidences = [0.0] * len(labels)
        if confidence and len(labels):
            marginals = self._by_label(lattice.marginals())
            runs = zip(firsts, lasts, labels, strict=True)
            confidences = [round(float(marginals[first : last + 1, label].mean()), 4) for first, last, label in runs]
        stretch = batch.starts.searchsorted(firsts, side="right") - 1
        shift = (batch.firsts - batch.starts)[stretch]
        columns = batch.posts[stretch], firsts + shift, lasts + shift, labels
        return zip(*[column.tolist() for column in columns], confidences, strict=True)

    def marginals(self, records: Sequence[Record], marks: Marks | None = None) -> list[Array]:
        """For each record, [tokens, labels]: the probability of each of `self.labels`, of which "O" is the first."""
        found = []
        for batch, lattice in self._lattices(records, marks):
            marginals = self._by_label(lattice.marginals())
            ends = batch.starts + batch.lengths
            found += [marginals[start:end] for start, end in zip(batch.starts.tolist(), ends.tolist(), strict=True)]
        return found

    def _by_label(self, marginals: Array) -> Array:
        summed: Array = marginals @ np.eye(len(self.labels))[self._tags.label_of]
        return summed

    def _lattices(
        self, records: Sequence[Record], marks: Marks | None, stretches: Sequence[Stretch] | None = None
    ) -> Iterator[tuple[TokenBatch, Lattice]]:
        padded = padded_tokens(records)
        if stretches is None and len(records) > STRETCHES_AT_ONCE:
            stretches = [(post, 0, length) for post, length in enumerate(padded.lengths.tolist())]
        for done in range(0, len(records if stretches is None else stretches), STRETCHES_AT_ONCE):
            part = slice(done, done + STRETCHES_AT_ONCE)
            batch = TokenBatch(records, padded, self.model.lexicon, stretches and stretches[part])
            scores = self._emissions(batch, None if marks is None else marks[part])
            yield batch, Lattice(scores, batch.starts, batch.lengths, self.model.transitions)


def open_tagger(model: Model | Path | str) -> Tagger:
    return Tagger(model if isinstance(model, Model) else Model.load(Path(model)))


@cache
def shipped_tagger(lang: str, name: str) -> Tagger | None:
    """The language's own tagger of this name, if it has one."""
    path = packs.shipped_model(lang, name)
    return open_tagger(path) if path else None
