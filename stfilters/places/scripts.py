"""Finding a name from another script: letter by letter ("Своге"), or by its sound ("Шефийлд").

The rules are the language packs' places/letters.tsv and places/sounds.tsv.
"""

import re
from functools import cache
from itertools import product

from stfilters.packs import languages, rows
from stfilters.places.spelling import without_repeats

_EITHER_VOWEL = "?"
_MOST_OPEN_VOWELS = 3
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
