"""Finding spans with a trained model."""

from collections.abc import Iterator, Sequence

import numpy as np

from stfilters.archive import Array
from stfilters.records import Record, Span
from stfilters.tagging.batch import Batch, Marks
from stfilters.tagging.emissions import Emissions
from stfilters.tagging.lattice import Lattice
from stfilters.tagging.model import Model
from stfilters.tagging.tags import BEFORE_CLASS, TagSet
from stfilters.text.word_types import Numbering, shared_numbering

# Large enough to hide numpy's cost per call, small enough to stay in the processor's cache.
POSTS_AT_ONCE = 1024


class Tagger:
    """Tags records that have `text`, `tokens` and `offsets`, and does not change them."""

    def __init__(self, model: Model, lang: str | None = None) -> None:
        """Give `lang` if it will see all the posts in that language: it then shares work with the other stages."""
        self.model = model
        self._tags = TagSet(model.tags)
        self.labels = self._tags.labels
        self._attributes = [
            dict(zip(("label", "class"), label.split(BEFORE_CLASS), strict=False)) for label in self.labels
        ]
        self._emissions = Emissions(model, shared_numbering(lang) if lang else Numbering())

    def tag(self, records: Sequence[Record], marks: Marks | None = None, confidence: bool = False) -> list[list[Span]]:
        """Each record's spans, in order. A `confidence` is the label's marginal, averaged over the span's tokens."""
        found: list[list[Span]] = [[] for _ in records]
        for done, batch, lattice in self._lattices(records, marks):
            firsts, lasts, labels = self._tags.runs(lattice.best_labels())
            posts = batch.starts.searchsorted(firsts, side="right") - 1
            starts = batch.starts[posts]
            spans = []
            for post, first, last, label in zip(
                (posts + done).tolist(),
                (firsts - starts).tolist(),
                (lasts - starts).tolist(),
                labels.tolist(),
                strict=True,
            ):
                record = records[post]
                text, offsets = record["text"], record["offsets"]
                start, end = offsets[first], offsets[last] + len(record["tokens"][last])
                if text[start] == "#" and end - start > 1:
                    start += 1
                span = {"start": start, "end": end, "text": text[start:end], **self._attributes[label]}
                found[post].append(span)
                spans.append(span)
            if confidence and spans:
                marginals = self._by_label(lattice.marginals())
                for span, first, last, label in zip(spans, firsts, lasts, labels, strict=True):
                    span["confidence"] = round(float(marginals[first : last + 1, label].mean()), 4)
        return found

    def marginals(self, records: Sequence[Record], marks: Marks | None = None) -> list[Array]:
        """For each record, [tokens, labels]: the probability of each of `self.labels`, of which "O" is the first."""
        found = []
        for _, batch, lattice in self._lattices(records, marks):
            marginals = self._by_label(lattice.marginals())
            ends = batch.starts + batch.lengths
            found += [marginals[start:end] for start, end in zip(batch.starts.tolist(), ends.tolist(), strict=True)]
        return found

    def _by_label(self, marginals: Array) -> Array:
        summed: Array = marginals @ np.eye(len(self.labels))[self._tags.label_of]
        return summed

    def _lattices(self, records: Sequence[Record], marks: Marks | None) -> Iterator[tuple[int, Batch, Lattice]]:
        for done in range(0, len(records), POSTS_AT_ONCE):
            part = slice(done, done + POSTS_AT_ONCE)
            batch, scores = self._emissions(records[part], None if marks is None else marks[part])
            yield done, batch, Lattice(scores, batch.starts, batch.lengths, self.model.transitions)
