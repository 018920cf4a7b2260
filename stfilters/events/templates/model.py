"""A template model: a CRF that labels tokens with slots, and the schema that it was trained for."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np

from stfilters import archive
from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.events.posts import Mention, Post
from stfilters.events.schema import DEFAULT_SCHEMA, Schema, load_schema, parse_schema, shipped_schemas
from stfilters.events.templates.background import Summary
from stfilters.events.templates.features import Method, Outline, marks_of, outline_of
from stfilters.packs import model_file
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import Tagger

KIND = "template model"
VERSION = 2

# Mentions, each with a probability for every column.
Scored = list[tuple[Mention, list[float]]]


@dataclass(frozen=True)
class TemplateModel:
    schema: Schema
    method: Method
    crf: Model

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger(self.crf)

    @cached_property
    def columns(self) -> dict[str, int]:
        """Where each slot that the CRF has learnt stands in a row of probabilities. Column 0 is "no slot"."""
        return {label: column for column, label in enumerate(self._tagger.labels) if column}

    def score(self, posts: Sequence[tuple[Post, Summary]]) -> Iterator[Scored]:
        """For each post, its mentions with their marginals, averaged over their tokens (Diamonds footnote 10)."""
        # Posts that look alike to the CRF, as retweets and many short ones do, are decoded once.
        numbers: dict[tuple[tuple[str, ...], Outline], int] = {}
        looks = [
            numbers.setdefault((post.words, outline_of(post, summary, self.method)), len(numbers))
            for post, summary in posts
        ]
        marginals = self._tagger.marginals(
            [{"tokens": words} for words, _ in numbers], [marks_of(outline) for _, outline in numbers]
        )
        first_rows = [0, *accumulate(map(len, marginals))]
        mentions, starts, lengths = [], [], []
        for (post, _), look in zip(posts, looks, strict=True):
            found = post.mentions + self._tagged_text(post, marginals[look]) if post.pieces else post.mentions
            mentions.append(found)
            for mention in found:
                starts.append(first_rows[look] + mention.at)
                lengths.append(mention.end - mention.start)
        rows = iter(_means(np.concatenate(marginals), np.array(starts, int), np.array(lengths, int)))
        return (list(zip(found, rows, strict=False)) for found in mentions)

    def _tagged_text(self, post: Post, marginals: Array) -> list[Mention]:
        """Any run of tokens can be a name, so here the CRF has to find the mention too."""
        known = {(mention.start, mention.end) for mention in post.mentions if mention.kind == "text"}
        found, start = [], 0
        for column, run in groupby(marginals.round(4).argmax(axis=1).tolist()):
            end, slot = start + len(list(run)), self.schema.slots.get(self._tagger.labels[column])
            if slot and slot.type == "text" and (start, end) not in known:
                text = "".join(post.pieces[start:end]).strip().lstrip("#")
                found.append(Mention(start, end, "text", text, (slot.name,), at=start))
            start = end
        return found

    def save(self, path: Path) -> None:
        crf, arrays = self.crf.pack()
        archive.write(
            path, KIND, VERSION, {"schema": self.schema.source, "method": asdict(self.method), "crf": crf}, arrays
        )

    @classmethod
    def load(cls, path: Path, schema: Schema | None = None) -> "TemplateModel":
        meta, arrays = archive.read(path, KIND, VERSION)
        own = parse_schema(meta["schema"])
        if schema and schema.slots.keys().isdisjoint(own.slots):
            raise StfiltersError(
                f"{path} was trained for {own.name}, which has no slot of {schema.name}; omit --schema"
            )
        return cls(schema or own, Method(**meta["method"]), Model.unpack(meta["crf"], arrays))


def _means(marginals: Array, starts: Array, lengths: Array) -> list[list[float]]:
    """The mean of each run of rows."""
    sums = marginals[starts]  # [mentions, labels]
    for ahead in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > ahead)
        sums[longer] += marginals[starts[longer] + ahead]
    # Rounded, because a matrix product's last bits depend on the size of the batch.
    rows: list[list[float]] = (sums / lengths[:, None]).round(4).tolist()
    return rows


def open_model(schema: str | Path | None = None, model: Path | None = None) -> TemplateModel:
    """The model in a file, which brings its own schema, or else the one shipped for the schema."""
    if model is not None:
        return TemplateModel.load(model, load_schema(schema) if schema else None)
    loaded = load_schema(schema or DEFAULT_SCHEMA)
    if loaded.name not in shipped_schemas():
        cure = "make one with `stfilters train-events`, and name it with --model"
        raise StfiltersError(f"no model is shipped for the schema {loaded.name}; {cure}")
    return TemplateModel.load(model_file(f"{loaded.name}.stf"), loaded)
