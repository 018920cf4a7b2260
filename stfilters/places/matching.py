"""From a name in a post to the places that it may mean.

`NameIndex` finds the places under one key and narrows them down. `NameMatcher` decides which keys to try.
"""

import re
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator
from difflib import SequenceMatcher
from enum import IntEnum
from functools import cache, cached_property
from operator import ne

from stfilters.packs import Row, languages, rows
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
    without_repeats,
)
from stfilters.places.street_words import WAYS, street_words
from stfilters.places.wording import Words, country_prior, wording

TOWNS = ("city", "district")
# In people, and set by judgement: the looser a match, the better known its place must be.
PROMINENT = 20_000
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


# An enum's member takes longer to fetch than to compare.
_EXACT, _CODE, _OF_A_LANGUAGE = Form.EXACT, Role.CODE, (Role.USUAL, Role.DEMONYM)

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
            if name_lang and name_lang != lang and role in _OF_A_LANGUAGE:
                role = Role.ALIAS
            elif role == _CODE and not (self.is_familiar(row, lang) or self.size(row) >= FAMOUS):
                continue
            if row not in matches or role < matches[row][1]:
                matches[row] = _EXACT, role
        return matches

    def size(self, row: int) -> int:
        """The population or, for a sea or the like, its equal in fame. The smallest country is still prominent."""
        cells = self._cells
        size: int = cells["population"][row] if KINDS[cells["kind"][row]] in SETTLED else 1000 * cells["fame"][row]
        return max(size, PROMINENT) if cells["country"][row] == row else size

    def is_prominent(self, row: int, role: int = Role.MAIN) -> bool:
        return role != Role.CODE and self.size(row) >= (PROMINENT if role < Role.ALIAS else FAMOUS)

    def is_familiar(self, row: int, lang: str) -> bool:
        """Whether the place is in a country that the language speaks of often."""
        return self._cells["country"][row] in _familiar_countries(self._gazetteer, lang)

    def is_at_home(self, row: int, lang: str) -> bool:
        """Whether it is in a country that the language speaks of most."""
        return self._cells["country"][row] in _familiar_countries(self._gazetteer, lang, _HOME_PRIOR)

    def prominent(self, matches: Matches) -> Matches:
        return {row: (form, role) for row, (form, role) in matches.items() if self.is_prominent(row, role)}

    def well_known(self, matches: Matches, lang: str) -> Matches:
        """The prominent places, less the lesser towns and districts of countries that the language seldom names."""
        prominent = self.prominent(matches)
        lesser = [row for row in self.of_kind(prominent, (*TOWNS, "admin2")) if self.size(row) < FAMOUS]
        return {row: how for row, how in prominent.items() if row not in lesser or self.is_familiar(row, lang)}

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
_SHORTEST_SLIPPED = 9
_SHORTEST_START = 4
_LONGEST_STUB = 4
_LONGEST_TOWN = 3  # words
_CLEAR_LEAD = 8  # times as many people
_BEST_KNOWN, _BEST_KNOWN_FAME = 1_000_000, 70
_LEAST_LIKENESS = 0.83
_ONE_SLIP = 0.92
_TOWN_INITIALS = re.compile(r"[A-ZÄÖÜ][^\W\daeiouyäöü]{0,2}-#?(?=[^\W\d]{4})")  # "D-Benrath", "Stg-Rohr"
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
        if not words or (key := "".join(words)) in wording(lang).nowhere:
            return {}
        if line := _landmarks().get(key):
            return self._landmark(key, line)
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
                return self._qualified(head, tails[0], lang) or matches or self._shortened(words, lang)
        return (
            matches
            or self._compound(name, words, lang)
            or ("." in name and self._shortened(words, lang))
            or self._misspelt(key, _LEAST_LIKENESS if len(words) == 1 else _ONE_SLIP)
            or self._mistyped(words)
            or self._named_for_its_town(words, lang)
        )

    def _landmark(self, key: str, line: Row) -> Matches:
        """Its town, unless the gazetteer is a fuller one that has the place itself, or the user's own of that name."""
        if not (town := self._gazetteer.by_id(int(line[0]))):
            raise line.error(f"the gazetteer has no place {line[0]}; write the GeoNames id of a larger town nearby")
        named, cells = self.index.named(key, ""), self._gazetteer.cells
        kms = {row: distance_km(cells["lat"][row], cells["lon"][row], town.lat, town.lon) for row in named}
        itself: Matches = {
            row: (Form.EXACT, Role.FOREMOST)
            for row, km in kms.items()
            if km < _NEARBY_KM or named[row][1] == Role.FOREMOST
        }
        return itself or {town.row: (Form.INSIDE, Role.FOREMOST)}

    def _match(self, words: Words, lang: str, trims: int) -> Matches:
        """The places of these very words and, unless one is prominent, of what the words may be a form of."""
        matches = self.index.named("".join(words), lang)
        for other in wording(lang).equivalents(words):
            matches = merged([(Form.EXACT, matches), (Form.EXACT, self.index.named("".join(other), lang))])
        if matches and any(self.index.is_prominent(row, role) for row, (_, role) in matches.items()):
            return matches
        if not (derived := merged(self._derived(words, lang, trims))):
            return matches
        if any(role < Role.ALIAS for _, role in matches.values()):
            derived = {row: (form, role) for row, (form, role) in derived.items() if form not in _GUESSES}
        return derived | matches

    def _derived(self, words: Words, lang: str, trims: int) -> _Found:
        index, usage = self.index, wording(lang)
        is_inflected = False
        for form, rule in ((Form.INFLECTED, "ending"), (Form.ADJECTIVE, "adjective")):
            for stem in usage.stems(words, rule):
                if found := index.named("".join(stem), lang):
                    yield form, (known := index.well_known(found, lang))
                    is_inflected |= bool(known)
        for rest in () if is_inflected else usage.without_prefix(words):  # "Südamerikas" is no part of America.
            whole = index.prominent(self._match(rest, lang, 0))
            # Before a lesser town's name, such a word makes that of another: Oberpfaffenhofen is far from Pfaffenhofen.
            lesser = {row for row in index.of_kind(whole, TOWNS) if index.size(row) < FAMOUS}
            yield Form.PART, {row: how for row, how in whole.items() if row not in lesser}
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
        if not key.isascii() and len(key) >= _SHORTEST_TRANSLITERATED and (latin := transliterated(key)) != key:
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
        if "/" in name and (first := self.matches(name.partition("/")[0], lang)):  # a stop of two villages
            return merged([(Form.NEAR, self.index.proper(first))])
        words = name_words(name) if len(name) < TOO_LONG else ()
        starts = ("".join(words[:cut]) for cut in reversed(range(1, len(words))))
        found = (self._holding(key, lang, Form.NEAR) for key in starts if key not in wording(lang).nowhere)
        return next(filter(None, found), {})

    def _paired(self, first: Matches, second: Matches) -> Matches:
        index = self.index
        found = second and (index.inside(first, second) or index.beside(first, second) | index.beside(second, first))
        return merged([(Form.QUALIFIED, found)])

    def _misspelt(self, key: str, likeness: float) -> Matches:
        """Of famous places. A name that is close to a lesser one's is as likely a village that is not listed."""
        alike = self.index.named(skeleton_key(key), "") if len(key) >= _SHORTEST_MISSPELT else {}
        names = {row: name_key(self._gazetteer.label(row).name) for row in alike}
        return {
            row: (Form.MISSPELT, Role.SOUND)
            for row, name in names.items()
            if (is_like(key, name, likeness) if self.index.size(row) >= FAMOUS else _is_slip(key, name))
        }

    def _mistyped(self, words: Words) -> Matches:
        """A town of a long name, with a slip behind its first word: "Osterode am Hartz"."""
        towns = self.index.of_kind(self.index.named(words[0], ""), TOWNS) if len(words) > 2 else {}
        return {
            row: (Form.QUALIFIED, Role.MAIN)
            for row in towns
            if is_like("".join(words), name_key(self._gazetteer.label(row).name), _ONE_SLIP)
        }

    def _shortened(self, words: Words, lang: str) -> Matches:
        """A town of a long name, with a few letters of each later word: "Neustadt a. Rbg.", "Buchholz (N.)"."""
        found: Matches = {}
        for cut in range(1, min(len(words), 3)):
            if max(map(len, words[cut:])) <= _LONGEST_STUB:
                pattern = ".*".join(r"\b" + r"\w*".join(word) for word in words[cut:])
                for row in self.index.of_kind(self.index.named("".join(words[:cut]), lang), TOWNS):
                    own = name_words(self._gazetteer.label(row).name)
                    if own[:cut] == words[:cut] and re.search(pattern, " ".join(own[cut:])):
                        found[row] = Form.QUALIFIED, Role.MAIN
        return found

    def _named_for_its_town(self, words: Words, lang: str) -> Matches:
        """An institution with a large town in its name: "Dhaka Medical College". A street may only lead there."""
        if len(words) < 2 or (institutions := street_words(lang).institutions).isdisjoint(words):
            return {}
        index, lengths = self.index, range(min(len(words) - 1, _LONGEST_TOWN), 0, -1)
        parts = [words[-length:] for length in lengths if words[-length - 1] in wording(lang).within]
        # Further words may make another name of the town's: "Birmingham Road School".
        is_plain = (
            length
            for length in lengths
            if not any(street_words(lang).sort_of(word) in WAYS for word in words[length:-1])
        )
        parts += [words[:length] for length in is_plain if words[-1] in institutions]
        for part in parts:
            if found := index.prominent(index.named("".join(part), lang)):
                towns, largest = index.of_kind(found, TOWNS), max(found, key=index.size)
                # "Oregon State Hospital" is named for the state, but "Delhi High Court" not for the territory.
                meant = towns if largest in towns else index.inside(towns, {largest: found[largest]})
                famous = (row for row, (_, role) in meant.items() if role <= Role.MAIN and index.size(row) >= FAMOUS)
                # A town's namesakes have schools and parks too.
                rivals = [row for row in towns if index.is_at_home(row, lang)]
                clear = (
                    row
                    for row in famous
                    if all(index.size(row) >= _CLEAR_LEAD * index.size(one) for one in rivals if one != row)
                )
                return dict.fromkeys(clear, (Form.NEAR, Role.MAIN))
        return {}

    def cut_short(self, name: str) -> Matches:
        """The best known places whose names start so, for a post that breaks off: "Oklaho…"."""
        if len(key := name_key(name)) < _SHORTEST_START:
            return {}
        names = self._best_known
        starting = names[bisect_left(names, (key,)) : bisect_left(names, (key + "\uffff",))]
        return {row: (Form.MISSPELT, Role.SOUND) for _, row in starting}

    @cached_property
    def _best_known(self) -> list[tuple[str, int]]:
        gazetteer = self._gazetteer
        is_known = (gazetteer.arrays["population"] >= _BEST_KNOWN) & (gazetteer.arrays["kind"] != KINDS.index("admin2"))
        is_known |= gazetteer.arrays["fame"] >= _BEST_KNOWN_FAME
        return sorted((name_key(gazetteer.label(row).name), row) for row in is_known.nonzero()[0].tolist())


@cache
def _landmarks() -> dict[str, Row]:
    """The line of each name in the packs' places/landmarks.tsv. They serve posts of any language."""
    lines = (line for lang in languages() for line in rows(lang, "places/landmarks.tsv"))
    return {name_key(name): line for line in lines for name in line[1:]}


def is_like(one: str, other: str, least: float) -> bool:
    if 2 * min(len(one), len(other)) < least * (len(one) + len(other)):  # which is all that their lengths allow
        return False
    return SequenceMatcher(None, one, other).ratio() >= least


def _is_slip(one: str, other: str) -> bool:
    """Whether two long keys of one skeleton differ in a single vowel, or in doubled letters only."""
    if len(one) < _SHORTEST_SLIPPED:
        return False
    return without_repeats(one) == without_repeats(other) or (len(one) == len(other) and sum(map(ne, one, other)) == 1)
