"""Finding a name inside a token: a hyphenated one such as "Sofia-Varna", or a hashtag such as "#PrayForNepal"."""

import re
from itertools import combinations_with_replacement

import numpy as np

from stfilters.arrays import Array
from stfilters.projection.spelling import letter_pairs, likeness

# In a token's shape, "A" is a capital and "a" a small letter. A part is a word or an acronym.
_PART = re.compile("A?a+|A+(?!a)")
_LONGEST_TOKEN = 60
_LEAST_LIKENESS = 0.5


def part_like(name: str, token: str) -> tuple[int, int] | None:
    """The offsets of `name` in `token`, or else of the run of its parts that is spelled most like it, if any is."""
    if (at := token.lower().find(name.lower())) >= 0 and len(token) == len(token.lower()):
        return at, at + len(name)
    shape = "".join("A" if sign.isupper() else "a" if sign.isalpha() else " " for sign in token[:_LONGEST_TOKEN])
    parts = list(_PART.finditer(shape))
    if len(parts) < 2:
        return None
    runs = [(first.start(), last.end()) for first, last in combinations_with_replacement(parts, 2)]
    alike = likeness(_spellings([name[:_LONGEST_TOKEN]]), _spellings([token[start:end] for start, end in runs])).ravel()
    return runs[int(alike.argmax())] if alike.max() >= _LEAST_LIKENESS else None


def _spellings(words: list[str]) -> Array:
    return np.frombuffer(b"".join(map(letter_pairs, words)), np.uint64).reshape(1, len(words), -1)
