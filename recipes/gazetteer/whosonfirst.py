"""Who's On First, for Bulgaria, Austria and Switzerland: links, villages and quarters.

Its translations and links were matched by machine, so they count only where the names agree.
"""

import re
from math import pi

from recipes.gazetteer.collection import TOWNS, Collection, apart, are_alike, forms, frequency, keys, words
from stfilters.places.entries import LEVELS, Entry, Name, Role
from stfilters.places.spelling import name_key, respelled
from stfilters.records import Record

_SAME_PLACE_KM = 5
_MUNICIPALITY_KM = 8
_REGION_KM = 40
_QUARTER_KM = 15
_AIRPORT_KM = 3
# The terms of these points could not be established, so such a place has the point of its postcode.
_UNCLEAR_POINTS = "ch-cadastre"
# The source lists every farm. Those would take the names of villages elsewhere that the gazetteer lacks.
_LEAST_PEOPLE = 100
_LEAST_TOWN_WITH_QUARTERS = 30_000
_WORD_ZIPF = 3.5  # a village's name that is more frequent than this is an ordinary word, or a surname
_UNLINKED_WORD_ZIPF = 2.8  # the same for a quarter that no other source knows, which is often a building
_STRAY_KM = 15  # from any town of its country: the Swiss file has a few places of Chile and China
_UMLAUTS = {"ae": "ä", "oe": "ö", "ue": "ü", "Ae": "Ä", "Oe": "Ö", "Ue": "Ü"}
_RESPELT = re.compile("(?<![AaEeQq])[AOUaou]e")
_CYRILLIC = re.compile("[А-я][А-я -]+")


def as_entry(record: Record, kind: str = "city") -> Entry:
    name = record["name"].strip()
    # Some main names are typed without umlauts.
    name = next((text for text in record.get("names", {}).get("de", ()) if respelled(text) == name.lower()), name)
    entry = Entry(name, kind, record["lat"], record["lon"], record["country"], record.get("geonames_id", 0))
    entry.population, entry.fame = max(record.get("population", 0), 0), len(set(spellings(record)))
    texts = (text for text in record.get("names", {}).get("bg", ()) if _CYRILLIC.fullmatch(text))
    entry.names = [Name(text, Role.USUAL, "bg") for text in texts if entry.country == "BG" and are_alike(text, name)]
    if kind == "district":
        entry.names += [Name(text, Role.USUAL, "bg") for latin, text in forms("cyrillic") if latin == name]
    if entry.country != "BG" and (restored := _RESPELT.sub(lambda pair: _UMLAUTS[pair[0]], name)) != name:
        entry.names.append(Name(restored, Role.USUAL))
    return entry


def spellings(record: Record) -> list[str]:
    return [record["name"], *(text for texts in record.get("names", {}).values() for text in texts)]


def add_links(collection: Collection, records: list[Record]) -> None:
    """A village has its own links before those of its municipality."""
    for record in sorted(records, key=lambda record: record["kind"] == "localadmin"):
        if ("wikidata" in record or "wikipedia" in record) and (place := _same_place(collection, record)):
            title = "_".join(record.get("wikipedia", "").split())
            is_own = "wikidata" in record and name_key(title).startswith(name_key(place.name))
            collection.link(place, record.get("wikidata", ""), title if is_own else "")


def _same_place(collection: Collection, record: Record) -> Entry | None:
    entry, kind = as_entry(record), record["kind"]
    known = collection.by_id.get(entry.geonames_id)
    if known and (known.kind in LEVELS) == (kind in ("country", "region", "county")) and _agree(known, record):
        return known
    if kind == "county":
        regions = (one for one in collection.regions.values() if one.kind == "admin2" and one.country == entry.country)
        ends = [name_key(name) for name in spellings(record)]
        found = [one for one in regions if apart(one, entry) < _REGION_KM and _is_called(one, ends)]
        return found[0] if len(found) == 1 else None
    if kind == "campus":
        airports = (one for one in collection.places if one.feature == "airport" and one.country == entry.country)
        return next((one for one in airports if apart(one, entry) < _AIRPORT_KM), None)
    km = {"localadmin": _MUNICIPALITY_KM, "locality": _SAME_PLACE_KM, "neighbourhood": _SAME_PLACE_KM}.get(kind, 0)
    kinds = ["district"] if kind == "neighbourhood" else TOWNS
    return next(iter(collection.namesakes(entry.name, entry, km, kinds)), None)


def _agree(place: Entry, record: Record) -> bool:
    return are_alike(place.name, record["name"]) or not keys(place).isdisjoint(map(name_key, spellings(record)))


def _is_called(region: Entry, names: list[str]) -> bool:
    """Whether its name is one of these, with a generic word before or after it."""
    own = name_key(region.name)
    return any(name and (own.startswith(name) or own.endswith(name)) for name in names)


def add_villages(collection: Collection, records: list[Record], postal: dict[str, list[Entry]]) -> None:
    """Those of some size, those that Wikidata knows, and those that a municipality is named after."""
    by_id = {record["id"]: record for record in records}
    for record in sorted(records, key=lambda record: -record.get("population", 0)):
        entry, parent = as_entry(record), by_id.get(record.get("parent", ""), {})
        is_seat = parent.get("kind") == "localadmin" and parent["name"] == record["name"]
        is_noted = is_seat or "wikidata" in record or entry.population >= _LEAST_PEOPLE
        if record["kind"] != "locality" or not is_noted or frequency(entry.name) >= _WORD_ZIPF:
            continue
        if _is_new(collection, entry) and _has_point(entry, record, postal):
            collection.situate(entry)
            collection.add(entry)


def _is_new(collection: Collection, entry: Entry) -> bool:
    names = [entry.name, *(name.text for name in entry.names)]
    if entry.geonames_id in collection.by_id or any(collection.namesakes(one, entry, _SAME_PLACE_KM) for one in names):
        return False
    near, own = collection.neighbours(entry), name_key(names[-1])
    if not near or near[0][0] > _STRAY_KM:
        return False
    return not any(are_alike(town.name, entry.name) or own in name_key(town.name) for km, town in near if km < 1)


def _has_point(entry: Entry, record: Record, postal: dict[str, list[Entry]]) -> bool:
    if record.get("geom_source") != _UNCLEAR_POINTS:
        return True
    for place in postal.get(name_key(entry.name), ()):
        if apart(place, entry) < _SAME_PLACE_KM:
            entry.lat, entry.lon = place.lat, place.lon
            return True
    return False


def add_quarters(collection: Collection, records: list[Record]) -> None:
    """Those of the larger towns. Where GeoNames has one already, as a district, it is given its town."""
    by_id = {record["id"]: record for record in records}
    quarters = [record for record in records if record["kind"] == "neighbourhood"]
    for record in sorted(quarters, key=lambda record: "geonames_id" not in record):
        entry, parent = as_entry(record, "district"), by_id.get(record.get("parent", ""))
        town = _same_place(collection, parent) if parent and parent["kind"] == "locality" else None
        town = town or town_around(collection, entry)
        if not town or town.population < _LEAST_TOWN_WITH_QUARTERS or apart(town, entry) > _QUARTER_KM:
            continue
        head, _, own = entry.name.partition("-")
        if own and any(place is town for place in collection.named(head)):
            entry.name = own
        if known := collection.by_id.get(entry.geonames_id) or _same_place(collection, record):
            if known.kind == "district":
                known.town = collection.row(town)
                collection.add_names(known, entry.names)
        elif _is_quarter(entry, record) and _is_new(collection, entry) and record.get("geom_source") != _UNCLEAR_POINTS:
            collection.put_in(entry, town)
            collection.add(entry)


def _is_quarter(entry: Entry, record: Record) -> bool:
    """Not "Old Town" or "Center", which every town has, nor a Swiss farm."""
    parts, limit = re.split("[ -]", entry.name), _WORD_ZIPF
    if entry.country != "BG" and not entry.geonames_id and "wikidata" not in record:
        limit = _UNLINKED_WORD_ZIPF
    is_plain = all(frequency(part) >= limit for part in parts) or any(word in entry.name for word in words("railway"))
    is_farm = entry.country == "CH" and entry.geonames_id > 0 and entry.population < _LEAST_PEOPLE
    return not is_plain and not is_farm


_PEOPLE_PER_KM2 = 1200  # over a town's whole territory, with its woods and fields
_LEAST_REACH_KM = 2.5
_SAME_MUNICIPALITY_KM = 20
_MUNICIPAL_DEPTH = 5  # the parts of a division code that goes down to GeoNames' fourth level
_CANDIDATES = 150


def town_around(collection: Collection, district: Entry) -> Entry | None:
    """The largest town of its municipality or, where that is not known, the larger town that it lies deepest in."""
    path = district.division.split(".")
    depths: list[tuple[float, int]] = []
    for km, town in collection.neighbours(district, _CANDIDATES):
        own = town.division.split(".")
        agrees = all(one == other for one, other in zip(path, own, strict=False))
        if town.kind == "city" and town.population > district.population and agrees:
            if len(path) == len(own) == _MUNICIPAL_DEPTH and km < _SAME_MUNICIPALITY_KM:
                depths.append((-town.population, collection.row(town)))
            elif km < (reach := max((town.population / (pi * _PEOPLE_PER_KM2)) ** 0.5, _LEAST_REACH_KM)):
                depths.append(((km + 1) / reach, collection.row(town)))
    return collection.places[min(depths)[1]] if depths else None
