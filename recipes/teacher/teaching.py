"""Training the teacher and the student, step by step in a work folder.

All records are tokenised. In a lesson, bit n of a token's `allowed` is set if `tags[n]` is right for it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from recipes.teacher import network
from recipes.teacher.network import Schedule
from recipes.teacher.vocabulary import cut_vocabulary, encoded, vocabulary_of
from stfilters.records import Record
from stfilters.stream.output import write_lines


class Learner(NamedTuple):
    pretrained: str
    schedule: Schedule  # set by judgement, from what is usual for a model of its size
    settings: dict[str, Any]


TEACHER = Learner("FacebookAI/xlm-roberta-base", Schedule(rate=6e-5, pieces_in_a_batch=768), {})
# It has the teacher's word pieces. With more layers, --careful is too slow.
STUDENT = Learner(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    Schedule(rate=2e-4, pieces_in_a_batch=1024),
    {"num_hidden_layers": 6},
)


def label(work: Path, posts: Iterable[Record], tags: Sequence[str], lessons: Iterable[Record]) -> None:
    """Have a teacher learn the `lessons`, unless `work` holds one already, and label the `posts`."""
    posts, teacher = list(posts), work / "teacher"
    if not (teacher / "tokenizer.json").exists():
        _train(TEACHER, teacher, posts, tags, list(lessons))
    write_lines(posts, work / "posts.jsonl")
    text = encoded((post["tokens"] for post in posts), (teacher / "tokenizer.json").read_text("utf-8"))
    text.save(work / "text.npz")
    np.save(work / "labels.npy", network.percentages(network.opened(teacher, tags), text))


def train_student(work: Path, posts: Iterable[Record], tags: Sequence[str], lessons: Iterable[Record]) -> None:
    """The `posts` only show which word pieces are needed."""
    _train(STUDENT, work / "student", posts, tags, list(lessons))


def _train(
    learner: Learner, folder: Path, posts: Iterable[Record], tags: Sequence[str], lessons: Sequence[Record]
) -> None:
    """The vocabulary is written last, and so shows that the folder is complete."""
    uses = Counter(token for record in chain(posts, lessons) for token in record["tokens"])
    vocabulary, pieces = cut_vocabulary(vocabulary_of(TEACHER.pretrained), uses)
    network.cut(learner.pretrained, pieces, pretrained := folder.with_name("pretrained"), **learner.settings)
    model = network.opened(pretrained, tags)
    allowed = np.fromiter(chain.from_iterable(lesson["allowed"] for lesson in lessons), np.uint16)
    network.learn(model, encoded((lesson["tokens"] for lesson in lessons), vocabulary), allowed, learner.schedule)
    model.save_pretrained(folder)
    (folder / "tokenizer.json").write_text(vocabulary, "utf-8")
