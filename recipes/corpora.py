"""Reading the corpus folder, which is not part of this repository."""

import re
from collections.abc import Iterator
from pathlib import Path

import click
import orjson
from xopen import xopen

from stfilters.records import Record
from stfilters.text.tokens import tokenize

corpora_argument = click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))

_NOT_WORDING = re.compile(r"https?://\S+|@\s?\w+|\bRT\b|[\W\d_]")

# The parallel text: translations by people, none of it dev or test data of ours.
_SHARED = {"tatoeba": "train", "ntrex": "test", "flores200": "devtest", "wmt24pp": "test"}
PARALLEL_SPLITS = {
    "de": {"wmt-news": "train", "footweets": "train", **_SHARED},
    "bg": {"europarl": "train", **_SHARED},
}


def read(corpora: Path, name: str, split: str) -> list[Record]:
    """One split of one corpus, such as read(corpora, "space/wnut16", "train")."""
    with xopen(corpora / name / f"{split}.jsonl.gz", "rb", threads=0) as file:
        return [orjson.loads(line) for line in file]


def raw_lines(corpora: Path, name: str) -> Iterator[str]:
    """Unlabelled text, such as raw_lines(corpora, "en.tweets")."""
    with xopen(_raw_path(corpora, name), "rt", encoding="utf-8", newline="\n", threads=0) as file:
        yield from (line.rstrip("\n") for line in file)


def has_raw(corpora: Path, name: str) -> bool:
    return _raw_path(corpora, name).exists()


def _raw_path(corpora: Path, name: str) -> Path:
    return corpora / "text" / "raw" / f"{name}.txt.xz"


def tokenised(record: Record) -> Record:
    record["tokens"], record["offsets"] = tokenize(record["text"], record["lang"])
    return record


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in case, spacing, punctuation, digits, links and handles."""
    return _NOT_WORDING.sub("", text).lower()


def held_out(corpora: Path, *tasks: str) -> set[str]:
    """The fingerprints of all dev and test texts of these tasks, such as "space", to keep them out of training."""
    return {
        fingerprint(record["text"])
        for task in tasks
        for pattern in ("*/dev*.jsonl.gz", "*/test.jsonl.gz")
        for path in (corpora / task).glob(pattern)
        for record in read(path.parent.parent, path.parent.name, path.name.removesuffix(".jsonl.gz"))
    }


def parallel_text(corpora: Path, lang: str) -> list[Record]:
    """Each record says which `corpus` it is from. NTREX and WMT24++ name their only split "test"."""
    return [
        record | {"corpus": name}
        for name, split in PARALLEL_SPLITS[lang].items()
        for record in read(corpora, f"parallel/{name}-en-{lang}", split)
    ]
