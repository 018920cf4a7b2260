"""Evidence from the words themselves: names, numbers and loanwords are spelled alike across languages and scripts."""

import re
from zlib import crc32

import numpy as np
from anyascii import anyascii

from stfilters.archive import Array

BITS = 256
# Latin letters that stand for one sound, or that transliterations do not agree on.
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in [
        ("ph", "f"),
        ("sch|[sc]h|zh", "c"),
        ("c(?=[eiy])|t(?=i[oa])|t?z|ts", "s"),
        ("(?<=[tkgr])h", ""),
        ("x", "ks"),
        ("[cq]", "k"),
        ("w", "v"),
        ("[yj]", "i"),
        (r"(\D)\1+", r"\1"),
    ]
]
_NOT_SPOKEN = re.compile(r"[^a-z0-9]")


def letter_pairs(word: str) -> bytes:
    """A set of `BITS` bits: one for each pair of adjacent letters, and of adjacent consonants, in the word's sound."""
    sound = _NOT_SPOKEN.sub("", anyascii(word).lower())
    if not sound:
        # Punctuation and emoji match only themselves.
        pairs = [word, f"{word}$"]
    else:
        for pattern, replacement in _SOUNDS:
            sound = pattern.sub(replacement, sound)
        consonants = re.sub("[aeiou]", "", sound).upper()
        pairs = [form[at : at + 2] for form in (f"^{sound}", f"^{consonants}") for at in range(len(form) - 1)]
    return sum({1 << crc32(pair.encode()) % BITS for pair in pairs}).to_bytes(BITS // 8, "little")


def likeness(source: Array, target: Array) -> Array:
    """[pairs, source words, target words]: Dice's coefficient of `letter_pairs`, given as [pairs, words, bytes]."""
    a, b = (np.unpackbits(side, axis=2).astype(np.float32) for side in (source, target))
    shared = a @ b.transpose(0, 2, 1)
    # The constant keeps very short words from being alike by chance.
    dice: Array = 2 * shared / (a.sum(axis=2)[:, :, None] + b.sum(axis=2)[:, None, :] + 1)
    return dice
