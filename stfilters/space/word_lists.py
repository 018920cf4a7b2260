"""Questions put to the word lists of a shipped place model. recipes/space gives the words their classes."""

from collections.abc import Sequence
from functools import cache, lru_cache

from stfilters.tagging.lexicon import Lexicon
from stfilters.tagging.phrases import PhraseTable
from stfilters.text.forms import fold
from stfilters.text.word_table import WordTable

FACILITY_KINDS = frozenset({"street", "transport", "venue", "business", "building", "grounds"})

FEWEST_LETTERS = 4
_CACHED = 4096
_WELL_KNOWN = frozenset({"country", "admin1", "size3", "size4"})
_DOUBTFUL = frozenset({"short", "guessed", "lower", "mixed", "signalled0", "compass"})
_FREQUENT = frozenset({"count1", "count2"})
_PERSON = frozenset({"first-name", "last-name"})
_OFTEN_A_PLACE = frozenset({"signalled2", "signalled3"})


def joined(name: str) -> str:
    """The name as one word, as in a hashtag."""
    return fold(name).replace("_", "").replace(" ", "")


@cache
def _as_set(classes: str | None) -> frozenset[str]:
    return frozenset((classes or "").split())


class WordLists:
    """Words are given in lower case, names as written."""

    def __init__(self, places: PhraseTable, words: WordTable) -> None:
        self._places, self._words = places, words
        self.places_starting = self._places.words.prefixes
        self.words_starting = self._words.words.prefixes
        # The parts of hashtags recur much more than the hashtags do.
        self.is_well_known = lru_cache(_CACHED)(self._is_well_known)

    @classmethod
    def of(cls, lexicon: Lexicon) -> "WordLists | None":
        places, words = lexicon.phrases.get("places"), lexicon.tables.get("case")
        return cls(places, words) if places and words else None

    def place_classes(self, words: Sequence[str]) -> frozenset[str]:
        return _as_set(self._places.get(words))

    def _classes(self, word: str) -> frozenset[str]:
        return _as_set(self._words.get(word))

    def is_frequent(self, word: str) -> bool:
        return len(word) >= FEWEST_LETTERS and not _FREQUENT.isdisjoint(self._classes(word))

    def is_person(self, word: str) -> bool:
        """True of "hilton", but not of "strong", which is mostly a common word."""
        return bool(_PERSON & (classes := self._classes(word))) and "title" in classes

    def heads_a_facility(self, word: str) -> bool:
        return bool(FACILITY_KINDS & self._classes(word))

    def _is_well_known(self, name: str) -> bool:
        """Whether the name, with no context, is very likely a place."""
        key = joined(name)
        if not (place := self.place_classes([key])):
            return False
        if len(key) < FEWEST_LETTERS:
            return name.isupper() and place == {"short", "country"}
        classes = place | self._classes(key)
        if not classes & _WELL_KNOWN or classes & _DOUBTFUL:
            return False
        return "country" in classes or not classes & _PERSON or bool(classes & _OFTEN_A_PLACE)

    def is_town(self, name: str) -> bool:
        """Whether a name that looks like a facility's is a town's: "St. Louis". Parks and squares often are both."""
        words = fold(name).split()
        place = self.place_classes(words) | self.place_classes([joined(name).replace(".", "")])
        return "city" in place and "size0" not in place and "grounds" not in self._classes(words[-1])
