"""The keys under which names are indexed and looked up: by their letters, their consonants and their sound."""

import re
from functools import cache
from hashlib import blake2b
from itertools import pairwise, product

from stfilters.packs import languages, rows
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
    if name.isalpha() and _has_no_inner_capital(name):
        return (key,) if (key := name_key(name)) else ()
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


# Finding a name from another script: letter by letter ("Своге"), or by its sound ("Шефийлд").
# The rules are the language packs' places/letters.tsv and places/sounds.tsv.

_EITHER_VOWEL = "?"
_MOST_OPEN_VOWELS = 3  # Each doubles the keys to look up. Set by judgement.
_VOWEL_RUNS = re.compile(r"([AI?])[AI?]+")


@cache
def _letters(rule: str) -> dict[int, str]:
    table = (row for lang in languages() for row in rows(lang, "places/letters.tsv"))
    return {ord(letter): spelling for kind, letter, spelling in table if kind == rule}


@cache
def _sounds() -> tuple[re.Pattern[str], list[str]]:
    """One pattern with a group for each rule, and the sound that each group stands for."""
    rules = [row for lang in languages() for row in rows(lang, "places/sounds.tsv")]
    pattern = re.compile("|".join(f"({'|'.join(spellings)})" for _, *spellings in rules) + "|.")
    return pattern, ["", *(sound.strip("-") for sound, *_ in rules)]


def respelled(name: str) -> str:
    """The name in lower case, as it is typed where its own letters are lacking: "koeln"."""
    return name.lower().translate(_letters("respell"))


def transliterated(key: str) -> str:
    return key.translate(_letters("latin"))


def sound_keys(words: tuple[str, ...]) -> list[str]:
    """The keys of how these words sound, roughly: their consonants, and whether each vowel is front or back."""
    pattern, sounds = _sounds()
    heard = "".join(sounds[match.lastindex or 0] for match in pattern.finditer(" ".join(words)))
    heard = without_repeats(_VOWEL_RUNS.sub(r"\1", heard))
    if heard.count(_EITHER_VOWEL) > _MOST_OPEN_VOWELS:
        return []
    return ["~" + "".join(key) for key in product(*("AI" if sound == _EITHER_VOWEL else sound for sound in heard))]
