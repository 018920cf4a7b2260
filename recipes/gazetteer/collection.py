"""The places gathered so far, by name, id and point, so that a further source can tell which of its own are new."""

from collections import defaultdict
from collections.abc import Container, Iterator
from difflib import SequenceMatcher
from functools import cache
from itertools import takewhile
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from wordfreq import zipf_frequency

from recipes.gazetteer.packages import table
from stfilters.places.building.sources import division_code
from stfilters.places.entries import Entry, Name, Role
from stfilters.places.geometry import EARTH_RADIUS_KM, distance_km
from stfilters.places.nuts import common_nuts
from stfilters.places.spelling import name_key, respelled, transliterated

TOWNS = ("city", "district")
# All limits in this recipe's finer steps are set by judgement, from reading what they let through.
_NEIGHBOURS = 12
_RIVAL_SHARE = 1.4  # a town that is at most this much further off than the nearest may as well hold the point
_ALIKE = 0.75
_FORMS = Path(__file__).with_name("name_forms.tsv")


class Collection:
    """A place's row is its position in `places`, which is also its row in a builder that is given them in order."""

    def __init__(self, places: list[Entry]) -> None:
        self.places: list[Entry] = []
        self.by_id: dict[int, Entry] = {}
        self.regions: dict[str, Entry] = {}  # by division code
        self._rows: dict[int, int] = {}
        self._named: dict[str, list[Entry]] = defaultdict(list)
        self._linked: set[str] = set()
        for place in places:
            self.add(place)
        # Only these have all their administrative codes.
        self._towns = [place for place in places if place.kind in TOWNS]
        self._tree = KDTree(_in_space(*np.array([(town.lat, town.lon) for town in self._towns]).T))

    def add(self, place: Entry) -> Entry:
        self._rows[id(place)] = len(self.places)
        self.places.append(place)
        if place.geonames_id:
            self.by_id[place.geonames_id] = place
        if place.kind in ("country", "admin1", "admin2"):
            self.regions.setdefault(place.division, place)
        self._linked.update((place.wikidata, place.wikipedia))
        for key in keys(place):
            self._named[key].append(place)
        return place

    def row(self, place: Entry | None) -> int:
        return self._rows[id(place)] if place else -1

    def add_names(self, place: Entry, names: list[Name]) -> None:
        place.names += names
        for name in names:
            self._named[name_key(name.text)].append(place)

    def link(self, place: Entry, wikidata: str, wikipedia: str = "") -> None:
        """Give the place the links that it lacks, unless another place has them."""
        for field, value in (("wikidata", wikidata), ("wikipedia", wikipedia)):
            if value and value not in self._linked and not getattr(place, field):
                setattr(place, field, value)
                self._linked.add(value)

    def named(self, name: str) -> list[Entry]:
        return self._named.get(name_key(name), [])

    def namesakes(self, name: str, near: Entry, km: float, kinds: Container[str] = TOWNS) -> list[Entry]:
        """The places of this name and these kinds that lie within `km` of `near`, in its country, nearest first."""
        found = [place for place in self.named(name) if place.kind in kinds and place.country == near.country]
        return sorted((place for place in found if apart(place, near) <= km), key=lambda place: apart(place, near))

    def neighbours(self, place: Entry, count: int = _NEIGHBOURS) -> list[tuple[float, Entry]]:
        """The nearest of GeoNames' towns in its country, each after its distance in km."""
        kms, found = self._tree.query(_in_space(place.lat, place.lon), min(count, len(self._towns)))
        near = ((km, self._towns[at]) for km, at in zip(kms.tolist(), found.tolist(), strict=True))
        return [(km, town) for km, town in near if town.country == place.country and town is not place]

    def situate(self, place: Entry) -> None:
        """Give it the division and NUTS code that the nearest towns agree on, and the nearest one's time zone."""
        if near := self.neighbours(place):
            rivals = [town for km, town in near if km <= _RIVAL_SHARE * near[0][0]]
            levels = zip(*(town.division.split(".") for town in rivals), strict=False)
            place.division = division_code(codes[0] for codes in takewhile(lambda codes: len(set(codes)) == 1, levels))
            place.nuts, place.timezone = common_nuts(town.nuts for town in rivals), rivals[0].timezone
        elif country := self.regions.get(place.country):
            place.nuts = country.nuts

    def put_in(self, place: Entry, town: Entry) -> None:
        """Make it a part of the town."""
        place.town = town.town if town.town >= 0 else self.row(town)
        place.division, place.nuts, place.timezone = town.division, town.nuts, town.timezone


def _in_space(lats: np.ndarray | float, lons: np.ndarray | float) -> np.ndarray:
    north, east = np.radians(lats), np.radians(lons)
    directions = np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    return np.asarray(EARTH_RADIUS_KM * directions.T)


def apart(one: Entry, other: Entry) -> float:
    return float(distance_km(one.lat, one.lon, other.lat, other.lon))


def keys(place: Entry) -> set[str]:
    return {name_key(text) for text in {place.name, *(name.text for name in place.names)}}


def usual_names(place: Entry, lang: str) -> list[str]:
    """What the language calls the place. Failing that its main name, which is in Latin letters."""
    own = [name.text for name in place.names if name.lang == lang and name.role == Role.USUAL]
    return list(dict.fromkeys(own)) or [place.name]


def are_alike(one: str, other: str) -> bool:
    """Whether these may be two spellings of a name, in either script."""
    first, second = (transliterated(name_key(respelled(name))) for name in (one, other))
    return SequenceMatcher(None, first, second).ratio() >= _ALIKE


def frequency(name: str) -> float:
    """How common a word it is in English or German, on the Zipf scale: 3 is once in a million words."""
    return max(zipf_frequency(name, lang) for lang in ("en", "de")) if name.isalpha() else 0.0


@cache
def forms(rule: str) -> list[list[str]]:
    """The rows of name_forms.tsv that have this rule, without it."""
    return [row[1:] for row in table(_FORMS) if row[0] == rule]


def words(rule: str) -> list[str]:
    return [word for row in forms(rule) for word in row]


def worded(rule: str, text: str, lang: str) -> Iterator[str]:
    """The text in each of the language's patterns for this rule."""
    return (pattern.replace("*", text) for own, *patterns in forms(rule) if own == lang for pattern in patterns)
