"""The word pieces that our languages need, out of the 250,000 that the teacher and the student were pretrained with."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from pathlib import Path

import numpy as np
from transformers.utils.hub import cached_file

from recipes.teacher.text import Text
from stfilters.tagging.pieces import UNKNOWN, WordPieces

SIZE = 56_000  # 22 MB of the student, in int8
_AFTER_CYRILLIC = "\u0530"


def vocabulary_of(model: str) -> str:
    return Path(cached_file(model, "tokenizer.json") or "").read_text("utf-8")


def cut_vocabulary(whole: str, uses: Mapping[str, int]) -> tuple[str, list[int]]:
    """From how often each token is used: the smaller vocabulary, and the number that each of its pieces had before."""
    counts: Counter[int] = Counter()
    for (pieces, _), weight in zip(WordPieces(whole)(list(uses)), uses.values(), strict=True):
        for piece in pieces:
            counts[piece] += weight
    settings = json.loads(whole)
    entries = settings["model"]["vocab"]
    # With every letter of our scripts, any word can still be spelt.
    letters = {c for piece in counts if entries[piece][0].isalpha() for c in entries[piece][0] if c < _AFTER_CYRILLIC}
    kept = {*range(UNKNOWN + 1), *(at for at, (piece, _) in enumerate(entries) if piece in letters)}
    for piece, _ in counts.most_common():
        if len(kept) < SIZE:
            kept.add(piece)
    numbers = sorted(kept)
    settings["model"]["vocab"] = [entries[at] for at in numbers]
    # Without added tokens, a post that says "</s>" is read as text.
    settings |= {"added_tokens": [], "post_processor": None, "truncation": None, "padding": None}
    return json.dumps(settings, ensure_ascii=False), numbers


def encoded(posts: Iterable[Sequence[str]], vocabulary: str) -> Text:
    """From each post's tokens."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    words, lengths = array("i"), array("i")
    for tokens in posts:
        words.extend(map(numbers.__getitem__, tokens))
        lengths.append(len(tokens))
    pieces, token_types = zip(*WordPieces(vocabulary)(list(numbers)), strict=True)
    return Text(
        np.array(words),
        np.array(lengths),
        np.fromiter(chain.from_iterable(pieces), np.int32),
        np.fromiter(map(len, pieces), np.uint8),
        np.array(token_types, np.uint8),
    )
