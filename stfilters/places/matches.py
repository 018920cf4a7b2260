"""The places found under a name, and the ways to narrow them down."""

from collections.abc import Container, Iterable
from enum import IntEnum
from functools import cache

from stfilters.places.entries import KINDS, LEVELS, SETTLED, Role
from stfilters.places.gazetteer import Gazetteer
from stfilters.places.geodesy import distance_km
from stfilters.places.wording import attention

TOWNS = ("city", "district")
PROMINENT = 20_000
FAMOUS = 200_000
_NEARBY_KM = 40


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


Matches = dict[int, tuple[int, int]]  # each place's row, and its best (form, role)


def merged(found: Iterable[tuple[Form, Matches]]) -> Matches:
    """All that was found, each in at least the form beside it. A place that was found twice keeps its better match."""
    matches: Matches = {}
    for form, some in found:
        for row, (inner, role) in some.items():
            how = max(form, inner), role
            matches[row] = min(how, matches.get(row, how))
    return matches


class Index:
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
        return max(size, PROMINENT) if cells["country"][row] == row else size

    def is_prominent(self, row: int, role: int = Role.MAIN) -> bool:
        return role != Role.CODE and self.size(row) >= (PROMINENT if role < Role.ALIAS else FAMOUS)

    def is_familiar(self, row: int, lang: str) -> bool:
        """Whether the place is in a country that the language speaks of often."""
        return self._cells["country"][row] in _familiar_countries(self._gazetteer, lang)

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
def _familiar_countries(gazetteer: Gazetteer, lang: str) -> set[int]:
    return {row for code, row in gazetteer.meta["countries"].items() if code in attention(lang)}
