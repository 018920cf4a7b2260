"""What a post's wording tells of which incident it means: its rare words, its hashtags, and whether it is a copy."""

import re
from functools import cache, lru_cache
from hashlib import blake2b
from math import inf

from stfilters import packs
from stfilters.text.language import LanguageModel

_LINK = re.compile(r"https?:\S*")
_CREDIT = re.compile(r" (?:\S{1,4} )?@\w+\W?$")  # "via @name"
# How much of its wording identifies a post: little enough to survive in a retweet that was cut off at 140 characters.
_WITNESS_LENGTH = 90
_STEM = 6
# What a word tells of which incident is meant, by its level in the lists of common words. The commonest tell nothing.
_RARITY = (1.0, 1.0, 1.0, 0.7, 0.5, 0.3)

_language_model = cache(LanguageModel)


def witness_of(text: str) -> int:
    """The same for texts whose `bare_wording` begins alike."""
    return number_for(bare_wording(text, _WITNESS_LENGTH)[:_WITNESS_LENGTH].rstrip())


def bare_wording(text: str, reach: float = inf) -> str:
    """Without "RT @name:", its links, and a closing credit that starts within `reach`."""
    if "RT @" in text:
        text = text.rpartition("RT @")[2].partition(" ")[2].lstrip(": ") or text
    wording = (_LINK.sub("", text) if "http" in text else text).strip()
    return _CREDIT.sub("", wording) if 0 < wording.rfind("@") < reach + len(" from ") else wording


def number_for(text: str) -> int:
    """A hash that state files hold, and that is therefore the same in every run."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "big", signed=True)


def stem_of(word: str) -> str:
    return word.lower()[:_STEM]


def rare_stem(token: str) -> tuple[str, float] | None:
    """With its rarity. None for a word that tells nothing."""
    word = token.lower().lstrip("#")
    if word.isdecimal():
        return (
            (word, _RARITY[-1] if len(word) < 2 else _RARITY[-2] if len(word) < 3 else 1.0) if len(word) < 7 else None
        )
    if len(word) < 3 or not word.replace("-", "").isalnum():
        return None
    level = _language_model().commonness(word)
    return (word[:_STEM], _RARITY[level]) if level < len(_RARITY) else None


@lru_cache(maxsize=20_000)
def is_common(word: str, margin: int = 0) -> bool:
    """Whether it tells nothing, or lacks no more than `margin` levels for that."""
    return _language_model().commonness(word) + margin >= len(_RARITY)


@lru_cache(maxsize=20_000)
def is_coinage(tag: str) -> bool:
    """Whether a hashtag was made up for an occasion, unlike #news, #BreakingNews and #flood."""
    tag, model = tag.lower(), _language_model()
    return not model.commonness(tag) and tag not in _topic_tags()


@cache
def _topic_tags() -> set[str]:
    rows = (row for lang in packs.languages() for row in packs.rows(lang, "events/words.tsv"))
    return {tag for key, tags in rows if key == "<topics>" for tag in tags.split()}
