"""What is done by rule after a shipped place tagger, with the word lists in its model.

Places are found inside hashtags, as in #PrayForNepal. No corpus marks those, so no model can learn them. What the words
around a name show is left to mending.py.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from stfilters import packs
from stfilters.records import Record, Span, span_order
from stfilters.space.mending import Mender
from stfilters.tagging.lexicon import (
    CASE_TABLE,
    COUNT_CLASSES,
    FIRST_NAME,
    LAST_NAME,
    LOWER_CASE,
    MIXED_CASE,
    SIGNALLED_CLASSES,
    TITLE_CASE,
    Lexicon,
    PhraseTable,
)
from stfilters.tagging.tagger import shipped_tagger
from stfilters.text.forms import LONGEST_WORD, fold
from stfilters.text.tokens import ACCENTS
from stfilters.text.word_table import WordTable

# The classes of words and names. recipes/space writes them into a model, so a new spelling needs new models.
PLACE_TABLE = "places"
COUNTRY, ADMIN1, CITY = "country", "admin1", "city"
SIZE_CLASSES = ("size0", "size1", "size2", "size3", "size4", "size5")  # from a village to a country
SHORT_FORM = "short"  # such as "UK"
GUESSED = "guessed"  # a spelling made by rule
# These are kinds of row in facilities.tsv.
_COMPASS = "compass"
FACILITY_KINDS = frozenset({"street", "transport", "venue", "business", "building", "grounds"})

# Set by judgement, as is all that concerns hashtags: there is no gold to tune on.
_WELL_KNOWN = frozenset({COUNTRY, ADMIN1, *SIZE_CLASSES[3:5]})
_DOUBTFUL = frozenset({SHORT_FORM, GUESSED, LOWER_CASE, MIXED_CASE, SIGNALLED_CLASSES[0], _COMPASS})
_FREQUENT = frozenset(COUNT_CLASSES[1:])
_PERSON = frozenset({FIRST_NAME, LAST_NAME})
_OFTEN_A_PLACE = frozenset(SIGNALLED_CLASSES[2:])
_FEWEST_LETTERS = 4  # Shorter words turn up inside others by chance.
_MOST_WORDS = 3  # in a name, and before it in a hashtag without capitals

_LETTER = rf"\w{ACCENTS}"
_HASHTAG = re.compile(rf"#(?<![\w/]#)([{_LETTER}]{{6,{LONGEST_WORD}}})(?![{_LETTER}-])")
_PARTS = re.compile(r"[^\s()]+|[()]")
_WORD_SHAPE = re.compile(r"A?a+|A+(?!a)|_+")
_CACHED_NAMES = 4096
_CACHED_HASHTAGS = 15_000


class PlaceRules:
    """The rules of one language."""

    def __init__(self, lists: "_WordLists", lang: str) -> None:
        self._hashtags, self._mender = _HashtagPlaces(lists, lang), Mender(lists, lang)

    def apply(self, record: Record, spans: list[Span]) -> None:
        if "#" in record["text"]:
            self._hashtags.add(record["text"], spans)
        self._mender.mend(record, spans)


@cache
def shipped_rules(lang: str) -> PlaceRules | None:
    """A new language's model, from `stfilters train`, has no word lists."""
    tagger = shipped_tagger(lang, "space")
    lists = _WordLists.of(tagger.model.lexicon) if tagger else None
    return PlaceRules(lists, lang) if lists else None


def _joined(name: str) -> str:
    """The name as one word, as in a hashtag."""
    return fold(name).replace("_", "").replace(" ", "")


@cache
def _as_set(classes: str | None) -> frozenset[str]:
    return frozenset((classes or "").split())


class _WordLists:
    """Questions put to a model's word lists. Words are given in lower case, names as written."""

    def __init__(self, places: PhraseTable, words: WordTable) -> None:
        self._places, self._words = places, words
        self.places_starting = self._places.words.prefixes
        self.words_starting = self._words.words.prefixes
        # The parts of hashtags recur much more than the hashtags do.
        self.is_well_known = lru_cache(_CACHED_NAMES)(self._is_well_known)

    @classmethod
    def of(cls, lexicon: Lexicon) -> "_WordLists | None":
        places, words = lexicon.phrases.get(PLACE_TABLE), lexicon.tables.get(CASE_TABLE)
        return cls(places, words) if places and words else None

    def place_classes(self, words: Sequence[str]) -> frozenset[str]:
        return _as_set(self._places.get(words))

    def _classes(self, word: str) -> frozenset[str]:
        return _as_set(self._words.get(word))

    def is_frequent(self, word: str) -> bool:
        return len(word) >= _FEWEST_LETTERS and not _FREQUENT.isdisjoint(self._classes(word))

    def is_person(self, word: str) -> bool:
        """True of "hilton", but not of "strong", which is mostly a common word."""
        return bool(_PERSON & (classes := self._classes(word))) and TITLE_CASE in classes

    def heads_a_facility(self, word: str) -> bool:
        return bool(FACILITY_KINDS & self._classes(word))

    def _is_well_known(self, name: str) -> bool:
        """Whether the name, with no context, is very likely a place."""
        key = _joined(name)
        if not (place := self.place_classes([key])):
            return False
        if len(key) < _FEWEST_LETTERS:
            return name.isupper() and place == {SHORT_FORM, COUNTRY}
        classes = place | self._classes(key)
        if not classes & _WELL_KNOWN or classes & _DOUBTFUL:
            return False
        return COUNTRY in classes or not classes & _PERSON or bool(classes & _OFTEN_A_PLACE)

    def is_listed(self, name: str) -> bool:
        """Whether any place is called so, in just these words."""
        return bool(self.place_classes(_PARTS.findall(fold(name))))

    def is_settled(self, name: str) -> bool:
        """Whether some town is called so, be it ever so small or the word ever so common."""
        return CITY in (place := self.place_classes(fold(name).split())) and place.isdisjoint((GUESSED, SHORT_FORM))

    def is_region(self, name: str) -> bool:
        return ADMIN1 in self.place_classes(fold(name).split())

    def is_large_town(self, name: str) -> bool:
        return self.is_settled(name) and not self.place_classes([_joined(name)]).isdisjoint(SIZE_CLASSES[3:])

    def is_common_word(self, word: str) -> bool:
        return not self._classes(word.lower()).isdisjoint((LOWER_CASE, MIXED_CASE))


class _PlaceInHashtag(NamedTuple):
    start: int
    end: int
    is_meant: bool  # as a place, not as part of an event's name: true after the "for" of #PrayForNepal
    label: str = "LOCATION"


class _HashtagPlaces:
    """Finds well-known places in one language's hashtags."""

    def __init__(self, lists: _WordLists, lang: str) -> None:
        self._lists = lists
        rows = packs.rows(lang, "hashtags.tsv")
        self._governing, self._organisation = (
            {word for row in rows if row[0] == kind for word in row[1].split()} for kind in ("governs", "organisation")
        )
        self._place_in = lru_cache(_CACHED_HASHTAGS)(self._find)

    def add(self, text: str, spans: list[Span]) -> None:
        """Add the places that tell more than the tagger's `spans` do.

        #KeralaFloods is the name of an event, so its place counts only in a post that names no other.
        """
        found = [(match, inner) for match in _HASHTAG.finditer(text) if (inner := self._place_in(match[1]))]
        if not found:
            return
        tagged, ends = spans.copy(), [span["end"] for span in spans]
        names = Counter(_joined(span["text"]) for span in spans)
        for hashtag, inner in found:
            start, end = hashtag.span(1)
            name = hashtag[1][inner.start : inner.end]
            span = {"start": start + inner.start, "end": start + inner.end, "text": name, "label": inner.label}
            if (at := bisect_right(ends, start)) < len(tagged) and tagged[at]["start"] < end:
                if span_order(tagged[at]) == (start, end, "LOCATION"):
                    names[_joined(hashtag[1])] -= 1
                    names[_joined(name)] += 1
                    tagged[at].update(span)
            elif (inner.is_meant or not tagged) and not names[_joined(name)]:
                names[_joined(name)] += 1
                spans.append(span)
        spans.sort(key=span_order)

    def _find(self, written: str) -> _PlaceInHashtag | None:
        hashtag = unicodedata.normalize("NFC", written)
        if not (place := self._longest(hashtag)) or hashtag == written:
            return place
        letters = [at for at, letter in enumerate(f"{written} ") if not unicodedata.combining(letter)]
        fits = len(letters) == len(hashtag) + 1
        return place._replace(start=letters[place.start], end=letters[place.end]) if fits else None

    def _longest(self, hashtag: str) -> _PlaceInHashtag | None:
        """The longest place that is only a part of the hashtag; or all of it, if it names a facility: #HannoverHbf."""
        cuts = _cuts(hashtag)
        found = self._between_cuts(hashtag, cuts) if len(cuts) > 2 else self._between_words(hashtag)
        place = max(found, key=lambda inner: inner.end - inner.start, default=None)
        if not place or self._lists.place_classes([_joined(hashtag)]):
            return None
        if place.start == 0 and self._lists.heads_a_facility(hashtag[place.end :].lstrip("_").lower()):
            return _PlaceInHashtag(0, len(hashtag), True, "SPATIAL_ENTITY")
        return place

    def _between_cuts(self, hashtag: str, cuts: list[int]) -> Iterator[_PlaceInHashtag]:
        for first, start in enumerate(cuts):
            for after, end in enumerate(cuts[first + 1 : first + 1 + _MOST_WORDS], first + 1):
                name = hashtag[start:end]
                if name[0].isalpha() and name[-1].isalpha() and self._lists.is_well_known(name):
                    befores = [hashtag[cut:start].strip("_").lower() for cut in cuts[max(first - 2, 0) : first]]
                    following = hashtag[end : cuts[min(after + 1, len(cuts) - 1)]].lower()
                    if not self._governing.isdisjoint(befores):
                        yield _PlaceInHashtag(start, end, True)
                    elif not any(map(self._makes_a_name, [*befores[-1:], following])):
                        yield _PlaceInHashtag(start, end, False)

    def _between_words(self, written: str) -> Iterator[_PlaceInHashtag]:
        """Nothing shows where the words of #prayfornepal part, so all the rest has to be common words."""
        lists, hashtag, folded = self._lists, written.lower(), fold(written)
        if not len(written) == len(hashtag) == len(folded) or lists.is_frequent(hashtag):
            return
        starts, last_start = [(0, "")], len(hashtag) - _FEWEST_LETTERS
        for words_left in reversed(range(_MOST_WORDS)):
            for start, before in starts:
                for name in lists.places_starting(folded[start:]):
                    if len(name) < _FEWEST_LETTERS or not lists.is_well_known(name):
                        continue
                    rest = hashtag[start + len(name) :]
                    if before and rest and before not in self._governing:  # "gericht-surt-eilen" is mere chance.
                        continue
                    if (not rest or lists.is_frequent(rest)) and not any(map(self._makes_a_name, [before, rest])):
                        yield _PlaceInHashtag(start, start + len(name), before in self._governing)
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
