"""A named set of Brown clusters."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from stfilters import archive, packs
from stfilters.arrays import Array
from stfilters.text.word_table import WordTable
from stfilters.text.word_types import WordTypes

KIND = "clusters"
VERSION = 1


@dataclass(frozen=True)
class ClusterSet:
    """`name` ends in a digest of the content, so two sets of one name are equal, and share their look-ups."""

    name: str
    table: WordTable = field(compare=False)

    @classmethod
    def build(cls, prefix: str, paths: Mapping[str, str]) -> "ClusterSet":
        digest = hashlib.sha256(repr(sorted(paths.items())).encode()).hexdigest()[:8]
        return cls(f"{prefix}-{len(set(paths.values()))}-{digest}", WordTable.build(paths))

    @classmethod
    def load(cls, path: Path) -> "ClusterSet":
        meta, arrays = archive.read(path, KIND, VERSION)
        return cls(meta["name"], WordTable(arrays))

    def save(self, path: Path) -> None:
        archive.write(path, KIND, VERSION, {"name": self.name}, self.table.arrays)

    def paths(self, types: WordTypes) -> Array:
        """The path of each word as written, or else of its normal form, or else None."""
        codes, normals = self.table.codes(types.words), types.normals
        others = [at for at in (codes < 0).nonzero()[0].tolist() if normals[at] != types.words[at]]
        codes[others] = self.table.codes(map(normals.__getitem__, others))
        paths: Array = self._paths_by_code[codes]
        return paths

    @cached_property
    def _paths_by_code(self) -> Array:
        return np.array([*self.table.values, None], object)


@cache
def shipped_clusters(lang: str) -> ClusterSet | None:
    path = packs.shipped_model(lang, "clusters")
    return ClusterSet.load(path) if path else None
