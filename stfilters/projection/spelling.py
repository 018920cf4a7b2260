"""How alike two words are spelled. Names, numbers and loanwords are, across languages and scripts."""

import re
from collections.abc import Callable
from functools import cache, partial, reduce
from itertools import combinations_with_replacement
from operator import add, or_
from zlib import crc32

import numpy as np
from anyascii import anyascii

from stfilters import packs
from stfilters.arrays import Array

_BITS = 256
PARTS = _BITS // 64
# In capitals, so that adjacent consonants are not taken for adjacent letters.
_CONSONANTS = bytes.maketrans(b"bcdfghjklmnpqrstvwxyz", b"BCDFGHJKLMNPQRSTVWXYZ")
_VOWELS = b"aeiou"
_START = "^"
_NUMBER = re.compile("[0-9]+")


@cache
def _respeller() -> Callable[[str], str]:
    """Writes Latin letters as they sound, by the spelling.tsv of all packs. The longest spelling that fits counts."""
    rows = (row for lang in packs.languages() for row in packs.rows(lang, "spelling.tsv"))
    sounds = {spelling: sound for sound, spellings in rows for spelling in spellings.split()}
    pattern = re.compile("|".join(map(re.escape, sorted(sounds, key=len, reverse=True))))
    return partial(pattern.sub, lambda match: sounds[match[0]])


@cache
def _latin(sign: str) -> str:
    return "".join(filter(str.isalpha, anyascii(sign).lower()))


@cache
def _pair_bit(pair: str) -> int:
    """A double letter has none, as languages differ on doubling."""
    return 0 if pair[1] in (pair[0], _START) else _bit(pair)


def _bit(feature: str) -> int:
    return 1 << crc32(feature.encode()) % _BITS


def letter_pairs(word: str) -> bytes:
    """A set of bits: one for each pair of adjacent letters, and of adjacent consonants, in the word's sound."""
    if not word.isalpha() and (numbers := _NUMBER.findall(word)):
        # "11am" is like "11", and "3-Tage" like "3". A number has four bits, to weigh as much as a short word.
        bits = [_bit(word), *(_bit(number.lstrip("0") + copy) for number in numbers for copy in "abcd")]
    elif latin := word.lower() if word.isascii() and word.isalpha() else "".join(map(_latin, word)):
        sound = _START + _respeller()(latin)
        both = sound + sound.encode().translate(_CONSONANTS, _VOWELS).decode()
        bits = [*map(_pair_bit, map(add, both, both[1:]))]
    else:
        # Punctuation matches only itself.
        bits = [_bit(word), _bit(f"{word}$")]
    return reduce(or_, bits).to_bytes(_BITS // 8, "little")


def similarity(source: Array, target: Array) -> Array:
    """[pairs, source words, target words]: Dice's coefficient of `letter_pairs` as [pairs, words, PARTS] uint64."""
    a, b = (np.ascontiguousarray(side.transpose(2, 0, 1)) for side in (source, target))
    shared = np.bitwise_count(a[:, :, :, None] & b[:, :, None, :]).sum(axis=0, dtype=np.uint16)
    in_a, in_b = (np.bitwise_count(side).sum(axis=0, dtype=np.float32) for side in (a, b))
    # The 1 keeps very short words from being alike by chance.
    dice: Array = 2 * shared / (in_a[:, :, None] + 1 + in_b[:, None, :])
    return dice


# Finding a name inside a token: a hyphenated one such as "Sofia-Varna", or a hashtag such as "#PrayForNepal"


# In a token's shape, "A" is a capital and "a" a small letter. A part is a word or an acronym.
_PART = re.compile("A?a+|A+(?!a)")
_LONGEST_TOKEN = 60
_LEAST_SIMILARITY = 0.5  # by judgement: about half of the letter pairs are shared


def part_like(name: str, token: str) -> tuple[int, int] | None:
    """The offsets of `name` in `token`, or else of the run of its parts that is spelled most like it, if any is."""
    if (at := token.lower().find(name.lower())) >= 0 and len(token) == len(token.lower()):
        return at, at + len(name)
    shape = "".join("A" if sign.isupper() else "a" if sign.isalpha() else " " for sign in token[:_LONGEST_TOKEN])
    parts = list(_PART.finditer(shape))
    if len(parts) < 2:
        return None
    runs = [(first.start(), last.end()) for first, last in combinations_with_replacement(parts, 2)]
    alike = similarity(
        _spellings([name[:_LONGEST_TOKEN]]), _spellings([token[start:end] for start, end in runs])
    ).ravel()
    return runs[int(alike.argmax())] if alike.max() >= _LEAST_SIMILARITY else None


def _spellings(words: list[str]) -> Array:
    return np.frombuffer(b"".join(map(letter_pairs, words)), np.uint64).reshape(1, len(words), -1)
