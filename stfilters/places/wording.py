"""The words that a language puts around place names, and the endings it gives them: its places/words.tsv.

Also the countries that it speaks of most: its places/countries.tsv.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice, product

from stfilters.packs import languages, rows
from stfilters.places.spelling import name_words

Words = tuple[str, ...]

# These bound the search for a name's stem. They are set by judgement, from the packs' phrases and endings.
_LONGEST_PHRASE = 3
_SHORTEST_STEM = 3
_LONGEST_ENDING = 8
_MOST_STEMS = 40
_MOST_INFLECTED_WORDS = 3

ELLIPSES = ("…", "...")
_CACHED_WORDS = 2048


class Wording:
    """One language's table, or several. All words are held as keys."""

    def __init__(self, langs: tuple[str, ...]) -> None:
        self.nowhere: set[str] = set()
        self.within: set[str] = set()
        self.fanciful: set[str] = set()
        self.leading: tuple[str, ...] = ()
        self.trailing: tuple[str, ...] = ELLIPSES
        self._same: dict[str, list[str]] = defaultdict(list)
        self._endings: dict[str, dict[str, list[str]]] = {"ending": defaultdict(list), "adjective": defaultdict(list)}
        self._before: dict[Words, list[str]] = defaultdict(list)
        self._after: dict[Words, list[str]] = defaultdict(list)
        self._prefixes: tuple[str, ...] = ()
        for lang in langs:
            for rule, *texts in rows(lang, "places/words.tsv"):
                self._add(rule, texts)
        dropped = {ending: [""] for ending, plain in self._endings["ending"].items() if "" in plain}
        self._endings["dropped ending"] = dropped
        self._last_letters = {rule: tuple({end[-1:] for end in table}) for rule, table in self._endings.items()}
        self._word_stems = lru_cache(_CACHED_WORDS)(self._find_word_stems)

    def _add(self, rule: str, texts: list[str]) -> None:
        keys = ["".join(name_words(text)) for text in texts]
        if rule == "nowhere":
            self.nowhere.update(keys)
        elif rule == "within":
            self.within.update(texts)
        elif rule == "fanciful":
            self.fanciful.update(keys)
        elif rule == "beside":
            spellings = {spelling for text in texts for spelling in (text, text.capitalize(), text.title())}
            self.leading += tuple(sorted(text[:-1] for text in spellings if text.endswith("*")))
            self.trailing += tuple(sorted(text[1:] for text in spellings if text.startswith("*")))
        elif rule == "prefix":
            self._prefixes += tuple(keys)
        elif rule == "same":
            for key in keys:
                self._same[key] += [other for other in keys if other != key]
        elif rule in self._endings:
            self._endings[rule][keys[0]] += keys[1:]
        else:  # Words that can be left off a name. A rule named for a kind lists that kind's generic words.
            for text in texts:
                if not text.startswith("*"):
                    self._before[name_words(text)].append(rule)
                if not text.endswith("*"):
                    self._after[name_words(text)].append(rule)

    def widened(self, text: str, start: int, end: int) -> tuple[int, int]:
        """A span's extent, with the generic word that stands beside it or the dots that cut it short, if any."""
        if text.endswith(self.leading, 0, start):
            wider = start - max(len(word) for word in self.leading if text.endswith(word, 0, start))
            return (start if text[wider - 1 : wider].isalpha() else wider), end
        if text.startswith(self.trailing, end):
            wider = end + max(len(word) for word in self.trailing if text.startswith(word, end))
            return start, (end if text[wider : wider + 1].isalpha() else wider)
        return start, end

    def equivalents(self, words: Words) -> Iterator[Words]:
        """The name with one word spelt another way: "St Louis" for "Saint Louis"."""
        if len(words) > 1:
            for at, word in enumerate(words):
                for other in self._same.get(word, ()):
                    yield *words[:at], other, *words[at + 1 :]

    def stems(self, words: Words, rule: str) -> list[Words]:
        """What the name may be without its "ending" (of case or article) or the suffix of an "adjective"."""
        if len(words) > _MOST_INFLECTED_WORDS:
            return []
        # An ending that is replaced is an adjective's, which has a noun after it: "Barmen" is no form of Barmer.
        table = rule if len(words) > 1 or rule != "ending" else "dropped ending"
        choices = [self._word_stems(word, table) for word in words]
        if sum(map(len, choices)) == len(words):
            return []
        stems = product(*choices)
        return list(islice((stem for stem in stems if stem != words), _MOST_STEMS))

    def word_stems(self, word: str) -> list[str]:
        """One word of a name, and what it may be without its ending."""
        return self._word_stems(word, "ending")

    def _find_word_stems(self, word: str, table: str) -> list[str]:
        """The word itself, and what it may be without an ending in this table."""
        endings = self._endings[table]
        if not word.endswith(self._last_letters[table]):
            return [word]
        cuts = range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word))
        return [word, *[word[:cut] + plain for cut in cuts for plain in endings.get(word[cut:], ())]]

    def trimmed(self, words: Words) -> Iterator[tuple[str, Words]]:
        """Each way to leave a listed phrase off one end of the name: its rule, and the words that remain."""
        for length in range(1, min(_LONGEST_PHRASE + 1, len(words))):
            for rule in self._before.get(words[:length], ()):
                yield rule, words[length:]
            for rule in self._after.get(words[-length:], ()):
                yield rule, words[:-length]

    def without_prefix(self, words: Words) -> Iterator[Words]:
        """The name less a part of the compass that is joined to it: "Ostukraine", "#northtexas"."""
        for prefix in self._prefixes if words[0].startswith(self._prefixes) else ():
            if words[0].startswith(prefix) and len(words[0]) > len(prefix) + _SHORTEST_STEM:
                yield words[0][len(prefix) :], *words[1:]


@cache
def country_prior(lang: str) -> dict[str, float]:
    """How many times more than their populations suggest the language speaks of some countries, by their codes."""
    return {code: float(factor) for factor, *codes in rows(lang, "places/countries.tsv") for code in codes}


@lru_cache(1000)
def wording(lang: str | None) -> Wording:
    """The language's wording, which is empty if it has no pack. None gives that of all packs together."""
    return Wording(languages() if lang is None else (lang,))
