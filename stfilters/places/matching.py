"""From a name in a post to the places that it may mean.

`NameIndex` finds the places under one key and narrows them down. `NameMatcher` decides which keys to try.
"""

import re
from collections.abc import Container, Iterable, Iterator
from difflib import SequenceMatcher
from enum import IntEnum
from functools import cache

from stfilters.places.entries import KINDS, LEVELS, SETTLED, Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geometry import distance_km
from stfilters.places.spelling import (
    TOO_LONG,
    literal_key,
    name_key,
    name_words,
    skeleton_key,
    sound_keys,
    transliterated,
)
from stfilters.places.wording import Words, country_prior, wording

TOWNS = ("city", "district")
# In people, and set by judgement: the looser a match, the better known its place must be.
_PROMINENT = 20_000
FAMOUS = 200_000
_HAS_QUARTERS = 3000
_NEARBY_KM = 40
_HOME_PRIOR = 10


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
    INSIDE = 9  # "Leeds town hall"
    NEAR = 10  # "Donetsk zoo"


Matches = dict[int, tuple[int, int]]  # each place's row, and its best (form, role)


def merged(found: Iterable[tuple[Form, Matches]]) -> Matches:
    """All that was found, each in at least the form beside it. A place that was found twice keeps its better match."""
    matches: Matches = {}
    for form, some in found:
        for row, (inner, role) in some.items():
            how = max(form, inner), role
            matches[row] = min(how, matches.get(row, how))
    return matches


class NameIndex:
    """A gazetteer's names, as a post in some language would use them."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._cells = gazetteer, gazetteer.cells

    def named(self, key: str, lang: str) -> Matches:
        matches: Matches = {}
        for row, role, name_lang in self._gazetteer.names(key):
            if role in (Role.USUAL, Role.DEMONYM) and name_lang not in ("", lang):
                role = Role.ALIAS
            elif role == Role.CODE and not (self.is_familiar(row, lang) or self.size(row) >= FAMOUS):
                continue
            if row not in matches or role < matches[row][1]:
                matches[row] = Form.EXACT, role
        return matches

    def size(self, row: int) -> int:
        """The population or, for a sea or the like, its equal in fame. The smallest country is still prominent."""
        cells = self._cells
        size: int = cells["population"][row] if KINDS[cells["kind"][row]] in SETTLED else 1000 * cells["fame"][row]
        return max(size, _PROMINENT) if cells["country"][row] == row else size

    def is_prominent(self, row: int, role: int = Role.MAIN) -> bool:
        return role != Role.CODE and self.size(row) >= (_PROMINENT if role < Role.ALIAS else FAMOUS)

    def is_familiar(self, row: int, lang: str) -> bool:
        """Whether the place is in a country that the language speaks of often."""
        return self._cells["country"][row] in _familiar_countries(self._gazetteer, lang)

    def is_at_home(self, row: int, lang: str) -> bool:
        """Whether it is in a country that the language speaks of most."""
        return self._cells["country"][row] in _familiar_countries(self._gazetteer, lang, _HOME_PRIOR)

    def prominent(self, matches: Matches) -> Matches:
        return {row: (form, role) for row, (form, role) in matches.items() if self.is_prominent(row, role)}

    def proper(self, matches: Matches) -> Matches:
        """Less the obscure places that matched only by an alias: a changed name is weak evidence already."""
        return {
            row: (form, role)
            for row, (form, role) in matches.items()
            if role < Role.ALIAS or self.is_prominent(row, role)
        }

    def of_kind(self, matches: Matches, kinds: Container[str]) -> Matches:
        return {row: how for row, how in matches.items() if KINDS[self._cells["kind"][row]] in kinds}

    def inside(self, matches: Matches, regions: Matches) -> Matches:
        """The matches that one of the `regions` holds."""
        return {
            row: how
            for parents in (self._cells[level] for level in LEVELS)
            for row, how in matches.items()
            if parents[row] in regions and parents[row] != row
        }

    def beside(self, matches: Matches, cities: Matches) -> Matches:
        """The towns among the matches that lie by a larger and prominent one of the `cities`."""
        lats, lons, people = (self._cells[column] for column in ("lat", "lon", "population"))
        return {
            row: how
            for city in self.of_kind(self.prominent(cities), TOWNS)
            for row, how in self.of_kind(matches, TOWNS).items()
            if people[row] < people[city]
            and abs(lats[row] - lats[city]) < 1
            and distance_km(lats[row], lons[row], lats[city], lons[city]) < _NEARBY_KM
        }


@cache
def _familiar_countries(gazetteer: Gazetteer, lang: str, least_prior: float = 0) -> set[int]:
    codes = {code for code, times in country_prior(lang).items() if times >= least_prior}
    return {row for code, row in gazetteer.meta["countries"].items() if code in codes}


# Set by judgement: beyond these limits, a name matches too much by chance.
_MOST_TRIMS = 2
_LONGEST_SHORT_FORM = 8
_SHORTEST_TRANSLITERATED = 3
_SHORTEST_MISSPELT = 6
_LEAST_LIKENESS = 0.83
_ONE_SLIP = 0.92
_TOWN_INITIALS = re.compile(r"[A-ZÄÖÜ]{1,3}-#?(?=[^\W\d]{4})")  # as on a number plate: "D-Benrath"
_SEPARATOR = re.compile(r"[,(/]")
_GUESSES = (
    Form.ADJECTIVE,
    Form.SOUND,
    Form.INSIDE,
    Form.NEAR,
)  # not worth making where the words are a name as they stand
# The kinds that a generic word admits, where they are more than its own. Many islands are held only as regions.
_ADMITTED = {
    "admin1": ("admin1", "admin2", "region"),
    "city": TOWNS,
    "island": ("island", *LEVELS),
    "stop": ("facility",),
}

_Found = Iterator[tuple[Form, Matches]]


class NameMatcher:
    """Finds a name as it is written, and through its endings, generic words, script and misspellings."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self.index = gazetteer, NameIndex(gazetteer)

    def matches(self, name: str, lang: str) -> Matches:
        """The name as a whole; failing that as a town and its region in one span, or as a misspelling."""
        words = name_words(name) if len(name) < TOO_LONG else ()
        if not words or "".join(words) in wording(lang).nowhere:
            return {}
        matches = self._match(words, lang, _MOST_TRIMS)
        if len(name) <= _LONGEST_SHORT_FORM and (short := self.index.named(literal_key(name), lang)):
            # "USA" is also an airport's code, which nobody means by it.
            matches = {row: (form, role) for row, (form, role) in matches.items() if role != Role.CODE} | short
        elif matches and " " in name:  # "western KY"
            short = self.index.named(literal_key(name.rpartition(" ")[2]), lang)
            matches |= {row: (matches[row][0], Role.SHORT_FORM) for row in short.keys() & matches.keys()}
        # "West, Texas" is a town, and "West Texas" a part of the state.
        if _SEPARATOR.search(name) and all(form >= Form.PART for form, _ in matches.values()):
            head, *tails = filter(name_key, _SEPARATOR.split(name))
            if tails:
                return self._qualified(head, tails[0], lang) or matches
        return matches or self._compound(name, words, lang) or self._misspelt("".join(words)) or self._mistyped(words)

    def _match(self, words: Words, lang: str, trims: int) -> Matches:
        """The places of these very words and, unless one is prominent, of what the words may be a form of."""
        matches = self.index.named("".join(words), lang)
        for other in wording(lang).equivalents(words):
            matches = merged([(Form.EXACT, matches), (Form.EXACT, self.index.named("".join(other), lang))])
        if any(self.index.is_prominent(row, role) for row, (_, role) in matches.items()):
            return matches
        derived = merged(self._derived(words, lang, trims))
        if any(role < Role.ALIAS for _, role in matches.values()):
            derived = {row: (form, role) for row, (form, role) in derived.items() if form not in _GUESSES}
        return derived | matches

    def _derived(self, words: Words, lang: str, trims: int) -> _Found:
        index, usage = self.index, wording(lang)
        for form, rule in ((Form.INFLECTED, "ending"), (Form.ADJECTIVE, "adjective")):
            for stem in usage.stems(words, rule):
                yield form, index.prominent(index.named("".join(stem), lang))
        for rest in usage.without_prefix(words):
            yield Form.PART, index.prominent(self._match(rest, lang, 0))
        for rule, rest in usage.trimmed(words) if trims else ():
            if "".join(rest) not in usage.nowhere:
                yield from self._trimmed(rule, self._match(rest, lang, trims - 1))
        yield from self.from_other_script(words, lang)

    def _trimmed(self, rule: str, found: Matches) -> _Found:
        """What the rest of a name says of the whole, given the rule of the words that were left off."""
        if rule == "article":
            yield Form.EXACT, found
        elif rule == "part":
            yield Form.PART, found
        elif rule == "around":
            towns = self.index.of_kind(found, TOWNS)
            yield Form.NEAR, towns
            yield Form.PART, {row: how for row, how in found.items() if row not in towns}
        elif rule in KINDS or rule == "stop":
            yield Form.GENERIC, self.index.of_kind(found, _ADMITTED.get(rule, (rule,)))
        # A region too small for the gazetteer is mostly named for its seat.
        if rule in ("inside", "near", "admin1"):
            towns = self.index.of_kind(self.index.proper(found), TOWNS)
            if rule == "admin1":
                towns = {row: how for row, how in towns.items() if not self.index.inside({row: how}, found)}
            elif self.index.of_kind(self.index.prominent(found), LEVELS[:2]):  # "University of California"
                towns = self.index.prominent(towns)
            yield Form.INSIDE if rule == "inside" else Form.NEAR, towns

    def from_other_script(self, words: Words, lang: str) -> _Found:
        key = "".join(words)
        if len(key) >= _SHORTEST_TRANSLITERATED and (latin := transliterated(key)) != key:
            yield Form.TRANSLITERATED, self.index.named(latin, lang)
            for sound in sound_keys(words):
                yield Form.SOUND, self.index.named(sound, lang)

    def _qualified(self, head: str, tail: str, lang: str) -> Matches:
        """A name and its region or city: "Bangor, Maine". If the name is unknown, the region has to do."""
        inner, outer = self._match(name_words(head), lang, 1), self.matches(tail, lang)
        if (country := self._gazetteer.meta["countries"].get(tail.strip())) is not None:  # "Berlin, DE"
            inside = self.index.inside(inner, {country: (Form.EXACT, Role.CODE)})
            return self._paired(inner, outer) | merged([(Form.QUALIFIED, inside)])
        if not inner:
            return merged([(Form.PART, self.index.prominent(outer))])
        # A station or airport needs no qualifier: "Flughafen Köln/Bonn", "Stuttgart Hbf (tief)".
        features = self._gazetteer.cells["feature"]
        return {row: how for row, how in inner.items() if features[row] and how[1] < Role.BARE} or self._paired(
            inner, outer
        )

    def _compound(self, name: str, words: Words, lang: str) -> Matches:
        """Two names with no comma: "Bangor Maine", "Köln-Porz". If the district is unknown, its town has to do."""
        index = self.index
        for cut in range(max(1, len(words) - 3), len(words)):
            first = index.named("".join(words[:cut]), lang)
            if matches := first and self._paired(first, index.named("".join(words[cut:]), lang)):
                return matches
        if "-" not in name:
            return {}
        town, _, district = map(name_key, name.partition("-"))
        if district in wording(lang).nowhere or index.prominent(index.named(district, lang)):
            return {}
        return self._holding(town, lang, Form.INSIDE)

    def _holding(self, key: str, lang: str, form: Form) -> Matches:
        """The towns of this name that have quarters and stops for a post in the language to speak of."""
        index = self.index
        towns = index.of_kind(index.proper(index.named(key, lang)), TOWNS)
        return {
            row: (form, role)
            for row, (_, role) in towns.items()
            if index.is_at_home(row, lang) and index.size(row) >= _HAS_QUARTERS
        }

    def stop(self, name: str, lang: str) -> Matches:
        """The town of a stop or an exit that the gazetteer lacks, from its first words: "Heilbronn Neckarturm"."""
        if (initials := _TOWN_INITIALS.match(name)) and (rest := self.matches(name[initials.end() :], lang)):
            return rest
        words = name_words(name) if len(name) < TOO_LONG else ()
        starts = ("".join(words[:cut]) for cut in reversed(range(1, len(words))))
        found = (self._holding(key, lang, Form.NEAR) for key in starts if key not in wording(lang).nowhere)
        return next(filter(None, found), {})

    def _paired(self, first: Matches, second: Matches) -> Matches:
        index = self.index
        found = second and (index.inside(first, second) or index.beside(first, second) | index.beside(second, first))
        return merged([(Form.QUALIFIED, found)])

    def _misspelt(self, key: str) -> Matches:
        """Only of famous places: a name that is close to a lesser one's is as likely a village that is not listed."""
        alike = self.index.named(skeleton_key(key), "") if len(key) >= _SHORTEST_MISSPELT else {}
        return {
            row: (Form.MISSPELT, Role.SOUND)
            for row in alike
            if self.index.size(row) >= FAMOUS
            and SequenceMatcher(None, key, name_key(self._gazetteer.label(row).name)).ratio() >= _LEAST_LIKENESS
        }

    def _mistyped(self, words: Words) -> Matches:
        """A town of a long name, with a slip behind its first word: "Osterode am Hartz"."""
        towns = self.index.of_kind(self.index.named(words[0], ""), TOWNS) if len(words) > 2 else {}
        return {
            row: (Form.QUALIFIED, Role.MAIN)
            for row in towns
            if SequenceMatcher(None, "".join(words), name_key(self._gazetteer.label(row).name)).ratio() >= _ONE_SLIP
        }
