"""The unlabelled text from which a teacher gets its posts."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from recipes.corpora import fingerprint, held_out, raw_lines, read, tokenised
from stfilters.records import Record


@cache
def dev_and_test(corpora: Path) -> set[str]:
    """The fingerprints of every task's dev and test texts."""
    unseen = held_out(corpora, "space", "ground", "time", "events")
    for path in (corpora / "events").glob("*/posts.*.jsonl.gz"):
        if (split := path.name.removesuffix(".jsonl.gz")) != "posts.train":
            unseen |= {fingerprint(post["text"]) for post in read(path.parent.parent, path.parent.name, split)}
    return unseen


def raw_posts(corpora: Path, source: str) -> Iterator[Record]:
    """Those of a `source` such as "de.news", tokenised, with their `line` in it. None is a dev or test text."""
    unseen = dev_and_test(corpora)
    for number, line in enumerate(raw_lines(corpora, source)):
        if (key := fingerprint(line)) and key not in unseen:
            yield tokenised({"lang": source.partition(".")[0], "text": line, "source": source, "line": number})
