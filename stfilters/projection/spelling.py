"""Evidence from the words themselves: names, numbers and loanwords are spelled alike across languages and scripts."""

import re
from functools import cache
from operator import add
from zlib import crc32

import numpy as np
from anyascii import anyascii

from stfilters.archive import Array

BITS = 256
# Latin letters that stand for one sound, or that transliterations do not agree on.
_SOUNDS = {
    "ph": "f",
    "sch": "k",
    "sh": "k",
    "ch": "k",
    "zh": "k",
    "th": "t",
    "kh": "k",
    "gh": "g",
    "tz": "s",
    "ts": "s",
}
_SOUNDS |= {"ce": "se", "ci": "si", "cy": "si", "tio": "sio", "tia": "sia"}
_DIGRAPH = re.compile("|".join(_SOUNDS))
_LETTERS = str.maketrans({"c": "k", "q": "k", "x": "ks", "z": "s", "w": "v", "y": "i", "j": "i"})
_NO_VOWELS = str.maketrans("bdfghklmnprstv", "BDFGHKLMNPRSTV", "aeiou")
_NUMBER = re.compile("[0-9]+")


@cache
def _latin(sign: str) -> str:
    return "".join(filter(str.isalpha, anyascii(sign).lower()))


@cache
def _letter_bit(pair: str) -> int:
    """A double letter has none, as languages differ on doubling. "^" marks a start."""
    return 0 if pair[1] in (pair[0], "^") else _bit(pair)


def _bit(feature: str) -> int:
    return 1 << crc32(feature.encode()) % BITS


def letter_pairs(word: str) -> bytes:
    """A set of `BITS` bits: one for each pair of adjacent letters, and of adjacent consonants, in the word's sound."""
    if not word.isalpha() and (numbers := _NUMBER.findall(word)):
        # "11am" is like "11", and "3-Tage" like "3". A number weighs as much as a short word.
        bits = {_bit(word), *(_bit(number.lstrip("0") + copy) for number in numbers for copy in "abcd")}
    elif latin := "".join(map(_latin, word)):
        sound = "^" + _DIGRAPH.sub(lambda match: _SOUNDS[match[0]], latin).translate(_LETTERS)
        both = sound + sound.translate(_NO_VOWELS)
        bits = set(map(_letter_bit, map(add, both, both[1:])))
    else:
        # Punctuation matches only itself.
        bits = {_bit(word), _bit(f"{word}$")}
    return sum(bits).to_bytes(BITS // 8, "little")


def likeness(source: Array, target: Array) -> Array:
    """[pairs, source words, target words]: Dice's coefficient of `letter_pairs`, given as [pairs, words, bytes]."""
    a, b = (np.unpackbits(side, axis=2).astype(np.float32) for side in (source, target))
    ones = np.ones((BITS, 1), np.float32)
    # The constant keeps very short words from being alike by chance.
    dice: Array = 2 * (a @ b.transpose(0, 2, 1)) / (a @ ones + 1 + (b @ ones).transpose(0, 2, 1))
    return dice
