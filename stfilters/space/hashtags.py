"""Places inside hashtags, as in #PrayForNepal. No corpus marks them, so they are found by rule."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from stfilters import packs
from stfilters.records import Span, span_order
from stfilters.space.word_lists import FEWEST_LETTERS, WordLists, joined
from stfilters.text.forms import LONGEST_WORD, fold
from stfilters.text.token_patterns import ACCENTS

_LETTER = rf"\w{ACCENTS}"
_HASHTAG = re.compile(rf"#(?<![\w/]#)([{_LETTER}]{{6,{LONGEST_WORD}}})(?![{_LETTER}-])")
_WORD_SHAPE = re.compile(r"A?a+|A+(?!a)|_+")
_CACHED = 15_000
_MOST_WORDS = 3  # in a name, and before it in a hashtag without capitals


class _Inner(NamedTuple):
    start: int
    end: int
    is_meant: bool  # as a place, not as part of an event's name: true after the "for" of #PrayForNepal
    label: str = "LOCATION"


class HashtagPlaces:
    """Finds well-known places in one language's hashtags."""

    def __init__(self, lists: WordLists, lang: str) -> None:
        self._lists = lists
        rows = packs.rows(lang, "hashtags.tsv")
        self._governing, self._organisation = (
            {word for row in rows if row[0] == kind for word in row[1].split()} for kind in ("governs", "organisation")
        )
        self._place_in = lru_cache(_CACHED)(self._find)

    def add(self, text: str, spans: list[Span]) -> None:
        """Add the places that tell more than the tagger's `spans` do.

        #KeralaFloods is the name of an event, so its place counts only in a post that names no other.
        """
        found = [(match, inner) for match in _HASHTAG.finditer(text) if (inner := self._place_in(match[1]))]
        if not found:
            return
        tagged, ends = spans.copy(), [span["end"] for span in spans]
        names = Counter(joined(span["text"]) for span in spans)
        for hashtag, inner in found:
            start, end = hashtag.span(1)
            name = hashtag[1][inner.start : inner.end]
            span = {"start": start + inner.start, "end": start + inner.end, "text": name, "label": inner.label}
            if (at := bisect_right(ends, start)) < len(tagged) and tagged[at]["start"] < end:
                if span_order(tagged[at]) == (start, end, "LOCATION"):
                    names[joined(hashtag[1])] -= 1
                    names[joined(name)] += 1
                    tagged[at].update(span)
            elif (inner.is_meant or not tagged) and not names[joined(name)]:
                names[joined(name)] += 1
                spans.append(span)
        spans.sort(key=span_order)

    def _find(self, written: str) -> _Inner | None:
        hashtag = unicodedata.normalize("NFC", written)
        if not (place := self._longest(hashtag)) or hashtag == written:
            return place
        letters = [at for at, letter in enumerate(f"{written} ") if not unicodedata.combining(letter)]
        fits = len(letters) == len(hashtag) + 1
        return place._replace(start=letters[place.start], end=letters[place.end]) if fits else None

    def _longest(self, hashtag: str) -> _Inner | None:
        """The longest place that is only a part of the hashtag; or all of it, if it names a facility: #HannoverHbf."""
        cuts = _cuts(hashtag)
        found = self._between_cuts(hashtag, cuts) if len(cuts) > 2 else self._between_words(hashtag)
        place = max(found, key=lambda inner: inner.end - inner.start, default=None)
        if not place or self._lists.place_classes([joined(hashtag)]):
            return None
        if place.start == 0 and self._lists.heads_a_facility(hashtag[place.end :].lstrip("_").lower()):
            return _Inner(0, len(hashtag), True, "SPATIAL_ENTITY")
        return place

    def _between_cuts(self, hashtag: str, cuts: list[int]) -> Iterator[_Inner]:
        for first, start in enumerate(cuts):
            for after, end in enumerate(cuts[first + 1 : first + 1 + _MOST_WORDS], first + 1):
                name = hashtag[start:end]
                if name[0].isalpha() and name[-1].isalpha() and self._lists.is_well_known(name):
                    befores = [hashtag[cut:start].strip("_").lower() for cut in cuts[max(first - 2, 0) : first]]
                    following = hashtag[end : cuts[min(after + 1, len(cuts) - 1)]].lower()
                    if not self._governing.isdisjoint(befores):
                        yield _Inner(start, end, True)
                    elif not any(map(self._makes_a_name, [*befores[-1:], following])):
                        yield _Inner(start, end, False)

    def _between_words(self, written: str) -> Iterator[_Inner]:
        """Nothing shows where the words of #prayfornepal part, so all the rest has to be common words."""
        lists, hashtag, folded = self._lists, written.lower(), fold(written)
        if not len(written) == len(hashtag) == len(folded) or lists.is_frequent(hashtag):
            return
        starts, last_start = [(0, "")], len(hashtag) - FEWEST_LETTERS
        for words_left in reversed(range(_MOST_WORDS)):
            for start, before in starts:
                for name in lists.places_starting(folded[start:]):
                    if len(name) < FEWEST_LETTERS or not lists.is_well_known(name):
                        continue
                    rest = hashtag[start + len(name) :]
                    if (not rest or lists.is_frequent(rest)) and not any(map(self._makes_a_name, [before, rest])):
                        yield _Inner(start, start + len(name), before in self._governing)
            if not (starts and words_left):
                break
            starts = [
                (start + len(word), word)
                for start, _ in starts
                for word in lists.words_starting(hashtag[start:])
                if start + len(word) <= last_start and (word in self._governing or lists.is_frequent(word))
            ]

    def _makes_a_name(self, word: str) -> bool:
        """Whether this neighbour makes the place part of a person's or an organisation's name."""
        return word in self._organisation or self._lists.is_person(word)


def _cuts(hashtag: str) -> list[int]:
    """Where capitals, digits and underscores show a word to start or end: 0, 3, 9 and 13 in "UFCBoston2024"."""
    if hashtag.isalpha() and (hashtag[1:].islower() or hashtag.isupper()):
        return [0, len(hashtag)]
    shape = "".join(["A" if c.isupper() else "a" if c.isalpha() else "_" for c in hashtag])
    return [0, *accumulate(map(len, _WORD_SHAPE.findall(shape)))]
