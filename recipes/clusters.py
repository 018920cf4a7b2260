"""Compile spaCy's published English clusters into models/en/clusters.stf: python -m recipes.clusters CORPORA."""

import sys
from pathlib import Path

from stfilters import packs
from stfilters.clusters.paths import cluster_set, read_paths
from stfilters.text.forms import placeholder


def main(corpora: Path) -> None:
    entries = read_paths(corpora / "text" / "brown-ready" / "en.spacy.paths.xz")
    # A word that differs from its placeholder is a link, a handle, an address or a long number.
    clusters = cluster_set("en", (entry for entry in entries if placeholder(entry.word) == entry.word))
    clusters.save(packs.MODELS / "en" / "clusters.stf")
    print(f"{clusters.name}: {len(clusters.table):,} words")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
