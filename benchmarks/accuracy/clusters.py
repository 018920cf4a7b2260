"""Brown clustering against Liang's wcluster, by the mutual information that each reaches on the same tweets."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import log2
from pathlib import Path

from xopen import xopen

from benchmarks.accuracy import Bounds, Figure
from stfilters.clusters.bigrams import count_bigrams
from stfilters.clusters.paths import PathEntry, read_paths
from stfilters.clusters.training import train


def mutual_information(lines: list[list[str]], entries: list[PathEntry]) -> float:
    """Of the classes of adjacent words within a line, in bits."""
    path = {entry.word: entry.path for entry in entries}
    pairs = Counter(pair for words in lines for pair in pairwise(map(path.__getitem__, words)))
    first, second = Counter(), Counter()
    for (a, b), count in pairs.items():
        first[a] += count
        second[b] += count
    total = pairs.total()
    return sum(count * log2(count * total / first[a] / second[b]) for (a, b), count in pairs.items()) / total


def measure(corpora: Path) -> Iterator[Figure]:
    folder = corpora / "text" / "brown-peers"
    with xopen(folder / "sample.txt.xz", "rt", encoding="utf-8", threads=0) as file:
        lines = [line.split() for line in file]
    bigrams = count_bigrams([lines])
    for classes in (200, 1000):
        liang = 1000 * mutual_information(lines, read_paths(folder / f"liang-c{classes}.paths.xz"))
        ours = 1000 * mutual_information(lines, train(bigrams, classes))
        figure = Figure(f"{classes} classes, mutual information in millibits", ours, Bounds(target=liang, floor=liang))
        row = f"{classes:,}"
        yield figure.at("clusters", row, "`train-clusters`").at("clusters", row, "Liang's `wcluster`", f"{liang:.1f}")
