"""The `brown-featurize` stage."""

from functools import cache
from pathlib import Path

from stfilters.records import Record, by_language
from stfilters.text.cluster_set import ClusterSet, shipped_clusters
from stfilters.text.word_types import Numbering, shared_numbering


class BrownFeaturizer:
    """Sets `clusters`, a path or null for each token, and `cluster_set`, the name of the set they come from.

    `clusters` is a file to use for every record in place of the shipped set of its language.
    """

    name = "brown-featurize"

    def __init__(self, clusters: Path | str | None = None) -> None:
        self._given = None
        if clusters is not None:
            from stfilters.clusters.paths import open_clusters

            self._given = _Paths(open_clusters(Path(clusters)), Numbering())

    def __call__(self, records: list[Record]) -> list[Record]:
        for lang, group in by_language(records).items():
            if paths := self._given or _shipped_paths(lang):
                paths.add_to(group)
            else:
                for record in group:
                    record["cluster_set"] = None
                    record["clusters"] = [None] * len(record["tokens"])
        return records


class _Paths:
    """One set's paths for the word types seen lately."""

    def __init__(self, clusters: ClusterSet, numbering: Numbering) -> None:
        self._clusters, self._numbering = clusters, numbering
        self._round = 0
        self._of_type: list[str | None] = []

    def add_to(self, records: list[Record]) -> None:
        with self._numbering.use() as (this_round, numbers):
            if this_round != self._round:
                self._round, self._of_type = this_round, []
            row = numbers.row([record["tokens"] for record in records])
            self._of_type += numbers.since(len(self._of_type)).paths(self._clusters)
            paths = [*map(self._of_type.__getitem__, row.types.tolist())]
        for record, start in zip(records, row.starts.tolist(), strict=True):
            record["cluster_set"] = self._clusters.name
            record["clusters"] = paths[start : start + len(record["tokens"])]


@cache
def _shipped_paths(lang: str) -> _Paths | None:
    clusters = shipped_clusters(lang)
    return _Paths(clusters, shared_numbering(lang)) if clusters else None
