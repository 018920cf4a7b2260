"""Training the teacher and the student, step by step in a work folder. A step that was finished earlier is skipped.

All records are tokenised. In a lesson, bit n of a token's `allowed` is set if `tags[n]` is right for it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from recipes.teacher import network
from recipes.teacher.network import CERTAIN, Schedule
from recipes.teacher.vocabulary import cut_vocabulary, encoded, vocabulary_of
from stfilters.records import Record
from stfilters.stream.output import write_lines

TEACHER = "FacebookAI/xlm-roberta-base"
STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # It has the teacher's word pieces.
STUDENTS_LAYERS = 6  # With more, --careful is too slow.
# Set by judgement, from what is usual for models of these sizes. Frozen layers only save time.
TEACHERS_SCHEDULE = Schedule(rate=7e-5, pieces_in_a_batch=1024, frozen_layers=3)
STUDENTS_SCHEDULE = Schedule(rate=2e-4, pieces_in_a_batch=1024, frozen_layers=0)

VOCABULARY = "tokenizer.json"  # It is written last, and so shows that a model's folder is complete.


def train_teacher(work: Path, tags: Sequence[str], lessons: Iterable[Record]) -> None:
    if not (work / "teacher" / VOCABULARY).exists():
        model = network.pretrained(TEACHER, tags)
        _learn(model, vocabulary_of(TEACHER), list(lessons), TEACHERS_SCHEDULE, work / "teacher")


def label(work: Path, posts: Iterable[Record]) -> None:
    """Keep the posts, and the teacher's probabilities for their tokens."""
    posts = list(posts)
    write_lines(posts, work / "posts.jsonl")
    text = encoded((post["tokens"] for post in posts), (work / "teacher" / VOCABULARY).read_text("utf-8"))
    text.save(work / "text.npz")
    np.save(work / "labels.npy", network.percentages(network.opened(work / "teacher"), text))


def train_beginner(work: Path, tags: Sequence[str], lessons: Iterable[Record], posts: Iterable[Record]) -> None:
    """The student's first stage, which needs no teacher. The `posts` only show which word pieces are needed."""
    if not (work / "beginner" / VOCABULARY).exists():
        lessons = list(lessons)
        uses = Counter(token for record in chain(posts, lessons) for token in record["tokens"])
        vocabulary, pieces = cut_vocabulary(vocabulary_of(TEACHER), uses)
        model = network.pretrained(STUDENT, tags, pieces, num_hidden_layers=STUDENTS_LAYERS)
        _learn(model, vocabulary, lessons, STUDENTS_SCHEDULE, work / "beginner")


def train_student(work: Path, records: Iterable[Record]) -> None:
    """The second stage, on lessons and on posts with the teacher's `percent`."""
    if not (work / "student" / VOCABULARY).exists():
        vocabulary = (work / "beginner" / VOCABULARY).read_text("utf-8")
        _learn(network.opened(work / "beginner"), vocabulary, list(records), STUDENTS_SCHEDULE, work / "student")


def _learn(model: network.Model, vocabulary: str, records: Sequence[Record], schedule: Schedule, folder: Path) -> None:
    bits = 1 << np.arange(model.config.num_labels)
    wanted = [
        record["percent"] if "percent" in record else (np.array(record["allowed"], int)[:, None] & bits > 0) * CERTAIN
        for record in records
    ]
    network.learn(model, encoded((record["tokens"] for record in records), vocabulary), np.vstack(wanted), schedule)
    model.save_pretrained(folder)
    (folder / VOCABULARY).write_text(vocabulary, "utf-8")
