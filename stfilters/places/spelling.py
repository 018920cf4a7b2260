"""The keys under which names are indexed and looked up."""

import re
from hashlib import blake2b
from itertools import pairwise

from stfilters.text.forms import fold

TOO_LONG = 100  # No name has this many characters, so a text can be cut to them before it keys a cache.

_NOT_LETTERS = re.compile(r"[\W_ʻʼʿ]+")
_WORD_BREAK = re.compile(r"[\s/_-]+|(?<=\.)")
_REPEATED = re.compile(r"(.)(?=\1)")
_NO_VOWELS = str.maketrans("", "", "aeiouy")
# Letters with a stroke, and ligatures, which Unicode does not take apart.
_PLAIN = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ə": "a", "æ": "ae", "œ": "oe"})


def name_key(name: str) -> str:
    """Only the letters and digits, without case or accents, so that "São Paulo" meets "#SaoPaulo"."""
    key = fold(name)
    if not key.isalpha():
        key = _NOT_LETTERS.sub("", key)
    return key if key.isascii() else key.translate(_PLAIN)


def name_words(name: str) -> tuple[str, ...]:
    """The name's words, each as a key. A hashtag's are told apart by their capitals."""
    if not all(map(_has_no_inner_capital, name.split())):
        name = "".join(f"{one} " if one.islower() and after.isupper() else one for one, after in pairwise(f"{name} "))
    return tuple(filter(None, map(name_key, _WORD_BREAK.split(name))))


def _has_no_inner_capital(word: str) -> bool:
    return word.istitle() or word.islower() or word.isupper()


def without_repeats(key: str) -> str:
    return _REPEATED.sub("", key)


def skeleton_key(key: str) -> str:
    """The first letter and the consonants, each once, which most misspellings leave as they are: "Kerela", "Calgry"."""
    return "^" + without_repeats(key[:1] + key[1:].translate(_NO_VOWELS))


def literal_key(name: str) -> str:
    """A key that keeps case and dots, which are all that tells "La." from "L.A."."""
    return f"={name}"


def digest(key: str) -> int:
    """The 64 bits that stand for a key in the file: among 30 million names, a false match has odds of 1 in 10^11."""
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest(), "little")
