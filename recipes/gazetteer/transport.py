"""Deutsche Bahn's stations and OurAirports' airports, with the names that people use for them.

A name that can only be the station's or airport's has the role USUAL. One that is also its town's or quarter's
("Celle", "Köln-Ehrenfeld") is BARE, and one that means it only within its town ("Ostbahnhof") is an ALIAS.
"""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from recipes.gazetteer import qualifiers
from recipes.gazetteer.collection import Collection, forms, frequency, usual_names, worded, words
from recipes.gazetteer.towns import LEVEL_3
from stfilters.places.entries import Entry, Name, Role
from stfilters.places.points import division_nuts
from stfilters.places.spelling import name_key, name_words
from stfilters.places.wording import wording
from stfilters.records import Record

_STATION_TOWN_KM = 25
_NEAREST_TOWN_KM = 3
_SAME_FACILITY_KM = {"station": 0.7, "airport": 4}
_LEAST_FAME = 6  # with less, the ranker doubts even a name that nothing else has
_WEIGHT_PER_FAME = 40  # the source's weight grows with a station's traffic, to about 1,500
_WORD_ZIPF = 3.8  # a name that is more frequent than this is an ordinary word too


def station_towns(stations: list[Record]) -> Iterator[Entry]:
    """The towns as the railway writes them, such as "Münster (Westf)", each at its station."""
    for station in stations:
        for name in {"".join(station["name"].partition(")")[:2]), station["city"].strip()}:
            yield Entry(name, "city", station["lat"], station["lon"], station["country"])


def add_stations(collection: Collection, stations: list[Record], postcodes: list[list[str]]) -> None:
    """`postcodes` are the rows of GeoNames' postal file, which give a station in no known town its Kreis."""
    kreise = {row[1]: row[8] for row in postcodes}
    in_kreis = {
        path[3]: place
        for place in collection.places
        if len(place.nuts) == LEVEL_3 and len(path := place.division.split(".")) > 3 and path[0] == "DE"
    }
    for station in stations:
        name = " ".join(word for word in station["name"].split() if word not in words("passenger"))
        entry = Entry(name, "facility", station["lat"], station["lon"], station["country"], feature="station")
        entry.fame = _LEAST_FAME + round((station["weight"] or 0) / _WEIGHT_PER_FAME)
        if town := _station_town(collection, entry, station["city"].strip()):
            collection.put_in(entry, town)
        elif town_of_kreis := in_kreis.get(kreise.get(station["postcode"], "")):
            entry.division, entry.timezone = ".".join(town_of_kreis.division.split(".")[:4]), town_of_kreis.timezone
            entry.nuts = division_nuts(entry.division)
        if len(entry.nuts) < LEVEL_3:
            collection.situate(entry)
        entry.names = list(dict.fromkeys(_station_names(collection, name, town)))
        if not _is_railway_name(name):
            entry.name = next(worded("station", name, "de"))
        _add_facility(collection, entry)


def _station_town(collection: Collection, station: Entry, city: str) -> Entry | None:
    """The town of its address, which may be written with a quarter or a region; failing that, one that it lies in."""
    for name in (city, *_starts(city), *_starts(station.name)):
        if towns := collection.namesakes(name, station, _STATION_TOWN_KM):
            return towns[0]
    return next((town for km, town in collection.neighbours(station) if km < _NEAREST_TOWN_KM), None)


def _starts(name: str) -> list[str]:
    """The name, and then ever fewer of its first words."""
    return [name[: gap.start()] for gap in re.finditer(r"[ /-]+|$", name)][::-1]


def _is_railway_name(name: str) -> bool:
    last = re.split("[ -]", name)[-1]
    return last in words("side") or any(word in name for word in words("railway"))


def _station_names(collection: Collection, name: str, town: Entry | None) -> Iterator[Name]:
    """The name is taken apart into a town and the rest, and put together with each name of that town."""
    head = next((start for start in _starts(name) if any(one is town for one in collection.named(start))), "")
    rest = re.sub(r"^ ?\(.*?\)", "", name[len(head) :]).strip(" -/")
    heads = {"de": [name.removesuffix(rest).strip(" -/")] if head else [""], "en": []}
    if town and (head or not collection.named(rest)):
        heads = {lang: [*own, *usual_names(town, lang)] for lang, own in heads.items()}
        for qualified in filter(None, map(qualifiers.split, list(heads["de"]))):
            heads["de"] += [qualified.head, *qualifiers.spellings(qualified)[: 2 * bool(rest)]]
    if rest in words("main"):
        for lang, towns in heads.items():
            yield from (Name(text, Role.USUAL) for one in towns for text in worded("main station", one, lang))
        yield from (Name(text, Role.BARE) for text in heads["de"])
        yield from (Name(f"{one} {word}", Role.USUAL) for one in _adjectives(heads["de"]) for word in words("main"))
        return
    rests = [rest, *(worded("side station", rest, "de") if rest in words("side") else ())]
    if not head and (village := qualifiers.split(name)):
        rests.append(village.head)
    for lang, towns in heads.items():
        for whole in sorted({f"{one} {part}".strip() for one in towns for part in rests}):
            yield Name(whole, Role.USUAL if _is_railway_name(whole) else _bare_role(whole, bool(head)))
        # Each spelling of the town with each word for a station would make the file too large.
        for whole in {f"{one} {part}".strip() for one in towns[:1] + sorted(towns, key=len)[:1] for part in rests}:
            if not _is_railway_name(whole):
                yield from (Name(text, Role.USUAL) for text in worded("station", whole, lang))
    for part in rests if head else ():
        if part and name_key(part) not in wording("de").nowhere and frequency(part) < _WORD_ZIPF:
            yield Name(part, Role.ALIAS)
            if not _is_railway_name(part):
                yield from (Name(text, Role.ALIAS) for text in list(worded("station", part, "de"))[:2])


def _bare_role(name: str, has_town: bool) -> Role:
    return Role.BARE if has_town or frequency(name) < _WORD_ZIPF else Role.ALIAS


def _adjectives(towns: list[str]) -> Iterator[str]:
    for town in filter(str.isalpha, towns):
        ending, *suffixes = next(row for row in forms("adjective") if town.endswith(row[0]))
        yield from (town.removesuffix(ending) + suffix for suffix in suffixes)


def _add_facility(collection: Collection, entry: Entry) -> Entry:
    """Add it, unless it is one of the landmarks. That keeps its name and fame, and gains the rest."""
    proper = [entry.name, *(name.text for name in entry.names if name.role == Role.USUAL)]
    km = _SAME_FACILITY_KM[entry.feature]
    for known in (one for name in proper for one in collection.namesakes(name, entry, km, ["facility"])):
        if not known.feature:
            known.lat, known.lon, known.radius_km = entry.lat, entry.lon, entry.radius_km
            known.feature, known.town, known.nuts = entry.feature, entry.town, known.nuts or entry.nuts
            collection.add_names(known, [Name(entry.name, Role.USUAL), *entry.names])
            return known
    return collection.add(entry)


# Airports. By their size, largest first: their fame, and their radius in km.

_SIZES = {"large_airport": (40, 3), "medium_airport": (9, 1.5), "small_airport": (6, 1), "closed": (6, 1.5)}
_AIRPORT_TOWN_KM = 70
_CODE_ZIPF = 2.8
_UNSPEAKABLE = re.compile("[^AEIOUY]+")
_ARTICLE = re.compile(r"https?://en\.wikipedia\.org/wiki/([^#?]+)")
_SHORTEST_NAME = 5
_LARGE_TOWN = 20_000


def add_airports(collection: Collection, airports: list[Record]) -> None:
    """A town's airports of the largest size that it has go by its name: "Flughafen München"."""
    largest: dict[int, str] = {}
    for airport in sorted(airports, key=lambda airport: list(_SIZES).index(airport["kind"])):
        size = airport["kind"]
        article = _ARTICLE.fullmatch(airport.get("wikipedia", ""))
        title = "_".join(unquote(article[1]).split()) if article else ""
        if airport["country"] not in collection.regions or (size == "closed" and not title):
            continue
        name = " ".join(re.sub(r"[\[(].*?[\])]", "", airport["name"]).split())
        entry = Entry(name, "facility", airport["lat"], airport["lon"], airport["country"], feature="airport")
        entry.fame, entry.radius_km = _SIZES[size]
        if any(one.feature for one in collection.namesakes(name, entry, _SAME_FACILITY_KM["airport"], ["facility"])):
            continue
        collection.situate(entry)
        town = _airport_town(collection, entry, airport.get("city", ""))
        entry.town = collection.row(town)
        entry.names = list(_airport_names(collection, entry, airport, title.replace("_", " "), town))
        if town and size != "closed" and largest.setdefault(entry.town, size) == size:
            entry.names += _named_after(town, entry.fame)
        # An article on a town, or a list, is not the airport's.
        is_own = any(word in title for word in words("aviation")) and not title.startswith("List_")
        collection.link(_add_facility(collection, entry), airport.get("wikidata", ""), title if is_own else "")


def _airport_town(collection: Collection, airport: Entry, city: str) -> Entry | None:
    """The town that it serves, which the source may write as "Köln (Cologne)" or "Washington, DC"."""
    for name in [city, *re.split("[(),/]", city), city.removesuffix(" City")]:
        if towns := collection.namesakes(name, airport, _AIRPORT_TOWN_KM, ["city"]):
            return max(towns, key=lambda town: town.population)
    return None


def _named_after(town: Entry, fame: int) -> Iterator[Name]:
    """Only a large airport, or one in the language's own country, is spoken of in German or Bulgarian."""
    for lang, *_ in forms("airport"):
        if lang == "en" or fame == _SIZES["large_airport"][0] or town.country.lower() in (lang, "at", "ch"):
            names = usual_names(town, lang)
            yield from (Name(text, Role.USUAL) for name in names for text in worded("airport", name, lang))
            if fame == _SIZES["large_airport"][0]:
                yield from (Name(text, Role.ALIAS) for name in names for text in worded("large airport", name, lang))
            if lang == "de":
                yield from (Name(f"{adjective} Flughafen", Role.USUAL) for adjective in _adjectives(names))


def _airport_names(
    collection: Collection, entry: Entry, airport: Record, title: str, town: Entry | None
) -> Iterator[Name]:
    generic = set(words("aviation"))
    is_large = airport["kind"] == "large_airport"
    full = [entry.name, title, *airport.get("aliases", ())]
    full = [text for text in full if " " in text and generic & set(text.split()) and text[0].isascii()]
    yield from (Name(text, Role.USUAL if text == title else Role.ALIAS) for text in full[1:])
    of_town = set(name_words(f"{town.name if town else ''} {airport.get('city', '')}"))
    for text in dict.fromkeys([entry.name, *({title} & set(full))]):
        proper = [word for word in re.split("[ /–-]+", text) if word not in generic]
        short = " ".join(word for word in proper if name_key(word) not in of_town)
        if text.endswith("Airport") and proper:
            for lang in ("en", "de") if is_large or entry.country == "DE" else ("en",):
                for part in {" ".join(proper), *([short] if short and entry.fame > _LEAST_FAME else [])}:
                    yield from (Name(one, Role.USUAL) for one in worded("airport", part, lang))
        if is_large and short and " " not in short:
            yield from _short_names(collection, " ".join(proper), short, title)
    code = airport.get("iata", "")
    if is_large and code and frequency(code) < (_WORD_ZIPF if _UNSPEAKABLE.fullmatch(code) else _CODE_ZIPF):
        yield Name(code, Role.CODE)


def _short_names(collection: Collection, proper: str, short: str, title: str) -> Iterator[Name]:
    """ "Heathrow" and "London Heathrow", but not "Brandenburg" or "Hancock", which are better known as other things."""
    others = [place for place in collection.named(short) if place.kind != "facility"]
    is_taken = any(place.kind != "city" or place.population >= _LARGE_TOWN for place in others)
    if not is_taken:
        yield Name(proper, Role.USUAL)
        is_known_so = title.startswith(short) or not others
        if is_known_so and len(short) >= _SHORTEST_NAME and frequency(short) < _WORD_ZIPF:
            yield Name(short, Role.USUAL)
