"""What a gazetteer holds: places, the names they go by, and the keys under which those are indexed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from stfilters.arrays import Array
from stfilters.places.spelling import literal_key, name_key, name_words, respelled, skeleton_key, sound_keys
from stfilters.places.wording import wording
from stfilters.text.nicknames import Nickname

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
    "street",
)
# What a facility is, where that is known. A file stores positions in this list too.
FEATURES = ("", "station", "stop", "airport", "square", "bridge", "exit", "building")
# The administrative levels, largest first. A place has one parent at each, and is its own parent at its own.
LEVELS = ("country", "admin1", "admin2")
# Kinds whose prominence shows in their population. That of the others shows only in their fame.
SETTLED = ("city", "district", *LEVELS)
# A place of these kinds lies wholly in the NUTS region of its point. The others may reach beyond any.
POINT_KINDS = ("city", "district", "facility", "other", "street")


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
    feature: str = ""  # one of FEATURES
    town: int = -1  # the builder's row of the town that it lies in
    osm: str = ""  # OpenStreetMap's id: "way/123"
    radius_km: float = 0  # how far it reaches from its point; 0 leaves that to `estimated_radius_km`

    @property
    def country(self) -> str:
        return self.division.partition(".")[0]

    def rename(self, name: str) -> None:
        """Give the place another main name. It can still be found under the old one."""
        self.names.append(Name(self.name, Role.USUAL))
        self.name = name


# How far a place of each kind usually reaches from its point. For a town, this is the least. Set by judgement.
_USUAL_RADIUS_KM = {
    "city": 1.5,
    "district": 1,
    "admin2": 25,
    "admin1": 100,
    "country": 500,
    "continent": 4000,
    "region": 100,
    "island": 30,
    "mountain": 10,
    "sea": 500,
    "lake": 10,
    "river": 100,
    "facility": 0.3,
    "other": 2,
    "street": 0.5,
}
_PEOPLE_PER_KM2 = {"city": 2500, "district": 6000}
_WIDEST_TOWN_KM = 40


def estimated_radius_km(kinds: Array, populations: Array) -> Array:
    """For positions in KINDS: the kind's usual reach, or that of the disc which a town's people would fill."""
    usual = np.array([_USUAL_RADIUS_KM[kind] for kind in KINDS], np.float32)
    per_head = np.array([1 / (np.pi * _PEOPLE_PER_KM2.get(kind, np.inf)) for kind in KINDS], np.float32)
    filled = np.sqrt(populations.astype(np.float32) * per_head.take(kinds))
    radii: Array = np.maximum(usual.take(kinds), np.minimum(filled, _WIDEST_TOWN_KM))
    return radii


# The roles of places/names.tsv.
_NICKNAME_ROLES = {
    "main": [Role.MAIN],
    "name": [Role.USUAL],
    "short": [Role.SHORT_FORM],
    "demonym": [Role.DEMONYM],
    "foremost": [Role.FOREMOST, Role.USUAL],
}


def nickname_names(nickname: Nickname) -> list[Name]:
    return [Name(nickname.text, role, nickname.lang) for role in _NICKNAME_ROLES[nickname.role]]


# Only places of some note are found by their sound or their bare name: for the rest, both match too much by chance.
# The limits are set by judgement.
_NOTED_POPULATION = 10_000
_NOTED_FAME = 10
_WELL_KNOWN_POPULATION = 20_000  # such a place is found even if it is misspelt
_LAST_LATIN_LETTER = "\u024f"


def index_keys(names: list[Name], kind: str, population: int, fame: int) -> set[Name]:
    """The keys of each name's spellings and, as far as the place is known, of its bare form and sound."""
    noted = population >= _NOTED_POPULATION if kind in SETTLED else fame >= _NOTED_FAME
    keys = {keyed for name in names for keyed in _spelling_keys(name)}
    if kind in LEVELS or (noted and kind not in SETTLED):
        keys.update(keyed for name in names for keyed in _bare_keys(name, kind))
    if noted and kind != "admin2":
        keys.update(keyed for name in names for keyed in _sound_keys(name))
    if population >= _WELL_KNOWN_POPULATION:
        keys.update(Name(skeleton_key(name_key(text)), Role.SOUND) for text, role, _ in names if role == Role.MAIN)
    return keys


# Each of these yields the keys under which a name can be found, each key in the place of the name's text.


def _spelling_keys(name: Name) -> Iterator[Name]:
    if key := name_key(name.text):
        if name.role == Role.SHORT_FORM:
            yield Name(literal_key(name.text), Role.SHORT_FORM, name.lang)
            yield Name(key, Role.RECASED, name.lang)
        else:
            yield Name(key, name.role, name.lang)
            if not name.text.isascii():
                yield Name(name_key(respelled(name.text)), name.role, name.lang)


def _bare_keys(name: Name, kind: str) -> Iterator[Name]:
    """The name without its kind's generic word. That of a first-level region serves the second level too."""
    if name.role in (Role.MAIN, Role.USUAL, Role.ALIAS):
        for rule, rest in wording(None).trimmed(name_words(name.text)):
            if rule == kind or (rule, kind) == ("admin1", "admin2"):
                yield Name("".join(rest), max(name.role, Role.BARE))


def _sound_keys(name: Name) -> Iterator[Name]:
    """Of the untagged aliases, only those in another script: how Russian spells a name tells how Bulgarian will."""
    if name.role in (Role.MAIN, Role.USUAL) or (name.role == Role.ALIAS and name.text[:1] > _LAST_LATIN_LETTER):
        yield from (Name(key, Role.SOUND) for key in sound_keys(name_words(name.text)))
