"""The posts that are timed. Each is a generator, because a child's peak memory starts from its parent's."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from stfilters.records import Record
from stfilters.stream.files import read_objects

_LETTERS = str.maketrans("0123456789", "aeioubdgkm")


def stream(corpora: Path) -> Iterator[Record]:
    """The 100,000 tweets of crisis-stream."""
    for split in ("train", "dev", "test"):
        yield from read_objects(corpora / "events" / "crisis-stream" / f"{split}.jsonl.gz")


def one_post(corpora: Path) -> Iterator[Record]:
    return islice((post for post in stream(corpora) if post["lang"] == "en"), 1)


def ten_streams(corpora: Path) -> Iterator[Record]:
    """The stream ten times over. Each post gains a word of its own, so that an unbounded cache would show."""
    for number, post in enumerate(post for _ in range(10) for post in stream(corpora)):
        yield post | {"id": str(number), "text": f"{post['text']} {str(number).translate(_LETTERS)}"}


INPUTS: dict[str, Callable[[Path], Iterator[Record]]] = {
    "stream": stream,
    "one post": one_post,
    "ten streams": ten_streams,
}
