"""The `brown-featurize` stage."""

from pathlib import Path

from stfilters.records import Record, by_language
from stfilters.text.cluster_set import ClusterSet, shipped_clusters
from stfilters.text.forms import LONGEST_WORD

_CACHED_TOKENS = 100_000


class BrownFeaturizer:
    """Sets `clusters`, a path or null for each token, and `cluster_set`, the name of the set they come from.

    `clusters` is a file to use for every record in place of the shipped set of its language.
    """

    name = "brown-featurize"

    def __init__(self, clusters: Path | str | None = None) -> None:
        self._given = None
        if clusters is not None:
            from stfilters.clusters.paths import open_clusters

            self._given = open_clusters(Path(clusters))
        self._paths: dict[str, _PathCache] = {}

    def __call__(self, records: list[Record]) -> list[Record]:
        for lang, group in by_language(records).items():
            if clusters := self._given or shipped_clusters(lang):
                path = self._paths.setdefault(clusters.name, _PathCache(clusters)).__getitem__
                for record in group:
                    record["cluster_set"] = clusters.name
                    record["clusters"] = [*map(path, record["tokens"])]
            else:
                for record in group:
                    record["cluster_set"] = None
                    record["clusters"] = [None] * len(record["tokens"])
        return records


class _PathCache(dict[str, str | None]):
    """The paths of the tokens seen lately."""

    def __init__(self, clusters: ClusterSet) -> None:
        self._path = clusters.path

    def __missing__(self, token: str) -> str | None:
        if len(self) >= _CACHED_TOKENS:
            self.clear()
        path = self[token[:LONGEST_WORD]] = self._path(token)
        return path
