"""German names with a river or region, which tells namesakes apart: "Halle (Westf.)", "Landau in der Pfalz"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from recipes.gazetteer.collection import Collection, forms
from stfilters.places.entries import Entry, Name, Role
from stfilters.places.spelling import name_key

_COUNTRIES = ("DE", "AT", "CH")
_SAME_TOWN_KM = 6
_LEAD = 2.5
_LEAST_RIVAL = 2000  # people
_JOINERS = "|".join(re.escape(word) for row in forms("joiner") for word in row)
_QUALIFIED = re.compile(rf"([^(/]+?) ?(?:\(([^)]+)\)|/ ?([^/(]+)|(?<= )({_JOINERS}) ([^/(]+))")


class Qualified(NamedTuple):
    head: str
    joiner: str  # "" for brackets or a slash
    qualifier: str


def split(name: str) -> Qualified | None:
    if not (match := _QUALIFIED.fullmatch(name)):
        return None
    return Qualified(match[1], match[4] or "", (match[2] or match[3] or match[5]).rstrip("."))


def spellings(name: Qualified) -> list[str]:
    """With the qualifier in full and in short, in brackets and after its joiner or, if that is unknown, after any."""
    qualifiers = next((row for row in forms("short") if name.qualifier in row), [name.qualifier])
    joiners = {word for row in forms("joiner") if name.joiner in ("", *row) for word in row}
    joined = [f"{name.head} {joiner} {qualifiers[-1]}" for joiner in sorted(joiners)]
    return [f"{name.head} ({qualifier})" for qualifier in qualifiers] + joined


def add_qualified_names(collection: Collection, official: Iterable[Entry]) -> None:
    """Spell out each town's own qualified name, and that of an `official` place (a postcode's, a station's) in it."""
    found: dict[tuple[int, Qualified], Entry] = {}
    for town in collection.places:
        # GeoNames writes a Swiss quarter as "Uster / Nossikon".
        if town.kind == "city" and town.country in _COUNTRIES and " / " not in town.name:
            for text in [town.name, *(name.text for name in town.names if name.role == Role.USUAL)]:
                if name := split(text):
                    found[id(town), name] = town
    for (_, name), town in found.items():
        collection.add_names(town, [_head_name(collection, name.head, town)])
    for place in official:
        if name := split(place.name):
            for town in collection.namesakes(name.head, place, _SAME_TOWN_KM)[:1]:
                found[id(town), name] = town
    for (_, name), town in found.items():
        # In "Biel/Bienne" and "Siegburg/Bonn" the second half is no qualifier, but no harm comes of these spellings.
        texts = {name_key(text): text for text in spellings(name)}
        collection.add_names(town, [Name(text, Role.USUAL) for text in texts.values()])


def _head_name(collection: Collection, head: str, town: Entry) -> Name:
    """Without its qualifier, a name usually means the town only if that is much the largest place to be called so."""
    namesakes = (place for place in collection.named(head) if place is not town)
    rivals = [place.population for place in namesakes if place.country in _COUNTRIES or place.name == head]
    is_meant = town.population >= _LEAD * max([_LEAST_RIVAL, *rivals])
    return Name(head, Role.USUAL, "de") if is_meant else Name(head, Role.ALIAS)
