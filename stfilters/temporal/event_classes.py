"""An event's TimeML class, from the word lists in lang/xx/event_classes.tsv."""

from functools import cache, lru_cache

from stfilters import packs
from stfilters.temporal.vocabulary import spellings
from stfilters.text.word_table import WordTable

DEFAULT_CLASS = "OCCURRENCE"


@cache
def word_classes(lang: str) -> dict[str, str]:
    """Each listed word form's class."""
    return {word: name for name, words, *_ in spellings(packs.rows(lang, "event_classes.tsv")) for word in words}


@lru_cache(maxsize=16)
def event_classes(lang: str, learnt: WordTable | None) -> dict[str, str]:
    """A word has the class that it had in a model's training, else the pack's."""
    return word_classes(lang) | dict(learnt.items() if learnt else ())
