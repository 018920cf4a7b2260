"""A named set of Brown clusters."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from stfilters import archive, packs
from stfilters.text.word_table import WordTable

KIND = "clusters"
VERSION = 1


@dataclass(frozen=True)
class ClusterSet:
    """`name` ends in a digest of the content, so two sets of one name give every word the same path."""

    name: str
    table: WordTable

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

    def path(self, word: str, normal: str) -> str | None:
        """The path of a word as written, or else of its normal form."""
        return self.table.get(word) or (None if word == normal else self.table.get(normal))


@cache
def shipped_clusters(lang: str) -> ClusterSet | None:
    path = packs.shipped_model(lang, "clusters")
    return ClusterSet.load(path) if path else None
