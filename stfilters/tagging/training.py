"""Training a CRF with python-crfsuite."""

import errno
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite

from stfilters.errors import StfiltersError, no_room
from stfilters.records import Record
from stfilters.tagging.attributes import Attributes, Learnt
from stfilters.tagging.batch import Marks
from stfilters.tagging.features import BIGRAM_WINDOWS
from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.model import Model
from stfilters.tagging.tags import OUTSIDE, encode


@dataclass(frozen=True)
class Settings:
    algorithm: str = "lbfgs"  # or "pa", for passive-aggressive updates
    iterations: int = 100
    c1: float = 0.1  # L-BFGS's L1 penalty, which keeps the model small
    c2: float = 0.5  # L-BFGS's L2 penalty
    aggressiveness: float = 0.01  # the largest passive-aggressive step
    mark_ends: bool = False  # BIOES rather than BIO: a little more accurate, with twice the tags
    bigrams: tuple[str, ...] = tuple(BIGRAM_WINDOWS)


def fit(attributes: Attributes, tags: Sequence[list[str]], settings: Settings, path: Path) -> list[str]:
    """Write crfsuite's own model to `path`. `tags` holds each record's right tags.

    In that model a tag is named by its index in the list that is returned.
    """
    names = [OUTSIDE, *sorted({tag for sequence in tags for tag in sequence} - {OUTSIDE})]
    numbers = {tag: str(number) for number, tag in enumerate(names)}
    if len(names) == 1:
        raise StfiltersError("nothing to learn from: no record has a span; give records with `text` and `spans`")
    trainer = pycrfsuite.BaseTrainer(settings.algorithm, verbose=False)
    if settings.algorithm == "lbfgs":
        trainer.set_params({"c1": settings.c1, "c2": settings.c2})
    else:
        trainer.set_params({"c": settings.aggressiveness})
    trainer.set_params({"max_iterations": settings.iterations, "feature.possible_transitions": True})
    for items, sequence in zip(attributes.sequences(), tags, strict=True):
        if items:
            trainer.append(items, [numbers[tag] for tag in sequence])
    trainer.train(str(path))
    _check_written(path)
    return names


def _check_written(path: Path) -> None:
    """crfsuite ignores a write that fails, and crashes on reading the rest. What stopped it also stops us."""
    with path.open("r+b") as file:
        stated, size = int.from_bytes(file.read(8)[4:], "little"), file.seek(0, os.SEEK_END)
        file.write(bytes(os.fstat(file.fileno()).st_blksize))
        file.truncate(size)
    if not size or size != stated:
        raise OSError(errno.EIO, "it was cut off")


def compile_weights(attributes: Attributes, tags: list[str], path: Path) -> Model:
    """Turn the crfsuite model that `fit` wrote into one for the batched decoder."""
    with pycrfsuite.Tagger().open(str(path)) as tagger:
        dump = tagger.info()
    transitions = np.zeros((len(tags), len(tags)), np.float32)
    for (before, after), weight in dump.transitions.items():
        transitions[int(before), int(after)] = weight
    learnt: Learnt = defaultdict(lambda: np.zeros(len(tags), np.float32))
    for (attribute, tag), weight in dump.state_features.items():
        learnt[attribute][int(tag)] = weight
    return attributes.compile(tags, transitions, dict(learnt))


def train(
    records: Sequence[Record], lexicon: Lexicon, settings: Settings | None = None, marks: Marks | None = None
) -> Model:
    """Learn all the `spans` of tokenised records."""
    settings = settings or Settings()
    tags = [encode(record, record.get("spans") or (), settings.mark_ends) for record in records]
    attributes = Attributes(records, lexicon, marks, settings.bigrams)
    try:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "model.crfsuite"
            return compile_weights(attributes, fit(attributes, tags, settings, path), path)
    except OSError as error:
        raise no_room("the model", error.strerror) from error
