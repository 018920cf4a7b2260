"""From a name in a post to the places that it may mean."""

import re
from array import array
from collections.abc import Container, Iterator
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from stfilters.places.entries import KINDS, LEVELS, SETTLED, Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geodesy import distance_km
from stfilters.places.scripts import sound_keys, transliterated
from stfilters.places.spelling import TOO_LONG, literal_key, name_key, name_words, skeleton_key
from stfilters.places.wording import Wording, Words, wording


class Form(IntEnum):
    """What had to be done to a post's words to find the name. From PART on, the span only lies in or by the place."""

    EXACT = 0
    QUALIFIED = 1  # "Houston TX"
    INFLECTED = 2  # "Berlins", "Балканите"
    GENERIC = 3  # "Bohol province"
    ADJECTIVE = 4  # "Kölner", "Texans"
    TRANSLITERATED = 5  # "Своге"
    SOUND = 6  # "Шефийлд"
    MISSPELT = 7  # "Calgry"
    PART = 8  # "northern Italy"
    NEAR = 9  # "Donetsk airport"


class Candidate(NamedTuple):
    """One place that a name may mean, and how the name matched it."""

    row: int
    form: int
    role: int
    case: int  # of the name in the post: 0 mixed, 1 lower, 2 upper, 3 in another script than Latin
    length: int  # of the name's key


Matches = dict[int, tuple[int, int]]  # a place's row, and its best (form, role)

_LONGEST_SHORT_FORM = 8
_SHORTEST_MISSPELT = 6
_LEAST_LIKENESS = 0.83
_MOST_STEMS = 40
_MOST_TRIMS = 2
_MOST_CANDIDATES = 300
_PROMINENT = 20_000
_NEARBY_KM = 40
_SEPARATOR = re.compile(r"\s*[,(/]\s*|\s+-\s+")
_GUESSES = {Form.ADJECTIVE, Form.SOUND, Form.NEAR}  # not worth making where the words are a name as they stand
_VENUES = {KINDS.index("facility"), KINDS.index("other")}
_TOWNS = {KINDS.index("city"), KINDS.index("district")}
_SETTLED = {KINDS.index(kind) for kind in SETTLED}
# The kinds that a generic word admits, where they are more than its own. Many islands are held only as regions.
_ADMITTED = {
    "admin1": ("admin1", "admin2", "region"),
    "city": ("city", "district"),
    "island": ("island", *LEVELS),
}


class Matcher:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._cells = gazetteer, gazetteer.cells
        self.candidates = lru_cache(30_000)(self._candidates)

    def _candidates(self, name: str, lang: str, venue: bool) -> bytes:
        """Each `Candidate` as 32-bit integers, in the order of their rows. A batch joins these into one array.

        A `venue` is never a town or region of the same name: a café called Roma is not Rome.
        """
        matches = self.matches(name, lang)
        if venue:
            kinds, settled = self._cells["kind"], _SETTLED if " " in name else set(range(len(KINDS))) - _VENUES
            matches = {row: how for row, how in matches.items() if kinds[row] not in settled or how[0] == Form.NEAR}
        return self.pack(name, matches)

    def pack(self, name: str, matches: Matches) -> bytes:
        rows = list(matches)
        if len(rows) > _MOST_CANDIDATES:
            rows.sort(key=lambda row: (self._cells["population"][row], self._cells["fame"][row]), reverse=True)
        key = name_key(name)
        case = 3 if not key.isascii() else 1 if name.islower() else 2 if name.isupper() else 0
        packed = array("i")
        for row in sorted(rows[:_MOST_CANDIDATES]):
            packed.extend((row, *matches[row], case, len(key)))
        return packed.tobytes()

    def matches(self, name: str, lang: str) -> Matches:
        """The name as a whole or, failing that, as a town and its region in one span."""
        words = name_words(name) if len(name) < TOO_LONG else ()
        if not words or "".join(words) in wording(lang).nowhere:
            return {}
        matches = self._match(words, lang, _MOST_TRIMS)
        if len(name) <= _LONGEST_SHORT_FORM and (short := self._named(literal_key(name), lang)):
            # "USA" is also an airport's code, which nobody means by it.
            matches = {row: how for row, how in matches.items() if how[1] != Role.CODE} | short
        elif " " in name:  # "western KY"
            short = self._named(literal_key(name.rpartition(" ")[2]), lang)
            matches |= {row: (matches[row][0], Role.SHORT_FORM) for row in short.keys() & matches.keys()}
        if len(words) > 1 and not any(form < Form.PART for form, _ in matches.values()):
            matches = self._qualified(name, words, lang) or matches
        return matches or self._misspelt("".join(words))

    def _misspelt(self, key: str) -> Matches:
        alike = self._named(skeleton_key(key), "") if len(key) >= _SHORTEST_MISSPELT else {}
        return {
            row: (Form.MISSPELT, Role.SOUND)
            for row in alike
            if SequenceMatcher(None, key, name_key(self._gazetteer.label(row)[0])).ratio() >= _LEAST_LIKENESS
        }

    def _match(self, words: Words, lang: str, trims: int) -> Matches:
        """The places of these very words and, unless one is prominent, of what the words may be a form of."""
        speech = wording(lang)
        matches = self._named("".join(words), lang)
        for other in speech.equivalents(words):
            _merge(matches, self._named("".join(other), lang), Form.EXACT)
        if not any(self.is_prominent(row, role) for row, (_, role) in matches.items()):
            is_name = any(role < Role.ALIAS for _, role in matches.values())
            derived: Matches = {}
            for form, found in self._derived(words, lang, speech, trims):
                _merge(derived, found, form)
            _merge(
                matches, {row: how for row, how in derived.items() if not (is_name and how[0] in _GUESSES)}, Form.EXACT
            )
        return matches

    def _derived(self, words: Words, lang: str, speech: Wording, trims: int) -> Iterator[tuple[Form, Matches]]:
        for stem in islice(speech.stems(words, "ending"), _MOST_STEMS):
            yield Form.INFLECTED, self._prominent(self._named("".join(stem), lang))
        for stem in islice(speech.stems(words, "adjective"), _MOST_STEMS):
            yield Form.ADJECTIVE, self._prominent(self._named("".join(stem), lang))
        for rest in speech.without_prefix(words):
            yield Form.PART, self._prominent(self._match(rest, lang, 0))
        for rule, rest in speech.trimmed(words) if trims else ():
            if "".join(rest) not in speech.nowhere:
                yield from self._trimmed(rule, self._match(rest, lang, trims - 1))
        yield from self.from_other_script(words, lang)

    def _trimmed(self, rule: str, found: Matches) -> Iterator[tuple[Form, Matches]]:
        """What the rest of a name says of the whole, given the rule of the words that were left off."""
        if rule == "article":
            yield Form.EXACT, found
        elif rule == "part":
            yield Form.PART, found
        elif rule == "near":
            yield Form.NEAR, self._of_kind(self._proper(found), _TOWNS)
        else:
            yield Form.GENERIC, self._of_kind(found, {KINDS.index(kind) for kind in _ADMITTED.get(rule, [rule])})
            if rule == "admin1":  # A region too small for the gazetteer is mostly named for its seat.
                yield Form.NEAR, self._of_kind(self._proper(found), _TOWNS)

    def from_other_script(self, words: Words, lang: str) -> Iterator[tuple[Form, Matches]]:
        key = "".join(words)
        if (latin := transliterated(key)) != key:
            yield Form.TRANSLITERATED, self._named(latin, lang)
            for sound in sound_keys(words):
                yield Form.SOUND, self._named(sound, lang)

    def _qualified(self, name: str, words: Words, lang: str) -> Matches:
        """The places of a name's first part that lie in or by one of its second: "Bangor, Maine", "Köln-Porz"."""
        head, *tails = filter(name_key, _SEPARATOR.split(name))
        if tails:
            outer = self.matches(tails[0], lang)
            inner = self._match(name_words(head), lang, 1)
            return self._within(inner, outer) or _merge({}, self._prominent(outer) if not inner else {}, Form.PART)
        for cut in range(max(1, len(words) - 3), len(words)):
            first = self._named("".join(words[:cut]), lang)
            if matches := first and self._within(first, self._named("".join(words[cut:]), lang)):
                return matches
        town, hyphen, district = name.partition("-")
        if hyphen and not self._prominent(self._named(name_key(district), lang)):
            return _merge({}, self._of_kind(self._prominent(self._named(name_key(town), lang)), _TOWNS), Form.NEAR)
        return {}

    def _within(self, first: Matches, second: Matches) -> Matches:
        """The places of `first` that one of `second` holds. Of a large town and a small one by it, the small one."""
        if not (first and second):
            return {}
        cells, towns = self._cells, self._of_kind(first, _TOWNS)
        found = {
            row: how
            for parents in (cells[level] for level in LEVELS)
            for row, how in first.items()
            if parents[row] in second and parents[row] != row
        }
        for large, small in () if found else ((towns, second), (second, towns)):
            for city in self._of_kind(self._prominent(large), _TOWNS):
                found |= {
                    row: how
                    for row, how in self._of_kind(small, _TOWNS).items()
                    if cells["population"][row] < cells["population"][city]
                    and abs(cells["lat"][row] - cells["lat"][city]) < 1
                    and distance_km(*(cells[axis][at] for at in (row, city) for axis in ("lat", "lon"))) < _NEARBY_KM
                }
        return _merge({}, found, Form.QUALIFIED)

    def _named(self, key: str, lang: str) -> Matches:
        matches: Matches = {}
        for row, role, name_lang in self._gazetteer.names(key):
            if role in (Role.USUAL, Role.DEMONYM) and name_lang not in ("", lang):
                role = Role.ALIAS
            if row not in matches or role < matches[row][1]:
                matches[row] = Form.EXACT, role
        return matches

    def is_prominent(self, row: int, role: int = Role.MAIN) -> bool:
        cells, kind = self._cells, self._cells["kind"][row]
        size = cells["population"][row] if kind in _SETTLED else cells["fame"][row] * 1000
        size += _PROMINENT * (cells["country"][row] == row)
        return bool(size >= (_PROMINENT if role < Role.ALIAS else 10 * _PROMINENT) and role != Role.CODE)

    def _prominent(self, matches: Matches) -> Matches:
        return {row: how for row, how in matches.items() if self.is_prominent(row, how[1])}

    def _proper(self, matches: Matches) -> Matches:
        """Less the obscure places that matched only by an alias: a changed name is weak evidence already."""
        return {row: how for row, how in matches.items() if how[1] < Role.ALIAS or self.is_prominent(row, how[1])}

    def _of_kind(self, matches: Matches, kinds: Container[int]) -> Matches:
        return {row: how for row, how in matches.items() if self._cells["kind"][row] in kinds}


def _merge(matches: Matches, found: Matches, form: Form) -> Matches:
    """Add what was found in this form. A place that was found before keeps its better match."""
    for row, (inner, role) in found.items():
        how = max(form, inner), role
        matches[row] = min(how, matches.get(row, how))
    return matches
