"""What a gazetteer holds: places, and the names they go by."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

# A file stores positions in this list, so new kinds go at its end.
KINDS = (
    "city",
    "district",
    "admin2",
    "admin1",
    "country",
    "continent",
    "region",
    "island",
    "mountain",
    "sea",
    "lake",
    "river",
    "facility",
    "other",
)
# The administrative levels, largest first. A place has one parent at each, and is its own parent at its own.
LEVELS = ("country", "admin1", "admin2")
# Kinds whose prominence shows in their population. That of the others shows only in their fame.
SETTLED = ("city", "district", *LEVELS)


class Role(IntEnum):
    """How a name stands to its place. Where one spelling has several roles, the lowest counts."""

    FOREMOST = 0  # a shared name that, alone, usually means this place: "Washington"
    SHORT_FORM = 1  # "UK" or "Calif.", letter for letter
    MAIN = 2  # the place's English name
    USUAL = 3  # what a language calls it: "Köln"
    DEMONYM = 4  # "Syrian"
    BARE = 5  # the name without its generic word: "Cook" for Cook County
    RECASED = 6  # a short form in other case or punctuation: "uk", "Calif"
    ALIAS = 7  # one of GeoNames' alternate names, of unknown language and age
    CODE = 8  # an airport's or other code: "LAX"
    SOUND = 9  # a name's sound or consonants, by which it is found from another script or a misspelling


class Name(NamedTuple):
    text: str
    role: Role
    lang: str | None = None


@dataclass(slots=True)
class Entry:
    """A place on its way into a gazetteer."""

    name: str
    kind: str
    lat: float
    lon: float
    division: str = ""  # GeoNames' code of the smallest country or region that holds it or is it: "GB.ENG.L9"
    geonames_id: int = 0
    population: int = 0
    seat: int = 0  # 2 for a country's capital, 1 for a first-level region's
    fame: int = 0  # how many alternate names GeoNames has for it, or would have: 100 for a household name
    timezone: str = ""
    nuts: str = ""
    wikidata: str = ""  # "Q42448"
    wikipedia: str = ""  # the title of its English article
    names: list[Name] = field(default_factory=list)  # besides `name`

    @property
    def country(self) -> str:
        return self.division.partition(".")[0]

    def rename(self, name: str) -> None:
        """Give the place another main name. It can still be found under the old one."""
        self.names.append(Name(self.name, Role.USUAL))
        self.name = name
