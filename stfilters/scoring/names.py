"""The places that a template's names stand for."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from stfilters import packs
from stfilters.places.gazetteer import Place, open_gazetteer
from stfilters.places.geodesy import distance_km
from stfilters.text.forms import fold

Point = tuple[float, float]  # latitude, longitude
# Finds a place by its name and its slot's type: country, region or city.
Locator = Callable[[str, str], Point | None]

# The slot type that each of the gazetteer's kinds fills. Seas, continents and buildings fill none.
PLACE_TYPES = {"country": "country", "city": "city", "district": "city"}
PLACE_TYPES |= dict.fromkeys(("admin1", "admin2", "region", "island"), "region")

_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=20_000)
def bare_name(name: str, kind: str) -> str:
    """The name's words, without case, accents, or a word such as "State" that only tells what kind of place it is."""
    words = _WORD.findall(fold(name))
    return " ".join([word for word in words if word not in _division_words(kind)] or words)


@cache
def _division_words(kind: str) -> frozenset[str]:
    rows = [row for lang in packs.languages() for row in packs.rows(lang, "events/divisions.tsv")]
    return frozenset(fold(word) for slot_type, words in rows if slot_type == kind for word in words.split())


@lru_cache(maxsize=20_000)
def namesakes(name: str, kind: str) -> list[Place]:
    """The places of this name, most prominent first."""
    gazetteer = open_gazetteer()
    if kind == "country" and (country := country_by_code(name)):
        return [country]
    return gazetteer.lookup(name.lstrip("#")) or gazetteer.lookup(bare_name(name, kind))


def country_by_code(text: str) -> Place | None:
    """The country, if this is its ISO code of two capitals."""
    return open_gazetteer().country(text) if len(text) == 2 and text.isascii() and text.isupper() else None


def locator(country: str | None = None, near: Point | None = None) -> Locator:
    """Finds names as they are meant in one event: in its country, of the slot's type, and nearest to its point."""

    @cache
    def locate(name: str, kind: str) -> Point | None:
        places = namesakes(name, kind)
        if kind != "country" and country:
            codes = [place.country for place in namesakes(country, "country") if place.kind == "country"][:1]
            places = [place for place in places if place.country in codes] or places
        places = [place for place in places if PLACE_TYPES.get(place.kind) == kind] or places
        points = [(place.lat, place.lon) for place in places]
        if near and kind != "country":
            return min(points, key=lambda point: distance_km(point[0], point[1], near[0], near[1]), default=None)
        return points[0] if points else None

    return locate
