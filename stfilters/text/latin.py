"""A language that is typed in Latin letters in place of its own: telling such a post, and reading its words.

The pack's latin.tsv gives each letter's spellings, so "pat" may be "пат" or "път". The language's latin.stf, which
recipes/latin.py compiles, says how likely each word is, in this language and in those that it could be taken for.
All costs are negative log likelihoods, in nats.
"""

import math
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from heapq import nsmallest
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stfilters import archive, packs
from stfilters.arrays import Array
from stfilters.text.forms import LONGEST_WORD, ByToken, placeholder
from stfilters.text.token_forms import Respelling
from stfilters.text.tokens import tokenize
from stfilters.text.word_table import WordTrie

KIND = "Latin spelling model"
VERSION = 1
UNIT = 4  # Stored costs are whole numbers, this many to the nat.
UNLISTED = 255  # the stored cost of a word that a language's list lacks
# The lengths of the n-grams that judge an unlisted word: in Latin letters, and in the language's own.
LATIN_ORDER, OWN_ORDER = 3, 4

# Chosen on the dev split of the corpus text/langid, with its Cyrillic posts put into Latin letters.
_UNLISTED_NATS = 2  # on top of the cost of its letters
_CAP_NATS = 8  # the most that one word can count against a language, since any post may hold a foreign name
_LOAN_NATS = 5  # and for a word of the language that all others borrow from
_LEAD_NATS = 2  # by which the language must beat all others, to be identified
_LEAST_LISTED = 1 / 4  # the share of the post's letters that must also be in words of its list
_DOUBT_NATS = 2  # by which it may lose to an unrelated one, in a post that is said to be in it
_FOREIGN_NATS = 6  # for a word that is left as it is, on top of its cost in its own language
_SWITCH_NATS = 3  # between a word that is read and one that is left
_NUMBER_NATS = 6  # for the digits before a unit, where they might also be letters: "6te"
_BEAM = 12

_CHARACTERS_READ = 1000
_CACHED_WORDS = 20_000
_WORD = re.compile(r"(?<![^\W_])\d*[^\W\d_][^\W_]*(?:['’][^\W_]+)?")
_SPACED_OUT = re.compile(r"\b(?:\w[ .]){3,}\w\b")  # "v i e w s"
_NO_WORDS = re.compile(
    r"https?:\S*|www\.\S*|pic\.twitter\S*|[@#][\w.@]+|&\w+;|\bRT\b|[:;=]-?[DdPpOo]+\b|\b[Oo][._][Oo]\b"
)
_INNER_CAPITAL = re.compile("[a-z][A-Z]")

# For some letters of a language, each of their spellings with its share.
Letters = dict[str, dict[str, float]]


def letter_table(rows: Iterable[Sequence[str]]) -> Letters:
    """From rows as latin.tsv has them. A later row for the same letters replaces an earlier one."""
    return {row[0]: {spelling: float(share) for spelling, share in map(str.split, row[1:])} for row in rows}


class Alphabet:
    """Numbers the n-grams of words. Letter 0 is a word's edge, and whatever is not among the `letters`."""

    def __init__(self, letters: str, order: int) -> None:
        self.numbers = {letter: number for number, letter in enumerate(letters, 1)}
        self.base, self.order = len(letters) + 1, order
        self.contexts: int = self.base ** (order - 1)

    def ngrams(self, word: str) -> Iterator[int]:
        """One for each letter, and one for the end."""
        ngram = 0
        for letter in f"{word} ":
            ngram = self.following(ngram, letter)
            yield ngram

    def following(self, ngram: int, letter: str) -> int:
        return ngram % self.contexts * self.base + self.numbers.get(letter, 0)


class _Reading(NamedTuple):
    form: str
    cost: float
    cost_as_given: float


class LatinSpelling:
    """One language's model. Its own column is the first of `languages`."""

    def __init__(self, lang: str, path: Path) -> None:
        meta, arrays = archive.read(path, KIND, VERSION)
        self._lang = lang
        self._languages: list[str] = meta["languages"]
        self._kin: list[str] = meta["kin"]
        self._unrelated = [at for at, other in enumerate(self._languages) if at and other not in self._kin]
        self._lender = self._languages.index(meta["lender"])
        self.looks_like: list[str] = meta["looks_like"]
        self._latin = Alphabet(meta["latin_letters"], LATIN_ORDER)
        self._latin_ngram_costs = arrays["latin_ngram_costs"]  # [n-grams, languages]
        self._spellings = WordTrie(arrays["spellings"])
        self._profile_of_spelling = arrays["profile_of_spelling"]  # [spellings + 1]
        self._profiles = arrays["profiles"]  # [profiles, languages]
        self._own = Alphabet(meta["own_letters"], OWN_ORDER)
        self._own_ngram_costs = arrays["own_ngram_costs"].data  # [n-grams]
        self._words = WordTrie(arrays["words"])  # in its own letters, and the foreign ones that its writers use
        self._word_costs, self._is_name = arrays["word_costs"].data, arrays["is_name"].data  # [words]
        self._letters: dict[str, list[tuple[str, float]]] = defaultdict(list)  # by spelling
        for letters, spellings in letter_table(packs.rows(lang, "latin.tsv")).items():
            for spelling, share in spellings.items():
                self._letters[spelling].append((letters, -math.log(share)))
        self._longest = max(map(len, self._letters), default=0)
        self._listed_letters = ByToken(self._letters_if_listed, _CACHED_WORDS).__getitem__
        self._capped = ByToken(self._capped_costs, _CACHED_WORDS).__getitem__
        self._reading = ByToken(self._read, _CACHED_WORDS).__getitem__

    # Telling the language.

    def identifies(self, text: str, candidates: Container[str] | None = None) -> bool:
        """Whether this text in Latin letters is in the language. Of its kin, only the `candidates` compete."""
        # A language with no list, such as Albanian, has to be like something. Few of its words are listed, though.
        listed = sum(map(self._listed_letters, words := _words(text)))
        return listed >= _LEAST_LISTED * sum(map(len, words)) and self._lead(words, candidates) > _LEAD_NATS

    def _letters_if_listed(self, word: str) -> int:
        return len(word) if len(word) > 1 and self._profile(word)[0] != UNLISTED else 0

    def _lead(self, words: list[str], candidates: Container[str] | None) -> float:
        if not words:
            return -math.inf
        own, *totals = np.sum([*map(self._capped, words)], 0, int).tolist()
        rivals = zip(self._languages[1:], totals, strict=True)
        best = min(total for lang, total in rivals if candidates is None or lang in candidates or lang not in self._kin)
        return float(best - own) / UNIT

    def _capped_costs(self, word: str) -> Array:
        """[languages], less that of the language that fits best."""
        if not (word.isascii() and word.isalnum()):  # It has an accent or an apostrophe, which no spelling has.
            return np.array([_CAP_NATS * UNIT] + [0] * (len(self._languages) - 1), np.uint8)
        digits = _leading_digits(word)
        costs = self._costs(word if digits in self._letters else word[len(digits) :])
        if digits in self._letters:
            costs = np.minimum(costs, self._costs(word[len(digits) :]) + _NUMBER_NATS * UNIT)
        most = min(costs.min() + _CAP_NATS * UNIT, costs[self._lender] + _LOAN_NATS * UNIT)
        capped: Array = (np.minimum(costs, most) - costs.min()).astype(np.uint8)
        return capped

    def _costs(self, word: str) -> Array:
        """[languages], in `UNIT`s: by each one's list, or else by its n-grams."""
        listed = self._profile(word)
        spelt = self._latin_ngram_costs[[*self._latin.ngrams(word)]].sum(0, int) + _UNLISTED_NATS * UNIT
        costs: Array = np.where(listed == UNLISTED, spelt, np.minimum(listed, spelt))
        return costs

    def _profile(self, word: str) -> Array:
        profile: Array = self._profiles[self._profile_of_spelling[self._spellings.get(word, -1)]]
        return profile

    # Reading it.

    def respell(self, text: str) -> Respelling | None:
        """The text in the language's own letters, or None if it is plainly in another language."""
        if self._lead(_words(text), ()) < -_DOUBT_NATS:
            return None
        searched = _NO_WORDS.sub(lambda match: " " * len(match[0]), text)
        kept = (
            range(start, start + len(token))
            for token, start in zip(*tokenize(text, self._lang), strict=True)
            if token[0] in "#＃$<" or placeholder(token)[0] == "<"
        )
        untouched = set(chain.from_iterable(kept))
        words = [word for word in _WORD.finditer(searched) if word.start() not in untouched]
        readings = [self._reading(word[0]) for word in words]
        chosen = zip(words, readings, _which_to_read(readings), strict=True)
        respelling = Respelling(text, ((word.start(), word[0], it.form) for word, it, is_read in chosen if is_read))
        return None if respelling.text == text else respelling

    def _read(self, word: str) -> _Reading:
        lower, digits = word.lower(), _leading_digits(word)
        if not word.isascii() or len(word) > LONGEST_WORD or _INNER_CAPITAL.search(word):
            return _Reading(word, math.inf, 0)
        rest = word[len(digits) :]
        cost, form = self._likeliest(rest.lower())
        form, as_given = digits + _in_case_of(rest, form), self._cost_as_given(rest.lower())
        if digits:
            cost, as_given = cost + _NUMBER_NATS, as_given + _NUMBER_NATS
        if digits in self._letters and (whole := self._likeliest(lower))[0] < cost:
            # A digit has no capital, so a name gets its own back.
            cost, form = whole
            is_name = (number := self._words.get(form)) is not None and self._is_name[number]
            form = form.upper() if rest.isupper() else form.capitalize() if is_name else form
        is_code = word[-1].isdigit() and (len(word) < 3 or (word.isupper() and self._words.get(form.lower()) is None))
        return _Reading(word, math.inf, 0) if is_code else _Reading(form, cost, as_given)

    def _cost_as_given(self, word: str) -> float:
        return min(self._listed_cost(word), int(self._costs(word)[self._unrelated].min()) / UNIT + _FOREIGN_NATS)

    def _listed_cost(self, word: str) -> float:
        return math.inf if (number := self._words.get(word)) is None else float(self._word_costs[number]) / UNIT

    def _likeliest(self, word: str) -> tuple[float, str]:
        """The cheapest reading with its cost, which is infinite if there is none. A beam search by n-grams."""
        following, ngram_costs = self._own.following, self._own_ngram_costs
        # For each position, the readings up to there: their whole cost, that of the spelling alone, the last n-gram.
        beams: list[list[tuple[float, float, int, str]]] = [[(0, 0, 0, "")], *([] for _ in word)]
        for start in range(len(word)):
            beam = nsmallest(_BEAM, beams[start])
            for end in range(start + 1, min(start + self._longest, len(word)) + 1):
                for letters, step in self._letters.get(word[start:end], ()):
                    for cost, spelling_cost, ngram, form in beam:
                        for letter in letters:
                            cost += ngram_costs[ngram := following(ngram, letter)] / UNIT
                        beams[end].append((cost + step, spelling_cost + step, ngram, form + letters))
        ended = (
            (
                min(cost + ngram_costs[following(ngram, " ")] / UNIT + _UNLISTED_NATS, own + self._listed_cost(form)),
                form,
            )
            for cost, own, ngram, form in beams[-1]
        )
        return min(ended, default=(math.inf, word))


def _words(text: str) -> list[str]:
    return _WORD.findall(_SPACED_OUT.sub(" ", _NO_WORDS.sub(" ", text[:_CHARACTERS_READ])).lower())


def _leading_digits(word: str) -> str:
    return word[: len(word) - len(word.lstrip("0123456789"))]


def _in_case_of(word: str, form: str) -> str:
    return form.upper() if word.isupper() else form.capitalize() if word[:1].isupper() else form


def _which_to_read(readings: list[_Reading]) -> list[bool]:
    """Viterbi over "read" and "left". Foreign words come in runs, which keeps the "to" of "Time to Go" with them."""
    read, left = 0.0, float(_SWITCH_NATS)
    came_from_read = []  # for each word: if it is left, and if it is read
    for _, cost, cost_as_given in readings:
        came_from_read.append((read + _SWITCH_NATS < left, read <= left + _SWITCH_NATS))
        read, left = min(read, left + _SWITCH_NATS) + cost, min(left, read + _SWITCH_NATS) + cost_as_given
    choices = [read <= left + _SWITCH_NATS]
    for sources in reversed(came_from_read):
        choices.append(sources[choices[-1]])
    return choices[-2::-1]


@cache
def latin_spelling(lang: str) -> LatinSpelling | None:
    path = packs.shipped_model(lang, "latin")
    return LatinSpelling(lang, path) if path else None
