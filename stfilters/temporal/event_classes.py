"""An event's TimeML class, from the word lists in lang/xx/event_classes.tsv."""

from collections.abc import Iterable
from functools import cache

from stfilters import packs
from stfilters.records import Span
from stfilters.temporal.vocabulary import spellings
from stfilters.text.word_table import WordTable


@cache
def word_classes(lang: str) -> dict[str, str]:
    """Each listed word form's class."""
    return {word: name for name, words, *_ in spellings(packs.rows(lang, "event_classes.tsv")) for word in words}


def classify(events: Iterable[Span], lang: str, learnt: WordTable | None) -> None:
    """Give each event that has no class the one its word had in training, else the pack's, else OCCURRENCE."""
    listed = word_classes(lang).get
    for event in events:
        if "class" not in event:
            word = event["text"].lower()
            event["class"] = (learnt and learnt.get(word)) or listed(word, "OCCURRENCE")
