"""Telling a post's language.

Each word has a cost in each language, from langid's n-grams and from lists of common words, and the language with the
least sum wins. The n-gram cost is capped, so that one foreign name cannot outweigh the rest of a short post.
A post in Latin letters may then be claimed by a language that has other letters of its own: see `latin`.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count, islice

import numpy as np

from stfilters import archive, packs
from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.records import UNDETERMINED
from stfilters.text.forms import is_in_latin_letters
from stfilters.text.latin import latin_spelling
from stfilters.text.tokens import LOWER, MARKS, UPPER
from stfilters.text.word_table import WordTrie, shipped_clusters

KIND = "language model"
VERSION = 1
# Costs are whole numbers, this many to the nat, so that a sum is the same in whatever batch it is taken.
UNIT = 4
# A language with no word list is given this level for every word: above a word missing from a list (0), and below the
# rarest one in it (2). However common a word is elsewhere, it costs such a language no more than the second figure.
_LEVEL_WITHOUT_LIST = 1
_MOST_WITHOUT_LIST = 3

# Chosen on the dev split of the corpus text/langid.
_CAP_NATS_PER_BYTE = 2
_FREQUENCY_WEIGHT = 4
_PACK_BONUS_NATS = 2
# The same, with its posts also cut to a few words: a further bonus if a pack's language has them all, or most.
_FEW_WORDS, _ALL_KNOWN_NATS, _MOST_KNOWN_NATS = 3, 8, 3
# And with them put into Latin letters: how far behind the winner their look-alikes can be, and how much more for each
# word unless the winner has a pack.
_LOOK_ALIKE_NATS, _LOOK_ALIKE_NATS_PER_WORD = 10, 2
# Between two languages with packs: how far behind one can be, and how far ahead in the words that have no capital.
_CLOSE_NATS, _LOWER_CASE_NATS = 20, 11

_RULED_OUT = 2**30
_CHARACTERS_READ = 1000
_POSTS_AT_ONCE = 1024
_CACHED_WORDS = 100_000

# Links, handles, HTML entities and the retweet sign match too, but outside the group, and so give "".
_WORD = re.compile(rf"https?:\S*|www\.\S*|pic\.twitter\S*|@[\w.@]+|&[a-z]+;|rt\b|([^\W\d_][\w{MARKS}]{{0,40}})")
_HASHTAG = re.compile(r"#\w+")
_WORD_BREAK = re.compile(f"(?<=[{LOWER}])(?=[{UPPER}])|_")
_BEYOND_LATIN = re.compile("[^\0-\u036f\u1e00-\u1eff]")


class LanguageModel:
    """How well a word fits each language, by its letters and by its frequency, as recipes/langid.py compiles them.

    A cost is a negative log likelihood, less that of the language that fits best.
    """

    def __init__(self) -> None:
        meta, arrays = archive.read(packs.model_file("langid.stf"), KIND, VERSION)
        self.languages: list[str] = meta["languages"]
        self.never_in_latin = np.isin(self.languages, meta["never_in_latin"])  # [languages]
        self.has_list = np.isin(self.languages, meta["listed"])  # [languages]
        self.prior_costs = arrays["prior_costs"]  # [languages]
        self._ngrams = arrays["ngrams"]  # [states], ascending: up to four bytes each, the last one lowest
        self._ngram_costs = arrays["ngram_costs"]  # [states, languages]
        self._words = WordTrie(arrays["words"])
        self._profile_of_word = arrays["profile_of_word"]  # [words + 1]
        self._profiles = arrays["profiles"]  # [profiles, listed languages]: log frequencies
        self._listed = [self.languages.index(lang) for lang in meta["listed"]]
        self._listed_never_in_latin = [at for at in self._listed if self.never_in_latin[at]]

    def ngram_costs(self, words: list[bytes]) -> Array:
        """[words, languages], by langid's naive Bayes model, each word read between two spaces."""
        # No n-gram holds a zero byte, so none reaches from one word into the next.
        data = b"\0\0\0 " + b" \0 ".join(words) + b" \0"
        windows = np.ndarray(len(data) - 3, ">u4", data, strides=1).astype(np.uint32)
        # Distinct windows are far fewer, and sorted keys are found faster.
        windows, window_at = np.unique(windows, return_inverse=True)
        states = np.zeros(len(windows), np.intp)
        for mask in (0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF):
            suffixes = windows & mask
            found = self._ngrams.searchsorted(suffixes, "right") - 1
            np.copyto(states, found, where=self._ngrams[found] == suffixes)
        costs = _sum_runs(self._ngram_costs, states[window_at], np.array([*map(len, words)]) + 3)
        costs -= costs.min(1, keepdims=True)
        return costs

    def commonness(self, word: str) -> int:
        """In the language that uses it most: 0 for a rare word, about 6 for "street", and 11 for "the"."""
        return max(self._profiles[self._profile_of_word[self._words.numbers([word])[0]]].tolist(), default=0)

    def is_listed(self, words: list[str]) -> Array:
        """[words, languages]: whether the word is among the language's common ones."""
        listed = np.zeros((len(words), len(self.languages)), bool)
        listed[:, self._listed] = self._levels(words) > 0
        return listed

    def _levels(self, words: list[str]) -> Array:
        """[words, listed languages]"""
        levels: Array = self._profiles[self._profile_of_word[self._words.numbers(words)]].astype(np.int32)
        return levels

    def frequency_costs(self, words: list[str]) -> Array:
        """[words, languages], by wordfreq's lists of common words."""
        levels = self._levels(words)
        best = levels.max(1, keepdims=True, initial=_LEVEL_WITHOUT_LIST)
        without_list = np.minimum(best - _LEVEL_WITHOUT_LIST, _MOST_WITHOUT_LIST)
        costs: Array = without_list.repeat(len(self.languages), 1)
        costs[:, self._listed] = best - levels
        # An English word is as foreign to Kazakh as to Bulgarian, though only Bulgarian has a list that lacks it.
        is_ascii = np.fromiter(map(str.isascii, words), bool, len(words))[:, None]
        others = self._listed_never_in_latin
        costs[:, others] = np.where(is_ascii, without_list, costs[:, others])
        return costs * UNIT


def _sum_runs(table: Array, rows: Array, sizes: Array) -> Array:
    """Sum `table[rows]` over consecutive runs of these sizes."""
    sums = np.zeros((len(sizes), table.shape[1]), np.int32)
    starts = sizes.cumsum() - sizes
    # Runs of one size form a block, which sums several times faster than `np.add.reduceat` sums them.
    for size in set(sizes.tolist()):
        runs = np.flatnonzero(sizes == size)
        sums[runs] = table[rows[np.arange(size)[:, None] + starts[runs]]].sum(0, dtype=np.int32)
    return sums


class LanguageIdentifier:
    """Chooses among langid's 97 languages, or among the `candidates` given."""

    def __init__(self, candidates: Iterable[str] | None = None) -> None:
        self._model = LanguageModel()
        languages = self._model.languages
        self._has_pack = np.isin(languages, packs.languages())
        self._packs = np.flatnonzero(self._has_pack)
        self._prior_costs = self._model.prior_costs - self._has_pack * _PACK_BONUS_NATS * UNIT
        self._candidates = chosen = None if candidates is None else [*candidates]
        if chosen is not None:
            if unknown := [lang for lang in chosen or [""] if lang not in languages]:
                raise StfiltersError(f"cannot identify the language {unknown[0]!r}; choose from {', '.join(languages)}")
            self._prior_costs[~np.isin(languages, chosen)] = _RULED_OUT
        self._typed_in_latin = [
            (lang, spelling, np.isin(languages, spelling.looks_like))
            for lang in packs.languages()
            if lang in (chosen or languages) and (spelling := latin_spelling(lang))
        ]
        self._row: dict[str, int] = {}
        self._costs = np.zeros((0, 0), np.int16)

    def __call__(self, texts: list[str]) -> list[str]:
        """The ISO 639-1 code of each text, or "und" for one with no letters outside its links and handles."""
        batches = (texts[start : start + _POSTS_AT_ONCE] for start in range(0, len(texts), _POSTS_AT_ONCE))
        return [*chain.from_iterable(map(self._identify, batches))]

    def _identify(self, texts: list[str]) -> list[str]:
        posts = [*map(_words, texts)]
        rows = self._rows([*chain.from_iterable(posts)])
        sizes = np.array([*map(len, posts)])
        costs = _sum_runs(self._costs, rows, sizes)
        totals = costs + self._prior_costs
        # Only the few posts that such a language wins have their letters checked.
        for post in np.flatnonzero(self._model.never_in_latin[totals.argmin(1)]).tolist():
            if not _BEYOND_LATIN.search("".join(posts[post])):
                totals[post, self._model.never_in_latin] += _RULED_OUT // 2
        self._favour_packs(totals, posts)
        self._look_past_names(totals, texts)
        winners, names = totals.argmin(1), self._model.languages
        found = [names[at] if any(words) else UNDETERMINED for words, at in zip(posts, winners.tolist(), strict=True)]
        for lang, spelling, look_alikes in self._typed_in_latin:
            for post in self._worth_a_closer_look(costs, sizes, look_alikes):
                if is_in_latin_letters(texts[post]) and spelling.identifies(texts[post], self._candidates):
                    found[post] = lang
        return found

    def _worth_a_closer_look(self, costs: Array, sizes: Array, look_alikes: Array) -> list[int]:
        """That is slow, and most posts are plainly in a language that has a list and is not among the `look_alikes`."""
        best = costs.argmin(1)
        behind = costs[:, look_alikes].min(1) - costs[np.arange(len(best)), best]
        leeway = (_LOOK_ALIKE_NATS + _LOOK_ALIKE_NATS_PER_WORD * sizes * ~self._has_pack[best]) * UNIT
        posts: list[int] = np.flatnonzero((behind <= leeway) | ~self._model.has_list[best]).tolist()
        return posts

    def _favour_packs(self, totals: Array, posts: list[list[str]]) -> None:
        """A few words say little. If they are words of a language with a pack, the benefit of the doubt is its."""
        winners = totals.argmin(1)
        behind = totals[:, self._packs].min(1, initial=_RULED_OUT) - totals[np.arange(len(winners)), winners]
        for post in np.flatnonzero((behind <= _ALL_KNOWN_NATS * UNIT) & ~self._has_pack[winners]).tolist():
            words = [*filter(None, posts[post])]
            if sum(len(word) > 1 for word in words) <= _FEW_WORDS and (
                words := [*filter(str.isalpha, words)]
            ):  # "A7" is in no list.
                share = self._are_known(words).mean(0)
                bonus = np.select([share == 1, share > 1 / 2], [_ALL_KNOWN_NATS, _MOST_KNOWN_NATS])
                totals[post, self._packs] -= bonus * UNIT

    def _look_past_names(self, totals: Array, texts: list[str]) -> None:
        """In "Fire in Leipzig kills 5", the name outweighs the rest. So the words in lower case settle a close call."""
        is_close = totals[:, self._packs] <= totals.min(1, keepdims=True) + _CLOSE_NATS * UNIT
        winners = totals.argmin(1)
        for post in np.flatnonzero((is_close.sum(1) > 1) & self._has_pack[winners]).tolist():
            words = _WORD.findall(_HASHTAG.sub("", _plain(texts[post])))
            rows = self._rows([word for word in words if word.islower()])
            costs = self._costs[rows].sum(0) + self._prior_costs
            best = min(self._packs[is_close[post]], key=costs.__getitem__)
            if costs[best] <= min(costs.min() + UNIT, costs[winners[post]] - _LOWER_CASE_NATS * UNIT):
                totals[post, best] = totals[post].min() - 1

    def _are_known(self, words: list[str]) -> Array:
        """[words, languages with a pack]. Their clusters hold far more words than the lists do."""
        known: Array = self._model.is_listed(words)[:, self._packs]
        for column, at in enumerate(self._packs.tolist()):
            if clusters := shipped_clusters(self._model.languages[at]):
                known[:, column] |= clusters.table.codes(words) >= 0
        return known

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


def _plain(text: str) -> str:
    # NFKC turns styled letters into plain ones, and may lengthen a text.
    return unicodedata.normalize("NFKC", text[:_CHARACTERS_READ])[:_CHARACTERS_READ]


def _words(text: str) -> list[str]:
    text = _plain(text)
    if "#" in text:
        text = _HASHTAG.sub(lambda tag: _WORD_BREAK.sub(" ", tag[0]), text)
    return _WORD.findall(text.lower())
