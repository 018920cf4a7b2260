"""An event's TimeML class, from the word lists in lang/xx/event_classes.tsv."""

from collections.abc import Iterable
from functools import cache

from stfilters import packs
from stfilters.records import Span
from stfilters.temporal.vocabulary import spellings


@cache
def word_classes(lang: str) -> dict[str, str]:
    """Each listed word form's class."""
    return {word: name for name, words, *_ in spellings(packs.rows(lang, "event_classes.tsv")) for word in words}


def classify(events: Iterable[Span], lang: str) -> None:
    """Give a class to each event that its model left without one. An unlisted word is an OCCURRENCE."""
    listed = word_classes(lang).get
    for event in events:
        if "class" not in event:
            event["class"] = listed(event["text"].lower(), "OCCURRENCE")
