"""Training a CRF on a teacher's labels, which are model-labelled and not gold.

Most tokens are plainly outside any span, and teach nothing. So the CRF gets only the parts of posts
in which the teacher or an earlier CRF suspects a span. Those of a frequent word are thinned out whatever their label
is, which keeps the odds that the word has in the whole text.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from recipes.teacher.text import Text
from stfilters.records import Record, Span
from stfilters.stream.readers import read_objects
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.pieces import LONGEST_POST
from stfilters.tagging.tagger import Tagger
from stfilters.tagging.training import TrainingSettings, train
from stfilters.text.forms import normal

SUSPECTED = 0.02  # a CRF's marginal
WAVERING = (35, 65)  # the teacher's per cent, between which it is not followed
POSTS_AT_ONCE = 20_000


def labelled(work: Path, lang: str) -> Iterator[Record]:
    """This language's posts that the teacher read whole. Their `percent` is [tokens, its tags]."""
    text, labels = Text.load(work / "text.npz"), np.load(work / "labels.npy")
    pieces = np.add.reduceat(text.piece_counts[text.words], text.starts, dtype=np.int32)
    for post, percent, size in zip(read_objects(work / "posts.jsonl"), text.by_post(labels), pieces, strict=True):
        if post["lang"] == lang and size <= LONGEST_POST - 2:
            yield post | {"percent": percent}


def with_marginals(posts: Iterable[Record], tagger: Tagger) -> Iterator[tuple[Record, np.ndarray]]:
    posts = iter(posts)
    while batch := list(islice(posts, POSTS_AT_ONCE)):
        yield from zip(batch, tagger.marginals(batch), strict=True)


def silver(
    posts: Iterable[Record],
    first_pass: Tagger,
    inside: slice,
    spans_of: Callable[[Record], list[Span]],
    most: Mapping[str, int],
    whole: float,
) -> list[Record]:
    """Records with `spans`, and the `parts` of their tokens to learn from.

    The teacher's tags `inside` are those of spans. From each kind of source ("tweets", "news") a word gives at `most`
    so many parts. The share `whole` of the posts is taken whole, to show what ordinary text is like.
    """
    rng = random.Random(0)
    uses: Counter[tuple[str, str]] = Counter()
    chosen = []
    for post, marginals in with_marginals(posts, first_pass):
        percent, kind = post["percent"][:, inside].sum(axis=1), post["source"].partition(".")[2]
        suspected = (percent > WAVERING[0]) | (marginals[:, 0] < 1 - SUSPECTED)
        is_whole = rng.random() < whole
        parts = []
        for first, stop in [(0, len(percent))] if is_whole else _runs(suspected):
            words = [(kind, normal(post["tokens"][at])) for at in range(first, stop) if suspected[at]]
            is_wanted = is_whole or min(uses[word] for word in words) < most.get(kind, most[""])
            if is_wanted and not any(WAVERING[0] < value < WAVERING[1] for value in percent[first:stop].tolist()):
                uses.update(words)
                parts.append((first, stop))
        if parts:
            chosen.append(post | {"spans": spans_of(post), "parts": parts})
    return chosen


def _runs(suspected: np.ndarray) -> list[tuple[int, int]]:
    """Each with a token on either side, so that the CRF sees how spans open and close."""
    runs: list[tuple[int, int]] = []
    for at in np.flatnonzero(suspected).tolist():
        first = runs.pop()[0] if runs and runs[-1][1] >= at else max(at - 1, 0)
        runs.append((first, min(at + 2, len(suspected))))
    return runs


def train_on_parts(records: Sequence[Record], lexicon: Lexicon, settings: TrainingSettings) -> Model:
    """A record without `parts` counts whole."""
    parts = [
        (at, first, stop)
        for at, record in enumerate(records)
        for first, stop in record.get("parts", [(0, len(record["tokens"]))])
    ]
    return train(records, lexicon, settings, parts=parts)
