"""Villages and quarters that have a postcode, but too few people, or none counted, for GeoNames' list of towns."""

from collections.abc import Iterable

from recipes.gazetteer.collection import Collection, are_alike, frequency
from recipes.gazetteer.qualifiers import split
from stfilters.places.entries import Entry, Name, Role
from stfilters.places.spelling import name_key

# Elsewhere a postcode's place is often a farm, a post office or a description of an area.
COUNTRIES = ("US", "GB", "DE")
_SAME_PLACE_KM = 25  # A rural postcode's point may lie far from its village.
_SAME_SPOT_KM = 2
_STRAY_KM = 60  # from any town of its country: an army post office abroad
_WORD_ZIPF = 3.3  # a name that is more frequent than this is an ordinary word, or a surname
_LEAST_TOWN_WITH_QUARTERS = 30_000


def add_villages(collection: Collection, postal: Iterable[Entry]) -> None:
    for place in (place for place in postal if place.country in COUNTRIES):
        town = _town_before_the_name(collection, place) if place.country == "DE" else None
        if not _is_new(collection, place) or not _is_a_name(collection, place.name):
            continue
        if town and town.population >= _LEAST_TOWN_WITH_QUARTERS:
            place.kind, place.names = "district", [Name(f"{town.name}-{place.name}", Role.USUAL)]
            collection.put_in(place, town)
        else:
            _situate(collection, place)
        collection.add(place)


def _town_before_the_name(collection: Collection, place: Entry) -> Entry | None:
    """German postcodes give a part of a municipality as "Hamburg Groß Borstel". The place keeps its own name only."""
    words = place.name.split()
    for cut in reversed(range(1, len(words))):
        towns = collection.namesakes(" ".join(words[:cut]), place, _SAME_PLACE_KM, ["city"])
        if towns and words[cut].istitle() and words[cut].isalpha():
            place.name = " ".join(words[cut:])
            return towns[0]
    return None


def _is_new(collection: Collection, place: Entry) -> bool:
    qualified = split(place.name)
    names = [place.name, qualified.head] if qualified else [place.name]
    if any(collection.namesakes(name, place, _SAME_PLACE_KM) for name in names):
        return False
    near, own = collection.neighbours(place), name_key(place.name)
    beside = (town.name for km, town in near if km < _SAME_SPOT_KM)
    is_respelt = any(are_alike(name, place.name) or own in name_key(name) for name in beside)
    return bool(near) and near[0][0] <= _STRAY_KM and not is_respelt


def _is_a_name(collection: Collection, name: str) -> bool:
    """A common word counts only if several towns are called so already: one more then makes no word a place."""
    towns = sum(place.kind == "city" and place.name == name for place in collection.named(name))
    return frequency(name) < _WORD_ZIPF or towns > 1


def _situate(collection: Collection, place: Entry) -> None:
    """The postcode's state counts for more than the nearest towns', which may lie across the border."""
    state = place.division
    collection.situate(place)
    if not f"{place.division}.".startswith(f"{state}."):
        place.division, place.nuts = state, collection.regions[state].nuts
