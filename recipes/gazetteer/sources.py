"""All places of the shipped gazetteer, with their names as written."""

from collections import defaultdict
from math import isnan
from pathlib import Path

from recipes.corpora import read
from recipes.gazetteer import bulgaria, extents, postal, transport, whosonfirst
from recipes.gazetteer.collection import Collection
from recipes.gazetteer.names import add_names, add_native_names, add_quarter_names
from recipes.gazetteer.nature import features, with_informal
from recipes.gazetteer.packages import Packages, table
from recipes.gazetteer.qualifiers import add_qualified_names
from recipes.gazetteer.regions import drop_shared_links, kreise, regions
from recipes.gazetteer.towns import add_nuts, postal_places, towns
from stfilters.places.entries import Entry
from stfilters.places.spelling import name_key


def entries(corpora: Path, cache: Path, postal_villages: bool = False) -> list[Entry]:
    """An entry's `town` is a position in this list. The packages are fetched into `cache` if they are not there yet.

    The `postal_villages` are for the gazetteer only. They are too obscure to tell a tagger that a word is a place.
    """
    packages = Packages(cache)
    places = world(packages)
    postcodes = list(postal_places(packages, (*postal.COUNTRIES, "CH"), places))
    collection = with_finer_places(places, postcodes, corpora / "gazetteer")
    if postal_villages:
        postal.add_villages(collection, postcodes)
    for place in collection.places:
        digits = 4 if place.feature else 3
        place.lat, place.lon = round(place.lat, digits), round(place.lon, digits)
    return collection.places


def world(packages: Packages) -> list[Entry]:
    """Towns, regions and natural features. Some of the regions have no point."""
    all_towns = towns(packages)
    add_nuts(all_towns)
    all_regions = regions(packages, all_towns)
    places = all_towns + [region for region in all_regions if not isnan(region.lat)]
    places += with_informal(features(packages, places), all_towns) + kreise(packages, all_towns)
    drop_shared_links(places)
    places += [region for region in all_regions if isnan(region.lat)]
    add_names(packages, places)
    return places


def with_finer_places(places: list[Entry], postcodes: list[Entry], folder: Path) -> Collection:
    collection = Collection([place for place in places if not isnan(place.lat)])
    records = {country: read(folder, "whosonfirst", country) for country in ("BG", "AT", "CH")}
    register, stations = read(folder, "ekatte", "settlements"), read(folder, "db-stations", "stations")
    postal_by_name = defaultdict(list)
    for place in postcodes:
        postal_by_name[name_key(place.name)].append(place)

    add_native_names(collection)
    for district in (place for place in collection.places if place.kind == "district"):
        district.town = collection.row(whosonfirst.town_around(collection, district))
    bulgaria.add_settlements(
        collection, register, records["BG"], [place.division for place in places if place.kind == "admin2"]
    )
    for country in ("AT", "CH"):
        whosonfirst.add_villages(collection, records[country], postal_by_name)
    for own in records.values():
        whosonfirst.add_quarters(collection, own)
    bulgaria.add_districts(collection, register, read(folder, "ekatte", "districts-and-resorts"))
    official = [place for place in postcodes if place.country in ("DE", "CH")]
    add_qualified_names(collection, [*official, *transport.station_towns(stations)])
    add_quarter_names(collection)
    transport.add_stations(collection, stations, table(folder / "geonames/postcodes-DE.txt.gz"))
    transport.add_airports(collection, read(folder, "airports", "airports"))

    unplaced = extents.add_regions_with_villages(collection, [place for place in places if isnan(place.lat)])
    bulgaria.name_regions(collection, register)
    extents.add_radii(collection)
    extents.add_unplaced_regions(collection, unplaced)
    for own in records.values():
        whosonfirst.add_links(collection, own)
    return collection
