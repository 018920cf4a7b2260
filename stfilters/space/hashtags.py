"""Places inside hashtags, as in #PrayForNepal. No corpus marks them, so they are found by rule."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from stfilters.records import Span, span_order
from stfilters.tagging.lexicon import Lexicon
from stfilters.text.forms import LONGEST_WORD, fold

_HASHTAG = re.compile(rf"#(?<![\w/]#)(\w{{6,{LONGEST_WORD}}})(?![\w-])")
_WORD_SHAPE = re.compile(r"A?a+|A+(?!a)|_+")
_MOST_WORDS = 3  # in a name, and before it in a hashtag without capitals
_FEWEST_LETTERS = 4
# Classes from the shipped models' word lists.
FACILITY_KINDS = frozenset({"street", "transport", "venue", "business", "building", "grounds"})
_WELL_KNOWN = frozenset({"country", "admin1", "size3", "size4"})
_NOT_ITS_NAME = frozenset({"short", "guessed"})
_COMMON_WORD = frozenset({"lower", "mixed", "signalled0", "compass"})
_FREQUENT = frozenset({"count1", "count2"})
_PERSON = frozenset({"first-name", "last-name"})
_OFTEN_A_PLACE = frozenset({"signalled2", "signalled3"})


class _Inner(NamedTuple):
    start: int
    end: int
    is_meant: bool  # as a place, not as part of an event's name: true after the "for" of #PrayForNepal
    label: str = "LOCATION"


class HashtagPlaces:
    """Finds well-known places with the word lists of a shipped model."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._places = lexicon.phrases["places"]
        self._words = lexicon.tables["case"]
        self._signals = lexicon.signals
        self._place_in = lru_cache(30_000)(self._find)

    def add(self, text: str, spans: list[Span]) -> None:
        """Add the places that tell more than the tagger's `spans` do.

        #KeralaFloods is the name of an event, so its place counts only in a post that names no other.
        """
        placed = bool(spans)
        for hashtag in _HASHTAG.finditer(text):
            if not (inner := self._place_in(hashtag[1])):
                continue
            start, end = hashtag.span(1)
            name = hashtag[1][inner.start : inner.end]
            span = {"start": start + inner.start, "end": start + inner.end, "text": name, "label": inner.label}
            if tagged := [other for other in spans if other["start"] < end and start < other["end"]]:
                if span_order(tagged[0]) == (start, end, "LOCATION"):
                    tagged[0].update(span)
            elif (inner.is_meant or not placed) and all(_key(name) != _key(other["text"]) for other in spans):
                spans.append(span)
                spans.sort(key=span_order)

    def _find(self, hashtag: str) -> _Inner | None:
        """The longest place that is only a part of the hashtag; or all of it, if it names a facility: #HannoverHbf."""
        if self._places.get([_key(hashtag)]):
            return None
        cuts = _cuts(hashtag)
        found = self._between_cuts(hashtag, cuts) if len(cuts) > 2 else self._between_words(hashtag)
        place = max(found, key=lambda inner: inner.end - inner.start, default=None)
        if place and place.start == 0 and FACILITY_KINDS & self._classes(hashtag[place.end :].lstrip("_").lower()):
            return _Inner(0, len(hashtag), True, "SPATIAL_ENTITY")
        return place

    def _between_cuts(self, hashtag: str, cuts: list[int]) -> Iterator[_Inner]:
        for at, start in enumerate(cuts):
            for end in cuts[at + 1 : at + 1 + _MOST_WORDS]:
                name = hashtag[start:end]
                if name[0].isalpha() and name[-1].isalpha() and self._is_place(_key(name)):
                    befores = (_key(hashtag[cut:start]) for cut in cuts[:at])
                    yield _Inner(start, end, any(before in self._signals for before in befores))

    def _between_words(self, written: str) -> Iterator[_Inner]:
        """Nothing shows where the words of #prayfornepal part, so all the rest has to be common words."""
        hashtag, folded = written.lower(), fold(written)
        if not len(written) == len(hashtag) == len(folded) or self._is_word(hashtag):
            return
        starts = [(0, "")]
        for _ in range(_MOST_WORDS):
            for start, before in starts:
                for name in self._places.words.prefixes(folded[start:]):
                    end = start + len(name)
                    if self._is_place(name) and (end == len(hashtag) or self._is_word(hashtag[end:])):
                        yield _Inner(start, end, before in self._signals)
            starts = [
                (start + len(word), word)
                for start, _ in starts
                for word in self._words.words.prefixes(hashtag[start:])
                if word in self._signals or self._is_word(word)
            ]

    def _classes(self, word: str) -> set[str]:
        return set((self._words.get(word) or "").split())

    def _is_word(self, word: str) -> bool:
        return len(word) >= _FEWEST_LETTERS and bool(_FREQUENT & self._classes(word))

    def _is_place(self, name: str) -> bool:
        if len(name) < _FEWEST_LETTERS or not (place := self._places.get([name])):
            return False
        classes = {*place.split(), *self._classes(name)}
        if not classes & _WELL_KNOWN or classes & _NOT_ITS_NAME or classes & _COMMON_WORD:
            return False
        return "country" in classes or not classes & _PERSON or bool(classes & _OFTEN_A_PLACE)


def _key(name: str) -> str:
    return fold(name).replace("_", "").replace(" ", "")


def _cuts(hashtag: str) -> list[int]:
    """Where capitals, digits and underscores show a word to start or end: 0, 3, 9 and 13 in "UFCBoston2024"."""
    if hashtag.isalpha() and (hashtag[1:].islower() or hashtag.isupper()):
        return [0, len(hashtag)]
    shape = "".join(["A" if c.isupper() else "a" if c.isalpha() else "_" for c in hashtag])
    return [0, *accumulate(map(len, _WORD_SHAPE.findall(shape)))]
