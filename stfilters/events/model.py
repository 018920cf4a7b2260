"""A template model: a CRF that labels tokens with slots, and the schema that it was trained for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from stfilters import archive
from stfilters.errors import StfiltersError
from stfilters.events.features import marks_of
from stfilters.events.posts import Post
from stfilters.events.schema import Schema, load_schema, parse_schema, shipped_schemas
from stfilters.packs import MODELS
from stfilters.tagging.model import Model
from stfilters.tagging.tagger import Tagger

KIND = "template model"
VERSION = 1
DEFAULT_SCHEMA = "earthquake"


@dataclass(frozen=True)
class TemplateModel:
    schema: Schema
    crf: Model

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger(self.crf)

    @cached_property
    def columns(self) -> dict[str, int]:
        """Where each slot that the CRF has learnt stands in a row of `probabilities`. Column 0 is "no slot"."""
        return {label: column for column, label in enumerate(self._tagger.labels) if column}

    def probabilities(self, posts: Sequence[Post]) -> list[list[float]]:
        """A row for each mention of each post: the marginals, averaged over its tokens (Diamonds footnote 10)."""
        posts = [post for post in posts if post.mentions]
        if not posts:
            return []
        marginals = self._tagger.marginals([{"tokens": post.words} for post in posts], list(map(marks_of, posts)))
        bounds, done = [], 0
        for post in posts:
            bounds += [(done + mention.start, done + mention.end) for mention in post.mentions]
            done += len(post.words)
        starts, ends = np.array(bounds).T
        tokens = np.concatenate(marginals)  # [tokens, labels]
        sums = tokens[starts]
        for ahead in range(1, (ends - starts).max()):
            longer = np.flatnonzero(starts + ahead < ends)
            sums[longer] += tokens[starts[longer] + ahead]
        # Rounded, because a matrix product's last bits depend on the size of the batch.
        rows: list[list[float]] = (sums / (ends - starts)[:, None]).round(4).tolist()
        return rows

    def save(self, path: Path) -> None:
        meta, arrays = self.crf.pack()
        archive.write(path, KIND, VERSION, {"schema": self.schema.source, "crf": meta}, arrays)

    @classmethod
    def load(cls, path: Path, schema: Schema | None = None) -> "TemplateModel":
        meta, arrays = archive.read(path, KIND, VERSION)
        own = parse_schema(meta["schema"])
        if schema and schema.slots.keys().isdisjoint(own.slots):
            raise StfiltersError(
                f"{path} was trained for {own.name}, which has no slot of {schema.name}; omit --schema"
            )
        return cls(schema or own, Model.unpack(meta["crf"], arrays))


def shipped_path(schema: str) -> Path:
    return MODELS / f"{schema}.stf"


def open_model(schema: str | Path | None = None, model: Path | None = None) -> TemplateModel:
    """The model in a file, which brings its own schema, or else the one shipped for the schema."""
    if model is not None:
        return TemplateModel.load(model, load_schema(schema) if schema else None)
    loaded = load_schema(schema or DEFAULT_SCHEMA)
    if loaded.name not in shipped_schemas():
        cure = "make one with `stfilters train-events`, and name it with --model"
        raise StfiltersError(f"no model is shipped for the schema {loaded.name}; {cure}")
    return TemplateModel.load(shipped_path(loaded.name), loaded)
