"""Finding a name inside a token: a hyphenated one such as "Sofia-Varna", or a hashtag such as "#PrayForNepal"."""

import re
from itertools import combinations_with_replacement

import numpy as np

from stfilters.projection.spelling import letter_pairs, likeness

_PART = re.compile("A?a+|A+(?!a)")
_LONGEST_TOKEN = 60
_LEAST_LIKENESS = 0.5


def part_like(name: str, token: str) -> tuple[int, int] | None:
    """The offsets of the parts of `token` that are spelled most like `name`, if it has several and any are."""
    shape = "".join("A" if sign.isupper() else "a" if sign.isalpha() else " " for sign in token[:_LONGEST_TOKEN])
    parts = [match.span() for match in _PART.finditer(shape)]
    if (at := token.lower().find(name.lower())) >= 0 and len(token) == len(token.lower()):
        return at, at + len(name)
    if len(parts) < 2:
        return None
    runs = [(first[0], last[1]) for first, last in combinations_with_replacement(parts, 2)]
    sides = ([name[:_LONGEST_TOKEN]], [token[start:end] for start, end in runs])
    spellings = (
        np.frombuffer(b"".join(map(letter_pairs, words)), np.uint8).reshape(1, len(words), -1) for words in sides
    )
    alike = likeness(*spellings).ravel()
    return runs[int(alike.argmax())] if alike.max() >= _LEAST_LIKENESS else None
