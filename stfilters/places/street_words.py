"""The words in and around the names of streets, stops and buildings: the packs' places/streets.tsv."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise, product

from stfilters.packs import languages, rows
from stfilters.places.spelling import name_key

Words = tuple[str, ...]

# What a generic word can say a place is. Each is a place's feature or, if it has none, its kind.
WAYS = ("street", "square", "bridge")
HALTS = ("station", "stop")
_SORTS = (*WAYS, *HALTS, "exit", "building", "district")

LONGEST_PHRASE = 2
_SHORTEST_START = 3  # letters before an ending such as -straße
_MOST_SPELLINGS = 12
# Letters with their accents, or digits. "Д-р" and "ж.к." are one word each.
_WORD = re.compile(r"[^\W\d_][-.][^\W\d_]\b|(?:[^\W\d_][\u0300-\u036f]*)+(?:['’]s\b)?|\d+|№")


def word_extents(text: str) -> Iterator[tuple[int, int]]:
    """Where each word starts and ends. A capital after a small letter starts one, as in #MillRoad."""
    for match in _WORD.finditer(text):
        start, end = match.span()
        if match[0].istitle() or match[0].islower():
            yield start, end
        else:
            cuts = [at for at in range(start + 1, end) if text[at - 1].islower() and text[at].isupper()]
            yield from pairwise([start, *cuts, end])


def words_of(name: str) -> Words:
    return tuple(key for start, end in word_extents(name) if (key := name_key(name[start:end])))


class StreetWords:
    """One language's table, or several. All words are held as keys, and a phrase as its words joined."""

    def __init__(self, langs: tuple[str, ...]) -> None:
        self.listed: dict[str, set[str]] = defaultdict(set)  # by rule
        self.leading: dict[str, str] = {}  # the sort of each generic word that may stand before a name
        self._generic: dict[str, str] = {}
        self._generic_endings: dict[str, str] = {}
        self._full: dict[str, list[tuple[str, str]]] = defaultdict(list)  # each with its short form as listed
        self._full_endings: dict[str, str] = {}
        for lang in langs:
            for rule, *texts in rows(lang, "places/streets.tsv"):
                for text in texts[1:] if rule == "short" else texts:
                    self._add(rule, text, name_key(texts[0]))
        self.institutions = self.listed["built"] | {key for key, sort in self._generic.items() if sort == "building"}
        self.particles = self.listed["at"] | self.listed["article"]
        self._endings, self._short_endings = tuple(self._generic_endings), tuple(self._full_endings)

    def _add(self, rule: str, text: str, full: str) -> None:
        key = name_key(text)
        if rule == "short":
            self._full[key].append((full, text))
            if text.startswith("-"):
                self._full_endings[key] = full
        elif rule in _SORTS:
            self._generic[key] = rule
            if text.startswith("-"):
                self._generic_endings[key] = rule
            if text.endswith("*"):
                self.leading[key] = rule
        else:
            self.listed[rule].add(key)

    def in_full(self, word: str, is_first: bool = False, is_last: bool = False) -> list[str]:
        """What the word may be short for, at this position in a name."""
        if word in self._full:
            forms = self._full[word]
            return [
                full for full, text in forms if not ((is_first and text[0] == "*") or (is_last and text[-1] == "*"))
            ]
        if word.endswith(self._short_endings):
            return [word[: -len(end)] + full for end, full in self._full_endings.items() if word.endswith(end)]
        return []

    def spellings(self, words: Words) -> list[Words]:
        """The name with its short forms written out. A last one does not stay, or "Fore St" would be "forest"."""
        choices = []
        for at, word in enumerate(words):
            is_last = at == len(words) - 1
            full = self.in_full(word, at == 0, is_last)
            choices.append(full if full and is_last and at else [*full, word])
        return list(islice(product(*choices), _MOST_SPELLINGS))

    def sort_of(self, word: str) -> str | None:
        """What the word, its ending, or the word that it is short for, says that a place is."""
        for form in (word, *self.in_full(word, is_last=True)):
            if form in self._generic:
                return self._generic[form]
            if form.endswith(self._endings):
                ending = max((end for end in self._endings if form.endswith(end)), key=len)
                if len(form) - len(ending) >= _SHORTEST_START:
                    return self._generic_endings[ending]
        return None

    def is_generic(self, word: str) -> bool:
        """True of "straße" and "rd", but not of "hauptstraße"."""
        return any(form in self._generic for form in (word, *self.in_full(word, is_last=True)))

    def leading_sort(self, phrase: str) -> str | None:
        """The sort of place that the phrase announces: "ул", "haltestelle"."""
        forms = (phrase, *self.in_full(phrase, is_first=True))
        return next((self.leading[form] for form in forms if form in self.leading), None)


@cache
def street_words(lang: str | None = None) -> StreetWords:
    """None gives the words of all packs, by which names are read: an English post may name a German street."""
    return StreetWords(languages() if lang is None else (lang,))
