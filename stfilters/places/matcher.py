"""From a name in a post to the places that it may mean."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from stfilters.places.entries import KINDS, LEVELS, Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.matches import FAMOUS, TOWNS, Form, Index, Matches, merged
from stfilters.places.scripts import sound_keys, transliterated
from stfilters.places.spelling import TOO_LONG, literal_key, name_key, name_words, skeleton_key
from stfilters.places.wording import Words, wording

_MOST_TRIMS = 2
_LONGEST_SHORT_FORM = 8
_SHORTEST_TRANSLITERATED = 3
_SHORTEST_MISSPELT = 6
_LEAST_LIKENESS = 0.83
_SEPARATOR = re.compile(r"[,(/]")
_GUESSES = (Form.ADJECTIVE, Form.SOUND, Form.NEAR)  # not worth making where the words are a name as they stand
# The kinds that a generic word admits, where they are more than its own. Many islands are held only as regions.
_ADMITTED = {"admin1": ("admin1", "admin2", "region"), "city": TOWNS, "island": ("island", *LEVELS)}

Found = Iterator[tuple[Form, Matches]]


class Matcher:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self.index = gazetteer, Index(gazetteer)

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
        return matches or self._compound(name, words, lang) or self._misspelt("".join(words))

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

    def _derived(self, words: Words, lang: str, trims: int) -> Found:
        index, speech = self.index, wording(lang)
        for form, rule in ((Form.INFLECTED, "ending"), (Form.ADJECTIVE, "adjective")):
            for stem in speech.stems(words, rule):
                yield form, index.prominent(index.named("".join(stem), lang))
        for rest in speech.without_prefix(words):
            yield Form.PART, index.prominent(self._match(rest, lang, 0))
        for rule, rest in speech.trimmed(words) if trims else ():
            if "".join(rest) not in speech.nowhere:
                yield from self._trimmed(rule, self._match(rest, lang, trims - 1))
        yield from self.from_other_script(words, lang)

    def _trimmed(self, rule: str, found: Matches) -> Found:
        """What the rest of a name says of the whole, given the rule of the words that were left off."""
        if rule == "article":
            yield Form.EXACT, found
        elif rule == "part":
            yield Form.PART, found
        elif rule in KINDS:
            yield Form.GENERIC, self.index.of_kind(found, _ADMITTED.get(rule, (rule,)))
        if rule in ("near", "admin1"):  # A region too small for the gazetteer is mostly named for its seat.
            yield Form.NEAR, self.index.of_kind(self.index.proper(found), TOWNS)

    def from_other_script(self, words: Words, lang: str) -> Found:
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
        return self._paired(inner, outer) if inner else merged([(Form.PART, self.index.prominent(outer))])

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
        towns = index.of_kind(index.prominent(index.named(town, lang)), TOWNS)
        return {row: (Form.NEAR, role) for row, (_, role) in towns.items() if index.is_familiar(row, lang)}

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
