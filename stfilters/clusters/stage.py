"""The `brown-featurize` stage."""

from pathlib import Path

from stfilters.records import Record, by_language
from stfilters.text.token_forms import reads_forms
from stfilters.text.word_table import ClusterSet, shipped_clusters
from stfilters.text.word_types import padded_tokens


class BrownFeaturizer:
    """Sets `clusters`, a path or null for each token, and `cluster_set`, the name of the set they come from.

    `clusters` is a file to use for every record in place of the shipped set of its language.
    """

    name = "brown-featurize"
    needs = ("tokenize",)
    keeps_tokens = True

    def __init__(self, clusters: Path | str | None = None) -> None:
        self._given = None
        if clusters is not None:
            from stfilters.clusters.paths import open_clusters

            self._given = open_clusters(Path(clusters))

    @reads_forms
    def __call__(self, records: list[Record]) -> list[Record]:
        for lang, group in by_language(records).items():
            if clusters := self._given or shipped_clusters(lang):
                _add_paths(group, clusters)
            else:
                for record in group:
                    record["cluster_set"] = None
                    record["clusters"] = [None] * len(record["tokens"])
        return records


def _add_paths(records: list[Record], clusters: ClusterSet) -> None:
    padded, name = padded_tokens(records), clusters.name
    paths = padded.values(clusters, clusters.paths).tolist()
    for record, start, end in zip(
        records, padded.starts.tolist(), (padded.starts + padded.lengths).tolist(), strict=True
    ):
        record["cluster_set"] = name
        record["clusters"] = paths[start:end]
