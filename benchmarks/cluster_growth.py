"""How the time to train clusters grows with tokens and classes: python -m benchmarks.cluster_growth CORPORA."""

import time
from itertools import islice
from pathlib import Path

import click

from recipes.corpora import corpora_argument, raw_lines
from stfilters.clusters.bigrams import count_bigrams, sentences
from stfilters.clusters.training import train

# Tweets, and the numbers of classes to try on them.
RUNS = {15_000: [1000], 60_000: [250, 500, 1000, 2000], 240_000: [1000]}


@click.command(help=__doc__)
@corpora_argument
def main(corpora: Path) -> None:
    # The first run compiles the loops.
    train(count_bigrams([[["a", "b", "c"]]]), 2)
    print("tokens", "words", "classes", "CPU seconds", sep="\t")
    for tweets, sizes in RUNS.items():
        records = ({"lang": "en", "text": line} for line in islice(raw_lines(corpora, "en.tweets"), tweets))
        bigrams = count_bigrams([sentences(records)], min_count=3)
        for classes in sizes:
            start = time.process_time()
            train(bigrams, classes)
            seconds = round(time.process_time() - start, 1)
            print(bigrams.frequencies.sum(), len(bigrams.words), classes, seconds, sep="\t", flush=True)


if __name__ == "__main__":
    main()
