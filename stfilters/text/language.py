"""Telling a post's language.

Each word has a cost in each language, from langid's n-grams and from lists of common words, and the language with the
least sum wins. The n-gram cost is capped, so that one foreign name cannot outweigh the rest of a short post.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count, islice

import numpy as np

from stfilters import packs
from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.records import UNDETERMINED
from stfilters.text.language_model import UNIT, LanguageModel, sum_runs
from stfilters.text.token_patterns import LOWER, MARKS, UPPER

# Chosen on the development set.
_CAP_NATS_PER_BYTE = 2
_FREQUENCY_WEIGHT = 4
_PACK_BONUS_NATS = 2

_RULED_OUT = 2**30
_CHARACTERS_READ = 1000
_POSTS_AT_ONCE = 1024
_CACHED_WORDS = 100_000

# Links, handles, HTML entities and the retweet sign match too, but outside the group, and so give "".
_WORD = re.compile(rf"https?:\S*|www\.\S*|pic\.twitter\S*|@[\w.@]+|&[a-z]+;|rt\b|([^\W\d_][\w{MARKS}]{{0,40}})")
_HASHTAG = re.compile(r"#\w+")
_WORD_BREAK = re.compile(f"(?<=[{LOWER}])(?=[{UPPER}])|_")
_BEYOND_LATIN = re.compile("[^\0-\u036f\u1e00-\u1eff]")


class LanguageIdentifier:
    """Chooses among langid's 97 languages, or among the `candidates` given."""

    def __init__(self, candidates: Iterable[str] | None = None) -> None:
        self._model = LanguageModel()
        languages = self._model.languages
        self._prior_costs = self._model.prior_costs - np.isin(languages, packs.languages()) * _PACK_BONUS_NATS * UNIT
        if candidates is not None:
            chosen = [*candidates]
            if unknown := [lang for lang in chosen or [""] if lang not in languages]:
                raise StfiltersError(f"cannot identify the language {unknown[0]!r}; choose from {', '.join(languages)}")
            self._prior_costs[~np.isin(languages, chosen)] = _RULED_OUT
        self._row: dict[str, int] = {}
        self._costs = np.zeros((0, 0), np.int16)

    def __call__(self, texts: list[str]) -> list[str]:
        """The ISO 639-1 code of each text, or "und" for one with no letters outside its links and handles."""
        batches = (texts[start : start + _POSTS_AT_ONCE] for start in range(0, len(texts), _POSTS_AT_ONCE))
        return [*chain.from_iterable(map(self._identify, batches))]

    def _identify(self, texts: list[str]) -> list[str]:
        posts = [*map(_words, texts)]
        rows = self._rows([*chain.from_iterable(posts)])
        totals = sum_runs(self._costs, rows, np.array([*map(len, posts)]))
        totals = totals + self._prior_costs
        # Only the few posts that such a language wins have their letters checked.
        for post in np.flatnonzero(self._model.never_in_latin[totals.argmin(1)]).tolist():
            if not _BEYOND_LATIN.search("".join(posts[post])):
                totals[post, self._model.never_in_latin] += _RULED_OUT // 2
        winners = totals.argmin(1).tolist()
        names = self._model.languages
        return [names[winner] if any(words) else UNDETERMINED for words, winner in zip(posts, winners, strict=True)]

    def _rows(self, words: list[str]) -> Array:
        """Where each word's costs are in the cache, which gains those that it lacked."""
        if len(self._row) + len(words) >= len(self._costs):
            self._row = defaultdict(count(1).__next__, {"": 0})
        if len(words) >= len(self._costs):  # Otherwise it is written over: a new one each time would leave holes.
            self._costs = np.zeros((max(_CACHED_WORDS, len(words) + 1), len(self._prior_costs)), np.int16)
        known = len(self._row)
        rows = np.fromiter(map(self._row.__getitem__, words), np.intp, len(words))
        if new := [*islice(reversed(self._row), len(self._row) - known)]:
            self._costs[known : len(self._row)] = self._word_costs(new[::-1])
        return rows

    def _word_costs(self, words: list[str]) -> Array:
        encoded = [word.encode() for word in words]
        caps = np.array([*map(len, encoded)], np.int32)[:, None] * (_CAP_NATS_PER_BYTE * UNIT)
        costs: Array = np.minimum(self._model.ngram_costs(encoded), caps)
        costs += _FREQUENCY_WEIGHT * self._model.frequency_costs(words)
        return costs


def _words(text: str) -> list[str]:
    # NFKC turns styled letters into plain ones, and may lengthen a text.
    text = unicodedata.normalize("NFKC", text[:_CHARACTERS_READ])[:_CHARACTERS_READ]
    if "#" in text:
        text = _HASHTAG.sub(lambda tag: _WORD_BREAK.sub(" ", tag[0]), text)
    return _WORD.findall(text.lower())
