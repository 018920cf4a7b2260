"""Bulgaria's settlements and city districts, from its official register, EKATTE.

The register has no points. A settlement has GeoNames' id and point by way of Who's On First, or else its postcode's.
"""

from collections import defaultdict

import numpy as np

from recipes.gazetteer import whosonfirst
from recipes.gazetteer.collection import Collection, apart, are_alike, keys, worded
from stfilters.places.entries import KINDS, Entry, Name, Role, estimated_radius_km
from stfilters.places.geometry import distance_km
from stfilters.places.spelling import name_key
from stfilters.records import Record

_COUNTRY, _LANGUAGE = "BG", "bg"
_FROM_GAZETTEER = "4"  # the accuracy of a postcode's point that is the village's own, and not an estimate
_SAME_VILLAGE_KM = 8
_RESPELT_KM = 2.5
_MUNICIPALITY_KM = 32  # from its middle: a point beyond that is a namesake's
_UNPLACED_KM = 15
_PROVINCE_KM = 50
_LARGEST_VILLAGE = 5_000  # GeoNames lists every larger place already, so such a population is a namesake town's.
_DISTRICT_FAME = 20  # each has tens of thousands of people, though no source here counts them


def add_settlements(collection: Collection, register: list[Record], records: list[Record], codes: list[str]) -> None:
    """`records` are Who's On First's, and `codes` GeoNames' second-level codes, which end in the register's own."""
    divisions = {code.rpartition(".")[2]: code for code in codes if code.startswith(f"{_COUNTRY}.")}
    candidates = [place for place in collection.places if place.country == _COUNTRY and place.kind == "city"]
    named: dict[str, list[Entry]] = defaultdict(list)
    for place in candidates:
        for key in keys(place):
            named[key].append(place)
    for record in records:
        if record["kind"] == "locality" and "geonames_id" in record:
            place = collection.by_id.get(record["geonames_id"]) or whosonfirst.as_entry(record)
            candidates.append(place)
            for key in set(map(name_key, whosonfirst.spellings(record))):
                named[key].append(place)
    middles = _middles(register)
    points = [_stated(row, middles[row["municipality_code"]]) for row in register]
    matches = _matches(register, points, middles, named, candidates)
    for at, (row, entry) in enumerate(zip(register, points, strict=True)):
        entry.division = divisions[row["municipality_code"]]
        entry.timezone = collection.regions[_COUNTRY].timezone
        match = matches.get(at)
        if match and match.geonames_id in collection.by_id:
            entry = match
        else:
            if match:
                entry.lat, entry.lon, entry.radius_km = match.lat, match.lon, 0
                entry.geonames_id = match.geonames_id
                if match.population < _LARGEST_VILLAGE:
                    entry.population, entry.fame = match.population, match.fame
                entry.names.append(Name(match.name, Role.ALIAS))
            collection.add(entry)
        entry.nuts = row["nuts3"]
        collection.add_names(entry, [Name(row["name"], Role.USUAL, _LANGUAGE), Name(row["name_en"], Role.USUAL)])


def _middles(register: list[Record]) -> dict[str, Entry]:
    """The median point of each municipality or, if none of its settlements has a point, of its province."""
    points = defaultdict(list)
    for row in register:
        for area in ("municipality_code", "nuts3") if "lat" in row else ():
            points[row[area]].append((row["lat"], row["lon"]))
    middles = {}
    for code, province in {row["municipality_code"]: row["nuts3"] for row in register}.items():
        lat, lon = np.median(points[code] or points[province], axis=0).tolist()
        middles[code] = Entry("", "admin2", lat, lon, radius_km=_UNPLACED_KM if points[code] else _PROVINCE_KM)
    return middles


def _stated(row: Record, middle: Entry) -> Entry:
    """The settlement at its postcode's point or, with a wide radius, in the middle of its municipality."""
    entry = Entry(row["name_en"], "city", row.get("lat", middle.lat), row.get("lon", middle.lon))
    if apart(entry, middle) > _MUNICIPALITY_KM:
        entry.lat, entry.lon, entry.radius_km = middle.lat, middle.lon, middle.radius_km
    elif row.get("point_accuracy") != _FROM_GAZETTEER:
        entry.radius_km = middle.radius_km
    return entry


def _matches(
    register: list[Record],
    points: list[Entry],
    middles: dict[str, Entry],
    named: dict[str, list[Entry]],
    candidates: list[Entry],
) -> dict[int, Entry]:
    """The GeoNames place of each settlement. Each is given out once: by name before by likeness, then nearest first."""
    lats, lons = np.array([(place.lat, place.lon) for place in candidates]).T
    pairs = []
    for at, (row, point) in enumerate(zip(register, points, strict=True)):
        for place in named[name_key(row["name"])] + named[name_key(row["name_en"])]:
            km = apart(place, point)
            in_municipality = apart(place, middles[row["municipality_code"]]) < _UNPLACED_KM
            if (
                km < (point.radius_km or _SAME_VILLAGE_KM)
                or in_municipality
                or (point.radius_km and place.nuts == row["nuts3"])
            ):
                # GeoNames has a few towns twice. The one with a time zone is in the gazetteer already.
                pairs.append((False, km - _SAME_VILLAGE_KM * bool(place.timezone), at, place))
        close = (
            candidates[near] for near in (distance_km(point.lat, point.lon, lats, lons) < _RESPELT_KM).nonzero()[0]
        )
        pairs += [(True, apart(place, point), at, place) for place in close if are_alike(place.name, row["name_en"])]
    matches: dict[int, Entry] = {}
    taken = set()
    for *_, at, place in sorted(pairs, key=lambda pair: pair[:3]):
        if at not in matches and place.geonames_id not in taken:
            matches[at] = place
            taken.add(place.geonames_id)
    return matches


def name_regions(collection: Collection, register: list[Record]) -> None:
    """Give the provinces and municipalities their official names and NUTS codes."""
    rows = {row["municipality_code"]: row for row in register}
    for division in list(collection.regions):
        above, _, code = division.rpartition(".")
        if division.startswith(_COUNTRY) and (row := rows.get(code)):
            for level, region in (
                ("province", collection.regions[above]),
                ("municipality", collection.regions[division]),
            ):
                region.nuts = row["nuts3"]
                region.names += [Name(text, Role.USUAL, _LANGUAGE) for text in worded(level, row[level], _LANGUAGE)]


def add_districts(collection: Collection, register: list[Record], districts: list[Record]) -> None:
    """The districts of Sofia, Plovdiv and Varna. One that no source has a point for is as wide as its city."""
    cities = {row["id"]: row for row in register}
    for row in (row for row in districts if row["kind"] == "city-district"):
        towns = [place for place in collection.named(cities[row["parent"]]["name"]) if place.kind == "city"]
        town = max((place for place in towns if place.country == _COUNTRY), key=lambda place: place.population)
        names = [Name(row["name"], Role.USUAL, _LANGUAGE), Name(row["name_en"], Role.USUAL)]
        known = [place for name in names for place in collection.namesakes(name.text, town, _UNPLACED_KM + 5)]
        if own := [place for place in known if place.division == town.division]:
            collection.add_names(own[0], names)
            own[0].fame = max(own[0].fame, _DISTRICT_FAME)
        else:
            entry = Entry(row["name_en"], "district", town.lat, town.lon, fame=_DISTRICT_FAME, names=names)
            [entry.radius_km] = estimated_radius_km(np.array([KINDS.index("city")]), np.array([town.population]))
            collection.put_in(entry, town)
            collection.add(entry)
